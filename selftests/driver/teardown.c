// SPDX-License-Identifier: GPL-2.0
/*
 * Every way to stop a port, with frames in flight. Frames may be lost then,
 * but none is damaged, traffic resumes, and every page comes back.
 */
#include "lib/path.h"
#include "lib/xsk.h"

/* Long enough that the Tx rings are seldom empty */
#define LAG_US		10000
#define PARK_NS_MAX	64000000000L

static void link_down(void)
{
	port_set_up(&netif, false);
	port_set_up(&netif, true);
}

static void ring_sizes(void)
{
	rings_set(&netif, 1024, 128);
}

static void mtu(void)
{
	port_set_mtu(&netif, port_state(&netif).mtu - 1);
}

/* The loopback part receives whatever else arrives, so it may well fail. */
static void self_test(void)
{
	ethtool_self_test(&netif);
}

static void data_path(void)
{
	flag_set(&netif, "page-pool", false);
	env_settle();
	flag_set(&netif, "page-pool", true);
}

/* The recovery takes both ports of a card down and up again. */
static void recover_from(enum model_pcie_error error)
{
	int log = klog_open();

	if (model_of(&netif) < 0)
		skip("needs the emulated NIC");
	model_pcie_error(model_of(&netif), error);
	WAIT_FOR(klog_find(log, "AER", "recovery successful"));
	CHECK_GE(model_of_counters(&netif).mac_resets, 1);
}

static void pcie_error(void)
{
	recover_from(MODEL_PCIE_NONFATAL);
}

static void pcie_fatal_error(void)
{
	recover_from(MODEL_PCIE_FATAL);
}

static void unbind(void)
{
	driver_unbind(&netif);
}

static void reload(void)
{
	env_load_driver(DRIVER_BULK);
}

static const struct stop {
	const char *name;
	void (*run)(void);
	bool removes_port;
	bool one_buffer;	/* not allowed with multi-buffer frames */
} stops[] = {
	{ "link_down", link_down },
	{ "mtu", mtu },
	{ "self_test", self_test },
	{ "ring_sizes", ring_sizes },
	{ "channels", env_change_queues },
	{ "page_pool_flag", data_path, .one_buffer = true },
	{ "pcie_error", pcie_error },
	{ "pcie_fatal_error", pcie_fatal_error },
	{ "unbind", unbind, true },
	{ "rmmod", reload, true },
};

static struct path *open_bidir(void)
{
	struct path *path = path_open(PATH_BIDIR);

	/* Short of the MTU, which one case lowers. */
	path->stream->len_step = 1021;
	stream_lengths(path->stream, FRAME_MIN, port_state(&netif).mtu);
	return path;
}

static void in_flight(long index)
{
	const struct stop *stop = &stops[index];
	struct env env = { .mtu = stop->one_buffer ? 0 : JUMBO_MTU };
	struct stream *stream;

	if (stop->run == reload)
		driver_file(DRIVER_BULK);
	if (stop->run == env_change_queues)
		cpus_needed(2);
	env_setup(env);
	stream = open_bidir()->stream;
	env_tx_lag(&netif, LAG_US);
	env_tx_lag(&peer, LAG_US);
	stream_start(stream, LOSSY);
	stream_progress(stream, 64);

	stop->run();
	if (!stop->removes_port) {
		env_settle();
		stream_progress(stream, 256);
	}
	stream_stop(stream);
	pages_wait_for_dying_pools();
	if (!stop->removes_port)
		return;

	xdp_detach(&peer);
	env_check_leaks();
	env_setup(env);
	stream_run(open_bidir()->stream, 256);
}

