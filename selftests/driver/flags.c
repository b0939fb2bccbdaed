// SPDX-License-Identifier: GPL-2.0
/* The private flags and the two tunables. tiers.c has what dma-* select. */
#include "lib/path.h"

#define FRAMES	128
#define LAG_US	2000

static const char * const live_flags[] = {
	"dma-retain", "dma-direct", "dma-sg", "xdp-tx-bulk", "xdp-return-bulk",
	"xdp-recycle", "xdp-redirect-bulk",
};

/* These give the queues new memory, and still keep the link and the frames. */
static const char * const memory_flags[] = {
	"dma-huge", "dma-share-cards", "xdp-whole-pages",
};

static const char *tunable_name(int id)
{
	return id == ETHTOOL_RX_COPYBREAK ? "rx_copybreak" : "tx_copybreak";
}

static void flip_each(const char * const *names, bool is_on)
{
	__u32 all = flags_get(&netif);

	for (; *names; names++) {
		context("%s", *names);
		flag_set(&netif, *names, !is_on);
		CHECK_EQ(flags_get(&netif), all ^ flag_bit(&netif, *names));
		CHECK_EQ(flag_get(&peer, *names), is_on);
		flag_set(&netif, *names, is_on);
		CHECK_EQ(flags_get(&netif), all);
	}
}

static void one_at_a_time(long unused)
{
	ENV();
	flip_each(bulk_flags, true);
	flip_each(opt_in_flags, false);
}

/* Frames of all sizes, in bulks, that are on a Tx ring most of the time */
static struct stream *start_bidir(enum stream_loss loss)
{
	struct path *path = path_open(PATH_BIDIR);

	env_tx_lag(&netif, LAG_US);
	env_tx_lag(&peer, LAG_US);
	stream_start(path->stream, loss);
	return path->stream;
}

static void live_flag(long arg)
{
	const char *name = (const char *)arg;
	struct restart_marks marks;
	struct stream *stream;

	ENV();
	stream = start_bidir(LOSSLESS);
	marks = restart_marks(&netif);
	for (int i = 0; i < 8; i++) {
		flag_set(&netif, name, i % 2);
		flag_set(&peer, name, i % 2);
		stream_progress(stream, 32);
	}
	stream_stop(stream);
	check_no_restart(&netif, marks);
}

/* A Gray code, so that each step changes one flag with frames in flight. */
static void every_combination(long unused)
{
	struct restart_marks marks;
	struct stream *stream;

	ENV();
	stream = start_bidir(LOSSLESS);
	marks = restart_marks(&netif);
	for (unsigned int i = 1; i < BIT(ARRAY_SIZE(live_flags)); i++) {
		const char *name = live_flags[__builtin_ctz(i)];
		bool on = !flag_get(&netif, name);

		context("step %u, %s", i, name);
		flag_set(&netif, name, on);
		flag_set(&peer, name, on);
		stream_progress(stream, 32);
	}
	stream_stop(stream);
	check_no_restart(&netif, marks);
}

static void tx_bulk(long on)
{
	struct model_counters model;
	struct counters *before;
	struct path *path;

	ENV(.model = true, .flags_off = on ? NULL : "xdp-tx-bulk");
	for (int i = 0; i < 2; i++) {
		path = path_open(i ? PATH_OTHER_PORT : PATH_XDP_TX);
		context("%s", path_name(path->kind));
		path_into_sink(path);
		before = counters_read(&netif);
		path_flood(path, (struct model_source){ .count = 384 });
		path_check_sink(before, 384);

		model = model_of_counters(&netif);
		CHECK_EQ(model.sink_good, 384);
		if (on) {
			CHECK_LE(model.tx_writebacks, 384 / 8);
			CHECK_LE(model.tx_tail_writes, 384 / 32);
		} else {
			CHECK_EQ(model.tx_writebacks, 384);
		}
		model_restore(model_of(&netif));
	}
}

static const char * const recycling_flags[] = {
	NULL, "xdp-recycle", "xdp-return-bulk"
};

/* Pages go straight back if their Rx queue and the Tx ring share a poll. */
static void recycling(long index)
{
	const char *off = recycling_flags[index];
	struct counters *before;
	struct path *path;

	/* An arena's buffers return to their queue whatever the flags say. */
	ENV(.flags_off = "dma-huge");
	if (off)
		flag_set(&netif, off, false);
	cpu_pin_interrupts(&netif, 0);
	path = path_open(PATH_XDP_TX);
	rss_steer(&netif, 0);
	stream_run(path->stream, FRAMES);

	before = counters_read(&netif);
	stream_run(path->stream, FRAMES);
	wait_xdp_tx_idle(before);
	if (off)
		CHECK_EQ(moved(before, "rx_recycled"), 0);
	else
		WAIT_FOR(moved(before, "rx_recycled") >= FRAMES / 2);
}

