// SPDX-License-Identifier: GPL-2.0
/* The life of an Rx queue's page_pool. */
#include <bulk/pool.h>

/* Some kernels refuse a larger recycling ring, others clamp it to this. */
#define BULK_POOL_MAX_SIZE	16384U
/* A page that idles in the pool still holds its bounce slots. */
#define BULK_POOL_BOUNCE_SIZE	256U

/**
 * bulk_pool_create - set up a pool; it is not live yet
 * @pool: zeroed
 * @bdev: the device to map the pages for
 * @napi: the Rx queue's NAPI
 * @size: the most pages that can be on their way back at one time
 * @stats: the queue's counters, by enum bulk_rx_stat
 *
 * Return: 0 or a negative error.
 */
int bulk_pool_create(struct bulk_pool *pool, const struct bulk_dev *bdev,
		     struct napi_struct *napi, u32 size, u64_stats_t *stats)
{
	bool bounce = bdev->mode == BULK_DMA_BOUNCE;
	struct page_pool_params params = {
		.flags		= PP_FLAG_DMA_MAP,
		.pool_size	= min(size, bounce ? BULK_POOL_BOUNCE_SIZE :
						     BULK_POOL_MAX_SIZE),
		.nid		= NUMA_NO_NODE,
		.dev		= bdev->dev,
		/* A program that transmits may be attached at any time. */
		.dma_dir	= DMA_BIDIRECTIONAL,
	};
	struct page_pool *pp;

	compat_page_pool_link(&params, napi);
	pp = page_pool_create(&params);
	if (IS_ERR(pp))
		return PTR_ERR(pp);

	pool->pp = pp;
	pool->bdev = bdev;
	pool->stats = stats;
	spin_lock_init(&pool->lock);
	return 0;
}

/**
 * bulk_pool_destroy - give up a pool
 * @pool: not live for at least an RCU grace period, and its NAPI disabled
 *
 * page_pool may unmap pages that are still in flight, so none may be left on a
 * ring of the pool's own device.
 */
void bulk_pool_destroy(struct bulk_pool *pool)
{
	while (pool->stashed) {
		void *va = pool->stash[--pool->stashed].va;

		page_pool_put_full_page(pool->pp, virt_to_page(va), false);
	}
	page_pool_destroy(pool->pp);
}
