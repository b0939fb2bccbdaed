// SPDX-License-Identifier: GPL-2.0
/* An arena's life, and its mappings for each device. */
#include <linux/slab.h>

#include <bulk/arena.h>

#define BULK_CHUNK_ORDER	get_order(BULK_CHUNK_SIZE)

/* The lock protects the list, and each change of a listed arena's mappings. */
static LIST_HEAD(bulk_arenas);
static DEFINE_SPINLOCK(bulk_arenas_lock);

static enum dma_data_direction bulk_arena_dir(const struct bulk_arena *arena,
					      const struct bulk_arena_map *map)
{
	return map == arena->map ? DMA_BIDIRECTIONAL : DMA_TO_DEVICE;
}

static void bulk_arena_unmap_chunks(struct bulk_arena *arena,
				    struct bulk_arena_map *map, u32 n)
{
	while (n--)
		dma_unmap_single_attrs(map->bdev->dev, map->dma[n],
				       BULK_CHUNK_SIZE,
				       bulk_arena_dir(arena, map),
				       DMA_ATTR_SKIP_CPU_SYNC);
}

/* iommu-dma aligns an address to its size, so each chunk gets one large PTE. */
static bool bulk_arena_map(struct bulk_arena *arena, struct bulk_arena_map *map,
			   const struct bulk_dev *bdev)
{
	const unsigned long attrs = DMA_ATTR_SKIP_CPU_SYNC | DMA_ATTR_NO_WARN;
	u32 i;

	WRITE_ONCE(map->bdev, bdev);
	for (i = 0; i < arena->chunks; i++) {
		map->dma[i] = dma_map_single_attrs(bdev->dev, arena->chunk[i],
						   BULK_CHUNK_SIZE,
						   bulk_arena_dir(arena, map),
						   attrs);
		if (dma_mapping_error(bdev->dev, map->dma[i])) {
			bulk_arena_unmap_chunks(arena, map, i);
			return false;
		}
	}

	map->mapped = true;
	return true;
}

static void bulk_arena_unmap(struct bulk_arena *arena,
			     struct bulk_arena_map *map)
{
	if (map->mapped)
		bulk_arena_unmap_chunks(arena, map, arena->chunks);

	map->mapped = false;
	WRITE_ONCE(map->bdev, NULL);
}

static void bulk_arena_free(struct bulk_arena *arena)
{
	u32 i;

	spin_lock_bh(&bulk_arenas_lock);
	list_del(&arena->node);
	for (i = 0; i < BULK_ARENA_DEVS; i++)
		bulk_arena_unmap(arena, &arena->map[i]);
	spin_unlock_bh(&bulk_arenas_lock);

	for (i = 0; i < arena->chunks; i++)
		free_pages((unsigned long)arena->chunk[i], BULK_CHUNK_ORDER);
	kfree(arena);
}

static bool bulk_arena_alloc(struct bulk_arena *arena, u32 chunks)
{
	/* Zeroed, because another port may come to read all of it. */
	const gfp_t gfp = GFP_KERNEL | __GFP_ZERO | __GFP_THISNODE |
			  __GFP_NORETRY | __GFP_NOWARN;

	while (arena->chunks < chunks) {
		struct page *page;

		page = alloc_pages_node(arena->nid, gfp, BULK_CHUNK_ORDER);
		if (!page)
			return false;

		arena->chunk[arena->chunks++] = page_address(page);
	}
	return true;
}

/**
 * bulk_arena_create - allocate and map an arena
 * @bdev: a device for which bulk_dev_takes_arena()
 * @pages: the least that it must have
 * @nid: its NUMA node
 *
 * Context: may sleep.
 * Return: the arena, with all its pages in its cache, or NULL.
 */
