// SPDX-License-Identifier: GPL-2.0
/* Port totals that never fall, although the stock rings come and go. */
#include "port.h"

static_assert(IXB_QUEUES >= MAX_RX_QUEUES && IXB_QUEUES >= MAX_TX_QUEUES &&
	      IXB_QUEUES >= IXGBE_MAX_XDP_QS);

static void ixb_stats_move(struct ixgbe_queue_stats *to,
			   struct ixgbe_ring *ring)
{
	to->packets += ring->stats.packets;
	to->bytes += ring->stats.bytes;
	ring->stats = (struct ixgbe_queue_stats){};
}

static void ixb_stats_carry_rx(struct ixgbe_rx_queue_stats *to,
			       const struct ixgbe_rx_queue_stats *from)
{
	to->rsc_count += from->rsc_count;
	to->rsc_flush += from->rsc_flush;
	to->non_eop_descs += from->non_eop_descs;
	to->alloc_rx_page += from->alloc_rx_page;
	to->alloc_rx_page_failed += from->alloc_rx_page_failed;
	to->alloc_rx_buff_failed += from->alloc_rx_buff_failed;
	to->csum_err += from->csum_err;
}

/* Takes over the counts of rings that are idle, and about to be freed. */
void ixb_stats_save(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_stats *stats = &port->stats;
	unsigned long irqs;
	int i;

	spin_lock_irqsave(&stats->lock, irqs);
	for (i = 0; i < adapter->num_rx_queues; i++) {
		struct ixgbe_ring *ring = adapter->rx_ring[i];

		ixb_stats_move(&stats->queue[i].gone_rx, ring);
		ixb_stats_carry_rx(&stats->carry_rx, &ring->rx_stats);
	}
	for (i = 0; i < adapter->num_tx_queues; i++) {
		struct ixgbe_ring *ring = adapter->tx_ring[i];

		ixb_stats_move(&stats->queue[i].gone_tx, ring);
		stats->carry_tx.restart_queue += ring->tx_stats.restart_queue;
		stats->carry_tx.tx_busy += ring->tx_stats.tx_busy;
	}
	for (i = 0; i < adapter->num_xdp_queues; i++)
		ixb_stats_move(&stats->gone_xdp, adapter->xdp_ring[i]);
	spin_unlock_irqrestore(&stats->lock, irqs);
}

/* The stock driver shows these only as sums, so one new ring can hold all. */
void ixb_stats_restore(struct ixb_port *port)
{
	struct ixb_stats *stats = &port->stats;

	swap(port->adapter->rx_ring[0]->rx_stats, stats->carry_rx);
	swap(port->adapter->tx_ring[0]->tx_stats, stats->carry_tx);
}

u64 ixb_rx_total(const struct ixb_port *port, u32 stat)
{
	u64 total = 0;
	int i;

	for (i = 0; i < IXB_QUEUES; i++)
		total += u64_stats_read(&port->stats.queue[i].rx[stat]);

	return total;
}

u64 ixb_xdp_total(const struct ixb_port *port, u32 stat)
{
	u64 total = 0;
	int i;

	for (i = 0; i < IXB_QUEUES; i++)
		total += u64_stats_read(&port->stats.queue[i].xdp[stat]);

	if (stat == IXB_XDP_NO_LINK)
		total += atomic64_read(&port->stats.refused_down);

	return total;
}

void ixb_get_stats64(struct net_device *netdev, struct rtnl_link_stats64 *out)
{
	struct ixb_port *port = ixb_port(netdev);
	struct ixb_stats *stats = &port->stats;
	unsigned long irqs;
	int i;

	spin_lock_irqsave(&stats->lock, irqs);
	ixgbe_get_stats64(netdev, out);
	for (i = 0; i < IXB_QUEUES; i++) {
		out->rx_packets += stats->queue[i].gone_rx.packets;
		out->rx_bytes += stats->queue[i].gone_rx.bytes;
		out->tx_packets += stats->queue[i].gone_tx.packets;
		out->tx_bytes += stats->queue[i].gone_tx.bytes;
	}
	out->tx_packets += stats->gone_xdp.packets;
	out->tx_bytes += stats->gone_xdp.bytes;
	spin_unlock_irqrestore(&stats->lock, irqs);

	out->tx_packets += ixb_xdp_total(port, IXB_XDP_PACKETS);
	out->tx_bytes += ixb_xdp_total(port, IXB_XDP_BYTES);

	/* What a program drops on purpose is not a loss. */
	out->rx_dropped += ixb_rx_total(port, IXB_RX_NO_SKB) +
			   ixb_rx_total(port, IXB_RX_TOO_LONG) +
			   ixb_rx_total(port, IXB_RX_PURGED);
	out->tx_dropped += ixb_xdp_total(port, BULK_TX_RING_FULL) +
			   ixb_xdp_total(port, BULK_TX_MAP_FAILED) +
			   ixb_xdp_total(port, BULK_TX_BAD_FRAME) +
			   ixb_xdp_total(port, IXB_XDP_NO_LINK) +
			   ixb_xdp_total(port, IXB_XDP_PURGED);
}
