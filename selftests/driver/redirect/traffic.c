// SPDX-License-Identifier: GPL-2.0
/*
 * What no comparison shows: changes under traffic, the reasons to use the core,
 * and the return of buffers. Frames end in the model's checking sinks.
 */
#include <fcntl.h>
#include <sched.h>
#include <xdp/libxdp.h>

#include "input.h"
#include "lib/irqs.h"
#include "lib/ledger.h"
#include "lib/xsk.h"

#define FRAMES		(4 * TURNS)
#define REPLACEMENTS	100
#define LONE_FRAMES	20
#define TIMER_RUNS	3
#define TIMER_MS_MAX	50
#define WATCHDOG_MS	2000

enum entry_point { DIRECT, TAIL_CALL, DISPATCHER };

static struct counters *in, *out;

static void into_sinks(void)
{
	model_set(model_of(&netif), MODEL_WIRE, MODEL_WIRE_SINK);
	model_set(model_of(&peer), MODEL_WIRE, MODEL_WIRE_SINK);
}

static void open_ports(struct env env)
{
	router_use_driver(DRIVER_BULK);
	env.model = true;
	env_setup(env);
}

#define OPEN(...)	open_ports((struct env){ __VA_ARGS__ })

/* Every frame goes to OUT by the first entry of a devmap. */
static void plain_route(void)
{
	router_set_entry(ARRAY, 0, (struct entry){ OUT });
	SET_TURNS(TO_MAP(ARRAY, 0));
	into_sinks();
}

static void open_plain_router(void)
{
	OPEN();
	router_open();
	router_attach(IN);
	plain_route();
}

/* In bursts, so that a Tx ring is never full. A @count of 0 never ends. */
static void start(unsigned int count, unsigned int len)
{
	model_clear(model_of(&netif));
	model_clear(model_of(&peer));
	in = counters_read(&netif);
	out = counters_read(&peer);
	router.steer->seen = 0;
	memset(router.steer->filtered, 0, sizeof(router.steer->filtered));
	model_start(model_of(&netif), &(struct model_source){
		.count = count, .len = len, .burst = TURNS, .interval_us = 5000,
	});
}

/* Returns how many frames the program has seen. */
static __u64 stop(void)
{
	model_stop(model_of(&netif));
	WAIT_EQ(LIVE(router.steer->seen),
		model_of_counters(&netif).source_frames);
	router_wait_for_polls();
	wait_xdp_tx_idle(in);
	wait_xdp_tx_idle(out);
	return router.steer->seen;
}

static void offer(unsigned int count, unsigned int len)
{
	start(count, len);
	WAIT_EQ(LIVE(router.steer->seen), count);
	stop();
}

/* Returns how many frames @port has sent. All were intact, and in order. */
static __u64 sent_by(const struct port *port)
{
	struct model_counters sink = model_of_counters(port);

	CHECK_EQ(sink.sink_good, sink.tx_wire);
	CHECK_EQ(sink.sink_reordered, 0);
	return sink.sink_good;
}

static void wait_for_more(const struct port *port)
{
	__u64 sent = model_of_counters(port).sink_good;

	WAIT_FOR(model_of_counters(port).sink_good >= sent + FRAMES);
}

static void leave_dispatcher(void *program)
{
	xdp_program__detach(program, netif.ifindex, XDP_MODE_NATIVE, 0);
	xdp_program__close(program);
}

/* libxdp loads the object itself, as an extension of its own program. */
static void attach_by_libxdp(void)
{
	struct bpf_object *object = object_open("steer");
	DECLARE_LIBXDP_OPTS(xdp_program_opts, options, .obj = object,
			    .prog_name = "without_edits");
	struct xdp_program *program;
	struct xdp_multiprog *found;
	bool legacy;

	program = xdp_program__create(&options);
	must_succeed(libxdp_get_error(program), "find the program");
	defer(leave_dispatcher, program);
	must_succeed(xdp_program__attach(program, netif.ifindex,
					 XDP_MODE_NATIVE, 0),
		     "attach through libxdp");

	found = xdp_multiprog__get_from_ifindex(netif.ifindex);
	must_succeed(libxdp_get_error(found), "find the dispatcher");
	legacy = xdp_multiprog__is_legacy(found);
	xdp_multiprog__close(found);
	if (legacy)
		skip("this libxdp has no dispatcher for this kernel");
	router_open_with(object, object_globals(object));
}

