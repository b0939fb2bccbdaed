// SPDX-License-Identifier: GPL-2.0
/*
 * Gives the same seeded inputs to the stock driver and to ours. Whatever
 * differs must be listed in intended.c.
 *
 * usage: differential [seed=N] [first=N] [rounds=N] [frames=N] [steps=N]
 *                     [shown=N] [fragmented=1]
 *
 * A round restarts the ports with other settings, and has so many random
 * frames. The walk changes a running port and its socket, in so many random
 * steps. Each case shows at most so many of the inputs that fail it. With
 * fragmented=1, no 2 MB page is free.
 */
#include <limits.h>

#include "lib/fragment.h"
#include "routes.h"
#include "run.h"

#define DEFAULT_ROUNDS	10
#define DEFAULT_FRAMES	80
#define DEFAULT_STEPS	30

static unsigned int seed = 1, first, rounds = DEFAULT_ROUNDS;
static unsigned int frames = DEFAULT_FRAMES, steps = DEFAULT_STEPS, shown = 8;
static unsigned int fragmented;

/* Inputs that a driver gets between its load and its unload */
static struct series {
	struct input *inputs;
	unsigned int count;
	struct record stock, ours;
} all_series[2];

enum { ROUNDS, WALK };

static void show_replay(unsigned int from, unsigned int count)
{
	note("to replay: differential seed=%u first=%u rounds=%u frames=%u",
	     seed, from, count, frames);
}

static void record_rounds(struct series *s)
{
	show_replay(first, rounds);
	for (unsigned int i = 0; i < rounds; i++)
		s->count += round_draw(s->inputs + s->count, seed, first + i,
				       frames);
	/* A freed skb that waits for its CPU's next poll looks like a leak. */
	file_override(0, "/proc/sys/net/core/skb_defer_max");
	routes_open();
	driver_unload();
	s->stock = run_inputs(DRIVER_STOCK, s->inputs, s->count, NULL);
	s->ours = run_inputs(DRIVER_BULK, s->inputs, s->count,
			     s->stock.outcomes);
}

static void record_walk(struct series *s)
{
	cpus_needed(2);
	note("to replay: differential seed=%u steps=%u walk", seed, steps);
	s->count = walk_draw(s->inputs, seed, steps);
	driver_unload();
	s->stock = run_walk(DRIVER_STOCK, s->inputs, s->count);
	s->ours = run_walk(DRIVER_BULK, s->inputs, s->count);
}

/* The first case that needs a series runs it for all. */
static const struct series *recorded(int which)
{
	struct series *s = &all_series[which];

	driver_file(DRIVER_STOCK);
	driver_file(DRIVER_BULK);
	if (s->ours.outcomes)
		return s;
	if (s->inputs)
		skip("the inputs did not run");

	s->inputs = calloc(which == WALK ? walk_size(steps) :
			   rounds * round_size(frames), sizeof(*s->inputs));
	CHECK(s->inputs);
	ENV(.model = true);
	if (fragmented)
		fragment_memory();
	if (which == WALK)
		record_walk(s);
	else
		record_rounds(s);
	return s;
}

/* Returns the intended differences that @s shows, and adds to @seen. */
static __u64 reached_by(const struct series *s, bool *seen)
{
	__u64 reasons = 0;

	for (unsigned int i = 0; i < s->count; i++) {
		const struct outcome *stock = &s->stock.outcomes[i];

		if (!stock->ran)
			continue;
		reasons |= expect(&s->inputs[i], stock).reasons;
		for (enum trait t = 0; t < TRAITS; t++)
			seen[t] |= stock->trait[t];
	}
	return reasons;
}

