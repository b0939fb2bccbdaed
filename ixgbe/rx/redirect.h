/* SPDX-License-Identifier: GPL-2.0 */
/* XDP_REDIRECT of a frame in the queue's own pages. */
#ifndef _IXB_RX_REDIRECT_H_
#define _IXB_RX_REDIRECT_H_

#include "rx/rxq.h"

/* rx_redirect.c */
bool ixb_rx_redirect_slow(struct ixb_rxq *rxq, struct bpf_prog *prog,
			  struct bulk_buf *slot);

/* rx_egress.c */
struct ixb_egress *ixb_egress_open(struct ixb_rxq *rxq,
				   struct net_device *netdev,
				   const struct bpf_redirect_info *ri);

/* Tells a program's targets apart for as long as a poll lasts, which is within
 * an RCU grace period: neither a map's entry nor an interface index is reused
 * that soon. Entries never change, but are replaced. A broadcast gets 0.
 */
static __always_inline unsigned long
ixb_redirect_key(const struct bpf_redirect_info *ri)
{
	if (ri->map_type != BPF_MAP_TYPE_UNSPEC)
		return ri->flags & BPF_F_BROADCAST ? 0 :
		       (unsigned long)ri->tgt_value;

	/* bpf_redirect() has been called if the ID is this. */
	return ri->map_id == INT_MAX ? (u32)ri->tgt_index * 2UL + 1 : 0;
}

/* As the core does, so that the next frame cannot use this one's target. */
static __always_inline void ixb_redirect_forget(struct bpf_redirect_info *ri)
{
	ri->flags = 0;
	ri->map_id = 0;
	ri->map_type = BPF_MAP_TYPE_UNSPEC;
}

/* Adds rxq->xdp, which has one buffer, if the port takes its length. */
static __always_inline bool ixb_egress_add(struct ixb_rxq *rxq,
					   struct ixb_egress *egress,
					   struct bpf_redirect_info *ri,
					   const struct bulk_buf *slot)
{
	size_t len = rxq->xdp.data_end - rxq->xdp.data;

	if (unlikely(len - IXB_TX_MIN_LEN > egress->len_range))
		return false;

	ixb_batch_add(&egress->batch, slot, rxq->xdp.data, len);
	ixb_redirect_forget(ri);
	return true;
}

/* Redirects rxq->xdp, whose head is in @slot. Returns true if its pages have
 * left the queue.
 */
static __always_inline bool ixb_rx_redirect_pages(struct ixb_rxq *rxq,
						  struct bpf_prog *prog,
						  struct bulk_buf *slot,
						  bool frags)
{
	struct bpf_redirect_info *ri = compat_redirect_info();
	unsigned long key = ixb_redirect_key(ri);
	struct ixb_egress *egress = rxq->egress;

	for (; !frags && egress != rxq->egress_end; egress++)
		if (likely(egress->key == key) &&
		    ixb_egress_add(rxq, egress, ri, slot))
			return true;

	/* A socket copies the frame, and returns the page before this does. */
	if (ri->map_type == BPF_MAP_TYPE_XSKMAP && !rxq->source.arena) {
		rxq->huge.moves++;
		return !ixb_rx_redirect(rxq, prog, &rxq->xdp);
	}

	return ixb_rx_redirect_slow(rxq, prog, slot);
}

#endif
