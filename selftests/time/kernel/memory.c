// SPDX-License-Identifier: GPL-2.0
/* Stands in for the kernel's allocators. All memory starts as zeros, and none
 * is used twice. page_pool and the DMA API above them are the kernel's own.
 */
#include <linux/memblock.h>
#include <linux/prandom.h>
#include <linux/xarray.h>

#include "glue.h"

/* RAM has single pages at its end, and all else from its start. */
#define SINGLE_PAGES	(SZ_32M / PAGE_SIZE)
#define FIRST_SINGLE	(BENCH_RAM_SIZE / PAGE_SIZE - SINGLE_PAGES)

static unsigned long heap = PAGE_SIZE;
static u32 *singles, singles_used;

static void *carve(size_t size, size_t align)
{
	unsigned long start = ALIGN(heap, align);

	heap = start + size;
	if (heap > FIRST_SINGLE * PAGE_SIZE)
		glue_fail("the stand-in allocator is out of memory");
	bench->allocations++;
	return bench->ram + start;
}

/* Aligned as by kmalloc(). */
void *glue_alloc(size_t size)
{
	return carve(size, roundup_pow_of_two(clamp(size, 8, PAGE_SIZE)));
}

/* Single pages come in no order, as on a machine that has been up a while. */
void glue_memory_init(void)
{
	struct rnd_state random;
	u32 i;

	max_pfn = BENCH_RAM_SIZE / PAGE_SIZE;
	page_offset_base = (unsigned long)bench->ram;
	vmemmap_base = (unsigned long)glue_alloc(max_pfn * sizeof(struct page));

	singles = glue_alloc(SINGLE_PAGES * sizeof(*singles));
	prandom_seed_state(&random, rdtsc());
	for (i = 0; i < SINGLE_PAGES; i++) {
		u32 other = prandom_u32_state(&random) % (i + 1);

		singles[i] = FIRST_SINGLE + i;
		swap(singles[i], singles[other]);
	}
}

struct page *standin___alloc_pages_noprof(gfp_t gfp, unsigned int order)
{
	size_t size = PAGE_SIZE << order;
	struct page *page;

	if (order) {
		page = virt_to_page(carve(size, size));
		if (gfp & __GFP_COMP)
			prep_compound_page(page, order);
	} else {
		if (singles_used == SINGLE_PAGES)
			glue_fail("the stand-in allocator is out of pages");
		bench->allocations++;
		page = pfn_to_page(singles[singles_used++]);
	}
	set_page_count(page, 1);
	return page;
}

struct page *standin_alloc_pages_noprof(gfp_t gfp, unsigned int order)
{
	return standin___alloc_pages_noprof(gfp, order);
}

unsigned long standin_alloc_pages_bulk_noprof(gfp_t gfp, int node,
					      nodemask_t *nodes, int n,
					      struct list_head *list,
					      struct page **pages)
{
	int i;

	for (i = 0; i < n; i++)
		pages[i] = pages[i] ?: standin___alloc_pages_noprof(gfp, 0);
	return n;
}

void *standin_dma_alloc_attrs(struct device *dev, size_t size,
			      dma_addr_t *address)
{
	void *memory = carve(size, PAGE_SIZE);

	*address = __pa(memory);
	return memory;
}

void __percpu *standin_pcpu_alloc_noprof(size_t size)
{
	return (void __percpu *)(glue_alloc(size) - __per_cpu_offset[0]);
}

/* No cache has been made. Only the XArray asks for an object this way. */
void *standin_kmem_cache_alloc_lru_noprof(void)
{
	struct xa_node *node = glue_alloc(sizeof(*node));

	INIT_LIST_HEAD(&node->private_list);
	return node;
}

void *standin___kmalloc_cache_noprof(struct kmem_cache *cache, gfp_t gfp,
				     size_t size)
{
	return glue_alloc(size);
}

void *standin___kmalloc_cache_node_noprof(struct kmem_cache *cache, gfp_t gfp,
					  int node, size_t size)
{
	return glue_alloc(size);
}

void *standin___kmalloc_noprof(size_t size)
{
	return glue_alloc(size);
}

#define LIKE_KMALLOC(name) \
	void *standin_##name(size_t size) __alias(standin___kmalloc_noprof)

LIKE_KMALLOC(__kmalloc_large_node_noprof);
LIKE_KMALLOC(__kmalloc_large_noprof);
LIKE_KMALLOC(__kmalloc_node_noprof);
LIKE_KMALLOC(__kmalloc_node_track_caller_noprof);
LIKE_KMALLOC(__kvmalloc_node_noprof);
LIKE_KMALLOC(__vmalloc_node_range_noprof);

size_t standin_kmalloc_size_roundup(size_t size)
{
	return size;
}
