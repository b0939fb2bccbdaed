/* SPDX-License-Identifier: GPL-2.0 */
/* An Rx queue's memory. All of its buffers have one size.
 *
 * A pool with arenas hands out their buffers first, and page_pool fills in when
 * none is free. A pool without arenas has only page_pool's. The kernel never
 * sees either kind as page_pool memory, because whatever it gets is lent.
 *
 * Unless a function says otherwise, the caller is the queue's NAPI or has
 * disabled that. Nothing here syncs a buffer for the device. The driver does
 * that when it arms a descriptor, which also covers buffers reused in place.
 */
#ifndef _BULK_POOL_H_
#define _BULK_POOL_H_

#include <bulk/arena.h>
#include <bulk/loans.h>

/* A Tx ring records so many bits of &bulk_pool.epoch. */
#define BULK_EPOCH_BITS		24

struct seq_file;

/**
 * struct bulk_shape - what a pool's buffers are to be
 * @size: a page, or half of one
 * @headroom: the bytes before &bulk_buf.va; at least a struct xdp_frame
 * @huge: they should lie in arenas
 * @any_card: see struct bulk_readers; false unless @huge
 * @nid: the arenas' NUMA node; 0 unless @huge
 */
struct bulk_shape {
	u32 size;
	u16 headroom;
	bool huge;
	bool any_card;
	int nid;
};

/**
 * struct bulk_pool - buffers that are mapped once, for both directions
 * @pp: the page_pool; a half is one of its fragments
 * @bdev: the device that the buffers are mapped for
 * @shape: the buffers
 * @ring_size: descriptors in the Rx ring
 * @arena_bufs: the buffers of @arenas, or 0
 * @epoch: changes with @shape, so that a buffer that was in a Tx ring at the
 *	time is not used again
 * @arenas: a list
 * @cache: buffers that are ready; with @arenas, only theirs. Its lock also
 *	protects @arena_bufs and @epoch.
 * @refs: one for the queue, and one for each buffer that has not been released
 * @loans: buffers that are lent
 * @max_loans: the most of those to wait for
 * @other_half: of page_pool's newest page, unless it has been handed out
 * @copies: unmapped pages that frames were copied into, and that are lent
 * @copy_half: the unused second half of the newest of @copies, or NULL
 * @counted: the pages that @pp had allocated when they were last counted
 * @nid: the NUMA node that the queue was last polled on
 * @low: the least of bulk_pool_spare() after any refill since the last trim, or
 *	U32_MAX if there was no refill
 * @trim_at: when the next trim is due, in jiffies
 * @trimming: a trim has begun and not ended
 * @misfits: a page has turned up that is remote, or from the reserves
 * @surplus: how much of bulk_pool_spare() the trim has yet to free
 * @suspects: descriptors whose pages the refill has yet to check for misfits
 */
struct bulk_pool {
	struct page_pool *pp;
	const struct bulk_dev *bdev;
	struct bulk_shape shape;
	u32 ring_size;
	u32 arena_bufs;
	u32 epoch;
	struct bulk_arena *arenas;

	struct bulk_cache cache ____cacheline_aligned;
	refcount_t refs;

	struct bulk_loans loans ____cacheline_aligned;
	u32 max_loans;
	struct bulk_buf other_half;
	struct bulk_loans copies;
	void *copy_half;

	u32 counted;
	int nid;
	u32 low;
	unsigned long trim_at;
	bool trimming;
	bool misfits;
	u32 surplus;
	u32 suspects;
};

/* pool.c */
struct bulk_pool *bulk_pool_create(const struct bulk_dev *bdev,
				   struct napi_struct *napi, u32 rx_size,
				   u32 tx_size, int nid);
int bulk_pool_reserve(struct bulk_pool *pool);
void bulk_pool_set_shape(struct bulk_pool *pool,
			 const struct bulk_shape *shape);
void bulk_pool_empty(struct bulk_pool *pool);
void bulk_pool_destroy(struct bulk_pool *pool);
void bulk_pool_show(const struct bulk_pool *pool, struct seq_file *seq);

/* alloc.c */
void bulk_pool_reclaim(struct bulk_pool *pool, u32 n);
bool bulk_pool_alloc_page(struct bulk_pool *pool, struct bulk_buf *buf,
			  gfp_t gfp);
bool bulk_pool_exchange(struct bulk_pool *pool, struct bulk_buf *buf,
			gfp_t gfp);
void bulk_pool_end_a_loan(struct bulk_pool *pool);
void *bulk_pool_copy_page(struct bulk_pool *pool, u32 size);

/* recycle.c */
void bulk_pool_release(struct bulk_pool *pool, const struct bulk_buf *bufs,
		       u32 n);
void bulk_pool_free(struct bulk_pool *pool, const struct bulk_buf *buf);
void bulk_pool_put(struct bulk_pool *pool, struct bulk_buf *bufs, u32 n);
void bulk_pool_return(struct bulk_pool *pool, u32 epoch, struct bulk_buf *bufs,
		      u32 n, bool recycle);

/* trim.c */
bool bulk_pool_trim(struct bulk_pool *pool);
void bulk_pool_drain(struct bulk_pool *pool);

static inline bool bulk_pool_has_shape(const struct bulk_pool *pool,
				       const struct bulk_shape *shape)
{
	return !memcmp(&pool->shape, shape, sizeof(*shape));
}