static void tunable_range(long id)
{
	static const __u32 good[] = { 0, 1, 255, COPYBREAK_MAX, 17 };
	static const __u32 bad[] = {
		COPYBREAK_MAX + 1, 65536, 65536 + 64, 1U << 31, ~0U
	};
	__u32 on_peer;

	ENV();
	on_peer = tunable_get(&peer, id);
	for (unsigned int i = 0; i < ARRAY_SIZE(good); i++) {
		tunable_set(&netif, id, good[i]);
		CHECK_EQ(tunable_try(&netif, id, bad[i]), -EINVAL);
		CHECK_EQ(tunable_get(&netif, id), good[i]);
	}
	CHECK_EQ(tunable_get(&peer, id), on_peer);
}

static void other_tunable(long unused)
{
	ENV();
	CHECK_EQ(tunable_try(&netif, ETHTOOL_TX_COPYBREAK_BUF_SIZE, 4096),
		 -EOPNOTSUPP);
}

/* A frame of just the copybreak's length is copied, and no longer one. */
static void tunable_threshold(long id)
{
	static const __u32 limits[] = { 0, FRAME_MIN, 300, COPYBREAK_MAX };
	bool rx = id == ETHTOOL_RX_COPYBREAK;
	struct counters *before;
	struct path *path;

	ENV(.flags_off = "dma-retain dma-direct");
	path = path_open(rx ? PATH_PASS : PATH_OTHER_PORT);
	for (unsigned int i = 0; i < ARRAY_SIZE(limits); i++) {
		unsigned int len = limits[i] ?: FRAME_MIN;

		context("a copybreak of %u", limits[i]);
		tunable_set(&netif, id, limits[i]);
		before = counters_read(&netif);
		stream_lengths(path->stream, len, len + 1);
		path->stream->len_step = 0;
		stream_run(path->stream, 32);
		WAIT_EQ(rx ? verdicts_moved(before) : queued_moved(before), 32);
		WAIT_EQ(moved(before, rx ? "rx_copybreak" : "tx_xdp_copy"),
			limits[i] ? 16 : 0);
	}
}

static void live_tunable(long id)
{
	static const __u32 values[] = { 0, COPYBREAK_MAX, 64, 700, 0, 256 };
	struct restart_marks marks;
	struct stream *stream;

	ENV(.flags_off = "dma-direct dma-retain");
	stream = start_bidir(LOSSLESS);
	marks = restart_marks(&netif);
	for (unsigned int i = 0; i < 2 * ARRAY_SIZE(values); i++) {
		tunable_set(&netif, id, values[i % ARRAY_SIZE(values)]);
		stream_progress(stream, 32);
	}
	stream_stop(stream);
	check_no_restart(&netif, marks);
}

static void kept_across_restarts(long unused)
{
	__u32 flags;

	ENV(.flags_off = "dma-sg xdp-recycle");
	flags = flags_get(&netif);
	tunable_set(&netif, ETHTOOL_RX_COPYBREAK, 123);
	port_set_up(&netif, false);
	tunable_set(&netif, ETHTOOL_TX_COPYBREAK, 321);
	port_set_up(&netif, true);
	if (cpus_online() > 1)
		env_change_queues();

	CHECK_EQ(flags_get(&netif), flags);
	CHECK_EQ(tunable_get(&netif, ETHTOOL_RX_COPYBREAK), 123);
	CHECK_EQ(tunable_get(&netif, ETHTOOL_TX_COPYBREAK), 321);
}

static void page_pool_off(long unused)
{
	struct counters *before;
	struct path *path;

	ENV(.flags_off = "page-pool");
	path = path_open(PATH_BIDIR);
	before = counters_read(&netif);
	stream_run(path->stream, 600);

	CHECK_EQ(sum_moved(before, "rx_@(pages_mapped|recycled|copybreak)"), 0);
	CHECK_EQ(sum_moved(before, "tx_xdp_@(retained|direct|copy|sg)"), 0);
	CHECK_EQ(moved(before, "tx_copybreak"), 0);
	WAIT_FOR(!pages_traced().pools_alive);
}

/* Each port's frames must suit the other, whichever data path that has. */
static void mixed_paths(long unused)
{
	ENV();
	flag_set(&netif, "page-pool", false);
	stream_run(path_open(PATH_BIDIR)->stream, 600);
}

/* Its buffers have no headroom, so they are forwarded as copies. */
static void legacy_rx(long kind)
{
	ENV(.legacy_rx = true);
	stream_run(path_open(kind)->stream, 600);
}

static void keeps_steering(long index)
{
	const char *flag = index ? "xdp-rings" : "page-pool";
	struct path *path;

	cpus_needed(2);
	ENV(.queues = 2);
	ntuple_add(&netif, (struct ethtool_rx_flow_spec){
		.flow_type = TCP_V4_FLOW,
		.h_u.tcp_ip4_spec.pdst = 0x5000,
		.m_u.tcp_ip4_spec.pdst = 0xffff,
	});
	rss_steer(&netif, 1);

	/* The attach restarts the port too. */
	flag_set(&netif, flag, false);
	path = path_open(PATH_PASS);
	stream_run(path->stream, FRAMES);
	CHECK_EQ(path->prog->bss->queue_seen[1], FRAMES);
	CHECK_EQ(ntuple_list(&netif, NULL), 1);
}

