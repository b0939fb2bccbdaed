// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>
#include <net/netdev_queues.h>

static __maybe_unused bool probe(struct net_device *netdev)
{
	return netdev->stat_ops->get_base_stats;
}
