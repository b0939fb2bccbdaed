// SPDX-License-Identifier: GPL-2.0
/* Keeps what a stock ring has counted when the ring goes. */
#include "queue/queue.h"

static_assert(IXB_QUEUES >= MAX_RX_QUEUES && MAX_RX_QUEUES == MAX_TX_QUEUES &&
	      IXB_QUEUES >= IXGBE_MAX_XDP_QS);

static void ixb_stats_move(struct ixgbe_queue_stats *to,
			   struct ixgbe_ring *ring)
{
	to->packets += ring->stats.packets;
	to->bytes += ring->stats.bytes;
	ring->stats = (struct ixgbe_queue_stats){};
}

static void ixb_stats_move_rx(struct ixgbe_rx_queue_stats *to,
			      struct ixgbe_rx_queue_stats *from)
{
	to->rsc_count += from->rsc_count;
	to->rsc_flush += from->rsc_flush;
	to->non_eop_descs += from->non_eop_descs;
	to->alloc_rx_page += from->alloc_rx_page;
	to->alloc_rx_page_failed += from->alloc_rx_page_failed;
	to->alloc_rx_buff_failed += from->alloc_rx_buff_failed;
	to->csum_err += from->csum_err;
	*from = (struct ixgbe_rx_queue_stats){};
}

static void ixb_stats_move_tx(struct ixgbe_tx_queue_stats *to,
			      struct ixgbe_tx_queue_stats *from)
{
	to->restart_queue += from->restart_queue;
	to->tx_busy += from->tx_busy;
	*from = (struct ixgbe_tx_queue_stats){};
}

/* Takes over the counts of the rings with index @i, which are idle. */
void ixb_stats_save_channel(struct ixb_port *port, u32 i)
{
	struct ixgbe_ring *rx = port->adapter->rx_ring[i];
	struct ixgbe_ring *tx = port->adapter->tx_ring[i];
	struct ixb_stats *stats = &port->stats;
	unsigned long irqs;

	spin_lock_irqsave(&stats->lock, irqs);
	if (rx) {
		ixb_stats_move(&stats->queue[i].base_rx, rx);
		ixb_stats_move_rx(&stats->saved_rx, &rx->rx_stats);
	}
	if (tx) {
		ixb_stats_move(&stats->queue[i].base_tx, tx);
		ixb_stats_move_tx(&stats->saved_tx, &tx->tx_stats);
	}
	spin_unlock_irqrestore(&stats->lock, irqs);
}

/* The same for all rings, which are about to be freed. */
void ixb_stats_save(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_stats *stats = &port->stats;
	unsigned long irqs;
	int i;

	for (i = 0; i < MAX_RX_QUEUES; i++)
		ixb_stats_save_channel(port, i);

	spin_lock_irqsave(&stats->lock, irqs);
	for (i = 0; i < adapter->num_xdp_queues; i++)
		ixb_stats_move(&stats->base_xdp, adapter->xdp_ring[i]);
	spin_unlock_irqrestore(&stats->lock, irqs);
}

/* The stock driver shows these only as sums, so one ring can hold all. */
void ixb_stats_restore(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_stats *stats = &port->stats;

	ixb_stats_move_rx(&adapter->rx_ring[0]->rx_stats, &stats->saved_rx);
	ixb_stats_move_tx(&adapter->tx_ring[0]->tx_stats, &stats->saved_tx);
}

/* Moves all that @from has counted to @ring. Neither is being polled. */
void ixb_stats_adopt_rx(struct ixgbe_ring *ring, struct ixgbe_ring *from)
{
	u64_stats_t *stats = from->bulk_rx->stats;
	int i;

	ixb_stats_move(&ring->stats, from);
	ixb_stats_move_rx(&ring->rx_stats, &from->rx_stats);
	for (i = 0; i < IXB_RX_POLL_STATS; i++) {
		u64_stats_add(&ring->bulk_rx->stats[i],
			      u64_stats_read(&stats[i]));
		u64_stats_set(&stats[i], 0);
	}
}
