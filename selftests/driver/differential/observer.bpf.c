// SPDX-License-Identifier: GPL-2.0
/* Rewrites a frame's front for action.bpf.c, and records the resulting skb. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/pkt_cls.h>
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "observer.h"

char LICENSE[] SEC("license") = "GPL";

struct observer observer;

/* libbpf finds these members in the running kernel. */
#pragma clang attribute push(__attribute__((preserve_access_index)), \
			     apply_to = record)
struct net_device {
	int ifindex;
};

struct sk_buff {
	struct net_device *dev;
	unsigned char *head, *data;
	unsigned int len, data_len, tail, end, truesize;
	__u8 pkt_type:3, ip_summed:2, csum_level:2;
};

#pragma clang attribute pop

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} next SEC(".maps");

static int move_head(struct xdp_md *ctx)
{
	struct rewrite *rewrite = &observer.rewrite;
	__u64 last = rewrite->front_len - 1;

	if (!rewrite->head)
		return 0;
	if (bpf_xdp_adjust_head(ctx, rewrite->head))
		return -1;
	barrier_var(last);
	if (last >= FRONT_MAX)
		return -1;
	return bpf_xdp_store_bytes(ctx, 0, rewrite->front, last + 1);
}

static int add_metadata(struct xdp_md *ctx)
{
	int len = observer.rewrite.meta_len;
	__u8 *meta, *data;

	if (!len)
		return 0;
	if (bpf_xdp_adjust_meta(ctx, -len))
		return -1;
	meta = (void *)(long)ctx->data_meta;
	data = (void *)(long)ctx->data;
	for (int i = 0; i < META_MAX && meta + i + 1 <= data; i++)
		meta[i] = observer.rewrite.meta[i];
	return 0;
}

SEC("xdp")
int rewrite_front(struct xdp_md *ctx)
{
	__u8 first;

	if (bpf_xdp_load_bytes(ctx, 0, &first, 1))
		return XDP_ABORTED;
	if (!(first & 1)) {
		observer.seen.runs++;
		if (move_head(ctx) || add_metadata(ctx)) {
			observer.seen.helper_failed++;
			return XDP_DROP;
		}
	}
	bpf_tail_call(ctx, &next, 0);
	return XDP_ABORTED;
}

SEC("raw_tp/xdp_exception")
int count_exception(void *ctx)
{
	__sync_fetch_and_add(&observer.exceptions, 1);
	return 0;
}

/* A tc program cannot see how an skb lies in its buffer. */
SEC("raw_tp/netif_receive_skb")
int measure_skb(struct bpf_raw_tracepoint_args *ctx)
{
	struct sk_buff *skb = (void *)ctx->args[0];
	__u32 ifindex = BPF_CORE_READ(skb, dev, ifindex);
	struct sighting *seen = &observer.seen;

	if (ifindex != observer.ifindex[0] && ifindex != observer.ifindex[1])
		return 0;
	if (BPF_CORE_READ_BITFIELD_PROBED(skb, pkt_type) == PACKET_BROADCAST)
		return 0;

	seen->headroom = BPF_CORE_READ(skb, data) - BPF_CORE_READ(skb, head) -
			 ETH_HLEN;
	seen->tailroom = BPF_CORE_READ(skb, end) - BPF_CORE_READ(skb, tail);
	seen->linear = BPF_CORE_READ(skb, len) - BPF_CORE_READ(skb, data_len) +
		       ETH_HLEN;
	seen->truesize = BPF_CORE_READ(skb, truesize);
	seen->ip_summed = BPF_CORE_READ_BITFIELD_PROBED(skb, ip_summed);
	seen->csum_level = BPF_CORE_READ_BITFIELD_PROBED(skb, csum_level);
	return 0;
}

static void capture_metadata(struct __sk_buff *skb, struct sighting *seen)
{
	__u8 *meta = (void *)(long)skb->data_meta;
	__u8 *data = (void *)(long)skb->data;

	seen->meta_len = data - meta;
	for (int i = 0; i < META_MAX && meta + i + 1 <= data; i++)
		seen->meta[i] = meta[i];
}

SEC("tc")
int capture(struct __sk_buff *skb)
{
	struct sighting *seen = &observer.seen;
	__u64 last = skb->len - 1;

	/*
	 * The stack would count a fence as dropped only after it has been seen
	 * here. A probe of the cable has a serial number, and must go on.
	 */
	if (skb->pkt_type == PACKET_BROADCAST) {
		__u32 serial = 0;

		bpf_skb_load_bytes(skb, ETH_HLEN, &serial, sizeof(serial));
		__sync_fetch_and_add(&observer.fences, 1);
		return serial ? TC_ACT_OK : TC_ACT_STOLEN;
	}

	seen->skbs++;
	seen->ifindex = skb->ifindex;
	seen->queue = skb->queue_mapping;
	seen->hash = skb->hash;
	seen->len = skb->len;
	if (skb->vlan_present)
		seen->tag = bpf_ntohs(skb->vlan_proto) << 16 | skb->vlan_tci;
	capture_metadata(skb, seen);
	barrier_var(last);
	if (last < CAPTURE_MAX)
		bpf_skb_load_bytes(skb, 0, observer.frame, last + 1);

	/* Sockets are to get it whichever device's address it bears. */
	bpf_skb_change_type(skb, PACKET_HOST);
	return TC_ACT_OK;
}
