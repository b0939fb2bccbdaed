// SPDX-License-Identifier: GPL-2.0
/* The benchmark's XDP programs. Most only return a verdict. */
#include <stdbool.h>
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "globals.h"

#define MAP(kind, entries, value) {		\
	__uint(type, BPF_MAP_TYPE_##kind);	\
	__uint(max_entries, entries);		\
	__uint(key_size, sizeof(__u32));	\
	__uint(value_size, sizeof(value));	\
}

struct MAP(DEVMAP, 1, __u32) devices SEC(".maps");
/* Programs with and without frags cannot share a devmap. */
struct MAP(DEVMAP, 1, __u32) jumbo_devices SEC(".maps");
struct MAP(DEVMAP, 1, struct bpf_devmap_val) filtered SEC(".maps");
struct MAP(DEVMAP, 2, __u32) both_ports SEC(".maps");
struct MAP(CPUMAP, 1, __u32) cpus SEC(".maps");
struct MAP(XSKMAP, 1, __u32) sockets SEC(".maps");

struct bench_globals globals;

/* The loader sets it. */
__u32 egress_ifindex SEC(".rodata.egress") = 0xffffffff;

SEC("xdp")
int drop(struct xdp_md *ctx)
{
	return XDP_DROP;
}

SEC("xdp")
int tx(struct xdp_md *ctx)
{
	return XDP_TX;
}

SEC("xdp")
int to_device(struct xdp_md *ctx)
{
	return bpf_redirect_map(&devices, 0, 0);
}

SEC("xdp")
int pass(struct xdp_md *ctx)
{
	return XDP_PASS;
}

SEC("xdp")
int pass_some(struct xdp_md *ctx)
{
	if (++globals.seen & globals.pass_mask)
		return bpf_redirect_map(&devices, 0, 0);
	return XDP_PASS;
}

SEC("xdp.frags")
int to_jumbo_device(struct xdp_md *ctx)
{
	return bpf_redirect_map(&jumbo_devices, 0, 0);
}

SEC("xdp")
int to_filtered(struct xdp_md *ctx)
{
	return bpf_redirect_map(&filtered, 0, 0);
}

SEC("xdp/devmap")
int egress_pass(struct xdp_md *ctx)
{
	return XDP_PASS;
}

SEC("xdp")
int to_both_ports(struct xdp_md *ctx)
{
	return bpf_redirect_map(&both_ports, 0, BPF_F_BROADCAST);
}

/* (from, to, sent, drops, error) */
SEC("raw_tp/xdp_devmap_xmit")
int probe(struct bpf_raw_tracepoint_args *ctx)
{
	globals.traced += (__u32)ctx->args[2];
	return 0;
}

SEC("xdp")
int to_ifindex(struct xdp_md *ctx)
{
	return bpf_redirect(egress_ifindex, 0);
}

SEC("xdp")
int to_cpu(struct xdp_md *ctx)
{
	return bpf_redirect_map(&cpus, 0, 0);
}

SEC("xdp")
int to_socket(struct xdp_md *ctx)
{
	return bpf_redirect_map(&sockets, 0, 0);
}

/* What a router does: replace the MAC addresses and lower the TTL. */
static __always_inline bool route(struct xdp_md *ctx)
{
	struct ethhdr *eth = (void *)(long)ctx->data;
	struct iphdr *ip = (void *)(eth + 1);
	__u8 source[ETH_ALEN];
	__u32 check;

	if ((void *)(ip + 1) > (void *)(long)ctx->data_end ||
	    eth->h_proto != bpf_htons(ETH_P_IP) || ip->ttl <= 1)
		return false;

	__builtin_memcpy(source, eth->h_source, ETH_ALEN);
	__builtin_memcpy(eth->h_source, eth->h_dest, ETH_ALEN);
	__builtin_memcpy(eth->h_dest, source, ETH_ALEN);
	check = ip->check + bpf_htons(0x0100);
	ip->check = check + (check >= 0xffff);
	ip->ttl--;
	return true;
}

SEC("xdp")
int rewrite(struct xdp_md *ctx)
{
	return route(ctx) ? XDP_TX : XDP_ABORTED;
}

SEC("xdp")
int rewrite_to_dev(struct xdp_md *ctx)
{
	return route(ctx) ? bpf_redirect_map(&devices, 0, 0) : XDP_ABORTED;
}

char _license[] SEC("license") = "GPL";
