// SPDX-License-Identifier: GPL-2.0
/* Spreads over the CPUs what RSS cannot hash: IP in QinQ, PPPoE or MPLS. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define TAG_LEN		4
#define PPPOE_LEN	8
#define LABEL_LEN	4
#define LAST_LABEL	0x100
#define MAX_HEADERS	4

struct {
	__uint(type, BPF_MAP_TYPE_CPUMAP);
	__uint(max_entries, 64);
	__type(key, __u32);
	__type(value, __u32);	/* the length of the CPU's queue */
} cpus SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} count SEC(".maps");

/* Returns the 32 bits at @offset, or 0 if the frame is too short. */
static __u32 word_at(struct xdp_md *ctx, __u32 offset)
{
	__be32 word = 0;

	bpf_xdp_load_bytes(ctx, offset, &word, sizeof(word));
	return bpf_ntohl(word);
}

/* Returns where the IP header can be, or 0. */
static __u32 find_ip(struct xdp_md *ctx)
{
	__u16 type = word_at(ctx, ETH_HLEN - sizeof(__u32));
	__u32 at = ETH_HLEN;

	for (int i = 0; i < MAX_HEADERS; i++) {
		__u32 word = word_at(ctx, at);

		if (type == ETH_P_8021Q || type == ETH_P_8021AD) {
			type = word;
			at += TAG_LEN;
		} else if (type == ETH_P_MPLS_UC) {
			type = word & LAST_LABEL ? ETH_P_IP : type;
			at += LABEL_LEN;
		}
	}
	if (type == ETH_P_PPP_SES)
		return at + PPPOE_LEN;
	return type == ETH_P_IP || type == ETH_P_IPV6 ? at : 0;
}

SEC("xdp")
int spread(struct xdp_md *ctx)
{
	__u32 *n = bpf_map_lookup_elem(&count, &(__u32){ 0 });
	__u32 at = find_ip(ctx), version = word_at(ctx, at) >> 28;
	__u32 hash = 0, words = 2;

	if (!n || !at || (version != 4 && version != 6))
		return XDP_PASS;

	if (version == 4) {
		at += __builtin_offsetof(struct iphdr, saddr);
	} else {
		at += __builtin_offsetof(struct ipv6hdr, saddr);
		words = 8;
	}

	/* A sum of both addresses keeps a flow's two directions on one CPU. */
	for (__u32 i = 0; i < words; i++)
		hash += word_at(ctx, at + 4 * i);
	hash *= 0x9e3779b1;
	return bpf_redirect_map(&cpus, (__u64)hash * *n >> 32, XDP_PASS);
}

char LICENSE[] SEC("license") = "GPL";
