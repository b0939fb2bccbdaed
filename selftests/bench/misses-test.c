// SPDX-License-Identifier: GPL-2.0
/* The simulated caches and IOTLB, on access patterns with a known answer */
#include "lib/ktap.h"
#include "plugin/misses.h"

#define LINE		BIT(LINE_SHIFT)
#define L1_LINES	16
#define L1_WAYS		2
#define L2_LINES	128
#define L2_WAYS		4
#define ENTRIES		8
#define SMALL_PAGE	0x1000ULL
#define HUGE_PAGE	0x200000ULL

static uint64_t misses[CACHES];

#define EXPECT_MISSES(l1, l2) do {		\
	CHECK_EQ(misses[L1], l1);		\
	CHECK_EQ(misses[L2], l2);		\
	memset(misses, 0, sizeof(misses));	\
} while (0)

static void reset(void)
{
	const struct cache_geometry levels[] = {
		{ L1_LINES * LINE, L1_WAYS }, { L2_LINES * LINE, L2_WAYS },
	};

	CHECK(caches_reset(levels));
	CHECK(iotlb_reset(ENTRIES));
	memset(misses, 0, sizeof(misses));
}

static void load(unsigned int cpu, uint64_t line)
{
	caches_access(cpu, line * LINE, 1, false, misses);
}

static void store(unsigned int cpu, uint64_t line)
{
	caches_access(cpu, line * LINE, 1, true, misses);
}

/* Under LRU, a cycle that does not fit a cache misses it every time. */
static void cycle(long lines)
{
	reset();
	for (long i = 0; i < lines; i++)
		load(0, i);
	EXPECT_MISSES(lines, lines);
	for (long i = 0; i < lines; i++)
		load(0, i);
	EXPECT_MISSES(lines > L1_LINES ? lines : 0,
		      lines > L2_LINES ? lines : 0);
}

static void conflict(long unused)
{
	const int sets = L1_LINES / L1_WAYS;

	reset();
	load(0, 0);
	load(0, sets);
	load(0, 0);
	load(0, 2 * sets);
	EXPECT_MISSES(3, 3);
	load(0, 0);
	EXPECT_MISSES(0, 0);
	load(0, sets);
	EXPECT_MISSES(1, 0);
}

/* Lines that all fall into one set miss there, but fit the twin. */
static void placement(long stride)
{
	reset();
	for (int i = 0; i < 3 * L1_LINES; i++)
		load(0, i % L1_LINES * stride);
	CHECK_EQ(misses[L1], stride == 1 ? L1_LINES : 3 * L1_LINES);
	CHECK_EQ(misses[FULL_L1], L1_LINES);
	CHECK_EQ(misses[FULL_L2], L1_LINES);
}

/* Beside a list of lines, newest first, in which every step is a search */
static void lru_random(long ways)
{
	struct lru *cache = lru_new(1, ways);
	uint64_t list[L1_LINES + 1];
	unsigned int seed = 1;
	int count = 0;

	for (int step = 0; step < 10000; step++) {
		uint64_t line = rand_r(&seed) % (2 * ways);
		bool drop = !(rand_r(&seed) % 4);
		int at = 0;

		while (at < count && list[at] != line)
			at++;
		CHECK_EQ((drop ? lru_drop : lru_use)(cache, line), at < count);
		if (at < count)
			memmove(list + at, list + at + 1,
				(--count - at) * sizeof(*list));
		if (drop)
			continue;
		memmove(list + 1, list, count * sizeof(*list));
		list[0] = line;
		count += count < ways;
	}
	lru_free(cache);
}

static void straddle(long unused)
{
	reset();
	caches_access(0, LINE - 8, 8, false, misses);
	EXPECT_MISSES(1, 1);
	caches_access(0, 2 * LINE - 4, 8, false, misses);
	EXPECT_MISSES(2, 2);
}

static void coherence(long unused)
{
	reset();
	load(0, 0);
	load(3, 0);
	load(0, 0);
	EXPECT_MISSES(2, 2);
	store(0, 0);
	EXPECT_MISSES(1, 1);
	store(0, 0);
	EXPECT_MISSES(0, 0);
	load(3, 0);
	EXPECT_MISSES(1, 1);
}

