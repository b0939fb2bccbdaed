// SPDX-License-Identifier: GPL-2.0
/* Makes bursts of xdp_frames, and of buffers that have not left the driver.
 * Each part of a frame becomes one segment, by the tier that bulk_tier() names.
 */
#include <linux/scatterlist.h>

#include "sqe.h"

/* Starts a burst whose frames each choose their tier. Filling it maps and
 * returns nothing, so that bulk_burst_commit() can undo that.
 */
static void bulk_burst_begin(struct bulk_tx *tx, u32 pos,
			     enum bulk_tx_stat refusal)
{
	struct bulk_burst *g = &tx->burst;

	memset(g, 0, offsetof(struct bulk_burst, deferred_seg));
	g->refusal = refusal;
	g->start = bulk_tx_fence(tx);
	g->flags = bulk_dev_flags(tx->bdev);
	g->pos = pos;
}

/* Leaves the address of segment @seg to bulk_burst_commit(). */
static __always_inline void bulk_defer(struct bulk_tx *tx,
				       const struct bulk_part *part, u32 seg)
{
	struct bulk_burst *g = &tx->burst;
	struct scatterlist *sg = &tx->sg[g->pos + g->deferred];

	*sg = (struct scatterlist){};
	sg_set_buf(sg, part->data, part->len);
	g->deferred_seg[g->deferred++] = seg;
	g->pages += PFN_UP(offset_in_page(part->data) + part->len);
}

static __always_inline void bulk_add_seg(struct bulk_burst *g, dma_addr_t addr,
					 u32 len, u32 rest)
{
	g->seg[g->segs++] = (struct bulk_seg){ addr, len, rest };
}

/* Copies the frame that starts with @part, and adds @pad zeroes. */
static noinline void bulk_copy_parts(struct bulk_burst *g, void *to,
				     dma_addr_t addr,
				     const struct bulk_part *part, u32 pad)
{
	for (; part->rest; to += part->len, addr += part++->len) {
		memcpy(to, part->data, part->len);
		bulk_add_seg(g, addr, part->len, part->rest + pad);
	}

	memcpy_and_pad(to, part->len + pad, part->data, part->len, 0);
	bulk_add_seg(g, addr, part->len + pad, 0);
	g->padded += !!pad;
}

/* Returns false if the copy area has no room. Only the driver's own buffers are
 * known to allow a read beyond the frame.
 */
static __always_inline bool bulk_add_copy(struct bulk_tx *tx,
					  const struct bulk_part *part, u32 len,
					  bool lent)
{
	u32 padded = max(len, tx->min_len);
	struct bulk_burst *g = &tx->burst;
	dma_addr_t addr;
	void *to;

	to = bulk_copy_reserve(&tx->copy, padded, &addr);
	if (unlikely(!to))
		return false;

	if (likely(!lent && padded == part->len && padded == len &&
		   bulk_dev_sees_whole_pages(tx->bdev))) {
		bulk_copy_lines(to, part->data, len);
		bulk_add_seg(g, addr, len, 0);
	} else {
		bulk_copy_parts(g, to, addr, part, padded - len);
	}
	g->in_tier[BULK_TIER_COPY]++;
	return true;
}

/* A lent frame does not keep its arena mapped, so the burst has to. */
static bool bulk_hold_arena(struct bulk_tx *tx)
{
	struct bulk_burst *g = &tx->burst;

	if (g->held == g->window.arena)
		return true;
	if (!refcount_inc_not_zero(&g->window.arena->refs))
		return false;

	g->held = g->window.arena;
	bulk_sqe_add(tx, BULK_SQE_ARENA, g->held, 0, 0);
	return true;
}

/* Returns the tier that the part has taken, if not the @tier that it asked. */
static __always_inline enum bulk_tier
bulk_add_part(struct bulk_tx *tx, const struct bulk_part *part,
	      enum bulk_memory memory, enum bulk_tier tier, bool lent)
{
	struct bulk_burst *g = &tx->burst;
	dma_addr_t addr = 0;

	if (tier == BULK_TIER_DIRECT) {
		addr = bulk_window_addr(&g->window, part->data);
	} else if (tier == BULK_TIER_RETAINED &&
		   (!lent || bulk_hold_arena(tx))) {
		addr = memory == BULK_MEM_OWN ? bulk_part_addr(part) :
		       bulk_window_addr(&g->window, part->data);
		if (bulk_dev_need_sync(tx->bdev))
			bulk_tx_sync(tx, addr, part->len);
	} else {
		bulk_defer(tx, part, g->segs);
		tier = BULK_TIER_API;
	}

	bulk_add_seg(g, addr, part->len, part->rest);
	return tier;
}

