/* SPDX-License-Identifier: GPL-2.0 */
/* How much memory the kernel uses. The figures cover the whole machine. */
#ifndef SELFTESTS_MEMINFO_H
#define SELFTESTS_MEMINFO_H

#include "ktap.h"

/* A line of /proc/meminfo, such as "SUnreclaim:" */
long meminfo_kb(const char *key);
/* A counter of /proc/vmstat */
long meminfo_event(const char *key);
/* Free memory, with the pages on the per-CPU lists, which MemFree lacks */
long meminfo_free_kb(void);
/* The same for one NUMA node */
long meminfo_node_free_kb(int node);
/* All that is neither free nor a process's, a file's or a reclaimable cache */
long meminfo_kernel_kb(void);

/* Not on the debug kernel, which keeps freed memory and stack traces. */
bool meminfo_is_meaningful(void);

#endif
