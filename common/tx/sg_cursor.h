/* SPDX-License-Identifier: GPL-2.0 */
/* Finds each buffer's DMA address in a list that dma_map_sg() has merged. */
#ifndef _BULK_SG_CURSOR_H_
#define _BULK_SG_CURSOR_H_

#include <linux/scatterlist.h>

/**
 * struct bulk_sg_cursor - a byte position in the mapped segments of a list
 * @sg: the current segment, in an unchained list
 * @end: one past the last segment that dma_map_sg() returned
 * @offset: bytes of @sg that belong to earlier buffers
 */
struct bulk_sg_cursor {
	const struct scatterlist *sg;
	const struct scatterlist *end;
	u32 offset;
};

static inline void bulk_sg_cursor_init(struct bulk_sg_cursor *cursor,
				       const struct scatterlist *sgl,
				       u32 mapped)
{
	cursor->sg = sgl;
	cursor->end = sgl + mapped;
	cursor->offset = 0;
}

/* Gives the address of the next buffer, which is @len bytes long. Fails if the
 * mapping has split that buffer, since one descriptor cannot then describe it.
 */
static inline bool bulk_sg_cursor_next(struct bulk_sg_cursor *cursor, u32 len,
				       dma_addr_t *addr)
{
	const struct scatterlist *sg = cursor->sg;

	if (sg == cursor->end || len > sg_dma_len(sg) - cursor->offset)
		return false;

	*addr = sg_dma_address(sg) + cursor->offset;
	cursor->offset += len;
	if (cursor->offset == sg_dma_len(sg)) {
		cursor->sg++;
		cursor->offset = 0;
	}
	return true;
}

#endif
