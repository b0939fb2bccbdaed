/* SPDX-License-Identifier: GPL-2.0 */
/* What the property tests share: kernel type names, and a seeded source. */
#ifndef SELFTESTS_UNIT_H
#define SELFTESTS_UNIT_H

#include "lib/ktap.h"

#define u32		__u32
#define dma_addr_t	__u64

/* Starts the numbers over, from $SEED or else 1. A failure names the seed. */
static inline void seed_case(void)
{
	const char *text = getenv("SEED");
	long seed = text ? strtol(text, NULL, 0) : 1;

	note("SEED=%ld", seed);
	srand48(seed);
}

/* From @low to @high, both included. */
static inline u32 between(u32 low, u32 high)
{
	return low + lrand48() % (high - low + 1);
}

#endif
