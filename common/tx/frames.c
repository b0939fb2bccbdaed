// SPDX-License-Identifier: GPL-2.0
/* Maps xdp_frames, of any driver.
 *
 * A burst of our own single pages goes on to tx_pages.c, and one of plain
 * frames can take the direct tier as a whole. In any other, each frame has a
 * tier of its own.
 */
#include <linux/scatterlist.h>

#include "sqe.h"

/* Is the page_pool page that holds @data mapped for the device? */
static bool bulk_page_is_own(struct bulk_tx *tx, const void *data)
{
	struct page_pool *pp = compat_page_pool(virt_to_head_page(data));
	struct bulk_pool *pool;

	if (pp == tx->burst.foreign)
		return false;

	pool = bulk_pool_find(pp);
	if (pool && pool->bdev == tx->bdev)
		return true;

	tx->burst.foreign = pp;
	return false;
}

static u32 bulk_frame_nr_parts(struct xdp_frame *xdpf)
{
	if (likely(!xdp_frame_has_frags(xdpf)))
		return 1;

	return 1 + xdp_get_shared_info_from_frame(xdpf)->nr_frags;
}

/* Part 0 is the head, and the others are fragments. Any may be empty. */
static struct kvec bulk_frame_part(struct xdp_frame *xdpf, u32 i)
{
	const skb_frag_t *frag;

	if (!i)
		return (struct kvec){ xdpf->data, xdpf->len };

	frag = &xdp_get_shared_info_from_frame(xdpf)->frags[i - 1];
	return (struct kvec){ skb_frag_address(frag), skb_frag_size(frag) };
}

/**
 * struct bulk_layout - what a frame would take
 * @parts: its head and fragments
 * @len: its length
 * @segs: parts that are not empty
 * @pages: pages that they touch
 * @own: each part lies in a page that is mapped for this device
 */
struct bulk_layout {
	u32 parts;
	u32 len;
	u32 segs;
	u32 pages;
	bool own;
};

static struct bulk_layout bulk_frame_layout(struct bulk_tx *tx,
					    struct xdp_frame *xdpf)
{
	struct bulk_layout layout = {
		.parts	= bulk_frame_nr_parts(xdpf),
		.own	= compat_frame_mem_type(xdpf) == MEM_TYPE_PAGE_POOL,
	};
	u32 i;

	for (i = 0; i < layout.parts; i++) {
		struct kvec part = bulk_frame_part(xdpf, i);

		if (!part.iov_len)
			continue;

		layout.len += part.iov_len;
		layout.segs++;
		layout.pages += PFN_UP(offset_in_page(part.iov_base) +
				      part.iov_len);
		if (layout.own)
			layout.own = bulk_page_is_own(tx, part.iov_base);
	}
	return layout;
}

/* Joins the frame's parts in the copy area, padded to the minimum length. */
static bool bulk_frame_copy(struct bulk_tx *tx, struct xdp_frame *xdpf,
			    const struct bulk_layout *layout)
{
	u32 i, len = max(layout->len, tx->min_len);
	struct bulk_burst *g = &tx->burst;
	struct bulk_seg *seg = &g->seg[g->segs];
	void *to;

	to = bulk_copy_reserve(&tx->copy, len, &seg->addr);
	if (!to)
		return false;

	for (i = 0; i < layout->parts; i++) {
		struct kvec part = bulk_frame_part(xdpf, i);

		memcpy(to, part.iov_base, part.iov_len);
		to += part.iov_len;
	}
	if (unlikely(len > layout->len)) {
		memset(to, 0, len - layout->len);
		g->padded++;
	}

	seg->len = len;
	seg->rest = 0;
	g->segs++;
	g->in_tier[BULK_TIER_COPY]++;
	return true;
}

/* Gives each part a segment of its own. */
static void bulk_frame_split(struct bulk_tx *tx, struct xdp_frame *xdpf,
			     const struct bulk_layout *layout,
			     enum bulk_tier tier)
{
	struct bulk_burst *g = &tx->burst;
	u32 i, rest = layout->len;

	for (i = 0; i < layout->parts; i++) {
		struct kvec part = bulk_frame_part(xdpf, i);
		struct bulk_seg *seg = &g->seg[g->segs];
		void *data = part.iov_base;

		if (!part.iov_len)
			continue;

		rest -= part.iov_len;
		seg->len = part.iov_len;
		seg->rest = rest;

		if (tier == BULK_TIER_RETAINED) {
			seg->addr = page_pool_get_dma_addr(virt_to_page(data)) +
				    offset_in_page(data);
			if (bulk_dev_need_sync(tx->bdev))
				bulk_tx_sync(tx, seg->addr, seg->len);
		} else if (tier == BULK_TIER_DIRECT) {
			seg->addr = bulk_direct_addr(data);
		} else {
			bulk_defer(tx, g->segs, data, seg->len);
		}
		g->segs++;
	}
}

static bool bulk_frame_address(struct bulk_tx *tx, struct xdp_frame *xdpf,
			       u32 room)
{
	struct bulk_layout layout = bulk_frame_layout(tx, xdpf);
	struct bulk_burst *g = &tx->burst;
	enum bulk_tier tier;

	if (unlikely(layout.len > tx->max_len || layout.segs > BULK_BURST)) {
		g->refusal = BULK_TX_BAD_FRAME;
		return false;
	}
	if (unlikely(layout.len < tx->min_len))
		return bulk_frame_copy(tx, xdpf, &layout);
	if (layout.segs > room)
		return false;

	tier = bulk_tier(tx->bdev, g->flags,
			 layout.own ? BULK_MEM_OWN : BULK_MEM_FOREIGN,
			 layout.len);
	if (tier == BULK_TIER_COPY) {
		if (bulk_frame_copy(tx, xdpf, &layout))
			return true;
		tier = BULK_TIER_API;
	}
	if (tier == BULK_TIER_API) {
		if (g->pages && g->pages + layout.pages > BULK_BURST)
			return false;
		g->pages += layout.pages;
	}

	g->in_tier[tier]++;
	bulk_frame_split(tx, xdpf, &layout, tier);
	return true;
}