/* Adds the frame that has the @n parts from @part on, or returns false. It
 * counts under the dearest tier of any part.
 */
static __always_inline bool bulk_add_frame(struct bulk_tx *tx,
					   const struct bulk_part *part, u32 n,
					   enum bulk_memory memory, bool lent)
{
	enum bulk_tier tier, dearest = BULK_TIER_RETAINED;
	u32 i, len = part->len + part->rest;
	struct bulk_burst *g = &tx->burst;

	if (unlikely(len > tx->max_len)) {
		g->refusal = BULK_TX_BAD_FRAME;
		return false;
	}
	if (unlikely(len < tx->min_len))
		return bulk_add_copy(tx, part, len, lent);

	for (i = 0; i < n; i++, part++) {
		tier = bulk_tier(tx->bdev, g->flags, memory, part->data, len,
				 &g->window);
		if (!i && tier == BULK_TIER_COPY &&
		    bulk_add_copy(tx, part, len, lent))
			return true;
		if (!i && g->pages && g->pages + n > BULK_BURST)
			return false;

		tier = bulk_add_part(tx, part, memory, tier, lent);
		dearest = max(dearest, tier);
	}

	g->in_tier[dearest]++;
	return true;
}

/**
 * bulk_tx_add_bufs - have buffers returned when the next fence has passed
 * @tx: the ring's mapping state
 * @from: their source
 * @pos: the ring index from which on they are in &bulk_tx.bufs
 * @n: how many
 *
 * A driver calls this itself for a burst whose addresses it has worked out.
 */
void bulk_tx_add_bufs(struct bulk_tx *tx, const struct bulk_source *from,
		      u32 pos, u32 n)
{
	*bulk_sqe_at(tx, tx->head++) = (struct bulk_sqe){
		.owner	= from->pool,
		.first	= pos,
		.count	= n,
		.kind	= from->shared ? BULK_SQE_SHARED : BULK_SQE_BUFS,
		.epoch	= from->pool->epoch,
	};
}

/* Fills a burst with @n plain frames that have no mapping and cannot go
 * direct, as another card's behind an IOMMU. Each lies within one page.
 */
static void bulk_parts_foreign(struct bulk_tx *tx, const struct bulk_part *part,
			       u32 n)
{
	struct bulk_burst *g = &tx->burst;
	struct bulk_buf *buf = &tx->bufs[g->pos];
	const struct bulk_dev *bdev = tx->bdev;
	struct bulk_copy copy = tx->copy;
	u32 copied = 0;
	size_t i;

	for (i = 0; i < n; i++, part++) {
		struct bulk_seg *seg = &g->seg[i];
		u32 len = part->len;
		void *to = NULL;

		if (bulk_tier(bdev, 0, BULK_MEM_FOREIGN, part->data, len,
			      NULL) == BULK_TIER_COPY)
			to = bulk_copy_reserve(&copy, len, &seg->addr);
		if (to) {
			bulk_copy_lines(to, part->data, len);
			copied++;
		} else {
			bulk_defer(tx, part, i);
		}
		seg->len = len;
		seg->rest = 0;
		buf[i] = part->buf;
	}

	tx->copy = copy;
	g->in_tier[BULK_TIER_COPY] = copied;
	g->in_tier[BULK_TIER_API] = n - copied;
	g->segs = n;
	g->frames = n;
}

static void bulk_parts_fill(struct bulk_tx *tx, const struct bulk_source *from,
			    const struct bulk_part *parts, u32 frames, u32 room)
{
	enum bulk_memory memory = bulk_tx_memory(tx, from->pool);
	struct bulk_burst *g = &tx->burst;
	struct bulk_buf *buf = &tx->bufs[g->pos];

	if (memory == BULK_MEM_FOREIGN && !(g->flags & BULK_F_DIRECT) &&
	    !from->odd && !from->extra && bulk_dev_sees_whole_pages(tx->bdev))
		bulk_parts_foreign(tx, parts, min(frames, room));

	for (; g->frames < frames && g->segs < room; g->frames++) {
		u32 n = bulk_frame_parts(parts);

		/* The first is the second, but with no loop over the parts. */
		if (likely(n == 1) ?
		    !bulk_add_frame(tx, parts, 1, memory, false) :
		    g->segs + n > room ||
		    !bulk_add_frame(tx, parts, n, memory, false))
			break;

		do {
			*buf++ = parts++->buf;
		} while (unlikely(--n));
	}

	if (g->segs)
		bulk_tx_add_bufs(tx, from, g->pos, g->segs);
}

