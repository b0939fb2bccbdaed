// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>
#include <net/xdp.h>

static __maybe_unused void probe(struct net_device *netdev)
{
	xdp_set_features_flag(netdev, NETDEV_XDP_ACT_BASIC);
}
