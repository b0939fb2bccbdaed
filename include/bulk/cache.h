/* SPDX-License-Identifier: GPL-2.0 */
/* Mapped buffers that wait for an Rx ring. */
#ifndef _BULK_CACHE_H_
#define _BULK_CACHE_H_

#include <linux/spinlock.h>
#include <linux/string.h>

/**
 * struct bulk_buf - a page, or half of one, mapped for its Rx queue's device
 * @va: where the device writes a frame, which is after some headroom
 * @dma: the same as a DMA address. It is never 0, which stands for no buffer.
 */
struct bulk_buf {
	void *va;
	dma_addr_t dma;
};

/**
 * struct bulk_cache - a stack of buffers
 * @lock: protects the rest. It is taken once for many buffers, so any CPU can
 *	afford to return them here.
 * @count: entries used in @bufs
 * @size: entries in @bufs
 * @recycled: buffers that Tx rings have pushed since bulk_cache_close()
 * @bufs: the buffers, newest last
 */
struct bulk_cache {
	spinlock_t lock; /* see above */
	u32 count;
	u32 size;
	u32 recycled;
	struct bulk_buf *bufs;
};

static inline u32 bulk_cache_count(const struct bulk_cache *cache)
{
	return READ_ONCE(cache->count);
}

/* Returns how many of the @n buffers it has room for. */
static inline u32 bulk_cache_push(struct bulk_cache *cache,
				  const struct bulk_buf *bufs, u32 n)
{
	lockdep_assert_held(&cache->lock);

	n = min(n, cache->size - cache->count);
	memcpy(&cache->bufs[cache->count], bufs, n * sizeof(*bufs));
	WRITE_ONCE(cache->count, cache->count + n);
	return n;
}

static inline struct bulk_buf *bulk_cache_bottom(const struct bulk_cache *cache)
{
	return cache->bufs;
}

/* Locks the cache, and returns the end of its buffers. The caller takes some
 * from there downwards, and passes the new end to bulk_cache_close().
 */
static inline struct bulk_buf *bulk_cache_open(struct bulk_cache *cache)
	__acquires(&cache->lock)
{
	spin_lock_bh(&cache->lock);
	return &cache->bufs[cache->count];
}

/* Returns how many buffers have come from Tx rings since the last call. */
static inline u32 bulk_cache_close(struct bulk_cache *cache,
				   const struct bulk_buf *top)
	__releases(&cache->lock)
{
	u32 recycled = cache->recycled;

	cache->recycled = 0;
	WRITE_ONCE(cache->count, top - cache->bufs);
	spin_unlock_bh(&cache->lock);
	return recycled;
}

/* For a single buffer. Returns false if there is none. */
static inline bool bulk_cache_pop(struct bulk_cache *cache,
				  struct bulk_buf *buf)
{
	if (!bulk_cache_count(cache))
		return false;

	/* Only the caller takes buffers. */
	spin_lock_bh(&cache->lock);
	WRITE_ONCE(cache->count, cache->count - 1);
	*buf = cache->bufs[cache->count];
	spin_unlock_bh(&cache->lock);
	return true;
}

#endif
