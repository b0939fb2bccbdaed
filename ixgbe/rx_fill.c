// SPDX-License-Identifier: GPL-2.0
/* Gives Rx descriptors their pages, and hands them to the hardware. */
#include "rx.h"

/* Returns how many of the @n descriptors from @first on it has armed. */
static u32 ixb_rx_arm(struct ixb_rxq *rxq, u32 first, u32 n, gfp_t gfp)
{
	union ixgbe_adv_rx_desc *desc = &rxq->desc[first];
	struct bulk_buf *buf = &rxq->bufs[first], *end = buf + n;
	struct bulk_pool *pool = &rxq->pool;
	struct bulk_buf *top = &pool->stash[pool->stashed];

	for (; buf != end; buf++, desc++) {
		if (!buf->va) {
			if (likely(top != pool->stash))
				*buf = *--top;
			else if (!bulk_pool_alloc(pool, buf, gfp))
				break;
		}

		desc->read.pkt_addr = cpu_to_le64(buf->dma + IXB_RX_HEADROOM);
		/* This is where DD is written back. */
		desc->read.hdr_addr = 0;
	}

	pool->stashed = top - pool->stash;
	return round_down((u32)(buf - &rxq->bufs[first]), IXB_RX_ARM_UNIT);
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

	if (unlikely(left)) {
		ixb_rx_count(rxq, IXB_RX_NO_PAGE);
		rxq->ring->rx_stats.alloc_rx_page_failed++;
	}
	return !left;
}
