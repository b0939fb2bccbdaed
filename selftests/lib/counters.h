/* SPDX-License-Identifier: GPL-2.0 */
/* The counters of "ethtool -S". Asking for one that is missing fails. */
#ifndef SELFTESTS_COUNTERS_H
#define SELFTESTS_COUNTERS_H

#include "ethtool.h"

struct counters {
	const struct port *port;
	struct ethtool_gstrings *names;
	struct ethtool_stats *values;
};

/* A snapshot, which lasts until the case ends or undo_now(). */
struct counters *counters_read(const struct port *port);
__printf(2, 3) __u64 counter_value(const struct counters *snapshot,
				   const char *name_fmt, ...);
/* The sum of the counters whose names match @glob. */
__u64 counters_sum(const struct counters *snapshot, const char *glob);

/* How far a counter, or a sum, has moved from @before until now. */
__printf(2, 3) long long moved(const struct counters *before,
			       const char *name_fmt, ...);
long long sum_moved(const struct counters *before, const char *glob);

/* Frames that a program saw, queued for XDP transmission, or refused. */
long long verdicts_moved(const struct counters *before);
long long queued_moved(const struct counters *before);
long long refused_moved(const struct counters *before);

/* Wait until each XDP frame queued since @before has completed or is purged. */
void wait_xdp_tx_idle(const struct counters *before);

/* Print the counters that have moved since @before. */
void counters_show(const struct counters *before);

#endif
