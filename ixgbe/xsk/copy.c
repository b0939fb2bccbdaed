// SPDX-License-Identifier: GPL-2.0
/* Copies a frame of a socket's queue into pages of the pool, as rxq->xdp.
 *
 * That is for a frame that is not in one chunk. The kernel could chain chunks,
 * but keeps the table of them in the first, and a program's helpers trust that
 * table. The socket's owner could then write anywhere in the kernel.
 */
#include "rx/redirect.h"
#include "xsk/xsk.h"

#define IXB_FRAG_ROOM	(SKB_WITH_OVERHEAD(PAGE_SIZE) - IXB_RX_HEADROOM)

static bool ixb_copy_begin(struct ixb_rxq *rxq, struct bulk_buf *head,
			   u32 headroom)
{
	if (!bulk_pool_alloc(&rxq->pool, head, IXB_RX_GFP))
		return false;

	xdp_prepare_buff(&rxq->xdp, head->va, headroom, 0, true);
	return true;
}

/* Returns the last fragment if that has room, or else a new one or NULL. */
static skb_frag_t *ixb_copy_frag(struct ixb_rxq *rxq,
				 struct skb_shared_info *sinfo)
{
	struct bulk_buf buf;
	struct page *page;

	if (!xdp_buff_has_frags(&rxq->xdp)) {
		xdp_buff_set_frags_flag(&rxq->xdp);
		sinfo->nr_frags = 0;
		sinfo->xdp_frags_size = 0;
	}
	if (sinfo->xdp_frags_size < sinfo->nr_frags * IXB_FRAG_ROOM)
		return &sinfo->frags[sinfo->nr_frags - 1];

	if (sinfo->nr_frags == MAX_SKB_FRAGS ||
	    !bulk_pool_alloc(&rxq->pool, &buf, IXB_RX_GFP))
		return NULL;

	page = virt_to_page(buf.va);
	if (page_is_pfmemalloc(page))
		xdp_buff_set_frag_pfmemalloc(&rxq->xdp);
	skb_frag_fill_page_desc(&sinfo->frags[sinfo->nr_frags], page,
				IXB_RX_HEADROOM, 0);
	return &sinfo->frags[sinfo->nr_frags++];
}

static bool ixb_copy_append(struct ixb_rxq *rxq, const void *data, u32 len)
{
	struct xdp_buff *xdp = &rxq->xdp;
	struct skb_shared_info *sinfo = xdp_get_shared_info_from_buff(xdp);
	u32 n = min_t(u32, len, xdp_data_hard_end(xdp) - xdp->data_end);

	memcpy(xdp->data_end, data, n);
	xdp->data_end += n;

	for (data += n, len -= n; len; data += n, len -= n) {
		skb_frag_t *frag = ixb_copy_frag(rxq, sinfo);

		if (!frag)
			return false;

		n = min_t(u32, len, IXB_FRAG_ROOM - skb_frag_size(frag));
		memcpy(skb_frag_address(frag) + skb_frag_size(frag), data, n);
		skb_frag_size_add(frag, n);
		sinfo->xdp_frags_size += n;
	}
	return true;
}

/* Gives the first @len bytes in the ring's next *@descs descriptors to the
 * program. If it takes those off the ring, it sets *@descs to 0.
 */
void ixb_xsk_copy_and_run(struct ixb_rxq *rxq, struct bpf_prog *prog, u32 len,
			  u32 *descs)
{
	struct bulk_buf head;
	u32 n, i = rxq->next;
	bool whole = true;

	if (len > IXB_FRAG_ROOM && prog && !prog->aux->xdp_has_frags) {
		ixb_rx_count(rxq, IXB_RX_TOO_LONG);
		return;
	}
	if (!ixb_copy_begin(rxq, &head, IXB_RX_HEADROOM)) {
		ixb_rx_no_skb(rxq);
		return;
	}

	for (; len && whole; len -= n, i = bulk_ring_add(i, 1, rxq->count)) {
		n = min(len, ixb_rx_len(&rxq->desc[i]));
		whole = ixb_copy_append(rxq, ixb_rx_data(rxq, i), n);
	}

	/* These may be the only chunks that the socket can get the frame in. */
	ixb_xsk_release(rxq, *descs);
	*descs = 0;

	ixb_rx_count(rxq, IXB_RX_XSK_COPIED);
	if (whole) {
		ixb_rx_act_on_copy(rxq, prog, &head,
				   ixb_xsk_act(prog, &rxq->xdp));
	} else {
		ixb_rx_no_skb(rxq);
		ixb_rx_discard(rxq, &head);
	}
}
