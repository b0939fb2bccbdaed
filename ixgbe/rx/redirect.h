/* SPDX-License-Identifier: GPL-2.0 */
/* XDP_REDIRECT of a frame in the pool's buffers. */
#ifndef _IXB_RX_REDIRECT_H_
#define _IXB_RX_REDIRECT_H_

#include "rx/rxq.h"

/* route.c */
struct ixb_route *ixb_route_open(struct ixb_rxq *rxq,
				 const struct bpf_redirect_info *ri);
void ixb_broadcast_open(struct ixb_rxq *rxq, struct bpf_map *map, u32 flags);

/* redirect.c */
bool ixb_redirect_away(struct ixb_rxq *rxq, struct bpf_prog *prog,
		       const struct bulk_buf *head);
bool ixb_redirect_to_ours(struct ixb_rxq *rxq, struct bpf_prog *prog,
			  const struct bulk_buf *head, struct ixb_route *route);
bool ixb_redirect_unrouted(struct ixb_rxq *rxq, struct bpf_prog *prog,
			   const struct bulk_buf *head);

static inline bool ixb_redirect_routed(struct ixb_rxq *rxq,
				       struct bpf_prog *prog,
				       const struct bulk_buf *head,
				       struct ixb_route *route)
{
	if (route->way == IXB_RX_CORE_TARGET)
		return ixb_redirect_away(rxq, prog, head);

	return ixb_redirect_to_ours(rxq, prog, head, route);
}

static inline bool ixb_redirect_is_devmap(const struct bpf_redirect_info *ri)
{
	return ri->map_type == BPF_MAP_TYPE_DEVMAP ||
	       ri->map_type == BPF_MAP_TYPE_DEVMAP_HASH;
}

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

/* Redirects rxq->xdp, whose head is in @head and which has fragments only if
 * @frags. Returns true if its buffers have left the queue.
 */
static __always_inline bool ixb_redirect(struct ixb_rxq *rxq,
					 struct bpf_prog *prog,
					 const struct bulk_buf *head,
					 bool frags)
{
	struct bpf_redirect_info *ri = compat_redirect_info();
	unsigned long key = ixb_redirect_key(ri);
	struct ixb_route *route = rxq->fwd.route;
	size_t len;

	for (; route != rxq->fwd.route_end; route++) {
		if (unlikely(route->key != key))
			continue;

		len = frags ? xdp_get_buff_len(&rxq->xdp) :
			      rxq->xdp.data_end - rxq->xdp.data;
		if (unlikely(len - IXB_TX_MIN_LEN >= route->plain_lens))
			return ixb_redirect_routed(rxq, prog, head, route);

		if (frags)
			ixb_egress_add_parts(rxq, route->egress, head);
		else
			ixb_egress_push(route->egress, head, rxq->xdp.data,
					len);
		ixb_redirect_forget(ri);
		return true;
	}

	if (ri->map_type == BPF_MAP_TYPE_CPUMAP)
		return ixb_redirect_away(rxq, prog, head);

	return ixb_redirect_unrouted(rxq, prog, head);
}

#endif
