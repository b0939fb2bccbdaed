// SPDX-License-Identifier: GPL-2.0
#include "run.h"

#include <limits.h>

#include "footprint.h"
#include "losses.h"
#include "registers.h"
#include "routes.h"
#include "settings.h"

#define SMALLEST_RING	64

static void set_models(enum model_knob knob, __u32 value)
{
	model_set(model_of(&netif), knob, value);
	model_set(model_of(&peer), knob, value);
}

static void take_down(const struct port *port)
{
	port_set_up(port, false);
	xdp_detach(port);
}

static void restart(enum driver driver, const struct input *input, long *trait)
{
	take_down(&netif);
	take_down(&peer);
	layout_apply(driver, &input->layout);
	footprint_start();

	port_set_up(&netif, true);
	port_set_up(&peer, true);
	/* On a port that is down, stock judges a program by stale buffers. */
	trait[ATTACH_ERRNO] = -routes_try_attach(&input->layout);
	set_models(MODEL_WIRE, MODEL_WIRE_CABLE);
	env_settle();
	set_models(MODEL_WIRE, MODEL_WIRE_SINK);

	/* The stock data path hands the NIC frames too short to send. */
	set_models(MODEL_PROVOKE, driver == DRIVER_STOCK ||
		   input->layout.no_page_pool ? BIT(MODEL_BAD_RUNT) : 0);
}

/* Has every buffer of the ring used several times. */
static void flood(const struct input *input)
{
	struct model_source source = { .count = 4 * input->layout.ring };

	routes_select(input);
	model_start(model_of(&netif), &source);
	WAIT_EQ(LIVE(routes.observer->seen.runs), source.count);
}

static void run_input(enum driver driver, const struct input *input,
		      const struct outcome *stock, struct outcome *outcome)
{
	long limit_kb = LONG_MAX, *trait = outcome->trait;
	struct rtnl_link_stats64 before = port_state(&netif).stats;

	if (stock)
		limit_kb = expect(input, stock).trait[MEMORY_KB].most;

	if (input->kind == INPUT_RESTART)
		restart(driver, input, trait);
	else if (input->kind == INPUT_FRAME)
		run_frame(input, trait);
	else if (input->kind == INPUT_FLOOD)
		flood(input);
	else if (input->kind != INPUT_REST)
		run_datagrams(input, limit_kb, trait);

	if (input->kind == INPUT_RESTART || input->kind == INPUT_REST)
		trait[MEMORY_KB] = footprint_kb(limit_kb);
	losses_observe(&before, trait);
	outcome->ran = true;
}

/* That also undoes every setting. */
static void unload(void *unused)
{
	driver_unload();
}

struct record run_inputs(enum driver driver, const struct input *inputs,
			 unsigned int count, const struct outcome *stock)
{
	struct outcome *outcomes = calloc(count, sizeof(*outcomes));
	struct record record = { outcomes };
	const struct tuning *tuning = NULL;
	int klog = klog_open();
	bool refused = false;

	CHECK(outcomes);
	env_load_driver(driver);
	defer(unload, outcomes);
	/* With one queue, no fence overtakes a frame. */
	ENV(.mtu = TARGET_MTU, .queues = 1, .model = true);
	/* What the other port saves would hide what $NETIF wastes. */
	port_set_up(&peer, false);
	queues_set(&peer, 1);
	rings_set(&peer, SMALLEST_RING, SMALLEST_RING);
	routes_connect();

	for (unsigned int i = 0; i < count; i++) {
		const struct input *input = &inputs[i];
		bool tuned;

		if (input->kind != INPUT_RESTART &&
		    (refused || (stock && !stock[i].ran)))
			continue;
		context("%s driver, round %u, input %u",
			driver == DRIVER_STOCK ? "the stock" : "our",
			input->round, input->number);
		tuned = tuning_apply(driver, &input->tuning, tuning);
		tuning = &input->tuning;
		run_input(driver, input, stock ? stock + i : NULL,
			  outcomes + i);
		if (tuned || input->kind == INPUT_RESTART)
			registers_observe(outcomes[i].trait);
		log_collect(&record.log, klog);
		refused = outcomes[i].trait[ATTACH_ERRNO];
	}
	xsk_close(routes.xsk);
	env_check_leaks();
	undo_now(outcomes);
	log_collect(&record.log, klog);
	return record;
}

struct record run_walk(enum driver driver, const struct input *inputs,
		       unsigned int count)
{
	struct outcome *outcomes = calloc(count, sizeof(*outcomes));
	struct record record = { outcomes };
	int klog = klog_open();

	CHECK(outcomes);
	env_load_driver(driver);
	defer(unload, outcomes);
	walk_begin(driver);
	for (unsigned int i = 0; i < count; i++) {
		context("%s driver, step %u",
			driver == DRIVER_STOCK ? "the stock" : "our", i);
		run_step(&inputs[i].step, outcomes[i].trait);
		outcomes[i].ran = true;
		log_collect(&record.log, klog);
	}
	walk_end();
	env_check_leaks();
	undo_now(outcomes);
	log_collect(&record.log, klog);
	return record;
}
