// SPDX-License-Identifier: GPL-2.0
/* Properties of the address recovery in common/tx/sg_cursor.h. */
#include "unit.h"

#include "../../common/tx/sg_cursor.h"

#define MAX_BUFFERS	32

/* Buffers, the address that each was given, and the segments that say so. */
struct mapping {
	u32 buffers, segments;
	u32 len[MAX_BUFFERS];
	dma_addr_t addr[MAX_BUFFERS];
	struct scatterlist sg[MAX_BUFFERS + 1];
};

static void add_segment(struct mapping *m, u32 len)
{
	m->sg[m->segments++] = (struct scatterlist){
		.dma_address	= lrand48() << 16 | between(0, 4095),
		.dma_length	= len,
	};
}

/* Merges at random, and splits buffer @split, if there is one of that index. */
static void map(struct mapping *m, u32 buffers, u32 split)
{
	u32 merge_percent = between(0, 100);

	*m = (struct mapping){ .buffers = buffers };
	for (u32 i = 0; i < buffers; i++) {
		u32 len = between(2, 9000);
		u32 first = i == split ? between(1, len - 1) : len;
		struct scatterlist *sg;

		if (!i || between(1, 100) > merge_percent)
			add_segment(m, 0);

		sg = &m->sg[m->segments - 1];
		m->len[i] = len;
		m->addr[i] = sg->dma_address + sg->dma_length;
		sg->dma_length += first;
		if (first < len)
			add_segment(m, len - first);
	}
}

/* Returns how many buffers were recovered, having checked each address. */
static u32 recover(const struct mapping *m, u32 segments)
{
	struct bulk_sg_cursor cursor;
	dma_addr_t addr;
	u32 i;

	bulk_sg_cursor_init(&cursor, m->sg, segments);
	for (i = 0; i < m->buffers; i++) {
		if (!bulk_sg_cursor_next(&cursor, m->len[i], &addr))
			break;
		CHECK_EQ(addr, m->addr[i]);
	}
	return i;
}

static void merged_buffers_are_found(long unused)
{
	struct mapping m;

	seed_case();
	for (int round = 0; round < 10000; round++) {
		map(&m, between(1, MAX_BUFFERS), MAX_BUFFERS);
		CHECK_EQ(recover(&m, m.segments), m.buffers);
	}
}

static void split_buffer_is_refused(long unused)
{
	struct mapping m;

	seed_case();
	for (int round = 0; round < 10000; round++) {
		u32 buffers = between(1, MAX_BUFFERS);
		u32 split = between(0, buffers - 1);

		map(&m, buffers, split);
		CHECK_EQ(recover(&m, m.segments), split);
	}
}

/* Entries after the count that dma_map_sg() returns hold stale addresses. */
static void unmapped_entries_are_not_read(long unused)
{
	struct mapping m;

	seed_case();
	for (int round = 0; round < 10000; round++) {
		map(&m, between(1, MAX_BUFFERS), MAX_BUFFERS);
		CHECK_LE(recover(&m, m.segments - 1), m.buffers - 1);
	}
}

int main(int argc, char **argv)
{
	ktap_add(merged_buffers_are_found, 0, "merged_buffers_are_found");
	ktap_add(split_buffer_is_refused, 0, "split_buffer_is_refused");
	ktap_add(unmapped_entries_are_not_read, 0,
		 "unmapped_entries_are_not_read");
	return ktap_run(argc, argv);
}
