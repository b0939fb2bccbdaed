// SPDX-License-Identifier: GPL-2.0
/*
 * DPDK's testpmd, doing what a path's XDP program does. The caller has handed
 * both ports to UIO or VFIO.
 */
#include <signal.h>

#include "bench.h"

#define READY		"Press enter to exit"
#define STEP_MS		1

/* Its main thread sleeps on standard input, so two lcores can share a CPU. */
#define COMMAND \
	"exec stdbuf -oL dpdk-testpmd --lcores 0@0,1@0 -a $NETIF_PCI %s " \
	"-m 32 --in-memory --no-telemetry -- --total-num-mbufs 4096 " \
	"--forward-mode %s --port-topology %s --rxd %d --txd %d " \
	"--no-lsc-interrupt --no-flush-rx --no-mlockall"

static const struct forwarding {
	const char *path, *mode;
	int egress;
} forwardings[] = {
	{ "tx", "io", IN },
	{ "redirect", "io", OUT },
	{ "redirect-rewrite", "macswap", OUT },
};

static const struct forwarding *find_forwarding(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(forwardings); i++)
		if (!strcmp(path, forwardings[i].path))
			return &forwardings[i];
	fail("testpmd has nothing like the path \"%s\"", path);
}

static void start(const struct settings *s, const struct forwarding *f)
{
	bool paired = f->egress == OUT;
	char *line;

	must(asprintf(&line, COMMAND, paired ? "-a $PEER_PCI" : "", f->mode,
		      paired ? "paired" : "loop", s->ring, s->ring),
	     "asprintf");
	defer(free, line);
	child_start(line, READY, SIGKILL);
}

/*
 * testpmd spins, so here a long sleep is not free. This one is long enough for
 * the window at 250 instructions a frame, and short steps follow.
 */
static void run(const struct model_source *source, int egress)
{
	__u64 deadline = now_ms() + 1000;

	model_start(IN, source);
	usleep(source->count / 4);
	while (model_counters(egress).tx_wire < source->count &&
	       now_ms() < deadline)
		sleep_ms(STEP_MS);
}

void path_testpmd(const struct settings *s)
{
	const struct forwarding *f = find_forwarding(s->path);
	struct model_source source = source_for(s);

	start(s, f);
	counting_start(s);
	run(&source, f->egress);
	source_window_report();
	expect_sent(f->egress, source.count);
}
