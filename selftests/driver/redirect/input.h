/* SPDX-License-Identifier: GPL-2.0 */
/* The inputs that are run in each way, and what is seen of them. */
#ifndef REDIRECT_INPUT_H
#define REDIRECT_INPUT_H

#include "router.h"

#define NOT_PREDICTED	(-1)

/* TURNS frames, and what the router is to do with them */
struct input {
	char name[64];
	struct turn turn[TURNS];
	unsigned int turns;		/* that repeat [those given] */
	struct entry entry[MAPS][MAP_KEYS];
	unsigned int len, len_max;	/* [100, 1400] */
	void (*prepare)(const struct input *input);
	bool not_on_stock;

	/*
	 * Frames that IN, OUT and VETH send. With @spread, all that counts is
	 * which of them send any, and how many they send together.
	 */
	int sent[VETH + 1];
	bool spread;
	unsigned int must, may;		/* as for router_check_ways() */
};

/* Devices that are set up once for several inputs */
struct stage {
	const char *name;
	const char *bond_mode;
	unsigned int members;		/* a bit for each of the bond's */
	unsigned int mtu;		/* stock takes no program with one */
	unsigned int random;		/* random inputs, which go first */
	const struct input *inputs;	/* up to one without a name */
};

static inline bool stage_has_mode(const struct stage *stage, const char *mode)
{
	return stage->bond_mode && !strcmp(stage->bond_mode, mode);
}

/* stages.c */
extern const struct stage stages[];	/* up to one without a name */

/* draw.c */
void input_draw(struct input *input, const struct stage *stage,
		unsigned int seed, unsigned int number);

/* Lines of text, each of which must be the same whichever way frames take */
enum record { FRAMES, TOTALS, EVENTS, COUNTERS, RECORDS };

struct outcome {
	char *record[RECORDS];		/* NULL for what was not seen */
	int sent[VETH + 1];
};

enum run { ON_STOCK, BY_CORE, BULK_TRACED, BULK_UNTRACED };

/* run.c */
void stage_open(const struct stage *stage);
void input_load(const struct input *input);
struct outcome input_run(const struct input *input, enum run run);

/* tracing.c */
void tracing_start(void);
/* Print the events' totals to @out. */
void tracing_stop(FILE *out);

/* traffic.c */
void add_traffic_cases(void);

#endif
