// SPDX-License-Identifier: GPL-2.0
/*
 * The XDP programs of "ixgbe-bulk check" and "ixgbe-bulk bench". The object is
 * committed, so that installing needs no compiler for BPF: run "make cli-bpf"
 * after a change. programs.py mirrors the constants and struct shared.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define PATTERNS	4096
#define SENDERS		1024
#define FLOWS		256
#define SAMPLES		65536

/* A sender that has fallen behind catches up by no more frames than this. */
#define CATCH_UP	64
/* A sender's clock counts fractions of a nanosecond. */
#define FRACTION_BITS	8
#define LONGEST_TRIP_NS	4000000000

/* The start of the address that no port has, and the benchmark's destination */
#define NOBODY		0x02697862
#define DESTINATION	0xc6130001

/* Any lower value is a verdict. */
enum action {
	ACT_REDIRECT = XDP_REDIRECT,
	ACT_NOWHERE,
	ACT_DEVMAP,
	ACT_CPUMAP,
	ACT_SHORTEN,
};

/* A frame of frames.py, as far as the programs look at it */
struct head {
	__be32 to;
	__u8 to_end[2];
	__u8 from_start;
	__u8 laps;
	__be32 number;
	__be16 type;
	__u8 ip[15];
	__u8 flow;
	__be32 destination;
} __attribute__((packed));

struct pattern {
	__u8 head[ETH_ZLEN];
	__u32 len;
};

struct sender {
	__u64 runs;
	__u64 sent;
	__u64 due;
	__u64 probe_due;
	__u32 next;
} __attribute__((aligned(64)));

struct shared {
	__u64 limit;		/* of each sender's frames */
	__u64 gap;		/* between a sender's frames, or 0 */
	__u64 probe_gap_ns;	/* between its probes, or 0 */
	__u32 patterns;
	__u32 ifindex;
	__u32 action;
	__u32 argument;		/* the CPU, or the bytes to cut */
	struct pattern probe __attribute__((aligned(64)));
	struct pattern pattern[PATTERNS];
	struct sender sender[SENDERS];
	__u32 queue_of_flow[FLOWS];	/* plus 1 */
	__u32 trip_ns[SAMPLES];
	__u32 trips;
} shared;

struct {
	__uint(type, BPF_MAP_TYPE_DEVMAP);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} ports SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_CPUMAP);
	__type(key, __u32);
	__type(value, __u32);
} cpus SEC(".maps");

/* Returns NULL for a frame that the command has not made. */
static __always_inline struct head *head_of(struct xdp_md *ctx)
{
	struct head *head = (void *)(long)ctx->data;

	if ((void *)(head + 1) > (void *)(long)ctx->data_end ||
	    head->destination != bpf_htonl(DESTINATION))
		return NULL;

	return head;
}

/* Acts on a frame once for each of its laps, and then hands it to the stack. */
SEC("xdp.frags")
int check(struct xdp_md *ctx)
{
	struct head *head = (void *)(long)ctx->data;

	/* A shortened frame comes back without its IP header. */
	if ((void *)(head + 1) > (void *)(long)ctx->data_end ||
	    head->to != bpf_htonl(NOBODY))
		return XDP_DROP;
	if (!head->laps)
		return XDP_PASS;

	head->laps--;
	switch (shared.action) {
	case ACT_REDIRECT:
		return bpf_redirect(shared.ifindex, 0);
	case ACT_NOWHERE:
		return bpf_redirect(0, 0);
	case ACT_DEVMAP:
		return bpf_redirect_map(&ports, 0, 0);
	case ACT_CPUMAP:
		return bpf_redirect_map(&cpus, shared.argument, 0);
	case ACT_SHORTEN:
		bpf_xdp_adjust_tail(ctx, -shared.argument);
		return XDP_TX;
	default:
		return shared.action;
	}
}

/* The three loads of the benchmark. Each reads the header, as a filter must. */

