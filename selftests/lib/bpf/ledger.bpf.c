// SPDX-License-Identifier: GPL-2.0
/*
 * Follows each page of Rx memory until the page allocator has it back. Every
 * program may run twice for one event, with the same result.
 */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "ledger.h"

#define PAGE_SIZE		4096
#define ARENA_SIZE		(ARENA_PAGES * PAGE_SIZE)
#define SIZEOF_STRUCT_PAGE	64

char LICENSE[] SEC("license") = "GPL";

struct ledger ledger;

/* On x86-64 the array of struct page starts at a multiple of 1 GB. */
static __u64 pfn_of(__u64 page)
{
	return page / SIZEOF_STRUCT_PAGE % LEDGER_PAGES;
}

/* (pool, page) */
SEC("raw_tp/page_pool_state_hold")
int join_pool(struct bpf_raw_tracepoint_args *ctx)
{
	ledger.state[pfn_of(ctx->args[1])] = PAGE_POOLED;
	return 0;
}

SEC("raw_tp/page_pool_state_release")
int leave_pool(struct bpf_raw_tracepoint_args *ctx)
{
	ledger.state[pfn_of(ctx->args[1])] = PAGE_RELEASED;
	return 0;
}

static long free_one(__u32 i, __u64 *first)
{
	__u64 pfn = (*first + i) % LEDGER_PAGES;
	__u8 state = ledger.state[pfn];

	if (state == PAGE_POOLED ||
	    (state == PAGE_OF_ARENA && ledger.arena_iova[pfn / ARENA_PAGES]))
		__sync_fetch_and_add(&ledger.freed_mapped, 1);
	ledger.state[pfn] = PAGE_UNKNOWN;
	return 0;
}

/* (page, order) */
SEC("raw_tp/mm_page_free")
int free_pages(struct bpf_raw_tracepoint_args *ctx)
{
	__u64 first = pfn_of(ctx->args[0]);

	bpf_loop(1 << (ctx->args[1] % 32), free_one, &first, 0);
	return 0;
}

static long map_one(__u32 i, __u64 *first)
{
	ledger.state[(*first + i) % LEDGER_PAGES] = PAGE_OF_ARENA;
	return 0;
}

/* (IOVA, physical address, size) */
SEC("raw_tp/map")
int map_arena(struct bpf_raw_tracepoint_args *ctx)
{
	__u64 first = ctx->args[1] / PAGE_SIZE % LEDGER_PAGES;

	if (ctx->args[2] != ARENA_SIZE || first % ARENA_PAGES)
		return 0;
	ledger.arena_iova[first / ARENA_PAGES] = ctx->args[0];
	bpf_loop(ARENA_PAGES, map_one, &first, 0);
	return 0;
}

static long unmap_one(__u32 i, __u64 *iova)
{
	__u64 *mapped = &ledger.arena_iova[i % LEDGER_ARENAS];

	if (*mapped == *iova)
		*mapped = 0;
	return 0;
}

/* The event names no domain, so this ends that address in every card's. */
SEC("raw_tp/unmap")
int unmap_arena(struct bpf_raw_tracepoint_args *ctx)
{
	__u64 iova = ctx->args[0];

	if (ctx->args[2] == ARENA_SIZE)
		bpf_loop(LEDGER_ARENAS, unmap_one, &iova, 0);
	return 0;
}
