// SPDX-License-Identifier: GPL-2.0
/* Picks each frame's mapping tier: retained, direct, copy, or the DMA API.
 *
 * Runs of single pages from a live pool, which is what a router forwards, are
 * taken by bulk_map_run(). bulk_map_frame() takes any other frame.
 */
#include <linux/scatterlist.h>

#include "tx_hold.h"

/* Under swiotlb this is also what publishes a program's edits. The direction
 * is narrower than the mapping's, which spares a copy when bouncing.
 */
static void bulk_sync_retained(struct bulk_tx *tx, const struct bulk_seg *seg,
			       u32 n)
{
	if (likely(!bulk_dev_need_sync(tx->bdev)))
		return;

	for (; n; n--, seg++)
		dma_sync_single_for_device(tx->bdev->dev, seg->addr, seg->len,
					   DMA_TO_DEVICE);
}

/**
 * bulk_tx_retain_pages - make a group of an Rx queue's own pages, for XDP_TX
 * @tx: the ring's mapping state
 * @pp: a page_pool of the same device, which outlives the ring's contents
 * @bufs: the pages, which have not left the driver
 * @segs: the frame in each, of at least &bulk_tx.min_len bytes
 * @n: how many, at most BULK_GROUP
 * @pos: ring index of the group's first descriptor
 *
 * The driver writes its descriptors from @segs.
 */
void bulk_tx_retain_pages(struct bulk_tx *tx, struct page_pool *pp,
			  const struct bulk_buf *bufs,
			  const struct bulk_seg *segs, u32 n, u32 pos)
{
	memcpy(&tx->bufs[pos], bufs, n * sizeof(*bufs));
	bulk_hold_add(tx, BULK_HOLD_PAGES, pp, pos, n);
	bulk_sync_retained(tx, segs, n);
	u64_stats_add(&tx->stats[BULK_TX_RETAINED], n);
}

/* The live pool of the page that holds @data, which is page_pool memory. */
static struct bulk_pool *bulk_live_pool(struct bulk_group *g, const void *data)
{
	struct page_pool *pp = compat_page_pool(virt_to_head_page(data));
	struct bulk_pool *pool;

	if (pp == g->foreign)
		return NULL;

	pool = bulk_pool_find(pp);
	if (!pool)
		g->foreign = pp;
	return pool;
}

static bool bulk_can_retain(const struct bulk_tx *tx,
			    const struct bulk_pool *pool)
{
	return pool && pool->bdev == tx->bdev &&
	       (tx->group.flags & BULK_F_RETAIN);
}

/* Fills in pages, lengths and direct addresses for as many frames as are a
 * page of @pp that nobody else holds. Such a frame needs no xdp_frame to be
 * returned, so completion touches neither it nor its struct page.
 */
static u32 bulk_scan_run(struct bulk_tx *tx, const struct page_pool *pp,
			 struct xdp_frame **frames, u32 n)
{
	struct bulk_group *g = &tx->group;
	struct bulk_buf *buf = &tx->bufs[g->pos + g->frames];
	struct bulk_seg *seg = &g->seg[g->segs];
	u32 i, min_len = tx->min_len;

	for (i = 0; i < n; i++, buf++, seg++) {
		struct xdp_frame *xdpf = frames[i];
		void *data = xdpf->data;
		struct page *page;
		u32 len = xdpf->len;
		dma_addr_t direct;

		if (compat_frame_mem_type(xdpf) != MEM_TYPE_PAGE_POOL ||
		    xdp_frame_has_frags(xdpf) || len < min_len)
			break;

		direct = bulk_direct_addr(data);
		page = virt_to_page(data);
		if (compat_page_pool(page) != pp ||
		    !bulk_page_is_exclusive(page))
			break;

		buf->va = PTR_ALIGN_DOWN(data, PAGE_SIZE);
		buf->dma = page_pool_get_dma_addr(page);
		*seg = (struct bulk_seg){ .addr = direct, .len = len };
	}

	return i;
}

static void bulk_run_retain(struct bulk_tx *tx, struct xdp_frame **frames,
			    u32 n)
{
	struct bulk_group *g = &tx->group;
	const struct bulk_buf *bufs = &tx->bufs[g->pos + g->frames];
	struct bulk_seg *segs = &g->seg[g->segs];
	u32 i;

	for (i = 0; i < n; i++)
		segs[i].addr = bufs[i].dma + offset_in_page(frames[i]->data);

	bulk_sync_retained(tx, segs, n);
	g->retained += n;
}

static void bulk_run_copy_or_defer(struct bulk_tx *tx,
				   struct xdp_frame **frames, u32 n)
{
	u32 i, copybreak = READ_ONCE(tx->bdev->copybreak), deferred = 0;
	struct bulk_group *g = &tx->group;
	struct bulk_seg *seg = &g->seg[g->segs];

