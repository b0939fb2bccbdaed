// SPDX-License-Identifier: GPL-2.0
/* Redirects in each way that can lead to a port, and filters at the egress. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "egress.h"

char LICENSE[] SEC("license") = "GPL";

struct egress egress;

#define DEVICE_MAP(kind) {			\
	__uint(type, kind);			\
	__uint(max_entries, 2);			\
	__type(key, __u32);			\
	__type(value, struct bpf_devmap_val);	\
}

struct DEVICE_MAP(BPF_MAP_TYPE_DEVMAP) devices SEC(".maps");
struct DEVICE_MAP(BPF_MAP_TYPE_DEVMAP_HASH) hashed SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} next SEC(".maps");

SEC("xdp")
int steer(struct xdp_md *ctx)
{
	__u32 turn = __sync_fetch_and_add(&egress.seen, 1) % EGRESS_TURNS;
	__u32 key = egress.turn[turn].key;

	switch (egress.turn[turn].way) {
	case BY_DEVMAP:
		return bpf_redirect_map(&devices, key, 0);
	case BY_DEVMAP_HASH:
		return bpf_redirect_map(&hashed, key, 0);
	case BY_IFINDEX:
		return bpf_redirect(key, 0);
	case BY_BROADCAST:
		return bpf_redirect_map(&devices, key, BPF_F_BROADCAST);
	default:
		return XDP_REDIRECT;
	}
}

/* The program that is attached then has none of the devmaps. */
SEC("xdp")
int tail_call(struct xdp_md *ctx)
{
	bpf_tail_call(ctx, &next, 0);
	return XDP_ABORTED;
}

SEC("xdp/devmap")
int filter(struct xdp_md *ctx)
{
	__sync_fetch_and_add(&egress.filtered, 1);
	if (egress.tail && bpf_xdp_adjust_tail(ctx, egress.tail))
		return XDP_ABORTED;
	return egress.verdict;
}
