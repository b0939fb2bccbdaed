// SPDX-License-Identifier: GPL-2.0
/* Changes to a running port keep its link and every frame. */
#include <arpa/inet.h>
#include <linux/if_packet.h>
#include <sys/socket.h>

#include "lib/path.h"
#include "lib/pause.h"
#include "lib/xsk.h"

/* Each change is made so often, between two or more values. */
#define ROUNDS		4
#define LAG_US		2000
#define WATCHDOG_MS	2000
#define LOSSES		"@(?x_?(xdp_)purged|tx_xdp_no_link|rx_no_dma_resources)"

static void rings(unsigned int round)
{
	static const unsigned int sizes[] = { 1024, 256, 4096, 512 };

	rings_set(&netif, sizes[round % 4], sizes[(round + 1) % 4]);
}

static void channels(unsigned int round)
{
	env_change_queues();
}

static void mtu(unsigned int round)
{
	static const unsigned int sizes[] = { 1600, PLAIN_MTU_MAX, 1501, 1500 };

	port_set_mtu(&netif, sizes[round % 4]);
}

static void moderation(unsigned int round)
{
	static const unsigned int microseconds[] = { 0, 100, 2, 1 };

	moderation_set(&netif, microseconds[round % 4]);
}

static void rss_table(unsigned int round)
{
	rss_steer(&netif, round % queues_get(&netif));
}

static void rxvlan(unsigned int round)
{
	feature_override(&netif, "rx-vlan-hw-parse", round % 2);
}

/* A port that came up with one channel would have to restart for ntuple. */
static void come_up_with_table(void)
{
	port_set_up(&netif, false);
	port_set_up(&netif, true);
	env_settle();
}

/* A rule of the case's own keeps it on. */
static void toggle_ntuple(unsigned int round)
{
	feature_override(&netif, "rx-ntuple-filter",
			 !(round % 2) || ntuple_list(&netif, NULL));
}

static void pause_frames(unsigned int round)
{
	pause_override(&netif, round % 2);
}

static void rx_all(unsigned int round)
{
	feature_override(&netif, "rx-all", !(round % 2));
}

static const struct change {
	const char *name;
	void (*make)(unsigned int round);
	bool moves_flows;	/* to another queue */
} changes[] = {
	{ "rings", rings },
	{ "channels", channels, true },
	{ "mtu", mtu },
	{ "moderation", moderation },
	{ "rss_table", rss_table, true },
	{ "rxvlan", rxvlan },
	{ "ntuple", toggle_ntuple },
	{ "pause", pause_frames },
	{ "rx_all", rx_all },
};

static struct stream *stack_receives(void)
{
	return stream_open(wire_sender(&peer), wire_listener(&netif));
}

static struct stream *stack_sends(void)
{
	struct endpoint *sender = wire_sender(&netif);

	must(setsockopt(sender->fd, SOL_PACKET, PACKET_QDISC_BYPASS, &(int){},
			sizeof(int)), "send through the qdisc");
	return stream_open(sender, wire_listener(&peer));
}

static struct stream *program_sends_back(void)
{
	return path_open(PATH_XDP_TX)->stream;
}

static struct stream *redirect_target(void)
{
	return path_open(PATH_OTHER_PORT)->stream;
}

/* A rule keeps the stream's one flow on the socket's queue. */
static struct stream *socket_receives(void)
{
	struct prog *prog = prog_attach(&netif, XDP_PASS);
	struct stream *stream;
	struct xsk *xsk;

	ntuple_steer_flow(&netif, 0, 0);
	env_settle();
	xsk = xsk_open(&netif, (struct xsk_options){});
	prog_to_socket(prog, 0, xsk->endpoint.fd);
	stream = stream_open(wire_sender(&peer), &xsk->endpoint);
	stream->flows = 1;
	return stream;
}

static struct stream *socket_sends(void)
{
	struct xsk_options options = { .send_only = true };

	return stream_open(&xsk_open(&netif, options)->endpoint,
			   wire_listener(&peer));
}

static struct stream *socket_busy_polls(void)
{
	struct stream *stream;

	prog_attach(&netif, XDP_PASS);
	stream = socket_sends();
	socket_busy_poll(stream->from->fd, 64);
	return stream;
}

static const struct use {
	const char *name;
	struct stream *(*open)(void);
} uses[] = {
	{ "stack_receives", stack_receives },
	{ "stack_sends", stack_sends },
	{ "xdp_tx", program_sends_back },
	{ "redirect_target", redirect_target },
	{ "socket_receives", socket_receives },
	{ "socket_sends", socket_sends },
	{ "busy_poll", socket_busy_polls },
};

