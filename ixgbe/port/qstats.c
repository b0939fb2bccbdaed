// SPDX-License-Identifier: GPL-2.0
/* Queue statistics of the netdev netlink family. RTNL keeps the rings there. */
#include "port/control.h"

#ifdef HAVE_QSTATS
#include <net/netdev_queues.h>

static void ixb_qstats_add(u64 *packets, u64 *bytes,
			   const struct ixgbe_queue_stats *base,
			   const struct ixgbe_ring *ring)
{
	*packets += base->packets + (ring ? READ_ONCE(ring->stats.packets) : 0);
	*bytes += base->bytes + (ring ? READ_ONCE(ring->stats.bytes) : 0);
}

/* Sums the queues from @i up to @end, whether or not they exist now. */
static void ixb_qstats_sum_rx(const struct ixb_port *port, u32 i, u32 end,
			      struct netdev_queue_stats_rx *rx)
{
	rx->packets = 0;
	rx->bytes = 0;
	rx->alloc_fail = 0;

	for (; i < end; i++) {
		const struct ixb_queue_stats *queue = &port->stats.queue[i];

		ixb_qstats_add(&rx->packets, &rx->bytes, &queue->base_rx,
			       port->adapter->rx_ring[i]);
		rx->alloc_fail += u64_stats_read(&queue->rx[IXB_RX_NO_PAGE]) +
				  u64_stats_read(&queue->rx[IXB_RX_NO_SKB]);
	}
}

static void ixb_qstats_sum_tx(const struct ixb_port *port, u32 i, u32 end,
			      struct netdev_queue_stats_tx *tx)
{
	tx->packets = 0;
	tx->bytes = 0;

	for (; i < end; i++)
		ixb_qstats_add(&tx->packets, &tx->bytes,
			       &port->stats.queue[i].base_tx,
			       port->adapter->tx_ring[i]);
}

static void ixb_qstats_rx(struct net_device *netdev, int i,
			  struct netdev_queue_stats_rx *rx)
{
	ixb_qstats_sum_rx(ixb_port(netdev), i, i + 1, rx);
}

static void ixb_qstats_tx(struct net_device *netdev, int i,
			  struct netdev_queue_stats_tx *tx)
{
	ixb_qstats_sum_tx(ixb_port(netdev), i, i + 1, tx);
}

/* All that no queue of the stack's accounts for, the XDP Tx rings included. */
static void ixb_qstats_base(struct net_device *netdev,
			    struct netdev_queue_stats_rx *rx,
			    struct netdev_queue_stats_tx *tx)
{
	static const struct ixgbe_queue_stats none;
	const struct ixb_port *port = ixb_port(netdev);
	int i;

	ixb_qstats_sum_rx(port, netdev->real_num_rx_queues, MAX_RX_QUEUES, rx);
	ixb_qstats_sum_tx(port, netdev->real_num_tx_queues, MAX_TX_QUEUES, tx);

	for (i = 0; i < IXGBE_MAX_XDP_QS; i++)
		ixb_qstats_add(&tx->packets, &tx->bytes,
			       i ? &none : &port->stats.base_xdp,
			       port->adapter->xdp_ring[i]);

	tx->packets += ixb_xdp_total(port, IXB_XDP_PACKETS);
	tx->bytes += ixb_xdp_total(port, IXB_XDP_BYTES);
}

static const struct netdev_stat_ops ixb_qstats = {
	.get_queue_stats_rx	= ixb_qstats_rx,
	.get_queue_stats_tx	= ixb_qstats_tx,
	.get_base_stats		= ixb_qstats_base,
};

#endif

void ixb_qstats_init(struct net_device *netdev)
{
#ifdef HAVE_QSTATS
	netdev->stat_ops = &ixb_qstats;
#endif
}
