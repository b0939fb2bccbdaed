// SPDX-License-Identifier: GPL-2.0
/* Rx memory in arenas of 2 MB, and its mapping for the port it is sent on. */
#include "lib/fragment.h"
#include "lib/ledger.h"
#include "lib/path.h"
#include "lib/unread.h"
#include "lib/xsk.h"

#define RING		512
/* Every buffer of an arena is used more than once. */
#define LAPS		(5 * RING)
#define ROUND		200
#define WHOLE_PAGES	"xdp-whole-pages"
#define SHARE_CARDS	"dma-share-cards"

static void open_env(struct env env)
{
	env.queues = 1;
	ledger_env_setup(env);
	if (dma_mode_of(&netif) != DMA_IOMMU)
		skip("needs an IOMMU that translates");
}

static long long arena_mappings(void)
{
	return pages_traced().iommu_chunks;
}

/* All frames take one queue. */
static struct path *open_path(enum path_kind kind)
{
	struct path *path = path_open(kind);

	path->stream->flows = 1;
	return path;
}

/* Returns how many of @count frames were received into an arena. */
static long long drop(struct path *path, unsigned int count)
{
	struct counters *before = counters_read(path->ingress);
	__u32 verdict = path->prog->bss->verdict;
	long long huge;

	path->prog->bss->verdict = XDP_DROP;
	path_flood(path, (struct model_source){ .count = count });
	WAIT_EQ(verdicts_moved(before), count);
	path->prog->bss->verdict = verdict;
	huge = moved(before, "rx_huge");
	undo_now(before);
	return huge;
}

/* Forwards in bursts, which a Tx ring has completed before the next comes. */
static struct counters *forward(struct path *path, unsigned int rounds)
{
	struct counters *before = counters_read(&netif);

	path_into_sink(path);
	for (unsigned int i = 1; i <= rounds; i++) {
		path_flood(path, (struct model_source){
			.count = ROUND, .len = FRAME_MIN,
			.len_max = ETH_FRAME_LEN, .sizes = MODEL_SIZES_MIXED,
		});
		path_check_sink(before, ROUND * i);
	}
	return before;
}

static void check_forwarding(struct path *path, unsigned int rounds,
			     bool retained)
{
	struct counters *in = counters_read(path->ingress), *out;
	long long pages = pages_traced().pages_taken;

	env_tx_lag(&netif, 1000);
	out = forward(path, rounds);
	WAIT_EQ(moved(in, "rx_huge"), rounds * ROUND);
	CHECK_EQ(moved(out, "tx_xdp_packets"), rounds * ROUND);
	CHECK_EQ(moved(out, "tx_xdp_retained"), retained ? rounds * ROUND : 0);
	CHECK_EQ(pages_traced().pages_taken, pages);
}

static void forwards(long kind)
{
	bool retained;
	long long mappings;
	struct path *path;

	open_env((struct env){});
	retained = kind != PATH_OTHER_PORT || env_is_one_card();
	path = open_path(kind);
	mappings = arena_mappings();
	check_forwarding(path, 10, retained);
	CHECK_EQ(arena_mappings() - mappings,
		 kind == PATH_OTHER_PORT && retained);
	/* A port sends its own buffers by the mapping that it receives by. */
	if (kind != PATH_OTHER_PORT)
		CHECK_EQ(model_try_write(model_of(&netif)), MODEL_ACCESS_WRITE);
}

/* $PEER receives. Only its flag lets another card see, not write, an arena. */
static void sharing(long unused)
{
	long long mappings;
	struct path *path;

	open_env((struct env){});
	path = open_path(PATH_OTHER_PORT);
	mappings = arena_mappings();

	context("the flag is on for the sending port");
	flag_set(&netif, SHARE_CARDS, true);
	check_forwarding(path, 2, env_is_one_card());
	CHECK_EQ(arena_mappings() - mappings, env_is_one_card());
	flag_set(&netif, SHARE_CARDS, false);

	context("the flag is on for the receiving port");
	flag_set(&peer, SHARE_CARDS, true);
	check_forwarding(path, 2, true);
	WAIT_FOR(arena_mappings() - mappings == 1);
	CHECK_EQ(model_try_write(model_of(&netif)), MODEL_ACCESS_READ);

	context("the flag is off again");
	flag_set(&peer, SHARE_CARDS, false);
	if (!env_is_one_card())
		WAIT_FOR(arena_mappings() == mappings);
	check_forwarding(path, 2, env_is_one_card());
	WAIT_FOR(arena_mappings() - mappings == env_is_one_card());
}

static void long_ring(long unused)
{
	open_env((struct env){ .ring = 2048, .flags_on = SHARE_CARDS });
	rings_set(&peer, 2048, 2048);
	env_settle();
	check_forwarding(open_path(PATH_OTHER_PORT), 24, true);
}

