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

/**
 * bulk_pool_free_page - unmap a page, and keep page_pool from recycling it
 * @pool: its pool
 * @page: a page that the queue holds; a borrower may hold it too
 */
void bulk_pool_free_page(struct bulk_pool *pool, struct page *page)
{
	/* page_pool lets go of a page that has another user. */
	page_ref_inc(page);
	page_pool_put_full_page(pool->pp, page, false);
	put_page(page);
}

static struct page *bulk_pool_take_spare(struct bulk_pool *pool)
{
	struct page *page = compat_page_pool_take_idle(pool->pp);
	struct bulk_buf buf;

	if (!page && bulk_cache_pop(&pool->cache, &buf))
		page = virt_to_page(buf.va);

	return page;
}

/* Every loan ends. Pages that are back become spare, and so are freed later
 * unless a refill wants them.
 */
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
}

/* Returns true when the trim has ended. */
static bool bulk_trim_step(struct bulk_pool *pool)
{
	u32 budget = bulk_loans_expire(&pool->copies, BULK_TRIM_STEP);

	budget = bulk_loans_expire(&pool->loans, budget);
	for (; budget && pool->surplus; budget--, pool->surplus--) {
		struct page *page = bulk_pool_take_spare(pool);

		if (!page)
			break;

		bulk_pool_free_page(pool, page);
	}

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
 * bulk_pool_drain - end every loan, and free every spare page
 * @pool: a pool whose NAPI is disabled
 *
 * Context: may sleep.
 */
void bulk_pool_drain(struct bulk_pool *pool)
{
	bulk_trim_begin(pool, U32_MAX);
	while (!bulk_trim_step(pool))
		cond_resched();
}