static void target_lost_is_logged(long index)
{
	const char *flag = index ? "xdp-rings" : "page-pool", *message;
	int log;

	ENV();
	log = klog_open();
	flag_set(&netif, flag, false);
	message = klog_find(log, netif.name, "redirected frames are dropped");
	CHECK(message);
	CHECK_CONTAINS(message, flag);
}

static void xdp_rings_off(long unused)
{
	struct path *path;

	ENV(.flags_off = "xdp-rings");
	path = path_open(PATH_OTHER_PORT);
	path_offer(path, 32);

	/* This restarts the port; the frames above would have come by then. */
	prog_attach(&netif, XDP_PASS);
	env_settle();
	stream_drain(path->stream);
	CHECK_EQ(path->stream->received, 0);
	stream_run(path->stream, FRAMES);

	xdp_detach(&netif);
	flag_set(&netif, "xdp-rings", true);
	env_settle();
	stream_run(path->stream, FRAMES);
}

static void check_target_features(bool is_target)
{
	__u64 target = NETDEV_XDP_ACT_NDO_XMIT | NETDEV_XDP_ACT_NDO_XMIT_SG;

	CHECK_EQ(netdev_xdp_features(&netif) & target, is_target ? target : 0);
}

static void features_follow(long page_pool)
{
	if (!netdev_family_exists())
		skip("the kernel has no XDP feature flags");
	ENV(.flags_off = page_pool ? "xdp-rings" : "page-pool");
	CHECK_EQ(!!(netdev_xdp_features(&netif) & NETDEV_XDP_ACT_RX_SG),
		 page_pool);
	check_target_features(false);
	prog_attach(&netif, XDP_PASS);
	check_target_features(true);
	xdp_detach(&netif);
	check_target_features(false);

	flag_set(&netif, page_pool ? "xdp-rings" : "page-pool", true);
	check_target_features(true);
	CHECK(netdev_xdp_features(&netif) & NETDEV_XDP_ACT_RX_SG);
}

int main(int argc, char **argv)
{
	static const int ids[] = { ETHTOOL_RX_COPYBREAK, ETHTOOL_TX_COPYBREAK };

	for (unsigned int i = 0; i < ARRAY_SIZE(live_flags); i++)
		ktap_add(live_flag, (long)live_flags[i], "live_%s",
			 live_flags[i]);
	for (unsigned int i = 0; i < ARRAY_SIZE(memory_flags); i++)
		ktap_add(live_flag, (long)memory_flags[i], "live_%s",
			 memory_flags[i]);
	ktap_add(every_combination, 0, "live_every_combination");
	for (unsigned int i = 0; i < ARRAY_SIZE(ids); i++) {
		const char *name = tunable_name(ids[i]);

		ktap_add(live_tunable, ids[i], "live_%s", name);
		ktap_add(tunable_threshold, ids[i], "%s_threshold", name);
		ktap_add(tunable_range, ids[i], "%s_range", name);
	}
	ktap_add(other_tunable, 0, "other_tunable");
	ktap_add(tx_bulk, true, "tx_bulk_on");
	ktap_add(tx_bulk, false, "tx_bulk_off");
	ktap_add(recycling, 0, "recycle_on");
	ktap_add(recycling, 1, "recycle_off");
	ktap_add(recycling, 2, "return_bulk_off");
	ktap_add(one_at_a_time, 0, "restart_one_at_a_time");
	ktap_add(kept_across_restarts, 0, "restart_keeps_settings");
	ktap_add(legacy_rx, PATH_PASS, "restart_legacy_rx_receives");
	ktap_add(legacy_rx, PATH_OTHER_PORT, "restart_legacy_rx_is_a_target");
	ktap_add(legacy_rx, PATH_XDP_TX, "restart_legacy_rx_transmits");
	ktap_add(legacy_rx, PATH_SAME_PORT, "restart_legacy_rx_redirects");
	ktap_add(legacy_rx, PATH_CPUMAP_OWN, "restart_legacy_rx_to_cpumap");
	for (int i = 0; i < 2; i++) {
		const char *name = i ? "xdp_rings" : "page_pool";

		ktap_add(keeps_steering, i, "restart_%s_keeps_steering", name);
		ktap_add(target_lost_is_logged, i, "restart_%s_logged", name);
	}
	ktap_add(mixed_paths, 0, "restart_page_pool_off_on_one_port");
	ktap_add(page_pool_off, 0, "restart_page_pool_off");
	ktap_add(features_follow, false, "restart_page_pool_features");
	ktap_add(xdp_rings_off, 0, "restart_xdp_rings_off");
	ktap_add(features_follow, true, "restart_xdp_rings_features");
	return ktap_run(argc, argv);
}
