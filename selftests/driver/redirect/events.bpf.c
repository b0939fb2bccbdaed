// SPDX-License-Identifier: GPL-2.0
/* Logs the tracepoints that xdp-bench and xdp-monitor sum up. */
#include <linux/bpf.h>
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "events.h"

char LICENSE[] SEC("license") = "GPL";

struct events events;

#define RELOCATED	__attribute__((preserve_access_index))

struct RELOCATED net_device {
	int ifindex;
};

struct RELOCATED bpf_prog_aux {
	__u32 id;
};

struct RELOCATED bpf_prog {
	struct bpf_prog_aux *aux;
};

static __always_inline __u32 ifindex_of(__u64 address)
{
	struct net_device *dev = (void *)address;

	return BPF_CORE_READ(dev, ifindex);
}

static __always_inline __u32 id_of(__u64 address)
{
	struct bpf_prog *prog = (void *)address;

	return BPF_CORE_READ(prog, aux, id);
}

static __always_inline int append(struct event event)
{
	__u64 i = __sync_fetch_and_add(&events.count, 1);

	if (i < EVENTS_MAX)
		events.event[i] = event;
	return 0;
}

/* (device, program, target, error, map type, map ID, key) */
static __always_inline int redirect(struct bpf_raw_tracepoint_args *ctx,
				    enum event_kind kind)
{
	struct event event = {
		kind, ifindex_of(ctx->args[0]), .prog_id = id_of(ctx->args[1]),
		.map_id = ctx->args[5], .err = ctx->args[3], .sent = 1,
	};
	__u64 dev = 0;

	if ((__u32)ctx->args[4] == BPF_MAP_TYPE_UNSPEC) {
		/* Without a call to a helper, the index is an older frame's. */
		event.to = event.map_id ? ctx->args[6] : 0;
		return append(event);
	}

	/* A devmap's entry starts with its device. */
	bpf_probe_read_kernel(&dev, sizeof(dev), (void *)ctx->args[2]);
	event.to = ifindex_of(dev);
	event.key = ctx->args[6];
	return append(event);
}

SEC("raw_tp/xdp_redirect")
int on_redirect(struct bpf_raw_tracepoint_args *ctx)
{
	return redirect(ctx, EVENT_REDIRECT);
}

SEC("raw_tp/xdp_redirect_err")
int on_error(struct bpf_raw_tracepoint_args *ctx)
{
	return redirect(ctx, EVENT_ERROR);
}

/* (device, program, verdict) */
SEC("raw_tp/xdp_exception")
int on_exception(struct bpf_raw_tracepoint_args *ctx)
{
	return append((struct event){
		EVENT_EXCEPTION, ifindex_of(ctx->args[0]),
		.prog_id = id_of(ctx->args[1]), .key = ctx->args[2], .sent = 1,
	});
}

/* (from, to, sent, drops, error) */
SEC("raw_tp/xdp_devmap_xmit")
int on_xmit(struct bpf_raw_tracepoint_args *ctx)
{
	return append((struct event){
		EVENT_XMIT, ifindex_of(ctx->args[0]), ifindex_of(ctx->args[1]),
		.sent = ctx->args[2], .drops = ctx->args[3],
		.err = ctx->args[4],
	});
}
