// SPDX-License-Identifier: GPL-2.0
/* What the port says of itself: totals, queue statistics, NAPIs and pools. */
#include "lib/path.h"
#include "lib/pause.h"
#include "lib/xsk.h"

#define QUEUES_MAX	4
/* NETDEV_A_NAPI_DEFER_HARD_IRQS, which came with lasting NAPI IDs */
#define NAPI_SETTING	5

struct totals {
	struct rtnl_link_stats64 link;
	struct counters *ethtool;
	struct netdev_row qstats;
};

static struct totals read_totals(void)
{
	struct totals now = { port_state(&netif).stats, counters_read(&netif) };

	if (netdev_has_qstats(&netif))
		now.qstats = netdev_qstats(&netif);
	return now;
}

static void check_not_below(const struct totals *old, const struct totals *now)
{
	const __u64 *was = (__u64 *)&old->link, *is = (__u64 *)&now->link;
	const struct ethtool_gstrings *names = now->ethtool->names;

	for (unsigned int i = 0; i < sizeof(now->link) / sizeof(*is); i++)
		if (is[i] < was[i])
			fail("link counter %u fell from %llu to %llu", i,
			     was[i], is[i]);

	for (unsigned int i = 0; i < names->len; i++) {
		const char *name = string_at(names, i);
		__u64 value = now->ethtool->values->data[i];

		if (!strstr(name, "_queue_") &&
		    value < counter_value(old->ethtool, "%s", name))
			fail("%s fell to %llu", name, value);
	}

	for (int i = NETDEV_A_QSTATS_RX_PACKETS; i < NETDEV_ATTRS; i++)
		if (now->qstats.value[i] < old->qstats.value[i])
			fail("qstats attribute %d fell", i);
}

static void observe(struct totals *last, const char *step)
{
	struct totals now = read_totals();

	context("after %s", step);
	check_not_below(last, &now);
	*last = now;
}

static void never_fall_on_attach(long unused)
{
	struct stream *stream;
	struct totals last;
	struct prog *prog;

	ENV();
	prog = prog_load(PROG_PLAIN, XDP_PASS);
	stream = stream_open(wire_sender(&peer), wire_listener(&netif));
	last = read_totals();
	for (int i = 0; i < 6; i++) {
		env_settle();
		stream_run(stream, 32);
		observe(&last, "traffic");
		if (i % 3 < 2)
			xdp_attach(&netif, prog->fd);
		else
			xdp_detach(&netif);
		observe(&last, "an attach or a detach");
	}
}

static const char *reconfigure(int step)
{
	switch (step) {
	case 0:
		queues_set(&netif, 1);
		return "fewer queues";
	case 1:
		queues_set(&netif, queues_max(&netif));
		return "more queues";
	case 2:
		rings_set(&netif, 256, 1024);
		return "new rings";
	case 3:
		port_set_mtu(&netif, 2000);
		return "a new MTU";
	case 4:
		flag_set(&netif, "xdp-rings", false);
		return "xdp-rings off";
	case 5:
		flag_set(&netif, "page-pool", false);
		return "page-pool off";
	case 6:
		flag_set(&netif, "page-pool", true);
		return "page-pool on";
	case 7:
		port_set_up(&netif, false);
		return "link down";
	default:
		return NULL;
	}
}

/* Nor do they jump: the frames of a ring that goes are added only once. */
static void never_fall_on_restart(long unused)
{
	struct stream *stream;
	struct totals last;
	const char *what;

	ENV(.queues = QUEUES_MAX);
	stream = path_open(PATH_BIDIR)->stream;
	stream->flows = 64;
	last = read_totals();
	for (int step = 0;; step++) {
		__u64 received;

		env_settle();
		stream_run(stream, 192);
		observe(&last, "traffic");
		received = last.link.rx_packets;
		what = reconfigure(step);
		if (!what)
			break;
		observe(&last, what);
		CHECK_LE(last.link.rx_packets, received + 192 / 4);
		port_set_up(&netif, true);
	}
}

