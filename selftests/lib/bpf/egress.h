/* SPDX-License-Identifier: GPL-2.0 */
/* The globals of egress.bpf.c. */
#ifndef SELFTESTS_EGRESS_H
#define SELFTESTS_EGRESS_H

#include <linux/types.h>

struct egress {
	__u32 verdict;
	__s32 tail;		/* by which the program moves the frame's end */
};

#endif
