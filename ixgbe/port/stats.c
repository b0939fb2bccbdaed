// SPDX-License-Identifier: GPL-2.0
/* Port totals that never fall, although the stock rings come and go. */
#include "port/control.h"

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
		out->rx_packets += stats->queue[i].base_rx.packets;
		out->rx_bytes += stats->queue[i].base_rx.bytes;
		out->tx_packets += stats->queue[i].base_tx.packets;
		out->tx_bytes += stats->queue[i].base_tx.bytes;
	}
	out->tx_packets += stats->base_xdp.packets;
	out->tx_bytes += stats->base_xdp.bytes;
	spin_unlock_irqrestore(&stats->lock, irqs);

	out->tx_packets += ixb_xdp_total(port, IXB_XDP_PACKETS);
	out->tx_bytes += ixb_xdp_total(port, IXB_XDP_BYTES);

	out->rx_missed_errors += ixb_rx_total(port, IXB_RX_RING_DROPPED);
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
