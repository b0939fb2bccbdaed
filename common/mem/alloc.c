// SPDX-License-Identifier: GPL-2.0
/* Where a pool gets buffers when none of its own is ready. */
#include <bulk/pool.h>

/* Should the queue keep @page? If not, the next trim looks for more such. */
static bool bulk_pool_check_page(struct bulk_pool *pool, struct page *page)
{
	if (likely(page_to_nid(page) == pool->nid && !page_is_pfmemalloc(page)))
		return true;

	pool->misfits = true;
	return false;
}

/* For a loan that has just left the FIFO. Returns true if it is to be used. */
static noinline bool bulk_pool_judge(struct bulk_pool *pool,
				     struct bulk_buf *loan, bool back)
{
	/* A whole page may be a fragment that a veth takes for page_pool's. */
	if (!back && (bulk_pool_is_huge(pool, loan) ||
		      pool->shape.size == PAGE_SIZE ||
		      bulk_loan_missed(loan))) {
		bulk_loans_push(&pool->loans, *loan);
		return false;
	}

	*loan = bulk_loan_buf(*loan);
	if (back && bulk_pool_wants(pool, loan))
		return true;

	bulk_pool_release(pool, loan, 1);
	return false;
}

/**
 * bulk_pool_reclaim - move lent buffers that are back into the cache
 * @pool: the pool
 * @n: how many the cache should then hold
 */
void bulk_pool_reclaim(struct bulk_pool *pool, u32 n)
{
	bool all_huge = pool->arenas && !bulk_pool_is_mixed(pool);
	struct bulk_cache *cache = &pool->cache;
	struct bulk_loans loans = pool->loans;
	struct bulk_buf *top, *end;
	u32 last;

	n = min(n, cache->size);
	last = loans.tail + min(bulk_loans_count(&loans),
				n * BULK_LOANS_SEARCH);

	spin_lock_bh(&cache->lock);
	end = &cache->bufs[n];
	for (top = &cache->bufs[cache->count];
	     top < end && loans.tail != last;) {
		struct bulk_buf loan = bulk_loans_pop(&loans);
		bool back = bulk_loan_is_back(&loan);

		*top = loan;
		if (likely(back) &&
		    (all_huge || (!bulk_loan_misses(&loan) &&
				  bulk_pool_wants(pool, &loan))))
			top++;
		else
			top += bulk_pool_judge(pool, top, back);
	}
	WRITE_ONCE(cache->count, top - cache->bufs);
	spin_unlock_bh(&cache->lock);

	pool->loans.tail = loans.tail;
}

/**
 * bulk_pool_alloc_page - take a buffer from page_pool
 * @pool: the pool
 * @buf: gets the buffer
 * @gfp: for a new page
 *
 * Return: false, with @buf as it was, for want of memory.
 */
bool bulk_pool_alloc_page(struct bulk_pool *pool, struct bulk_buf *buf,
			  gfp_t gfp)
{
	u32 size = pool->shape.size, bufs = size < PAGE_SIZE ? 2 : 1;
	struct page *page;

	if (pool->other_half.dma) {
		*buf = pool->other_half;
		pool->other_half.dma = 0;
		return true;
	}

	page = page_pool_alloc_pages(pool->pp, gfp | __GFP_NOWARN);
	if (unlikely(!page))
		return false;

	bulk_pool_check_page(pool, page);
	page_pool_fragment_page(page, bufs);
	refcount_add(bufs, &pool->refs);

	buf->va = page_address(page) + pool->shape.headroom;
	buf->dma = page_pool_get_dma_addr(page) + pool->shape.headroom;
	if (bufs > 1)
		pool->other_half = (struct bulk_buf){
			buf->va + size, buf->dma + size
		};
	return true;
}

/**
 * bulk_pool_exchange - replace a buffer if the pool has a better one
 * @pool: a pool that bulk_pool_has_suspects()
 * @buf: a buffer that the device does not have
 * @gfp: for a new page
 *
 * A buffer that stays in its slot from lap to lap would never leave otherwise.
 *
 * Return: true if @buf has changed.
 */
bool bulk_pool_exchange(struct bulk_pool *pool, struct bulk_buf *buf, gfp_t gfp)
{
	struct bulk_buf old = *buf;

	if (pool->arena_bufs) {
		if (bulk_pool_is_huge(pool, buf) ||
		    !bulk_cache_pop(&pool->cache, buf))
			return false;

		bulk_pool_release(pool, &old, 1);
		return true;
	}

	pool->suspects--;
	if (bulk_pool_check_page(pool, virt_to_page(old.va)) ||
	    !bulk_pool_alloc(pool, buf, gfp))
		return false;

	bulk_pool_free(pool, &old);
	return true;
}

/**
 * bulk_pool_end_a_loan - stop waiting for the oldest loan of page_pool's
 * @pool: a pool with more loans than its arenas have buffers
 *
 * Nothing can take the place of an arena's buffer, so that is always awaited.
 */
void bulk_pool_end_a_loan(struct bulk_pool *pool)
{
	struct bulk_buf buf = bulk_loans_pop(&pool->loans);

	while (bulk_pool_is_huge(pool, &buf)) {
		bulk_loans_push(&pool->loans, buf);
		buf = bulk_loans_pop(&pool->loans);
	}
	bulk_pool_release(pool, &buf, 1);
}

/* Takes a page of @copies that is back, or returns false. */
static bool bulk_copies_take(struct bulk_loans *copies, struct bulk_buf *buf)
{
	u32 n = min_t(u32, bulk_loans_count(copies), 2 * BULK_LOANS_SEARCH);

	for (; n; n--) {
		*buf = bulk_loans_pop(copies);
		if (likely(bulk_loan_is_back(buf)))
			return true;

		bulk_loans_push(copies, *buf);
	}
	return false;
}

/**
 * bulk_pool_copy_page - start on another page for bulk_pool_copy_buf()
 * @pool: the pool
 * @size: of a buffer: a page, or half of one
 *
 * The buffers of napi_alloc_frag() would do, but each of those that a socket
 * holds pins 32 KB.
 *
 * Return: the page's first buffer, or NULL.
 */
void *bulk_pool_copy_page(struct bulk_pool *pool, u32 size)
{
	struct bulk_loans *copies = &pool->copies;
	bool halves = size < PAGE_SIZE;
	struct bulk_buf buf = {};
	struct page *page;

	if (likely(bulk_copies_take(copies, &buf))) {
		page = virt_to_page(buf.va);
	} else {
		page = dev_alloc_page();
		if (unlikely(!page))
			return NULL;

		buf.va = page_address(page);
		if (bulk_loans_count(copies) > copies->mask)
			skb_free_frag(bulk_loans_pop(copies).va);
	}

	page_ref_add(page, halves ? 2 : 1);
	if (likely(!page_is_pfmemalloc(page)))
		bulk_loans_push(copies, buf);
	else
		put_page(page);

	if (halves)
		pool->copy_half = buf.va + size;
	return buf.va;
}
