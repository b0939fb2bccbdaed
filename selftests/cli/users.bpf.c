// SPDX-License-Identifier: GPL-2.0
/* Programs such as a user of the command has. None redirects by a devmap. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define SLOW_ROUNDS	3000

struct {
	__uint(type, BPF_MAP_TYPE_XSKMAP);
	__uint(max_entries, 64);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
	__type(key, __u32);
	__type(value, __u32);
} sockets SEC(".maps");

__u32 ifindex;

SEC("xdp")
int pass(struct xdp_md *ctx)
{
	return XDP_PASS;
}

/* A section that only older loaders take for XDP */
SEC("half")
int halve(struct xdp_md *ctx)
{
	return bpf_get_prandom_u32() & 1 ? XDP_TX : XDP_DROP;
}

SEC("xdp")
int slow(struct xdp_md *ctx)
{
	for (int i = 0; i < SLOW_ROUNDS; i++)
		bpf_get_prandom_u32();
	return XDP_DROP;
}

SEC("xdp")
int by_index(struct xdp_md *ctx)
{
	return bpf_redirect(ifindex, 0);
}

SEC("xdp")
int to_socket(struct xdp_md *ctx)
{
	return bpf_redirect_map(&sockets, ctx->rx_queue_index, XDP_DROP);
}

SEC("xdp")
int unsafe(struct xdp_md *ctx)
{
	return *(__u8 *)(long)ctx->data;
}

SEC("xdp/devmap")
int egress(struct xdp_md *ctx)
{
	return XDP_PASS;
}

SEC("tc")
int classify(struct __sk_buff *skb)
{
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
