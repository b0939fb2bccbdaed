// SPDX-License-Identifier: GPL-2.0
/* The Tx switch: what a pool may send (7.8.4.2), and where it goes (7.8.3.4) */
#include "iov.h"

/* The bytes of PFVFSPOOF (8.2.2.22.19) */
enum spoof_check { CHECK_ADDRESS, CHECK_VLAN, CHECK_TYPE };

/* A pool has 2, 4 or 8 queues (8.2.2.10.14). */
static u32 pool_of(const struct nic *n, const struct ring *r)
{
	return r->index >> MAX(extract32(reg(n, MTQC), 2, 2), 1);
}

/* 4.2.2.2 */
bool switch_serves(const struct nic *n, const struct ring *r)
{
	return !tx_has_pools(n) || reg_bit(n, PFVFTE, pool_of(n, r));
}

static bool loops_back(const struct nic *n)
{
	return tx_has_pools(n) && reg(n, PFDTXGSWC) & PFDTXGSWC_LOOPBACK &&
	       reg(n, RXCTRL) & RXCTRL_ENABLE;
}

/*
 * The switch drops nothing for want of room in the Rx packet buffer. Above the
 * high mark it may hold up all sending (7.8.3.7.1, 7.8.3.7.3); here it does.
 */
bool switch_is_full(const struct nic *n)
{
	return n->fifo_bytes > (reg(n, FCRTH) & FCRT_BYTES) && loops_back(n);
}

/* By the timer, because the caller may be in the middle of sending */
void switch_wake(struct nic *n)
{
	if (tx_has_pools(n) && n->count.tx_waiting)
		timer_mod_anticipate(n->tx_timer, now_ns());
}

/* The queue goes on (Table 7-70). SSVPC counts by 8.2.2.22.21. */
static void refuse(struct nic *n, const struct ring *r, u32 cause)
{
	n->count.tx_spoofed++;
	if (reg_bit(n, PFVMECM, pool_of(n, r)))
		stats_add(n, SSVPC, 1);
	malice_note(n, r, cause);
}

/*
 * @tag is what the descriptor asks to insert, or -1; the pool's own VLAN takes
 * its place. Returns false if the frame is dropped for a tag (7.8.4.2.3).
 */
bool switch_choose_tag(struct nic *n, const struct ring *r, const u8 *frame,
		       int *tag)
{
	u32 rule = reg(n, PFVMVIR + pool_of(n, r) * 4);

	if (!(rule & (PFVMVIR_ALWAYS | PFVMVIR_NEVER)))
		return true;
	if (*tag >= 0 || lduw_be_p(frame + TAG_OFFSET) == ETH_P_VLAN) {
		refuse(n, r, LVMMC_VLAN);
		return false;
	}
	if (rule & PFVMVIR_ALWAYS)
		*tag = (u16)rule;
	return true;
}

static bool checks(const struct nic *n, u32 pool, enum spoof_check check)
{
	return reg_byte(n, PFVFSPOOF, pool / 8 * 4 + check) >> pool % 8 & 1;
}

/* 7.8.4.2.5; the stock driver knows this check only of the X550. */
static bool type_is_barred(const struct nic *n, const struct packet *p)
{
	for (int i = 0; i < TYPE_FILTERS && n->card->mac == MAC_X550; i++) {
		u32 filter = reg(n, ETQF + i * 4);

		if (filter & ETQF_ANTISPOOF &&
		    (u16)filter == packet_ether_type(p))
			return true;
	}
	return false;
}

/* 7.8.4.2.1, 7.8.4.2.2 */
static bool is_spoofed(const struct nic *n, const struct packet *p, u32 pool)
{
	if (checks(n, pool, CHECK_ADDRESS) &&
	    !(pools_of_address(n, p->data + ETH_ALEN) & BIT_ULL(pool)))
		return true;
	if (checks(n, pool, CHECK_VLAN) && p->tagged &&
	    !(pools_of_vlan(n, p) & BIT_ULL(pool)))
		return true;
	return checks(n, pool, CHECK_TYPE) && type_is_barred(n, p);
}

/* Even if the one pool with that address is the sender (8.2.2.22.11) */
static bool stays_inside(const struct nic *n, const struct packet *p)
{
	return !is_multicast_ether_addr(p->data) &&
	       pools_of_address(n, p->data) & reg_pools(n, PFVFRE);
}

/*
 * Hands a frame to the pools that it is for. Returns whether it goes to the
 * wire as well. @len is without padding, which is the MAC's work (8.2.2.16.1).
 */
bool switch_frame(struct nic *n, const struct ring *r, u8 *frame, u32 len,
		  bool broken)
{
	struct packet p = { .data = frame, .len = len, .broken = broken };
	u32 pool = pool_of(n, r);
	bool inside;

	parse_headers(&p);
	if (is_spoofed(n, &p, pool)) {
		refuse(n, r, LVMMC_SPOOF);
		return false;
	}
	if (r->vf)
		stats_vf_sent(n, pool, len);
	if (!loops_back(n))
		return true;

	inside = stays_inside(n, &p);
	p.pools = pools_from_pool(n, &p, pool);
	if (inside || p.pools)
		rx_switched(n, &p);
	n->count.tx_local += inside;
	return !inside;
}
