// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>

static __maybe_unused long probe(struct page *page)
{
	return atomic_long_read(&page->pp_ref_count);
}
