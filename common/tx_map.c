// SPDX-License-Identifier: GPL-2.0
/* The way into the mapping tiers, and the whole of it for what a router sends:
 * a run of single pages from one of our live pools, all in the same tier.
 */
#include "tx_hold.h"

/**
 * bulk_tx_retain_pages - make a group of an Rx queue's own pages, for XDP_TX
 * @tx: the ring's mapping state
 * @pp: a page_pool of the same device, which outlives the ring's contents
 * @n: how many pages, at most BULK_GROUP; they have not left the driver
 * @pos: ring index of the group's first descriptor
 *
 * The driver knows the frames' addresses, and syncs them if need be.
 *
 * Return: where the driver has to store the pages.
 */
struct bulk_buf *bulk_tx_retain_pages(struct bulk_tx *tx, struct page_pool *pp,
				      u32 n, u32 pos)
{
	bulk_hold_add(tx, BULK_HOLD_PAGES, pp, pos, n);
	u64_stats_add(&tx->stats[BULK_TX_RETAINED], n);
	return &tx->bufs[pos];
}

/* If each of the @n frames is a page of @pp that nobody else holds, fills in
 * their pages, lengths and direct addresses, and returns the lengths' bitwise
 * OR, which none exceeds. Otherwise returns 0.
 *
 * Such a frame needs no xdp_frame to be returned, so completion touches neither
 * that nor its struct page.
 */
static noinline u32 bulk_scan_run(struct bulk_tx *tx, struct bulk_buf *buf,
				  const struct page_pool *pp,
				  struct xdp_frame **frames, u32 n)
{
	/* Pool pages lie in the linear map, all at the same distance. */
	void *linear = frames[0]->data - bulk_direct_addr(frames[0]->data);
	struct bulk_seg *seg = tx->group.seg, *end = seg + n;
	u32 min_len = tx->min_len, lens = 0;

	do {
		struct xdp_frame *xdpf = *frames++;
		void *data = xdpf->data;
		u32 len = xdpf->len;
		struct page *page;

		if (unlikely(compat_frame_mem_type(xdpf) != MEM_TYPE_PAGE_POOL))
			return 0;
		if (unlikely(xdp_frame_has_frags(xdpf) || len < min_len))
			return 0;

		seg->addr = data - linear;
		seg->len = len;
		page = pfn_to_page(PHYS_PFN(seg->addr));
		if (unlikely(compat_page_pool(page) != pp ||
			     !bulk_page_is_exclusive(page)))
			return 0;

		buf->va = PTR_ALIGN_DOWN(data, PAGE_SIZE);
		buf->dma = page_pool_get_dma_addr(page);
		buf++;
		lens |= len;
	} while (++seg != end);

	return lens;
}

static noinline void bulk_run_retain(struct bulk_tx *tx,
				     const struct bulk_buf *bufs, u32 n)
{
	bool sync = bulk_dev_need_sync(tx->bdev);
	struct bulk_seg *seg = tx->group.seg;
	u32 i;

	for (i = 0; i < n; i++, seg++) {
		seg->addr = bufs[i].dma + offset_in_page(seg->addr);
		if (unlikely(sync))
			bulk_tx_sync(tx, seg);
	}
}

/* Copies all @n frames, of up to @longest bytes, or none. */
static noinline bool bulk_run_copy(struct bulk_tx *tx,
				   struct xdp_frame **frames, u32 n,
				   u32 longest)
{
	struct bulk_seg *seg = tx->group.seg, *end = seg + n;
	u32 stride = ALIGN(longest, BULK_COPY_ALIGN);
	dma_addr_t addr;
	void *to;

	to = bulk_copy_reserve(&tx->copy, n * stride, &addr);
	if (unlikely(!to))
		return false;

	do {
		bulk_copy_lines(to, (*frames++)->data, seg->len);
		seg->addr = addr;
		addr += stride;
		to += stride;
	} while (++seg != end);

	return true;
}

/**
 * bulk_tx_map_frames - make a group of as many frames as fit
 * @tx: the ring's mapping state
 * @frames: the frames, from any driver
 * @n: how many; not 0
 * @pos: ring index of the group's first descriptor
 * @room: descriptors to be had, at most BULK_GROUP
 *
 * Return: the number of frames taken, which the caller must not touch again.
 * The rest stay the caller's. If none is taken, &bulk_group.refusal says why.
 */
u32 bulk_tx_map_frames(struct bulk_tx *tx, struct xdp_frame **frames, u32 n,
		       u32 pos, u32 room)
{
	u32 flags = bulk_dev_flags(tx->bdev), lens = 0;
	struct bulk_buf *bufs = &tx->bufs[pos];
	struct bulk_pool *pool;
	enum bulk_tx_stat tier;
	struct page_pool *pp;

	/* Only a guess: the scan vouches for each page, the first one too. */
	pp = compat_page_pool(virt_to_page(frames[0]->data));
	pool = bulk_pool_find(pp);
	n = min(n, room);
	if (likely(pool && n && (flags & BULK_F_RETURN_BULK)))
		lens = bulk_scan_run(tx, bufs, pp, frames, n);
	if (unlikely(!lens))
		return bulk_map_mixed(tx, frames, n, pos, room, NULL);

	if (pool->bdev == tx->bdev && (flags & BULK_F_RETAIN)) {
		tier = BULK_TX_RETAINED;
		bulk_run_retain(tx, bufs, n);
	} else if (flags & BULK_F_DIRECT) {
		tier = BULK_TX_DIRECT;
	} else if (lens <= READ_ONCE(tx->bdev->copybreak) &&
		   bulk_dev_sees_whole_pages(tx->bdev) &&
		   bulk_run_copy(tx, frames, n, lens)) {
		tier = BULK_TX_COPY;
	} else {
		return bulk_map_mixed(tx, frames, n, pos, room, pp);
	}

	if (tier == BULK_TX_COPY)
		bulk_pool_return(pp, bufs, n, flags);
	else
		bulk_hold_add(tx, BULK_HOLD_PAGES, pp, pos, n);

	u64_stats_add(&tx->stats[tier], n);
	tx->group.segs = n;
	return n;
}
