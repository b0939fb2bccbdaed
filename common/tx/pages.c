// SPDX-License-Identifier: GPL-2.0
/* Maps what a router sends: frames that each fill one page of one Rx queue.
 *
 * They are described by &bulk_tx.bufs, and by the burst's data pointers,
 * lengths and direct addresses. Mostly all take the same tier.
 */
#include "sqe.h"

static void bulk_pages_sync(struct bulk_tx *tx, u32 n)
{
	const struct bulk_seg *seg = tx->burst.seg;
	u32 i;

	if (unlikely(bulk_dev_need_sync(tx->bdev)))
		for (i = 0; i < n; i++)
			bulk_tx_sync(tx, seg[i].addr, seg[i].len);
}

static noinline void bulk_pages_retain(struct bulk_tx *tx,
				       const struct bulk_buf *bufs, u32 n)
{
	struct bulk_seg *seg = tx->burst.seg;
	u32 i;

	for (i = 0; i < n; i++, seg++)
		seg->addr = bufs[i].dma + offset_in_page(seg->addr);
	bulk_pages_sync(tx, n);
}

/* Another port's arena can be retained too, if this device may read it. */
static noinline bool bulk_pages_share(struct bulk_tx *tx,
				      struct bulk_arena *arena, u32 n)
{
	const struct bulk_arena_map *map = bulk_arena_share(arena, tx->bdev);
	struct bulk_burst *g = &tx->burst;
	size_t i = 0;

	if (!map)
		return false;

	do {
		int chunk = bulk_arena_find(arena, g->data[i]);
		size_t offset = g->data[i] - arena->chunk[chunk];

		/* Neighbours are mostly of one chunk. */
		do {
			g->seg[i].addr = map->dma[chunk] + offset;
			if (++i == n)
				break;
			offset = g->data[i] - arena->chunk[chunk];
		} while (likely(offset < BULK_CHUNK_SIZE));
	} while (i != n);

	bulk_pages_sync(tx, n);
	return true;
}

/* Copies all @n frames, of up to @longest bytes, or none. */
static noinline bool bulk_pages_copy(struct bulk_tx *tx, u32 n, u32 longest)
{
	struct bulk_seg *seg = tx->burst.seg, *end = seg + n;
	u32 stride = ALIGN(longest, BULK_COPY_ALIGN);
	void **data = tx->burst.data, *to;
	dma_addr_t addr;

	if (!bulk_dev_sees_whole_pages(tx->bdev))
		return false;

	to = bulk_copy_reserve(&tx->copy, n * stride, &addr);
	if (unlikely(!to))
		return false;

	do {
		bulk_copy_lines(to, *data++, seg->len);
		seg->addr = addr;
		addr += stride;
		to += stride;
	} while (++seg != end);

	return true;
}

static void bulk_pages_fill(struct bulk_tx *tx, const struct bulk_source *from,
			    u32 n)
{
	struct bulk_burst *g = &tx->burst;
	struct bulk_seg *seg = g->seg;
	u32 i;

	for (i = 0; i < n; i++, seg++) {
		void *data = g->data[i], *to = NULL;

		seg->rest = 0;
		if (bulk_tier(tx->bdev, 0, BULK_MEM_FOREIGN, seg->len) ==
		    BULK_TIER_COPY)
			to = bulk_copy_reserve(&tx->copy, seg->len, &seg->addr);

		if (to)
			memcpy(to, data, seg->len);
		else
			bulk_defer(tx, i, data, seg->len);
	}

	g->frames = n;
	g->segs = n;
	g->in_tier[BULK_TIER_API] = g->deferred;
	g->in_tier[BULK_TIER_COPY] = n - g->deferred;
	if (n)
		bulk_sqe_pages(tx, from, g->pos, n);
}

/* For pages that are neither retained nor direct, and cannot all be copied. */
static noinline u32 bulk_pages_map_each(struct bulk_tx *tx,
					const struct bulk_source *from, u32 n,
					u32 pos, u32 flags)
{
	do {
		bulk_burst_begin(tx, flags, pos, BULK_TX_MAP_FAILED);
		bulk_pages_fill(tx, from, n);
	} while (!bulk_burst_commit(tx, &n));

	return n;
}

/* No frame is longer than @longest. Returns as bulk_tx_map_frames(). */
u32 bulk_map_pages(struct bulk_tx *tx, const struct bulk_source *from, u32 n,
		   u32 pos, u32 longest)
{
	const struct bulk_dev *bdev = tx->bdev;
	struct bulk_buf *bufs = &tx->bufs[pos];
	u32 flags = bulk_dev_flags(bdev);
	enum bulk_memory memory;
	enum bulk_tier tier;

	if (from->pool->bdev == bdev)
		memory = BULK_MEM_OWN;
	else
		memory = from->arena ? BULK_MEM_ARENA : BULK_MEM_FOREIGN;

	tier = bulk_tier(bdev, flags, memory, longest);
	if (tier == BULK_TIER_RETAINED && memory == BULK_MEM_OWN)
		bulk_pages_retain(tx, bufs, n);
	else if (tier == BULK_TIER_RETAINED &&
		 !bulk_pages_share(tx, from->arena, n))
		tier = bulk_tier(bdev, flags, BULK_MEM_FOREIGN, longest);

	if (tier == BULK_TIER_RETAINED || tier == BULK_TIER_DIRECT)
		bulk_sqe_pages(tx, from, pos, n);
	else if (tier == BULK_TIER_COPY && bulk_pages_copy(tx, n, longest))
		bulk_source_return(from, bufs, n, flags);
	else
		return bulk_pages_map_each(tx, from, n, pos, flags);

	u64_stats_add(&tx->stats[tier], n);
	tx->burst.segs = n;
	return n;
}

/**
 * bulk_tx_retain_pages - make a burst of the port's own pages, for XDP_TX
 * @tx: the ring's mapping state
 * @from: an Rx queue for which bulk_tx_retains(), and which outlives the
 *	ring's contents
 * @n: how many pages, at most BULK_BURST; they have not left the driver
 * @pos: ring index of the burst's first descriptor
 *
 * The driver knows the frames' addresses, and syncs them if need be.
 *
 * Return: where the driver has to store the pages.
 */
struct bulk_buf *bulk_tx_retain_pages(struct bulk_tx *tx,
				      const struct bulk_source *from, u32 n,
				      u32 pos)
{
	bulk_sqe_pages(tx, from, pos, n);
	u64_stats_add(&tx->stats[BULK_TX_RETAINED], n);
	return &tx->bufs[pos];
}

/**
 * bulk_tx_map_pages - make a burst of pages that have not left the driver
 * @tx: the ring's mapping state
 * @from: the Rx queue of any port, whose NAPI is the caller
 * @pages: the frames, of lengths that the ring takes
 * @n: how many; not 0, and no more than the ring has room for
 * @pos: ring index of the burst's first descriptor
 *
 * Return: as bulk_tx_map_frames().
 */
u32 bulk_tx_map_pages(struct bulk_tx *tx, const struct bulk_source *from,
		      const struct bulk_page *pages, u32 n, u32 pos)
{
	void *linear = bulk_linear_base(pages->buf.va);
	struct bulk_buf *bufs = &tx->bufs[pos];
	struct bulk_burst *g = &tx->burst;
	u32 lens = 0;
	size_t i = 0;

	do {
		struct bulk_page page = pages[i];

		bufs[i] = page.buf;
		g->data[i] = page.data;
		g->seg[i].addr = page.data - linear;
		g->seg[i].len = page.len;
		lens |= page.len;
	} while (++i != n);

	return bulk_map_pages(tx, from, n, pos, lens);
}
