/* SPDX-License-Identifier: GPL-2.0 */
/* The globals of ledger.bpf.c. */
#ifndef SELFTESTS_BPF_LEDGER_H
#define SELFTESTS_BPF_LEDGER_H

#include <linux/types.h>

/* Enough for 4 GB */
#define LEDGER_PAGES	(1 << 20)
#define CHUNK_PAGES	512
#define LEDGER_CHUNKS	(LEDGER_PAGES / CHUNK_PAGES)

enum page_state {
	PAGE_UNKNOWN,	/* free, or no Rx memory */
	PAGE_POOLED,	/* a page_pool has it mapped */
	PAGE_RELEASED,	/* has left its pool, and is not yet free */
	PAGE_OF_CHUNK,	/* was part of a 2 MB mapping, and is not yet free */
};

struct ledger {
	__u64 freed_mapped;
	__u64 chunk_iova[LEDGER_CHUNKS];	/* the newest; 0 once unmapped */
	__u8 state[LEDGER_PAGES];		/* by page frame number */
};

#endif
