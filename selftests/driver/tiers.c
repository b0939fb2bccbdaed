// SPDX-License-Identifier: GPL-2.0
/*
 * Frames of every origin through every Tx mapping tier. A case turns off the
 * tiers before the one it names. Where that tier does not apply (a foreign
 * page, an IOMMU, a long frame), the case checks that the next one is taken.
 */
#include "lib/path.h"
#include "lib/tier.h"

#define FRAMES		64
#define LAG_US		1000
/* Bytes of a short multi-buffer frame that are left in its first buffer */
#define SHORT_HEAD	64

struct trial {
	enum path_kind kind;
	enum tier first;
	bool frags;
};

static void check_sg(struct path *path, const struct counters *before)
{
	bool copies = tunable_get(&netif, ETHTOOL_TX_COPYBREAK) &&
		      dma_mode_of(&netif) == DMA_IOMMU;
	struct waiter waiter = {};
	long long batched;

	/* A frame that arrives alone is mapped or copied: bulks take luck. */
	while (!moved(before, "tx_xdp_sg")) {
		if (!keep_waiting(&waiter))
			fail("no frame took the sg tier");
		stream_run(path->stream, FRAMES);
	}

	batched = moved(before, "tx_xdp_sg");
	WAIT_EQ(moved(before, "tx_xdp_@(sg|single%s)", copies ? "|copy" : ""),
		queued_moved(before));
	CHECK_GE(moved(before, "tx_xdp_sg_batches"), 1);
	if (!path->prog->bss->fragmented)
		CHECK_LE(moved(before, "tx_xdp_sg_batches"), batched / 2);
}

/* Whether $NETIF has the path's buffers mapped already */
static bool is_mapped(const struct path *path)
{
	bool arenas = dma_mode_of(&netif) == DMA_IOMMU;

	if (path->ingress == &peer)
		return arenas && env_is_one_card();
	if (path->ingress != &netif)
		return false;
	/* The core gets what it redirects as ordinary pages. */
	return arenas || path->kind != PATH_CPUMAP_OWN;
}

static enum tier tier_of(const struct path *path, enum tier first,
			 unsigned int len)
{
	enum tier tier = tier_expected(&netif, first, is_mapped(path), len);

	/* Only a frame's first buffer stays in its arena on the way. */
	if (tier == TIER_RETAINED && port_state(&netif).mtu == JUMBO_MTU &&
	    (path->kind == PATH_CPUMAP_OWN || path->kind == PATH_CPUMAP_OTHER))
		return TIER_SG;
	return tier;
}

static void run_lengths(struct path *path, enum tier first, unsigned int min,
			unsigned int max)
{
	enum tier tier = tier_of(path, first, max);
	struct counters *before = counters_read(&netif);
	struct stream *stream = path->stream;
	__u64 frames = stream->sent, bytes = stream->sent_bytes;

	context("%u to %u bytes, which take the %s tier", min, max,
		tier_name(tier));
	stream_lengths(stream, min, max);
	stream_run(stream, FRAMES);
	WAIT_EQ(queued_moved(before), FRAMES);
	if (tier == TIER_SG)
		check_sg(path, before);
	else
		CHECK_EQ(moved(before, "tx_xdp_%s", tier_name(tier)), FRAMES);

	frames = stream->sent - frames;
	WAIT_EQ(moved(before, "tx_xdp_packets"), frames);
	WAIT_EQ(moved(before, "tx_xdp_bytes"), stream->sent_bytes - bytes);
	CHECK_EQ(sum_moved(before, "xdp_queue_*_packets"), frames);
	CHECK_EQ(refused_moved(before), 0);
}

static void run_frags(struct path *path, enum tier first)
{
	struct action *bss = path->prog->bss;

	path->stream->burst = 16;
	run_lengths(path, first, path_buffer(path) + 1, JUMBO_FRAME);

	/* Cutting most of the first buffer makes it short enough to copy. */
	path->stream->prefix = path_buffer(path) - SHORT_HEAD;
	bss->head = path->stream->prefix;
	run_lengths(path, first, SHORT_HEAD + 1, TIER_COPYBREAK);
	CHECK_EQ(bss->fragmented, bss->seen);
}

static void run_trial(long arg)
{
	const struct trial *trial = (const struct trial *)arg;
	struct path *path;

	if (trial->frags)
		path_needs_frags(trial->kind);
	ENV(.mtu = trial->frags ? JUMBO_MTU : 0);
	tiers_from(&netif, trial->first);
	path = path_open(trial->kind);
	path_gather(path);
	env_tx_lag(&netif, LAG_US);

	if (trial->frags) {
		run_frags(path, trial->first);
		return;
	}
	run_lengths(path, trial->first, FRAME_MIN, TIER_COPYBREAK);
	run_lengths(path, trial->first, TIER_COPYBREAK + 1, ETH_FRAME_LEN);
}

/* Returns false if a page_pool gave back a page meanwhile. */
static bool count_unmaps(struct path *path, long long *unmaps)
{
	struct counters *before = counters_read(&netif);
	struct page_counts start = pages_traced(), end;

	path_into_sink(path);
	path_flood(path, (struct model_source){ .count = 256 });
	path_check_sink(before, 256);
	end = pages_traced();
	*unmaps = end.iommu_unmaps - start.iommu_unmaps;

	return end.pages_taken - end.pages_held ==
	       start.pages_taken - start.pages_held;
}

/* The kernel's own count of unmappings bears out the driver's counters. */
static void iommu_work(long first)
{
	long long unmaps;
	struct path *path;

	ENV(.model = true);
	if (dma_mode_of(&netif) != DMA_IOMMU)
		skip("needs an IOMMU that translates");
	tiers_from(&netif, first);
	path = path_open(PATH_XDP_TX);

	/* Any queue may trim its pool meanwhile, which unmaps pages too. */
	for (int tries = 0; tries < 5; tries++)
		if (count_unmaps(path, &unmaps))
			break;
	if (first == TIER_SINGLE)
		CHECK_GE(unmaps, 256);
	else if (first == TIER_SG)
		CHECK_LE(unmaps, 256 / 4);
	else
		CHECK_EQ(unmaps, 0);
}

static void add_trials(bool frags)
{
	static struct trial trials[2 * PATH_KINDS * TIERS], *next = trials;

	for (enum path_kind kind = 0; kind < PATH_KINDS; kind++) {
		/* The kernel has no live test runs of multi-buffer frames. */
		if (frags && kind == PATH_TEST_RUN)
			continue;
		for (enum tier first = 0; first < TIERS; first++) {
			*next = (struct trial){ kind, first, frags };
			ktap_add(run_trial, (long)next++, "%s%s_%s",
				 frags ? "frags_" : "", path_name(kind),
				 tier_name(first));
		}
	}
}

int main(int argc, char **argv)
{
	for (enum tier first = 0; first < TIERS; first++)
		if (first != TIER_DIRECT)
			ktap_add(iommu_work, first, "iommu_work_%s",
				 tier_name(first));
	add_trials(false);
	add_trials(true);
	return ktap_run(argc, argv);
}
