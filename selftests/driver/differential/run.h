/* SPDX-License-Identifier: GPL-2.0 */
/* Gives inputs to one driver, and records what it does with them. */
#ifndef DIFFERENTIAL_RUN_H
#define DIFFERENTIAL_RUN_H

#include "log.h"
#include "outcome.h"

struct record {
	struct outcome *outcomes;	/* one for each input */
	struct log log;
};

/*
 * Load @driver, run the inputs and unload it. @stock is NULL, or has the
 * outcomes of the stock driver, which say how long to wait for memory.
 */
struct record run_inputs(enum driver driver, const struct input *inputs,
			 unsigned int count, const struct outcome *stock);
/* The same for the steps of a walk */
struct record run_walk(enum driver driver, const struct input *inputs,
		       unsigned int count);

/* These fill in the traits that apply to their kind of input. */
void run_frame(const struct input *input, long *trait);
void run_datagrams(const struct input *input, long limit_kb, long *trait);
void run_step(const struct step *step, long *trait);

/* Before the first step, and after the last */
void walk_begin(enum driver driver);
void walk_end(void);

#endif
