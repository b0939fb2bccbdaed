// SPDX-License-Identifier: GPL-2.0
/* The life of an Rx queue's memory. */
#include <linux/seq_file.h>
#include <linux/slab.h>

#include <bulk/pool.h>

/* Some kernels refuse a larger recycling ring, others clamp it to this. */
#define BULK_POOL_MAX_SIZE	16384U
/* A page that is spare or lent still holds its bounce slots. */
#define BULK_POOL_BOUNCE_SIZE	256U
/* Without arenas the cache holds so many buffers; more go through page_pool. */
#define BULK_CACHE_SIZE		512U
#define BULK_POOL_RESERVE	32

static_assert(sizeof(struct bulk_shape) == 12, "padding would be compared");

static u32 bulk_pool_limit(const struct bulk_dev *bdev, u32 wanted)
{
	return min(wanted, bdev->mode == BULK_DMA_BOUNCE ?
			   BULK_POOL_BOUNCE_SIZE : BULK_POOL_MAX_SIZE);
}

/* Arenas hold the ring and a backlog of its size. That is the memory which a
 * driver that flips pages takes for the ring alone, and rounding up to whole
 * arenas may add an eighth to it.
 */
static u32 bulk_pool_arenas(const struct bulk_pool *pool, u32 buf_size)
{
	u32 bytes = 2 * pool->ring_size * buf_size;

	return min(DIV_ROUND_UP(bytes, BULK_ARENA_SIZE),
		   (bytes + bytes / 8) / BULK_ARENA_SIZE);
}

static struct bulk_buf *bulk_bufs_alloc(u32 n, int nid)
{
	return kvmalloc_node(array_size(n, sizeof(struct bulk_buf)), GFP_KERNEL,
			     nid);
}

static bool bulk_loans_init(struct bulk_loans *loans, u32 n, int nid)
{
	loans->mask = roundup_pow_of_two(n) - 1;
	loans->bufs = bulk_bufs_alloc(loans->mask + 1, nid);
	return loans->bufs;
}

static void bulk_pool_free_arrays(struct bulk_pool *pool)
{
	kvfree(pool->copies.bufs);
	kvfree(pool->loans.bufs);
	kvfree(pool->cache.bufs);
}

static struct page_pool *bulk_pp_create(const struct bulk_dev *bdev,
					struct napi_struct *napi, u32 size)
{
	struct page_pool_params params = {
		.flags		= PP_FLAG_DMA_MAP | PP_FLAG_PAGE_FRAG,
		.pool_size	= bulk_pool_limit(bdev, size),
		/* New pages come from the node that polls. */
		.nid		= NUMA_NO_NODE,
		.dev		= bdev->dev,
		/* A program that transmits may be attached at any time. */
		.dma_dir	= DMA_BIDIRECTIONAL,
	};

	if (napi)
		compat_page_pool_link(&params, napi);
	return page_pool_create(&params);
}

/**
 * bulk_pool_create - make a pool, which then needs bulk_pool_set_shape()
 * @bdev: the device to map the buffers for
 * @napi: the Rx queue's NAPI, or NULL if it has no fixed one
 * @rx_size: descriptors in the Rx ring
 * @tx_size: descriptors in a Tx ring that its buffers may go to
 * @nid: the NUMA node to prefer for the pool's own state
 *
 * Return: the pool, or an error pointer.
 */
struct bulk_pool *bulk_pool_create(const struct bulk_dev *bdev,
				   struct napi_struct *napi, u32 rx_size,
				   u32 tx_size, int nid)
{
	/* No shape gives the arenas more buffers than this. */
	u32 huge = bulk_dev_takes_arena(bdev) ?
		   roundup_pow_of_two(2 * rx_size) : 0;
	struct page_pool *pp = ERR_PTR(-ENOMEM);
	struct bulk_pool *pool;

	pool = kzalloc_node(sizeof(*pool), GFP_KERNEL, nid);
	if (!pool)
		return ERR_PTR(-ENOMEM);

	pool->cache.size = max(huge, BULK_CACHE_SIZE);
	pool->cache.bufs = bulk_bufs_alloc(pool->cache.size, nid);
	if (pool->cache.bufs &&
	    bulk_loans_init(&pool->loans, huge + rx_size, nid) &&
	    bulk_loans_init(&pool->copies, rx_size / 2, nid))
		pp = bulk_pp_create(bdev, napi, rx_size + tx_size);
	if (IS_ERR(pp)) {
		bulk_pool_free_arrays(pool);
		kfree(pool);
		return ERR_CAST(pp);
	}

	pool->pp = pp;
	pool->bdev = bdev;
	pool->ring_size = rx_size;
	pool->nid = numa_mem_id();
	pool->trim_at = jiffies;
	spin_lock_init(&pool->cache.lock);
	refcount_set(&pool->refs, 1);
	return pool;
}

/**
 * bulk_pool_reserve - make sure of enough pages for a ring to start with
 * @pool: a new pool
 *
 * Return: 0 or -ENOMEM.
 */
