// SPDX-License-Identifier: GPL-2.0
/* Makes skbs of received frames, and passes them to the stack. */
#include "rx.h"

/* Status that takes more than a hash and a good checksum to pass on. */
#define IXB_RX_EXTRAS	(IXGBE_RXD_STAT_VP | IXGBE_RXD_STAT_TSIP | \
			 IXGBE_RXDADV_STAT_TS | IXGBE_RXDADV_STAT_SECP | \
			 IXGBE_RXDADV_ERR_IPE | IXGBE_RXDADV_ERR_TCPE)

#define IXB_RSS_WITH_PORTS	(BIT(IXGBE_RXDADV_RSSTYPE_IPV4_TCP) | \
				 BIT(IXGBE_RXDADV_RSSTYPE_IPV4_UDP) | \
				 BIT(IXGBE_RXDADV_RSSTYPE_IPV6_TCP) | \
				 BIT(IXGBE_RXDADV_RSSTYPE_IPV6_UDP))

static __cold void ixb_rx_no_skb(struct ixb_rxq *rxq)
{
	ixb_rx_count(rxq, IXB_RX_NO_SKB);
	rxq->ring->rx_stats.alloc_rx_buff_failed++;
}

/* Leaves every offload to the stock driver. */
static noinline void ixb_rx_deliver_any(struct ixb_rxq *rxq,
					struct sk_buff *skb)
{
	union ixgbe_adv_rx_desc desc = *rxq->frame_desc;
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

	/* The stock code would cut the timestamp off a second time. */
	if (ixb_rx_has_stamp(rxq, ixb_rx_status(&desc))) {
		desc.wb.upper.status_error &=
			~cpu_to_le32(IXGBE_RXD_STAT_TSIP |
				     IXGBE_RXDADV_STAT_TS);
		ixgbe_ptp_convert_to_hwtstamp(rxq->port->adapter,
					      skb_hwtstamps(skb),
					      le64_to_cpu(rxq->stamp));
	}

	ixgbe_process_skb_fields(ring, &desc, skb);
	napi_gro_receive(rxq->napi, skb);
}

/* Most frames bring a hash, a good checksum and nothing else. */
static __always_inline void ixb_rx_deliver(struct ixb_rxq *rxq,
					   struct sk_buff *skb)
{
	const union ixgbe_adv_rx_desc *desc = rxq->frame_desc;
	u32 info = le16_to_cpu(desc->wb.lower.lo_dword.hs_rss.pkt_info);
	u32 rss = info & IXGBE_RXDADV_RSSTYPE_MASK;
	struct net_device *netdev = rxq->info.dev;
	u32 status = ixb_rx_status(desc);

	if (unlikely((status & IXB_RX_EXTRAS) ||
		     (info & IXGBE_RXDADV_PKTTYPE_VXLAN) ||
		     skb->len < ETH_ZLEN || rxq->ring->netdev != netdev))
		return ixb_rx_deliver_any(rxq, skb);

	if (rss && (netdev->features & NETIF_F_RXHASH))
		__skb_set_hash(skb, le32_to_cpu(desc->wb.lower.hi_dword.rss),
			       false, IXB_RSS_WITH_PORTS & BIT(rss));
	if ((status & IXGBE_RXD_STAT_L4CS) &&
	    (netdev->features & NETIF_F_RXCSUM))
		skb->ip_summed = CHECKSUM_UNNECESSARY;

	skb_record_rx_queue(skb, rxq->info.queue_index);
	skb->protocol = eth_type_trans(skb, netdev);
	napi_gro_receive(rxq->napi, skb);
}

/* @skb holds the frame's metadata and then its data. */
static void ixb_rx_pull_meta(struct sk_buff *skb, const struct xdp_buff *xdp)
{
	u32 meta = xdp->data - xdp->data_meta;

	if (unlikely(meta)) {
		__skb_pull(skb, meta);
		skb_metadata_set(skb, meta);
	}
}

/* Passes a copy of a socket's chunk, which stays the caller's. */
void ixb_rx_pass_copy(struct ixb_rxq *rxq, const struct xdp_buff *xdp)
{
	u32 total = xdp->data_end - xdp->data_meta;
	struct sk_buff *skb = napi_alloc_skb(rxq->napi, total);

	if (unlikely(!skb)) {
		ixb_rx_no_skb(rxq);
		return;
	}

	__skb_put_data(skb, xdp->data_meta, total);
	ixb_rx_pull_meta(skb, xdp);
	ixb_rx_deliver_any(rxq, skb);
}

/* An skb with room for @len bytes, in a fragment of one of the pool's pages.
 * Unlike napi_alloc_skb()'s pages, those are not cleared for each use.
 */
static __always_inline struct sk_buff *ixb_rx_frag_skb(struct ixb_rxq *rxq,
						       u32 len)
{
	const u32 headroom = NET_SKB_PAD + NET_IP_ALIGN;
	struct sk_buff *skb;
	struct page *page;
	u32 size;

	size = SKB_DATA_ALIGN(headroom + len) +
	       SKB_DATA_ALIGN(sizeof(struct skb_shared_info));
	page = page_pool_dev_alloc_frag(rxq->pool.pp, &rxq->frag_offset, size);
	if (unlikely(!page))
		return NULL;

	skb = napi_build_skb(page_address(page) + rxq->frag_offset, size);
	if (unlikely(!skb)) {
		page_pool_recycle_direct(rxq->pool.pp, page);
		return NULL;
	}

	skb_mark_for_recycle(skb);
	skb_reserve(skb, headroom);
	return skb;
}

static __always_inline struct sk_buff *ixb_rx_small_skb(struct ixb_rxq *rxq)
{
	const struct xdp_buff *xdp = &rxq->xdp;
	u32 total = xdp->data_end - xdp->data_meta;
	u32 room = ALIGN(total, BULK_COPY_ALIGN);
	struct sk_buff *skb;

	/* One unread fragment would hold a whole page of bounce slots. */
	if (COMPAT_POOL_FRAGS && rxq->port->bdev.mode != BULK_DMA_BOUNCE)
		skb = ixb_rx_frag_skb(rxq, room);
	else
		skb = napi_alloc_skb(rxq->napi, room);

	if (likely(skb)) {
		bulk_copy_lines(__skb_put(skb, total), xdp->data_meta, total);
		ixb_rx_pull_meta(skb, xdp);
	}
	return skb;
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
	u32 limit = READ_ONCE(rxq->port->rx_copybreak);
	struct xdp_buff *xdp = &rxq->xdp;
	struct sk_buff *skb;
	bool copy;

	/* A small frame would charge its socket for a whole page. */
	copy = xdp->data_end - xdp->data <= limit && !xdp_buff_has_frags(xdp);
	if (copy) {
		ixb_rx_count(rxq, IXB_RX_COPYBREAK);
		skb = ixb_rx_small_skb(rxq);
	} else {
		skb = ixb_rx_build_skb(xdp);
	}

	if (unlikely(!skb)) {
		ixb_rx_no_skb(rxq);
		return false;
	}

	ixb_rx_deliver(rxq, skb);
	return !copy;
}
