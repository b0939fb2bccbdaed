/* SPDX-License-Identifier: GPL-2.0 */
/* Index arithmetic for rings of any size, and for rings of bytes. */
#ifndef _BULK_RING_H_
#define _BULK_RING_H_

#include <asm/barrier.h>
#include <linux/types.h>

/* The index @n entries after @index. @n must not exceed @size. */
static inline u32 bulk_ring_add(u32 index, u32 n, u32 size)
{
	index += n;
	return index < size ? index : index - size;
}

/* The index before @index. */
static inline u32 bulk_ring_prev(u32 index, u32 size)
{
	return (index ?: size) - 1;
}

/**
 * struct bulk_bytes - hands out contiguous ranges that are freed oldest first
 * @head: end of the newest range; the producer's
 * @tail: end of the last range freed; the consumer's
 * @size: bytes in the ring
 *
 * One producer and one consumer may run at the same time. The ring is empty
 * when @head equals @tail, so @head never catches up with @tail.
 */
struct bulk_bytes {
	u32 head;
	u32 tail;
	u32 size;
};

/* Returns the offset of @len (not 0) contiguous bytes, or -1. */
static inline int bulk_bytes_reserve(struct bulk_bytes *ring, u32 len)
{
	/* Pairs with bulk_bytes_free_to(). */
	u32 tail = smp_load_acquire(&ring->tail);
	u32 start = ring->head;

	if (start < tail) {
		if (start + len >= tail)
			return -1;
	} else if (start + len > ring->size) {
		if (len >= tail)
			return -1;
		start = 0;
	}

	ring->head = start + len;
	return start;
}

/* How many ranges of @len bytes are sure to fit. */
static inline u32 bulk_bytes_room(const struct bulk_bytes *ring, u32 len)
{
	/* Pairs with bulk_bytes_free_to(). */
	u32 tail = smp_load_acquire(&ring->tail);

	if (ring->head < tail)
		return (tail - ring->head - 1) / len;

	return (ring->size - ring->head) / len + (tail ? (tail - 1) / len : 0);
}

/* Frees the range that ends at @end, and all older ones. */
static inline void bulk_bytes_free_to(struct bulk_bytes *ring, u32 end)
{
	/* The producer may overwrite the range as soon as it sees this. */
	smp_store_release(&ring->tail, end);
}

#endif
