// SPDX-License-Identifier: GPL-2.0
/* Makes skbs of received frames, and passes them to the stack. */
#include "rx.h"

/* The frame's timestamp has been moved to rxq->stamp. Hide it from the stock
 * code, which would cut it off a second time.
 */
__cold void ixb_rx_keep_stamp(struct ixb_rxq *rxq)
{
	rxq->stamp_desc = *rxq->frame_desc;
	rxq->stamp_desc.wb.upper.status_error &=
		~cpu_to_le32(IXGBE_RXD_STAT_TSIP | IXGBE_RXDADV_STAT_TS);
	rxq->frame_desc = &rxq->stamp_desc;
}

static __cold void ixb_rx_no_skb(struct ixb_rxq *rxq)
{
	ixb_rx_count(rxq, IXB_RX_NO_SKB);
	rxq->ring->rx_stats.alloc_rx_buff_failed++;
}

static void ixb_rx_deliver(struct ixb_rxq *rxq, struct sk_buff *skb)
{
	struct ixgbe_ring *ring = rxq->ring;

	/* A queue that macvlan offload has set aside has no device yet. */
	if (unlikely(!ring->netdev)) {
		ixb_rx_count(rxq, IXB_RX_PURGED);
		dev_kfree_skb_any(skb);
		return;
	}
	if (unlikely(eth_skb_pad(skb))) {
		ixb_rx_no_skb(rxq);
		return;
	}
	if (unlikely(rxq->frame_desc == &rxq->stamp_desc))
		ixgbe_ptp_convert_to_hwtstamp(rxq->port->adapter,
					      skb_hwtstamps(skb),
					      le64_to_cpu(rxq->stamp));

	ixgbe_process_skb_fields(ring, rxq->frame_desc, skb);
	napi_gro_receive(rxq->pool.napi, skb);
}

/* Passes a copy of a frame of one buffer, which stays the caller's. */
void ixb_rx_pass_copy(struct ixb_rxq *rxq, const struct xdp_buff *xdp)
{
	u32 total = xdp->data_end - xdp->data_meta;
	u32 meta = xdp->data - xdp->data_meta;
	struct sk_buff *skb;

	skb = napi_alloc_skb(rxq->pool.napi, total);
	if (unlikely(!skb)) {
		ixb_rx_no_skb(rxq);
		return;
	}

	__skb_put_data(skb, xdp->data_meta, total);
	if (meta) {
		__skb_pull(skb, meta);
		skb_metadata_set(skb, meta);
	}
	ixb_rx_deliver(rxq, skb);
}

static struct sk_buff *ixb_rx_build_skb(struct xdp_buff *xdp)
{
	struct skb_shared_info *sinfo = xdp_get_shared_info_from_buff(xdp);
	u32 meta = xdp->data - xdp->data_meta;
	struct sk_buff *skb;
	u32 frags = 0;

	/* Building the skb clears this count, but keeps the fragments. */
	if (unlikely(xdp_buff_has_frags(xdp)))
		frags = sinfo->nr_frags;

	skb = napi_build_skb(xdp->data_hard_start, PAGE_SIZE);
	if (unlikely(!skb))
		return NULL;

	skb_mark_for_recycle(skb);
	skb_reserve(skb, xdp->data - xdp->data_hard_start);
	__skb_put(skb, xdp->data_end - xdp->data);
	if (meta)
		skb_metadata_set(skb, meta);
	if (unlikely(frags))
		xdp_update_skb_frags_info(skb, frags, sinfo->xdp_frags_size,
					  frags * PAGE_SIZE, xdp->flags);
	return skb;
}

/* Passes rxq->xdp. Returns true if its pages have gone with it. */
bool ixb_rx_pass(struct ixb_rxq *rxq)
{
	struct xdp_buff *xdp = &rxq->xdp;
	struct sk_buff *skb;

	/* A small frame would charge its socket for a whole page. */
	if (xdp->data_end - xdp->data <= READ_ONCE(rxq->port->rx_copybreak) &&
	    !xdp_buff_has_frags(xdp)) {
		ixb_rx_count(rxq, IXB_RX_COPYBREAK);
		ixb_rx_pass_copy(rxq, xdp);
		return false;
	}

	skb = ixb_rx_build_skb(xdp);
	if (unlikely(!skb)) {
		ixb_rx_no_skb(rxq);
		return false;
	}

	ixb_rx_deliver(rxq, skb);
	return true;
}
