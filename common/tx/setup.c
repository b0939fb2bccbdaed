// SPDX-License-Identifier: GPL-2.0
/* Allocates, frees and shows a Tx ring's mapping state. */
#include <linux/scatterlist.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "sqe.h"

/**
 * bulk_tx_create - allocate all that the tiers need
 * @tx: zeroed
 * @params: the ring
 *
 * Return: 0 or -ENOMEM. Call bulk_tx_destroy() in either case.
 */
int bulk_tx_create(struct bulk_tx *tx, const struct bulk_tx_params *params)
{
	/* At worst a descriptor is a burst, with a mapping and a frame. */
	u32 sqes = roundup_pow_of_two(2 * params->ring_size);
	u32 n = params->ring_size + BULK_BURST;
	int node = params->node;

	tx->bdev = params->bdev;
	tx->stats = params->stats;
	tx->min_len = params->min_len;
	tx->max_len = params->max_len;
	tx->mask = sqes - 1;
	tx->sqes = kvzalloc_node(sqes * sizeof(*tx->sqes), GFP_KERNEL, node);
	/* Apart, each of these would be rounded up to nearly twice its size. */
	tx->sg = kvzalloc_node(n * (sizeof(*tx->sg) + sizeof(*tx->bufs) +
				    sizeof(*tx->frames)), GFP_KERNEL, node);
	if (!tx->sqes || !tx->sg)
		return -ENOMEM;

	tx->bufs = (void *)&tx->sg[n];
	tx->frames = (void *)&tx->bufs[n];
	return bulk_copy_create(&tx->copy, tx->bdev->dev,
				params->ring_size * BULK_COPY_PER_DESC);
}

/**
 * bulk_tx_destroy - undo bulk_tx_create()
 * @tx: with nothing left to release
 */
void bulk_tx_destroy(struct bulk_tx *tx)
{
	WARN_ON_ONCE(tx->head != tx->tail);
	bulk_copy_destroy(&tx->copy, tx->bdev->dev);
	kvfree(tx->sg);
	kvfree(tx->sqes);
}

/**
 * bulk_tx_show - print what a ring has in flight
 * @tx: the ring's mapping state
 * @seq: gets names and values, and no newline
 */
void bulk_tx_show(const struct bulk_tx *tx, struct seq_file *seq)
{
	const struct bulk_bytes *copy = &tx->copy.ring;

	seq_printf(seq, " sqes %u copy_size %u copy_head %u copy_tail %u",
		   tx->head - tx->tail, copy->size, copy->head, copy->tail);
}
