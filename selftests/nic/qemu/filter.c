// SPDX-License-Identifier: GPL-2.0
/* Whether a port accepts a frame (7.1.2), and which queue gets it (7.1.3) */
#include "nic.h"

#define RSS_KEY_LEN	40
#define RETA_ENTRIES	128
#define X550_ENTRIES	512

/* By the low bits of MRQC (Tables 7-2 and 7-4). Every frame is in class 0. */
static const struct {
	bool rss;
	u8 pool_queues;		/* 0: no pools */
} modes[16] = {
	[0x1] = { true, 0 },
	[0x4] = { true, 0 },
	[0x5] = { true, 0 },
	[0x8] = { false, 2 },
	[0xa] = { true, 4 },
	[0xb] = { true, 2 },
	[0xc] = { false, 8 },
	[0xd] = { false, 4 },
};

/* The first that fits the frame and is enabled decides (7.1.3.7.3). */
static const struct {
	u32 headers;
	u32 enable;
	u8 rss_type;
} hashes[] = {
	{ RXD_IP4 | RXD_TCP, MRQC_TCP4, 1 },
	{ RXD_IP4 | RXD_UDP, MRQC_UDP4, 7 },
	{ RXD_IP4, MRQC_IP4, 2 },
	{ RXD_IP6 | RXD_TCP, MRQC_TCP6, 3 },
	{ RXD_IP6 | RXD_UDP, MRQC_UDP6, 8 },
	{ RXD_IP6, MRQC_IP6, 5 },
};

/* The port's limit counts the CRC but not a VLAN tag (8.2.2.16.6). */
bool filter_fits(const struct nic *n, const struct packet *p)
{
	u32 max = reg(n, HLREG0) & HLREG0_JUMBO ? reg(n, MAXFRS) >> 16 : 1518;

	return p->len + CRC_LEN <= max + (p->tagged ? TAG_LEN : 0);
}

static int exact_filter(const struct nic *n, const u8 *addr)
{
	u32 high = lduw_le_p(addr + 4) | RAH_VALID;
	u32 low = ldl_le_p(addr);

	for (int i = 0; i < UNICAST_FILTERS; i++)
		if (reg(n, RAR + i * 8) == low &&
		    reg(n, RAR + i * 8 + 4) == high)
			return i;
	return -1;
}

/* 7.1.2.1 */
static bool inexact_match(const struct nic *n, const u8 *addr)
{
	static const u8 shift[] = { 4, 3, 2, 0 };
	u32 control = reg(n, MCSTCTRL);
	u32 fctrl = reg(n, FCTRL);

	if (!is_multicast_ether_addr(addr))
		return fctrl & FCTRL_ALL_UNICAST;
	if (fctrl & FCTRL_ALL_MULTICAST)
		return true;
	if (is_broadcast_ether_addr(addr))
		return fctrl & FCTRL_BROADCAST;
	return control & MCSTCTRL_ENABLE &&
	       reg_bit(n, MTA,
		       extract32(lduw_le_p(addr + 4), shift[control & 3], 12));
}

/* 7.1.2.2 */
static bool vlan_match(const struct nic *n, const struct packet *p)
{
	return !p->tagged || !(reg(n, VLNCTRL) & VLNCTRL_FILTER) ||
	       reg_bit(n, VFTA, lduw_be_p(p->data + ETH_HLEN) & VLAN_VID_MASK);
}

static u32 toeplitz(const struct nic *n, const struct packet *p, bool ports)
{
	u8 key[RSS_KEY_LEN] QEMU_ALIGNED(4);
	net_toeplitz_key state;
	u32 hash = 0;

	for (int i = 0; i < RSS_KEY_LEN; i += 4)
		stl_le_p(key + i, reg(n, RSSRK + i));
	net_toeplitz_key_init(&state, key);
	if (p->type & RXD_IP4)
		net_toeplitz_add(&hash, p->data + p->l3 + 12, 8, &state);
	else
		net_toeplitz_add(&hash, p->data + p->l3 + 8, 32, &state);
	if (ports)
		net_toeplitz_add(&hash, p->data + p->l4, 4, &state);
	return hash;
}

/* 7.1.3.7.4; the older chips' shorter table follows the stock driver. */
static u32 table_entry(const struct nic *n, u32 hash)
{
	u32 i = hash % X550_ENTRIES;

	if (n->card->mac != MAC_X550)
		return reg_byte(n, RETA, hash % RETA_ENTRIES) % 16;
	if (i < RETA_ENTRIES)
		return reg_byte(n, RETA, i) % 64;
	return reg_byte(n, ERETA, i - RETA_ENTRIES) % 64;
}

static u32 rss_queue(const struct nic *n, struct packet *p)
{
	for (int i = 0; i < ARRAY_SIZE(hashes); i++) {
		u32 headers = hashes[i].headers;

		if ((p->type & headers) != headers ||
		    !(reg(n, MRQC) & hashes[i].enable))
			continue;
		p->hash = toeplitz(n, p, headers & (RXD_TCP | RXD_UDP));
		p->type |= hashes[i].rss_type;
		return table_entry(n, p->hash);
	}
	return 0;
}

/* Nothing is replicated: one pool gets the frame, by default the PF's. */
static u32 pool_of(const struct nic *n, int filter)
{
	u64 pools = 0;

	if (filter >= 0)
		pools = (u64)reg(n, MPSAR + filter * 8 + 4) << 32 |
			reg(n, MPSAR + filter * 8);
	return pools ? ctz64(pools) : extract32(reg(n, VT_CTL), 7, 6);
}

/* Drivers drop by naming the last queue, which they leave disabled. */
void filter_choose(struct packet *p, u32 queue)
{
	p->queue = queue;
	p->unwanted = queue == QUEUES - 1;
}

/* An EtherType filter has the last word on the queue (7.1.3, 7.1.3.3). */
static void type_steer(struct nic *n, struct packet *p)
{
	u16 type = lduw_be_p(p->data + TAG_OFFSET + (p->tagged ? TAG_LEN : 0));
	u32 matches = 0;

	for (int i = 0; i < TYPE_FILTERS; i++) {
		u32 filter = reg(n, ETQF + i * 4);
		u32 select = reg(n, ETQS + i * 4);

		if (!(filter & ETQF_ENABLE) || (u16)filter != type)
			continue;
		if (matches++ || p->l3)
			violation(n, MODEL_BAD_FILTER,
				  "EtherType filter %d has IP, or a twin", i);
		else
			p->type = RXD_ETQF | i << 4;
		if (select & ETQS_ENABLE)
			filter_choose(p, extract32(select, 16, 7));
	}
}

/* Sets the queue, hash and hash type of a frame that passes the filters. */
bool filter_steer(struct nic *n, struct packet *p)
{
	int filter = exact_filter(n, p->data);
	u32 mode = reg(n, MRQC) & 0xf;

	if ((filter < 0 && !inexact_match(n, p->data)) || !vlan_match(n, p))
		return false;

	p->queue = modes[mode].rss ? rss_queue(n, p) : 0;
	if (modes[mode].pool_queues) {
		u32 pool = pool_of(n, filter);
		u32 bits = extract32(reg(n, PSRTYPE + pool * 4), 29, 2);

		p->queue = (pool * modes[mode].pool_queues +
			    p->queue % BIT(bits)) % QUEUES;
	}
	fdir_steer(n, p);
	tuple_steer(n, p);
	type_steer(n, p);
	return true;
}
