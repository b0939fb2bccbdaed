// SPDX-License-Identifier: GPL-2.0
#include "memory.h"

#include "lib/bed.h"

/* Caches and per-CPU lists make samples differ by about half of this. */
#define GROWTH_MAX_KB	2048
/* The first samples are taken while the kernel's caches still fill. */
#define WARM_UP		2
#define WINDOW		3

static long samples[MEMORY_SAMPLES];
static unsigned int sample_count;

/* The sum of the numbers that follow @key at the start of a line */
static long sum_of(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	char line[256];
	long sum = 0;

	must(file ? 0 : -1, "open %s", path);
	while (fgets(line, sizeof(line), file)) {
		const char *text = line + strspn(line, " ");

		if (!strncmp(text, key, strlen(key)))
			sum += atol(text + strlen(key));
	}
	fclose(file);
	return sum;
}

static long kb_of(const char *key)
{
	return sum_of("/proc/meminfo", key);
}

/* All that is neither free nor a process's, a file's or a reclaimable cache */
static long kernel_kb(void)
{
	long per_cpu_free = sum_of("/proc/zoneinfo", "count:");

	return kb_of("MemTotal:") - kb_of("MemFree:") -
	       per_cpu_free * getpagesize() / 1024 - kb_of("AnonPages:") -
	       kb_of("Cached:") - kb_of("Buffers:") -
	       kb_of("SReclaimable:");
}

void memory_sample(void)
{
	CHECK_LE(sample_count, MEMORY_SAMPLES - 1);
	bed_check_leaks();
	must_succeed(file_try_write("2", "/proc/sys/vm/drop_caches"),
		     "drop the kernel's caches");
	must_succeed(file_try_write("1", "/proc/sys/vm/stat_refresh"),
		     "refresh the memory statistics");
	samples[sample_count] = kernel_kb();
	note("memory: kernel %ld kB, of it slab %ld kB and vmalloc %ld kB",
	     samples[sample_count], kb_of("SUnreclaim:"),
	     kb_of("VmallocUsed:"));
	sample_count++;
}

static long least(const long *window)
{
	long result = window[0];

	for (int i = 1; i < WINDOW; i++)
		result = window[i] < result ? window[i] : result;
	return result;
}

void memory_check_flat(void)
{
	long growth = least(samples + MEMORY_SAMPLES - WINDOW) -
		      least(samples + WARM_UP);

	CHECK_EQ(sample_count, MEMORY_SAMPLES);
	note("memory: %+ld kB from the early samples to the last", growth);
	/* The debug kernel keeps freed memory and stack traces on purpose. */
	if (access("/sys/kernel/debug/kmemleak", F_OK))
		CHECK_LE(growth, GROWTH_MAX_KB);
}
