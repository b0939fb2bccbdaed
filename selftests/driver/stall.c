// SPDX-License-Identifier: GPL-2.0
/*
 * A port that cannot send drops and counts XDP frames, and says why. It sits
 * out a pause, and ends a hang.
 */
#include <sys/param.h>

#include "lib/path.h"
#include "lib/xsk.h"

/* Longer than any watchdog takes to reset the port */
#define STALL_MS	12000

static void set_knob(enum model_knob knob, __u32 value)
{
	model_set(model_of(&netif), knob, value);
}

static void trickle(const struct port *port)
{
	model_start(model_of(port), &(struct model_source){
		.len = 1000, .burst = 32, .interval_us = 50000,
	});
}

/* Returns the number of frames that the program has seen in all. */
static __u64 end_trickle(struct path *path)
{
	model_stop(model_of(path->ingress));
	WAIT_EQ(LIVE(path->prog->bss->seen),
		model_of_counters(path->ingress).source_frames);
	return path->prog->bss->seen;
}

static void check_sends_again(struct path *path)
{
	model_restore(model_of(&netif));
	env_settle();
	path->prog->bss->edit = path->stream->edited;
	stream_run(path->stream, 600);
}

/* The log must show a ring with @frames between its head and its tail. */
static void wait_for_report(int log, const char *state, unsigned int frames)
{
	unsigned int head, tail, size = rings_get(&netif).tx_pending;
	const char *line;

	WAIT_FOR((line = klog_find(log, netif.name, state)));
	CHECK_CONTAINS(line, "XDP Tx ring");
	CHECK_CONTAINS(line, "head");
	if (sscanf(strstr(line, "head"), "head %u, tail %u", &head, &tail) != 2)
		fail("no head and tail in: %s", line);
	CHECK_EQ((tail + size - head) % size, frames);
}

/* Enough for the stack to stop its queue, and so to watch it */
static void fill_stack_queue(void)
{
	struct endpoint *sender = wire_sender(&netif);
	__u8 frame[ETH_FRAME_LEN] = {};
	struct iovec one = { frame, sizeof(frame) };

	for (int i = 0; i < 1024 && sender->send(sender, &one, 1); i++)
		;
}

static void endless_pause(long unused)
{
	struct restart_marks marks;
	struct counters *before;
	struct path *path;
	__u64 seen;
	int log;

	ENV(.model = true, .queues = 1);
	/* The stock driver needs this to send at all. */
	prog_attach(&netif, XDP_PASS);
	path = path_open(PATH_OTHER_PORT);
	path_pin(path, 0);
	path_into_sink(path);
	marks = restart_marks(&netif);
	before = counters_read(&netif);
	log = klog_open();

	set_knob(MODEL_PAUSED, true);
	trickle(&peer);
	fill_stack_queue();
	sleep_ms(STALL_MS);
	check_no_restart(&netif, marks);
	seen = end_trickle(path);
	CHECK_EQ(moved(before, "tx_xdp_packets"), 0);
	CHECK_GE(moved(before, "tx_xdp_ring_full"), 1);
	wait_for_report(log, "is paused", queued_moved(before));
	CHECK(!klog_find(log, netif.name, "XDP Tx ring"));

	set_knob(MODEL_PAUSED, false);
	WAIT_EQ(queued_moved(before) + refused_moved(before), seen);
	wait_xdp_tx_idle(before);
	CHECK_EQ(model_of_counters(&netif).sink_good, queued_moved(before));
	CHECK_EQ(sum_moved(before, "tx_xdp_@(purged|no_link|hangs)"), 0);
	check_sends_again(path);
	check_no_restart(&netif, marks);
}

/* A port that has no buffers pauses the other, and no frame is lost. */
static void paused_by_peer(long unused)
{
	struct counters *before, *peer_before;
	struct path *path;

	ENV(.model = true, .queues = 1);
	path = path_open(PATH_XDP_TX);
	rss_steer(&peer, 0);
	port_defer_polls(&peer, HOUR_NS, 1);
	stream_run(path->stream, 1);
	model_set(model_of(&peer), MODEL_PAUSE_PEER, true);
	before = counters_read(&netif);
	peer_before = counters_read(&peer);

	path_flood(path, (struct model_source){ .count = 1000, .len = 1500 });
	WAIT_FOR(moved(before, "rx_flow_control_xoff"));
	CHECK_GE(moved(peer_before, "tx_flow_control_xoff"), 1);
	CHECK_GE(model_of_counters(&netif).tx_waiting, 1);

	port_resume_polls(&peer);
	WAIT_FOR(moved(before, "tx_xdp_packets") >= 1000);
	CHECK_EQ(model_of_counters(&peer).rx_missed, 0);
}

static const struct hang {
	const char *name;
	enum model_knob knob;
	__u32 value;
	unsigned int rounds;	/* of being found hung */
	const char *reset_for;
} hangs[] = {
	{ "cured_by_restart", MODEL_TX_HANG, MODEL_HANG_QUEUES, 1 },
	{ "that_does_not_stop", MODEL_TX_HANG, MODEL_HANG_PORT, 1, "not stop" },
	{ "that_comes_back", MODEL_TX_STALL, true, 2, "did not cure" },
};

