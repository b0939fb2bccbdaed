/* SPDX-License-Identifier: GPL-2.0 */
/* The globals of pages.bpf.c, counted since it was attached. */
#ifndef SELFTESTS_BPF_PAGES_H
#define SELFTESTS_BPF_PAGES_H

#include <linux/types.h>

struct page_counts {
	__s64 pages_taken;	/* by any page_pool from the page allocator */
	__s64 pages_held;	/* of those, not given back */
	__s64 pools_alive;	/* took a page, and are not yet freed */
	__s64 pools_dying;	/* of those, destroyed but waiting for pages */
	__s64 iommu_unmaps;
	__s64 iommu_bytes;	/* mapped, less unmapped */
	__s64 iommu_chunks;	/* the same, in aligned mappings of 2 MB */
};

#endif