/* A short ring gets no arena, as that would take more memory than stock. */
static void ring_sizes(long unused)
{
	static const struct {
		unsigned int ring, arenas;
	} sizes[] = { { 448, 0 }, { 456, 1 }, { 2048, 4 }, { 600, 1 } };
	long long others;
	struct path *path;

	open_env((struct env){});
	path = open_path(PATH_XDP_TX);
	others = arena_mappings() - 1;
	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct counters *before;

		context("a ring of %u", sizes[i].ring);
		rings_set(&netif, sizes[i].ring, RING);
		WAIT_FOR(arena_mappings() - others == sizes[i].arenas);
		before = counters_read(&netif);
		CHECK_EQ(drop(path, LAPS), sizes[i].arenas ? LAPS : 0);
		CHECK_EQ(moved(before, "rx_no_huge"),
			 sizes[i].arenas ? 0 : LAPS);
	}
}

static void flag(long unused)
{
	long long mappings;
	struct path *path;

	open_env((struct env){});
	path = open_path(PATH_XDP_TX);
	mappings = arena_mappings();

	flag_set(&netif, "dma-huge", false);
	WAIT_FOR(arena_mappings() == mappings - 1);
	CHECK_EQ(drop(path, LAPS), 0);
	flag_set(&netif, "dma-huge", true);
	CHECK_EQ(arena_mappings(), mappings);
	CHECK_EQ(drop(path, LAPS), LAPS);
}

/* The stack drops what it is passed. With @one_in 0 there is no program. */
static void passes(long one_in)
{
	struct model_source source = { .count = ROUND, .len = ETH_FRAME_LEN };
	const unsigned int frames = 20 * ROUND;
	struct counters *before;
	long long mappings;
	struct prog *prog;

	open_env((struct env){});
	mappings = arena_mappings();
	if (one_in) {
		prog = prog_attach(&netif, XDP_TX);
		prog->bss->pass_one_in = one_in;
	}
	model_set(model_of(&netif), MODEL_WIRE, MODEL_WIRE_SINK);
	before = counters_read(&netif);
	for (unsigned int sent = ROUND; sent <= frames; sent += ROUND) {
		model_start(model_of(&netif), &source);
		WAIT_EQ(sum_moved(before, "rx_@(huge|no_huge)"), sent);
		wait_xdp_tx_idle(before);
	}
	if (one_in)
		WAIT_EQ(moved(before, "rx_xdp_pass"), frames / one_in);
	CHECK_EQ(moved(before, "rx_huge"), frames);
	CHECK_EQ(arena_mappings(), mappings);
}

/* page_pool fills in while a socket has the arena's buffers, and no longer. */
static void slow_reader(long whole_pages)
{
	struct model_source source = {
		.count = LAPS, .len = 300, .len_max = ETH_FRAME_LEN,
		.sizes = MODEL_SIZES_MIXED,
	};
	struct counters *before;
	struct unread *socket;
	struct path *path;

	open_env((struct env){ .flags_on = whole_pages ? WHOLE_PAGES : NULL });
	socket = unread_open(1, 32 << 20);
	before = counters_read(&netif);
	unread_feed(socket, source);
	CHECK_GE(moved(before, "rx_huge"), RING);
	CHECK_GE(moved(before, "rx_no_huge"), LAPS - 2 * RING);
	WAIT_EQ(sum_moved(before, "rx_@(huge|no_huge)"),
		model_of_counters(&netif).rx_delivered);
	CHECK_EQ(unread_drain(socket), LAPS);

	path = open_path(PATH_PASS);
	WAIT_FOR(drop(path, LAPS) == LAPS);
}

static void every_verdict(long mtu)
{
	struct counters *before;
	struct path *path;

	open_env((struct env){ .mtu = mtu });
	path = open_path(PATH_SAME_PORT);
	before = counters_read(&netif);
	path->stream->len_step = 1021;
	stream_lengths(path->stream, FRAME_MIN, mtu + ETH_HLEN);
	path_mix_verdicts(path, 32);
	CHECK_GE(moved(before, "rx_huge"), 16);
}

/* A Tx ring can hold all of an arena. The queue must go on receiving. */
static void backlog(long whole_pages)
{
	struct counters *before;
	struct path *path;

	open_env((struct env){
		.ring = 4 * RING,
		.flags_on = whole_pages ? WHOLE_PAGES " " SHARE_CARDS :
					  SHARE_CARDS,
	});
	path = open_path(PATH_OTHER_PORT);
	path_into_sink(path);
	before = counters_read(&netif);
	model_set(model_of(&netif), MODEL_TX_STALL, true);
	path_flood(path, (struct model_source){ .count = LAPS, .len = 999 });
	model_set(model_of(&netif), MODEL_TX_STALL, false);
	path_check_sink(before, LAPS);
	CHECK_GE(moved(before, "tx_xdp_packets"), 3 * RING);
	WAIT_FOR(drop(path, LAPS) == LAPS);
}

