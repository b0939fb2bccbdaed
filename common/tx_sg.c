// SPDX-License-Identifier: GPL-2.0
/* The tiers that call the DMA API: scatter-gather, and single as the last. */
#include <bulk/sg_cursor.h>

#include "tx_hold.h"

static bool bulk_sg_addresses(struct bulk_group *g, struct scatterlist *sgl,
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

/* One IOVA allocation now, and one IOTLB flush later, for the whole group. */
static bool bulk_map_sg(struct bulk_tx *tx)
{
	struct bulk_group *g = &tx->group;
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

	bulk_hold_add(tx, BULK_HOLD_SG, NULL, g->pos, g->deferred);
	u64_stats_inc(&tx->stats[BULK_TX_SG_BATCHES]);
	return true;
}

void bulk_unmap_singles(struct bulk_tx *tx, u32 first, u32 count)
{
	struct scatterlist *sg = &tx->sg[first];

	for (; count; count--, sg++)
		dma_unmap_page(tx->bdev->dev, sg_dma_address(sg), sg->length,
			       DMA_TO_DEVICE);
}

/* Maps the group's deferred buffers, all or none. Returns the tier's counter,
 * or -ENOMEM and the segment that could not be mapped.
 */
int bulk_map_deferred(struct bulk_tx *tx, u32 *failed_seg)
{
	struct bulk_group *g = &tx->group;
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

	bulk_hold_add(tx, BULK_HOLD_SINGLES, NULL, g->pos, g->deferred);
	return BULK_TX_SINGLE;
}
