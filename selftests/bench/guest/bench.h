/* SPDX-License-Identifier: GPL-2.0 */
/* The benchmark's guest program: sets each case up, runs it and checks it. */
#ifndef BENCH_GUEST_H
#define BENCH_GUEST_H

#include "globals.h"
#include "lib/ethtool.h"
#include "lib/model.h"

/* Frames arrive at the first port, and are redirected or routed to the other */
enum { IN, OUT };

#define IN_ADDRESS	"198.18.0.1"
#define OUT_ADDRESS	"198.19.0.1"
#define NEXT_HOP	"198.19.0.2"	/* where the source's frames are for */
#define DISCARD_PORT	9
#define KEEP_DEFAULT	(-1)

/* One case. bench/cases.py describes the fields. */
struct settings {
	const char *name, *path, *flags_off, *flags_on;
	int id, frames, warmup, len, len_max, burst, interval_us;
	int ring, queues, tx_copybreak, rx_copybreak, pass_every, backlog;
	int batch, vfs;
	int crossed, shuffled, misses, lines, memory, testpmd;
};

extern struct port ports[MODEL_PORTS];
extern struct bench_globals *globals;

/* main.c */
void report(const char *field, long long value);

/* setup.c */
void setup_once(void);
void setup_case(const struct settings *s, const char *program);
void wait_for_links(void);
void settle(void);

/* programs.c */
void programs_load(void);
int program_fd(const char *name);
/* These last until the case ends. */
void program_entry(const char *map, __u32 key, const void *value);
void program_target(const char *map, __u32 value);
void program_trace(void);

/* targets.c: where a redirect leads, until the case ends */
void target_port(const struct settings *s);
void target_congested(const struct settings *s);
void target_jumbo(const struct settings *s);
void target_filtered(const struct settings *s);
void target_both_ports(const struct settings *s);
void target_bond(const struct settings *s);
void target_next_hop(const struct settings *s);		/* stack.c */
void target_xdp_bench_map(const struct settings *s);	/* xdp_tools.c */
void target_xdp_bench_multi(const struct settings *s);
void target_xdp_forward(const struct settings *s);

/* child.c: run @command until the case ends, and wait until it says @ready */
void child_start(const char *command, const char *ready, int stop_signal);

/* window.c */
void symbols_save(const char *path);
void counting_start(const struct settings *s);
struct model_source source_for(const struct settings *s);
void source_run(const struct model_source *source);
void window_report(__u64 frames);
void source_window_report(void);
void expect_sent(int port, __u64 frames);

/* memory.c */
void shuffle_free_pages(void);
long memory_of_port_kb(const struct port *port);

/* A path sends the traffic, and fails unless all of it arrives. */
void path_idle(const struct settings *s);		/* xdp.c */
void path_drop(const struct settings *s);
void path_tx(const struct settings *s);
void path_redirect(const struct settings *s);
void path_traced(const struct settings *s);
void path_broadcast(const struct settings *s);
void path_foreign(const struct settings *s);
void path_receive(const struct settings *s);		/* stack.c */
void path_pass_some(const struct settings *s);
void path_cpumap(const struct settings *s);
void path_veth(const struct settings *s);
void path_forward(const struct settings *s);
void path_tcp(const struct settings *s);		/* tcp.c */
void path_xsk_copy(const struct settings *s);		/* xsk.c */
void path_xsk_zero_copy(const struct settings *s);
void path_xsk_echo(const struct settings *s);
void path_walk(const struct settings *s);		/* walk.c */
void path_testpmd(const struct settings *s);		/* testpmd.c */

#endif
