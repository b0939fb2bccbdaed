// SPDX-License-Identifier: GPL-2.0
/* Finds out, once a poll, whether a redirect's target can be reached in bulk.
 *
 * That takes a port of this driver or a bond of such ports, and proof of what
 * the core would do with the frame. In any doubt the core gets it.
 */
#include "rx/redirect.h"

/* Returns the way that the queue allows now, whatever the target. */
static enum ixb_rx_stat ixb_queue_way(const struct ixb_rxq *rxq)
{
	if (!(READ_ONCE(rxq->port->flags) & IXB_F_REDIRECT_BULK))
		return IXB_RX_CORE_FLAG;
	if (!ixb_trace_works())
		return IXB_RX_CORE_KERNEL;

	return rxq->xsk ? IXB_RX_CORE_MEMORY : IXB_RX_REDIRECT_BULK;
}

/* Order is the reason only for a target that has no reason of its own. */
static enum ixb_rx_stat ixb_way_in_order(const struct ixb_rxq *rxq,
					 enum ixb_rx_stat way)
{
	return way == IXB_RX_REDIRECT_BULK && rxq->fwd.core_only ?
	       IXB_RX_CORE_ORDER : way;
}

/* Returns the way to @dev if it is a port of ours, or else the reason. */
static enum ixb_rx_stat ixb_port_way(const struct ixb_rxq *rxq,
				     const struct net_device *dev)
{
	const struct ixb_port *port;

	if (dev->netdev_ops != rxq->info.dev->netdev_ops)
		return IXB_RX_CORE_TARGET;

	port = ixb_port(dev);
	if (!(READ_ONCE(port->flags) & IXB_F_PAGE_POOL) ||
	    !READ_ONCE(port->adapter->num_xdp_queues))
		return IXB_RX_CORE_TARGET;

	return bulk_dev_flags(&port->bdev) & BULK_F_TX_BULK ?
	       IXB_RX_REDIRECT_BULK : IXB_RX_CORE_FLAG;
}

/* A round-robin bond moves on whenever it is asked for a member, so it must be
 * known beforehand that every member will do.
 */
static enum ixb_rx_stat ixb_bond_way(const struct ixb_rxq *rxq,
				     struct ixb_route *route)
{
	enum ixb_rx_stat way = IXB_RX_REDIRECT_BULK, its;
	struct list_head *iter = &route->dev->adj_list.lower;
	struct net_device *member;

	rcu_read_lock();
	while ((member = netdev_next_lower_dev_rcu(route->dev, &iter))) {
		its = ixb_port_way(rxq, member);
		if (its != IXB_RX_REDIRECT_BULK)
			way = its;
		if (its == IXB_RX_CORE_TARGET)
			break;

		route->port = ixb_port(member);
	}
	rcu_read_unlock();

	return route->port ? way : IXB_RX_CORE_TARGET;
}

/* Fills @route for @dev, which a devmap's @entry with @key names, if any. */
static void ixb_route_find(const struct ixb_rxq *rxq, struct ixb_route *route,
			   struct net_device *dev, const void *entry, u32 key)
{
	*route = (struct ixb_route){ .dev = dev };

	if (netif_is_bond_master(dev) &&
	    dev->netdev_ops->ndo_xdp_get_xmit_slave)
		route->way = ixb_bond_way(rxq, route);
	else
		route->way = ixb_port_way(rxq, dev);

	if (!compat_xdp_is_target(dev, false) || xdp_ok_fwd_dev(dev, 0))
		route->way = IXB_RX_CORE_TARGET;
	if (route->way != IXB_RX_REDIRECT_BULK)
		return;

	route->port = route->port ?: ixb_port(dev);
	/* The limit of xdp_ok_fwd_dev(). */
	route->max_len = READ_ONCE(dev->mtu) + dev->hard_header_len + VLAN_HLEN;

	route->way = ixb_queue_way(rxq);
	if (route->way == IXB_RX_REDIRECT_BULK && entry &&
	    !compat_devmap_prog(entry, key, &route->prog))
		route->way = IXB_RX_CORE_KERNEL;
}

/* For a devmap's entry or an interface index. Returns NULL for any other
 * target, and for a device that does not exist.
 */