struct bulk_arena *bulk_arena_create(const struct bulk_dev *bdev, u32 pages,
				     int nid)
{
	u32 i, chunks = DIV_ROUND_UP(pages, BULK_CHUNK_PAGES);
	struct bulk_arena *arena;

	if (chunks > BULK_ARENA_CHUNKS)
		return NULL;

	pages = chunks * BULK_CHUNK_PAGES;
	arena = kzalloc_node(struct_size(arena, bufs, pages),
			     GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN, nid);
	if (!arena)
		return NULL;

	INIT_LIST_HEAD(&arena->node);
	arena->nid = nid;
	if (!bulk_arena_alloc(arena, chunks) ||
	    !bulk_arena_map(arena, arena->map, bdev)) {
		bulk_arena_free(arena);
		return NULL;
	}

	for (i = 0; i < pages; i++) {
		u32 offset = i % BULK_CHUNK_PAGES * PAGE_SIZE;
		u32 chunk = i / BULK_CHUNK_PAGES;

		arena->bufs[i].va = arena->chunk[chunk] + offset;
		arena->bufs[i].dma = arena->map->dma[chunk] + offset;
	}
	bulk_cache_init(&arena->cache, arena->bufs);
	arena->cache.count = pages;

	spin_lock_bh(&bulk_arenas_lock);
	list_add(&arena->node, &bulk_arenas);
	spin_unlock_bh(&bulk_arenas_lock);
	return arena;
}

static bool bulk_arena_is_done(const struct bulk_arena *arena)
{
	return arena->retired &&
	       arena->cache.count == arena->chunks * BULK_CHUNK_PAGES;
}

/**
 * bulk_arena_retire - have an arena freed once its pages are back
 * @arena: an arena of which the Rx queue holds no page, and takes none again
 */
void bulk_arena_retire(struct bulk_arena *arena)
{
	bool done;

	spin_lock_bh(&arena->cache.lock);
	arena->retired = true;
	done = bulk_arena_is_done(arena);
	spin_unlock_bh(&arena->cache.lock);

	if (done)
		bulk_arena_free(arena);
}

/**
 * bulk_arena_return - give pages back
 * @arena: their arena
 * @bufs: the pages, which no device reads or writes any more
 * @n: how many
 */
void bulk_arena_return(struct bulk_arena *arena, const struct bulk_buf *bufs,
		       u32 n)
{
	bool done;

	spin_lock_bh(&arena->cache.lock);
	if (!WARN_ON_ONCE(arena->cache.count + n >
			  arena->chunks * BULK_CHUNK_PAGES))
		bulk_cache_push(&arena->cache, bufs, n);
	done = bulk_arena_is_done(arena);
	spin_unlock_bh(&arena->cache.lock);

	if (unlikely(done))
		bulk_arena_free(arena);
}

static noinline const struct bulk_arena_map *
bulk_arena_add_map(struct bulk_arena *arena, struct bulk_arena_map *map,
		   const struct bulk_dev *bdev)
{
	bool mapped;

	spin_lock(&bulk_arenas_lock);
	mapped = bulk_arena_map(arena, map, bdev);
	spin_unlock(&bulk_arenas_lock);

	return mapped ? map : NULL;
}

/**
 * bulk_arena_share - let another device read an arena
 * @arena: the arena
 * @bdev: the device; the caller holds one of its running Tx rings
 *
 * Context: the NAPI of the arena's queue, which alone fills &bulk_arena.map.
 * Return: the device's mapping, or NULL if it may not or cannot have one.
 */
const struct bulk_arena_map *bulk_arena_share(struct bulk_arena *arena,
					      const struct bulk_dev *bdev)
{
	struct bulk_arena_map *map, *unused = NULL;

	if (!bulk_dev_may_share(arena->map->bdev, bdev))
		return NULL;

	for (map = &arena->map[1]; map < &arena->map[BULK_ARENA_DEVS]; map++) {
		const struct bulk_dev *user = READ_ONCE(map->bdev);

		if (user == bdev)
			return map->mapped ? map : NULL;
		if (!user && !unused)
			unused = map;
	}

	return unused ? bulk_arena_add_map(arena, unused, bdev) : NULL;
}

/**
 * bulk_arenas_unmap - take all arenas away from a device
 * @bdev: a device whose rings are stopped and purged, and cannot be reached
 *
 * Its own arenas may outlive it, while other ports have their pages.
 */
void bulk_arenas_unmap(const struct bulk_dev *bdev)
{
	struct bulk_arena *arena;
	u32 i;

	spin_lock_bh(&bulk_arenas_lock);
	list_for_each_entry(arena, &bulk_arenas, node)
		for (i = 0; i < BULK_ARENA_DEVS; i++)
			if (arena->map[i].bdev == bdev)
				bulk_arena_unmap(arena, &arena->map[i]);
	spin_unlock_bh(&bulk_arenas_lock);
}
