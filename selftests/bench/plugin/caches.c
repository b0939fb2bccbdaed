// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's two levels of data cache: set-associative, physically indexed,
 * LRU, with no prefetcher. L2 sees what misses L1, and need not include it.
 *
 * A write takes its line out of every other CPU's caches. If one had it, the
 * writer has to wait for ownership, so it misses even where it has a copy.
 *
 * Each cache has a fully associative twin of the same size. Its misses do not
 * depend on the addresses that the guest's allocators happened to hand out.
 */
#include <stdlib.h>

#include "misses.h"

#define MAX_CPUS	256

static struct {
	unsigned int sets, ways;
} shape[CACHES];

static struct lru *caches[MAX_CPUS][CACHES];
static unsigned int cpus;

static void add_cpu(void)
{
	if (cpus == MAX_CPUS)
		abort();
	for (int i = 0; i < CACHES; i++)
		caches[cpus][i] = lru_new(shape[i].sets, shape[i].ways);
	cpus++;
}

bool caches_reset(const struct cache_geometry *levels)
{
	for (; cpus; cpus--)
		for (int i = 0; i < CACHES; i++)
			lru_free(caches[cpus - 1][i]);

	for (int level = L1; level < CACHE_LEVELS; level++) {
		unsigned int ways = levels[level].ways, sets;

		sets = ways ? (levels[level].bytes >> LINE_SHIFT) / ways : 0;
		if (!sets || sets & (sets - 1))
			return false;
		shape[level].sets = sets;
		shape[level].ways = ways;
		shape[FULL_L1 + level].sets = 1;
		shape[FULL_L1 + level].ways = sets * ways;
	}
	return true;
}

/* In these, @l1 is L1 or FULL_L1, and its second level follows it. */
static bool invalidate(unsigned int cpu, int l1, uint64_t line)
{
	bool had = false;

	for (int i = l1; i < l1 + CACHE_LEVELS; i++)
		had |= lru_drop(caches[cpu][i], line);
	return had;
}

static void take_ownership(unsigned int cpu, int l1, uint64_t line)
{
	bool shared = false;

	for (unsigned int other = 0; other < cpus; other++)
		if (other != cpu)
			shared |= invalidate(other, l1, line);
	if (shared)
		invalidate(cpu, l1, line);
}

static void access_line(unsigned int cpu, int l1, uint64_t line, bool write,
			uint64_t *misses)
{
	if (write)
		take_ownership(cpu, l1, line);
	for (int i = l1; i < l1 + CACHE_LEVELS; i++) {
		if (lru_use(caches[cpu][i], line))
			break;
		misses[i]++;
	}
}

void caches_access(unsigned int cpu, uint64_t addr, uint32_t len, bool write,
		   uint64_t *misses)
{
	uint64_t last = (addr + len - 1) >> LINE_SHIFT;

	while (cpu >= cpus)
		add_cpu();
	for (uint64_t line = addr >> LINE_SHIFT; line <= last; line++) {
		access_line(cpu, L1, line, write, misses);
		access_line(cpu, FULL_L1, line, write, misses);
	}
}

void caches_dma_write(uint64_t addr, uint32_t len)
{
	uint64_t last = (addr + len - 1) >> LINE_SHIFT;

	for (uint64_t line = addr >> LINE_SHIFT; line <= last; line++) {
		for (unsigned int cpu = 0; cpu < cpus; cpu++) {
			invalidate(cpu, L1, line);
			invalidate(cpu, FULL_L1, line);
		}
	}
}