/**
 * bulk_tx_map_parts - make a burst of buffers that have not left the driver
 * @tx: the ring's mapping state
 * @from: an Rx queue of any port
 * @parts: whole frames
 * @n: the most frames to take
 * @pos: ring index of the burst's first descriptor
 * @room: descriptors to be had; at most BULK_BURST, and no more than @parts
 *
 * Return: the number of parts taken, as for bulk_tx_map_frames().
 */
u32 bulk_tx_map_parts(struct bulk_tx *tx, const struct bulk_source *from,
		      const struct bulk_part *parts, u32 n, u32 pos, u32 room)
{
	enum bulk_tx_stat refusal = BULK_TX_RING_FULL;

	do {
		bulk_burst_begin(tx, pos, refusal);
		bulk_parts_fill(tx, from, parts, n, room);
		refusal = BULK_TX_MAP_FAILED;
	} while (!bulk_burst_commit(tx, &n));

	return tx->burst.segs;
}

/* Fills &bulk_burst.part with the head and the fragments that are not empty.
 * Returns how many, or 0 if no ring could take the frame.
 */
static u32 bulk_frame_split(struct bulk_tx *tx, struct xdp_frame *xdpf)
{
	const struct skb_shared_info *sinfo;
	struct bulk_part *part = tx->burst.part;
	u32 i, rest = 0;

	sinfo = xdp_get_shared_info_from_frame(xdpf);
	if (sinfo->nr_frags >= BULK_BURST)
		return 0;

	for (i = 0; i < sinfo->nr_frags; i++)
		rest += skb_frag_size(&sinfo->frags[i]);
	if (rest > tx->max_len)
		return 0;

	if (xdpf->len)
		*part++ = (struct bulk_part){ {}, xdpf->data, xdpf->len, rest };

	for (i = 0; i < sinfo->nr_frags; i++) {
		const skb_frag_t *frag = &sinfo->frags[i];
		u32 len = skb_frag_size(frag);

		rest -= len;
		if (len)
			*part++ = (struct bulk_part){
				{}, skb_frag_address(frag), len, rest
			};
	}
	return part - tx->burst.part;
}

/* Whatever an Rx queue lends is of this type. */
static enum bulk_memory bulk_frame_memory(const struct bulk_tx *tx,
					  const struct xdp_frame *xdpf)
{
	return bulk_dev_takes_arena(tx->bdev) &&
	       compat_frame_mem_type(xdpf) == MEM_TYPE_PAGE_SHARED ?
	       BULK_MEM_MAYBE_ARENA : BULK_MEM_FOREIGN;
}

static bool bulk_add_xdp_frame(struct bulk_tx *tx, struct xdp_frame *xdpf,
			       u32 room)
{
	enum bulk_memory memory = bulk_frame_memory(tx, xdpf);
	struct bulk_part *part = tx->burst.part;
	u32 n;

	if (likely(!xdp_frame_has_frags(xdpf))) {
		part->data = xdpf->data;
		part->len = xdpf->len;
		part->rest = 0;
		return bulk_add_frame(tx, part, 1, memory, true);
	}

	n = bulk_frame_split(tx, xdpf);
	if (unlikely(!n))
		tx->burst.refusal = BULK_TX_BAD_FRAME;

	return n && n <= room && bulk_add_frame(tx, part, n, memory, true);
}

static void bulk_frames_fill(struct bulk_tx *tx, struct xdp_frame **frames,
			     u32 n, u32 room)
{
	struct bulk_burst *g = &tx->burst;

	if (n == 1)
		g->flags |= BULK_F_ALONE;

	while (g->frames < n && g->segs < room &&
	       bulk_add_xdp_frame(tx, frames[g->frames], room - g->segs)) {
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
		bulk_burst_begin(tx, pos, refusal);
		bulk_frames_fill(tx, frames, n, room);
		refusal = BULK_TX_MAP_FAILED;
	} while (!bulk_burst_commit(tx, &n));

	return tx->burst.frames;
}

/* The direct tier, for as many of the frames as are plain. Returns how many. */
static u32 bulk_frames_direct(struct bulk_tx *tx, struct bulk_window window,
			      struct xdp_frame **frames, u32 n, u32 pos)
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
		seg[i].addr = bulk_window_addr(&window, xdpf->data);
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
	struct bulk_window window = {};
	u32 got = 0;

	if (bulk_tier(tx->bdev, bulk_dev_flags(tx->bdev), BULK_MEM_FOREIGN,
		      frames[0]->data, 0, &window) == BULK_TIER_DIRECT)
		got = bulk_frames_direct(tx, window, frames, min(n, room), pos);

	return got ?: bulk_frames_map_each(tx, frames, n, pos, room);
}
