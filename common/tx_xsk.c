// SPDX-License-Identifier: GPL-2.0
/* Frames of a zero-copy AF_XDP socket, whose memory is mapped already. */
#include "tx_hold.h"

static void bulk_xsk_pad(struct bulk_tx *tx, struct bulk_seg *seg,
			 const void *data)
{
	void *to = bulk_copy_reserve(&tx->copy, tx->min_len, &seg->addr);

	memcpy_and_pad(to, tx->min_len, data, seg->len, 0);
	seg->len = tx->min_len;
	u64_stats_inc(&tx->stats[BULK_TX_PADDED]);
	u64_stats_inc(&tx->stats[BULK_TX_COPY]);
}

/**
 * bulk_tx_map_xsk - make a group of what a socket wants to send
 * @tx: the ring's mapping state
 * @xsk: the socket's pool
 * @room: descriptors to be had, at most BULK_GROUP
 *
 * Return: the number of frames, of one segment each.
 */
u32 bulk_tx_map_xsk(struct bulk_tx *tx, struct xsk_buff_pool *xsk, u32 room)
{
	struct bulk_seg *seg = tx->group.seg;
	const struct xdp_desc *desc;
	u32 i, n, retained = 0;

	/* A descriptor cannot be handed back, so each must be paddable. */
	n = min(room, bulk_bytes_room(&tx->copy.ring, BULK_COPY_ALIGN));
	if (!n)
		return 0;

	desc = compat_xsk_tx_take(xsk, &n, tx->xsk_descs);
	if (!n)
		return 0;

	for (i = 0; i < n; i++, desc++, seg++) {
		seg->len = desc->len;
		if (unlikely(seg->len < tx->min_len)) {
			bulk_xsk_pad(tx, seg,
				     xsk_buff_raw_get_data(xsk, desc->addr));
			continue;
		}

		seg->addr = xsk_buff_raw_get_dma(xsk, desc->addr);
		xsk_buff_raw_dma_sync_for_device(xsk, seg->addr, seg->len);
		retained++;
	}

	bulk_hold_add(tx, BULK_HOLD_XSK, xsk, 0, n);
	u64_stats_add(&tx->stats[BULK_TX_RETAINED], retained);
	return n;
}
