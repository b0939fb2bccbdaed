/* SPDX-License-Identifier: GPL-2.0 */
/* The globals of ledger.bpf.c. */
#ifndef SELFTESTS_BPF_LEDGER_H
#define SELFTESTS_BPF_LEDGER_H

#include <linux/types.h>

/* Enough for 4 GB */
#define LEDGER_PAGES	0x100000
#define ARENA_PAGES	512
#define LEDGER_ARENAS	(LEDGER_PAGES / ARENA_PAGES)

enum page_state {
	PAGE_UNKNOWN,	/* free, or no Rx memory */
	PAGE_POOLED,	/* a page_pool has it mapped */
	PAGE_RELEASED,	/* has left its pool, and is not yet free */
	PAGE_OF_ARENA,	/* was part of a 2 MB mapping, and is not yet free */
};

struct ledger {
	__u64 freed_mapped;
	__u64 arena_iova[LEDGER_ARENAS];	/* the newest, or 0 */
	__u8 state[LEDGER_PAGES];		/* by page frame number */
};

#endif
