// SPDX-License-Identifier: GPL-2.0
/* What of desc.h is not done for each frame of a router. */
#include "tx/desc.h"

/* Readies an empty ring. One descriptor always stays back, or a full ring looks
 * empty (7.2.3.3).
 *
 * With @pools, each frame has to name a context with the length of its MAC
 * header, or the switch drops it and the queue may stop (7.2.3.2.4, 7.8.4.3.2).
 * The queue remembers a context, so one descriptor ahead of the first frame
 * does. No write-back frees that one, so another stays back for it.
 */
void ixb_txq_begin(struct ixb_txq *txq, bool pools)
{
	txq->cmd = IXB_TXD_DATA | IXGBE_TXD_CMD_EOP;
	txq->context = 0;
	txq->next = pools;
	txq->room = txq->count - 1 - pools;
	if (!pools)
		return;

	txq->cmd |= (u64)(IXGBE_ADVTXD_CC | IXB_TXD_SECOND) << 32;
	*(struct ixgbe_adv_tx_context_desc *)txq->desc =
		(struct ixgbe_adv_tx_context_desc){
			.vlan_macip_lens =
				cpu_to_le32(ETH_HLEN <<
					    IXGBE_ADVTXD_MACLEN_SHIFT),
			.type_tucmd_mlhl = cpu_to_le32(IXB_TXD_CONTEXT),
			.mss_l4len_idx = cpu_to_le32(IXB_TXD_SECOND),
		};
}

/* For a burst that wraps or has frames of several segments. */
u32 ixb_txq_write_any(struct ixb_txq *txq, const struct bulk_seg *seg, u32 n,
		      bool whole)
{
	u32 i = txq->next, bytes = 0;
	bool first = true;

	for (; n; n--, seg++, i = bulk_ring_add(i, 1, txq->count)) {
		u32 rest = whole ? 0 : seg->rest;

		ixb_txd_part(&txq->desc[i], seg->addr, seg->len, rest, first,
			     txq->cmd);
		first = !rest;
		bytes += seg->len;
	}
	return bytes;
}

/* As ixb_txq_put_mapped(), for frames of any number of parts. An empty @window
 * stands for the buffers' own mappings. It takes only whole frames.
 */
u32 ixb_txq_put_chains(struct ixb_txq *txq, const struct bulk_part *parts,
		       u32 n, struct bulk_window *window)
{
	struct bulk_buf *buf = bulk_tx_bufs(&txq->tx, txq->next);
	union ixgbe_adv_tx_desc *desc = &txq->desc[txq->next];
	const struct bulk_part *part, *first = parts;
	u32 frames = 0, bytes = 0;
	u64 cmd = txq->cmd;

	for (part = parts; part != parts + n; part++) {
		u32 len = part->len, rest = part->rest;
		dma_addr_t addr;

		if (likely(bulk_window_has(window, part->data)) ||
		    (window->size && bulk_arena_window(bulk_tx_dev(&txq->tx),
						       part->data, window)))
			addr = bulk_window_addr(window, part->data);
		else if (!window->size)
			addr = bulk_part_addr(part);
		else
			break;

		*buf++ = part->buf;
		ixb_txd_part(desc++, addr, len, rest, part == first, cmd);
		if (!rest) {
			bytes += first->len + first->rest;
			frames++;
			first = part + 1;
		}
	}

	ixb_txq_advance(txq, first - parts, frames, bytes);
	return first - parts;
}

/* Hands all that is written to the hardware: only whole frames (7.2.3.4). */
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
