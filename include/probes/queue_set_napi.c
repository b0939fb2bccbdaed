// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>

static __maybe_unused void probe(struct napi_struct *napi)
{
	netif_queue_set_napi(napi->dev, 0, NETDEV_QUEUE_TYPE_RX, napi);
	netif_napi_set_irq(napi, 0);
}
