/* SPDX-License-Identifier: GPL-2.0 */
/* Simulated data caches and IOTLB. They need nothing of QEMU. */
#ifndef BENCH_MISSES_H
#define BENCH_MISSES_H

#include <stdbool.h>
#include <stdint.h>

#define LINE_SHIFT	6

/* The two levels, and their fully associative twins */
enum { L1, L2, FULL_L1, FULL_L2, CACHES };
#define CACHE_LEVELS	2

/* lru.c. @sets is a power of two. The last two say whether @line was there. */
struct lru *lru_new(unsigned int sets, unsigned int ways);
void lru_free(struct lru *cache);
bool lru_use(struct lru *cache, uint64_t line);
bool lru_drop(struct lru *cache, uint64_t line);

struct cache_geometry {
	unsigned int bytes, ways;
};

/*
 * caches.c. A reset empties the caches; it fails unless each has a power of
 * two of sets. An access adds to @misses, which has an entry for each cache.
 */
bool caches_reset(const struct cache_geometry *levels);
void caches_access(unsigned int cpu, uint64_t addr, uint32_t len, bool write,
		   uint64_t *misses);
void caches_dma_write(uint64_t addr, uint32_t len);

/* Addresses of one IOMMU domain, both ends included */
struct iova_range {
	uint32_t domain;
	uint64_t first, last;
};

/* iotlb.c. A lookup names the whole IOMMU page, and says whether it hit. */
bool iotlb_reset(unsigned int entries);
bool iotlb_lookup(struct iova_range page);
void iotlb_invalidate(struct iova_range range);

#endif
