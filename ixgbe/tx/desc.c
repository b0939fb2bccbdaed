// SPDX-License-Identifier: GPL-2.0
/* What of desc.h is not done for each frame of a router. */
#include "tx/desc.h"

/* For a burst that wraps or has frames of several segments. Only a frame's
 * first descriptor states its length.
 */
u32 ixb_txq_write_any(struct ixb_txq *txq, const struct bulk_seg *seg, u32 n,
		      bool whole)
{
	u32 i = txq->next, bytes = 0;
	bool first = true;

	for (; n; n--, seg++, i = bulk_ring_add(i, 1, txq->count)) {
		u32 rest = whole ? 0 : seg->rest;
		u32 cmd = IXB_TXD_DATA | (rest ? 0 : IXGBE_TXD_CMD_EOP);
		u32 paylen = first ? seg->len + rest : 0;

		txq->desc[i].read.buffer_addr = cpu_to_le64(seg->addr);
		txq->desc[i].read.cmd_type_len = cpu_to_le32(cmd | seg->len);
		txq->desc[i].read.olinfo_status =
			cpu_to_le32(paylen << IXGBE_ADVTXD_PAYLEN_SHIFT);
		first = !rest;
		bytes += seg->len;
	}
	return bytes;
}

/* Hands all that is written to the hardware. */
void ixb_txq_flush(struct ixb_txq *txq)
{
	lockdep_assert_held(&txq->lock);

	if (txq->open.descs)
		ixb_txq_close(txq);

	/* writel() is ordered after the stores to descriptors and copies. */
	if (txq->unsent && txq->running)
		writel(txq->next, txq->ring->tail);
	txq->unsent = 0;
}
