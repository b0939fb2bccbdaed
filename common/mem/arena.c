// SPDX-License-Identifier: GPL-2.0
/* An arena's life, and its mappings for each device. */
#include <linux/hashtable.h>
#include <linux/slab.h>

#include <bulk/arena.h>

#define BULK_ARENA_PAGES	(BULK_ARENA_SIZE / PAGE_SIZE)

/* The lock protects changes of the table, and of a listed arena's mappings. */
static DEFINE_READ_MOSTLY_HASHTABLE(bulk_arenas, 10);
static DEFINE_SPINLOCK(bulk_arenas_lock);

static u32 bulk_arena_key(const void *va)
{
	return (unsigned long)va / BULK_ARENA_SIZE;
}

static enum dma_data_direction bulk_arena_dir(const struct bulk_arena *arena,
					      const struct bulk_arena_map *map)
{
	return map == arena->map ? DMA_BIDIRECTIONAL : DMA_TO_DEVICE;
}

/* iommu-dma aligns an address to its size, so an arena gets one large PTE. */
static void bulk_arena_map(struct bulk_arena *arena, struct bulk_arena_map *map,
			   const struct bulk_dev *bdev)
{
	map->dma = dma_map_single_attrs(bdev->dev, arena->va, BULK_ARENA_SIZE,
					bulk_arena_dir(arena, map),
					DMA_ATTR_SKIP_CPU_SYNC |
					DMA_ATTR_NO_WARN);
	if (dma_mapping_error(bdev->dev, map->dma))
		map->dma = DMA_MAPPING_ERROR;

	/* Pairs with bulk_arena_map_of(). */
	smp_store_release(&map->bdev, bdev);
}

static void bulk_arena_unmap(struct bulk_arena *arena,
			     struct bulk_arena_map *map)
{
	if (map->bdev && map->dma != DMA_MAPPING_ERROR)
		dma_unmap_single_attrs(map->bdev->dev, map->dma,
				       BULK_ARENA_SIZE,
				       bulk_arena_dir(arena, map),
				       DMA_ATTR_SKIP_CPU_SYNC);
	WRITE_ONCE(map->bdev, NULL);
}

static void bulk_arena_free(struct bulk_arena *arena)
{
	struct page *pages = virt_to_page(arena->va);
	u32 i;

	spin_lock_bh(&bulk_arenas_lock);
	hash_del_rcu(&arena->node);
	for (i = 0; i < BULK_ARENA_DEVS; i++)
		bulk_arena_unmap(arena, &arena->map[i]);
	spin_unlock_bh(&bulk_arenas_lock);

	for (i = 0; i < BULK_ARENA_PAGES; i++)
		put_page(&pages[i]);
	kfree_rcu(arena, rcu);
}

static void *bulk_arena_alloc(int nid)
{
	/* Zeroed, because another port may come to read all of it. */
	const gfp_t gfp = GFP_KERNEL | __GFP_ZERO | __GFP_THISNODE |
			  __GFP_NOWARN;
	struct page *pages;
	u32 i;

	pages = alloc_pages_node(nid, gfp, get_order(BULK_ARENA_SIZE));
	if (!pages)
		return NULL;

	/* The allocator sets this mark, or clears it, in the first only. */
	split_page(pages, get_order(BULK_ARENA_SIZE));
	for (i = 0; i < BULK_ARENA_PAGES; i++)
		clear_page_pfmemalloc(&pages[i]);

	return page_address(pages);
}

/**
 * bulk_arena_create - allocate and map an arena
 * @bdev: a device for which bulk_dev_takes_arena()
 * @nid: its NUMA node
 * @bufs: its buffers, each of which takes a bulk_arena_put() to release
 *
 * Context: may sleep.
 * Return: the arena, or NULL.
 */
struct bulk_arena *bulk_arena_create(const struct bulk_dev *bdev, int nid,
				     u32 bufs)
{
	struct bulk_arena *arena;

	arena = kzalloc_node(sizeof(*arena), GFP_KERNEL, nid);
	if (!arena)
		return NULL;

	arena->va = bulk_arena_alloc(nid);
	if (!arena->va) {
		kfree(arena);
		return NULL;
	}

	bulk_arena_map(arena, arena->map, bdev);
	if (arena->map->dma == DMA_MAPPING_ERROR) {
		bulk_arena_free(arena);
		return NULL;
	}

	arena->readers = bulk_dev_readers(bdev);
	refcount_set(&arena->refs, bufs);
	spin_lock_bh(&bulk_arenas_lock);
	hash_add_rcu(bulk_arenas, &arena->node, bulk_arena_key(arena->va));
	spin_unlock_bh(&bulk_arenas_lock);
	return arena;
}

