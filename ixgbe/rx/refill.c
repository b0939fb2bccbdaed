// SPDX-License-Identifier: GPL-2.0
/* Gives Rx descriptors their buffers, and hands them to the hardware. */
#include "rx/rxq.h"

static_assert(IXB_RX_ARM_UNIT == 4);

/* Arms a cache line of descriptors, if all have kept their buffers. */
static __always_inline bool ixb_rx_arm_kept(union ixgbe_adv_rx_desc *desc,
					    const struct bulk_buf *slot)
{
	if (!slot[0].va || !slot[1].va || !slot[2].va || !slot[3].va)
		return false;

	ixb_rxd_arm(&desc[0], slot[0].dma);
	ixb_rxd_arm(&desc[1], slot[1].dma);
	ixb_rxd_arm(&desc[2], slot[2].dma);
	ixb_rxd_arm(&desc[3], slot[3].dma);
	return true;
}

/* Takes a page from below @top if @slot needs one. Returns the new top. */
static __always_inline struct bulk_buf *
ixb_rx_arm_one(union ixgbe_adv_rx_desc *desc, struct bulk_buf *slot,
	       struct bulk_buf *top)
{
	struct bulk_buf buf;

	if (unlikely(slot->va)) {
		ixb_rxd_arm(desc, slot->dma);
		return top;
	}

	buf = top[-1];
	*slot = buf;
	ixb_rxd_arm(desc, buf.dma);
	return top - 1;
}

/* Arms cache lines of descriptors for as long as @cache has pages enough.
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
	     slot += IXB_RX_ARM_UNIT, desc += IXB_RX_ARM_UNIT) {
		top = ixb_rx_arm_one(&desc[0], &slot[0], top);
		top = ixb_rx_arm_one(&desc[1], &slot[1], top);
		top = ixb_rx_arm_one(&desc[2], &slot[2], top);
		top = ixb_rx_arm_one(&desc[3], &slot[3], top);
	}
	u64_stats_add(&rxq->stats[IXB_RX_RECYCLED],
		      bulk_cache_close(cache, top));

	return slot;
}

static __always_inline bool ixb_rx_fill(struct ixb_rxq *rxq,
					struct bulk_buf *slot, gfp_t gfp)
{
	if (unlikely(rxq->kind == IXB_RX_ARENA))
		return bulk_cache_pop(bulk_arena_cache(rxq->huge.arena), slot);
	if (unlikely(!bulk_pool_alloc(&rxq->pool, slot, gfp)))
		return false;

	if (rxq->kind == IXB_RX_HALVES)
		ixb_rx_shift(slot, -IXB_RX_SKB_SHIFT);
	return true;
}

/* Returns how many of the @n descriptors from @first on it has armed. */
static u32 ixb_rx_arm(struct ixb_rxq *rxq, u32 first, u32 n, gfp_t gfp)
{
	struct bulk_buf *slot = &rxq->bufs[first], *end = slot + n;
	union ixgbe_adv_rx_desc *desc = &rxq->desc[first];
	struct bulk_cache *cache = bulk_pool_cache(&rxq->pool);

	while (ixb_rx_arm_kept(desc, slot)) {
		slot += IXB_RX_ARM_UNIT;
		desc += IXB_RX_ARM_UNIT;
		if (slot == end)
			return n;
	}

	if (rxq->kind == IXB_RX_ARENA)
		cache = bulk_arena_cache(rxq->huge.arena);
	if (rxq->kind != IXB_RX_HALVES &&
	    bulk_cache_count(cache) >= IXB_RX_ARM_UNIT)
		slot = ixb_rx_arm_from(rxq, cache, slot, end);

	for (desc = &rxq->desc[slot - rxq->bufs]; slot != end; slot++) {
		if (!slot->va && !ixb_rx_fill(rxq, slot, gfp))
			break;

		ixb_rxd_arm(desc++, slot->dma);
	}

	return round_down(n - (u32)(end - slot), IXB_RX_ARM_UNIT);
}

