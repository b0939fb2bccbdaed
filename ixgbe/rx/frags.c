// SPDX-License-Identifier: GPL-2.0
/* The fragments of a frame of several buffers. Each has a page to itself. */
#include "rx/rxq.h"

static struct skb_shared_info *ixb_frags_info(struct ixb_rxq *rxq)
{
	return xdp_get_shared_info_from_buff(&rxq->xdp);
}

/* Appends the @len bytes in @buf to rxq->xdp, which takes the buffer over. */
void ixb_frags_add(struct ixb_rxq *rxq, const struct bulk_buf *buf, u32 len)
{
	struct skb_shared_info *sinfo = ixb_frags_info(rxq);
	struct page *page = virt_to_page(buf->va);
	u32 n = rxq->nr_frags++;

	rxq->frags[n] = *buf;
	skb_frag_fill_page_desc(&sinfo->frags[n], page, IXB_RX_HEADROOM, len);
	sinfo->nr_frags = n + 1;
	sinfo->xdp_frags_size = (n ? sinfo->xdp_frags_size : 0) + len;

	xdp_buff_set_frags_flag(&rxq->xdp);
	if (page_is_pfmemalloc(page))
		xdp_buff_set_frag_pfmemalloc(&rxq->xdp);
}

void ixb_frags_ref(struct ixb_rxq *rxq, int refs)
{
	u32 i;

	for (i = 0; i < rxq->nr_frags; i++)
		page_ref_add(virt_to_page(rxq->frags[i].va), refs);
}

/* A program can cut fragments off at either end, and the kernel then drops a
 * reference to each. So they are lent while it runs.
 */
u32 ixb_frags_run(struct ixb_rxq *rxq, struct bpf_prog *prog)
{
	struct skb_shared_info *sinfo = ixb_frags_info(rxq);
	u32 i, act, left, kept = 0;

	ixb_frags_ref(rxq, 1);
	act = bpf_prog_run_xdp(prog, &rxq->xdp);
	left = xdp_buff_has_frags(&rxq->xdp) ? sinfo->nr_frags : 0;

	for (i = 0; i < rxq->nr_frags; i++) {
		struct page *page = virt_to_page(rxq->frags[i].va);

		if (likely(kept < left &&
			   skb_frag_page(&sinfo->frags[kept]) == page)) {
			page_ref_dec(page);
			rxq->frags[kept++] = rxq->frags[i];
		} else {
			bulk_pool_put(rxq->pool, &rxq->frags[i], 1);
		}
	}

	rxq->nr_frags = kept;
	return act;
}

/* A veth whose program cuts a fragment off frees it as the type of memory that
 * it has last forwarded. If that is page_pool's, any other page crashes the
 * kernel. So this moves the fragments into pages of page_pool, for a frame that
 * may reach a veth. Returns false for want of memory.
 */
bool ixb_frags_leave_arenas(struct ixb_rxq *rxq)
{
	struct skb_shared_info *sinfo = ixb_frags_info(rxq);
	u32 i;

	for (i = 0; i < rxq->nr_frags; i++) {
		skb_frag_t *frag = &sinfo->frags[i];
		u32 at = skb_frag_off(frag), len = skb_frag_size(frag);
		struct bulk_buf old = rxq->frags[i];
		struct page *page;

		if (!bulk_arena_find(old.va))
			continue;
		if (!bulk_pool_alloc_page(rxq->pool, &rxq->frags[i],
					  GFP_ATOMIC))
			return false;

		page = virt_to_page(rxq->frags[i].va);
		memcpy(page_address(page) + at, skb_frag_address(frag), len);
		skb_frag_fill_page_desc(frag, page, at, len);
		if (page_is_pfmemalloc(page))
			xdp_buff_set_frag_pfmemalloc(&rxq->xdp);
		bulk_pool_put(rxq->pool, &old, 1);
	}
	return true;
}

/* Ends rxq->xdp. Its fragments go back to the pool unless they were @taken. */
void ixb_frags_end(struct ixb_rxq *rxq, bool taken)
{
	if (!taken && rxq->nr_frags)
		bulk_pool_put(rxq->pool, rxq->frags, rxq->nr_frags);

	rxq->nr_frags = 0;
	rxq->xdp.flags = 0;
}
