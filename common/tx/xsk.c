// SPDX-License-Identifier: GPL-2.0
/* Frames of a zero-copy AF_XDP socket, whose memory is mapped already. */
#include "sqe.h"

/**
 * bulk_tx_take_xsk - take what a socket wants to send
 * @tx: the ring's mapping state
 * @xsk: the socket's pool
 * @n: the most descriptors to take, up to BULK_XSK_DESCS; gets how many it took
 *
 * They are whole frames. The driver maps those that it can send, and then gives
 * all to bulk_tx_add_xsk().
 *
 * Return: the descriptors.
 */
const struct xdp_desc *bulk_tx_take_xsk(struct bulk_tx *tx,
					struct xsk_buff_pool *xsk, u32 *n)
{
	/* A descriptor cannot be handed back, so each must be paddable. */
	*n = min(*n, bulk_bytes_room(&tx->copy.ring, BULK_COPY_ALIGN));
	if (!*n)
		return NULL;

	return compat_xsk_tx_take(xsk, n, tx->xsk_descs);
}

/**
 * bulk_tx_add_xsk - have descriptors completed when the next fence has passed
 * @tx: the ring's mapping state
 * @xsk: the socket's pool
 * @n: how many
 */
void bulk_tx_add_xsk(struct bulk_tx *tx, struct xsk_buff_pool *xsk, u32 n)
{
	bulk_sqe_add(tx, BULK_SQE_XSK, xsk, 0, n);
}

static noinline u32 bulk_xsk_pad(struct bulk_tx *tx, struct xsk_buff_pool *xsk,
				 const struct xdp_desc *desc, u32 descs)
{
	struct bulk_seg *seg = tx->burst.seg;
	void *to = bulk_copy_reserve(&tx->copy, tx->min_len, &seg->addr);

	memset(to, 0, tx->min_len);
	for (; descs; descs--, to += desc++->len)
		memcpy(to, xsk_buff_raw_get_data(xsk, desc->addr), desc->len);

	seg->len = tx->min_len;
	u64_stats_inc(&tx->stats[BULK_TX_PADDED]);
	u64_stats_inc(&tx->stats[BULK_TX_COPY]);
	return 1;
}

/**
 * bulk_tx_map_xsk - make a burst of one frame from bulk_tx_take_xsk()
 * @tx: the ring's mapping state
 * @xsk: the socket's pool
 * @desc: the frame's descriptors
 * @descs: how many they are
 * @len: their bytes
 *
 * Return: the number of segments, at most @descs.
 */
u32 bulk_tx_map_xsk(struct bulk_tx *tx, struct xsk_buff_pool *xsk,
		    const struct xdp_desc *desc, u32 descs, u32 len)
{
	struct bulk_seg *seg = tx->burst.seg;
	u32 i;

	if (unlikely(len < tx->min_len))
		return bulk_xsk_pad(tx, xsk, desc, descs);

	for (i = 0; i < descs; i++, desc++, seg++) {
		len -= desc->len;
		seg->len = desc->len;
		seg->rest = len;
		seg->addr = xsk_buff_raw_get_dma(xsk, desc->addr);
		xsk_buff_raw_dma_sync_for_device(xsk, seg->addr, seg->len);
	}

	u64_stats_inc(&tx->stats[BULK_TX_RETAINED]);
	return descs;
}
