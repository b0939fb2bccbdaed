// SPDX-License-Identifier: GPL-2.0
#include "counters.h"

#include <fnmatch.h>
#include <stdarg.h>

#define NAME_MAX_LEN	64
#define QUEUED		"tx_xdp_@(retained|direct|copy|sg|single)"
#define ENDED		"tx_xdp_@(packets|purged)"
/* An idle XDP ring counts its last frames from a timer. */
#define RECLAIM_MS	10
#define RECLAIM_TRIES	10

static void free_snapshot(void *arg)
{
	struct counters *snapshot = arg;

	free(snapshot->names);
	free(snapshot->values);
	free(snapshot);
}

static struct counters *read_now(const struct port *port)
{
	struct counters *snapshot = calloc(1, sizeof(*snapshot));
	unsigned int count;

	CHECK(snapshot);
	defer(free_snapshot, snapshot);
	snapshot->port = port;
	snapshot->names = ethtool_strings(port, ETH_SS_STATS);
	count = snapshot->names->len;

	snapshot->values = calloc(count + 1, sizeof(__u64));
	CHECK(snapshot->values);
	snapshot->values->cmd = ETHTOOL_GSTATS;
	snapshot->values->n_stats = count;
	must_succeed(ethtool_try(port, snapshot->values), "%s: read counters",
		     port->name);
	return snapshot;
}

__u64 counter_value(const struct counters *snapshot, const char *name_fmt, ...)
{
	char name[NAME_MAX_LEN];
	va_list args;
	int index;

	va_start(args, name_fmt);
	vsnprintf(name, sizeof(name), name_fmt, args);
	va_end(args);

	index = string_index(snapshot->names, name);
	if (index < 0)
		fail("%s has no counter %s", snapshot->port->name, name);
	return snapshot->values->data[index];
}

__u64 counters_sum(const struct counters *snapshot, const char *glob)
{
	size_t fixed = strcspn(glob, "*?[@!+");
	bool found = false;
	__u64 sum = 0;

	for (unsigned int i = 0; i < snapshot->names->len; i++) {
		const char *name = string_at(snapshot->names, i);

		if (strncmp(name, glob, fixed) ||
		    fnmatch(glob, name, FNM_EXTMATCH))
			continue;
		sum += snapshot->values->data[i];
		found = true;
	}
	if (!found)
		fail("%s has no counter %s", snapshot->port->name, glob);
	return sum;
}

static bool xdp_tx_is_idle(const struct counters *snapshot)
{
	return string_index(snapshot->names, "tx_xdp_packets") < 0 ||
	       counters_sum(snapshot, QUEUED) == counters_sum(snapshot, ENDED);
}

struct counters *counters_read(const struct port *port)
{
	struct counters *snapshot = read_now(port);

	for (int i = 0; i < RECLAIM_TRIES && !xdp_tx_is_idle(snapshot); i++) {
		undo_now(snapshot);
		sleep_ms(RECLAIM_MS);
		snapshot = read_now(port);
	}
	return snapshot;
}

long long sum_moved(const struct counters *before, const char *glob)
{
	struct counters *now = read_now(before->port);
	long long change = counters_sum(now, glob) - counters_sum(before, glob);

	undo_now(now);
	return change;
}

long long moved(const struct counters *before, const char *name_fmt, ...)
{
	char name[NAME_MAX_LEN];
	va_list args;

	va_start(args, name_fmt);
	vsnprintf(name, sizeof(name), name_fmt, args);
	va_end(args);
	return sum_moved(before, name);
}

long long verdicts_moved(const struct counters *before)
{
	return sum_moved(before,
			 "rx_xdp_@(pass|drop|aborted|invalid|tx*|redirect*)");
}

long long queued_moved(const struct counters *before)
{
	return sum_moved(before, QUEUED);
}

long long refused_moved(const struct counters *before)
{
	return sum_moved(before,
			 "tx_xdp_@(ring_full|no_link|map_failed|bad_frame)");
}

void wait_xdp_tx_idle(const struct counters *before)
{
	__u64 queued = counters_sum(read_now(before->port), QUEUED);

	WAIT_EQ(counters_sum(before, ENDED) + sum_moved(before, ENDED), queued);
}

void counters_show(const struct counters *before)
{
	struct counters *now = read_now(before->port);

	printf("# %s:", now->port->name);
	for (unsigned int i = 0; i < now->names->len; i++) {
		const char *name = string_at(now->names, i);
		int old = string_index(before->names, name);
		long long change = now->values->data[i];

		if (old >= 0)
			change -= before->values->data[old];
		if (change && !strstr(name, "_queue_") &&
		    !strstr(name, "bytes"))
			printf(" %s%+lld", name, change);
	}
	putchar('\n');
	undo_now(now);
}
