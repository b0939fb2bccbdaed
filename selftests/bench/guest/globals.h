/* SPDX-License-Identifier: GPL-2.0 */
/* The variables of bench.bpf.c */
#ifndef BENCH_GLOBALS_H
#define BENCH_GLOBALS_H

#include <linux/types.h>

struct bench_globals {
	__u32 seen;		/* by pass_some(), which passes a frame */
	__u32 pass_mask;	/* when these bits of @seen are 0 */
	__u64 traced;		/* frames that xdp_devmap_xmit called sent */
};

#endif
