/* SPDX-License-Identifier: GPL-2.0 */
/* Writes XDP Tx descriptors, with a sparse RS, under the ring's lock. */
#ifndef _IXB_TX_DESC_H_
#define _IXB_TX_DESC_H_

#include "tx/txq.h"

#define IXB_TXD_DATA	(IXGBE_ADVTXD_DTYP_DATA | IXGBE_ADVTXD_DCMD_DEXT | \
			 IXGBE_ADVTXD_DCMD_IFCS)

u32 ixb_txq_write_any(struct ixb_txq *txq, const struct bulk_seg *seg, u32 n,
		      bool whole);

/* Ends the open batch with RS. Its last descriptor ends a frame, and the tail
 * has not passed it.
 */
static inline void ixb_txq_close(struct ixb_txq *txq)
{
	struct ixb_rs_batch *batch = &txq->rs[txq->rs_head];
	u32 last = bulk_ring_prev(txq->next, txq->count);

	txq->desc[last].read.cmd_type_len |= cpu_to_le32(IXGBE_TXD_CMD_RS);

	*batch = txq->open;
	batch->fence = bulk_tx_fence(&txq->tx);
	batch->last = last;
	txq->rs_head = bulk_ring_add(txq->rs_head, 1, txq->count);
	txq->open = (struct ixb_rs_batch){};
}

/* Returns how many descriptors the next burst may have. If @want would pass
 * the RS distance, it starts a new RS batch for them.
 */
static __always_inline u32 ixb_txq_room(struct ixb_txq *txq, u32 want)
{
	if (txq->open.descs && txq->open.descs + want > IXB_TX_RS_DISTANCE)
		ixb_txq_close(txq);

	return min_t(u32, ixb_txq_free(txq),
		     IXB_TX_RS_DISTANCE - txq->open.descs);
}

/* Adds descriptors that have been written to the open RS batch. */
static __always_inline void ixb_txq_advance(struct ixb_txq *txq, u32 descs,
					    u32 frames, u32 bytes)
{
	txq->open.bytes += bytes;
	txq->open.descs += descs;
	txq->open.frames += frames;
	txq->next = bulk_ring_add(txq->next, descs, txq->count);
	txq->used += descs;
	txq->unsent += descs;
}

/* For a frame of one segment. Its length goes in twice, as the buffer's and as
 * the frame's, so one multiplication fills the descriptor's second half. That
 * also takes the place of the last lap's DD.
 */
static __always_inline void ixb_txd_whole(union ixgbe_adv_tx_desc *desc,
					  dma_addr_t addr, u64 len)
{
	const u64 twice = 1 + BIT_ULL(32 + IXGBE_ADVTXD_PAYLEN_SHIFT);
	__le64 *words = (__le64 *)desc;

	words[0] = cpu_to_le64(addr);
	words[1] = cpu_to_le64(len * twice + IXB_TXD_DATA + IXGBE_TXD_CMD_EOP);
}

/* For frames of one segment each. Returns their bytes. */
static __always_inline u32 ixb_txd_write_whole(union ixgbe_adv_tx_desc *desc,
					       const struct bulk_seg *segs,
					       size_t n)
{
	u32 bytes = 0;
	size_t i = 0;

	do {
		u32 len = segs[i].len;

		ixb_txd_whole(&desc[i], segs[i].addr, len);
		bytes += len;
	} while (++i != n);

	return bytes;
}

/* Queues the burst that was mapped last. */
static __always_inline void ixb_txq_put(struct ixb_txq *txq, u32 descs,
					u32 frames)
{
	const struct bulk_seg *segs = bulk_tx_segs(&txq->tx);
	u32 bytes;

	if (likely(descs == frames && txq->next + descs <= txq->count))
		bytes = ixb_txd_write_whole(&txq->desc[txq->next], segs, descs);
	else
		bytes = ixb_txq_write_any(txq, segs, descs, descs == frames);

	ixb_txq_advance(txq, descs, frames, bytes);
}

static inline dma_addr_t ixb_page_addr(const struct bulk_page *page)
{
	return page->buf.dma + (page->data - page->buf.va);
}

/* Queues @n of the port's own pages as a burst, under the mapping that they
 * have. They must not pass the ring's end.
 */
static inline void ixb_txq_put_own(struct ixb_txq *txq,
				   const struct bulk_source *from,
				   const struct bulk_page *pages, u32 n)
{
	union ixgbe_adv_tx_desc *desc = &txq->desc[txq->next];
	struct bulk_buf *buf;
	size_t i = 0;
	u32 bytes = 0;

	buf = bulk_tx_retain_pages(&txq->tx, from, n, txq->next);
	if (unlikely(bulk_dev_need_sync(bulk_tx_dev(&txq->tx))))
		for (u32 j = 0; j < n; j++)
			bulk_tx_sync(&txq->tx, ixb_page_addr(&pages[j]),
				     pages[j].len);

	do {
		struct bulk_page page = pages[i];

		buf[i] = page.buf;
		ixb_txd_whole(&desc[i], ixb_page_addr(&page), page.len);
		bytes += page.len;
	} while (++i != n);

	ixb_txq_advance(txq, n, n, bytes);
}

#endif