/* Two drivers of which nothing was seen would agree on everything. */
static void coverage(long unused)
{
	bool seen[TRAITS] = {
		/* Only later adapters look into tunnels. */
		[CSUM_LEVEL] = true,
		/* No input should move these. */
		[TX_DROPPED] = true, [TX_ERRORS] = true, [RX_MISSED] = true,
		[RX_ERRORS] = true, [REGISTERS_AMISS] = true,
	};
	__u64 reasons;

	if (first || rounds < DEFAULT_ROUNDS || frames < DEFAULT_FRAMES)
		skip("too few inputs to reach everything");
	reasons = reached_by(recorded(ROUNDS), seen);
	reasons |= reached_by(recorded(WALK), seen);

	for (enum trait t = 0; t < TRAITS; t++)
		if (!seen[t])
			fail("always 0 on the stock driver: %s", trait_name(t));
	for (unsigned int bit = 0; intended_reason(bit); bit++)
		if (!(reasons & BIT(bit)))
			fail("no input shows that %s", intended_reason(bit));
}

/* @kinds has a bit for each kind of input to compare. */
static void compare(long kinds)
{
	bool walk = kinds & BIT(INPUT_STEP);
	const struct series *s = recorded(walk ? WALK : ROUNDS);
	unsigned int compared = 0, intended = 0, unlisted = 0;

	for (unsigned int i = 0; i < s->count; i++) {
		const struct outcome *stock = &s->stock.outcomes[i];
		const struct outcome *ours = &s->ours.outcomes[i];
		const struct input *input = &s->inputs[i];
		struct expectation want;

		if (!(kinds & BIT(input->kind)) || !ours->ran)
			continue;
		compared++;
		want = expect(input, stock);
		if (stock->trait[MEMORY_KB])
			note("round %u: stock takes %ld kB, ours %ld of %ld",
			     input->round, stock->trait[MEMORY_KB],
			     ours->trait[MEMORY_KB],
			     want.trait[MEMORY_KB].most);
		if (outcome_meets(ours, &want)) {
			intended += !!want.reasons;
		} else if (unlisted++ < shown) {
			input_show(input);
			outcome_show(stock, ours, &want);
			if (!walk)
				show_replay(input->round, 1);
		}
	}
	if (!compared)
		skip("no such input ran on both drivers");
	if (unlisted)
		fail("%u of %u inputs are not as expected", unlisted, compared);
	note("%u inputs, %u with an intended difference", compared, intended);
}

static unsigned int unlisted_messages(enum driver driver, const struct log *log,
				      const struct log *other)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < log->count; i++) {
		const char *message = log->message[i];

		if (log_has(other, message) ||
		    intended_message(driver, message))
			continue;
		note("only %s: %s", driver == DRIVER_STOCK ? "stock" : "ours",
		     message);
		count++;
	}
	return count;
}

static void compare_logs(long which)
{
	const struct series *s = recorded(which);
	const struct log *stock = &s->stock.log, *ours = &s->ours.log;
	unsigned int unlisted;

	CHECK_GE(stock->count, 1);
	unlisted = unlisted_messages(DRIVER_STOCK, stock, ours);
	unlisted += unlisted_messages(DRIVER_BULK, ours, stock);
	CHECK_EQ(unlisted, 0);
}

int main(int argc, char **argv)
{
	ktap_option(&argc, argv, "seed=", &seed, 0, UINT_MAX);
	ktap_option(&argc, argv, "first=", &first, 0, INT_MAX);
	ktap_option(&argc, argv, "rounds=", &rounds, 1, 200);
	ktap_option(&argc, argv, "frames=", &frames, 0, 2000);
	ktap_option(&argc, argv, "steps=", &steps, 0, 2000);
	ktap_option(&argc, argv, "shown=", &shown, 0, UINT_MAX);
	ktap_option(&argc, argv, "fragmented=", &fragmented, 0, 1);

	ktap_add(compare, BIT(INPUT_RESTART), "restarts");
	ktap_add(compare, BIT(INPUT_FRAME), "frames");
	ktap_add(compare, BIT(INPUT_SOCKET), "sockets");
	ktap_add(compare, BIT(INPUT_BACKLOG) | BIT(INPUT_REST), "memory");
	ktap_add(compare_logs, ROUNDS, "log");
	ktap_add(compare, BIT(INPUT_STEP), "walk");
	ktap_add(compare_logs, WALK, "walk_log");
	ktap_add(coverage, 0, "coverage");
	return ktap_run(argc, argv);
}