/* A socket whose own calls no longer poll would wait for the watchdog. */
static void check_flows_freely(struct stream *stream)
{
	__u64 start = now_ms();

	stream_progress(stream, 6 * stream->burst);
	CHECK_LE(now_ms() - start, 4 * WATCHDOG_MS);
}

static void under_traffic(long index)
{
	struct restart_marks marks;
	struct counters *before;
	struct stream *stream;

	cpus_needed(2);
	ENV();
	come_up_with_table();
	stream = uses[index].open();
	stream->burst = 16;
	env_tx_lag(&netif, LAG_US);
	marks = restart_marks(&netif);
	before = counters_read(&netif);

	stream_start(stream, LOSSLESS);
	for (unsigned int i = 0; i < ARRAY_SIZE(changes); i++) {
		for (unsigned int round = 0; round < ROUNDS; round++) {
			context("%s, round %u", changes[i].name, round);
			changes[i].make(round);
			check_no_restart(&netif, marks);
			check_flows_freely(stream);
		}
	}
	stream_stop(stream);
	CHECK_EQ(sum_moved(before, LOSSES), 0);
}

/* These frames do not wait for the port, as a stream's do. */
static void steady_rate(long index)
{
	const struct change *change = &changes[index];
	struct restart_marks marks;
	struct counters *before;
	struct path *path;
	__u64 offered;

	cpus_needed(2);
	ENV(.model = true);
	come_up_with_table();
	path = path_open(PATH_XDP_TX);
	path_into_sink(path);
	marks = restart_marks(&netif);
	before = counters_read(&netif);

	model_start(model_of(&netif), &(struct model_source){
		.pace = MODEL_PACE_TIMED, .burst = 1, .interval_us = 1000,
		.len_max = ETH_FRAME_LEN, .sizes = MODEL_SIZES_MIXED,
	});
	for (unsigned int round = 0; round < 3 * ROUNDS; round++) {
		change->make(round);
		sleep_ms(20);
	}
	model_stop(model_of(&netif));

	offered = model_of_counters(&netif).source_frames;
	WAIT_EQ(model_of_counters(&netif).sink_good, offered);
	path_check_sink(before, offered);
	WAIT_EQ(moved(before, "rx_xdp_tx"), offered);
	WAIT_EQ(moved(before, "rx_packets"), offered);
	check_no_restart(&netif, marks);
	if (!change->moves_flows)
		CHECK_EQ(model_of_counters(&netif).sink_reordered, 0);
}

/*
 * The host's frames go on while a socket binds to their queue, and closes. With
 * pause frames, many flows come so fast that some meet each step of the change.
 * The longest @burst keeps the packet buffer full.
 */
static void socket_comes_and_goes(long burst)
{
	bool pause = burst > 1;
	struct restart_marks marks;
	struct counters *before;
	struct prog *prog;

	cpus_needed(2);
	ENV(.model = true, .queues = 2);
	pause_override(&netif, pause);
	rss_steer(&netif, 0);
	/* Rules leave the stand-in one by one, so that takes longer. */
	for (unsigned int flow = 0; pause && flow < 64; flow++)
		ntuple_steer_flow(&netif, flow, 0);
	env_settle();
	prog = prog_attach(&netif, pause ? XDP_DROP : XDP_PASS);
	marks = restart_marks(&netif);
	before = counters_read(&netif);
	model_clear(model_of(&netif));

	model_start(model_of(&netif), &(struct model_source){
		.pace = MODEL_PACE_TIMED, .burst = burst,
		.interval_us = pause ? 50 : 500, .obeys_pause = pause,
		.flows = 64, .vary_ip = true,
	});
	for (unsigned int round = 0; round < 2 * ROUNDS; round++) {
		struct xsk *xsk = xsk_open(&netif, (struct xsk_options){
			.send_only = round % 2,
		});

		sleep_ms(20);
		xsk_close(xsk);
	}
	model_stop(model_of(&netif));

	CHECK_EQ(moved(before, "rx_purged"), 0);
	WAIT_EQ(LIVE(prog->bss->seen), model_of_counters(&netif).source_frames);
	check_no_restart(&netif, marks);
}

/* Resizes the Rx rings under frames that RSS or a rule puts on queue 0. */
static struct model_counters resize_under(__u16 ether_type)
{
	struct counters *before;
	struct model_counters c;

	prog_attach(&netif, XDP_DROP);
	model_clear(model_of(&netif));
	before = counters_read(&netif);

	model_start(model_of(&netif), &(struct model_source){
		.pace = MODEL_PACE_TIMED, .burst = 1, .interval_us = 250,
		.ether_type = ether_type,
	});
	for (unsigned int round = 0; round < 2 * ROUNDS; round++)
		rings_set(&netif, round % 2 ? 512 : 1024, 512);
	model_stop(model_of(&netif));

