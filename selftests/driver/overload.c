// SPDX-License-Identifier: GPL-2.0
/*
 * The data path at its limits: a NIC that reads late, a full ring, no room for
 * a mapping, a burst and then silence. Every frame is sent or counted.
 */
#include <sys/param.h>

#include "lib/path.h"
#include "lib/tier.h"
#include "lib/xsk.h"

#define SWIOTLB		"/sys/kernel/debug/swiotlb/io_tlb_"
#define SWIOTLB_SLOT	2048
#define WATCHDOG_MS	2000
#define STEADY_ROUNDS	8
/* The pages that page_pool takes from the allocator at a time */
#define POOL_REFILL	64

/* An argument that holds a path and a tier */
#define TRIAL(kind, first)	((kind) * TIERS + (first))

static struct path *open_trial(long trial)
{
	struct path *path;

	tiers_from(&netif, trial % TIERS);
	path = path_open(trial / TIERS);
	path_into_sink(path);
	return path;
}

/*
 * The Rx ring turns over while frames wait on the Tx ring, so a page or a part
 * of the copy area that is reused too early is overwritten before it is read.
 */
static void flood_late_reader(long trial, unsigned int count,
			      unsigned int max_len)
{
	struct path *path = open_trial(trial);
	struct counters *before = counters_read(&netif);

	env_tx_lag(&netif, 5000);
	path_flood(path, (struct model_source){
		.count = count, .len = FRAME_MIN, .len_max = max_len,
		.sizes = MODEL_SIZES_MIXED, .flows = 4, .vary_ip = true,
	});
	path_check_sink(before, count);
	CHECK_EQ(refused_moved(before), moved(before, "tx_xdp_ring_full"));
	CHECK_GE(moved(before, "tx_xdp_packets"), 16);
}

static void late_reader(long trial)
{
	ENV(.model = true);
	flood_late_reader(trial, 3000, 2 * TIER_COPYBREAK);
}

static void late_reader_frags(long trial)
{
	path_needs_frags(trial / TIERS);
	ENV(.model = true, .mtu = JUMBO_MTU);
	flood_late_reader(trial, 800, JUMBO_FRAME);
}

static void stall(bool on)
{
	model_set(model_of(&netif), MODEL_TX_STALL, on);
}

/* Frames of the copybreak's length also overflow the copy area. */
static void full_ring(long trial)
{
	struct counters *before;
	struct path *path;
	long long refused;

	ENV(.model = true);
	path = open_trial(trial);
	before = counters_read(&netif);
	stall(true);
	path_flood(path, (struct model_source){
		.count = 1500, .len = TIER_COPYBREAK,
	});
	WAIT_EQ(queued_moved(before) + refused_moved(before), 1500);
	stall(false);
	path_check_sink(before, 1500);

	refused = moved(before, "tx_xdp_ring_full");
	CHECK_GE(refused, 1);
	CHECK_GE(queued_moved(before), 512 - 64);
	if (path->kind == PATH_XDP_TX) {
		WAIT_EQ(moved(before, "rx_xdp_tx_failed"),
			refused_moved(before));
		WAIT_EQ(verdicts_moved(before), 1500);
	}

	/* The ring has all its room again. */
	path_into_sink(path);
	before = counters_read(&netif);
	path_flood(path, (struct model_source){ .count = 400 });
	path_check_sink(before, 400);
	CHECK_EQ(moved(before, "tx_xdp_packets"), 400);
}

/* A zero-copy socket maps all its memory, which here means bouncing it. */
static struct xsk *use_up_swiotlb(unsigned int slots_left)
{
	long slots = file_number(SWIOTLB "nslabs") -
		     file_number(SWIOTLB "used");
	size_t bytes = (slots - slots_left) * SWIOTLB_SLOT;

	return xsk_open(&peer, (struct xsk_options){
		.memory = bytes - bytes % getpagesize(), .send_only = true,
	});
}

/* Returns how many of the frames could not be mapped. */
static long long send_without_slots(struct path *path)
{
	struct counters *before;
	struct xsk *hog;
	long in_use;

	hog = use_up_swiotlb(64);
	in_use = file_number(SWIOTLB "used");
	before = counters_read(&netif);

	/* A test run numbers all its frames alike, so the sink is no judge. */
	stall(true);
	stream_lengths(path->stream, ETH_FRAME_LEN, ETH_FRAME_LEN);
	path_offer(path, 160);
	stall(false);
	CHECK_GE(queued_moved(before), 1);
	CHECK_EQ(queued_moved(before) + refused_moved(before), 160);
	wait_xdp_tx_idle(before);
	WAIT_FOR(file_number(SWIOTLB "used") <= in_use);
	pages_wait_for_dying_pools();

	xsk_close(hog);
	return moved(before, "tx_xdp_map_failed");
}

static void failed_mapping(long first)
{
	struct path *path;
	int tries = 4;

	ENV(.model = true);
	if (dma_mode_of(&netif) != DMA_BOUNCE)
		skip("needs swiotlb=force");
	path = open_trial(TRIAL(PATH_TEST_RUN, first));

	/* Slots come free when a queue gives back its spare pages. */
	while (!send_without_slots(path))
		CHECK(--tries);
	model_restore(model_of(&netif));
	stream_run(path->stream, 64);
}

static const unsigned int bursts[] = { 1, 15, 16, 17, 31, 32, 33, 64, 65, 513 };