/**
 * bulk_arena_put - drop a reference; the last one unmaps and frees the arena
 * @arena: the arena
 */
void bulk_arena_put(struct bulk_arena *arena)
{
	if (refcount_dec_and_test(&arena->refs))
		bulk_arena_free(arena);
}

/**
 * bulk_arena_find - look for the arena that holds an address
 * @va: any address
 *
 * Return: the arena, or NULL. Unless the caller has a buffer of it, it is there
 * only for as long as BHs stay off, and may have lost its last reference.
 */
struct bulk_arena *bulk_arena_find(const void *va)
{
	const void *start = PTR_ALIGN_DOWN(va, BULK_ARENA_SIZE);
	struct bulk_arena *arena;

	rcu_read_lock();
	hash_for_each_possible_rcu(bulk_arenas, arena, node, bulk_arena_key(va))
		if (arena->va == start)
			break;
	rcu_read_unlock();

	return arena;
}

/* Looks from @map on for the entry of @bdev, which may be NULL. */
static struct bulk_arena_map *bulk_arena_map_of(struct bulk_arena *arena,
						struct bulk_arena_map *map,
						const struct bulk_dev *bdev)
{
	for (; map < arena->map + BULK_ARENA_DEVS; map++)
		/* Pairs with bulk_arena_map(). */
		if (smp_load_acquire(&map->bdev) == bdev)
			return map;

	return NULL;
}

static noinline struct bulk_arena_map *
bulk_arena_share(struct bulk_arena *arena, const struct bulk_dev *bdev)
{
	struct bulk_arena_map *map;

	if (!bulk_dev_may_read(bdev, arena->readers) ||
	    !bulk_arena_map_of(arena, &arena->map[1], NULL))
		return NULL;

	spin_lock(&bulk_arenas_lock);
	map = bulk_arena_map_of(arena, arena->map, bdev);
	if (!map && refcount_read(&arena->refs)) {
		map = bulk_arena_map_of(arena, &arena->map[1], NULL);
		if (map)
			bulk_arena_map(arena, map, bdev);
	}
	spin_unlock(&bulk_arenas_lock);

	return map;
}

/**
 * bulk_arena_window - let a device read the arena that holds an address
 * @bdev: the device; the caller holds one of its running Tx rings
 * @va: any address
 * @window: is set to that arena, which lasts as for bulk_arena_find()
 *
 * Return: false if there is no such arena, or the device cannot have it mapped.
 */
bool bulk_arena_window(const struct bulk_dev *bdev, const void *va,
		       struct bulk_window *window)
{
	struct bulk_arena *arena = bulk_arena_find(va);
	const struct bulk_arena_map *map;

	if (!arena)
		return false;

	map = bulk_arena_map_of(arena, arena->map, bdev) ?:
	      bulk_arena_share(arena, bdev);
	if (!map || map->dma == DMA_MAPPING_ERROR)
		return false;

	*window = (struct bulk_window){
		arena->va, BULK_ARENA_SIZE, map->dma, arena
	};
	return true;
}

/**
 * bulk_arenas_unmap - take from a device all arenas but its queues' own
 * @bdev: a device whose rings are stopped and purged, and cannot be reached
 *
 * A retired arena may outlive its device, while other ports have its buffers.
 */
void bulk_arenas_unmap(const struct bulk_dev *bdev)
{
	struct bulk_arena_map *map;
	struct bulk_arena *arena;
	u32 bucket;

	spin_lock_bh(&bulk_arenas_lock);
	hash_for_each(bulk_arenas, bucket, arena, node) {
		map = bulk_arena_map_of(arena, arena->map, bdev);
		if (map && (map != arena->map || arena->retired))
			bulk_arena_unmap(arena, map);
	}
	spin_unlock_bh(&bulk_arenas_lock);
}
