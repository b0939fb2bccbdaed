// SPDX-License-Identifier: GPL-2.0
/* Redirects a frame that needs more than a place in an open batch.
 *
 * In bulk, each step that the core would take is taken here, in its order: the
 * tracepoint, the egress program, and a bond's choice. Each function returns as
 * ixb_redirect().
 */
#include <linux/bpf_trace.h>

#include "rx/redirect.h"

static bool ixb_redirect_fails(struct ixb_rxq *rxq, struct bpf_prog *prog,
			       int err)
{
	struct bpf_redirect_info *ri = compat_redirect_info();

	ixb_trace_redirect(rxq->info.dev, prog, ri, ri->tgt_value, err);
	ixb_redirect_forget(ri);
	ixb_rx_exception(rxq, prog, XDP_REDIRECT);
	return false;
}

/* Gives the core a reference to each page. If it fails, it has dropped none.
 * Linux 6.1 takes fragments for a device only as an xdp_frame, so that is how a
 * frame goes if it is sure to end at a port of @ours.
 */
static __always_inline bool ixb_core_takes(struct ixb_rxq *rxq,
					   struct bpf_prog *prog,
					   const struct bulk_buf *head,
					   bool ours)
{
	struct net_device *dev = rxq->info.dev;
	struct xdp_buff *xdp = &rxq->xdp;
	int err;

	ixb_rx_ref(rxq, head, 1);
	err = ours ? xdp_do_redirect_frame(dev, xdp,
					   xdp_convert_buff_to_frame(xdp),
					   prog) :
		     xdp_do_redirect(dev, xdp, prog);
	if (likely(!ixb_rx_redirected(rxq, prog, err)))
		return true;

	ixb_rx_ref(rxq, head, -1);
	ixb_redirect_forget(compat_redirect_info());
	return false;
}

/* For a cpumap, or a device that is not ours. */
bool ixb_redirect_away(struct ixb_rxq *rxq, struct bpf_prog *prog,
		       const struct bulk_buf *head)
{
	if (unlikely(rxq->nr_frags) && !ixb_frags_leave_arenas(rxq))
		return ixb_redirect_fails(rxq, prog, -ENOMEM);
	if (unlikely(!ixb_core_takes(rxq, prog, head, false)))
		return false;

	ixb_rx_lent(rxq, head);
	return true;
}

/* The core holds frames until the poll ends. If it may now hold one for a port
 * of ours, the batches' frames go first, and all later ones go behind it.
 */
static void ixb_redirect_keep_order(struct ixb_rxq *rxq)
{
	if (rxq->fwd.core_only)
		return;

	rxq->fwd.core_only = true;
	rxq->fwd.broadcast.map = NULL;
	ixb_egress_close_all(rxq);
}

static void ixb_redirect_explain(struct ixb_rxq *rxq, enum ixb_rx_stat why)
{
	ixb_rx_count(rxq, why);
	rxq->fwd.explained++;
}

static noinline bool ixb_redirect_by_core(struct ixb_rxq *rxq,
					  struct bpf_prog *prog,
					  const struct bulk_buf *head,
					  enum ixb_rx_stat why)
{
	if (!ixb_core_takes(rxq, prog, head, true))
		return false;

	ixb_rx_lent(rxq, head);
	ixb_redirect_explain(rxq, why);
	ixb_redirect_keep_order(rxq);
	return true;
}

/* Returns true if the egress program of @route passes rxq->xdp. */
static bool ixb_route_filter(struct ixb_rxq *rxq, const struct ixb_route *route)
{
	struct xdp_txq_info txq = { .dev = route->dev };
	u32 act;

	rxq->xdp.txq = &txq;
	rxq->xdp.rxq = &rxq->fwd.egress_info;
	act = ixb_rx_run(rxq, route->prog);
	rxq->xdp.rxq = &rxq->info;
	rxq->xdp.txq = NULL;
	if (likely(act == XDP_PASS))
		return true;

	if (act != XDP_DROP && act != XDP_ABORTED)
		bpf_warn_invalid_xdp_action(NULL, route->prog, act);
	if (act != XDP_DROP)
		trace_xdp_exception(route->dev, route->prog, act);
	return false;
}

/* Returns the batch of the member that a bond chooses for rxq->xdp. If it has
 * none to choose, the batch has no port, and the frame is counted there.
 */
static noinline struct ixb_egress *ixb_route_bond(struct ixb_rxq *rxq,
						  const struct ixb_route *route)
{
	struct net_device *member, *bond = route->dev;
	struct ixb_port *port = route->port;
	struct ixb_egress *egress;

	rcu_read_lock();
	member = bond->netdev_ops->ndo_xdp_get_xmit_slave(bond, &rxq->xdp);
	rcu_read_unlock();

	/* Any other device has joined in this poll, and waits for the next. */
	if (likely(member) && member->netdev_ops == rxq->info.dev->netdev_ops &&
	    ixb_enabled(ixb_port(member)->adapter))
		port = ixb_port(member);

	egress = ixb_egress_open(rxq, bond, member ? port : NULL);
	if (unlikely(!member)) {
		egress->offered++;
		egress->err = -ENXIO;
	}
	return egress;
}

