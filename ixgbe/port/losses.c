// SPDX-License-Identifier: GPL-2.0
/* Gives a queue and a cause to the card's counts of drops and pause frames. */
#include "port/control.h"

/* RQSMR has a byte for each Rx queue, which names one of 16 sets of counters
 * (8.2.2.17.5). QPRDC counts a set's drops, and what a rule drops as the drop
 * queue's (8.2.2.17.4). So that has a set of its own, as do the queues of the
 * VFs, which come before the port's own. Those take turns at the others.
 */
#define IXB_RQSMR_QUEUES	4
#define IXB_OWN_SETS		14
#define IXB_VF_SET		14
#define IXB_RULE_SET		15
#define IXB_ANY_SET		16

static u32 ixb_set_of(const struct ixgbe_adapter *adapter, u32 queue)
{
	struct ixgbe_ring *last = adapter->rx_ring[adapter->num_rx_queues - 1];

	if (queue < adapter->rx_ring[0]->reg_idx)
		return IXB_VF_SET;
	if (queue == IXGBE_FDIR_DROP_QUEUE && queue != last->reg_idx)
		return IXB_RULE_SET;

	return queue % IXB_OWN_SETS;
}

void ixb_losses_map_queues(struct ixgbe_adapter *adapter)
{
	u32 queue, sets = 0;

	if (!adapter->bulk->covered)
		return;

	for (queue = 0; queue <= IXGBE_FDIR_DROP_QUEUE; queue++) {
		sets = ror32((sets & ~0xff) | ixb_set_of(adapter, queue),
			     BITS_PER_BYTE);
		if (!((queue + 1) % IXB_RQSMR_QUEUES))
			IXGBE_WRITE_REG(&adapter->hw,
					IXGBE_RQSMR(queue / IXB_RQSMR_QUEUES),
					sets);
	}
}

/* How often @ring was full since the card's counters were last read. A ring
 * that is not being polled shows only in that its head is at its tail.
 */
static u64 ixb_times_full(struct ixb_port *port, const struct ixgbe_ring *ring)
{
	struct ixb_queue_stats *queue = &port->stats.queue[ring->queue_index];
	struct ixgbe_hw *hw = &port->adapter->hw;

	return u64_stats_read(&queue->rx[IXB_RX_RING_FULL]) - queue->was_full +
	       (IXGBE_READ_REG(hw, IXGBE_RDH(ring->reg_idx)) ==
		IXGBE_READ_REG(hw, IXGBE_RDT(ring->reg_idx)));
}

/* Returns the queue of @set that was full most often, or else @otherwise. */
static int ixb_slowest_queue(struct ixb_port *port, u32 set, int otherwise)
{
	struct ixgbe_adapter *adapter = port->adapter;
	int i, slowest = otherwise;
	u64 times, most = 0;

	for (i = 0; i < READ_ONCE(adapter->num_rx_queues); i++) {
		struct ixgbe_ring *ring = READ_ONCE(adapter->rx_ring[i]);

		if (!ring ||
		    (set != IXB_ANY_SET && ring->reg_idx % IXB_OWN_SETS != set))
			continue;

		times = 2 * ixb_times_full(port, ring) + (set != IXB_ANY_SET);
		if (times > most) {
			most = times;
			slowest = i;
		}
	}
	return slowest;
}

static bool ixb_counts_losses(struct ixgbe_adapter *adapter)
{
	return adapter->bulk->covered && !ixgbe_removed(adapter->hw.hw_addr);
}

/* Returns what the queues of @set have dropped since the last call. */
u32 ixb_losses_read_drops(struct ixgbe_adapter *adapter, u32 set)
{
	u32 drops = IXGBE_READ_REG(&adapter->hw, IXGBE_QPRDC(set));
	struct ixb_stats *stats = &adapter->bulk->stats;
	u64_stats_t *counter = &stats->rule_dropped;
	unsigned long irqs;
	int queue;

	if (!drops || set == IXB_VF_SET || !ixb_counts_losses(adapter))
		return drops;

	spin_lock_irqsave(&stats->lock, irqs);
	if (set != IXB_RULE_SET) {
		queue = ixb_slowest_queue(adapter->bulk, set, set);
		counter = &stats->queue[queue].rx[IXB_RX_RING_DROPPED];
	}
	u64_stats_add(counter, drops);
	spin_unlock_irqrestore(&stats->lock, irqs);

	return drops;
}

/* The stock driver has read the drops, and now the @xoff frames that were sent.
 * They are no queue's if none was full: then PCIe is too slow.
 */
void ixb_losses_count_xoff(struct ixgbe_adapter *adapter, u32 xoff)
{
	struct ixb_stats *stats = &adapter->bulk->stats;
	unsigned long irqs;
	int i;

	if (!ixb_counts_losses(adapter))
		return;

	spin_lock_irqsave(&stats->lock, irqs);
	i = xoff ? ixb_slowest_queue(adapter->bulk, IXB_ANY_SET, -1) : -1;
	if (i >= 0)
		u64_stats_add(&stats->queue[i].rx[IXB_RX_RING_XOFF], xoff);

	for (i = 0; i < IXB_QUEUES; i++)
		stats->queue[i].was_full =
			u64_stats_read(&stats->queue[i].rx[IXB_RX_RING_FULL]);
	spin_unlock_irqrestore(&stats->lock, irqs);
}
