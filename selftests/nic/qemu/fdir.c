// SPDX-License-Identifier: GPL-2.0
/*
 * Flow Director (7.1.3.6): perfect filters for ntuple rules, or signatures for
 * ATR. A filter is found only in the bucket that the frame hashes to, so one
 * with a wrong hash matches nothing. The hash follows the stock driver.
 */
#include "nic.h"

#include "qemu/host-utils.h"

#define HASH_MASK	0x7fff
#define KIND_L4		0x3
#define KIND_IP6	0x4

enum { NO_COMMAND, ADD, REMOVE, QUERY };

/* What is compared. An IPv6 address is folded into 32 bits. */
struct flow {
	u32 kind;
	u32 vlan;
	u32 flex;
	u32 src, dst;
	u32 src_port, dst_port;
};

struct rule {
	struct flow flow;
	u32 command;
};

static bool perfect(const struct nic *n)
{
	return reg(n, FDIRCTRL) & FDIRCTRL_PERFECT;
}

/* The table holds one less than it has buckets (7.1.3.6.5). */
static u32 buckets(const struct nic *n)
{
	return (perfect(n) ? 1024 : 4096) << (reg(n, FDIRCTRL) & FDIRCTRL_SIZE);
}

/* @name is a signature, or the index that the driver gave a perfect filter. */
static void *key_of(const struct nic *n, u32 bucket, u32 name)
{
	return GUINT_TO_POINTER((name & HASH_MASK) << 16 | bucket % buckets(n));
}

/* Each bit of the key selects a window on the flow's words, folded into one. */
static u32 hash(const struct flow *f, u32 key)
{
	u32 ports = f->src_port << 16 | f->dst_port;
	u32 body = f->src ^ f->dst ^ ports ^ f->flex << 16;
	u32 head = f->kind << 16 | f->vlan;
	u32 sum = 0;

	for (; key; key &= key - 1) {
		int bit = ctz32(key);
		u32 word = rol32(body, 16);

		if (bit >= 16)
			word = body ^ head ^ f->kind;
		else if (bit)
			word ^= head ^ f->vlan << 16;
		sum ^= word >> bit % 16;
	}
	return sum & HASH_MASK;
}

/* A set bit hides a bit of a port, in reverse order (8.2.2.15.13). */
static void read_ports(const struct nic *n, const struct packet *p, u32 mask,
		       struct flow *f)
{
	u32 shown = ~reg(n, mask);

	f->src_port = lduw_be_p(p->data + p->l4) & revbit16(shown);
	f->dst_port = lduw_be_p(p->data + p->l4 + 2) & revbit16(shown >> 16);
}

static void read_addresses(const struct nic *n, const struct packet *p,
			   struct flow *f)
{
	const u8 *ip = p->data + p->l3;

	if (p->type & RXD_IP4) {
		f->src = ldl_be_p(ip + 12) & ~bswap32(reg(n, FDIRSIP4M));
		f->dst = ldl_be_p(ip + 16) & ~bswap32(reg(n, FDIRDIP4M));
		return;
	}
	f->kind |= KIND_IP6;
	for (int i = 0; i < 16; i += 4) {
		f->src ^= ldl_be_p(ip + 8 + i);
		f->dst ^= ldl_be_p(ip + 24 + i);
	}
}

static struct flow flow_of(const struct nic *n, const struct packet *p)
{
	u32 flex_at = extract32(reg(n, FDIRCTRL), 16, 5) * 2;
	u32 hidden = reg(n, FDIRM);
	struct flow f = {};

	if (p->type & RXD_UDP) {
		f.kind = 1;
		read_ports(n, p, FDIRUDPM, &f);
	} else if (p->type & RXD_TCP) {
		f.kind = 2;
		read_ports(n, p, FDIRTCPM, &f);
	} else if (p->type & RXD_SCTP) {
		f.kind = 3;
		if (n->card->mac == MAC_X550)
			read_ports(n, p, FDIRSCTPM, &f);
	}
	if (hidden & FDIRM_L4)
		f.kind &= ~KIND_L4;
	read_addresses(n, p, &f);

	if (p->tagged)
		f.vlan = lduw_be_p(p->data + ETH_HLEN) &
			 ((hidden & FDIRM_VLAN_ID ? 0 : 0x0fff) |
			  (hidden & FDIRM_PRIORITY ? 0 : 0xe000));
	if (!(hidden & FDIRM_FLEX) && flex_at + 2 <= p->len)
		f.flex = lduw_be_p(p->data + flex_at);
	return f;
}

