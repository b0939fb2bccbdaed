// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>
#include <net/page_pool/types.h>

static __maybe_unused void probe(netmem_ref *netmems)
{
	page_pool_put_netmem_bulk(netmems, 1);
}
