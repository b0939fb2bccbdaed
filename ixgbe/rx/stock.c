// SPDX-License-Identifier: GPL-2.0
/* XDP on a queue that keeps the stock Rx routines (legacy-rx, FCoE), while the
 * XDP Tx rings and the counters are ours.
 */
#include "rx/rxq.h"

/* On failure the buffer is still the caller's. */
static bool ixb_stock_forward(struct ixb_rxq *rxq, struct bpf_prog *prog,
			      struct xdp_buff *xdp, u32 act)
{
	if (act == XDP_TX)
		return ixb_rx_tx_frame(rxq, prog, xdp);

	return !ixb_rx_redirect(rxq, prog, xdp);
}

/* legacy-rx leaves no room around a frame for what forwarding stores there. */
static bool ixb_stock_lacks_room(const struct xdp_buff *xdp, u32 act)
{
	void *first = xdp->data_hard_start + sizeof(struct xdp_frame);

	if (act == XDP_REDIRECT &&
	    compat_redirect_info()->map_type == BPF_MAP_TYPE_XSKMAP)
		return false;

	return xdp->data_meta < first || xdp->data_end > xdp_data_hard_end(xdp);
}

static void ixb_stock_forward_copy(struct ixb_rxq *rxq, struct bpf_prog *prog,
				   const struct xdp_buff *xdp, u32 act)
{
	u32 meta = xdp->data - xdp->data_meta, len = xdp->data_end - xdp->data;
	struct page *page = dev_alloc_page();
	struct xdp_buff copy;

	if (unlikely(!page)) {
		ixb_rx_exception(rxq, prog, act);
		return;
	}

	xdp_init_buff(&copy, PAGE_SIZE, xdp->rxq);
	xdp_prepare_buff(&copy, page_address(page), IXB_RX_HEADROOM, len, true);
	copy.data_meta -= meta;
	memcpy(copy.data_meta, xdp->data_meta, meta + len);

	if (!ixb_stock_forward(rxq, prog, &copy, act))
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
	case XDP_REDIRECT:
		if (ixb_stock_lacks_room(xdp, act))
			ixb_stock_forward_copy(rxq, prog, xdp, act);
		else if (ixb_stock_forward(rxq, prog, xdp, act))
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
	if (ring->bulk_rx)
		ixb_rx_flush(ring->bulk_rx);
}