int bulk_pool_reserve(struct bulk_pool *pool)
{
	struct page *pages[BULK_POOL_RESERVE];
	u32 i, n;

	for (n = 0; n < ARRAY_SIZE(pages); n++) {
		pages[n] = page_pool_alloc_pages(pool->pp,
						 GFP_KERNEL | __GFP_NOWARN);
		if (!pages[n])
			break;
	}
	local_bh_disable();
	for (i = 0; i < n; i++) {
		page_pool_fragment_page(pages[i], 1);
		page_pool_put_full_page(pool->pp, pages[i], false);
	}
	local_bh_enable();
	return n == ARRAY_SIZE(pages) ? 0 : -ENOMEM;
}

/**
 * bulk_pool_empty - release every buffer, and retire the arenas
 * @pool: a pool of which the Rx ring has no buffer
 *
 * Buffers that are in Tx rings are released when they come back. Each keeps its
 * own arena until then, and no other.
 *
 * Context: may sleep.
 */
void bulk_pool_empty(struct bulk_pool *pool)
{
	struct bulk_buf bufs[XDP_BULK_QUEUE_SIZE];
	u32 n;

	for (; pool->arenas; pool->arenas = pool->arenas->next)
		pool->arenas->retired = true;

	spin_lock_bh(&pool->cache.lock);
	pool->epoch = (pool->epoch + 1) % BIT(BULK_EPOCH_BITS);
	pool->arena_bufs = 0;
	spin_unlock_bh(&pool->cache.lock);

	while (bulk_loans_count(&pool->loans)) {
		for (n = 0; n < ARRAY_SIZE(bufs) &&
		     bulk_loans_count(&pool->loans); n++)
			bufs[n] = bulk_loans_pop(&pool->loans);
		bulk_pool_release(pool, bufs, n);
		cond_resched();
	}
	bulk_pool_drain(pool);
}

static bool bulk_pool_add_arena(struct bulk_pool *pool)
{
	const struct bulk_shape *shape = &pool->shape;
	u32 at, bufs = BULK_ARENA_SIZE / shape->size;
	struct bulk_arena *arena;

	arena = bulk_arena_create(pool->bdev, shape->nid, bufs);
	if (!arena)
		return false;

	arena->next = pool->arenas;
	pool->arenas = arena;
	refcount_add(bufs, &pool->refs);

	spin_lock_bh(&pool->cache.lock);
	pool->arena_bufs += bufs;
	for (at = shape->headroom; at < BULK_ARENA_SIZE; at += shape->size) {
		struct bulk_buf buf = { arena->va + at, arena->map->dma + at };

		bulk_cache_push(&pool->cache, &buf, 1);
	}
	spin_unlock_bh(&pool->cache.lock);
	return true;
}

/**
 * bulk_pool_set_shape - choose the buffers, before the Rx ring is filled
 * @pool: a pool of which the Rx ring has no buffer
 * @shape: the buffers
 *
 * The pool gets all the arenas that it wants, or none. One that lacks them asks
 * again at each call. It waits for a loan of page_pool's for one lap of the Rx
 * ring, as a driver that flips between the halves of a page does.
 *
 * Context: may sleep.
 */
void bulk_pool_set_shape(struct bulk_pool *pool, const struct bulk_shape *shape)
{
	u32 arenas = shape->huge ? bulk_pool_arenas(pool, shape->size) : 0;

	if (bulk_pool_has_shape(pool, shape) && !arenas == !pool->arenas)
		return;

	/* A new pool has nothing but its reserve. */
	if (pool->shape.size)
		bulk_pool_empty(pool);
	pool->shape = *shape;

	while (arenas && bulk_pool_add_arena(pool))
		arenas--;
	if (pool->arenas && arenas)
		bulk_pool_empty(pool);
	else if (pool->arenas)
		bulk_pool_drain(pool);

	pool->max_loans = pool->arena_bufs +
			  bulk_pool_limit(pool->bdev, pool->ring_size);
}

/**
 * bulk_pool_destroy - give up a pool; its last buffer to come back frees it
 * @pool: a pool after bulk_pool_empty(), whose NAPI is disabled or left
 *
 * page_pool may unmap pages that are still in flight, so none may be left on a
 * ring of the pool's own device.
 */
void bulk_pool_destroy(struct bulk_pool *pool)
{
	bulk_pool_free_arrays(pool);
	page_pool_destroy(pool->pp);
	if (refcount_dec_and_test(&pool->refs))
		kfree(pool);
}

/**
 * bulk_pool_show - print where a pool's memory is
 * @pool: the pool; its NAPI may run, so the counts need not add up
 * @seq: gets names and values, and no newline
 */
void bulk_pool_show(const struct bulk_pool *pool, struct seq_file *seq)
{
	seq_printf(seq,
		   " arenas %u node %d pages %d spare %u lent %u copies %u",
		   pool->arena_bufs * pool->shape.size / BULK_ARENA_SIZE,
		   pool->arena_bufs ? pool->shape.nid : pool->nid,
		   compat_page_pool_pages(pool->pp), bulk_pool_spare(pool),
		   bulk_loans_count(&pool->loans),
		   bulk_loans_count(&pool->copies));
}