bool ixb_redirect_to_ours(struct ixb_rxq *rxq, struct bpf_prog *prog,
			  const struct bulk_buf *head, struct ixb_route *route)
{
	struct bpf_redirect_info *ri = compat_redirect_info();
	struct ixb_egress *egress = route->egress;
	bool passes;

	if (unlikely(route->way != IXB_RX_REDIRECT_BULK))
		return ixb_redirect_by_core(rxq, prog, head, route->way);

	/* The core has the error for these. */
	if (unlikely(xdp_get_buff_len(&rxq->xdp) > route->max_len ||
		     (rxq->nr_frags &&
		      !compat_xdp_is_target(route->dev, true))))
		return ixb_redirect_by_core(rxq, prog, head,
					    IXB_RX_CORE_TARGET);

	if (unlikely(ixb_trace_redirects()))
		ixb_trace_redirect(rxq->info.dev, prog, ri,
				   ixb_redirect_is_devmap(ri) ? ri->tgt_value :
								route->dev,
				   0);

	passes = !route->prog || ixb_route_filter(rxq, route);
	ixb_redirect_forget(ri);
	if (unlikely(!passes)) {
		(egress ?: ixb_egress_open(rxq, route->dev, NULL))->offered++;
		return false;
	}

	egress = egress ?: ixb_route_bond(rxq, route);
	if (unlikely(!egress->port))
		return false;

	ixb_egress_add(rxq, egress, head);
	return true;
}

static __always_inline struct ixb_egress *
ixb_broadcast_egress(struct ixb_rxq *rxq, const struct ixb_route *route)
{
	struct ixb_egress *egress;

	egress = netif_is_bond_master(route->dev) ?
		 ixb_route_bond(rxq, route) :
		 ixb_egress_open(rxq, route->dev, route->port);
	egress->copies++;
	return egress;
}

/* With at most one target, the frame shares none of its buffers. */
static bool ixb_broadcast_to_one(struct ixb_rxq *rxq,
				 const struct bulk_buf *head)
{
	const struct ixb_broadcast *all = &rxq->fwd.broadcast;
	struct ixb_egress *egress;

	if (!all->targets || xdp_get_buff_len(&rxq->xdp) > all->target->max_len)
		return false;

	egress = ixb_broadcast_egress(rxq, all->target);
	if (unlikely(!egress->port))
		return false;

	ixb_egress_add(rxq, egress, head);
	return true;
}

/* Every target's ring sends the same buffer, and the last one returns it. */
static bool ixb_broadcast_to_many(struct ixb_rxq *rxq,
				  const struct bulk_buf *head)
{
	const struct ixb_broadcast *all = &rxq->fwd.broadcast;
	const struct ixb_route *route = all->target;
	u32 len = rxq->xdp.data_end - rxq->xdp.data;
	atomic_t *senders = bulk_buf_senders(head);
	u32 unused = all->targets + 1;
	struct ixb_egress *egress;
	struct bulk_part *part;

	/* A batch may be sent in the loop, so one more keeps the buffer. */
	atomic_set(senders, unused);
	for (; route != all->target + all->targets; route++) {
		if (unlikely(len > route->max_len))
			continue;

		egress = ixb_broadcast_egress(rxq, route);
		if (unlikely(!egress->port))
			continue;

		egress->from.shared = true;
		egress->from.odd |= len < IXB_TX_MIN_LEN;
		part = ixb_egress_push(egress, head, rxq->xdp.data, len);
		part->shared = true;
		unused--;
	}

	return !atomic_sub_and_test(unused, senders);
}

static noinline bool ixb_broadcast(struct ixb_rxq *rxq, struct bpf_prog *prog,
				   const struct bulk_buf *head,
				   struct bpf_redirect_info *ri)
{
	const struct ixb_broadcast *all = &rxq->fwd.broadcast;
	struct bpf_map *map = READ_ONCE(ri->map);
	enum ixb_rx_stat way;

	/* Linux 6.1 clears this when it frees the map. */
	if (unlikely(!map))
		return ixb_redirect_away(rxq, prog, head);

	if (all->map != map || all->flags != ri->flags || rxq->nr_frags)
		ixb_broadcast_open(rxq, map, ri->flags);

	/* The core cannot copy fragments, and some kernels do not notice. */
	if (unlikely(rxq->nr_frags) && all->targets > 1) {
		WRITE_ONCE(ri->map, NULL);
		return ixb_redirect_fails(rxq, prog, -EOPNOTSUPP);
	}

	way = all->way;
	if (likely(way == IXB_RX_REDIRECT_BULK)) {
		if (unlikely(ixb_trace_redirects()))
			ixb_trace_redirect(rxq->info.dev, prog, ri,
					   ri->tgt_value, 0);
		WRITE_ONCE(ri->map, NULL);
		ixb_redirect_forget(ri);
		ixb_rx_count(rxq, IXB_RX_XDP_REDIRECT);
		ixb_rx_count(rxq, IXB_RX_REDIRECT_BULK);
		return all->targets > 1 ? ixb_broadcast_to_many(rxq, head) :
					  ixb_broadcast_to_one(rxq, head);
	}

	/* Linux 6.1 takes fragments only if they are sure to end with us. */
	if (rxq->nr_frags &&
	    (!all->targets || all->target->way != IXB_RX_CORE_TARGET))
		return ixb_redirect_by_core(rxq, prog, head, way);

	ixb_redirect_keep_order(rxq);
	if (!ixb_redirect_away(rxq, prog, head))
		return false;

	ixb_redirect_explain(rxq, way);
	return true;
}

bool ixb_redirect_unrouted(struct ixb_rxq *rxq, struct bpf_prog *prog,
			   const struct bulk_buf *head)
{
	struct bpf_redirect_info *ri = compat_redirect_info();
	struct ixb_route *route;

	if (ixb_redirect_is_devmap(ri) && (ri->flags & BPF_F_BROADCAST))
		return ixb_broadcast(rxq, prog, head, ri);

	/* A socket copies the frame, and drops the references at once. */
	if (ri->map_type == BPF_MAP_TYPE_XSKMAP) {
		ixb_core_takes(rxq, prog, head, false);
		return false;
	}

	route = ixb_route_open(rxq, ri);
	return route ? ixb_redirect_routed(rxq, prog, head, route) :
		       ixb_redirect_away(rxq, prog, head);
}
