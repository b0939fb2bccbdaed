// SPDX-License-Identifier: GPL-2.0
/* The programs of xdp-tools, as a user starts them */
#include <signal.h>

#include "bench.h"
#include "lib/tool.h"

/* The window falls between its first report and its second. */
#define XDP_BENCH(mode) \
	"exec stdbuf -oL xdp-bench " mode " --interval 20 $NETIF $PEER"

static void start_xdp_bench(const char *command)
{
	child_start(command, "rx/s", SIGINT);
	wait_for_links();
}

void target_xdp_bench_map(const struct settings *s)
{
	start_xdp_bench(XDP_BENCH("redirect-map"));
}

void target_xdp_bench_multi(const struct settings *s)
{
	start_xdp_bench(XDP_BENCH("redirect-multi"));
}

static void xdp_forward(void *command)
{
	const char *argv[5] = {
		"xdp-forward", command, ports[IN].name, ports[OUT].name, NULL,
	};

	if (!tool_succeeds(argv))
		fail("xdp-forward %s failed", argv[1]);
}

void target_xdp_forward(const struct settings *s)
{
	xdp_forward("load");
	defer(xdp_forward, "unload");
	settle();
	target_next_hop(s);
}
