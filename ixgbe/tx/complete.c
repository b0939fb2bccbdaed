// SPDX-License-Identifier: GPL-2.0
/* Completion of an XDP Tx ring, by its senders and by its NAPI. */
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

	/* Reuse no buffer before the write-back has been seen. */
	dma_rmb();

	txq->rs_tail = i;
	ixb_txq_count(txq, IXB_XDP_PACKETS, sent.packets);
	ixb_txq_count(txq, IXB_XDP_BYTES, sent.bytes);
	bulk_tx_release(&txq->tx, done->fence);
	return sent;
}