SEC("xdp.frags")
int drop(struct xdp_md *ctx)
{
	struct head *head = head_of(ctx);

	/* Or the compiler would leave the read out. */
	barrier_var(head);
	return XDP_DROP;
}

static __always_inline int rewrite(struct xdp_md *ctx)
{
	struct head *head = head_of(ctx);

	if (head)
		head->laps++;
	return !!head;
}

SEC("xdp.frags")
int tx(struct xdp_md *ctx)
{
	return rewrite(ctx) ? XDP_TX : XDP_DROP;
}

SEC("xdp.frags")
int redirect(struct xdp_md *ctx)
{
	return rewrite(ctx) ? bpf_redirect_map(&ports, 0, 0) : XDP_DROP;
}

/* Notes which queue RSS chooses for each flow. */
SEC("xdp.frags")
int locate(struct xdp_md *ctx)
{
	struct head *head = head_of(ctx);

	if (head)
		shared.queue_of_flow[head->flow] = ctx->rx_queue_index + 1;
	return XDP_DROP;
}

static __always_inline int is_due(struct sender *me)
{
	__u64 now = bpf_ktime_get_ns() << FRACTION_BITS, gap = shared.gap;
	__s64 late = now - me->due;

	if (!me->due || late > (__s64)(CATCH_UP * gap))
		me->due = now - (me->due ? CATCH_UP * gap : 0);
	else if (late < 0)
		return 0;

	me->due += gap;
	return 1;
}

/*
 * Runs under BPF_F_TEST_XDP_LIVE_FRAMES, on frames of the longest size. A probe
 * ends in the time at which it was sent, and any other frame in zeros.
 */
SEC("xdp")
int generate(struct xdp_md *ctx)
{
	__u32 cpu = bpf_get_smp_processor_id();
	struct sender *me = &shared.sender[cpu % SENDERS];
	const struct pattern *pattern;
	__u64 stamp = 0;
	__u8 *data;

	me->runs++;
	if (me->sent >= shared.limit || (shared.gap && !is_due(me)))
		return XDP_DROP;

	if (shared.probe_gap_ns)
		stamp = bpf_ktime_get_ns();
	if (stamp > me->probe_due) {
		me->probe_due = stamp + shared.probe_gap_ns;
		pattern = &shared.probe;
	} else {
		stamp = 0;
		if (++me->next >= shared.patterns)
			me->next = 0;
		pattern = &shared.pattern[me->next % PATTERNS];
	}

	if (pattern->len != bpf_xdp_get_buff_len(ctx))
		bpf_xdp_adjust_tail(ctx,
				    pattern->len - bpf_xdp_get_buff_len(ctx));

	data = (void *)(long)ctx->data;
	if ((void *)(data + ETH_ZLEN) > (void *)(long)ctx->data_end)
		return XDP_DROP;

	__builtin_memcpy(__builtin_assume_aligned(data, 4), pattern->head,
			 ETH_ZLEN - sizeof(stamp));
	__builtin_memcpy(data + ETH_ZLEN - sizeof(stamp), &stamp,
			 sizeof(stamp));
	me->sent++;
	return bpf_redirect(shared.ifindex, 0);
}

/* Times the probes. They are of one flow, so one CPU gets them all. */
SEC("xdp.frags")
int sink(struct xdp_md *ctx)
{
	__u32 len = bpf_xdp_get_buff_len(ctx), n = shared.trips;
	__u64 stamp, trip;

	if (bpf_xdp_load_bytes(ctx, len - sizeof(stamp), &stamp, sizeof(stamp)))
		return XDP_DROP;

	trip = bpf_ktime_get_ns() - stamp;
	if (stamp && trip < LONGEST_TRIP_NS && n < SAMPLES) {
		shared.trip_ns[n] = trip;
		shared.trips = n + 1;
	}
	return XDP_DROP;
}

char LICENSE[] SEC("license") = "GPL";