static void link_totals_count_xdp(long unused)
{
	struct rtnl_link_stats64 before;
	struct path *path;

	ENV();
	path = path_open(PATH_XDP_TX);
	before = port_state(&netif).stats;
	stream_run(path->stream, 100);
	path->prog->bss->verdict = XDP_DROP;
	path_offer(path, 50);

	WAIT_EQ(port_state(&netif).stats.rx_packets - before.rx_packets, 150);
	WAIT_EQ(port_state(&netif).stats.rx_bytes - before.rx_bytes,
		path->stream->sent_bytes);
	WAIT_EQ(port_state(&netif).stats.tx_packets - before.tx_packets, 100);
}

/* As libpcap reads it. The driver's timer, not the read, asks the card. */
static long missed(void)
{
	return file_number("/sys/class/net/%s/statistics/rx_missed_errors",
			   netif.name);
}

/* What the card drops for a full ring is missed; what a rule drops is not. */
static void card_drops_are_missed(long unused)
{
	struct model_source burst = {
		.pace = MODEL_PACE_TIMED, .count = 1000, .burst = 1000,
		.interval_us = 1000,
	};
	struct counters *before;
	long start, dropped;

	cpus_needed(2);
	ENV(.model = true, .queues = 2, .ring = 64);
	pause_override(&netif, false);
	feature_override(&netif, "rx-ntuple-filter", true);
	rss_steer(&netif, 1);
	env_settle();
	prog_attach(&netif, XDP_DROP);
	before = counters_read(&netif);
	start = missed();

	model_start(model_of(&netif), &burst);
	CHECK(model_wait(model_of(&netif), max_wait_ms()));
	dropped = model_of_counters(&netif).rx_no_desc;
	CHECK_GE(dropped, 1);
	WAIT_EQ(missed() - start, dropped);

	ntuple_steer_flow(&netif, 0, RX_CLS_FLOW_DISC);
	model_start(model_of(&netif), &burst);
	WAIT_EQ(moved(before, "rx_no_dma_resources"), dropped + burst.count);
	CHECK_EQ(missed() - start, dropped);
	CHECK_EQ(moved(before, "rx_queue_1_ring_dropped"), dropped);
	CHECK_EQ(moved(before, "rx_rule_dropped"), burst.count);
	/* There it stays the packet buffer's own counter. */
	CHECK_EQ(moved(before, "rx_missed_errors"), 0);
}

static __u64 qstat(int attr)
{
	return netdev_qstats(&netif).value[attr];
}

static void qstats_count_xdp(long unused)
{
	struct netdev_row before;
	struct path *path;
	__u64 bytes;

	ENV();
	before = netdev_qstats(&netif);
	CHECK(before.has[NETDEV_A_QSTATS_RX_ALLOC_FAIL]);
	path = path_open(PATH_XDP_TX);
	before = netdev_qstats(&netif);
	stream_run(path->stream, 100);
	bytes = path->stream->sent_bytes;
	path->prog->bss->verdict = XDP_DROP;
	path_offer(path, 50);

	WAIT_EQ(qstat(NETDEV_A_QSTATS_RX_PACKETS),
		before.value[NETDEV_A_QSTATS_RX_PACKETS] + 150);
	WAIT_EQ(qstat(NETDEV_A_QSTATS_RX_BYTES),
		before.value[NETDEV_A_QSTATS_RX_BYTES] +
		path->stream->sent_bytes);
	WAIT_EQ(qstat(NETDEV_A_QSTATS_TX_PACKETS),
		before.value[NETDEV_A_QSTATS_TX_PACKETS] + 100);
	WAIT_EQ(qstat(NETDEV_A_QSTATS_TX_BYTES),
		before.value[NETDEV_A_QSTATS_TX_BYTES] + bytes);

	CHECK_EQ(qstat(NETDEV_A_QSTATS_RX_PACKETS),
		 port_state(&netif).stats.rx_packets);
	CHECK_EQ(qstat(NETDEV_A_QSTATS_TX_PACKETS),
		 port_state(&netif).stats.tx_packets);
}

