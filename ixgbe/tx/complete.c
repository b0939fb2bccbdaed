// SPDX-License-Identifier: GPL-2.0
/* Completion of an XDP Tx ring.
 *
 * Senders reclaim for themselves, and nobody waits for a buffer of the driver's
 * own. So a ring that carries only those raises no interrupt, and a timer takes
 * the last of them back. Any other memory turns the interrupt on again,
 * before the tail passes it. Write-backs need no interrupt (7.2.3.5.1).
 */
#include "tx/txq.h"

/* Releases what the hardware has sent, and returns how much that was. */
struct ixgbe_queue_stats ixb_txq_reclaim(struct ixb_txq *txq)
{
	const struct ixb_rs_batch *done = NULL;
	struct ixgbe_queue_stats sent = {};
	u32 i = txq->rs_tail;

	lockdep_assert_held(&txq->lock);

	for (; i != txq->rs_head; i = bulk_ring_add(i, 1, txq->count)) {
		const struct ixb_rs_batch *batch = &txq->rs[i];

		if (!(READ_ONCE(txq->desc[batch->last].wb.status) &
		      cpu_to_le32(IXGBE_TXD_STAT_DD)))
			break;

		txq->used -= batch->descs;
		sent.packets += batch->frames;
		sent.bytes += batch->bytes;
		done = batch;
	}
	if (!done)
		return sent;

	/* Reuse no buffer before the write-back has been seen (7.2.3.2.4). */
	dma_rmb();

	txq->rs_tail = i;
	ixb_txq_count(txq, IXB_XDP_PACKETS, sent.packets);
	ixb_txq_count(txq, IXB_XDP_BYTES, sent.bytes);
	bulk_tx_release(&txq->tx, done->fence);
	return sent;
}

void ixb_txq_set_irq(struct ixb_txq *txq, bool on)
{
	lockdep_assert_held(&txq->lock);

	WRITE_ONCE(txq->irq, on);
	/* Else the cause stays valid, as the stock driver has made it. */
	if (ixb_has_datasheet(txq->ring->q_vector->adapter->bulk))
		ixb_vector_map_tx(txq->ring, on);
}

void ixb_txq_timer(struct timer_list *timer)
{
	struct ixb_txq *txq = container_of(timer, struct ixb_txq, timer);

	spin_lock(&txq->lock);
	if (txq->running) {
		if (txq->irq && !txq->foreign && !txq->xsk)
			ixb_txq_set_irq(txq, false);
		txq->foreign = false;

		/* The core forgets to flush if its last bulk has no frame. */
		ixb_txq_flush(txq);
		ixb_txq_reclaim(txq);
		if (txq->used || (txq->irq && !txq->xsk))
			mod_timer(timer, jiffies + IXB_TX_IDLE);
	}
	spin_unlock(&txq->lock);
}
