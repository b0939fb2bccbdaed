// SPDX-License-Identifier: GPL-2.0
/* Gives Tx rings new memory without losing their frames.
 *
 * The stack's frames wait in their qdisc while its ring is stopped. XDP frames
 * have nowhere to wait, so the new ring starts, on a free hardware queue,
 * before the old one stops.
 */
#include "queue/queue.h"

static u32 ixb_skb_held(struct ixb_port *port, void *data)
{
	struct ixgbe_hw *hw = &port->adapter->hw;
	struct ixgbe_ring *ring = data;
	u32 reg = IXGBE_TXDCTL(ring->reg_idx);

	/* Fewer than WTHRESH descriptors can go unreported (7.2.3.5.1). */
	IXGBE_WRITE_REG(hw, reg, IXGBE_READ_REG(hw, reg) | IXGBE_TXDCTL_SWFLSH);
	ixb_vector_schedule(ring->q_vector);

	/* Its poll moves one index. */
	return ring->count - 1 - data_race(ixgbe_desc_unused(ring));
}

/* Has the hardware send what @ring holds, and then stop (4.6.8.1.1). */
static void ixb_tx_disable(struct ixgbe_ring *ring, ixb_held_t held)
{
	struct ixb_port *port = ring->q_vector->adapter->bulk;

	if (!ixb_tx_await(port, held, ring) ||
	    !ixb_queue_disable(port, IXGBE_TXDCTL(ring->reg_idx)))
		ixb_reset_begin(port, "a Tx ring does not empty");
}

/* Stops one of the stack's rings, and leaves it empty. */
void ixb_skb_disable(struct ixgbe_ring *ring)
{
	struct netdev_queue *queue = txring_txq(ring);

	if (!ring->q_vector->adapter->bulk->up)
		return;

	/* A completion may wake the queue, so the ring must refuse as well. */
	__netif_tx_lock_bh(queue);
	set_bit(__IXGBE_TX_DISABLED, ixb_ring_state(ring));
	txq_trans_cond_update(queue);
	netif_tx_stop_queue(queue);
	__netif_tx_unlock_bh(queue);

	ixb_tx_disable(ring, ixb_skb_held);
}

/* Starts a ring that is empty, with the memory of @spare if there is one. */
void ixb_skb_enable(struct ixgbe_ring *ring, struct ixgbe_ring *spare)
{
	struct ixgbe_adapter *adapter = ring->q_vector->adapter;
	struct ixb_port *port = adapter->bulk;

	ixb_vector_pause(ring->q_vector);
	ring->next_to_use = 0;
	ring->next_to_clean = 0;
	if (spare)
		ixb_ring_exchange(ring, spare);
	memset(ring->tx_buffer_info, 0,
	       ring->count * sizeof(*ring->tx_buffer_info));
	ixb_vector_resume(ring->q_vector);

	if (port->up) {
		ixgbe_configure_tx_ring(adapter, ring);
		ring->atr_sample_rate = ixb_atr_rate(port);
	}

	clear_bit_unlock(__IXGBE_TX_DISABLED, ixb_ring_state(ring));
	/* Else the watchdog does it when the link comes up. */
	if (netif_carrier_ok(adapter->netdev))
		netif_tx_wake_queue(txring_txq(ring));
}

static u32 ixb_xdp_held(struct ixb_port *port, void *data)
{
	struct ixb_txq *txq = ((struct ixgbe_ring *)data)->bulk_tx;
	u32 held;

	spin_lock_bh(&txq->lock);
	ixb_txq_flush(txq);
	ixb_txq_reclaim(txq);
	held = txq->used;
	spin_unlock_bh(&txq->lock);

	return held;
}

/* Turns senders to the spare's memory. The two rings have a lock each, so the
 * old one has to count in @stats from now on.
 */
static void ixb_xdp_hand_over(struct ixb_port *port, struct ixgbe_ring *ring,
			      struct ixgbe_ring *spare, u64_stats_t *stats)
{
	struct ixb_txq *old = ring->bulk_tx, *new = spare->bulk_tx;

	ixb_txq_start(new, NULL);
	ixb_vector_pause(ring->q_vector);
	spin_lock_bh(&old->lock);
	ixb_txq_flush(old);

	ixb_ring_exchange(ring, spare);
	swap(ring->reg_idx, spare->reg_idx);
	swap(ring->tail, spare->tail);
	new->ring = ring;
	WRITE_ONCE(old->ring, spare);
	bulk_tx_set_stats(&old->tx, stats);
	old->xsk = NULL;
	rcu_assign_pointer(port->txq[ring->queue_index], new);

	spin_unlock_bh(&old->lock);
	ixb_vector_resume(ring->q_vector);
	synchronize_net();
}

void ixb_xdp_swap(struct ixgbe_ring *ring, struct ixgbe_ring *spare)
{
	struct ixgbe_adapter *adapter = ring->q_vector->adapter;
	u64_stats_t stats[IXB_XDP_STATS] = {};
	struct ixb_port *port = adapter->bulk;
	struct ixb_txq *txq = spare->bulk_tx;
	int i;

	if (!port->up) {
		ixb_ring_exchange(ring, spare);
		return;
	}

	spare->netdev = ring->netdev;
	spare->reg_idx = port->free_txq;
	port->free_txq = ring->reg_idx;
	ixgbe_configure_tx_ring(adapter, spare);

	ixb_xdp_hand_over(port, ring, spare, stats);
	ixb_tx_disable(spare, ixb_xdp_held);
	ixb_txq_stop(spare->bulk_tx);
	ixb_tx_purge(spare);
	bulk_tx_set_stats(&spare->bulk_tx->tx, bulk_tx_stats(&txq->tx));

	/* A socket's frames complete in order, so only now may it go on. */
	spin_lock_bh(&txq->lock);
	for (i = 0; i < IXB_XDP_STATS; i++)
		ixb_txq_count(txq, i, u64_stats_read(&stats[i]));
	WRITE_ONCE(txq->xsk, port->xsk[ring->queue_index]);
	spin_unlock_bh(&txq->lock);
	ixb_vector_kick(ring->q_vector);
}
