// SPDX-License-Identifier: GPL-2.0
#include "pages.h"

#include "prog.h"

static struct page_counts *traced;

void pages_start_tracing(void)
{
	struct bpf_program *program;
	struct bpf_object *object;

	if (traced)
		return;
	object = object_open_for_good("pages");
	traced = object_load(object);
	bpf_object__for_each_program(program, object)
		if (!bpf_program__attach(program))
			must(-1, "attach %s", bpf_program__name(program));
}

struct page_counts pages_traced(void)
{
	return traced ? *traced : (struct page_counts){};
}

void pages_write_off_mappings(void)
{
	if (traced)
		traced->iommu_bytes = 0;
}

void pages_wait_for_dying_pools(void)
{
	WAIT_FOR(!pages_traced().pools_dying);
}

static bool nothing_is_held(void)
{
	struct page_counts now = pages_traced();

	return !now.pools_alive && !now.pages_held && now.iommu_bytes <= 0;
}

void pages_wait_for_nothing(void)
{
	struct waiter waiter = {};

	while (traced && !nothing_is_held())
		if (!keep_waiting(&waiter))
			fail("leaked: %lld pools, %lld pages, %lld IOMMU bytes",
			     traced->pools_alive, traced->pages_held,
			     traced->iommu_bytes);
}
