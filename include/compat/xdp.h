/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _BULK_COMPAT_XDP_H_
#define _BULK_COMPAT_XDP_H_

#include <linux/filter.h>
#include <linux/netdevice.h>
#include <net/xdp.h>

static inline u32 compat_frame_mem_type(const struct xdp_frame *xdpf)
{
#ifdef HAVE_FRAME_MEM_TYPE
	return xdpf->mem_type;
#else
	return xdpf->mem.type;
#endif
}

/* Where a program has left the target of its XDP_REDIRECT. */
static inline struct bpf_redirect_info *compat_redirect_info(void)
{
#ifdef HAVE_BPF_NET_CTX
	return bpf_net_ctx_get_ri();
#else
	return this_cpu_ptr(&bpf_redirect_info);
#endif
}

/* Would the core queue a frame for @dev, with or without @frags? */
static inline bool compat_xdp_is_target(const struct net_device *dev,
					bool frags)
{
#ifdef HAVE_XDP_FEATURES
	return (dev->xdp_features & NETDEV_XDP_ACT_NDO_XMIT) &&
	       (!frags || (dev->xdp_features & NETDEV_XDP_ACT_NDO_XMIT_SG));
#else
	return dev->netdev_ops->ndo_xdp_xmit;
#endif
}

#ifndef HAVE_SKB_FRAGS_INFO
static inline void xdp_update_skb_frags_info(struct sk_buff *skb, u8 nr_frags,
					     u32 size, u32 truesize, u32 flags)
{
	xdp_update_skb_shared_info(skb, nr_frags, size, truesize,
				   flags & XDP_FLAGS_FRAGS_PF_MEMALLOC);
}
#endif

#ifndef HAVE_XDP_FEATURES
enum {
	NETDEV_XDP_ACT_BASIC,
	NETDEV_XDP_ACT_REDIRECT,
	NETDEV_XDP_ACT_NDO_XMIT,
	NETDEV_XDP_ACT_XSK_ZEROCOPY,
	NETDEV_XDP_ACT_RX_SG,
	NETDEV_XDP_ACT_NDO_XMIT_SG,
};

static inline void xdp_set_features_flag(struct net_device *netdev, u32 val)
{
}
#endif

#endif