	WAIT_FOR(!model_of_counters(&netif).rx_waiting);
	c = model_of_counters(&netif);
	WAIT_EQ(moved(before, "rx_queue_0_packets"), c.rx_delivered);
	WAIT_EQ(moved(before, "rx_no_dma_resources"),
		c.rx_disabled + c.rx_no_desc);
	return c;
}

static void check_none_suffers(__u16 ether_type)
{
	struct model_counters c = resize_under(ether_type);

	CHECK_EQ(c.rx_disabled + c.rx_no_desc, 0);
	CHECK_EQ(c.rx_early, 0);
}

static void steered_by_type(long ether_type)
{
	cpus_needed(2);
	ENV(.model = true);
	check_none_suffers(ether_type);
}

/* The second rule is a five-tuple filter's, if the card has them. */
static void steered_by_rule(long ether_type)
{
	struct ethtool_rx_flow_spec rule = { UDP_V4_FLOW, .location = 9 };

	cpus_needed(2);
	ENV(.model = true);
	if (ether_type) {
		rule.flow_type = ETHER_FLOW;
		rule.h_u.ether_spec.h_proto = htons(ether_type);
		rule.m_u.ether_spec.h_proto = 0xffff;
	}
	if (ntuple_has_shapes(&netif))
		ntuple_steer_flow(&netif, 1, 1);
	ntuple_add(&netif, rule);
	rss_steer(&netif, 1);
	env_settle();
	check_none_suffers(ether_type);
}

/* A frame that waited for the new ring would hold up the whole port. */
static void unsteered_blocks_nothing(long unused)
{
	cpus_needed(2);
	ENV(.model = true);
	CHECK_EQ(resize_under(ETH_P_802_EX1).rx_early, 0);
}

/* A port that came up with one channel has no table for ATR to clear. */
static void no_table_to_clear(long unused)
{
	int log;

	cpus_needed(2);
	ENV(.model = true, .queues = 1);
	port_set_up(&netif, false);
	port_set_up(&netif, true);
	env_settle();
	log = klog_open();
	queues_set(&netif, 2);
	rings_set(&netif, 1024, 512);
	CHECK(!klog_find(log, netif.name, "ATR"));
}

static void new_mtu_holds(long unused)
{
	struct stream *stream;

	ENV(.model = true);
	port_set_mtu(&peer, JUMBO_MTU);
	stream = stack_receives();
	port_set_mtu(&netif, JUMBO_MTU);
	stream_sweep(stream, JUMBO_FRAME - 32, JUMBO_FRAME);

	port_set_mtu(&netif, ETH_DATA_LEN);
	stream_lengths(stream, 1600, JUMBO_FRAME);
	stream_send(stream, 32);
	WAIT_EQ(model_of_counters(&netif).rx_oversize, 32);
	stream_run(stack_receives(), 600);
}

/* The port came up with one channel, so the others' rings are new. */
static void added_channels_work(long unused)
{
	struct restart_marks marks;
	struct counters *before;
	unsigned int last;

	cpus_needed(2);
	ENV(.queues = 1);
	last = queues_max(&netif) - 1;
	marks = restart_marks(&netif);
	queues_set(&netif, last + 1);
	before = counters_read(&netif);
	rss_steer(&netif, last);
	cpu_pin(cpu_last());
	stream_run(stack_receives(), 600);
	stream_run(stack_sends(), 600);

	WAIT_EQ(moved(before, "rx_queue_%u_packets", last), 600);
	WAIT_FOR(moved(before, "tx_queue_%u_packets", last));
	check_no_restart(&netif, marks);
}

/* RPS warns of a frame from a queue that the stack no longer counts. */
static void fewer_channels_under_rps(long unused)
{
	/* One RSS key in twenty leaves out half of the queues for 64 flows. */
	struct model_source burst = {
		.count = 500, .flows = 500, .vary_ip = true,
	};
	struct restart_marks marks;
	struct counters *before;

	cpus_needed(3);
	ENV(.model = true);
	file_override(1, "/sys/class/net/%s/queues/rx-0/rps_cpus", netif.name);
	marks = restart_marks(&netif);
	before = counters_read(&netif);

	/* Each queue is polled once, so the second burst waits in the rings. */
	port_defer_polls(&netif, HOUR_NS, 1);
	model_start(model_of(&netif), &burst);
	WAIT_FOR(sum_moved(before, "rx_queue_[23]_packets"));
	CHECK(model_wait(model_of(&netif), max_wait_ms()));
	model_start(model_of(&netif), &burst);
	CHECK(model_wait(model_of(&netif), max_wait_ms()));
	CHECK_LE(moved(before, "rx_packets"), 2 * burst.count - 1);

	queues_set(&netif, 2);
	port_resume_polls(&netif);
	WAIT_EQ(moved(before, "rx_packets"), 2 * burst.count);
	check_no_restart(&netif, marks);
}