/* Rids @n slots of buffers that are not of the queue's present kind. */
static noinline void ixb_rx_convert(struct ixb_rxq *rxq, u32 first, u32 n)
{
	struct bulk_buf *slot = &rxq->bufs[first];

	for (; n; n--, slot++) {
		enum ixb_rx_kind kind;

		if (!slot->va)
			continue;

		kind = ixb_rx_kind_of(rxq, slot);
		if (kind == IXB_RX_PAGES && rxq->kind == IXB_RX_HALVES)
			ixb_rx_shift(slot, -IXB_RX_SKB_SHIFT);
		else if (kind != rxq->kind)
			ixb_rx_release(rxq, slot);
	}
}

/* Goes over @n descriptors that the tail has not passed, and replaces pages
 * that the pool should not keep, as far as there are others.
 */
static noinline void ixb_rx_check_pages(struct ixb_rxq *rxq, u32 first, u32 n,
					gfp_t gfp)
{
	struct bulk_pool *pool = &rxq->pool;
	u32 i;

	for (i = first; i < first + n && rxq->kind != IXB_RX_ARENA; i++) {
		struct bulk_buf *slot = &rxq->bufs[i];
		struct page *page = ixb_rx_page(slot);

		if (bulk_pool_check_page(pool, page) ||
		    !ixb_rx_fill(rxq, slot, gfp))
			continue;

		bulk_pool_free_page(pool, page);
		ixb_rxd_arm(&rxq->desc[i], slot->dma);
	}
}

/* The pages are mapped for both directions, but the device only writes them
 * here. Saying so spares swiotlb a copy of the whole buffer.
 */
void ixb_rx_sync_armed(struct ixb_rxq *rxq, u32 first, u32 n)
{
	const struct bulk_buf *buf = &rxq->bufs[first];
	struct device *dev = bulk_dev_device(&rxq->port->bdev);

	for (; n; n--, buf++)
		dma_sync_single_range_for_device(dev, buf->dma, IXB_RX_HEADROOM,
						 rxq->buf_len, DMA_FROM_DEVICE);
}

/* Returns how many descriptors are left that could have been armed. */
static u32 ixb_rx_arm_all(struct ixb_rxq *rxq, gfp_t gfp)
{
	u32 left = round_down(ixb_rx_unarmed(rxq), IXB_RX_ARM_UNIT);
	u32 tail = bulk_ring_add(rxq->next, rxq->armed, rxq->count);
	u32 before = rxq->armed, asked, got;

	while (left) {
		asked = min(left, rxq->count - tail);
		if (unlikely(rxq->stale))
			ixb_rx_convert(rxq, tail, asked);

		got = ixb_rx_arm(rxq, tail, asked, gfp);
		if (bulk_pool_suspects(&rxq->pool, got))
			ixb_rx_check_pages(rxq, tail, got, gfp);
		if (unlikely(bulk_dev_need_sync(&rxq->port->bdev)))
			ixb_rx_sync_armed(rxq, tail, got);

		tail = bulk_ring_add(tail, got, rxq->count);
		rxq->armed += got;
		left -= got;
		if (unlikely(got != asked))
			break;
	}

	got = rxq->armed - before;
	/* writel() is ordered after the stores to the descriptors. */
	if (likely(got))
		writel(tail, rxq->ring->tail);

	rxq->huge.review_in -= got;
	if (unlikely(rxq->stale)) {
		rxq->stale -= min(rxq->stale, got);
		if (!rxq->stale && rxq->kind != IXB_RX_ARENA)
			ixb_huge_retire(rxq);
	}
	return left;
}

/* Arms all descriptors that can be. Returns false if pages ran out. */
bool ixb_rx_refill(struct ixb_rxq *rxq, gfp_t gfp)
{
	u32 left;

	/* Wait for an arena's pages while half the ring is armed. */
	while ((left = ixb_rx_arm_all(rxq, gfp)) && rxq->kind == IXB_RX_ARENA) {
		left = 0;
		if (likely(rxq->armed >= rxq->count / 2))
			break;

		ixb_huge_give_up(rxq);
	}

	ixb_rx_refilled(rxq);
	if (unlikely(rxq->huge.review_in <= 0))
		ixb_huge_review(rxq);

	if (unlikely(left)) {
		ixb_rx_count(rxq, IXB_RX_NO_PAGE);
		rxq->ring->rx_stats.alloc_rx_page_failed++;
	}
	return !left;
}
