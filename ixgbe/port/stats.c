// SPDX-License-Identifier: GPL-2.0
/* Port totals that never fall, although the stock rings come and go. */
#include "port/control.h"

/* RQSMR has a byte for each Rx queue, which names one of 16 sets of counters
 * (8.2.2.17.5). The stock driver uses the first, or under DCB the first eight.
 */
#define IXB_RQSMR_QUEUES	4
#define IXB_FOREIGN_SET		15

static void ixb_stats_set_apart(struct ixgbe_hw *hw, u32 queue)
{
	u32 reg = IXGBE_RQSMR(queue / IXB_RQSMR_QUEUES);
	u32 shift = queue % IXB_RQSMR_QUEUES * BITS_PER_BYTE;

	IXGBE_WRITE_REG(hw, reg,
			IXGBE_READ_REG(hw, reg) | IXB_FOREIGN_SET << shift);
}

/* QPRDC also counts what a rule drops, as the drop queue's loss (8.2.2.17.4).
 * The port has not missed that, nor what is lost in the queues of its VFs,
 * which come before its own.
 */
void ixb_stats_map_queues(struct ixgbe_adapter *adapter)
{
	struct ixgbe_ring *last = adapter->rx_ring[adapter->num_rx_queues - 1];
	u32 queue;

	if (!adapter->bulk->covered)
		return;

	for (queue = 0; queue < adapter->rx_ring[0]->reg_idx; queue++)
		ixb_stats_set_apart(&adapter->hw, queue);
	if (last->reg_idx != IXGBE_FDIR_DROP_QUEUE)
		ixb_stats_set_apart(&adapter->hw, IXGBE_FDIR_DROP_QUEUE);
}

/* Returns what the queues of @set have dropped since the last call. */
u32 ixb_stats_read_drops(struct ixgbe_adapter *adapter, u32 set)
{
	u32 drops = IXGBE_READ_REG(&adapter->hw, IXGBE_QPRDC(set));

	if (adapter->bulk->covered && set != IXB_FOREIGN_SET &&
	    !ixgbe_removed(adapter->hw.hw_addr))
		atomic64_add(drops, &adapter->bulk->stats.missed);

	return drops;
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

	out->rx_missed_errors += atomic64_read(&stats->missed);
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
