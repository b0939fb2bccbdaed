/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _BULK_COMPAT_TRACE_H_
#define _BULK_COMPAT_TRACE_H_

#include <linux/tracepoint.h>

/* What keeps a tracepoint's probes from being freed while they run. */
#ifdef HAVE_TRACEPOINT_SRCU_FAST
#define compat_trace_guarded(call) do {			\
	guard(srcu_fast_notrace)(&tracepoint_srcu);	\
	call;						\
} while (0)
#else
#define compat_trace_guarded(call) do {	\
	preempt_disable_notrace();	\
	call;				\
	preempt_enable_notrace();	\
} while (0)
#endif

/* Fires @tp, which is the kernel's tracepoint @name but is not exported. The
 * build fails unless the arguments have the types of the kernel's header.
 */
#define compat_trace_fire(tp, name, ...)				\
	compat_trace_guarded(((typeof(__traceiter_##name) *)		\
			      (tp)->iterator)(NULL, __VA_ARGS__))

static inline bool compat_trace_is_on(const struct tracepoint *tp)
{
	return rcu_access_pointer(tp->funcs);
}

#endif
