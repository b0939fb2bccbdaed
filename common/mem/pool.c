// SPDX-License-Identifier: GPL-2.0
/* The life of an Rx queue's memory. */
#include <linux/hashtable.h>
#include <linux/seq_file.h>

#include <bulk/pool.h>

/* Some kernels refuse a larger recycling ring, others clamp it to this. */
#define BULK_POOL_MAX_SIZE	16384U
/* A page that is spare or lent still holds its bounce slots. */
#define BULK_POOL_BOUNCE_SIZE	256U

/**
 * bulk_pool_create - set up a pool; it is not live yet
 * @pool: zeroed
 * @bdev: the device to map the pages for
 * @napi: the Rx queue's NAPI, or NULL if it has no fixed one
 * @rx_size: descriptors in the Rx ring
 * @tx_size: descriptors in a Tx ring that its pages may go to
 *
 * The pool waits for a lent frame for one lap of the Rx ring, as a driver that
 * flips between the halves of a page does.
 *
 * Return: 0 or a negative error. Call bulk_pool_destroy() in either case.
 */
int bulk_pool_create(struct bulk_pool *pool, const struct bulk_dev *bdev,
		     struct napi_struct *napi, u32 rx_size, u32 tx_size)
{
	u32 limit = bdev->mode == BULK_DMA_BOUNCE ? BULK_POOL_BOUNCE_SIZE :
						    BULK_POOL_MAX_SIZE;
	struct page_pool_params params = {
		.flags		= PP_FLAG_DMA_MAP,
		.pool_size	= min(rx_size + tx_size, limit),
		/* New pages come from the node that polls. */
		.nid		= NUMA_NO_NODE,
		.dev		= bdev->dev,
		/* A program that transmits may be attached at any time. */
		.dma_dir	= DMA_BIDIRECTIONAL,
	};
	struct page_pool *pp;

	if (napi)
		compat_page_pool_link(&params, napi);
	pp = page_pool_create(&params);
	if (IS_ERR(pp))
		return PTR_ERR(pp);

	pool->pp = pp;
	pool->bdev = bdev;
	pool->ring_size = rx_size;
	pool->nid = numa_mem_id();
	pool->trim_at = jiffies;
	bulk_cache_init(&pool->cache, pool->cache_room);

	return bulk_loans_create(&pool->loans, pp, min(rx_size, limit)) ?:
	       bulk_loans_create(&pool->copies, NULL, rx_size);
}

/**
 * bulk_pool_destroy - give up a pool
 * @pool: not live for at least an RCU grace period, and its NAPI disabled
 *	or left
 *
 * page_pool may unmap pages that are still in flight, so none may be left on a
 * ring of the pool's own device.
 */
void bulk_pool_destroy(struct bulk_pool *pool)
{
	if (!pool->pp)
		return;

	WARN_ON_ONCE(hash_hashed(&pool->node));
	bulk_pool_drain(pool);
	bulk_loans_destroy(&pool->copies);
	bulk_loans_destroy(&pool->loans);
	page_pool_destroy(pool->pp);
}

/**
 * bulk_pool_show - print where a pool's pages are
 * @pool: the pool; its NAPI may run, so the counts need not add up
 * @seq: gets names and values, and no newline
 */
void bulk_pool_show(const struct bulk_pool *pool, struct seq_file *seq)
{
	seq_printf(seq, " node %d pages %d spare %u lent %u copies %u",
		   pool->nid, compat_page_pool_pages(pool->pp),
		   bulk_pool_spare(pool), bulk_loans_count(&pool->loans),
		   bulk_loans_count(&pool->copies));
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
	struct page *page = bulk_loans_take(&pool->copies) ?: dev_alloc_page();
	bool halves = size < PAGE_SIZE;

	if (unlikely(!page))
		return NULL;

	page_ref_add(page, halves ? 2 : 1);
	bulk_loans_add(&pool->copies, page);
	if (halves)
		pool->copy_half = page_address(page) + size;

	return page_address(page);
}
