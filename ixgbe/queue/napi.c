// SPDX-License-Identifier: GPL-2.0
/* The polls of a vector's rings, in the driver's memory or in a socket's. */
#include "queue/queue.h"

/* A poll of fewer frames has kept up, even with the shortest ring. */
#define IXB_RX_BUSY	32

/* Is the ring over half full, or out of buffers? */
bool ixb_rx_lags(const struct ixb_rxq *rxq)
{
	u32 middle = bulk_ring_add(rxq->next, rxq->armed / 2, rxq->count);

	return !rxq->armed ||
	       (ixb_rx_status(&rxq->desc[middle]) & IXGBE_RXD_STAT_DD);
}

/* The stock watchdog has an idle queue polled every 2 s. */
int ixb_rx_poll(struct ixgbe_ring *ring, int budget)
{
	struct ixb_rxq *rxq = ring->bulk_rx;
	bool trimmed = true;
	int done;

	if (unlikely(bulk_pool_wants_trim(rxq->pool)))
		trimmed = bulk_pool_trim(rxq->pool);

	/* A poll is an RCU reader anyway, but the lockdep checks of bonds and
	 * broadcasts accept only this lock.
	 */
	if (IS_ENABLED(CONFIG_PROVE_RCU))
		rcu_read_lock();
	done = rxq->xsk ? ixb_xsk_rx_poll(rxq, budget) :
			  ixb_rx_poll_pages(rxq, budget);
	if (IS_ENABLED(CONFIG_PROVE_RCU))
		rcu_read_unlock();

	if (done >= IXB_RX_BUSY && ixb_rx_lags(rxq))
		ixb_rx_count(rxq, IXB_RX_RING_FULL);

	/* Each poll loses a frame to a socket that is full. */
	return trimmed || rxq->wait.room ? done : budget;
}

static noinline bool ixb_txq_poll(struct ixb_txq *txq)
{
	struct ixgbe_ring_container *moderation = &txq->ring->q_vector->tx;
	struct ixgbe_queue_stats sent;
	bool done;

	spin_lock(&txq->lock);
	sent = ixb_txq_reclaim(txq);
	moderation->total_packets += sent.packets;
	moderation->total_bytes += sent.bytes;

	done = !txq->xsk || !ixb_xsk_can_send(txq->xsk) ||
	       ixb_txq_send_xsk(txq);
	spin_unlock(&txq->lock);

	return done;
}

/* Drains a ring that its senders have left. Returns false to poll again. */
bool ixb_tx_poll(struct ixgbe_ring *ring, int budget)
{
	struct ixb_txq *txq = ring->bulk_tx;

	/* Netpoll, with no budget, may not touch XDP. */
	if (!budget)
		return true;

	/* A sender that this misses has yet to write the tail, and so raises
	 * another interrupt.
	 */
	if (!(data_race(txq->used) && READ_ONCE(txq->irq)) &&
	    !READ_ONCE(txq->xsk))
		return true;

	return ixb_txq_poll(txq);
}
