// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>
#include <net/xdp.h>

static __maybe_unused bool probe(struct xdp_metadata_ops *ops)
{
	return ops->xmo_rx_hash && ops->xmo_rx_vlan_tag;
}
