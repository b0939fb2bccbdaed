// SPDX-License-Identifier: GPL-2.0
/* Follows pages, pools and IOMMU mappings by the kernel's own tracepoints. */
#include <stdbool.h>
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "pages.h"

#define CHUNK	(2 << 20)

char LICENSE[] SEC("license") = "GPL";

struct page_counts traced;

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 65536);
	__type(key, __u64);
	__type(value, __u32);
} pages SEC(".maps");

/* The value says whether the pool is dying. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 4096);
	__type(key, __u64);
	__type(value, __u32);
} pools SEC(".maps");

static int take_page(struct bpf_raw_tracepoint_args *ctx)
{
	__u64 pool = ctx->args[0], page = ctx->args[1];
	__u32 zero = 0;

	__sync_fetch_and_add(&traced.pages_taken, 1);
	if (!bpf_map_update_elem(&pages, &page, &zero, BPF_NOEXIST))
		__sync_fetch_and_add(&traced.pages_held, 1);
	if (!bpf_map_update_elem(&pools, &pool, &zero, BPF_NOEXIST))
		__sync_fetch_and_add(&traced.pools_alive, 1);
	return 0;
}

static int release_page(struct bpf_raw_tracepoint_args *ctx)
{
	__u64 page = ctx->args[1];

	if (!bpf_map_delete_elem(&pages, &page))
		__sync_fetch_and_add(&traced.pages_held, -1);
	return 0;
}

/* Fires at each attempt to free a destroyed pool. */
static int release_pool(struct bpf_raw_tracepoint_args *ctx)
{
	__u64 pool = ctx->args[0];
	__u32 *dying = bpf_map_lookup_elem(&pools, &pool);
	__u32 waiting = (__u32)ctx->args[1] != 0;

	if (!dying)
		return 0;
	__sync_fetch_and_add(&traced.pools_dying, (__s64)waiting - *dying);
	*dying = waiting;
	if (!waiting && !bpf_map_delete_elem(&pools, &pool))
		__sync_fetch_and_add(&traced.pools_alive, -1);
	return 0;
}

static int is_chunk(__u64 address, __u64 size)
{
	return size == CHUNK && !(address % CHUNK);
}

/* (IOVA, physical address, size) */
static int iommu_map(struct bpf_raw_tracepoint_args *ctx)
{
	__sync_fetch_and_add(&traced.iommu_bytes, ctx->args[2]);
	__sync_fetch_and_add(&traced.iommu_chunks,
			     is_chunk(ctx->args[0] | ctx->args[1],
				      ctx->args[2]));
	return 0;
}

static int iommu_unmap(struct bpf_raw_tracepoint_args *ctx)
{
	__sync_fetch_and_add(&traced.iommu_unmaps, 1);
	__sync_fetch_and_add(&traced.iommu_bytes, -ctx->args[2]);
	__sync_fetch_and_add(&traced.iommu_chunks,
			     -is_chunk(ctx->args[0], ctx->args[2]));
	return 0;
}

/*
 * The kernel skips a program for an event that interrupts that same program. So
 * each tracepoint has two. The first leaves a mark when it counts an event, and
 * the second counts the events that have none. Both get their arguments at one
 * place on the stack, where no event that interrupts them can have its own.
 */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 16384);
	__type(key, __u64);
	__type(value, __u64);
} marks SEC(".maps");

/* A mark stays if the second program is skipped, so it names its event. */
static __u64 mark_of(struct bpf_raw_tracepoint_args *ctx)
{
	return (ctx->args[0] + ctx->args[1]) | 1;
}

static bool leave_mark(struct bpf_raw_tracepoint_args *ctx)
{
	__u64 place = (__u64)ctx, value = mark_of(ctx);
	__u64 *mark = bpf_map_lookup_elem(&marks, &place);

	if (!mark)
		return !bpf_map_update_elem(&marks, &place, &value, BPF_ANY);
	*mark = value;
	return true;
}

static bool lacks_mark(struct bpf_raw_tracepoint_args *ctx)
{
	__u64 place = (__u64)ctx;
	__u64 *mark = bpf_map_lookup_elem(&marks, &place);

	if (!mark || *mark != mark_of(ctx))
		return true;
	*mark = 0;
	return false;
}

#define PROGRAM(tracepoint, suffix, counts, count)			\
SEC("raw_tp/" #tracepoint)						\
int tracepoint##suffix(struct bpf_raw_tracepoint_args *ctx)		\
{									\
	return counts(ctx) ? count(ctx) : 0;				\
}

/* They are attached, and so run, in this order. */
PROGRAM(page_pool_state_hold, _1, leave_mark, take_page)
PROGRAM(page_pool_state_hold, _2, lacks_mark, take_page)
PROGRAM(page_pool_state_release, _1, leave_mark, release_page)
PROGRAM(page_pool_state_release, _2, lacks_mark, release_page)
PROGRAM(page_pool_release, _1, leave_mark, release_pool)
PROGRAM(page_pool_release, _2, lacks_mark, release_pool)
PROGRAM(map, _1, leave_mark, iommu_map)
PROGRAM(map, _2, lacks_mark, iommu_map)
PROGRAM(unmap, _1, leave_mark, iommu_unmap)
PROGRAM(unmap, _2, lacks_mark, iommu_unmap)
