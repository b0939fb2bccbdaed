// SPDX-License-Identifier: GPL-2.0
/* Copies a frame of a socket's queue into pages of the pool, as rxq->xdp.
 *
 * That is for a frame that is not in one chunk. The kernel could chain chunks,
 * but keeps the table of them in the first, and a program's helpers trust that
 * table. The socket's owner could then write anywhere in the kernel.
 */
#include "xsk/xsk.h"

#define IXB_PAGE_ROOM	(SKB_WITH_OVERHEAD(PAGE_SIZE) - IXB_RX_HEADROOM)

/**
 * struct ixb_reader - a position in a frame that is in the ring
 * @desc: the descriptor
 * @offset: bytes of its buffer that have been read
 */
struct ixb_reader {
	u32 desc;
	u32 offset;
};

/* Takes a page for the next @len bytes. Returns false for want of memory. */
static bool ixb_copy_page(struct ixb_rxq *rxq, struct ixb_reader *at,
			  struct bulk_buf *buf, u32 len)
{
	u32 n, left;

	if (!bulk_pool_alloc(rxq->pool, buf, IXB_RX_GFP))
		return false;

	for (void *to = buf->va; len; to += n, len -= n) {
		left = ixb_rx_len(&rxq->desc[at->desc]) - at->offset;
		n = min(len, left);
		memcpy(to, ixb_rx_data(rxq, at->desc) + at->offset, n);
		at->offset += n;
		if (n == left)
			*at = (struct ixb_reader){
				bulk_ring_add(at->desc, 1, rxq->count)
			};
	}
	return true;
}

/* Returns false, and keeps no page, for want of memory. */
static bool ixb_copy_frame(struct ixb_rxq *rxq, struct bulk_buf *head, u32 len)
{
	struct ixb_reader at = { rxq->next };
	u32 n = min_t(u32, len, IXB_PAGE_ROOM), done = 0;
	struct skb_shared_info *sinfo;
	struct bulk_buf frag;

	if (!ixb_copy_page(rxq, &at, head, n))
		return false;

	ixb_rx_prepare(rxq, head, IXB_RX_HEADROOM, n);
	sinfo = ixb_frags_info(rxq);
	for (len -= n; done < len; done += n) {
		n = min_t(u32, len - done, IXB_PAGE_ROOM);
		if (!ixb_copy_page(rxq, &at, &frag, n)) {
			ixb_frags_end(rxq, false);
			ixb_rx_release(rxq, head);
			return false;
		}
		ixb_frags_set(rxq, sinfo, rxq->nr_frags, &frag, n);
		ixb_frags_count(rxq, sinfo, rxq->nr_frags + 1, done + n);
	}
	return true;
}

/* Gives the first @len bytes in the ring's next *@descs descriptors to the
 * program. If it takes those off the ring, it sets *@descs to 0.
 */
void ixb_xsk_copy_and_run(struct ixb_rxq *rxq, struct bpf_prog *prog, u32 len,
			  u32 *descs)
{
	u32 pages = !prog || prog->aux->xdp_has_frags ? 1 + IXB_RX_FRAGS : 1;
	struct bulk_buf head;

	if (len > pages * IXB_PAGE_ROOM)
		return ixb_rx_count(rxq, IXB_RX_TOO_LONG);
	if (!ixb_copy_frame(rxq, &head, len))
		return ixb_rx_no_skb(rxq);

	/* These may be the only chunks that the socket can get the frame in. */
	ixb_xsk_release(rxq, *descs);
	*descs = 0;

	ixb_rx_count(rxq, IXB_RX_XSK_COPIED);
	if (!ixb_rx_frame(rxq, prog, &head))
		ixb_rx_release(rxq, &head);
}
