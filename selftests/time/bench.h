/* SPDX-License-Identifier: GPL-2.0 */
/* What the runner shares with the code around a driver, which may be built
 * with the kernel's headers.
 */
#ifndef TIME_BENCH_H
#define TIME_BENCH_H

#include <linux/types.h>

#define BENCH_PORTS	2
#define BENCH_RING	512
#define BENCH_BUDGET	64
#define BENCH_BAR_SIZE	(512 << 10)
#define BENCH_RAM_SIZE	(128 << 20)

enum program {
	PROGRAM_DROP,
	PROGRAM_DROP_READ,
	PROGRAM_TX,
	PROGRAM_TX_REWRITE,
	PROGRAM_REDIRECT,
	PROGRAM_REDIRECT_REWRITE,
	PROGRAM_MIXED,
	PROGRAM_XSK_DROP,
	PROGRAM_XSK_READ,
	PROGRAM_XSK_ECHO,
	PROGRAMS
};

struct bench {
	/* From the runner. A DMA address is an offset into ram. */
	enum program program;
	unsigned int ports;	/* the first receives, the last sends */
	void *bar[BENCH_PORTS];
	void *ram;

	/* From the driver's side */
	int (*poll)(void);	/* is timed; returns the frames received */
	void (*between)(void);	/* does deferred work, and may be NULL */
	void (*expire)(void);	/* runs the timers, and may be NULL */
	__u64 misread;		/* frames that the program could not parse */
	__u64 allocations;	/* calls that a stand-in allocator served */
	char log[4096];		/* the kernel's last messages */
};

#endif
