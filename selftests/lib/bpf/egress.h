/* SPDX-License-Identifier: GPL-2.0 */
/* The globals of egress.bpf.c. */
#ifndef SELFTESTS_EGRESS_H
#define SELFTESTS_EGRESS_H

#include <linux/types.h>

enum egress_way {
	BY_DEVMAP,
	BY_DEVMAP_HASH,
	BY_IFINDEX,
	BY_BROADCAST,
	BY_NOTHING,	/* XDP_REDIRECT, without a call that names a target */
};

#define EGRESS_TURNS	8

struct egress {
	/* Frames take these in turn. */
	struct {
		__u32 way;
		__u32 key;
	} turn[EGRESS_TURNS];
	__u32 verdict;		/* of the egress program */
	__s32 tail;		/* by which that moves the frame's end */

	__u64 seen;
	__u64 filtered;		/* seen by the egress program */
};

#endif
