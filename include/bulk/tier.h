/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses how a frame gets its DMA address. */
#ifndef _BULK_TIER_H_
#define _BULK_TIER_H_

#include <linux/if_vlan.h>

#include <bulk/arena.h>

enum bulk_tier {
	BULK_TIER_RETAINED,	/* the mapping that its memory has already */
	BULK_TIER_DIRECT,	/* its physical address */
	BULK_TIER_COPY,		/* a copy, in memory that is mapped once */
	BULK_TIER_API,		/* dma_map_sg(), or else dma_map_page() */
};

enum bulk_memory {
	BULK_MEM_OWN,		/* a buffer of the sending device's Rx queues */
	BULK_MEM_MAYBE_ARENA,
	BULK_MEM_FOREIGN,
};

/**
 * bulk_tier - choose the mapping tier
 * @bdev: the sending device
 * @flags: its mechanisms, read once for all frames of a burst
 * @memory: what is known of @data
 * @data: a part of the frame
 * @len: the frame's length
 * @window: empty, or as the burst's last call has left it. For the direct tier,
 *	and for the retained tier unless @memory is BULK_MEM_OWN, it is set to
 *	memory that has @data and takes the same tier.
 *
 * A frame for which the copy area has no room goes to the DMA API after all.
 *
 * Return: the cheapest tier that applies.
 */
static __always_inline enum bulk_tier
bulk_tier(const struct bulk_dev *bdev, u32 flags, enum bulk_memory memory,
	  const void *data, u32 len, struct bulk_window *window)
{
	u32 copybreak;

	if (memory == BULK_MEM_OWN && (flags & BULK_F_RETAIN))
		return BULK_TIER_RETAINED;

	if (flags & BULK_F_DIRECT) {
		*window = (struct bulk_window){
			data - bulk_direct_addr(data), SIZE_MAX
		};
		return BULK_TIER_DIRECT;
	}

	if (memory == BULK_MEM_MAYBE_ARENA && (flags & BULK_F_RETAIN) &&
	    (bulk_window_has(window, data) ||
	     bulk_arena_window(bdev, data, window)))
		return BULK_TIER_RETAINED;

	/* An IOMMU's map and unmap cost more than a standard frame's copy. */
	copybreak = bulk_dev_copybreak(bdev);
	if ((flags & BULK_F_ALONE) && copybreak && bdev->mode == BULK_DMA_IOMMU)
		copybreak = VLAN_ETH_FRAME_LEN;

	return len <= copybreak ? BULK_TIER_COPY : BULK_TIER_API;
}

#endif