static const struct rule *find(const struct nic *n, const struct flow *f)
{
	u32 bucket = hash(f, reg(n, FDIRHKEY)) % buckets(n);
	GHashTableIter rules;
	void *key, *rule;

	if (!perfect(n)) {
		key = key_of(n, bucket, hash(f, reg(n, FDIRSKEY)));
		return g_hash_table_lookup(n->fdir, key);
	}

	g_hash_table_iter_init(&rules, n->fdir);
	while (g_hash_table_iter_next(&rules, &key, &rule))
		if ((u16)GPOINTER_TO_UINT(key) == bucket &&
		    !memcmp(&((struct rule *)rule)->flow, f, sizeof(*f)))
			return rule;
	return NULL;
}

/* A frame without ports takes part only if they are masked (Table 7-5). */
static bool applies(const struct nic *n, const struct packet *p)
{
	return reg(n, FDIRCTRL) & FDIRCTRL_SIZE && p->l3 &&
	       (p->l4 || reg(n, FDIRM) & FDIRM_L4);
}

/*
 * Overrides the queue of a frame that matches. A drop rule only names the drop
 * queue, which the driver leaves disabled (7.1.3.6.1, 7.1.3.6.6).
 */
void fdir_steer(const struct nic *n, struct packet *p)
{
	const struct rule *rule;
	struct flow f;

	if (!applies(n, p) || !g_hash_table_size(n->fdir))
		return;
	f = flow_of(n, p);
	rule = find(n, &f);
	if (!rule)
		return;

	p->status |= RXD_FLM;
	p->unwanted = rule->command & FDIRCMD_DROP;
	if (p->unwanted)
		p->queue = extract32(reg(n, FDIRCTRL), 8, 7);
	else if (rule->command & FDIRCMD_QUEUE_EN)
		p->queue = extract32(rule->command, 16, 7);
}

void fdir_count(struct nic *n, const struct packet *p)
{
	if (applies(n, p))
		stats_add(n, p->status & RXD_FLM ? FDIRMATCH : FDIRMISS, 1);
}

static void add(struct nic *n, void *key, u32 command)
{
	struct rule rule = {
		.flow = {
			.kind = extract32(command, 5, 3),
			.vlan = (u16)reg(n, FDIRVLAN),
			.flex = bswap16(reg(n, FDIRVLAN) >> 16),
			.src = bswap32(reg(n, FDIRIPSA)),
			.dst = bswap32(reg(n, FDIRIPDA)),
			.src_port = (u16)reg(n, FDIRPORT),
			.dst_port = reg(n, FDIRPORT) >> 16,
		},
		.command = command,
	};
	bool exists = g_hash_table_contains(n->fdir, key);

	/* Only FILTER_UPDATE changes a filter (7.1.3.6.7, 7.1.3.6.8). */
	if (exists && !(command & FDIRCMD_UPDATE))
		return;
	if (exists || g_hash_table_size(n->fdir) < buckets(n) - 1)
		g_hash_table_insert(n->fdir, key,
				    g_memdup2(&rule, sizeof(rule)));
	else
		irq_other(n, EICR_FDIR_FULL);
}

/* FDIRCTRL is about to be written (7.1.3.6.11). */
void fdir_control(struct nic *n, u32 value)
{
	if ((value ^ reg(n, FDIRCTRL)) & FDIRCTRL_PERFECT &&
	    g_hash_table_size(n->fdir))
		violation(n, MODEL_BAD_FILTER,
			  "Flow Director's mode changed while it had filters");
}

/* FDIRCMD has been written (7.1.3.6.7 to 7.1.3.6.12). */
void fdir_command(struct nic *n)
{
	void *key = key_of(n, (u16)reg(n, FDIRHASH), reg(n, FDIRHASH) >> 16);
	u32 command = reg(n, FDIRCMD);

	reg_set(n, FDIRCMD, command & ~(FDIRCMD_BUSY | FDIRCMD_VALID));
	if (command & FDIRCMD_CLEAR)
		fdir_reset(n);

	switch (command & FDIRCMD_BUSY) {
	case ADD:
		add(n, key, command);
		break;
	case REMOVE:
		g_hash_table_remove(n->fdir, key);
		break;
	case QUERY:
		if (g_hash_table_contains(n->fdir, key))
			reg_set(n, FDIRCMD, reg(n, FDIRCMD) | FDIRCMD_VALID);
		break;
	}
}

void fdir_reset(struct nic *n)
{
	g_hash_table_remove_all(n->fdir);
}

void fdir_init(struct nic *n)
{
	n->fdir = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}