struct bystander {
	pthread_t thread;
	__u64 longest_ms;
	bool done;
};

static void *stand_by(void *arg)
{
	struct bystander *self = arg;

	while (!LIVE(self->done)) {
		__u64 start = now_ms();

		sleep_ms(10);
		if (now_ms() - start > self->longest_ms)
			self->longest_ms = now_ms() - start;
	}
	return NULL;
}

static void end_flood(void *arg)
{
	struct bystander *bystander = arg;

	__atomic_store_n(&bystander->done, true, __ATOMIC_RELEASE);
	pthread_join(bystander->thread, NULL);
	model_stop(model_of(&peer));
}

/* The change shares its CPU with a flooded queue, and starves no task there. */
static void on_flooded_cpu(long unused)
{
	struct bystander *bystander = case_alloc(sizeof(*bystander));

	ENV(.model = true, .queues = 1, .ring = 4096);
	prog_attach(&peer, XDP_DROP);
	cpu_pin_interrupts(&peer, 0);
	env_settle();
	cpu_pin(0);
	must_succeed(-pthread_create(&bystander->thread, NULL, stand_by,
				     bystander), "start a thread");
	defer(end_flood, bystander);
	model_start(model_of(&peer), &(struct model_source){
		.count = -1, .pace = MODEL_PACE_OVERLOAD,
	});

	rings_set(&netif, 64, 64);
	undo_now(bystander);
	note("a task waited for %llu ms", bystander->longest_ms);
	CHECK_LE(bystander->longest_ms, max_wait_ms() / 60);
}

static const struct obstacle {
	const char *name;
	enum model_knob knob;
	__u32 value;
	bool reset;
} obstacles[] = {
	{ "paused", MODEL_PAUSED, true },
	{ "hung", MODEL_TX_HANG, MODEL_HANG_PORT, .reset = true },
};

/* A ring that does not send cannot keep a change from taking effect. */
static void ring_stands_still(long index)
{
	const struct obstacle *obstacle = &obstacles[index];
	struct counters *before;
	struct path *path;

	ENV(.model = true);
	path = path_open(PATH_XDP_TX);
	path_into_sink(path);
	before = counters_read(&netif);
	model_set(model_of(&netif), obstacle->knob, obstacle->value);
	path_flood(path, (struct model_source){ .count = 100 });
	WAIT_EQ(queued_moved(before), 100);

	rings_set(&netif, 256, 256);
	CHECK_EQ(rings_get(&netif).rx_pending, 256);
	CHECK_EQ(rings_get(&netif).tx_pending, 256);
	CHECK_EQ(!!model_of_counters(&netif).mac_resets, obstacle->reset);
	CHECK_EQ(moved(before, "tx_xdp_purged"), obstacle->reset ? 100 : 0);
	path_check_sink(before, 100);

	model_restore(model_of(&netif));
	env_settle();
	path->prog->bss->edit = true;
	stream_run(path->stream, 600);
}

int main(int argc, char **argv)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(changes); i++)
		ktap_add(steady_rate, i, "steady_%s", changes[i].name);
	for (unsigned int i = 0; i < ARRAY_SIZE(uses); i++)
		ktap_add(under_traffic, i, "while_%s", uses[i].name);
	ktap_add(steered_by_type, ETH_P_ARP, "keeps_arp");
	ktap_add(steered_by_type, ETH_P_SLOW, "keeps_lacp");
	ktap_add(steered_by_type, ETH_P_8021AD, "keeps_qinq");
	ktap_add(steered_by_rule, ETH_P_PAE, "keeps_type_of_rule");
	ktap_add(steered_by_rule, 0, "keeps_flow_of_rule");
	ktap_add(socket_comes_and_goes, 4, "socket_binds");
	ktap_add(socket_comes_and_goes, 64, "socket_binds_in_a_flood");
	ktap_add(socket_comes_and_goes, 1, "socket_binds_without_pause");
	ktap_add(unsteered_blocks_nothing, 0, "unsteered_blocks_nothing");
	ktap_add(on_flooded_cpu, 0, "on_flooded_cpu");
	ktap_add(no_table_to_clear, 0, "no_table_to_clear");
	ktap_add(new_mtu_holds, 0, "new_mtu_holds");
	ktap_add(fewer_channels_under_rps, 0, "fewer_channels_under_rps");
	ktap_add(added_channels_work, 0, "added_channels_work");
	for (unsigned int i = 0; i < ARRAY_SIZE(obstacles); i++)
		ktap_add(ring_stands_still, i, "ring_%s", obstacles[i].name);
	return ktap_run(argc, argv);
}
