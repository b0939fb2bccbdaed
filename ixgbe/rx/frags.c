// SPDX-License-Identifier: GPL-2.0
/* The fragments of a frame of several buffers. Each has a page to itself. */
#include "rx/rxq.h"

static __always_inline void ixb_frags_add_refs(const skb_frag_t *frag, u32 n,
					       int refs)
{
	do {
		page_ref_add(skb_frag_page(frag++), refs);
	} while (--n);
}

void ixb_frags_ref(struct ixb_rxq *rxq, int refs)
{
	ixb_frags_add_refs(ixb_frags_info(rxq)->frags, rxq->nr_frags, refs);
}

/* Takes back the buffers of all but the @left fragments in @frag. */
static noinline void ixb_frags_cut(struct ixb_rxq *rxq, const skb_frag_t *frag,
				   u32 left)
{
	u32 i, kept = 0;

	for (i = 0; i < rxq->nr_frags; i++) {
		struct page *page = virt_to_page(rxq->frags[i].va);

		if (kept < left && skb_frag_page(&frag[kept]) == page) {
			page_ref_dec(page);
			rxq->frags[kept++] = rxq->frags[i];
		} else {
			bulk_pool_put(rxq->pool, &rxq->frags[i], 1);
		}
	}
	rxq->nr_frags = kept;
}

/* A program can cut fragments off at either end, and the kernel then drops a
 * reference to each. So they are lent while it runs.
 */
u32 ixb_frags_run(struct ixb_rxq *rxq, struct bpf_prog *prog)
{
	struct skb_shared_info *sinfo = ixb_frags_info(rxq);
	u32 act, left, n = rxq->nr_frags;

	ixb_frags_add_refs(sinfo->frags, n, 1);
	act = bpf_prog_run_xdp(prog, &rxq->xdp);

	left = xdp_buff_has_frags(&rxq->xdp) ? sinfo->nr_frags : 0;
	if (likely(left == n))
		ixb_frags_add_refs(sinfo->frags, left, -1);
	else
		ixb_frags_cut(rxq, sinfo->frags, left);

	return act;
}

/* A veth whose program cuts a fragment off frees it as the type of memory that
 * it has last forwarded. If that is page_pool's, any other page crashes the
 * kernel. So this moves the fragments into pages of page_pool, for a frame that
 * may reach a veth. They stay page_pool's only for as long as their loans last.
 * Returns false for want of memory.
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

		if (!bulk_pool_is_huge(rxq->pool, &old))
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