/* The one row in which both attributes have these values */
static const struct netdev_row *find_row(const struct netdev_rows *rows,
					 int attr, __u64 value, int other_attr,
					 __u64 other_value)
{
	const struct netdev_row *found = NULL;

	for (const struct netdev_row *row = rows->row;
	     row < rows->row + rows->count; row++) {
		if (row->value[attr] != value ||
		    row->value[other_attr] != other_value)
			continue;
		CHECK(!found);
		found = row;
	}
	if (!found)
		fail("netlink has no row with %llu and %llu", value,
		     other_value);
	return found;
}

static __u64 queue_rx_packets(unsigned int queue)
{
	struct netdev_rows *rows = netdev_queue_qstats(&netif);
	__u64 packets = find_row(rows, NETDEV_A_QSTATS_QUEUE_ID, queue,
				 NETDEV_A_QSTATS_QUEUE_TYPE,
				 NETDEV_QUEUE_TYPE_RX)
				->value[NETDEV_A_QSTATS_RX_PACKETS];

	CHECK_EQ(rows->count, 2 * queues_get(&netif));
	undo_now(rows);
	return packets;
}

static void by_queue(long netlink)
{
	struct counters *before;
	__u64 start[QUEUES_MAX];
	struct path *path;
	int count;

	ENV(.queues = QUEUES_MAX);
	count = queues_get(&netif);
	path = path_open(PATH_PASS);
	path->prog->bss->verdict = XDP_DROP;
	path->stream->flows = 256;
	before = counters_read(&netif);
	for (int queue = 0; netlink && queue < count; queue++)
		start[queue] = queue_rx_packets(queue);

	path_offer(path, 256);
	for (int queue = 0; queue < count; queue++) {
		__u64 seen = path->prog->bss->queue_seen[queue];

		CHECK_GE(seen, 1);
		WAIT_EQ(moved(before, "rx_queue_%d_xdp_drop", queue), seen);
		WAIT_EQ(moved(before, "rx_queue_%d_packets", queue), seen);
		if (netlink)
			WAIT_EQ(queue_rx_packets(queue) - start[queue], seen);
	}
}

static __u64 napi_of_queue(const struct netdev_rows *queues, int type, int id)
{
	return find_row(queues, NETDEV_A_QUEUE_ID, id, NETDEV_A_QUEUE_TYPE,
			type)->value[NETDEV_A_QUEUE_NAPI_ID];
}

/* Each queue names a NAPI of this port, and that an interrupt of this port. */
static void check_links(unsigned int count)
{
	struct netdev_rows *queues = netdev_queues(&netif);
	struct netdev_rows *napis = netdev_napis(&netif);

	CHECK_EQ(queues->count, 2 * count);
	for (unsigned int i = 0; i < 2 * count; i++) {
		const struct netdev_row *napi;
		char kind[16];

		napi = find_row(napis, NETDEV_A_NAPI_ID,
				napi_of_queue(queues, i % 2, i / 2),
				NETDEV_A_NAPI_IFINDEX, netif.ifindex);
		CHECK(napi->has[NETDEV_A_NAPI_IRQ]);
		CHECK_EQ(file_try_read(kind, sizeof(kind),
				       "/sys/bus/pci/devices/%s/msi_irqs/%llu",
				       netif.pci,
				       napi->value[NETDEV_A_NAPI_IRQ]), 0);
	}
}

static void queue_links(long unused)
{
	ENV(.queues = QUEUES_MAX);
	check_links(queues_get(&netif));
	queues_set(&netif, 1);
	check_links(1);
	port_set_up(&netif, false);
	port_set_up(&netif, true);
	check_links(1);
	xsk_close(xsk_open(&netif, (struct xsk_options){ .send_only = true }));
	check_links(1);
}

