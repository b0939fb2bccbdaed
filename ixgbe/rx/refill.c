// SPDX-License-Identifier: GPL-2.0
/* Gives Rx descriptors their buffers, and hands them to the hardware. */
#include "rx/rxq.h"

static_assert(IXB_RX_ARM_UNIT == 4);

/* Arms a cache line of descriptors, if all have kept their buffers. */
static __always_inline bool ixb_rx_arm_kept(union ixgbe_adv_rx_desc *desc,
					    const struct bulk_buf *slot)
{
	if (!slot[0].dma || !slot[1].dma || !slot[2].dma || !slot[3].dma)
		return false;

	ixb_rxd_arm(&desc[0], slot[0].dma);
	ixb_rxd_arm(&desc[1], slot[1].dma);
	ixb_rxd_arm(&desc[2], slot[2].dma);
	ixb_rxd_arm(&desc[3], slot[3].dma);
	return true;
}

static __always_inline void ixb_rx_arm_with(union ixgbe_adv_rx_desc *desc,
					    struct bulk_buf *slot,
					    struct bulk_buf buf)
{
	*slot = buf;
	ixb_rxd_arm(desc, buf.dma);
}

/* Arms a cache line of descriptors, and fills their empty slots from below
 * @top. Returns the new top.
 */
static __always_inline struct bulk_buf *
ixb_rx_arm_line(union ixgbe_adv_rx_desc *desc, struct bulk_buf *slot,
		struct bulk_buf *top)
{
	u32 i;

	if (likely(!(slot[0].dma | slot[1].dma | slot[2].dma | slot[3].dma))) {
		ixb_rx_arm_with(&desc[0], &slot[0], top[-1]);
		ixb_rx_arm_with(&desc[1], &slot[1], top[-2]);
		ixb_rx_arm_with(&desc[2], &slot[2], top[-3]);
		ixb_rx_arm_with(&desc[3], &slot[3], top[-4]);
		return top - IXB_RX_ARM_UNIT;
	}

	/* No CPU can predict mixed verdicts, so this has no branch on them. */
	for (i = 0; i < IXB_RX_ARM_UNIT; i++) {
		const struct bulk_buf *from[] = { &slot[i], top - 1 };
		size_t empty = !slot[i].dma;

		ixb_rx_arm_with(&desc[i], &slot[i], *from[empty]);
		top -= empty;
	}
	return top;
}

/* Arms cache lines of descriptors for as long as @cache has buffers enough.
 * Returns the first slot that it has not armed.
 */
static struct bulk_buf *ixb_rx_arm_from(struct ixb_rxq *rxq,
					struct bulk_cache *cache,
					struct bulk_buf *slot,
					const struct bulk_buf *end)
{
	union ixgbe_adv_rx_desc *desc = &rxq->desc[slot - rxq->bufs];
	struct bulk_buf *top = bulk_cache_open(cache);
	struct bulk_buf *last = bulk_cache_bottom(cache) + IXB_RX_ARM_UNIT;

	for (; slot != end && top >= last;
	     slot += IXB_RX_ARM_UNIT, desc += IXB_RX_ARM_UNIT)
		top = ixb_rx_arm_line(desc, slot, top);
	u64_stats_add(&rxq->stats[IXB_RX_RECYCLED],
		      bulk_cache_close(cache, top));

	return slot;
}

/* Returns how many of the @n descriptors from @first on it has armed. */
static u32 ixb_rx_arm(struct ixb_rxq *rxq, u32 first, u32 n, gfp_t gfp)
{
	struct bulk_buf *slot = &rxq->bufs[first], *end = slot + n;
	union ixgbe_adv_rx_desc *desc = &rxq->desc[first];
	struct bulk_cache *cache = &rxq->pool->cache;

	while (ixb_rx_arm_kept(desc, slot)) {
		slot += IXB_RX_ARM_UNIT;
		desc += IXB_RX_ARM_UNIT;
		if (slot == end)
			return n;
	}

	if (bulk_pool_ready(rxq->pool, end - slot) >= IXB_RX_ARM_UNIT)
		slot = ixb_rx_arm_from(rxq, cache, slot, end);

	for (desc = &rxq->desc[slot - rxq->bufs]; slot != end; slot++) {
		if (!slot->dma && !bulk_pool_take(rxq->pool, slot, gfp))
			break;

		ixb_rxd_arm(desc++, slot->dma);
	}

	return round_down(n - (u32)(end - slot), IXB_RX_ARM_UNIT);
}

/* Goes over @n descriptors that the tail has not passed, and replaces the
 * buffers for which the pool has better ones.
 */
static noinline void ixb_rx_exchange(struct ixb_rxq *rxq, u32 i, u32 n,
				     gfp_t gfp)
{
	for (; n && bulk_pool_has_suspects(rxq->pool); n--, i++)
		if (bulk_pool_exchange(rxq->pool, &rxq->bufs[i], gfp))
			ixb_rxd_arm(&rxq->desc[i], rxq->bufs[i].dma);
}

/* The pages are mapped for both directions, but the device only writes them
 * here. Saying so spares swiotlb a copy of the whole buffer.
 */
void ixb_rx_sync_armed(struct ixb_rxq *rxq, u32 first, u32 n)
{
	const struct bulk_buf *buf = &rxq->bufs[first];
	struct device *dev = bulk_dev_device(&rxq->port->bdev);

	for (; n; n--, buf++)
		dma_sync_single_for_device(dev, buf->dma, rxq->buf_len,
					   DMA_FROM_DEVICE);
}

/* Arms all descriptors that can be. Returns false if memory ran out. */
bool ixb_rx_refill(struct ixb_rxq *rxq, gfp_t gfp)
{
	u32 left = round_down(ixb_rx_unarmed(rxq), IXB_RX_ARM_UNIT);
	u32 tail = bulk_ring_add(rxq->next, rxq->armed, rxq->count);
	u32 before = rxq->armed, asked, got;

	while (left) {
		asked = min(left, rxq->count - tail);
		got = ixb_rx_arm(rxq, tail, asked, gfp);
		if (unlikely(bulk_pool_has_suspects(rxq->pool)))
			ixb_rx_exchange(rxq, tail, got, gfp);
		if (unlikely(bulk_dev_need_sync(&rxq->port->bdev)))
			ixb_rx_sync_armed(rxq, tail, got);

		tail = bulk_ring_add(tail, got, rxq->count);
		rxq->armed += got;
		left -= got;
		if (unlikely(got != asked))
			break;
	}

	/* writel() is ordered after the stores to the descriptors. */
	if (likely(rxq->armed != before))
		writel(tail, rxq->ring->tail);
	ixb_rx_refilled(rxq);

	if (unlikely(left)) {
		ixb_rx_count(rxq, IXB_RX_NO_PAGE);
		rxq->ring->rx_stats.alloc_rx_page_failed++;
	}
	return !left;
}
