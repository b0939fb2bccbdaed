// SPDX-License-Identifier: GPL-2.0
/* Whether a port accepts a frame (7.1.2), and which queue gets it (7.1.3) */
#include "iov.h"

#define RSS_KEY_LEN	40
#define RETA_ENTRIES	128
#define X550_ENTRIES	512
#define POOL_ENTRIES	64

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

bool filter_has_address(const struct nic *n, u32 filter, const u8 *addr)
{
	u32 at = RAR + filter * 8;

	return reg(n, at) == (u32)ldl_le_p(addr) &&
	       reg(n, at + 4) == (lduw_le_p(addr + 4) | RAH_VALID);
}

static bool exact_match(const struct nic *n, const u8 *addr)
{
	for (int i = 0; i < UNICAST_FILTERS; i++)
		if (filter_has_address(n, i, addr))
			return true;
	return false;
}

/* @table is MTA or PFUTA, which share their hash (8.2.2.22.26). */
bool filter_hashed(const struct nic *n, u32 table, const u8 *addr)
{
	static const u8 shift[] = { 4, 3, 2, 0 };

	return reg_bit(n, table, extract32(lduw_le_p(addr + 4),
					   shift[reg(n, MCSTCTRL) & 3], 12));
}

/* 7.1.2.1 */
static bool inexact_match(const struct nic *n, const u8 *addr)
{
	u32 fctrl = reg(n, FCTRL);

	if (!is_multicast_ether_addr(addr))
		return fctrl & FCTRL_ALL_UNICAST;
	if (fctrl & FCTRL_ALL_MULTICAST)
		return true;
	if (is_broadcast_ether_addr(addr))
		return fctrl & FCTRL_BROADCAST;
	return reg(n, MCSTCTRL) & MCSTCTRL_ENABLE &&
	       filter_hashed(n, MTA, addr);
}

/* 7.1.2.2 */
static bool vlan_match(const struct nic *n, const struct packet *p)
{
	return !p->tagged || !(reg(n, VLNCTRL) & VLNCTRL_FILTER) ||
	       reg_bit(n, VFTA, lduw_be_p(p->data + ETH_HLEN) & VLAN_VID_MASK);
}

static u32 pool_queues(const struct nic *n)
{
	return modes[reg(n, MRQC) & 0xf].pool_queues;
}

/* An X550's pools can each have their own RSS (8.2.2.8.25, 8.2.2.8.26). */
static bool rss_by_pool(const struct nic *n)
{
	return reg(n, MRQC) & MRQC_POOL_RSS && n->card->mac == MAC_X550 &&
	       pool_queues(n);
}

/* The bits of MRQC that choose the headers; a pool's are alike (8.3.2.3.10). */
static u32 rss_fields(const struct nic *n, const struct packet *p)
{
	u32 own = reg(n, POOL_MRQC + p->pool * 4);

	if (!rss_by_pool(n))
		return reg(n, MRQC);
	return own & POOL_MRQC_RSS ? own : 0;
}

static u32 toeplitz(const struct nic *n, const struct packet *p, bool ports)
{
	u32 at = rss_by_pool(n) ? POOL_RSSRK + p->pool * POOL_RSS_BYTES : RSSRK;
	u8 key[RSS_KEY_LEN] QEMU_ALIGNED(4);
	net_toeplitz_key state;
	u32 hash = 0;

	for (int i = 0; i < RSS_KEY_LEN; i += 4)
		stl_le_p(key + i, reg(n, at + i));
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
static u32 table_entry(const struct nic *n, u32 pool, u32 hash)
{
	u32 i = hash % X550_ENTRIES;

	if (rss_by_pool(n))
		return reg_byte(n, POOL_RETA + pool * POOL_RSS_BYTES,
				hash % POOL_ENTRIES) % 4;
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
		    !(rss_fields(n, p) & hashes[i].enable))
			continue;
		p->hash = toeplitz(n, p, headers & (RXD_TCP | RXD_UDP));
		p->type |= hashes[i].rss_type;
		return table_entry(n, p->pool, p->hash);
	}
	return 0;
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
	u16 type = packet_ether_type(p);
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

/*
 * Sets the queue, hash and hash type for the first of the frame's pools. A
 * filter that names a queue may name another pool's (7.1.3.2).
 */
void filter_queue(struct nic *n, struct packet *p)
{
	p->pool = p->pools ? ctz64(p->pools) : 0;
	p->queue = modes[reg(n, MRQC) & 0xf].rss ? rss_queue(n, p) : 0;
	if (pool_queues(n)) {
		u32 bits = extract32(reg(n, PSRTYPE + p->pool * 4), 29, 2);

		p->queue = (p->pool * pool_queues(n) + p->queue % BIT(bits)) %
			   QUEUES;
	}
	fdir_steer(n, p);
	tuple_steer(n, p);
	type_steer(n, p);
}

/* The same for a frame from the wire, if it passes the filters */
bool filter_steer(struct nic *n, struct packet *p)
{
	if ((!exact_match(n, p->data) && !inexact_match(n, p->data)) ||
	    !vlan_match(n, p))
		return false;
	if (pool_queues(n)) {
		p->pools = pools_from_wire(n, p);
		if (!p->pools)
			return false;
	}
	filter_queue(n, p);
	return true;
}

/* Turns @p into the copy for its next pool, if it has one. */
bool filter_next_copy(struct nic *n, struct packet *p)
{
	u64 rest = p->pools & (p->pools - 1);

	if (!rest)
		return false;
	*p = (struct packet){
		.data = p->data, .len = p->len, .broken = p->broken,
		.status = p->status & ~RXD_FLM, .stamp = p->stamp,
		.pools = rest,
	};
	parse_headers(p);
	filter_queue(n, p);
	return true;
}
