// SPDX-License-Identifier: GPL-2.0
/* Gives back the pages that a queue does not need, or should not have.
 *
 * page_pool never shrinks, and checks a page's node only on one of its paths.
 */
#include <bulk/pool.h>

/* A lent page is freed in the third trim after its last use at the latest. */
#define BULK_TRIM_PERIOD	(3 * HZ / 2)
/* Pages to unmap in one poll, which has frames waiting. */
#define BULK_TRIM_STEP		32
/* Spare pages that a busy queue keeps beyond those that it has needed. */
#define BULK_TRIM_SLACK		64U

/* Frees a page or a half that waits for a refill; false if there is none. */
static bool bulk_trim_spare(struct bulk_pool *pool)
{
	struct page *page = compat_page_pool_take_idle(pool->pp);
	struct bulk_buf buf;

	if (page) {
		page_pool_fragment_page(page, 1);
		refcount_inc(&pool->refs);
		buf.va = page_address(page);
	} else if (pool->arena_bufs || !bulk_cache_pop(&pool->cache, &buf)) {
		return false;
	}

	bulk_pool_free(pool, &buf);
	return true;
}

/* A buffer that is back becomes spare, and so is freed later unless a refill
 * wants it. Of the others, only an arena's is awaited any longer.
 */
static void bulk_trim_loan(struct bulk_pool *pool)
{
	struct bulk_buf buf = bulk_loan_buf(bulk_loans_pop(&pool->loans));

	if (bulk_loan_is_back(&buf) && bulk_pool_wants(pool, &buf))
		bulk_pool_put(pool, &buf, 1);
	else if (bulk_pool_is_huge(pool, &buf))
		bulk_loans_push(&pool->loans, buf);
	else
		bulk_pool_release(pool, &buf, 1);
}

/* Returns how many of @loans to look at now, and takes that off *@budget. */
static u32 bulk_trim_due(struct bulk_loans *loans, u32 *budget)
{
	u32 n;

	loans->expiring = min(loans->expiring, bulk_loans_count(loans));
	n = min(loans->expiring, *budget);
	loans->expiring -= n;
	*budget -= n;
	return n;
}

static void bulk_trim_begin(struct bulk_pool *pool, u32 surplus)
{
	pool->trimming = true;
	pool->surplus = surplus;
	pool->low = U32_MAX;
	pool->loans.expiring = bulk_loans_count(&pool->loans);
	pool->copies.expiring = bulk_loans_count(&pool->copies);

	if (pool->copy_half)
		skb_free_frag(pool->copy_half);
	pool->copy_half = NULL;
	if (pool->other_half.dma)
		bulk_pool_release(pool, &pool->other_half, 1);
	pool->other_half.dma = 0;
}

/* Returns true when the trim has ended. */
static bool bulk_trim_step(struct bulk_pool *pool)
{
	u32 n, budget = BULK_TRIM_STEP;

	for (n = bulk_trim_due(&pool->copies, &budget); n; n--)
		skb_free_frag(bulk_loans_pop(&pool->copies).va);
	for (n = bulk_trim_due(&pool->loans, &budget); n; n--)
		bulk_trim_loan(pool);
	for (; budget && pool->surplus && bulk_trim_spare(pool); budget--)
		pool->surplus--;

	pool->trimming = !budget;
	return !pool->trimming;
}

/* The spare pages that no refill has come near since the last trim. */
static u32 bulk_pool_unneeded(const struct bulk_pool *pool)
{
	if (pool->low == U32_MAX)
		return bulk_pool_spare(pool);

	return pool->low - min(pool->low, BULK_TRIM_SLACK);
}

/**
 * bulk_pool_trim - do some of the work that bulk_pool_wants_trim() announced
 * @pool: the pool
 *
 * An idle queue has to be polled every few seconds for this.
 *
 * Return: false if there is more, and the queue should be polled again.
 */
bool bulk_pool_trim(struct bulk_pool *pool)
{
	if (pool->nid != numa_mem_id() || (pool->misfits && !pool->trimming)) {
		/* Keep no spare page, and check the ring's as it turns. */
		pool->nid = numa_mem_id();
		pool->misfits = false;
		pool->suspects = pool->ring_size;
		bulk_trim_begin(pool, bulk_pool_spare(pool) +
				      bulk_loans_count(&pool->loans));
	} else if (!pool->trimming) {
		bulk_trim_begin(pool, bulk_pool_unneeded(pool));
	}

	pool->trim_at = jiffies + (bulk_trim_step(pool) ? BULK_TRIM_PERIOD : 0);
	return !pool->trimming;
}

/**
 * bulk_pool_drain - free all that page_pool and the copies can spare
 * @pool: a pool whose NAPI is disabled
 *
 * Context: may sleep.
 */
void bulk_pool_drain(struct bulk_pool *pool)
{
	bulk_trim_begin(pool, U32_MAX);
	while (pool->trimming) {
		/* Else a flooded queue gets a turn after each page. */
		local_bh_disable();
		bulk_trim_step(pool);
		local_bh_enable();
		cond_resched();
	}
}
