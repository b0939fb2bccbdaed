// SPDX-License-Identifier: GPL-2.0
/* Labels each numbered frame, sends it its own way, and filters it there. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "steer.h"

char LICENSE[] SEC("license") = "GPL";

struct steer steer;

#define DEVICE_MAP(kind, keys) {		\
	__uint(type, kind);			\
	__uint(max_entries, keys);		\
	__type(key, __u32);			\
	__type(value, struct bpf_devmap_val);	\
}

struct DEVICE_MAP(BPF_MAP_TYPE_DEVMAP, MAP_KEYS) array SEC(".maps");
struct DEVICE_MAP(BPF_MAP_TYPE_DEVMAP_HASH, MAP_KEYS) hash SEC(".maps");
struct DEVICE_MAP(BPF_MAP_TYPE_DEVMAP, GROUP_KEYS) group SEC(".maps");
struct DEVICE_MAP(BPF_MAP_TYPE_DEVMAP_HASH, GROUP_KEYS) hash_group SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} next SEC(".maps");

static __always_inline const struct turn *turn_of(const struct label *label)
{
	__u64 i = bpf_ntohl(label->number) % TURNS;

	/* The verifier does not know the range of a remainder. */
	barrier_var(i);
	if (i >= TURNS)
		i = 0;
	barrier_var(i);
	return &steer.turn[i];
}

static __always_inline int apply(struct xdp_md *ctx, const struct edit *edit)
{
	return (edit->head && bpf_xdp_adjust_head(ctx, edit->head)) ||
	       (edit->tail && bpf_xdp_adjust_tail(ctx, edit->tail)) ||
	       (edit->meta && bpf_xdp_adjust_meta(ctx, edit->meta));
}

static __always_inline int choose(const struct turn *turn)
{
	__u64 key = turn->key;

	if (turn->way == BY_VERDICT)
		return key;
	if (turn->way != BY_MAP)
		return bpf_redirect(key < DEVICES ? steer.ifindex[key] : 0, 0);

	switch (turn->map) {
	case ARRAY:
		return bpf_redirect_map(&array, key, turn->flags);
	case HASH:
		return bpf_redirect_map(&hash, key, turn->flags);
	case GROUP:
		return bpf_redirect_map(&group, key, turn->flags);
	default:
		return bpf_redirect_map(&hash_group, key, turn->flags);
	}
}

/* Without a helper, which would count as a change of the frame's extent */
static __always_inline int put_label(struct xdp_md *ctx,
				     const struct label *label)
{
	struct label *to = (void *)(long)ctx->data;

	if ((void *)(to + 1) > (void *)(long)ctx->data_end)
		return -1;
	*to = *label;
	return 0;
}

static __always_inline int take_turn(struct xdp_md *ctx, int edits)
{
	const struct turn *turn;
	struct label label;
	__u32 number;
	int verdict;

	if (bpf_xdp_load_bytes(ctx, 0, &label, sizeof(label)) ||
	    label.protocol != bpf_htons(ETH_P_IP) || label.mark == LABEL_MARK ||
	    bpf_xdp_load_bytes(ctx, steer.number_offset, &number,
			       sizeof(number)))
		return XDP_PASS;

	__sync_fetch_and_add(&steer.seen, 1);
	label = (struct label){
		.local = 2, .source_local = 2, .mark = LABEL_MARK,
		.number = bpf_htonl(number), .protocol = label.protocol,
	};
	turn = turn_of(&label);
	if (edits && apply(ctx, &turn->edit))
		return XDP_DROP;

	verdict = choose(turn);
	label.lane = turn->way == ASIDE ? ASIDE_LANE : verdict;
	return put_label(ctx, &label) ? XDP_DROP : verdict;
}

SEC("xdp")
int take_turns(struct xdp_md *ctx)
{
	return take_turn(ctx, 1);
}

/* Some kernels let no program that moves a frame's ends into a dispatcher. */
SEC("xdp")
int without_edits(struct xdp_md *ctx)
{
	return take_turn(ctx, 0);
}

/* The program that is attached then has none of the devmaps. */
SEC("xdp")
int tail_call(struct xdp_md *ctx)
{
	bpf_tail_call(ctx, &next, 0);
	return XDP_ABORTED;
}

/* A global function, so that the verifier goes through it only once. */
__noinline int device_of(__u32 ifindex)
{
	int device = DEVICES - 1;

	while (device && steer.ifindex[device] != ifindex)
		device--;
	return device;
}

static __always_inline int filter(struct xdp_md *ctx, int which)
{
	const struct turn *turn;
	struct label label;

	__sync_fetch_and_add(&steer.filtered[which], 1);
	if (bpf_xdp_load_bytes(ctx, 0, &label, sizeof(label)))
		return XDP_ABORTED;

	label.filters += 1 << 4 * which;
	label.devices = device_of(ctx->ingress_ifindex) * DEVICES +
			device_of(ctx->egress_ifindex);
	label.queue = ctx->rx_queue_index;
	label.meta = (void *)(long)ctx->data - (void *)(long)ctx->data_meta;
	turn = turn_of(&label);
	if (apply(ctx, &turn->egress_edit) || put_label(ctx, &label))
		return XDP_DROP;
	return turn->egress_verdict;
}

SEC("xdp/devmap")
int filter_1(struct xdp_md *ctx)
{
	return filter(ctx, 0);
}

SEC("xdp/devmap")
int filter_2(struct xdp_md *ctx)
{
	return filter(ctx, 1);
}
