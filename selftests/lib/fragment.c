// SPDX-License-Identifier: GPL-2.0
#include "fragment.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "env.h"
#include "file.h"
#include "meminfo.h"

#define STEP		(2 << 20)
#define BLOCK_PAGES	BIT(BLOCK_ORDER)
#define PAGEMAP_PFN	(BIT(55) - 1)
#define BLOCK_ORDER	9
#define HUGE_PAGES	"/proc/sys/vm/nr_hugepages"
#define FAIL_PAGE	"/sys/kernel/debug/fail_page_alloc/"

struct hoard {
	char *start;
	size_t size, filled;
};

static void release(void *arg)
{
	struct hoard *hoard = arg;

	munmap(hoard->start, hoard->size);
	file_try_write("0", HUGE_PAGES);
	free(hoard);
}

void *fill_memory(void)
{
	struct hoard *hoard = calloc(1, sizeof(*hoard));
	long reclaims;

	CHECK(hoard);
	hoard->size = meminfo_kb("MemTotal:") * 1024;
	hoard->start = mmap(NULL, hoard->size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	must(hoard->start == MAP_FAILED ? -1 : 0, "map all memory");
	defer(release, hoard);
	must(madvise(hoard->start, hoard->size, MADV_DONTFORK), "madvise");
	/* This fails on a kernel that has no such pages anyway. */
	madvise(hoard->start, hoard->size, MADV_NOHUGEPAGE);

	must_succeed(file_try_write("3", "/proc/sys/vm/drop_caches"),
		     "drop the kernel's caches");
	/* A boost would wake kswapd while plenty is free. */
	file_override(0, "/proc/sys/vm/watermark_boost_factor");
	reclaims = meminfo_event("pageoutrun");
	for (; meminfo_event("pageoutrun") == reclaims; hoard->filled += STEP)
		must(mlock(hoard->start + hoard->filled, STEP), "lock memory");
	return hoard;
}

static __u64 *read_pagemap(const struct hoard *hoard)
{
	size_t size = hoard->filled / getpagesize() * sizeof(__u64);
	off_t at = (size_t)hoard->start / getpagesize() * sizeof(__u64);
	int fd = must(open("/proc/self/pagemap", O_RDONLY), "open pagemap");
	__u64 *entries = case_alloc(size);

	CHECK_EQ(pread(fd, entries, size, at), size);
	close(fd);
	return entries;
}

/* Gives back all but one page of each 2 MB block. */
static void thin_out(const struct hoard *hoard)
{
	size_t page = getpagesize(), pages = hoard->filled / page, from = 0;
	__u64 *entries = read_pagemap(hoard);
	__u64 last_block = -1;

	for (size_t i = 0; i <= pages; i++) {
		__u64 block = i < pages ?
			      (entries[i] & PAGEMAP_PFN) / BLOCK_PAGES : -1;

		if (block == last_block)
			continue;
		must(madvise(hoard->start + from * page, (i - from) * page,
			     MADV_DONTNEED_LOCKED), "give back memory");
		last_block = block;
		from = i + 1;
	}
	undo_now(entries);
}

static void allow_blocks(void *probability)
{
	file_try_write("0", "%s", (char *)probability);
}

/* The debug kernel has no hugetlb pages, but can fail any allocation. */
static void *refuse_blocks(void)
{
	static char probability[] = FAIL_PAGE "probability";

	file_override(BLOCK_ORDER, FAIL_PAGE "min-order");
	file_override(0, FAIL_PAGE "verbose");
	file_override_text("N", FAIL_PAGE "ignore-gfp-wait");
	file_override_text("1000000", FAIL_PAGE "times");
	must_succeed(file_try_write("100", "%s", probability), "inject faults");
	defer(allow_blocks, probability);
	return probability;
}

void *fragment_memory(void)
{
	void *hoard;

	/* What the ports hold now could later be freed as a whole block. */
	env_check_leaks();
	if (access(HUGE_PAGES, F_OK))
		return refuse_blocks();
	/* Compaction must not move the locked pages. */
	file_override(0, "/proc/sys/vm/compact_unevictable_allowed");
	hoard = fill_memory();
	thin_out(hoard);

	/* These take the blocks that are left, or that the kernel can clear. */
	for (int i = 0; i < 3; i++)
		must_succeed(file_try_write("100000", HUGE_PAGES),
			     "reserve huge pages");
	return hoard;
}
