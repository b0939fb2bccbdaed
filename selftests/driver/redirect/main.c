// SPDX-License-Identifier: GPL-2.0
/*
 * Redirects in bulk must differ from the kernel's own only in their cost. Each
 * input runs on the stock driver, and on ours through the core and in bulk.
 *
 * usage: redirect [seed=N] [times=N]
 *
 * A case "stock_X" records what "same_X" then compares with. "times" multiplies
 * the number of random inputs.
 */
#include <limits.h>

#include "input.h"

#define TIMES_MAX	100

static unsigned int seed = 1, times = 1;

/* A stage, and its inputs' outcomes on stock if that has run */
struct series {
	const struct stage *stage;
	struct outcome *stock;
};

static unsigned int input_count(const struct stage *stage)
{
	unsigned int fixed = 0;

	while (*stage->inputs[fixed].name)
		fixed++;
	return stage->random * times + fixed;
}

/* The last one lasts until the next call. */
static const struct input *input_at(const struct stage *stage, unsigned int i)
{
	static struct input drawn;

	if (i >= stage->random * times)
		return &stage->inputs[i - stage->random * times];
	input_draw(&drawn, stage, seed, i);
	return &drawn;
}

static void check_sent(const struct input *input, const struct outcome *got)
{
	int missing = 0;

	if (*input->sent == NOT_PREDICTED)
		return;
	for (enum device device = IN; device <= VETH; device++) {
		missing += input->sent[device] - got->sent[device];
		if (!input->spread)
			CHECK_EQ(got->sent[device], input->sent[device]);
		else if (input->sent[device])
			CHECK_GE(got->sent[device], TURNS / 8);
	}
	CHECK_EQ(missing, 0);
}

static struct outcome run_and_check(const struct input *input, enum run run)
{
	static const char * const runs[] = {
		"on stock", "through the core", "in bulk, traced", "in bulk",
	};
	struct outcome outcome;

	context("%s, %s", input->name, runs[run]);
	outcome = input_run(input, run);
	check_sent(input, &outcome);
	return outcome;
}

static void compare_text(const char *got, const char *want, const char *whose)
{
	while (*got || *want) {
		int len = strcspn(got, "\n"), want_len = strcspn(want, "\n");

		if (len != want_len || memcmp(got, want, len))
			fail("\"%.*s\", but %s has \"%.*s\"", len, got, whose,
			     want_len, want);
		got += len + 1;
		want += len + 1;
	}
}

static void compare(const struct outcome *got, const struct outcome *want,
		    const char *whose)
{
	for (enum record i = 0; i < RECORDS; i++)
		if (got->record[i] && want->record[i])
			compare_text(got->record[i], want->record[i], whose);
}

static void forget(struct outcome *outcome)
{
	for (enum record i = 0; i < RECORDS; i++)
		free(outcome->record[i]);
}

static void record_stock(long arg)
{
	struct series *series = (struct series *)arg;
	const struct stage *stage = series->stage;

	router_use_driver(DRIVER_STOCK);
	stage_open(stage);
	series->stock = calloc(input_count(stage), sizeof(*series->stock));
	CHECK(series->stock);
	for (unsigned int i = 0; i < input_count(stage); i++) {
		const struct input *input = input_at(stage, i);

		if (input->not_on_stock)
			continue;
		input_load(input);
		series->stock[i] = run_and_check(input, ON_STOCK);
	}
}

static void same(long arg)
{
	const struct series *series = (struct series *)arg;
	const struct stage *stage = series->stage;

	router_use_driver(DRIVER_BULK);
	stage_open(stage);
	if (!series->stock && !stage->mtu)
		note("stock_%s has not run, so stock is left out", stage->name);
	for (unsigned int i = 0; i < input_count(stage); i++) {
		const struct input *input = input_at(stage, i);
		struct outcome core, bulk;

		input_load(input);
		core = run_and_check(input, BY_CORE);
		if (series->stock)
			compare(&core, &series->stock[i], "stock");
		for (enum run run = BULK_TRACED; run <= BULK_UNTRACED; run++) {
			bulk = run_and_check(input, run);
			compare(&bulk, &core, "the core");
			forget(&bulk);
		}
		forget(&core);
	}
}

int main(int argc, char **argv)
{
	struct series *series;
	unsigned int count = 0;

	ktap_option(&argc, argv, "seed=", &seed, 0, UINT_MAX);
	ktap_option(&argc, argv, "times=", &times, 1, TIMES_MAX);
	while (stages[count].name)
		count++;
	series = calloc(count, sizeof(*series));
	CHECK(series);

	add_traffic_cases();
	for (unsigned int i = 0; i < count; i++) {
		series[i].stage = &stages[i];
		if (!stages[i].mtu)
			ktap_add(record_stock, (long)&series[i], "stock_%s",
				 stages[i].name);
	}
	for (unsigned int i = 0; i < count; i++)
		ktap_add(same, (long)&series[i], "same_%s", stages[i].name);
	return ktap_run(argc, argv);
}