static void attach_by(enum entry_point entry)
{
	int map, program;

	if (entry == DISPATCHER)
		return attach_by_libxdp();
	router_open();
	if (entry == DIRECT)
		return router_attach(IN);

	map = bpf_map__fd(object_map(router.object, "next"));
	program = router_program("take_turns");
	must_succeed(bpf_map_update_elem(map, &(__u32){ 0 }, &program, BPF_ANY),
		     "set the tail call's program");
	xdp_attach(&netif, router_program("tail_call"));
}

/* The core would run the first entry's program on all frames of a poll. */
static void egress_programs(long entry)
{
	struct label last;

	OPEN(.queues = 2);
	rss_steer(&netif, queues_get(&netif) - 1);
	attach_by(entry);
	plain_route();
	router_set_entry(ARRAY, 1, (struct entry){ OUT, 1 });
	router_set_entry(HASH, 1, (struct entry){ OUT, 2 });
	SET_TURNS(TO_MAP(ARRAY, 0),
		  { BY_MAP, HASH, 1, .egress_verdict = XDP_DROP },
		  TO_DEVICE(OUT), TO_MAP(ARRAY, 1));

	offer(FRAMES, FRAME_MIN);
	CHECK_EQ(router.steer->filtered[0], FRAMES / 4);
	CHECK_EQ(router.steer->filtered[1], FRAMES / 4);
	CHECK_EQ(sent_by(&peer), FRAMES * 3 / 4);
	router_check_ways(in, IN_BULK, 0);

	/* The core shows an egress program both devices, but not the queue. */
	model_last_frame(model_of(&peer), &last, sizeof(last));
	CHECK_EQ(last.filters, 1);
	CHECK_EQ(last.devices, IN * DEVICES + OUT);
	CHECK_EQ(last.queue, 0);
}

/*
 * Both programs drop every frame. So a frame that is seen after the first
 * update has returned must never be sent.
 */
static void egress_program_changes(long map)
{
	__u64 unfiltered, seen;

	open_plain_router();
	router_set_entry(map, 0, (struct entry){ OUT });
	SET_TURNS({ BY_MAP, map, 0, .egress_verdict = XDP_DROP });
	start(0, FRAME_MIN);
	wait_for_more(&peer);

	router_set_entry(map, 0, (struct entry){ OUT, 1 });
	unfiltered = LIVE(router.steer->seen);
	for (int i = 0; i < REPLACEMENTS ||
	     LIVE(router.steer->seen) < unfiltered + 8 * FRAMES; i++)
		router_set_entry(map, 0,
				 (struct entry){ OUT, 1 + i % FILTERS });

	seen = stop();
	CHECK_LE(sent_by(&peer), unfiltered);
	CHECK(router.steer->filtered[0] && router.steer->filtered[1]);
	/* A lookup can miss a hash's entry while that is being replaced. */
	if (map == HASH)
		seen -= moved(in, "rx_xdp_aborted");
	CHECK_EQ(sent_by(&peer) + router.steer->filtered[0] +
		 router.steer->filtered[1], seen);
	router_check_ways(in, IN_BULK, 0);
}

static void open_bond(const char *mode, unsigned int members)
{
	bond_open(mode, members);
	router_set_entry(ARRAY, 0, (struct entry){ BOND });
	SET_TURNS(TO_MAP(ARRAY, 0), TO_DEVICE(BOND));
	into_sinks();
}