static void dma_write(long unused)
{
	reset();
	for (int i = 0; i < 8; i++)
		load(i / 4, i % 4);
	EXPECT_MISSES(8, 8);
	caches_dma_write(LINE + 1, LINE);
	for (int i = 0; i < 8; i++)
		load(i / 4, i % 4);
	EXPECT_MISSES(4, 4);
}

static void bad_geometry(long unused)
{
	const struct cache_geometry odd[] = { { 3 * LINE, 1 }, { LINE, 1 } };
	const struct cache_geometry no_ways[] = { { LINE, 1 }, { LINE, 0 } };

	CHECK(!caches_reset(odd));
	CHECK(!caches_reset(no_ways));
	CHECK(!iotlb_reset(0));
}

/* The misses of touching so many 4 KB buffers, mapped in pages of @size */
static int translate(uint32_t domain, int buffers, uint64_t size)
{
	int missed = 0;

	for (int i = 0; i < buffers; i++) {
		uint64_t first = i * SMALL_PAGE & ~(size - 1);
		struct iova_range page = { domain, first, first + size - 1 };

		missed += !iotlb_lookup(page);
	}
	return missed;
}

static void iotlb_cycle(long buffers)
{
	reset();
	CHECK_EQ(translate(0, buffers, SMALL_PAGE), buffers);
	CHECK_EQ(translate(0, buffers, SMALL_PAGE),
		 buffers > ENTRIES ? buffers : 0);
}

static void iotlb_lru(long unused)
{
	reset();
	translate(0, ENTRIES, SMALL_PAGE);
	CHECK_EQ(translate(0, 1, SMALL_PAGE), 0);
	CHECK_EQ(translate(1, 1, SMALL_PAGE), 1);
	CHECK_EQ(translate(0, 2, SMALL_PAGE), 1);
}

static void iotlb_huge(long unused)
{
	reset();
	CHECK_EQ(translate(0, 2 * HUGE_PAGE / SMALL_PAGE, HUGE_PAGE), 2);
}

static void iotlb_invalidation(long unused)
{
	reset();
	CHECK_EQ(translate(0, 4, SMALL_PAGE) + translate(1, 4, SMALL_PAGE), 8);
	iotlb_invalidate((struct iova_range){ 0, 0, 2 * SMALL_PAGE - 1 });
	CHECK_EQ(translate(0, 4, SMALL_PAGE), 2);
	iotlb_invalidate((struct iova_range){ 0, 0, UINT64_MAX });
	CHECK_EQ(translate(0, 4, SMALL_PAGE), 4);
	CHECK_EQ(translate(1, 4, SMALL_PAGE), 0);
}

int main(int argc, char **argv)
{
	ktap_add(cycle, L1_LINES, "cache.fits_l1");
	ktap_add(cycle, L2_LINES, "cache.fits_l2");
	ktap_add(cycle, 2 * L2_LINES, "cache.fits_neither");
	ktap_add(conflict, 0, "cache.conflict");
	ktap_add(placement, 1, "cache.spread_lines");
	ktap_add(placement, L2_LINES, "cache.crowded_lines");
	ktap_add(lru_random, 1, "lru.one_way");
	ktap_add(lru_random, 2, "lru.two_ways");
	ktap_add(lru_random, L1_LINES, "lru.many_ways");
	ktap_add(straddle, 0, "cache.straddle");
	ktap_add(coherence, 0, "cache.coherence");
	ktap_add(dma_write, 0, "cache.dma_write");
	ktap_add(bad_geometry, 0, "bad_geometry");
	ktap_add(iotlb_cycle, ENTRIES, "iotlb.fits");
	ktap_add(iotlb_cycle, ENTRIES + 1, "iotlb.one_too_many");
	ktap_add(iotlb_lru, 0, "iotlb.lru");
	ktap_add(iotlb_huge, 0, "iotlb.huge_pages");
	ktap_add(iotlb_invalidation, 0, "iotlb.invalidation");
	return ktap_run(argc, argv);
}
