// SPDX-License-Identifier: GPL-2.0
/* A program for a devmap's entry. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "egress.h"

char LICENSE[] SEC("license") = "GPL";

struct egress egress;

SEC("xdp/devmap")
int filter(struct xdp_md *ctx)
{
	if (egress.tail && bpf_xdp_adjust_tail(ctx, egress.tail))
		return XDP_ABORTED;
	return egress.verdict;
}
