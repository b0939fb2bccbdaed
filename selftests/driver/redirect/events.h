/* SPDX-License-Identifier: GPL-2.0 */
/* The globals of events.bpf.c: a log of the kernel's XDP tracepoints. */
#ifndef REDIRECT_EVENTS_H
#define REDIRECT_EVENTS_H

#include <linux/types.h>

#define EVENTS_MAX	1024

enum event_kind { EVENT_REDIRECT, EVENT_ERROR, EVENT_EXCEPTION, EVENT_XMIT };

struct event {
	__u32 kind;
	__u32 from, to;		/* interface indexes */
	__u32 prog_id;
	__u32 map_id;
	__u32 key;		/* or an exception's verdict */
	__s32 err;
	/* These add up. An event of a single frame counts it as sent. */
	__u32 sent, drops;
};

struct events {
	__u64 count;
	struct event event[EVENTS_MAX];
};

#endif
