// SPDX-License-Identifier: GPL-2.0
/* Tracepoints run under SRCU, and may be preempted. */
#include <linux/tracepoint.h>

static __maybe_unused void probe(void)
{
	guard(srcu_fast_notrace)(&tracepoint_srcu);
}
