// SPDX-License-Identifier: GPL-2.0
#include "meminfo.h"

#include "file.h"

#define ALL_NODES	-1

static FILE *open_stream(const char *path)
{
	FILE *file = fopen(path, "re");

	must(file ? 0 : -1, "open %s", path);
	return file;
}

static long value_in(const char *path, const char *key)
{
	FILE *file = open_stream(path);
	char line[256];
	long value = -1;

	while (value < 0 && fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			value = atol(line + strlen(key));
	fclose(file);
	if (value < 0)
		fail("%s has no %s", path, key);
	return value;
}

long meminfo_kb(const char *key)
{
	return value_in("/proc/meminfo", key);
}

long meminfo_event(const char *key)
{
	return value_in("/proc/vmstat", key);
}

long meminfo_node_free_kb(int node)
{
	long pages = 0, count;
	int zone_node = 0;
	char line[256];
	FILE *zones;

	/* Fold in what each CPU has counted by itself. */
	file_try_write("1", "/proc/sys/vm/stat_refresh");
	zones = open_stream("/proc/zoneinfo");
	while (fgets(line, sizeof(line), zones)) {
		if (sscanf(line, "Node %d", &zone_node) == 1 ||
		    (node != ALL_NODES && node != zone_node))
			continue;
		if (sscanf(line, " pages free %ld", &count) == 1 ||
		    sscanf(line, " count: %ld", &count) == 1)
			pages += count;
	}
	fclose(zones);
	return pages * getpagesize() / 1024;
}

long meminfo_free_kb(void)
{
	return meminfo_node_free_kb(ALL_NODES);
}

long meminfo_kernel_kb(void)
{
	long free_kb = meminfo_free_kb();

	return meminfo_kb("MemTotal:") - free_kb - meminfo_kb("AnonPages:") -
	       meminfo_kb("Cached:") - meminfo_kb("Buffers:") -
	       meminfo_kb("SReclaimable:");
}

bool meminfo_is_meaningful(void)
{
	return access("/sys/kernel/debug/kmemleak", F_OK);
}
