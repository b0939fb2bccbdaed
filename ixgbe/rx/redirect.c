// SPDX-License-Identifier: GPL-2.0
/* Chooses the way of a redirected frame that no open batch has taken.
 *
 * The kernel gets it as page_pool memory only where its way is known to end at
 * once: in one of this driver's own XDP rings, or in a socket, which copies it.
 * Any other frame is lent. It may reach a cpumap, whose thread some kernels let
 * into the pool's lockless cache, or wait in a queue for as long as its reader
 * likes.
 */
#include "rx/redirect.h"

static bool ixb_redirect_is_devmap(const struct bpf_redirect_info *ri)
{
	return ri->map_type == BPF_MAP_TYPE_DEVMAP ||
	       ri->map_type == BPF_MAP_TYPE_DEVMAP_HASH;
}

/* Returns the target, if that is a port of this driver and nothing else. */
static struct net_device *ixb_redirect_port(const struct ixb_rxq *rxq,
					    const struct bpf_redirect_info *ri)
{
	struct net_device *own = rxq->info.dev, *netdev = NULL;

	/* A devmap's entry starts with its device; tracepoints rely on that. */
	if (ixb_redirect_is_devmap(ri) && !(ri->flags & BPF_F_BROADCAST))
		netdev = *(struct net_device **)ri->tgt_value;
	else if (ri->map_type == BPF_MAP_TYPE_UNSPEC && ri->map_id == INT_MAX)
		netdev = dev_get_by_index_rcu(dev_net(own), ri->tgt_index);

	return netdev && netdev->netdev_ops == own->netdev_ops ? netdev : NULL;
}

/* Unlike xdp_do_redirect() on Linux 6.1, this takes frames with fragments. */
static int ixb_redirect_to_port(struct ixb_rxq *rxq, struct bpf_prog *prog)
{
	struct xdp_frame *xdpf = xdp_convert_buff_to_frame(&rxq->xdp);

	return xdp_do_redirect_frame(rxq->info.dev, &rxq->xdp, xdpf, prog);
}

/* Returns as ixb_rx_redirect_pages(). */
bool ixb_rx_redirect_slow(struct ixb_rxq *rxq, struct bpf_prog *prog,
			  struct bulk_buf *slot)
{
	struct bpf_redirect_info *ri = compat_redirect_info();
	struct net_device *port = ixb_redirect_port(rxq, ri);
	struct xdp_buff *xdp = &rxq->xdp;
	struct ixb_egress *egress;
	int err;

	if (port && !rxq->core_only && !xdp_buff_has_frags(xdp)) {
		egress = ixb_egress_open(rxq, port, ri);
		if (egress && ixb_egress_add(rxq, egress, ri, slot))
			return true;
	}

	/* The core holds frames until the poll ends. None may overtake one that
	 * is for the same port, nor be overtaken.
	 */
	if (!rxq->core_only &&
	    (port || (ixb_redirect_is_devmap(ri) && ri->flags))) {
		ixb_egress_submit(rxq);
		rxq->core_only = true;
	}

	if (unlikely(!ixb_rx_need_page(rxq, slot))) {
		ixb_redirect_forget(ri);
		ixb_rx_exception(rxq, prog, XDP_REDIRECT);
		return false;
	}

	if (port ? xdp_buff_has_frags(xdp) || !ixb_txq_of_cpu(ixb_port(port)) :
		   ri->map_type != BPF_MAP_TYPE_XSKMAP) {
		/* First, as another CPU may free the frame at once. */
		ixb_rx_lend(rxq);
		xdp->rxq = &rxq->lent_info;
	}

	err = port ? ixb_redirect_to_port(rxq, prog) :
		     xdp_do_redirect(rxq->info.dev, xdp, prog);
	if (unlikely(ixb_rx_redirected(rxq, prog, err)))
		xdp_return_buff(xdp);
	xdp->rxq = &rxq->info;
	return true;
}