/* What the NIC holds when the port stops is counted, and given back. */
static void purged_is_counted(long unused)
{
	struct counters *before;
	struct path *path;

	ENV(.model = true);
	path = path_open(PATH_OTHER_PORT);
	path_into_sink(path);
	before = counters_read(&netif);
	model_set(model_of(&netif), MODEL_TX_STALL, true);
	path_flood(path, (struct model_source){ .count = 100, .len = 1000 });
	WAIT_EQ(queued_moved(before), 100);

	port_set_up(&netif, false);
	CHECK_EQ(moved(before, "tx_xdp_purged"), 100);
	CHECK_EQ(moved(before, "tx_xdp_packets"), 0);
	env_check_leaks();
}

/* Leave the next frames in the Rx ring: its poll is put off for an hour. */
static void put_off_polling(struct stream *stream)
{
	port_defer_polls(&netif, HOUR_NS, 1);
	stream->flows = 1;
	stream_run(stream, 1);
}

/* Each of them is counted once, however many buffers it has. */
static void unpolled_is_counted(long unused)
{
	struct counters *before;
	struct path *path;

	ENV(.model = true, .mtu = JUMBO_MTU);
	path = path_open(PATH_PASS);
	before = counters_read(&netif);
	stream_lengths(path->stream, FRAME_MIN, JUMBO_FRAME);
	model_clear(model_of(&netif));
	put_off_polling(path->stream);
	stream_send(path->stream, 32);
	WAIT_EQ(model_of_counters(&netif).rx_delivered, 1 + 32);

	port_set_up(&netif, false);
	CHECK_EQ(moved(before, "rx_purged") + verdicts_moved(before), 1 + 32);
	env_check_leaks();
}

/* The pages outlive their pool, their port and even the module. */
static void parked_in_socket(long index)
{
	struct stream *stream;
	__u64 arrived;

	if (stops[index].run == reload)
		driver_file(DRIVER_BULK);
	ENV();
	tunable_set(&netif, ETHTOOL_RX_COPYBREAK, 0);
	stream = stream_open(wire_sender(&peer), wire_listener_anywhere());
	arrived = port_state(&netif).stats.rx_packets;
	stream_send(stream, 64);
	WAIT_EQ(port_state(&netif).stats.rx_packets - arrived, 64);

	stops[index].run();
	CHECK_EQ(pages_traced().pools_dying, 0);
	stream_collect(stream, 64);
}

/* $PEER goes while a stalled ring of $NETIF has its pages. */
static void parked_in_other_port(long unused)
{
	struct counters *before;
	struct path *path;

	ENV(.model = true, .flags_off = "dma-direct");
	path = path_open(PATH_OTHER_PORT);
	path_into_sink(path);
	before = counters_read(&netif);
	model_set(model_of(&netif), MODEL_TX_STALL, true);
	path_flood(path, (struct model_source){ .count = 100, .len = 1000 });
	WAIT_EQ(queued_moved(before), 100);

	driver_unbind(&peer);
	/* A kernel this old would unmap them only when they come back. */
	if (!netdev_family_exists())
		CHECK_EQ(pages_traced().pools_dying, 0);
	model_set(model_of(&netif), MODEL_TX_STALL, false);
	path_check_sink(before, 100);
	env_check_leaks();
}

/*
 * Have @veth hold frames of $NETIF for @ns, and replace the port's pools
 * meanwhile. Returns false if the frames came out before that was done.
 */
static bool park_across_restart(struct path *path, const struct port *veth,
				const struct action *on_veth, long ns)
{
	struct stream *stream = path->stream;
	__u64 seen;

	port_defer_polls(veth, ns, 1);
	stream_run(stream, 1);
	seen = LIVE(on_veth->seen);
	path_offer(path, 32);

	link_down();
	env_settle();
	if (LIVE(on_veth->seen) == seen)
		return true;

	WAIT_EQ(LIVE(on_veth->seen), seen + 32);
	return false;
}