/* Returns the milliseconds until all of it was sent, or counted as refused. */
static unsigned int send_burst(struct path *path, unsigned int count)
{
	struct counters *before = counters_read(&netif);
	__u64 start = now_ms();

	path_into_sink(path);
	path_flood(path, (struct model_source){ .count = count, .len = 1000 });
	path_check_sink(before, count);
	CHECK_EQ(moved(before, "tx_xdp_purged"), 0);
	CHECK_GE(moved(before, "tx_xdp_packets"), count < 400 ? count : 400);
	return now_ms() - start;
}

/*
 * No later frame comes to push the last ones out, or to reclaim them. Nor may
 * that be left to the watchdog. A second burst would then take its whole period
 * every time, and a busy host does that only now and then.
 */
static void burst_then_silence(long kind)
{
	struct path *path;

	ENV(.model = true);
	path = path_open(kind);
	for (unsigned int i = 0; i < ARRAY_SIZE(bursts); i++) {
		int tries = 3;

		context("a burst of %u", bursts[i]);
		send_burst(path, bursts[i]);
		while (send_burst(path, bursts[i]) > WATCHDOG_MS * 3 / 4)
			CHECK(--tries);
	}
}

/* Each test run has a pool of its own, which cannot go while a page is out. */
static void burst_frees_its_pool(long unused)
{
	struct counters *before;
	struct path *path;
	__u8 frame[1000];

	ENV(.model = true);
	path = path_open(PATH_TEST_RUN);
	path_into_sink(path);
	env_tx_lag(&netif, 1000);
	frame_build(frame, sizeof(frame), 0, 0, 0);
	for (unsigned int i = 0; i < ARRAY_SIZE(bursts); i++) {
		context("a burst of %u", bursts[i]);
		before = counters_read(&netif);
		must_succeed(prog_try_live_run(path->prog, frame, sizeof(frame),
					       bursts[i]), "run the program");
		WAIT_EQ(moved(before, "tx_xdp_packets") + refused_moved(before),
			bursts[i]);
		CHECK_EQ(moved(before, "tx_xdp_purged"), 0);
	}
	pages_wait_for_dying_pools();
}

/* New pages for a lap of the ring, by the driver's count or the kernel's */
static long long pages_for_a_round(struct path *path)
{
	struct counters *before = counters_read(path->ingress);
	long long taken = pages_traced().pages_taken;

	if (path->prog->bss->verdict == XDP_DROP)
		path_offer(path, 600);
	else
		stream_run(path->stream, 600);
	taken = pages_traced().pages_taken - taken;
	return MAX(taken, moved(before, "rx_pages_mapped"));
}

/*
 * A pool grows to the deepest backlog that it meets, and then never again. That
 * is two bursts here, one of them sent but not yet reclaimed. When it comes is
 * up to the host, but one refill covers it, or two if pages are also on loan.
 */
static void steady_state(struct path *path)
{
	long long pages = 0, rounds_that_grew = 0;

	path->stream->flows = 1;
	stream_lengths(path->stream, 400, 500);
	pages_for_a_round(path);
	for (int round = 0; round < STEADY_ROUNDS; round++) {
		long long taken = pages_for_a_round(path);

		pages += taken;
		rounds_that_grew += taken > 0;
	}
	CHECK_LE(rounds_that_grew, 2);
	CHECK_LE(pages, 2 * POOL_REFILL);
}

static void steady(long kind)
{
	ENV();
	tunable_set(&netif, ETHTOOL_RX_COPYBREAK, 0);
	steady_state(path_open(kind));
}

static void steady_drop(long unused)
{
	struct path *path;

	ENV();
	path = path_open(PATH_PASS);
	path->prog->bss->verdict = XDP_DROP;
	steady_state(path);
}

static void steady_through_pool(long unused)
{
	ENV(.flags_off = "xdp-recycle");
	steady_state(path_open(PATH_OTHER_PORT));
}

static void add_trials(void (*run)(long), const char *name)
{
	ktap_add(run, TRIAL(PATH_XDP_TX, TIER_RETAINED), "%s_retained", name);
	ktap_add(run, TRIAL(PATH_XDP_TX, TIER_COPY), "%s_own_copy", name);
	for (enum tier first = TIER_DIRECT; first < TIERS; first++)
		ktap_add(run, TRIAL(PATH_OTHER_PORT, first), "%s_%s", name,
			 tier_name(first));
}

int main(int argc, char **argv)
{
	ktap_add(steady_drop, 0, "steady_drop");
	ktap_add(steady, PATH_PASS, "steady_pass");
	ktap_add(steady, PATH_XDP_TX, "steady_xdp_tx");
	ktap_add(steady, PATH_OTHER_PORT, "steady_redirect");
	ktap_add(steady_through_pool, 0, "steady_without_recycling");
	ktap_add(burst_then_silence, PATH_XDP_TX, "burst_xdp_tx");
	ktap_add(burst_then_silence, PATH_OTHER_PORT, "burst_redirect");
	ktap_add(burst_frees_its_pool, 0, "burst_frees_its_pool");
	add_trials(full_ring, "full_ring");
	ktap_add(failed_mapping, TIER_SG, "failed_mapping_sg");
	ktap_add(failed_mapping, TIER_SINGLE, "failed_mapping_single");
	add_trials(late_reader, "late_reader");
	add_trials(late_reader_frags, "late_reader_frags");
	return ktap_run(argc, argv);
}
