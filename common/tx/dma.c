// SPDX-License-Identifier: GPL-2.0
/* Ends a burst whose frames each chose their tier: maps what is left to the DMA
 * API, by scatter-gather or else singly.
 */
#include "sg_cursor.h"
#include "sqe.h"

static bool bulk_sg_addresses(struct bulk_burst *g, struct scatterlist *sgl,
			      u32 mapped)
{
	struct bulk_sg_cursor cursor;
	u32 i;

	bulk_sg_cursor_init(&cursor, sgl, mapped);
	for (i = 0; i < g->deferred; i++) {
		struct bulk_seg *seg = &g->seg[g->deferred_seg[i]];

		if (!bulk_sg_cursor_next(&cursor, seg->len, &seg->addr))
			return false;
	}
	return true;
}

/* One IOVA allocation now, and one IOTLB flush later, for the whole burst. */
static bool bulk_map_sg(struct bulk_tx *tx)
{
	struct bulk_burst *g = &tx->burst;
	struct scatterlist *sgl = &tx->sg[g->pos];
	struct device *dev = tx->bdev->dev;
	u32 mapped;

	sg_mark_end(&sgl[g->deferred - 1]);
	mapped = dma_map_sg_attrs(dev, sgl, g->deferred, DMA_TO_DEVICE,
				  DMA_ATTR_NO_WARN);
	if (!mapped)
		return false;

	if (!bulk_sg_addresses(g, sgl, mapped)) {
		dma_unmap_sg(dev, sgl, g->deferred, DMA_TO_DEVICE);
		return false;
	}

	bulk_sqe_add(tx, BULK_SQE_SG, NULL, g->pos, g->deferred);
	u64_stats_inc(&tx->stats[BULK_TX_SG_BATCHES]);
	return true;
}

/* Maps the burst's deferred buffers, all or none. Returns the tier's counter,
 * or -ENOMEM and the segment that could not be mapped.
 */
static int bulk_map_deferred(struct bulk_tx *tx, u32 *failed_seg)
{
	struct bulk_burst *g = &tx->burst;
	struct scatterlist *sg = &tx->sg[g->pos];
	struct device *dev = tx->bdev->dev;
	u32 i;

	if ((g->flags & BULK_F_SG) && g->deferred > 1 && bulk_map_sg(tx))
		return BULK_TX_SG;

	for (i = 0; i < g->deferred; i++, sg++) {
		dma_addr_t addr = dma_map_page(dev, sg_page(sg), sg->offset,
					       sg->length, DMA_TO_DEVICE);

		if (dma_mapping_error(dev, addr)) {
			bulk_unmap_singles(tx, g->pos, i);
			*failed_seg = g->deferred_seg[i];
			return -ENOMEM;
		}
		sg_dma_address(sg) = addr;
		g->seg[g->deferred_seg[i]].addr = addr;
	}

	bulk_sqe_add(tx, BULK_SQE_SINGLES, NULL, g->pos, g->deferred);
	return BULK_TX_SINGLE;
}

/* Forgets a burst. Returns the number of its frames before segment @seg. */
static u32 bulk_burst_undo(struct bulk_tx *tx, u32 seg)
{
	struct bulk_burst *g = &tx->burst;
	u32 frames = 0;

	while (seg--)
		frames += !g->seg[seg].rest;

	while (tx->head != g->start.sqes) {
		const struct bulk_sqe *sqe = bulk_sqe_at(tx, --tx->head);

		if (sqe->kind == BULK_SQE_ARENA)
			bulk_arena_put(sqe->owner);
	}
	bulk_copy_rewind(&tx->copy, g->start.copy);
	return frames;
}

/* Returns false if a mapping fails. The burst is then undone, and has to start
 * again with the *@n frames before that one.
 */
bool bulk_burst_commit(struct bulk_tx *tx, u32 *n)
{
	struct bulk_burst *g = &tx->burst;
	u64_stats_t *stats = tx->stats;
	u32 tier, failed_seg;

	if (g->deferred) {
		int stat = bulk_map_deferred(tx, &failed_seg);

		if (unlikely(stat < 0)) {
			*n = bulk_burst_undo(tx, failed_seg);
			return false;
		}
		u64_stats_add(&stats[stat], g->in_tier[BULK_TIER_API]);
	}

	for (tier = 0; tier < BULK_TIER_API; tier++)
		u64_stats_add(&stats[tier], g->in_tier[tier]);
	u64_stats_add(&stats[BULK_TX_PADDED], g->padded);

	/* The NIC will read none of these frames' own memory. */
	if (g->in_tier[BULK_TIER_COPY] == g->frames) {
		bulk_sqes_release(tx, g->start.sqes, tx->head);
		tx->head = g->start.sqes;
	}

	return true;
}
