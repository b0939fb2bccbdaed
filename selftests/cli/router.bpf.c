// SPDX-License-Identifier: GPL-2.0
/* A user's router, whose devmap the command has to fill. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_DEVMAP_HASH);
	__uint(max_entries, 8);
	__type(key, __u32);
	__type(value, struct bpf_devmap_val);
} next_hop SEC(".maps");

SEC("xdp")
int route(struct xdp_md *ctx)
{
	return bpf_redirect_map(&next_hop, ctx->ingress_ifindex, XDP_ABORTED);
}

SEC("lwt_xmit")
int on_a_route(struct __sk_buff *skb)
{
	return BPF_OK;
}

char LICENSE[] SEC("license") = "GPL";