struct ixb_route *ixb_route_open(struct ixb_rxq *rxq,
				 const struct bpf_redirect_info *ri)
{
	struct ixb_forward *fwd = &rxq->fwd;
	struct net_device *dev = NULL;
	const void *entry = NULL;
	struct ixb_route route;

	if (ixb_redirect_is_devmap(ri)) {
		entry = ri->tgt_value;
		dev = compat_devmap_dev(entry);
	} else if (ri->map_type == BPF_MAP_TYPE_UNSPEC &&
		   ri->map_id == INT_MAX) {
		dev = dev_get_by_index_rcu(dev_net(rxq->info.dev),
					   ri->tgt_index);
	}
	if (!dev)
		return NULL;

	ixb_route_find(rxq, &route, dev, entry, ri->tgt_index);
	route.way = ixb_way_in_order(rxq, route.way);
	route.key = ixb_redirect_key(ri);
	if (route.way == IXB_RX_REDIRECT_BULK && !netif_is_bond_master(dev)) {
		route.egress = ixb_egress_open(rxq, dev, route.port);
		if (!route.prog && !ixb_trace_redirects() &&
		    compat_xdp_is_target(dev, true))
			route.plain_lens = route.max_len + 1 - IXB_TX_MIN_LEN;
	}

	if (fwd->route_end != fwd->route + ARRAY_SIZE(fwd->route))
		fwd->route_end++;
	fwd->route_end[-1] = route;
	return &fwd->route_end[-1];
}

/* Returns 1 if BPF_F_EXCLUDE_INGRESS leaves @dev out, or else 0. Returns -1 if
 * the ingress has more upper devices than the core can leave out.
 */
static int ixb_broadcast_excludes(struct net_device *ingress,
				  const struct net_device *dev)
{
	bool excluded = dev == ingress;
	struct net_device *upper;
	struct list_head *iter;
	u32 uppers = 0;

	netdev_for_each_upper_dev_rcu(ingress, upper, iter) {
		excluded |= dev == upper;
		uppers++;
	}
	return uppers > MAX_NEST_DEV ? -1 : excluded;
}

/* Would the core count @dev among a broadcast's targets? For a frame of one
 * buffer the answer must hold for the whole poll, so its length is left out.
 */
static bool ixb_broadcast_reaches(struct ixb_rxq *rxq,
				  const struct net_device *dev)
{
	u32 len = rxq->nr_frags ? xdp_get_buff_len(&rxq->xdp) : 0;

	return compat_xdp_is_target(dev, rxq->nr_frags) &&
	       !xdp_ok_fwd_dev(dev, len);
}

/* Adds the entry that has @key and @val. Returns the way that it allows. */
static enum ixb_rx_stat ixb_broadcast_add(struct ixb_rxq *rxq, u32 key,
					  const struct bpf_devmap_val *val)
{
	struct ixb_broadcast *all = &rxq->fwd.broadcast;
	struct ixb_route *route, *other;
	struct net_device *dev;
	const void *entry;
	int excluded = 0;

	dev = dev_get_by_index_rcu(dev_net(rxq->info.dev), val->ifindex);
	entry = dev ? compat_devmap_entry(val, dev) : NULL;
	if (entry && (all->flags & BPF_F_EXCLUDE_INGRESS))
		excluded = ixb_broadcast_excludes(rxq->info.dev, dev);
	if (entry && excluded >= 0 &&
	    (excluded || !ixb_broadcast_reaches(rxq, dev)))
		return IXB_RX_REDIRECT_BULK;

	if (all->targets == ARRAY_SIZE(all->target))
		return IXB_RX_CORE_BROADCAST;

	route = &all->target[all->targets++];
	*route = (struct ixb_route){ .way = IXB_RX_CORE_TARGET };
	if (!entry || excluded < 0)
		return IXB_RX_CORE_KERNEL;

	/* A batch has room for one part of each frame. */
	for (other = all->target; other != route; other++)
		if (other->dev == dev)
			return IXB_RX_CORE_BROADCAST;

	/* An egress program needs a copy of its own, which the core makes. */
	ixb_route_find(rxq, route, dev, entry, key);
	if (route->way == IXB_RX_REDIRECT_BULK && route->prog)
		return IXB_RX_CORE_BROADCAST;

	return route->way;
}

/* Makes rxq->fwd.broadcast that of @map and @flags. If rxq->xdp has fragments,
 * the result is for that frame alone.
 */
void ixb_broadcast_open(struct ixb_rxq *rxq, struct bpf_map *map, u32 flags)
{
	struct ixb_broadcast *all = &rxq->fwd.broadcast;
	u32 key, *last = NULL, left = map->max_entries;
	const struct bpf_devmap_val *val;
	enum ixb_rx_stat way;

	all->map = rxq->nr_frags ? NULL : map;
	all->flags = flags;
	all->targets = 0;
	all->way = ixb_queue_way(rxq);

	rcu_read_lock();
	for (; !map->ops->map_get_next_key(map, last, &key); last = &key) {
		val = map->ops->map_lookup_elem(map, &key);
		way = val ? ixb_broadcast_add(rxq, key, val) : all->way;

		/* A hash's walk starts again whenever its key is deleted. */
		if (!left--)
			way = IXB_RX_CORE_BROADCAST;
		if (all->way == IXB_RX_REDIRECT_BULK)
			all->way = way;
		if (all->way != IXB_RX_REDIRECT_BULK &&
		    (all->targets > 1 || left == U32_MAX))
			break;
	}
	rcu_read_unlock();

	all->way = ixb_way_in_order(rxq, all->way);
}
