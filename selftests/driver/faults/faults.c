// SPDX-License-Identifier: GPL-2.0
/*
 * Failing allocations and unusual contexts, under the soak's traffic. Each case
 * ends with traffic flowing again, every frame accounted for and nothing held.
 */
#include "faults.h"

void start_traffic(enum program program)
{
	traffic_open();
	for_each_side()
		must_succeed(traffic_try_attach(side, program), "attach");
	account_open();
}

void start_router_traffic(void)
{
	account_ask_for_bulk();
	start_traffic(PLAIN_PROGRAM);
	CHECK(account_in_bulk());
}

static bool has_received(const struct side *side, __u64 frames)
{
	traffic_drain();
	return model_counters(side->model).rx_delivered >= frames;
}

void let_flow(unsigned int frames)
{
	__u64 target[PORTS];

	for (int i = 0; i < PORTS; i++)
		target[i] = model_counters(traffic.side[i].model).rx_delivered +
			    frames;
	for (int i = 0; i < PORTS; i++)
		WAIT_FOR(has_received(&traffic.side[i], target[i]));
}

void finish_traffic(void)
{
	account_close();
	for_each_side()
		traffic_close_socket(side);
	env_check_leaks();
}

int main(int argc, char **argv)
{
	add_hot_path_cases();
	add_context_cases();
	add_removal_cases();
	add_self_test_cases();
	add_setup_cases();
	return ktap_run(argc, argv);
}
