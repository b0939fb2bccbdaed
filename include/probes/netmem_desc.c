// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <net/netmem.h>

static __maybe_unused void *probe(struct page *page)
{
	return __pp_page_to_nmdesc(page)->pp;
}