/* Each frame is sent once or counted as lost, while OUT loses its link. */
static void failover(long unused)
{
	__u64 seen;

	OPEN();
	router_open();
	open_bond("active-backup", BIT(IN) | BIT(OUT));
	bond_set("primary", peer.name);
	bond_set("miimon", "10");
	start(0, FRAME_MIN);
	wait_for_more(&peer);
	CHECK_EQ(sent_by(&netif), 0);

	model_set(model_of(&peer), MODEL_LINK_LOST, true);
	wait_for_more(&netif);
	model_set(model_of(&peer), MODEL_LINK_LOST, false);
	wait_for_more(&peer);

	seen = stop();
	router_check_ways(in, IN_BULK, 0);
	CHECK_EQ(moved(in, "rx_xdp_redirect"), seen);
	CHECK_EQ(queued_moved(in) + queued_moved(out) + refused_moved(in) +
		 refused_moved(out), seen);
	CHECK_EQ(sent_by(&netif), queued_moved(in));
	CHECK_GE(sent_by(&peer), moved(out, "tx_xdp_packets"));
}

/* The bond takes the core's way for only as long as it has the veth. */
static void veth_joins_bond(long unused)
{
	char leave[IFNAMSIZ + 1];
	struct counters *before;

	OPEN();
	router_open();
	router_attach(IN);
	router_add_veth();
	open_bond("balance-rr", BIT(OUT));
	start(0, FRAME_MIN);
	wait_for_more(&peer);
	router_wait_for_polls();
	CHECK_EQ(moved(in, "rx_redirect_core"), 0);

	bond_enslave(router.device[BOND], router.device[VETH]);
	WAIT_FOR(port_state(router.veth_end).stats.rx_packets >= FRAMES);
	wait_for_more(&peer);

	snprintf(leave, sizeof(leave), "-%s", router.device[VETH]->name);
	bond_set("slaves", leave);
	router_wait_for_polls();
	before = counters_read(&netif);
	wait_for_more(&peer);
	stop();
	CHECK_EQ(moved(before, "rx_redirect_core"), 0);
	router_check_ways(in, IN_BULK | FOR_TARGET, 0);
	sent_by(&peer);
}

static void expect_all(unsigned int way)
{
	offer(FRAMES, 1000);
	CHECK_EQ(sent_by(&peer), FRAMES);
	router_check_ways(in, way, 0);
}

static void reason_flag(long unused)
{
	open_plain_router();
	flag_set(&peer, "xdp-tx-bulk", false);
	expect_all(FOR_FLAG);
	flag_set(&peer, "xdp-tx-bulk", true);
	expect_all(IN_BULK);
}

static void reason_memory(long unused)
{
	OPEN(.queues = 1);
	router_open();
	router_attach(IN);
	xsk_open(&netif, (struct xsk_options){});
	env_settle();
	plain_route();
	expect_all(FOR_MEMORY);
}

/* The driver looks a broadcast's devices up in its own network namespace. */
static void reason_kernel(long unused)
{
	int home = case_fd(must(open("/proc/self/ns/net", O_RDONLY), "open"));
	struct bpf_devmap_val loopback = { 1 };
	int err;

	open_plain_router();
	router_set_entry(GROUP, 0, (struct entry){ OUT });
	SET_TURNS(TO_ALL(GROUP, 0));

	must(unshare(CLONE_NEWNET), "make a network namespace");
	case_fd(open("/proc/self/ns/net", O_RDONLY));
	err = bpf_map_update_elem(router_map(GROUP), &(__u32){ 1 }, &loopback,
				  BPF_ANY);
	must(setns(home, CLONE_NEWNET), "leave the network namespace");
	must_succeed(err, "add another namespace's device");
	expect_all(FOR_KERNEL);
}

/* The stock data path's rings cannot be made to give a pool's pages back. */
static void reason_stock_rings(long unused)
{
	open_plain_router();
	router_attach(OUT);
	flag_set(&peer, "page-pool", false);
	WAIT_FOR(port_is_running(&peer));
	start(FRAMES, 1000);
	WAIT_EQ(model_of_counters(&peer).sink_good, FRAMES);
	router_wait_for_polls();
	CHECK_EQ(moved(in, "rx_lent"), FRAMES);
	router_check_ways(in, FOR_TARGET, 0);
}

