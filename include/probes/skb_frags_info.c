// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>
#include <net/xdp.h>

static __maybe_unused void probe(struct sk_buff *skb)
{
	xdp_update_skb_frags_info(skb, 1, 1, 1, 0);
}