/* For a pool that its NAPI polls no more, while that goes on with other work.
 * The NAPI may still touch it until the poll that is running has ended.
 */
static inline void bulk_pool_leave_napi(struct bulk_pool *pool)
{
	compat_page_pool_unlink(pool->pp);
}

/* Has the pool arenas, and anywhere a buffer that is not in them? */
static inline bool bulk_pool_is_mixed(const struct bulk_pool *pool)
{
	return pool->arena_bufs &&
	       refcount_read(&pool->refs) != 1 + pool->arena_bufs;
}

/* The pages and halves of page_pool that wait for a refill. Other CPUs can only
 * add to them.
 */
static inline u32 bulk_pool_spare(const struct bulk_pool *pool)
{
	return compat_page_pool_idle(pool->pp) +
	       (pool->arena_bufs ? 0 : bulk_cache_count(&pool->cache));
}

/* After bulk_pool_empty(): may a Tx ring hold a page of the page_pool? */
static inline bool bulk_pool_has_pages_out(const struct bulk_pool *pool)
{
	return refcount_read(&pool->refs) > 1 &&
	       compat_page_pool_pages(pool->pp);
}

/* Ask in every poll, and then call bulk_pool_trim(). */
static inline bool bulk_pool_wants_trim(const struct bulk_pool *pool)
{
	return pool->nid != numa_mem_id() ||
	       time_after_eq(jiffies, pool->trim_at);
}

/* Has a refill to show its buffers to bulk_pool_exchange()? */
static inline bool bulk_pool_has_suspects(const struct bulk_pool *pool)
{
	if (pool->arena_bufs)
		return bulk_pool_is_mixed(pool) &&
		       bulk_cache_count(&pool->cache);

	return pool->suspects;
}

/* A veth can mistake a lent fragment for page_pool memory when its program
 * shrinks the frame. That unmaps the page, and takes it out of its pool.
 */
static inline bool bulk_pool_owns_page(const struct bulk_pool *pool,
				       struct page *page)
{
	return compat_page_pool(page) == pool->pp;
}

/* For a buffer of the pool. */
static inline bool bulk_pool_is_huge(const struct bulk_pool *pool,
				     const struct bulk_buf *buf)
{
	const void *start = PTR_ALIGN_DOWN(buf->va, BULK_ARENA_SIZE);
	const struct bulk_arena *arena = pool->arenas;

	while (arena && arena->va != start)
		arena = arena->next;
	return arena;
}

/* Should the pool use a lent buffer again, now that it is back? */
static __always_inline bool bulk_pool_wants(const struct bulk_pool *pool,
					    const struct bulk_buf *buf)
{
	struct page *page = virt_to_page(buf->va);

	if (pool->arenas)
		return bulk_pool_is_huge(pool, buf);

	return bulk_pool_owns_page(pool, page) && !page_is_pfmemalloc(page);
}

/* Tries to have @n buffers in the cache, and returns how many there are. */
static inline u32 bulk_pool_ready(struct bulk_pool *pool, u32 n)
{
	if (bulk_loans_count(&pool->loans) &&
	    bulk_cache_count(&pool->cache) < n)
		bulk_pool_reclaim(pool, n);

	return bulk_cache_count(&pool->cache);
}

/* After bulk_pool_ready(). Returns false, with @buf as it was, for want of
 * memory.
 */
static inline bool bulk_pool_take(struct bulk_pool *pool, struct bulk_buf *buf,
				  gfp_t gfp)
{
	return bulk_cache_pop(&pool->cache, buf) ||
	       bulk_pool_alloc_page(pool, buf, gfp);
}

/* Both steps, for a single buffer. */
static inline bool bulk_pool_alloc(struct bulk_pool *pool, struct bulk_buf *buf,
				   gfp_t gfp)
{
	bulk_pool_ready(pool, 1);
	return bulk_pool_take(pool, buf, gfp);
}

/* Ends a refill. Returns how many pages have been mapped since the last. */
static inline u32 bulk_pool_refilled(struct bulk_pool *pool)
{
	u32 new = pool->pp->pages_state_hold_cnt - pool->counted;

	if (unlikely(new))
		pool->counted += new;
	if (pool->low)
		pool->low = min(pool->low, bulk_pool_spare(pool));

	return new;
}

/* Waits for @buf, to whose page the caller has given a borrower a reference. */
static inline void bulk_pool_lend(struct bulk_pool *pool,
				  const struct bulk_buf *buf)
{
	if (unlikely(bulk_loans_count(&pool->loans) >= pool->max_loans))
		bulk_pool_end_a_loan(pool);

	bulk_loans_push(&pool->loans, *buf);
}

/* Returns a page, or half of one, to copy a frame into; or NULL. It is not
 * mapped, and skb_free_frag() frees it. @size may change only after
 * bulk_pool_drain().
 */
static inline void *bulk_pool_copy_buf(struct bulk_pool *pool, u32 size)
{
	void *half = pool->copy_half;

	if (!half)
		return bulk_pool_copy_page(pool, size);

	pool->copy_half = NULL;
	return half;
}

/* Counts the Tx rings that send one buffer. The count lies at the start of the
 * headroom, which no program can reach.
 */
static inline atomic_t *bulk_buf_senders(const struct bulk_buf *buf)
{
	return PTR_ALIGN_DOWN(buf->va, PAGE_SIZE / 2);
}

#endif
