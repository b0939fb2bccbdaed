/* SPDX-License-Identifier: GPL-2.0 */
/* What the Tx mapping tiers share among themselves. */
#ifndef _BULK_TX_SQE_H_
#define _BULK_TX_SQE_H_

#include <bulk/tx.h>

enum bulk_sqe_kind {
	BULK_SQE_BUFS,		/* &bulk_tx.bufs, all of one pool */
	BULK_SQE_SHARED,	/* the same, which other rings may send too */
	BULK_SQE_FRAMES,	/* &bulk_tx.frames */
	BULK_SQE_ARENA,		/* a reference that keeps an arena mapped */
	BULK_SQE_SG,		/* &bulk_tx.sg, mapped as one list */
	BULK_SQE_SINGLES,	/* &bulk_tx.sg, mapped one by one */
	BULK_SQE_XSK,		/* descriptors of an AF_XDP socket */
};

/**
 * struct bulk_sqe - a send queue element: like things to undo, of one burst
 * @owner: the bulk_pool, arena or xsk_buff_pool that they go back to
 * @first: index of the first, in the array that @kind names
 * @count: how many
 * @kind: an enum bulk_sqe_kind
 * @epoch: that of a bulk_pool
 *
 * Elements are released newest first. A burst adds its mappings after its
 * memory, so no frame is returned while it is still mapped.
 */
struct bulk_sqe {
	void *owner;
	u16 first;
	u16 count;
	u32 kind : 8;
	u32 epoch : BULK_EPOCH_BITS;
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

/* return.c */
void bulk_unmap_singles(struct bulk_tx *tx, u32 first, u32 count);
void bulk_sqes_release(struct bulk_tx *tx, u32 from, u32 to);

/* dma.c */
bool bulk_burst_commit(struct bulk_tx *tx, u32 *n);

#endif
