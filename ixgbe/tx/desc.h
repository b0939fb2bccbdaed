/* SPDX-License-Identifier: GPL-2.0 */
/* Writes XDP Tx descriptors, with a sparse RS, under the ring's lock. */
#ifndef _IXB_TX_DESC_H_
#define _IXB_TX_DESC_H_

#include <linux/bitfield.h>

#include "tx/txq.h"

#define IXB_TXD_DATA	(IXGBE_ADVTXD_DTYP_DATA | IXGBE_ADVTXD_DCMD_DEXT | \
			 IXGBE_ADVTXD_DCMD_IFCS)
/* Stock's name for this type is shifted into place only in some kernels. */
#define IXB_TXD_CONTEXT	(FIELD_PREP(IXGBE_ADVTXD_DTYP_MASK, 2) | \
			 IXGBE_TXD_CMD_DEXT)
/* A queue has two contexts. The first is for checksums (7.2.3.2.3). */
#define IXB_TXD_SECOND	BIT(IXGBE_ADVTXD_IDX_SHIFT)

void ixb_txq_begin(struct ixb_txq *txq, bool pools);
u32 ixb_txq_write_any(struct ixb_txq *txq, const struct bulk_seg *seg, u32 n,
		      bool whole);
u32 ixb_txq_put_chains(struct ixb_txq *txq, const struct bulk_part *parts,
		       u32 n, struct bulk_window *window);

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
					  dma_addr_t addr, u64 len, u64 cmd)
{
	const u64 twice = 1 + BIT_ULL(32 + IXGBE_ADVTXD_PAYLEN_SHIFT);
	__le64 *words = (__le64 *)desc;

	words[0] = cpu_to_le64(addr);
	words[1] = cpu_to_le64(len * twice + cmd);
}

/* For @len bytes, after which the frame has @rest. Only its @first descriptor
 * states its length (7.2.3.2.4).
 */
static inline void ixb_txd_part(union ixgbe_adv_tx_desc *desc, dma_addr_t addr,
				u32 len, u32 rest, bool first, u64 cmd)
{
	u64 word = len + cmd;
	__le64 *words = (__le64 *)desc;

	if (first)
		word += (u64)(len + rest) << (32 + IXGBE_ADVTXD_PAYLEN_SHIFT);
	if (rest)
		word -= IXGBE_TXD_CMD_EOP;

	words[0] = cpu_to_le64(addr);
	words[1] = cpu_to_le64(word);
}

static inline dma_addr_t ixb_txd_addr(const union ixgbe_adv_tx_desc *desc)
{
	return le64_to_cpu(desc->read.buffer_addr);
}

/* For frames of one segment each. Returns their bytes. */
static __always_inline u32 ixb_txd_write_whole(union ixgbe_adv_tx_desc *desc,
					       const struct bulk_seg *segs,
					       size_t n, u64 cmd)
{
	size_t i = 0, bytes = 0;

	do {
		size_t len = segs[i].len;

		ixb_txd_whole(&desc[i], segs[i].addr, len, cmd);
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
		bytes = ixb_txd_write_whole(&txq->desc[txq->next], segs, descs,
					    txq->cmd);
	else
		bytes = ixb_txq_write_any(txq, segs, descs, descs == frames);

	ixb_txq_advance(txq, descs, frames, bytes);
}

/* Queues frames of one buffer under a mapping that they have already: the
 * buffer's own if @window is NULL, or else for as long as they are in that.
 * Returns how many of the @n, which do not pass the ring's end, it has taken.
 */
static __always_inline u32 ixb_txq_put_mapped(struct ixb_txq *txq,
					      const struct bulk_part *parts,
					      size_t n,
					      const struct bulk_window *window)
{
	struct bulk_window in = window ? *window : (struct bulk_window){};
	struct bulk_buf *bufs = bulk_tx_bufs(&txq->tx, txq->next);
	union ixgbe_adv_tx_desc *desc = &txq->desc[txq->next];
	u64 cmd = txq->cmd;
	size_t i = 0, bytes = 0;

	do {
		struct bulk_part part = parts[i];

		if (window && unlikely(!bulk_window_has(&in, part.data)))
			break;

		bufs[i] = part.buf;
		ixb_txd_whole(&desc[i],
			      window ? bulk_window_addr(&in, part.data) :
				       bulk_part_addr(&part),
			      part.len, cmd);
		bytes += part.len;
	} while (++i != n);

	ixb_txq_advance(txq, i, i, bytes);
	return i;
}

#endif
