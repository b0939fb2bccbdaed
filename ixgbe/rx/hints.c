// SPDX-License-Identifier: GPL-2.0
/* Rx hints: what a program can ask of the frame's descriptor. */
#include "rx/rxq.h"

#ifdef HAVE_XDP_HINTS

/* The operations belong to the device, so they are also called for buffers of
 * the stock Rx routines, which do not say where their descriptor is.
 */
static struct ixb_rxq *ixb_hint_rxq(const struct xdp_md *ctx)
{
	struct xdp_rxq_info *info = ((const struct xdp_buff *)ctx)->rxq;
	struct ixb_rxq *rxq = container_of(info, struct ixb_rxq, info);
	const struct ixgbe_ring *ring;

	/* Their buffer is on the stack, and so has no such address. */
	if ((const void *)ctx == &rxq->xdp)
		return rxq;
	if (info->mem.type != MEM_TYPE_XSK_BUFF_POOL)
		return NULL;

	ring = container_of(info, struct ixgbe_ring, xdp_rxq);
	return ring->bulk_rx_on ? ring->bulk_rx : NULL;
}

static union ixgbe_adv_rx_desc *ixb_hint_desc(const struct xdp_md *ctx,
					      netdev_features_t needs)
{
	const struct ixb_rxq *rxq = ixb_hint_rxq(ctx);

	if (!rxq || !(rxq->info.dev->features & needs))
		return NULL;

	return rxq->frame_desc;
}

static int ixb_hint_hash(const struct xdp_md *ctx, u32 *hash,
			 enum xdp_rss_hash_type *type)
{
	/* The other codes mean no hash, or a Flow Director filter's ID
	 * (7.1.5.2.2). The _EX codes, reserved there, are the stock driver's.
	 */
	static const u16 types[IXGBE_RXDADV_RSSTYPE_MASK + 1] = {
		[IXGBE_RXDADV_RSSTYPE_IPV4]	= XDP_RSS_TYPE_L3_IPV4,
		[IXGBE_RXDADV_RSSTYPE_IPV4_TCP]	= XDP_RSS_TYPE_L4_IPV4_TCP,
		[IXGBE_RXDADV_RSSTYPE_IPV4_UDP]	= XDP_RSS_TYPE_L4_IPV4_UDP,
		[IXGBE_RXDADV_RSSTYPE_IPV6]	= XDP_RSS_TYPE_L3_IPV6,
		[IXGBE_RXDADV_RSSTYPE_IPV6_TCP]	= XDP_RSS_TYPE_L4_IPV6_TCP,
		[IXGBE_RXDADV_RSSTYPE_IPV6_UDP]	= XDP_RSS_TYPE_L4_IPV6_UDP,
		[IXGBE_RXDADV_RSSTYPE_IPV6_EX]	= XDP_RSS_TYPE_L3_IPV6_EX,
		[IXGBE_RXDADV_RSSTYPE_IPV6_TCP_EX] =
			XDP_RSS_TYPE_L4_IPV6_TCP_EX,
		[IXGBE_RXDADV_RSSTYPE_IPV6_UDP_EX] =
			XDP_RSS_TYPE_L4_IPV6_UDP_EX,
	};
	union ixgbe_adv_rx_desc *desc = ixb_hint_desc(ctx, NETIF_F_RXHASH);
	u32 code;

	if (!desc)
		return -ENODATA;

	code = le16_to_cpu(desc->wb.lower.lo_dword.hs_rss.pkt_info) &
	       IXGBE_RXDADV_RSSTYPE_MASK;
	if (!types[code])
		return -ENODATA;

	*hash = le32_to_cpu(desc->wb.lower.hi_dword.rss);
	*type = types[code];
	return 0;
}

/* With RXDCTL.VME, VP says that the tag is in the descriptor (7.1.5.1). */
static int ixb_hint_vlan(const struct xdp_md *ctx, __be16 *proto, u16 *tci)
{
	union ixgbe_adv_rx_desc *desc;

	desc = ixb_hint_desc(ctx, NETIF_F_HW_VLAN_CTAG_RX);
	if (!desc || !(ixb_rx_status(desc) & IXGBE_RXD_STAT_VP))
		return -ENODATA;

	*proto = htons(ETH_P_8021Q);
	*tci = le16_to_cpu(desc->wb.upper.vlan);
	return 0;
}

/* The byte order follows the stock driver; 7.1.6.2 has the high byte first. */
static int ixb_hint_timestamp(const struct xdp_md *ctx, u64 *timestamp)
{
	const struct ixb_rxq *rxq = ixb_hint_rxq(ctx);
	struct skb_shared_hwtstamps stamps;

	if (!rxq || !ixb_rx_has_stamp(rxq, ixb_rx_status(rxq->frame_desc)))
		return -ENODATA;

	ixgbe_ptp_convert_to_hwtstamp(rxq->port->adapter, &stamps,
				      le64_to_cpu(rxq->stamp));
	*timestamp = ktime_to_ns(stamps.hwtstamp);
	return 0;
}

/* Earlier adapters latch one frame's timestamp in a register. */
static const struct xdp_metadata_ops ixb_hints = {
	.xmo_rx_hash		= ixb_hint_hash,
	.xmo_rx_vlan_tag	= ixb_hint_vlan,
};

static const struct xdp_metadata_ops ixb_hints_x550 = {
	.xmo_rx_hash		= ixb_hint_hash,
	.xmo_rx_vlan_tag	= ixb_hint_vlan,
	.xmo_rx_timestamp	= ixb_hint_timestamp,
};

#endif

void ixb_hints_init(struct ixb_port *port)
{
#ifdef HAVE_XDP_HINTS
	port->adapter->netdev->xdp_metadata_ops =
		ixb_stamp_room(port) ? &ixb_hints_x550 : &ixb_hints;
#endif
}
