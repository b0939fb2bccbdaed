// SPDX-License-Identifier: GPL-2.0
#include <net/xdp_sock_drv.h>

static __maybe_unused void probe(struct xdp_buff *xdp)
{
	xsk_buff_dma_sync_for_cpu(xdp);
}
