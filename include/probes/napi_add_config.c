// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>

static __maybe_unused void probe(struct napi_struct *napi)
{
	netif_napi_add_config(napi->dev, napi, napi->poll, 0);
}