/* Lent pages lose their mapping with their pool, so it must not be used. */
static void parked_in_veth(long unused)
{
	struct port *other_end, *veth;
	struct counters *before;
	struct prog *on_veth;
	struct path *path;
	long ns = 1000000000;

	ENV();
	path = path_open(PATH_SAME_PORT);
	do {
		ns *= 2;
		CHECK_LE(ns, PARK_NS_MAX);
		veth = veth_create(&other_end, ETH_DATA_LEN);
		on_veth = prog_attach(other_end, XDP_DROP);
		prog_to_devmap(on_veth, 0, &netif);
		prog_to_devmap(path->prog, 0, veth);
		env_settle();
		stream_drain(path->stream);
		before = counters_read(&netif);
	} while (!park_across_restart(path, other_end, on_veth->bss, ns));

	stream_collect(path->stream, path->stream->received + 32);
	WAIT_EQ(queued_moved(before), 1 + 32);
	/* Only the first frame came back while its arena was the queue's. */
	CHECK_EQ(moved(before, "tx_xdp_retained"),
		 dma_mode_of(&netif) == DMA_IOMMU);
	pages_wait_for_dying_pools();
}

/* The test's own ring has index 0, but must not take that queue's socket. */
static void self_test_passes(long with_socket)
{
	struct path *path;

	ENV();
	path = path_open(PATH_XDP_TX);
	if (with_socket)
		xsk_open(&netif, (struct xsk_options){ .queue = 0 });
	CHECK_EQ(ethtool_self_test(&netif), 0);
	env_settle();
	stream_run(path->stream, 600);
}

/* The socket gets back what the card never sent, and works again. */
static void pcie_error_with_socket(long unused)
{
	struct stream *stream;
	struct prog *prog;
	struct xsk *xsk;

	ENV(.model = true, .queues = 1);
	prog = prog_attach(&netif, XDP_PASS);
	xsk = xsk_open(&netif, (struct xsk_options){});
	prog_to_socket(prog, 0, xsk->endpoint.fd);
	model_set(model_of(&netif), MODEL_PAUSED, true);
	stream_send(stream_open(&xsk->endpoint, NULL), 32);
	WAIT_EQ(model_of_counters(&netif).tx_waiting, 32);

	pcie_fatal_error();
	CHECK_EQ(xsk_completed(xsk), 32);
	model_set(model_of(&netif), MODEL_PAUSED, false);
	env_settle();
	stream = stream_open(wire_sender(&peer), &xsk->endpoint);
	stream_run(stream, 2 * XSK_RX_CHUNKS);
	stream_run(stream_open(&xsk->endpoint, wire_listener(&peer)), 64);
}

static void ring_extremes(long unused)
{
	struct ethtool_ringparam limits;
	struct path *path;

	ENV(.queues = 1);
	path = path_open(PATH_XDP_TX);
	path->stream->burst = 16;
	limits = rings_get(&netif);
	for (int i = 0; i < 2; i++) {
		rings_set(&netif, i ? 64 : limits.rx_max_pending,
			  i ? limits.tx_max_pending : 64);
		env_settle();
		stream_run(path->stream, 300);
	}
}

int main(int argc, char **argv)
{
	ktap_add(self_test_passes, false, "self_test_passes");
	ktap_add(self_test_passes, true, "self_test_with_socket");
	ktap_add(purged_is_counted, 0, "purged_is_counted");
	ktap_add(parked_in_veth, 0, "parked_in_veth");
	ktap_add(parked_in_other_port, 0, "parked_in_other_port");
	for (unsigned int i = 0; i < ARRAY_SIZE(stops); i++)
		if (stops[i].removes_port || stops[i].run == link_down)
			ktap_add(parked_in_socket, i, "parked_in_socket_%s",
				 stops[i].name);
	for (unsigned int i = 0; i < ARRAY_SIZE(stops); i++)
		ktap_add(in_flight, i, "in_flight_%s", stops[i].name);
	ktap_add(unpolled_is_counted, 0, "unpolled_is_counted");
	ktap_add(pcie_error_with_socket, 0, "pcie_error_with_socket");
	ktap_add(ring_extremes, 0, "ring_extremes");
	return ktap_run(argc, argv);
}