/* Returns when the driver has taken the frame's buffer back. */
static void echo_one(void)
{
	__u64 completed = moved(in, "tx_xdp_packets");
	__u8 frame[FRAME_MIN];

	frame_build(frame, sizeof(frame), 1, completed, 0);
	model_inject(model_of(&netif), frame, sizeof(frame));
	WAIT_EQ(moved(in, "tx_xdp_packets"), completed + 1);
}

/* The watchdog interrupts each vector now and then, and would reclaim too. */
static void lone_frames(long unused)
{
	struct irq_counts before;
	__u64 start_ms, ms;

	OPEN(.queues = 1, .flags_off = "xdp-redirect-bulk");
	router_open();
	router_attach(IN);
	into_sinks();

	/* The core's frames turn the interrupt on, and the timer off again. */
	SET_TURNS(TO_DEVICE(IN));
	offer(FRAMES, FRAME_MIN);
	SET_TURNS(VERDICT(XDP_TX));
	for (int i = 0; i < TIMER_RUNS; i++) {
		echo_one();
		sleep_ms(TIMER_MS_MAX);
	}

	start_ms = now_ms();
	before = irqs_read(&netif);
	for (int i = 0; i < LONE_FRAMES; i++)
		echo_one();
	before = irqs_since(&netif, &before);
	ms = now_ms() - start_ms;

	CHECK_LE(before.interrupts,
		 LONE_FRAMES + before.vectors * (1 + ms / WATCHDOG_MS));
	CHECK_LE(ms, LONE_FRAMES * WATCHDOG_MS / 4);
}

/* A buffer comes back, but not before the slower port has sent it. */
static void broadcast_memory(long unused)
{
	router_use_driver(DRIVER_BULK);
	LEDGER_ENV(.queues = 1);
	router_open();
	router_attach(IN);
	router_set_entry(GROUP, 0, (struct entry){ IN });
	router_set_entry(GROUP, 1, (struct entry){ OUT });
	SET_TURNS(TO_ALL(GROUP, 0), TO_ALL(GROUP, BPF_F_EXCLUDE_INGRESS),
		  TO_DEVICE(IN));
	into_sinks();

	for (enum device slow = IN; slow <= OUT; slow++) {
		env_tx_lag(&netif, slow == IN ? 8000 : 0);
		env_tx_lag(&peer, slow == OUT ? 8000 : 0);
		offer(6 * FRAMES, 1000);
		CHECK_EQ(sent_by(&netif) + refused_moved(in), 4 * FRAMES);
		CHECK_EQ(sent_by(&peer) + refused_moved(out), 4 * FRAMES);
		router_check_ways(in, IN_BULK, 0);
	}

	context("a full ring refuses its share");
	model_set(model_of(&peer), MODEL_TX_STALL, true);
	start(3 * FRAMES, 1000);
	WAIT_EQ(LIVE(router.steer->seen), 3 * FRAMES);
	model_set(model_of(&peer), MODEL_TX_STALL, false);
	stop();
	CHECK_GE(refused_moved(out), 1);
	CHECK_EQ(sent_by(&netif) + refused_moved(in), 2 * FRAMES);
	CHECK_EQ(sent_by(&peer) + refused_moved(out), 2 * FRAMES);
}

void add_traffic_cases(void)
{
	ktap_add(egress_programs, DIRECT, "egress_programs");
	ktap_add(egress_programs, TAIL_CALL, "egress_programs_after_tail_call");
	ktap_add(egress_programs, DISPATCHER, "egress_programs_under_libxdp");
	ktap_add(egress_program_changes, ARRAY, "egress_program_changes");
	ktap_add(egress_program_changes, HASH, "egress_program_changes_hash");
	ktap_add(reason_flag, 0, "reason_flag");
	ktap_add(reason_kernel, 0, "reason_kernel");
	ktap_add(reason_stock_rings, 0, "reason_stock_rings");
	ktap_add(reason_memory, 0, "reason_memory");
	ktap_add(lone_frames, 0, "lone_frames");
	ktap_add(broadcast_memory, 0, "broadcast_memory");
	ktap_add(failover, 0, "bond_failover");
	ktap_add(veth_joins_bond, 0, "bond_gains_and_loses_a_veth");
}
