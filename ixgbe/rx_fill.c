// SPDX-License-Identifier: GPL-2.0
/* Gives Rx descriptors their pages, and hands them to the hardware. */
#include "rx.h"

static __always_inline void ixb_rxd_arm(union ixgbe_adv_rx_desc *desc,
					dma_addr_t page)
{
	desc->read.pkt_addr = cpu_to_le64(page + IXB_RX_HEADROOM);
	/* This is where DD is written back. */
	desc->read.hdr_addr = 0;
}

/* Arms descriptors until one needs a page and the stash has none. Returns that
 * one's slot, or @end.
 */
static struct bulk_buf *ixb_rx_arm_from_stash(struct bulk_pool *pool,
					      union ixgbe_adv_rx_desc *desc,
					      struct bulk_buf *slot,
					      const struct bulk_buf *end)
{
	struct bulk_buf *top;

	spin_lock_bh(&pool->lock);
	top = &pool->stash[pool->stashed];
	do {
		if (unlikely(slot->va)) {
			ixb_rxd_arm(desc++, slot->dma);
		} else if (likely(top != pool->stash)) {
			struct bulk_buf buf = *--top;

			*slot = buf;
			ixb_rxd_arm(desc++, buf.dma);
		} else {
			break;
		}
	} while (++slot != end);
	WRITE_ONCE(pool->stashed, top - pool->stash);
	spin_unlock_bh(&pool->lock);

	return slot;
}

/* Returns how many of the @n descriptors from @first on it has armed. */
static u32 ixb_rx_arm(struct ixb_rxq *rxq, u32 first, u32 n, gfp_t gfp)
{
	struct bulk_buf *slot = &rxq->bufs[first], *end = slot + n;
	union ixgbe_adv_rx_desc *desc;

	if (READ_ONCE(rxq->pool.stashed))
		slot = ixb_rx_arm_from_stash(&rxq->pool, &rxq->desc[first],
					     slot, end);

	for (desc = &rxq->desc[slot - rxq->bufs]; slot != end; slot++) {
		if (!slot->va && !bulk_pool_alloc(&rxq->pool, slot, gfp))
			break;

		ixb_rxd_arm(desc++, slot->dma);
	}

	return round_down(n - (u32)(end - slot), IXB_RX_ARM_UNIT);
}

/* The pages are mapped for both directions, but the device only writes them
 * here. Saying so spares swiotlb a copy of the whole buffer.
 */
static void ixb_rx_sync_armed(struct ixb_rxq *rxq, u32 first, u32 n)
{
	const struct bulk_buf *buf = &rxq->bufs[first];

	for (; n; n--, buf++)
		dma_sync_single_range_for_device(rxq->port->bdev.dev, buf->dma,
						 IXB_RX_HEADROOM,
						 IXB_RX_BUF_LEN,
						 DMA_FROM_DEVICE);
}

/* Arms all descriptors that can be. Returns false if pages ran out. */
bool ixb_rx_refill(struct ixb_rxq *rxq, gfp_t gfp)
{
	u32 left = round_down(ixb_rx_unarmed(rxq), IXB_RX_ARM_UNIT);
	u32 tail = bulk_ring_add(rxq->next, rxq->armed, rxq->count);
	u32 before = rxq->armed, asked, got;

	do {
		asked = min(left, rxq->count - tail);
		got = ixb_rx_arm(rxq, tail, asked, gfp);
		if (unlikely(bulk_dev_need_sync(&rxq->port->bdev)))
			ixb_rx_sync_armed(rxq, tail, got);

		tail = bulk_ring_add(tail, got, rxq->count);
		rxq->armed += got;
		left -= got;
	} while (left && got == asked);

	/* writel() is ordered after the stores to the descriptors. */
	if (likely(rxq->armed != before))
		writel(tail, rxq->ring->tail);

	bulk_pool_count_new(&rxq->pool);
	if (unlikely(left)) {
		ixb_rx_count(rxq, IXB_RX_NO_PAGE);
		rxq->ring->rx_stats.alloc_rx_page_failed++;
	}
	return !left;
}