static void hang_ends(long index)
{
	const struct hang *hang = &hangs[index];
	struct restart_marks marks;
	struct counters *before;
	struct path *path;
	int log;

	ENV(.model = true);
	path = path_open(PATH_XDP_TX);
	path_pin(path, 0);
	path_into_sink(path);
	marks = restart_marks(&netif);
	before = counters_read(&netif);
	log = klog_open();

	set_knob(hang->knob, hang->value);
	for (unsigned int round = 1; round <= hang->rounds; round++) {
		check_no_restart(&netif, marks);
		path_flood(path, (struct model_source){ .count = 100 });
		wait_for_report(log, "is hung", 100);
		WAIT_EQ(moved(before, "tx_xdp_purged"), 100 * round);
		CHECK_EQ(moved(before, "tx_xdp_hangs"), round);
	}
	CHECK_EQ(moved(before, "tx_timeout_count"), !!hang->reset_for);
	if (hang->reset_for)
		CHECK(klog_find(log, "resetting the port", hang->reset_for));
	else
		check_no_restart(&netif, marks);

	/* The driver's cure has to do, and not the test's. */
	set_knob(MODEL_TX_STALL, false);
	WAIT_FOR(port_is_running(&netif));
	path_flood(path, (struct model_source){ .count = 100 });
	WAIT_EQ(model_of_counters(&netif).sink_good, 100);
}

/* Every ring hangs. That takes one reset, and others get RTNL meanwhile. */
static void all_rings_hang(long unused)
{
	unsigned int rings = cpus_online();
	struct counters *before;
	struct waiter waiter = {};
	__u64 start, longest = 0;
	struct path *path;

	cpus_needed(2);
	ENV(.model = true);
	path = path_open(PATH_TEST_RUN);
	before = counters_read(&netif);
	set_knob(MODEL_TX_HANG, MODEL_HANG_PORT);
	for (unsigned int cpu = 0; cpu < rings; cpu++) {
		cpu_pin(cpu);
		path_offer(path, 16);
	}

	do {
		start = now_ms();
		flags_get(&peer);
		longest = MAX(longest, now_ms() - start);
	} while (model_of_counters(&netif).tx_waiting && keep_waiting(&waiter));
	WAIT_EQ(moved(before, "tx_xdp_purged"), 16 * rings);
	CHECK_EQ(moved(before, "tx_timeout_count"), 1);
	note("%u rings; RTNL was held for %llu ms", rings, longest);
	CHECK_LE(longest, 2000);
	check_sends_again(path);
}

/* Leave pages of a pool that is waiting to be freed on a ring of $NETIF. */
static struct path *strand_foreign_pages(void)
{
	struct path *path = path_open(PATH_TEST_RUN);

	set_knob(MODEL_TX_STALL, true);
	stream_lengths(path->stream, ETH_FRAME_LEN, ETH_FRAME_LEN);
	path_offer(path, 16);
	return path;
}

/* No more traffic comes, so the driver has to notice by itself. */
static void foreign_pages_come_back(long lose_link)
{
	struct counters *before;
	struct path *path;

	ENV(.model = true);
	before = counters_read(&netif);
	path = strand_foreign_pages();
	CHECK_EQ(queued_moved(before), 16);
	set_knob(MODEL_LINK_LOST, lose_link);

	WAIT_EQ(moved(before, "tx_xdp_purged"), 16);
	pages_wait_for_dying_pools();
	check_sends_again(path);
	CHECK_EQ(moved(before, "tx_timeout_count"), lose_link);
}

static void dead_link(long unused)
{
	struct counters *before;
	struct path *path;
	__u64 seen;

	ENV(.model = true);
	path = path_open(PATH_OTHER_PORT);
	path_into_sink(path);
	before = counters_read(&netif);
	trickle(&peer);
	WAIT_FOR(model_of_counters(&netif).sink_good);

	set_knob(MODEL_LINK_LOST, true);
	WAIT_FOR(!port_state(&netif).carrier);
	WAIT_FOR(moved(before, "tx_xdp_no_link") >= 100);
	seen = end_trickle(path);

	set_knob(MODEL_LINK_LOST, false);
	path_check_sink(before, seen);
	check_sends_again(path);
	CHECK_EQ(model_of_counters(&netif).mac_resets, 0);
}

/* A stall that ends soon costs nothing. */
static void short_stall(long unused)
{
	struct counters *before;
	struct path *path;
	__u64 start;

	ENV(.model = true);
	path = path_open(PATH_OTHER_PORT);
	path_into_sink(path);
	before = counters_read(&netif);

	start = now_ms();
	set_knob(MODEL_TX_STALL, true);
	path_flood(path, (struct model_source){ .count = 100, .len = 1000 });
	sleep_ms(1000);
	set_knob(MODEL_TX_STALL, false);
	if (now_ms() - start > 2000)
		skip("the machine is too busy to keep a stall short");
	path_check_sink(before, 100);
	CHECK_EQ(moved(before, "tx_xdp_packets"), 100);
}

