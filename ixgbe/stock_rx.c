// SPDX-License-Identifier: GPL-2.0
/* XDP on a queue that keeps the stock Rx routines (legacy-rx, FCoE), while the
 * XDP Tx rings and the counters are ours.
 */
#include "rx.h"

int ixb_stock_xmit(struct ixgbe_ring *ring, struct xdp_frame *xdpf)
{
	return ixb_tx_frames(ring->bulk_tx, &xdpf, 1, false) ?
	       IXGBE_XDP_TX : IXGBE_XDP_CONSUMED;
}

void ixb_stock_flush(struct ixgbe_ring *ring)
{
	ixb_tx_frames(ring->bulk_tx, NULL, 0, true);
}

void ixb_stock_verdict(struct ixgbe_ring *ring, u32 act, int result)
{
	static const u8 counter[][2] = {
		[XDP_ABORTED]	= { IXB_RX_XDP_ABORTED, IXB_RX_XDP_ABORTED },
		[XDP_DROP]	= { IXB_RX_XDP_DROP, IXB_RX_XDP_DROP },
		[XDP_PASS]	= { IXB_RX_XDP_PASS, IXB_RX_XDP_PASS },
		[XDP_TX]	= { IXB_RX_XDP_TX, IXB_RX_XDP_TX_FAILED },
		[XDP_REDIRECT]	= { IXB_RX_XDP_REDIRECT,
				    IXB_RX_XDP_REDIRECT_FAILED },
	};
	bool dropped = result == IXGBE_XDP_CONSUMED;

	if (ring->bulk_rx)
		ixb_rx_count(ring->bulk_rx, act < ARRAY_SIZE(counter) ?
			     counter[act][dropped] : IXB_RX_XDP_INVALID);
}