/* No arena can be had. The queue does without, and asks again when set up. */
static void no_memory(long unused)
{
	struct counters *before;
	struct path *path;
	void *fragments;

	open_env((struct env){ .flags_off = "dma-huge" });
	fragments = fragment_memory();
	port_set_up(&netif, true);
	port_set_up(&peer, true);
	env_settle();
	flag_set(&netif, "dma-huge", true);
	path = open_path(PATH_SAME_PORT);
	before = counters_read(&netif);
	CHECK_EQ(drop(path, LAPS), 0);
	CHECK_EQ(moved(before, "rx_no_huge"), LAPS);
	path_mix_verdicts(path, 100);

	port_set_up(&netif, false);
	port_set_up(&netif, true);
	env_settle();
	path->prog->bss->rotate = 0;
	CHECK_EQ(drop(path, LAPS), 0);

	undo_now(fragments);
	rings_set(&netif, 2 * RING, RING);
	CHECK_EQ(drop(path, LAPS), LAPS);
}

static void take_down(struct port *port)
{
	port_set_up(port, false);
}

static void unbind(struct port *port)
{
	driver_unbind(port);
}

static void plug_in(void *port)
{
	model_set(model_of(port), MODEL_REMOVED, false);
	must_succeed(file_try_write("1", "/sys/bus/pci/rescan"), "rescan PCI");
}

static void vanish(struct port *port)
{
	model_set(model_of(port), MODEL_REMOVED, true);
	defer(plug_in, port);
	must_succeed(file_try_write("1", "/sys/bus/pci/devices/%s/remove",
				    port->pci), "remove the PCI device");
}

static void bind_socket(struct port *port)
{
	xsk_open(port, (struct xsk_options){});
}

static const struct stop {
	const char *name;
	void (*run)(struct port *port);
	struct port *port;
} stops[] = {
	{ "ingress_down", take_down, &peer },
	{ "ingress_socket", bind_socket, &peer },
	{ "ingress_unbind", unbind, &peer },
	{ "ingress_vanishes", vanish, &peer },
	{ "egress_down", take_down, &netif },
	{ "egress_unbind", unbind, &netif },
	{ "egress_vanishes", vanish, &netif },
};

/* $NETIF has yet to read buffers of $PEER's arena when one of the two stops. */
static void in_flight(long index)
{
	const struct stop *stop = &stops[index];
	struct counters *before;
	struct path *path;

	open_env((struct env){ .flags_on = SHARE_CARDS });
	path = open_path(PATH_OTHER_PORT);
	path_into_sink(path);
	before = counters_read(&netif);
	model_set(model_of(&netif), MODEL_TX_STALL, true);
	path_flood(path, (struct model_source){ .count = 100, .len = 1000 });
	WAIT_EQ(moved(before, "tx_xdp_retained"), 100);

	stop->run(stop->port);
	model_set(model_of(&netif), MODEL_TX_STALL, false);
	if (stop->port == &peer) {
		path_check_sink(before, 100);
		return;
	}
	WAIT_FOR(drop(path, LAPS) == LAPS);
	if (stop->run != take_down)
		CHECK_EQ(arena_mappings(), queues_get(&peer));
}

int main(int argc, char **argv)
{
	ktap_add(forwards, PATH_XDP_TX, "forwards_xdp_tx");
	ktap_add(forwards, PATH_SAME_PORT, "forwards_same_port");
	ktap_add(forwards, PATH_OTHER_PORT, "forwards_other_port");
	ktap_add(sharing, 0, "sharing");
	ktap_add(flag, 0, "flag");
	ktap_add(passes, 0, "passes_without_program");
	ktap_add(passes, 1, "passes_all");
	ktap_add(passes, 8, "passes_one_in_8");
	ktap_add(slow_reader, false, "slow_reader");
	ktap_add(slow_reader, true, "slow_reader_whole_pages");
	ktap_add(backlog, false, "backlog");
	ktap_add(backlog, true, "backlog_whole_pages");
	ktap_add(every_verdict, ETH_DATA_LEN, "every_verdict");
	ktap_add(every_verdict, JUMBO_MTU, "every_verdict_jumbo");
	ktap_add(long_ring, 0, "long_ring");
	ktap_add(ring_sizes, 0, "ring_sizes");
	for (unsigned int i = 0; i < ARRAY_SIZE(stops); i++)
		ktap_add(in_flight, i, "in_flight_%s", stops[i].name);
	ktap_add(no_memory, 0, "no_memory");
	return ktap_run(argc, argv);
}
