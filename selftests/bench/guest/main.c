// SPDX-License-Identifier: GPL-2.0
/*
 * bench-guest SYMBOLS CASE...
 *
 * Saves the kernel's symbols to SYMBOLS and runs each CASE, a list such as
 * "name=tx,id=1,path=tx,frames=8192". Prints KTAP, with what a case measured in
 * lines of the form "# result ID FIELD VALUE".
 */
#include "bench.h"
#include "lib/counters.h"

#define NUMBER(field)	{ #field, offsetof(struct settings, field) }

static const struct {
	const char *key;
	size_t offset;
} numbers[] = {
	NUMBER(id), NUMBER(frames), NUMBER(warmup), NUMBER(len),
	NUMBER(len_max), NUMBER(burst), NUMBER(interval_us), NUMBER(ring),
	NUMBER(queues), NUMBER(tx_copybreak), NUMBER(rx_copybreak),
	NUMBER(crossed), NUMBER(shuffled), NUMBER(misses), NUMBER(lines),
	NUMBER(memory), NUMBER(testpmd), NUMBER(pass_every), NUMBER(backlog),
	NUMBER(batch), NUMBER(vfs),
};

static const struct path {
	const char *name;
	const char *program;
	void (*run)(const struct settings *s);
	void (*target)(const struct settings *s);
} paths[] = {
	{ "idle", NULL, path_idle },
	{ "drop", "drop", path_drop },
	{ "tx", "tx", path_tx },
	{ "rewrite", "rewrite", path_tx },
	{ "redirect", "to_device", path_redirect, target_port },
	{ "redirect-rewrite", "rewrite_to_dev", path_redirect, target_port },
	{ "redirect-ifindex", "to_ifindex", path_redirect },
	{ "pass-some", "pass_some", path_pass_some, target_port },
	{ "congested", "to_device", path_redirect, target_congested },
	{ "traced", "to_device", path_traced, target_port },
	{ "egress", "to_filtered", path_redirect, target_filtered },
	{ "bond", "to_device", path_redirect, target_bond },
	{ "jumbo", "to_jumbo_device", path_redirect, target_jumbo },
	{ "broadcast", "to_both_ports", path_broadcast, target_both_ports },
	{ "foreign", "to_device", path_foreign, target_port },
	{ "cpumap", "to_cpu", path_cpumap },
	{ "veth", "to_device", path_veth },
	{ "xsk-copy", "to_socket", path_xsk_copy },
	{ "xsk-zero-copy", "to_socket", path_xsk_zero_copy },
	{ "xsk-echo", "to_socket", path_xsk_echo },
	{ "pass-receive", "pass", path_receive },
	{ "receive", NULL, path_receive },
	{ "forward", NULL, path_forward, target_next_hop },
	{ "xdp-bench-map", NULL, path_redirect, target_xdp_bench_map },
	{ "xdp-bench-multi", NULL, path_redirect, target_xdp_bench_multi },
	{ "xdp-forward", NULL, path_redirect, target_xdp_forward },
	{ "tcp", NULL, path_tcp },
	{ "walk", NULL, path_walk },
};

struct port ports[MODEL_PORTS];
static const struct settings *running;

void report(const char *field, long long value)
{
	note("result %d %s %lld", running->id, field, value);
}

static int *number_field(struct settings *s, const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (!strcmp(key, numbers[i].key))
			return (int *)((char *)s + numbers[i].offset);
	fail("there is no setting \"%s\"", key);
}

static void parse(struct settings *s, char *text)
{
	*s = (struct settings){ .name = "", .path = "", .flags_off = "",
				.flags_on = "", .tx_copybreak = KEEP_DEFAULT,
				.rx_copybreak = KEEP_DEFAULT };
	while (text) {
		char *value = strsep(&text, ",");
		char *key = strsep(&value, "=");

		if (!value)
			fail("the setting \"%s\" has no value", key);
		if (!strcmp(key, "name"))
			s->name = value;
		else if (!strcmp(key, "path"))
			s->path = value;
		else if (!strcmp(key, "flags_off"))
			s->flags_off = value;
		else if (!strcmp(key, "flags_on"))
			s->flags_on = value;
		else
			*number_field(s, key) = atoi(value);
	}
}

static const struct path *find_path(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		if (!strcmp(name, paths[i].name))
			return &paths[i];
	fail("there is no path \"%s\"", name);
}

static void report_tiers(struct counters *before[MODEL_PORTS])
{
	static const char * const tiers[] = {
		"tx_xdp_retained", "tx_xdp_direct", "tx_xdp_copy", "tx_xdp_sg",
		"tx_xdp_single",
	};
	struct counters *after[] = { counters_read(&ports[IN]),
				     counters_read(&ports[OUT]) };

	for (size_t i = 0; i < ARRAY_SIZE(tiers); i++) {
		__u64 frames = 0;

		for (int p = 0; p < MODEL_PORTS; p++)
			frames += counters_sum(after[p], tiers[i]) -
				  counters_sum(before[p], tiers[i]);
		report(tiers[i], frames);
	}
}

static void run_on_kernel_driver(const struct settings *s)
{
	const struct path *path = find_path(s->path);
	bool ours = flag_bit(&ports[IN], "page-pool");
	struct counters *before[MODEL_PORTS];

	setup_case(s, path->program);
	if (path->target)
		path->target(s);
	for (int p = 0; p < MODEL_PORTS; p++)
		before[p] = counters_read(&ports[p]);
	path->run(s);
	if (ours)
		report_tiers(before);
	if (s->memory)
		report("memory_kb", memory_of_port_kb(&ports[IN]));
}

static void run_case(long arg)
{
	running = (const struct settings *)arg;
	for (int p = 0; p < MODEL_PORTS; p++) {
		model_restore(p);
		model_set(p, MODEL_WIRE, MODEL_WIRE_SINK);
	}
	if (running->testpmd)
		path_testpmd(running);
	else
		run_on_kernel_driver(running);
}

int main(int argc, char **argv)
{
	struct settings *cases = calloc(argc, sizeof(*cases));

	if (argc < 3 || !cases)
		fail("usage: %s SYMBOLS CASE...", argv[0]);
	if (!model_present())
		fail("the benchmark runs only in the test VM");

	for (int i = 0; i < argc - 2; i++) {
		parse(&cases[i], argv[i + 2]);
		ktap_add(run_case, (long)&cases[i], "%s", cases[i].name);
	}
	if (!cases->testpmd)
		setup_once();
	symbols_save(argv[1]);
	/* The arguments were cases to add, not a selection. */
	argv[1] = NULL;
	return ktap_run(1, argv);
}
