// SPDX-License-Identifier: GPL-2.0
/*
 * A seeded random walk over the ports' settings, under traffic, with every
 * frame accounted for.
 *
 * usage: soak [seed=N] [steps=N] [ring=N] [fragmented=1]
 *
 * With "fragmented=1" the driver can allocate no arena.
 */
#include <limits.h>

#include "account.h"
#include "lib/fragment.h"
#include "memory.h"
#include "steps.h"

#define PERIOD_STEPS	10
/* A shorter walk ends before the kernel's caches have filled. */
#define MEMORY_STEPS	200

static unsigned int seed = 1, steps = 60, ring, fragmented, taken;

static void show_replay(void *unused)
{
	if (!case_has_failed())
		return;
	note("to replay step %u: soak seed=%u steps=%u ring=%u fragmented=%u",
	     taken, seed, steps, ring, fragmented);
}

static bool time_to_sample(void)
{
	return steps >= MEMORY_STEPS &&
	       taken * MEMORY_SAMPLES / steps !=
	       (taken - 1) * MEMORY_SAMPLES / steps;
}

static void come_to_rest(void)
{
	steps_reset();
	account_close();
	memory_sample();
}

static void resume(void)
{
	for_each_side()
		port_set_up(side->port, true);
	account_open();
}

static void show_totals(void)
{
	const struct account_totals *sum = &account_totals;

	note("%lld frames: %lld transmitted, %lld received, %lld counted drops",
	     sum->entered, sum->transmitted, sum->received, sum->dropped);
	note("%lld were received into 2 MB mappings, %lld redirected in bulk",
	     sum->huge, sum->in_bulk);
	note("%u live changes kept link and frames", sum->live_changes);
	note("%u of %u periods exact; resets took %lld more in the others",
	     sum->exact_periods, sum->periods, sum->bounded);
}

static void walk(long unused)
{
	cpus_needed(2);
	driver_file(DRIVER_BULK);
	ENV(.model = true);
	if (fragmented) {
		fragment_memory();
		ENV();
	}
	note("soak seed=%u steps=%u ring=%u", seed, steps, ring);
	defer(show_replay, NULL);
	traffic_open();
	steps_open(ring);
	account_open();

	while (taken < steps) {
		step_take(seed, ++taken);
		if (taken == steps || time_to_sample()) {
			come_to_rest();
			if (taken < steps)
				resume();
		} else if (taken % PERIOD_STEPS == 0) {
			steps_end_period();
			if (taken / PERIOD_STEPS % 3 == 1)
				steps_prepare_bulk();
			account_balance();
		}
	}
	show_totals();
	if (fragmented)
		CHECK_EQ(account_totals.huge, 0);
	if (steps >= MEMORY_STEPS)
		memory_check_flat();
}

int main(int argc, char **argv)
{
	ktap_option(&argc, argv, "seed=", &seed, 0, UINT_MAX);
	ktap_option(&argc, argv, "steps=", &steps, 1, 100000000);
	ktap_option(&argc, argv, "ring=", &ring, 0, 4096);
	ktap_option(&argc, argv, "fragmented=", &fragmented, 0, 1);

	ktap_add(walk, 0, "walk");
	return ktap_run(argc, argv);
}
