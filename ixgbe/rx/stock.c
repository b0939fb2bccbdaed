// SPDX-License-Identifier: GPL-2.0
/* XDP on a queue that keeps the stock Rx routines (legacy-rx, FCoE), while the
 * XDP Tx rings and the counters are ours.
 */
#include "rx/rxq.h"

/* legacy-rx leaves no room around a frame for what a redirect stores there. */
static bool ixb_stock_lacks_room(const struct xdp_buff *xdp)
{
	void *first = xdp->data_hard_start + sizeof(struct xdp_frame);

	if (compat_redirect_info()->map_type == BPF_MAP_TYPE_XSKMAP)
		return false;

	return xdp->data_meta < first || xdp->data_end > xdp_data_hard_end(xdp);
}

static void ixb_stock_redirect_copy(struct ixb_rxq *rxq, struct bpf_prog *prog,
				    const struct xdp_buff *xdp)
{
	u32 meta = xdp->data - xdp->data_meta, len = xdp->data_end - xdp->data;
	struct page *page = dev_alloc_page();
	struct xdp_buff copy;

	if (unlikely(!page)) {
		ixb_rx_exception(rxq, prog, XDP_REDIRECT);
		return;
	}

	xdp_init_buff(&copy, PAGE_SIZE, xdp->rxq);
	xdp_prepare_buff(&copy, page_address(page), IXB_RX_HEADROOM, len, true);
	copy.data_meta -= meta;
	memcpy(copy.data_meta, xdp->data_meta, meta + len);

	if (ixb_rx_redirect(rxq, prog, &copy))
		put_page(page);
}

/* Carries out a verdict. Returns what became of the stock routines' buffer. */
int ixb_stock_verdict(struct ixgbe_ring *ring, struct bpf_prog *prog,
		      struct xdp_buff *xdp, u32 act)
{
	struct ixb_rxq *rxq = ring->bulk_rx;
	union ixgbe_adv_rx_desc *desc;

	switch (act) {
	case XDP_PASS:
		ixb_rx_count(rxq, IXB_RX_XDP_PASS);
		desc = IXGBE_RX_DESC(ring, ring->next_to_clean);
		if (ixb_rx_headers_moved(xdp, ring->rx_offset,
					 ixb_rx_len(desc)))
			ixb_rxd_drop_csum(desc);
		return IXGBE_XDP_PASS;
	case XDP_TX:
		ixb_rx_tx_copy(rxq, prog, xdp);
		break;
	case XDP_REDIRECT:
		if (ixb_stock_lacks_room(xdp))
			ixb_stock_redirect_copy(rxq, prog, xdp);
		else if (!ixb_rx_redirect(rxq, prog, xdp))
			return IXGBE_XDP_REDIR;
		break;
	case XDP_DROP:
		ixb_rx_count(rxq, IXB_RX_XDP_DROP);
		break;
	default:
		ixb_rx_exception(rxq, prog, act);
		break;
	}

	return IXGBE_XDP_CONSUMED;
}

/* Ends a poll of the stock routines. */
void ixb_stock_flush(struct ixgbe_ring *ring)
{
	struct ixb_rxq *rxq = ring->bulk_rx;

	if (!rxq)
		return;

	ixb_rx_flush(rxq);
	if (unlikely(bulk_pool_wants_trim(rxq->pool)))
		bulk_pool_trim(rxq->pool);
}
