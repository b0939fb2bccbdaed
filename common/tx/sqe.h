/* SPDX-License-Identifier: GPL-2.0 */
/* What the Tx mapping tiers share among themselves. */
#ifndef _BULK_TX_SQE_H_
#define _BULK_TX_SQE_H_

#include <bulk/tx.h>

enum bulk_sqe_kind {
	BULK_SQE_PAGES,	/* &bulk_tx.bufs, all of one pool */
	BULK_SQE_ARENA,	/* &bulk_tx.bufs, all of one arena */
	BULK_SQE_FRAMES,	/* &bulk_tx.frames */
	BULK_SQE_SG,		/* &bulk_tx.sg, mapped as one list */
	BULK_SQE_SINGLES,	/* &bulk_tx.sg, mapped one by one */
	BULK_SQE_XSK,		/* descriptors of an AF_XDP socket */
};

/**
 * struct bulk_sqe - a send queue element: like things to undo, of one burst
 * @owner: the page_pool, arena or xsk_buff_pool that they go back to
 * @first: index of the first, in the array that @kind names
 * @count: how many
 * @kind: an enum bulk_sqe_kind
 *
 * Elements are released newest first. A burst adds its mappings after its
 * memory, so no frame is returned while it is still mapped.
 */
struct bulk_sqe {
	void *owner;
	u32 first;
	u16 count;
	u16 kind;
};

static inline struct bulk_sqe *bulk_sqe_at(struct bulk_tx *tx, u32 index)
{
	return &tx->sqes[index & tx->mask];
}

static inline void bulk_sqe_add(struct bulk_tx *tx, enum bulk_sqe_kind kind,
				void *owner, u32 first, u32 count)
{
	*bulk_sqe_at(tx, tx->head++) = (struct bulk_sqe){
		.owner	= owner,
		.first	= first,
		.count	= count,
		.kind	= kind,
	};
}

static inline void bulk_sqe_pages(struct bulk_tx *tx,
				  const struct bulk_source *from, u32 first,
				  u32 count)
{
	if (from->arena)
		bulk_sqe_add(tx, BULK_SQE_ARENA, from->arena, first, count);
	else
		bulk_sqe_add(tx, BULK_SQE_PAGES, from->pool->pp, first,
			     count);
}

/* The distance from the linear map, where @va lies, to direct addresses. */
static inline void *bulk_linear_base(void *va)
{
	return va - bulk_direct_addr(va);
}

void bulk_sqes_release(struct bulk_tx *tx, u32 from, u32 to);

/* Leaves the address of the burst's segment @index to bulk_burst_commit(). */
static inline void bulk_defer(struct bulk_tx *tx, u32 index, void *data,
			      u32 len)
{
	struct bulk_burst *g = &tx->burst;
	struct scatterlist *sg = &tx->sg[g->pos + g->deferred];

	*sg = (struct scatterlist){};
	sg_set_buf(sg, data, len);
	g->deferred_seg[g->deferred++] = index;
}

/* Starts a burst whose frames each choose their tier. Filling it maps and
 * returns nothing, so that bulk_burst_commit() can undo that.
 */
static inline void bulk_burst_begin(struct bulk_tx *tx, u32 flags, u32 pos,
				    enum bulk_tx_stat refusal)
{
	struct bulk_burst *g = &tx->burst;

	memset(g, 0, offsetof(struct bulk_burst, deferred_seg));
	g->refusal = refusal;
	g->start = bulk_tx_fence(tx);
	g->flags = flags;
	g->pos = pos;
}

/* tx_pages.c */
u32 bulk_map_pages(struct bulk_tx *tx, const struct bulk_source *from, u32 n,
		   u32 pos, u32 longest);

/* tx_dma.c */
bool bulk_burst_commit(struct bulk_tx *tx, u32 *n);
void bulk_unmap_singles(struct bulk_tx *tx, u32 first, u32 count);

#endif
