// SPDX-License-Identifier: GPL-2.0
/* One cache with LRU sets. An access takes as long with any number of ways. */
#include <stdlib.h>

#include "misses.h"

#define NO_LINE		UINT64_MAX

struct way {
	uint64_t line;
	struct way *older, *newer;	/* a circle for each set */
	struct way *same_hash;
};

struct lru {
	unsigned int sets, hashes;
	struct way **newest;		/* of each set */
	struct way **by_hash;
	struct way ways[];
};

static void *zeroed(size_t bytes)
{
	void *memory = calloc(1, bytes);

	if (!memory)
		abort();
	return memory;
}

struct lru *lru_new(unsigned int sets, unsigned int ways)
{
	struct lru *c = zeroed(sizeof(*c) + sizeof(struct way) * sets * ways);

	c->sets = sets;
	c->hashes = 2 * sets * ways;
	c->newest = zeroed(sizeof(*c->newest) * sets);
	c->by_hash = zeroed(sizeof(*c->by_hash) * c->hashes);
	for (unsigned int set = 0; set < sets; set++) {
		struct way *first = &c->ways[set * ways];

		c->newest[set] = first;
		for (unsigned int i = 0; i < ways; i++)
			first[i] = (struct way){
				.line = NO_LINE,
				.older = &first[(i + 1) % ways],
				.newer = &first[(i + ways - 1) % ways],
			};
	}
	return c;
}

void lru_free(struct lru *c)
{
	free(c->newest);
	free(c->by_hash);
	free(c);
}

/* What points to the way that holds @line, or else to NULL */
static struct way **link_to(struct lru *c, uint64_t line)
{
	uint64_t hash = line * 0x9e3779b97f4a7c15 >> 32;
	struct way **link = &c->by_hash[hash * c->hashes >> 32];

	while (*link && (*link)->line != line)
		link = &(*link)->same_hash;
	return link;
}

static void make_oldest(struct way **newest, struct way *way)
{
	if (way == *newest) {
		*newest = way->older;
		return;
	}
	way->older->newer = way->newer;
	way->newer->older = way->older;
	way->older = *newest;
	way->newer = (*newest)->newer;
	way->older->newer = way;
	way->newer->older = way;
}

bool lru_drop(struct lru *c, uint64_t line)
{
	struct way **link = link_to(c, line), *way = *link;

	if (!way)
		return false;
	*link = way->same_hash;
	way->line = NO_LINE;
	make_oldest(&c->newest[line & (c->sets - 1)], way);
	return true;
}

bool lru_use(struct lru *c, uint64_t line)
{
	struct way **newest = &c->newest[line & (c->sets - 1)], *way;
	bool hit;

	if ((*newest)->line == line)
		return true;
	way = *link_to(c, line);
	hit = way;
	if (hit) {
		make_oldest(newest, way);
	} else {
		way = (*newest)->newer;
		lru_drop(c, way->line);
		way->line = line;
		way->same_hash = NULL;
		*link_to(c, line) = way;
	}
	/* In a circle, the oldest is next to the newest. */
	*newest = way;
	return hit;
}
