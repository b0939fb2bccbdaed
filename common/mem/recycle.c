// SPDX-License-Identifier: GPL-2.0
/* Takes buffers back: into their pool's cache, or else for good. */
#include <linux/slab.h>

#include <bulk/pool.h>

/**
 * bulk_pool_release - give buffers back to their arena or to page_pool
 * @pool: their pool; it is freed if these are the last and it is destroyed
 * @bufs: buffers that no device has; a borrower may still hold them
 * @n: how many; not 0
 *
 * Once both halves of a page are released, page_pool keeps it with its mapping.
 * If a borrower has it then, page_pool unmaps it and leaves it to the borrower.
 *
 * Context: any CPU.
 */
void bulk_pool_release(struct bulk_pool *pool, const struct bulk_buf *bufs,
		       u32 n)
{
	compat_page_ref_t refs[XDP_BULK_QUEUE_SIZE];
	u32 i, pages = 0;

	for (i = 0; i < n; i++) {
		struct bulk_arena *arena = bulk_arena_find(bufs[i].va);
		struct page *page = virt_to_page(bufs[i].va);

		if (arena)
			bulk_arena_put(arena);
		else if (unlikely(!bulk_pool_owns_page(pool, page)))
			put_page(page);
		else if (n == 1)
			page_pool_put_full_page(pool->pp, page, false);
		else
			refs[pages++] = compat_page_ref(bufs[i].va);

		if (pages == ARRAY_SIZE(refs) || (pages && i == n - 1)) {
			compat_page_pool_put_bulk(pool->pp, refs, pages);
			pages = 0;
		}
	}

	if (refcount_sub_and_test(n, &pool->refs))
		kfree(pool);
}

/**
 * bulk_pool_free - release a buffer, and keep page_pool from recycling its page
 * @pool: its pool
 * @buf: the buffer
 */
void bulk_pool_free(struct bulk_pool *pool, const struct bulk_buf *buf)
{
	struct page *page = virt_to_page(buf->va);

	/* page_pool lets go of a page that has another user. */
	page_ref_inc(page);
	bulk_pool_release(pool, buf, 1);
	put_page(page);
}

/* Caches the arenas' buffers, moves the others to the end of @bufs, and returns
 * how many it has cached.
 */
static noinline u32 bulk_pool_cache_huge(struct bulk_pool *pool,
					 struct bulk_buf *bufs, u32 n)
{
	u32 i, huge = 0;

	for (i = 0; i < n; i++) {
		if (!bulk_arena_find(bufs[i].va))
			continue;

		swap(bufs[i], bufs[huge]);
		huge++;
	}
	return bulk_cache_push(&pool->cache, bufs, huge);
}

static __always_inline u32 bulk_pool_cache(struct bulk_pool *pool,
					   struct bulk_buf *bufs, u32 n)
{
	if (unlikely(bulk_pool_is_mixed(pool)))
		return bulk_pool_cache_huge(pool, bufs, n);

	return bulk_cache_push(&pool->cache, bufs, n);
}

/**
 * bulk_pool_put - take back buffers that have not left their queue
 * @pool: their pool
 * @bufs: the buffers; their order may change
 * @n: how many
 */
void bulk_pool_put(struct bulk_pool *pool, struct bulk_buf *bufs, u32 n)
{
	u32 cached;

	spin_lock_bh(&pool->cache.lock);
	cached = bulk_pool_cache(pool, bufs, n);
	spin_unlock_bh(&pool->cache.lock);

	if (cached < n)
		bulk_pool_release(pool, bufs + cached, n - cached);
}

/**
 * bulk_pool_return - take back buffers that a Tx ring is done with
 * @pool: their pool, destroyed or not
 * @epoch: its epoch when the ring got them
 * @bufs: the buffers; their order may change
 * @n: how many
 * @recycle: buffers of page_pool may go straight to the cache, as an arena's do
 *
 * Context: any CPU, with BHs off.
 */
void bulk_pool_return(struct bulk_pool *pool, u32 epoch, struct bulk_buf *bufs,
		      u32 n, bool recycle)
{
	u32 cached = 0;

	spin_lock(&pool->cache.lock);
	if (likely(epoch == pool->epoch && (recycle || pool->arena_bufs))) {
		cached = bulk_pool_cache(pool, bufs, n);
		pool->cache.recycled += cached;
	}
	spin_unlock(&pool->cache.lock);

	if (unlikely(cached < n))
		bulk_pool_release(pool, bufs + cached, n - cached);
}