	for (i = 0; i < n; i++, seg++) {
		void *data = frames[i]->data, *to = NULL;
		u32 len = seg->len;

		if (len <= copybreak)
			to = bulk_copy_reserve(&tx->copy, len, &seg->addr);

		if (to) {
			memcpy(to, data, len);
		} else {
			bulk_defer(tx, g->segs + i, data, len);
			deferred++;
		}
	}

	g->copied += n - deferred;
	g->pages += deferred;
}

/* Returns how many frames it took, from the start of @frames. */
static u32 bulk_map_run(struct bulk_tx *tx, struct xdp_frame **frames, u32 n)
{
	struct bulk_group *g = &tx->group;
	struct bulk_pool *pool;

	if (compat_frame_mem_type(frames[0]) != MEM_TYPE_PAGE_POOL ||
	    !(g->flags & BULK_F_RETURN_BULK))
		return 0;

	pool = bulk_live_pool(g, frames[0]->data);
	n = pool ? bulk_scan_run(tx, pool->pp, frames, n) : 0;
	if (!n)
		return 0;

	if (bulk_can_retain(tx, pool))
		bulk_run_retain(tx, frames, n);
	else if (g->flags & BULK_F_DIRECT)
		g->direct += n;
	else
		bulk_run_copy_or_defer(tx, frames, n);

	bulk_hold_add(tx, BULK_HOLD_PAGES, pool->pp, g->pos + g->frames, n);
	g->frames += n;
	g->segs += n;
	return n;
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
 * struct bulk_shape - what a frame would take
 * @parts: its head and fragments
 * @len: its length
 * @segs: parts that are not empty
 * @pages: pages that they touch
 * @retained: each part lies in a page that is mapped for this device
 */
struct bulk_shape {
	u32 parts;
	u32 len;
	u32 segs;
	u32 pages;
	bool retained;
};

static struct bulk_shape bulk_frame_shape(struct bulk_tx *tx,
					  struct xdp_frame *xdpf)
{
	struct bulk_shape shape = {
		.parts	  = bulk_frame_nr_parts(xdpf),
		.retained = compat_frame_mem_type(xdpf) == MEM_TYPE_PAGE_POOL,
	};
	u32 i;

	for (i = 0; i < shape.parts; i++) {
		struct kvec part = bulk_frame_part(xdpf, i);
		struct bulk_pool *pool;

		if (!part.iov_len)
			continue;

		shape.len += part.iov_len;
		shape.segs++;
		shape.pages += PFN_UP(offset_in_page(part.iov_base) +
				      part.iov_len);
		if (shape.retained) {
			pool = bulk_live_pool(&tx->group, part.iov_base);
			shape.retained = bulk_can_retain(tx, pool);
		}
	}
	return shape;
}

/* Joins the frame's parts in the copy area, padded to the minimum length. */
static bool bulk_frame_copy(struct bulk_tx *tx, struct xdp_frame *xdpf,
			    const struct bulk_shape *shape)
{
	u32 i, len = max(shape->len, tx->min_len);
	struct bulk_group *g = &tx->group;
	struct bulk_seg *seg = &g->seg[g->segs];
	void *to;

	to = bulk_copy_reserve(&tx->copy, len, &seg->addr);
	if (!to)
		return false;

	for (i = 0; i < shape->parts; i++) {
		struct kvec part = bulk_frame_part(xdpf, i);

		memcpy(to, part.iov_base, part.iov_len);
		to += part.iov_len;
	}
	if (unlikely(len > shape->len)) {
		memset(to, 0, len - shape->len);
		g->padded++;
	}

	seg->len = len;
	seg->rest = 0;
	g->segs++;
	g->copied++;
	return true;
}

/* Gives each part a segment of its own. */
static void bulk_frame_split(struct bulk_tx *tx, struct xdp_frame *xdpf,
			     const struct bulk_shape *shape)
{
	struct bulk_group *g = &tx->group;
	u32 i, rest = shape->len;

	for (i = 0; i < shape->parts; i++) {
		struct kvec part = bulk_frame_part(xdpf, i);
		struct bulk_seg *seg = &g->seg[g->segs];
		void *data = part.iov_base;

		if (!part.iov_len)
			continue;

		rest -= part.iov_len;
		seg->len = part.iov_len;
		seg->rest = rest;

		if (shape->retained) {
			seg->addr = page_pool_get_dma_addr(virt_to_page(data)) +
				    offset_in_page(data);
			bulk_sync_retained(tx, seg, 1);
		} else if (g->flags & BULK_F_DIRECT) {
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
	struct bulk_shape shape = bulk_frame_shape(tx, xdpf);
	struct bulk_group *g = &tx->group;

	if (unlikely(shape.len > tx->max_len || shape.segs > BULK_GROUP)) {
		g->refusal = BULK_TX_BAD_FRAME;
		return false;
	}
	if (unlikely(shape.len < tx->min_len))
		return bulk_frame_copy(tx, xdpf, &shape);
	if (shape.segs > room)
		return false;

	if (shape.retained) {
		g->retained++;
	} else if (g->flags & BULK_F_DIRECT) {
		g->direct++;
	} else {
		if (shape.len <= READ_ONCE(tx->bdev->copybreak) &&
		    bulk_frame_copy(tx, xdpf, &shape))
			return true;
		if (g->pages && g->pages + shape.pages > BULK_GROUP)
			return false;
		g->pages += shape.pages;
	}

	bulk_frame_split(tx, xdpf, &shape);
	return true;
}

static noinline bool bulk_map_frame(struct bulk_tx *tx, struct xdp_frame *xdpf,
				    u32 room)
{
	struct bulk_hold *last = bulk_hold_at(tx, tx->head - 1);
	struct bulk_group *g = &tx->group;
	u32 index = g->pos + g->frames;

	if (!bulk_frame_address(tx, xdpf, room))
		return false;

	tx->frames[index] = xdpf;
	if (g->frames && last->kind == BULK_HOLD_FRAMES)
		last->count++;
	else
		bulk_hold_add(tx, BULK_HOLD_FRAMES, NULL, index, 1);

	g->frames++;
	return true;
}

/* Fills the group, but for its deferred buffers. Nothing is returned or mapped
 * yet, so the group can still be abandoned.
 */
static void bulk_group_fill(struct bulk_tx *tx, struct xdp_frame **frames,
			    u32 n, u32 pos, u32 room)
{
	struct bulk_group *g = &tx->group;

	memset(g, 0, offsetof(struct bulk_group, deferred_seg));
	g->refusal = BULK_TX_RING_FULL;
	g->flags = bulk_dev_flags(tx->bdev);
	g->pos = pos;

	while (g->frames < n && g->segs < room && g->pages < BULK_GROUP) {
		struct xdp_frame **next = &frames[g->frames];
		u32 left = room - g->segs;
		u32 run = min3(n - g->frames, left, (u32)BULK_GROUP - g->pages);

		if (!bulk_map_run(tx, next, run) &&
		    !bulk_map_frame(tx, *next, left))
			break;
	}
}

static u32 bulk_frames_before(const struct bulk_group *g, u32 seg)
{
	u32 frames = 0;

	while (seg--)
		frames += !g->seg[seg].rest;

	return frames;
}

/**
 * bulk_tx_map_frames - make a group of as many frames as fit
 * @tx: the ring's mapping state
 * @frames: the frames, from any driver
 * @n: how many
 * @pos: ring index of the group's first descriptor
 * @room: descriptors to be had, at most BULK_GROUP
 *
 * Return: the number of frames taken, which the caller must not touch again.
 * The rest stay the caller's, and &bulk_group.refusal says why.
 */
u32 bulk_tx_map_frames(struct bulk_tx *tx, struct xdp_frame **frames, u32 n,
		       u32 pos, u32 room)
{
	struct bulk_tx_mark start = bulk_tx_mark(tx);
	struct bulk_group *g = &tx->group;
	u64_stats_t *stats = tx->stats;
	bool failed = false;
	u32 failed_seg;
	int tier;

	for (;;) {
		bulk_group_fill(tx, frames, n, pos, room);
		tier = g->deferred ? bulk_map_deferred(tx, &failed_seg) : 0;
		if (likely(tier >= 0))
			break;

		/* Start again, with the frames before the one that failed. */
		n = bulk_frames_before(g, failed_seg);
		tx->head = start.holds;
		tx->copy.ring.head = start.copy;
		failed = true;
	}
	if (unlikely(failed))
		g->refusal = BULK_TX_MAP_FAILED;

	u64_stats_add(&stats[BULK_TX_RETAINED], g->retained);
	u64_stats_add(&stats[BULK_TX_DIRECT], g->direct);
	if (g->deferred)
		u64_stats_add(&stats[tier],
			      g->frames - g->retained - g->direct - g->copied);
	if (g->copied) {
		u64_stats_add(&stats[BULK_TX_COPY], g->copied);
		u64_stats_add(&stats[BULK_TX_PADDED], g->padded);

		/* The NIC will read none of these frames' own memory. */
		if (g->copied == g->frames) {
			bulk_holds_release(tx, start.holds, tx->head);
			tx->head = start.holds;
		}
	}
	return g->frames;
}
