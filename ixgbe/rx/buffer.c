// SPDX-License-Identifier: GPL-2.0
/* The three kinds of buffer that a descriptor's slot can hold, and the ways
 * from one to another.
 *
 * A page of the pool is the only kind that the kernel is given whole.
 *
 * Half a page is for a queue with no program. The slot still owns the whole
 * page, and uses its halves in turn. A half is laid out and charged as the
 * stock driver's buffer is. That is too small for the room that programs are
 * promised, so no program ever sees one.
 *
 * A page of the arena never leaves the driver.
 */
#include "rx/rxq.h"

/* Empties @slot, which the hardware does not have. */
void ixb_rx_release(struct ixb_rxq *rxq, struct bulk_buf *slot)
{
	if (ixb_rx_arena_of(rxq, slot))
		bulk_arena_return(rxq->huge.arena, slot, 1);
	else if (ixb_rx_is_half(slot))
		/* The stack may still hold the other half. */
		bulk_pool_await(&rxq->pool, ixb_rx_page(slot));
	else
		bulk_pool_put(&rxq->pool, ixb_rx_page(slot));

	slot->va = NULL;
}

/* Gives @slot a page of the pool in place of what it has, and moves @len bytes
 * at @offset there. Returns false, and changes nothing, for want of memory.
 */
bool ixb_rx_move(struct ixb_rxq *rxq, struct bulk_buf *slot, u32 offset,
		 u32 len)
{
	struct bulk_buf old = *slot;

	if (!bulk_pool_alloc(&rxq->pool, slot, IXB_RX_GFP))
		return false;

	memcpy(slot->va + offset, old.va + offset, len);
	ixb_rx_release(rxq, &old);
	return true;
}

/* Moves rxq->xdp, which is in @slot, out of the arena. */
bool ixb_rx_leave_arena(struct ixb_rxq *rxq, struct bulk_buf *slot)
{
	struct xdp_buff *xdp = &rxq->xdp;
	long distance;

	if (!ixb_rx_move(rxq, slot, xdp->data_meta - slot->va,
			 xdp->data_end - xdp->data_meta))
		return false;

	ixb_huge_moved(rxq);
	distance = slot->va - xdp->data_hard_start;
	xdp->data_hard_start += distance;
	xdp->data_meta += distance;
	xdp->data += distance;
	xdp->data_end += distance;
	return true;
}

/* Lends the half in @slot. Returns true if the page has to leave the slot,
 * because the other half is still out.
 */
bool ixb_rx_lend_half(struct ixb_rxq *rxq, struct bulk_buf *slot)
{
	struct page *page = ixb_rx_page(slot);
	bool other_is_back = bulk_page_is_reusable(page);

	ixb_rx_count(rxq, IXB_RX_LENT);
	page_ref_inc(page);
	if (likely(other_is_back)) {
		bool first = PAGE_ALIGNED(slot->va + IXB_RX_SKB_SHIFT);

		ixb_rx_shift(slot, first ? IXB_RX_HALF : -IXB_RX_HALF);
		return false;
	}

	bulk_pool_await_overdue(&rxq->pool, page);
	return true;
}
