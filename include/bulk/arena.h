/* SPDX-License-Identifier: GPL-2.0 */
/* An arena is 2 MB of Rx buffers under one mapping, which takes one entry of
 * the IOTLB.
 *
 * Its pages are ordinary ones, so a borrower pins 4 KB and no more. The arena
 * holds every one of them for as long as any device has it mapped.
 */
#ifndef _BULK_ARENA_H_
#define _BULK_ARENA_H_

#include <linux/refcount.h>
#include <linux/sizes.h>

#include <bulk/dev.h>

#define BULK_ARENA_SIZE		SZ_2M
/* The queue's own device, and those that it forwards to. */
#define BULK_ARENA_DEVS		9

/**
 * struct bulk_arena_map - an arena as one device sees it
 * @bdev: the device, or NULL if the entry is free
 * @dma: the address, or DMA_MAPPING_ERROR, which is then not tried again
 */
struct bulk_arena_map {
	const struct bulk_dev *bdev;
	dma_addr_t dma;
};

/**
 * struct bulk_arena - 2 MB of one Rx queue's buffers
 * @node: in the table of all arenas
 * @va: its virtual address
 * @map: first for the queue's device, and then read-only for others
 * @readers: which other devices may have a mapping
 * @retired: the queue receives into it no more
 * @next: the queue's next arena
 * @refs: one for each buffer that has not been released, and one for each
 *	burst of lent frames that a Tx ring sends under @map
 * @rcu: for freeing
 */
struct bulk_arena {
	struct hlist_node node;
	void *va;
	struct bulk_arena_map map[BULK_ARENA_DEVS];
	struct bulk_readers readers;
	bool retired;
	struct bulk_arena *next;
	refcount_t refs;
	struct rcu_head rcu;
};

/**
 * struct bulk_window - memory that a device reaches at a fixed distance
 * @start: its first byte
 * @size: its bytes; 0 makes it empty
 * @dma: the DMA address of @start
 * @arena: the arena that it is, or NULL
 */
struct bulk_window {
	const void *start;
	size_t size;
	dma_addr_t dma;
	struct bulk_arena *arena;
};

struct bulk_arena *bulk_arena_create(const struct bulk_dev *bdev, int nid,
				     u32 bufs);
void bulk_arena_put(struct bulk_arena *arena);
struct bulk_arena *bulk_arena_find(const void *va);
bool bulk_arena_window(const struct bulk_dev *bdev, const void *va,
		       struct bulk_window *window);
void bulk_arenas_unmap(const struct bulk_dev *bdev);

static inline bool bulk_window_has(const struct bulk_window *window,
				   const void *va)
{
	return (size_t)(va - window->start) < window->size;
}

static inline dma_addr_t bulk_window_addr(const struct bulk_window *window,
					  const void *va)
{
	return window->dma + (va - window->start);
}

#endif
