// SPDX-License-Identifier: GPL-2.0
/* Makes skbs of received frames, and passes them to the stack. */
#include "rx/rxq.h"

/* Status that takes more than a hash and a good checksum (7.1.5.2.2). */
#define IXB_RX_EXTRAS	(IXGBE_RXD_STAT_VP | IXGBE_RXD_STAT_TSIP | \
			 IXGBE_RXDADV_STAT_TS | IXGBE_RXDADV_STAT_SECP | \
			 IXGBE_RXDADV_ERR_IPE | IXGBE_RXDADV_ERR_TCPE)

#define IXB_RSS_WITH_PORTS	(BIT(IXGBE_RXDADV_RSSTYPE_IPV4_TCP) | \
				 BIT(IXGBE_RXDADV_RSSTYPE_IPV4_UDP) | \
				 BIT(IXGBE_RXDADV_RSSTYPE_IPV6_TCP) | \
				 BIT(IXGBE_RXDADV_RSSTYPE_IPV6_UDP))

__cold void ixb_rx_no_skb(struct ixb_rxq *rxq)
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

/* Most frames bring a hash, a good checksum (7.1.6.3) and nothing else. As in
 * the stock driver, any RSS type but 0 counts as a hash.
 */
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

/* For XDP_PASS, before a frame that came in with @headroom is passed on. */
void ixb_rx_passed(struct ixb_rxq *rxq, struct xdp_buff *xdp, u32 headroom)
{
	u32 len = rxq->chained + ixb_rx_len(rxq->frame_desc);

	ixb_rx_count(rxq, IXB_RX_XDP_PASS);
	if (ixb_rx_has_stamp(rxq, ixb_rx_status(rxq->frame_desc)))
		len -= sizeof(rxq->stamp);
	if (likely(!ixb_rx_headers_moved(xdp, headroom, len)))
		return;

	/* The NIC may be writing to the original's cache line. */
	rxq->edited_desc = *rxq->frame_desc;
	rxq->frame_desc = &rxq->edited_desc;
	ixb_rxd_drop_csum(rxq->frame_desc);
}

/* Passes a copy of a socket's chunk, which stays the caller's. */
void ixb_rx_pass_copy(struct ixb_rxq *rxq, const struct xdp_buff *xdp)
{
	u32 meta = xdp->data - xdp->data_meta, len = xdp->data_end - xdp->data;
	struct sk_buff *skb;

	/* An skb that has to grow for its padding loses its metadata. */
	skb = napi_alloc_skb(rxq->napi, meta + max_t(u32, len, ETH_ZLEN));
	if (unlikely(!skb)) {
		ixb_rx_no_skb(rxq);
		return;
	}

	__skb_put_data(skb, xdp->data_meta, meta + len);
	__skb_pull(skb, meta);
	skb_metadata_set(skb, meta);
	ixb_rx_deliver_any(rxq, skb);
}

/* Makes an skb of the @size bytes at @head, where the frame lies as rxq->xdp
 * does in the memory from @origin on.
 */
static __always_inline struct sk_buff *
ixb_rx_build_skb(struct ixb_rxq *rxq, void *head, u32 size, const void *origin)
{
	const struct xdp_buff *xdp = &rxq->xdp;
	u32 meta = xdp->data - xdp->data_meta;
	struct sk_buff *skb = napi_build_skb(head, size);

	if (unlikely(!skb)) {
		ixb_rx_no_skb(rxq);
		return NULL;
	}

	skb_reserve(skb, xdp->data - origin);
	__skb_put(skb, xdp->data_end - xdp->data);
	if (unlikely(meta))
		skb_metadata_set(skb, meta);
	return skb;
}

/* Copies rxq->xdp to where it would be in a buffer of the stock driver's, so
 * that it has the same room before and behind it. Returns that buffer, or NULL
 * if the frame is not to be copied.
 */
static __always_inline void *ixb_rx_copy(struct ixb_rxq *rxq,
					 const void *origin)
{
	struct xdp_buff *xdp = &rxq->xdp;
	void *head;

	if (xdp->data_end - xdp->data > READ_ONCE(rxq->port->rx_copybreak))
		return NULL;
	if (unlikely(xdp_buff_has_frags(xdp) || xdp->data_meta < origin ||
		     xdp->data_end > origin + SKB_WITH_OVERHEAD(rxq->skb_size)))
		return NULL;

	head = bulk_pool_copy_buf(rxq->pool, rxq->skb_size);
	if (unlikely(!head))
		return NULL;

	bulk_copy_lines(head + (xdp->data_meta - origin), xdp->data_meta,
			xdp->data_end - xdp->data_meta);
	ixb_rx_count(rxq, IXB_RX_COPYBREAK);
	return head;
}

/* Lends the buffers of rxq->xdp, unless there is no skb. */
static __always_inline struct sk_buff *
ixb_rx_lend_skb(struct ixb_rxq *rxq, const struct bulk_buf *head)
{
	struct xdp_buff *xdp = &rxq->xdp;
	void *start = xdp->data_hard_start;
	struct skb_shared_info *sinfo;
	struct sk_buff *skb;

	skb = ixb_rx_build_skb(rxq, start, xdp->frame_sz, start);
	if (unlikely(!skb))
		return NULL;

	/* Building the skb has cleared the count, but kept the fragments. */
	if (unlikely(rxq->nr_frags)) {
		sinfo = xdp_get_shared_info_from_buff(xdp);
		xdp_update_skb_frags_info(skb, rxq->nr_frags,
					  sinfo->xdp_frags_size,
					  rxq->nr_frags * PAGE_SIZE,
					  xdp->flags);
	}

	ixb_rx_ref(rxq, head, 1);
	ixb_rx_lent(rxq, head);
	return skb;
}

/* Passes rxq->xdp, whose head is in @head: as a copy, or by lending its memory.
 * Returns true if its buffers have left the queue.
 */
bool ixb_rx_pass(struct ixb_rxq *rxq, const struct bulk_buf *head)
{
	void *origin = head->va - IXGBE_SKB_PAD;
	void *copy = ixb_rx_copy(rxq, origin);
	struct sk_buff *skb;

	skb = copy ? ixb_rx_build_skb(rxq, copy, rxq->skb_size, origin) :
		     ixb_rx_lend_skb(rxq, head);
	if (unlikely(!skb)) {
		if (copy)
			skb_free_frag(copy);
		return false;
	}

	ixb_rx_deliver(rxq, skb);
	return !copy;
}

/* XDP_PASS for a frame of a burst. Returns as ixb_rx_pass(). */
bool ixb_rx_pass_plain(struct ixb_rxq *rxq, const struct bulk_buf *head)
{
	struct xdp_buff *xdp = &rxq->xdp;

	if (likely(xdp->data == head->va &&
		   xdp->data_end == head->va + ixb_rx_len(rxq->frame_desc)))
		ixb_rx_count(rxq, IXB_RX_XDP_PASS);
	else
		ixb_rx_passed(rxq, xdp, rxq->pool->shape.headroom);

	return ixb_rx_pass(rxq, head);
}
