// SPDX-License-Identifier: GPL-2.0
/* The XDP program of most tests. User space steers it through its globals. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "action.h"

char LICENSE[] SEC("license") = "GPL";

struct action bss;

struct {
	__uint(type, BPF_MAP_TYPE_DEVMAP);
	__uint(max_entries, 4);
	__type(key, __u32);
	__type(value, struct bpf_devmap_val);
} devices SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_CPUMAP);
	__type(key, __u32);
	__type(value, struct bpf_cpumap_val);
} cpus SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_XSKMAP);
	__uint(max_entries, SEEN_QUEUES);
	__type(key, __u32);
	__type(value, __u32);
} sockets SEC(".maps");

static int add_metadata(struct xdp_md *ctx)
{
	__u32 *meta;

	if (bpf_xdp_adjust_meta(ctx, -(int)sizeof(*meta)))
		return -1;
	meta = (void *)(long)ctx->data_meta;
	if ((void *)(meta + 1) > (void *)(long)ctx->data)
		return -1;
	*meta = bss.meta;
	return 0;
}

static int edit(struct xdp_md *ctx)
{
	__u32 last = bpf_xdp_get_buff_len(ctx) - 1;
	__u8 byte;

	if (bpf_xdp_load_bytes(ctx, last, &byte, 1))
		return -1;
	byte = ~byte;
	if (bpf_xdp_store_bytes(ctx, last, &byte, 1))
		return -1;
	byte = EDIT_MARK;
	return bpf_xdp_store_bytes(ctx, EDIT_OFFSET, &byte, 1);
}

static int rewrite(struct xdp_md *ctx, struct ethhdr *eth)
{
	if (bss.head && (bpf_xdp_adjust_head(ctx, bss.head) ||
			 bpf_xdp_store_bytes(ctx, 0, eth, sizeof(*eth))))
		return -1;
	if (bss.tail && bpf_xdp_adjust_tail(ctx, bss.tail))
		return -1;
	if (bss.meta && add_metadata(ctx))
		return -1;
	return bss.edit ? edit(ctx) : 0;
}

static int redirect(struct xdp_md *ctx)
{
	switch (bss.target) {
	case TARGET_DEVMAP:
		return bpf_redirect_map(&devices, bss.key, 0);
	case TARGET_BROADCAST:
		return bpf_redirect_map(&devices, 0, BPF_F_BROADCAST);
	case TARGET_CPUMAP:
		return bpf_redirect_map(&cpus, bss.key, 0);
	case TARGET_SOCKET:
		return bpf_redirect_map(&sockets, ctx->rx_queue_index,
					XDP_PASS);
	default:
		return bpf_redirect(bss.key, 0);
	}
}

/* Returns the number of frames seen before this one. */
static __u64 count(struct xdp_md *ctx)
{
	__u64 linear = (void *)(long)ctx->data_end - (void *)(long)ctx->data;
	__u64 len = bpf_xdp_get_buff_len(ctx);

	__sync_fetch_and_add(&bss.bytes, len);
	if (len > linear)
		__sync_fetch_and_add(&bss.fragmented, 1);
	__sync_fetch_and_add(&bss.queue_seen[ctx->rx_queue_index % SEEN_QUEUES],
			     1);
	return __sync_fetch_and_add(&bss.seen, 1);
}

SEC("xdp")
int run_action(struct xdp_md *ctx)
{
	__u32 rotate = bss.rotate, verdict = bss.verdict;
	__u32 pass_one_in = bss.pass_one_in;
	struct ethhdr eth;
	__u64 number;

	if (bpf_xdp_load_bytes(ctx, 0, &eth, sizeof(eth)))
		return XDP_ABORTED;
	if (eth.h_proto == bpf_htons(ETH_P_PROBE) ||
	    (bss.edit && eth.h_source[EDIT_OFFSET - ETH_ALEN] == EDIT_MARK))
		return XDP_PASS;

	number = count(ctx);
	if (rotate)
		verdict += number % rotate;
	if (pass_one_in && !(number % pass_one_in))
		verdict = XDP_PASS;
	if (rewrite(ctx, &eth)) {
		__sync_fetch_and_add(&bss.helper_failed, 1);
		return XDP_DROP;
	}
	return verdict == XDP_REDIRECT ? redirect(ctx) : verdict;
}

SEC("xdp/cpumap")
int leave_cpumap(struct xdp_md *ctx)
{
	__u32 egress = bss.cpumap_egress;

	return egress ? bpf_redirect(egress, 0) : XDP_PASS;
}
