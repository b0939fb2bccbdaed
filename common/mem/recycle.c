// SPDX-License-Identifier: GPL-2.0
/* Knows which pools are live, and brings their pages back from Tx.
 *
 * A destroyed page_pool may unmap its pages and leave the stale address in
 * them, so a page's own fields cannot show that its mapping is still there.
 * Only finding its pool in the table below does. The key cannot be reused by
 * mistake, because a page_pool is not freed while one of its pages is out.
 */
#include <linux/hashtable.h>

#include <bulk/pool.h>

static DEFINE_READ_MOSTLY_HASHTABLE(bulk_live_pools, 8);
static DEFINE_SPINLOCK(bulk_live_pools_lock);

/**
 * bulk_pool_publish - make a pool live
 * @pool: a pool that is not live
 */
void bulk_pool_publish(struct bulk_pool *pool)
{
	spin_lock(&bulk_live_pools_lock);
	hash_add_rcu(bulk_live_pools, &pool->node, (unsigned long)pool->pp);
	spin_unlock(&bulk_live_pools_lock);
}

/**
 * bulk_pool_unpublish - undo bulk_pool_publish()
 * @pool: a pool; if it was live, it may be found for one more grace period
 */
void bulk_pool_unpublish(struct bulk_pool *pool)
{
	spin_lock(&bulk_live_pools_lock);
	hash_del_rcu(&pool->node);
	spin_unlock(&bulk_live_pools_lock);
}

/**
 * bulk_pool_find - look for a live pool
 * @pp: any value; it is not dereferenced
 *
 * Context: BHs off, which is also what keeps the pool.
 * Return: the live pool that wraps @pp, or NULL.
 */
struct bulk_pool *bulk_pool_find(const struct page_pool *pp)
{
	unsigned long key = (unsigned long)pp;
	struct bulk_pool *pool;

	hash_for_each_possible_rcu(bulk_live_pools, pool, node, key,
				   rcu_read_lock_bh_held())
		if (pool->pp == pp)
			return pool;

	return NULL;
}

static u32 bulk_return_to_cache(struct page_pool *pp,
				const struct bulk_buf *bufs, u32 n)
{
	struct bulk_pool *pool = bulk_pool_find(pp);

	if (unlikely(!pool))
		return 0;

	spin_lock(&pool->cache.lock);
	n = min(n, BULK_CACHE_SIZE - pool->cache.count);
	bulk_cache_push(&pool->cache, bufs, n);
	spin_unlock(&pool->cache.lock);

	return n;
}

static noinline void bulk_return_to_pp(struct page_pool *pp,
				       const struct bulk_buf *bufs, u32 n,
				       u32 flags)
{
	compat_page_ref_t refs[XDP_BULK_QUEUE_SIZE];
	u32 i, chunk;

	if (!(flags & BULK_F_RETURN_BULK)) {
		for (i = 0; i < n; i++)
			page_pool_put_full_page(pp, virt_to_page(bufs[i].va),
						false);
		return;
	}

	for (; n; n -= chunk, bufs += chunk) {
		chunk = min_t(u32, n, ARRAY_SIZE(refs));
		for (i = 0; i < chunk; i++)
			refs[i] = compat_page_ref(bufs[i].va);
		compat_page_pool_put_bulk(pp, refs, chunk);
	}
}

/**
 * bulk_pool_return - give pages back by the shortest safe way
 * @pp: their page_pool, live or not
 * @bufs: the pages, which nobody else holds
 * @n: how many
 * @flags: the BULK_F_ mechanisms of the port that is done with them
 *
 * Context: BHs off.
 */
void bulk_pool_return(struct page_pool *pp, const struct bulk_buf *bufs, u32 n,
		      u32 flags)
{
	const u32 straight = BULK_F_RECYCLE | BULK_F_RETURN_BULK;
	u32 cached = 0;

	if (likely((flags & straight) == straight))
		cached = bulk_return_to_cache(pp, bufs, n);
	if (unlikely(cached < n))
		bulk_return_to_pp(pp, bufs + cached, n - cached, flags);
}