/* A busy-polling socket notes its queue's ID once. */
static void napi_ids_last(long unused)
{
	__u64 id;

	ENV();
	if (!netdev_napis(&netif)->row[0].has[NAPI_SETTING])
		skip("the kernel cannot keep a NAPI's ID");
	id = napi_of_queue(netdev_queues(&netif), NETDEV_QUEUE_TYPE_RX, 0);
	env_change_queues();
	CHECK_EQ(napi_of_queue(netdev_queues(&netif), NETDEV_QUEUE_TYPE_RX, 0),
		 id);
}

static unsigned int live_pools(void)
{
	struct netdev_rows *pools = netdev_page_pools(&netif);
	unsigned int count = 0;

	for (unsigned int i = 0; i < pools->count; i++)
		count += !pools->row[i].has[NETDEV_A_PAGE_POOL_DETACH_TIME];
	undo_now(pools);
	return count;
}

static void page_pools(long unused)
{
	struct netdev_rows *pools, *queues;
	__u64 napi_sum = 0;
	int count;

	ENV(.queues = QUEUES_MAX, .flags_off = "dma-huge");
	count = queues_get(&netif);
	WAIT_FOR(netdev_page_pools(&netif)->count == count);
	pools = netdev_page_pools(&netif);
	queues = netdev_queues(&netif);
	for (int i = 0; i < count; i++) {
		const __u64 *pool = pools->row[i].value;

		CHECK_GE(pool[NETDEV_A_PAGE_POOL_INFLIGHT], 512 / 2 - 16);
		CHECK_EQ(pool[NETDEV_A_PAGE_POOL_INFLIGHT_MEM],
			 pool[NETDEV_A_PAGE_POOL_INFLIGHT] * getpagesize());
		napi_sum += pool[NETDEV_A_PAGE_POOL_NAPI_ID] -
			    napi_of_queue(queues, NETDEV_QUEUE_TYPE_RX, i);
	}
	CHECK_EQ(napi_sum, 0);

	queues_set(&netif, 1);
	CHECK_EQ(live_pools(), 1);
	port_set_up(&netif, false);
	CHECK_EQ(live_pools(), 0);
	WAIT_FOR(!netdev_page_pools(&netif)->count);
}

static void check_debugfs(const char *words)
{
	char text[4096];

	must_succeed(file_try_read(text, sizeof(text),
				   "/sys/kernel/debug/ixgbe/%s/rings",
				   netif.pci), "read the rings in debugfs");
	CHECK_CONTAINS(text, words);
}

static void debugfs_shows_rings(long unused)
{
	struct counters *before;
	struct path *path;

	ENV(.model = true, .queues = 1, .ring = 256);
	check_debugfs("rx 0 size 256 ");
	check_debugfs(" buffers halves arenas 0 node 0 pages ");

	path = path_open(PATH_XDP_TX);
	path_pin(path, 0);
	before = counters_read(&netif);
	model_set(model_of(&netif), MODEL_PAUSED, true);
	path_flood(path, (struct model_source){ .count = 40 });
	WAIT_EQ(queued_moved(before), 40);
	check_debugfs(" used 40 sqes ");
}

int main(int argc, char **argv)
{
	ktap_add(never_fall_on_attach, 0, "never_fall_on_attach");
	ktap_add(link_totals_count_xdp, 0, "link_totals_count_xdp");
	ktap_add(card_drops_are_missed, 0, "card_drops_are_missed");
	ktap_add(qstats_count_xdp, 0, "qstats_count_xdp");
	ktap_add(by_queue, false, "counters_by_queue");
	ktap_add(by_queue, true, "qstats_by_queue");
	ktap_add(queue_links, 0, "queue_links");
	ktap_add(napi_ids_last, 0, "napi_ids_last");
	ktap_add(page_pools, 0, "page_pools");
	ktap_add(debugfs_shows_rings, 0, "debugfs_shows_rings");
	ktap_add(never_fall_on_restart, 0, "never_fall_on_restart");
	return ktap_run(argc, argv);
}
