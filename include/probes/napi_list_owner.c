// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>

static __maybe_unused int probe(struct napi_struct *napi)
{
	return napi->list_owner;
}
