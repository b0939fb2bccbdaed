/* SPDX-License-Identifier: GPL-2.0 */
/* The copy tier's memory: mapped once, and used as a ring of bytes. */
#ifndef _BULK_COPY_H_
#define _BULK_COPY_H_

#include <linux/cache.h>
#include <linux/dma-mapping.h>
#include <linux/sizes.h>

#include <bulk/ring.h>

/* An XDP ring's area has so many bytes for each descriptor, up to a limit. */
#define BULK_COPY_PER_DESC	128
#define BULK_COPY_SIZE		SZ_32K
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

/* A port must also come up when memory is fragmented. A smaller area only sends
 * more frames to the next tier.
 */
static inline int bulk_copy_create(struct bulk_copy *copy, struct device *dev,
				   u32 wanted)
{
	u32 size = clamp_t(u32, wanted, PAGE_SIZE, BULK_COPY_SIZE);

	for (size = rounddown_pow_of_two(size); size >= PAGE_SIZE; size /= 2) {
		copy->va = dma_alloc_coherent(dev, size, &copy->dma,
					      GFP_KERNEL | __GFP_NOWARN);
		if (copy->va) {
			copy->ring = (struct bulk_bytes){ .size = size };
			return 0;
		}
	}
	return -ENOMEM;
}

static inline void bulk_copy_destroy(struct bulk_copy *copy, struct device *dev)
{
	if (copy->va)
		dma_free_coherent(dev, copy->ring.size, copy->va, copy->dma);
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

/* Copies @len (not 0) bytes by whole cache lines, which for so few beats a call
 * of memcpy(). Both buffers must have room for that; a packet buffer has, since
 * it ends in a struct skb_shared_info.
 */
static __always_inline void bulk_copy_lines(void *to, const void *from, u32 len)
{
	u32 i;

	memcpy(to, from, BULK_COPY_ALIGN);
	for (i = BULK_COPY_ALIGN; unlikely(i < len); i += BULK_COPY_ALIGN)
		memcpy(to + i, from + i, BULK_COPY_ALIGN);
}

/* Where the newest reservation ends. */
static inline u32 bulk_copy_head(const struct bulk_copy *copy)
{
	return copy->ring.head;
}

/* Takes back all reservations since bulk_copy_head() returned @head. */
static inline void bulk_copy_rewind(struct bulk_copy *copy, u32 head)
{
	copy->ring.head = head;
}

/* Frees the oldest reservation, given its address and length. */
static inline void bulk_copy_free(struct bulk_copy *copy, dma_addr_t addr,
				  u32 len)
{
	bulk_bytes_free_to(&copy->ring,
			   addr - copy->dma + ALIGN(len, BULK_COPY_ALIGN));
}

#endif