static void bulk_frames_fill(struct bulk_tx *tx, struct xdp_frame **frames,
			     u32 n, u32 room)
{
	struct bulk_burst *g = &tx->burst;

	while (g->frames < n && g->segs < room &&
	       bulk_frame_address(tx, frames[g->frames], room - g->segs)) {
		tx->frames[g->pos + g->frames] = frames[g->frames];
		g->frames++;
	}

	if (g->frames)
		bulk_sqe_add(tx, BULK_SQE_FRAMES, NULL, g->pos, g->frames);
}

static noinline u32 bulk_frames_map_each(struct bulk_tx *tx,
					 struct xdp_frame **frames, u32 n,
					 u32 pos, u32 room)
{
	enum bulk_tx_stat refusal = BULK_TX_RING_FULL;

	do {
		bulk_burst_begin(tx, bulk_dev_flags(tx->bdev), pos, refusal);
		bulk_frames_fill(tx, frames, n, room);
		refusal = BULK_TX_MAP_FAILED;
	} while (!bulk_burst_commit(tx, &n));

	return n;
}

/* If each of the @n frames is a page of @pp that nobody else holds, describes
 * them for bulk_map_pages() and returns their lengths' bitwise OR, which none
 * exceeds. Otherwise returns 0.
 *
 * Such a frame needs no xdp_frame to be returned, so completion touches neither
 * that nor its struct page.
 */
static noinline u32 bulk_frames_scan(struct bulk_tx *tx, struct bulk_buf *buf,
				     const struct page_pool *pp,
				     struct xdp_frame **frames, u32 n)
{
	struct bulk_seg *seg = tx->burst.seg, *end = seg + n;
	void *linear = bulk_linear_base(frames[0]->data);
	u32 min_len = tx->min_len, lens = 0;
	void **datap = tx->burst.data;

	do {
		struct xdp_frame *xdpf = *frames++;
		void *data = xdpf->data;
		u32 len = xdpf->len;
		struct page *page;

		if (unlikely(compat_frame_mem_type(xdpf) != MEM_TYPE_PAGE_POOL))
			return 0;
		if (unlikely(xdp_frame_has_frags(xdpf) || len < min_len))
			return 0;

		*datap++ = data;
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

/* The direct tier, for as many of the frames as are plain. Returns how many. */
static noinline u32 bulk_frames_direct(struct bulk_tx *tx,
				       struct xdp_frame **frames, u32 n,
				       u32 pos)
{
	u32 min_len = tx->min_len, range = tx->max_len - min_len;
	struct xdp_frame **held = &tx->frames[pos];
	struct bulk_seg *seg = tx->burst.seg;
	size_t i;

	for (i = 0; i < n; i++) {
		struct xdp_frame *xdpf = frames[i];
		u32 len = xdpf->len;

		if (unlikely(xdp_frame_has_frags(xdpf) ||
			     len - min_len > range))
			break;

		held[i] = xdpf;
		seg[i].addr = bulk_direct_addr(xdpf->data);
		seg[i].len = len;
	}

	if (likely(i))
		bulk_sqe_add(tx, BULK_SQE_FRAMES, NULL, pos, i);
	u64_stats_add(&tx->stats[BULK_TX_DIRECT], i);
	tx->burst.segs = i;
	return i;
}

/**
 * bulk_tx_map_frames - make a burst of as many frames as fit
 * @tx: the ring's mapping state
 * @frames: the frames, from any driver
 * @n: how many; not 0
 * @pos: ring index of the burst's first descriptor
 * @room: descriptors to be had, at most BULK_BURST
 *
 * Return: the number of frames taken, which the caller must not touch again.
 * The rest stay the caller's. If none is taken, bulk_tx_refusal() says why.
 */
u32 bulk_tx_map_frames(struct bulk_tx *tx, struct xdp_frame **frames, u32 n,
		       u32 pos, u32 room)
{
	u32 flags = bulk_dev_flags(tx->bdev), got = 0;
	struct bulk_source from = {};
	struct page_pool *pp;

	/* Only a guess: the scan vouches for each page, the first one too. */
	if (compat_frame_mem_type(frames[0]) == MEM_TYPE_PAGE_POOL) {
		pp = compat_page_pool(virt_to_head_page(frames[0]->data));
		from.pool = bulk_pool_find(pp);
	}

	n = min(n, room);
	if (from.pool && n && (flags & BULK_F_RETURN_BULK)) {
		u32 lens = bulk_frames_scan(tx, &tx->bufs[pos], pp, frames, n);

		if (likely(lens))
			return bulk_map_pages(tx, &from, n, pos, lens);
	} else if (!from.pool &&
		   bulk_tier(tx->bdev, flags, BULK_MEM_FOREIGN, 0) ==
		   BULK_TIER_DIRECT) {
		got = bulk_frames_direct(tx, frames, n, pos);
	}

	return got ?: bulk_frames_map_each(tx, frames, n, pos, room);
}
