// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>
#include <net/xdp.h>

static __maybe_unused int probe(struct xdp_frame *xdpf)
{
	return xdpf->mem_type;
}
