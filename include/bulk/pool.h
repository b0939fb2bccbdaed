/* SPDX-License-Identifier: GPL-2.0 */
/* An Rx queue's page_pool, with a short cut for pages coming back from Tx. */
#ifndef _BULK_POOL_H_
#define _BULK_POOL_H_

#include <linux/u64_stats_sync.h>

#include <bulk/dev.h>

/* Pages that the short cut holds; more go through page_pool. */
#define BULK_STASH_SIZE		512

/**
 * struct bulk_buf - a whole page of a pool
 * @va: its virtual address
 * @dma: its DMA address, for the pool's device
 */
struct bulk_buf {
	void *va;
	dma_addr_t dma;
};

/* The first counters of an Rx queue; the driver appends its own. */
enum bulk_rx_stat {
	BULK_RX_PAGES_MAPPED,
	BULK_RX_RECYCLED,
	BULK_RX_STATS,
};

/**
 * struct bulk_pool - whole pages, mapped once, for both directions
 * @node: in the table of live pools
 * @pp: the page_pool
 * @bdev: the device that the pages are mapped for
 * @stats: the queue's counters, by enum bulk_rx_stat
 * @counted: the pages that @pp had allocated when they were last counted
 * @lock: protects @stashed, @stash and the count of recycled pages. It is
 *	taken once for many pages, so any CPU can afford to return them here.
 * @stashed: entries used in @stash
 * @stash: pages that came straight back, newest last
 *
 * Neither page_pool nor the stash syncs a page for the device. The driver does
 * that when it arms a descriptor, which also covers pages reused in place.
 */
struct bulk_pool {
	struct hlist_node node;
	struct page_pool *pp;
	const struct bulk_dev *bdev;
	u64_stats_t *stats;
	u32 counted;

	spinlock_t lock ____cacheline_aligned; /* see above */
	u32 stashed;
	struct bulk_buf stash[BULK_STASH_SIZE];
};

int bulk_pool_create(struct bulk_pool *pool, const struct bulk_dev *bdev,
		     struct napi_struct *napi, u32 size, u64_stats_t *stats);
void bulk_pool_destroy(struct bulk_pool *pool);

void bulk_pool_publish(struct bulk_pool *pool);
void bulk_pool_unpublish(struct bulk_pool *pool);
struct bulk_pool *bulk_pool_find(const struct page_pool *pp);

void bulk_pool_return(struct page_pool *pp, const struct bulk_buf *bufs, u32 n,
		      u32 flags);

/* Takes a page from page_pool. The caller is its NAPI, or has disabled that. */
static inline bool bulk_pool_alloc(struct bulk_pool *pool, struct bulk_buf *buf,
				   gfp_t gfp)
{
	struct page *page = page_pool_alloc_pages(pool->pp, gfp | __GFP_NOWARN);

	if (unlikely(!page))
		return false;

	buf->va = page_address(page);
	buf->dma = page_pool_get_dma_addr(page);
	return true;
}

/* Counts the pages that page_pool has newly allocated; same context. */
static inline void bulk_pool_count_new(struct bulk_pool *pool)
{
	u32 new = pool->pp->pages_state_hold_cnt - pool->counted;

	if (unlikely(new)) {
		u64_stats_add(&pool->stats[BULK_RX_PAGES_MAPPED], new);
		pool->counted += new;
	}
}

/* Holds when page_pool itself would reuse @page. Never for a compound page's
 * tail, whose reference count is 0.
 */
static inline bool bulk_page_is_exclusive(struct page *page)
{
	return page_ref_count(page) == 1 && compat_page_pool_refs(page) == 1 &&
	       !page_is_pfmemalloc(page);
}

#endif
