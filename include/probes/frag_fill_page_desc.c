// SPDX-License-Identifier: GPL-2.0
#include <linux/skbuff.h>

static __maybe_unused void probe(skb_frag_t *frag, struct page *page)
{
	skb_frag_fill_page_desc(frag, page, 0, 0);
}
