// SPDX-License-Identifier: GPL-2.0
/* Routes IPv4 between the VLANs of one trunk, and leaves all else to the host.
 * A VLAN device takes no XDP frames, so this sets the tag itself.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define AF_INET		2
#define VLAN_IDS	4096
/* The device of VLAN N has the interface index FIRST_INDEX + N. */
#define FIRST_INDEX	10000

struct headers {
	struct ethhdr eth;
	__be16 tag;
	__be16 type;
	struct iphdr ip;
} __attribute__((__packed__));

SEC("xdp")
int vlan_router(struct xdp_md *ctx)
{
	struct headers *frame = (void *)(long)ctx->data;
	struct bpf_fib_lookup route = { .family = AF_INET };
	__u32 vlan, check;

	if ((void *)(frame + 1) > (void *)(long)ctx->data_end ||
	    frame->eth.h_proto != bpf_htons(ETH_P_8021Q) ||
	    (frame->eth.h_dest[0] & 1) || frame->type != bpf_htons(ETH_P_IP) ||
	    frame->ip.ihl != 5 || frame->ip.ttl <= 1)
		return XDP_PASS;

	route.ifindex = FIRST_INDEX + bpf_ntohs(frame->tag) % VLAN_IDS;
	route.tot_len = bpf_ntohs(frame->ip.tot_len);
	route.ipv4_src = frame->ip.saddr;
	route.ipv4_dst = frame->ip.daddr;
	if (bpf_fib_lookup(ctx, &route, sizeof(route), 0))
		return XDP_PASS;

	vlan = route.ifindex - FIRST_INDEX;
	if (vlan >= VLAN_IDS)
		return XDP_PASS;

	__builtin_memcpy(frame->eth.h_dest, route.dmac, ETH_ALEN);
	__builtin_memcpy(frame->eth.h_source, route.smac, ETH_ALEN);
	frame->tag = bpf_htons(vlan);
	frame->ip.ttl--;
	check = bpf_ntohs(frame->ip.check) + 0x100;
	frame->ip.check = bpf_htons(check + (check >= 0xffff));

	/* On a bond, the frame leaves by the port that the bond picks. */
	return XDP_TX;
}

char LICENSE[] SEC("license") = "GPL";
