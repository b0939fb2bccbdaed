// SPDX-License-Identifier: GPL-2.0
/* Unmaps what the hardware has sent, and returns it in bulk. */
#include <linux/scatterlist.h>

#include "sqe.h"

static noinline void bulk_return_frames(struct xdp_frame **frames, u32 n,
					u32 flags)
{
	struct xdp_frame_bulk bq;
	u32 i;

	if (!(flags & BULK_F_RETURN_BULK)) {
		for (i = 0; i < n; i++)
			xdp_return_frame(frames[i]);
		return;
	}

	rcu_read_lock();
	xdp_frame_bulk_init(&bq);
	for (i = 0; i < n; i++)
		xdp_return_frame_bulk(frames[i], &bq);
	xdp_flush_frame_bulk(&bq);
	rcu_read_unlock();
}

void bulk_unmap_singles(struct bulk_tx *tx, u32 first, u32 count)
{
	struct scatterlist *sg = &tx->sg[first];

	for (; count; count--, sg++)
		dma_unmap_page(tx->bdev->dev, sg_dma_address(sg), sg->length,
			       DMA_TO_DEVICE);
}

static noinline void bulk_sqe_release(struct bulk_tx *tx,
				      const struct bulk_sqe *sqe)
{
	u32 first = sqe->first, count = sqe->count;

	if (sqe->kind == BULK_SQE_SG)
		dma_unmap_sg(tx->bdev->dev, &tx->sg[first], count,
			     DMA_TO_DEVICE);
	else if (sqe->kind == BULK_SQE_SINGLES)
		bulk_unmap_singles(tx, first, count);
	else if (sqe->kind == BULK_SQE_ARENA)
		bulk_arena_put(sqe->owner);
	else
		xsk_tx_completed(sqe->owner, count);
}

/* Keeps the buffers that no other ring has to send, and returns how many. */
static noinline u32 bulk_bufs_unshare(struct bulk_buf *bufs, u32 n)
{
	u32 i, last = 0;

	for (i = 0; i < n; i++)
		if (atomic_dec_and_test(bulk_buf_senders(&bufs[i])))
			bufs[last++] = bufs[i];

	return last;
}

/* Returns the @n buffers from the first of @sqe on. */
static void bulk_return_bufs(struct bulk_tx *tx, const struct bulk_sqe *sqe,
			     u32 n, u32 flags)
{
	struct bulk_buf *bufs = &tx->bufs[sqe->first];

	if (unlikely(sqe->kind == BULK_SQE_SHARED))
		n = bulk_bufs_unshare(bufs, n);

	if (unlikely(!(flags & BULK_F_RETURN_BULK)))
		while (n--)
			bulk_pool_return(sqe->owner, sqe->epoch, bufs++, 1,
					 false);
	else if (likely(n))
		bulk_pool_return(sqe->owner, sqe->epoch, bufs, n,
				 flags & BULK_F_RECYCLE);
}

/* Releases the elements from @from up to @to, newest first. */
void bulk_sqes_release(struct bulk_tx *tx, u32 from, u32 to)
{
	u32 flags = bulk_dev_flags(tx->bdev);

	while (to != from) {
		const struct bulk_sqe *sqe = bulk_sqe_at(tx, --to);
		u32 end = sqe->first + sqe->count;

		if (sqe->kind > BULK_SQE_FRAMES) {
			bulk_sqe_release(tx, sqe);
			continue;
		}

		/* Adjoining memory of one kind goes back together. */
		for (; to != from; to--) {
			const struct bulk_sqe *prev = bulk_sqe_at(tx, to - 1);

			if (prev->owner != sqe->owner ||
			    prev->kind != sqe->kind ||
			    prev->epoch != sqe->epoch ||
			    prev->first + prev->count != sqe->first)
				break;
			sqe = prev;
		}
		if (sqe->kind == BULK_SQE_FRAMES)
			bulk_return_frames(&tx->frames[sqe->first],
					   end - sqe->first, flags);
		else
			bulk_return_bufs(tx, sqe, end - sqe->first, flags);
	}
}

/**
 * bulk_tx_holds - are buffers of a pool in flight on a ring?
 * @tx: the ring's mapping state
 * @pool: the pool
 *
 * Return: true if any is.
 */
bool bulk_tx_holds(struct bulk_tx *tx, const struct bulk_pool *pool)
{
	u32 i;

	for (i = tx->tail; i != tx->head; i++)
		if (bulk_sqe_at(tx, i)->owner == pool)
			return true;

	return false;
}

/**
 * bulk_tx_release - undo everything that was mapped before a fence
 * @tx: the ring's mapping state
 * @fence: the hardware no longer reads anything mapped before this
 */
void bulk_tx_release(struct bulk_tx *tx, struct bulk_tx_fence fence)
{
	if (WARN_ON_ONCE(fence.sqes - tx->tail > tx->head - tx->tail))
		return;

	bulk_sqes_release(tx, tx->tail, fence.sqes);
	tx->tail = fence.sqes;
	bulk_bytes_free_to(&tx->copy.ring, fence.copy);
}