static struct xsk *queue_on_socket(unsigned int count)
{
	struct xsk_options options = { .send_only = true };
	struct xsk *xsk = xsk_open(&netif, options);
	struct stream *stream = stream_open(&xsk->endpoint, NULL);

	stream_lengths(stream, ETH_FRAME_LEN, ETH_FRAME_LEN);
	stream_send(stream, count);
	WAIT_EQ(model_of_counters(&netif).tx_queued, count);
	return xsk;
}

static void socket_gets_chunks_back(long unused)
{
	struct xsk *xsk;

	ENV(.model = true);
	set_knob(MODEL_TX_HANG, MODEL_HANG_QUEUES);
	xsk = queue_on_socket(64);
	WAIT_EQ(xsk_completed(xsk), 64);
	CHECK_EQ(model_of_counters(&netif).mac_resets, 0);
}

static const struct closing {
	const char *name;
	enum model_knob knob;
	__u32 value;
	bool sent, reset;
} closings[] = {
	{ "paused", MODEL_PAUSED, true, .sent = true },
	{ "ring_hung", MODEL_TX_HANG, MODEL_HANG_QUEUES },
	{ "port_hung", MODEL_TX_HANG, MODEL_HANG_PORT, .reset = true },
};

/* Once a socket is closed, the NIC must not read its chunks. */
static void socket_closes(long index)
{
	const struct closing *closing = &closings[index];
	struct counters *before;

	ENV(.model = true);
	before = counters_read(&netif);
	set_knob(closing->knob, closing->value);
	xsk_close(queue_on_socket(64));
	CHECK_EQ(model_of_counters(&netif).tx_waiting, 0);
	CHECK_EQ(model_of_counters(&netif).sink_good, closing->sent ? 64 : 0);
	CHECK_EQ(moved(before, "tx_xdp_purged"), closing->sent ? 0 : 64);
	CHECK_EQ(!!model_of_counters(&netif).mac_resets, closing->reset);

	if (closing->knob == MODEL_PAUSED) {
		context("the port obeys pause frames again");
		before = counters_read(&netif);
		WAIT_FOR(moved(before, "rx_flow_control_xoff"));
	}
	model_restore(model_of(&netif));
	check_sends_again(path_open(PATH_OTHER_PORT));
}

/* At 100 Mb/s, one pause frame holds the ring for 335 ms. */
static void socket_closes_on_slow_link(long unused)
{
	struct counters *before;
	struct xsk *xsk;
	int log;

	ENV(.model = true);
	set_knob(MODEL_LINK_MBPS, 100);
	WAIT_FOR(link_mbps(&netif) == 100);
	env_settle();
	model_clear(model_of(&netif));
	before = counters_read(&netif);
	log = klog_open();

	set_knob(MODEL_TX_STALL, true);
	xsk = queue_on_socket(64);
	model_inject_pause(model_of(&netif), 0xffff);
	set_knob(MODEL_TX_STALL, false);
	xsk_close(xsk);
	CHECK_EQ(model_of_counters(&netif).sink_good, 64);
	CHECK_EQ(moved(before, "tx_xdp_packets"), 64);
	CHECK(!klog_find(log, netif.pci, ""));
}

/* The kernel may drop the frames itself; none may be queued, or kept. */
static void port_is_down(long unused)
{
	struct counters *before;
	struct path *path;

	ENV();
	path = path_open(PATH_TEST_RUN);
	port_set_up(&netif, false);
	before = counters_read(&netif);
	path_offer(path, 64);
	CHECK_EQ(queued_moved(before), 0);
	pages_wait_for_dying_pools();

	port_set_up(&netif, true);
	env_settle();
	stream_run(path->stream, 64);
}

int main(int argc, char **argv)
{
	ktap_add(endless_pause, 0, "paused");
	ktap_add(paused_by_peer, 0, "paused_by_peer");
	for (int i = 0; i < ARRAY_SIZE(hangs); i++)
		ktap_add(hang_ends, i, "hang_%s", hangs[i].name);
	ktap_add(all_rings_hang, 0, "hang_of_all_rings");
	ktap_add(short_stall, 0, "short_stall");
	ktap_add(dead_link, 0, "dead_link");
	ktap_add(foreign_pages_come_back, false, "pages_return_after_hang");
	ktap_add(foreign_pages_come_back, true, "pages_return_without_link");
	ktap_add(socket_gets_chunks_back, 0, "socket_gets_chunks_back");
	for (int i = 0; i < ARRAY_SIZE(closings); i++)
		ktap_add(socket_closes, i, "socket_closes_%s",
			 closings[i].name);
	ktap_add(socket_closes_on_slow_link, 0, "socket_closes_on_slow_link");
	ktap_add(port_is_down, 0, "port_is_down");
	return ktap_run(argc, argv);
}
