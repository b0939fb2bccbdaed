/* SPDX-License-Identifier: GPL-2.0 */
/* The copy tier's memory: mapped once, and used as a ring of bytes. */
#ifndef _BULK_COPY_H_
#define _BULK_COPY_H_

#include <linux/cache.h>
#include <linux/dma-mapping.h>
#include <linux/sizes.h>

#include <bulk/ring.h>

#define BULK_COPY_SIZE		SZ_64K
/* Frames start on a cache line, so the CPU never writes one the NIC reads. */
#define BULK_COPY_ALIGN		64

/**
 * struct bulk_copy - a pre-mapped area that small frames are copied into
 * @va: its virtual address
 * @dma: its DMA address
 * @ring: which parts are in use
 */
struct bulk_copy {
	void *va;
	dma_addr_t dma;
	struct bulk_bytes ring;
};

static inline int bulk_copy_create(struct bulk_copy *copy, struct device *dev)
{
	copy->ring = (struct bulk_bytes){ .size = BULK_COPY_SIZE };
	copy->va = dma_alloc_coherent(dev, BULK_COPY_SIZE, &copy->dma,
				      GFP_KERNEL | __GFP_NOWARN);
	return copy->va ? 0 : -ENOMEM;
}

static inline void bulk_copy_destroy(struct bulk_copy *copy, struct device *dev)
{
	if (copy->va)
		dma_free_coherent(dev, BULK_COPY_SIZE, copy->va, copy->dma);
}

/* Returns where to put @len bytes, and its DMA address; NULL when full. */
static inline void *bulk_copy_reserve(struct bulk_copy *copy, u32 len,
				      dma_addr_t *addr)
{
	int at = bulk_bytes_reserve(&copy->ring, ALIGN(len, BULK_COPY_ALIGN));

	if (unlikely(at < 0))
		return NULL;

	*addr = copy->dma + at;
	return copy->va + at;
}

/* Frees the oldest reservation, given its address and length. */
static inline void bulk_copy_free(struct bulk_copy *copy, dma_addr_t addr,
				  u32 len)
{
	bulk_bytes_free_to(&copy->ring,
			   addr - copy->dma + ALIGN(len, BULK_COPY_ALIGN));
}

#endif
