// SPDX-License-Identifier: GPL-2.0
/*
 * Every source of an Rx buffer against every fate of a frame. A case is one
 * source. Its frames arrive intact or are counted, and afterwards each page is
 * back with the page allocator, and was unmapped first.
 *
 * usage: ownership [fate=N] [glob...]
 */
#include "lib/bpf/egress.h"
#include "lib/ledger.h"
#include "lib/xsk.h"

#define FRAMES		48
#define LAG_US		500
#define FRAGS_MTU	9000
#define NO_VERDICT	17
#define NO_INTERFACE	0x7fffffff
#define RING		512

enum memory {
	POOL,
	ARENA,
	SOCKET,		/* a zero-copy socket's */
	/* What a queue falls back on when its socket gives it no buffers */
	SEND_ONLY,
	EMPTY_FILL_RING,
};

static const struct source {
	const char *name;
	enum memory memory;
	bool whole_pages, frags;
} sources[] = {
	{ "half", POOL },
	{ "page", POOL, .whole_pages = true },
	{ "page_frags", POOL, .frags = true },
	{ "huge_half", ARENA },
	{ "huge_page", ARENA, .whole_pages = true },
	{ "huge_page_frags", ARENA, .frags = true },
	{ "xsk", SOCKET },
	{ "xsk_frags", SOCKET, .frags = true },
	{ "xsk_send_only", SEND_ONLY },
	{ "xsk_send_only_frags", SEND_ONLY, .frags = true },
	{ "xsk_empty", EMPTY_FILL_RING },
};

static struct rig {
	const struct source *source;
	struct prog *prog;
	struct xsk *xsk;
	struct port *veth;
	struct egress *egress;
	int egress_fd;
	struct endpoint *sender, *anywhere;
	struct stream *stream;		/* of the present fate */
} rig;

struct outcome {
	const char *counter;		/* rx_xdp_<counter> of $NETIF */
	unsigned int arrivals;		/* of each frame */
};

#define PASSED		((struct outcome){ "pass", 1 })
#define SENT_BACK	((struct outcome){ "tx", 1 })
#define REDIRECTED	((struct outcome){ "redirect", 1 })
#define LOST(name)	((struct outcome){ name })

/* Linux 6.1 redirects a multi-buffer frame only to a cpumap or our ports. */
static bool core_refuses(void)
{
	return rig.source->frags && !netdev_family_exists();
}

static struct outcome by_core(void)
{
	return core_refuses() ? LOST("redirect_failed") : REDIRECTED;
}

static struct outcome give(__u32 verdict, struct outcome outcome)
{
	rig.prog->bss->verdict = verdict;
	return outcome;
}

static struct outcome pass(void)
{
	return give(XDP_PASS, PASSED);
}

static struct outcome drop(void)
{
	return give(XDP_DROP, LOST("drop"));
}

static struct outcome aborted(void)
{
	return give(XDP_ABORTED, LOST("aborted"));
}

static struct outcome invalid(void)
{
	return give(NO_VERDICT, LOST("invalid"));
}

static struct outcome xdp_tx(void)
{
	return give(XDP_TX, SENT_BACK);
}

static struct outcome nowhere(void)
{
	rig.prog->bss->target = TARGET_IFINDEX;
	rig.prog->bss->key = NO_INTERFACE;
	return give(XDP_REDIRECT, LOST("redirect_failed"));
}

static struct outcome own_port(void)
{
	prog_to_devmap(rig.prog, 0, &netif);
	return REDIRECTED;
}

/* The frames come back to $NETIF, whose program passes what it has edited. */
static struct outcome round_trip(const struct port *egress)
{
	prog_to_devmap(rig.prog, 0, egress);
	rig.prog->bss->edit = true;
	rig.stream->edited = true;
	return REDIRECTED;
}

static struct outcome other_port(void)
{
	return round_trip(&peer);
}

static struct outcome egress_passes(void)
{
	prog_to_devmap_program(rig.prog, 0, &netif, rig.egress_fd);
	rig.egress->verdict = XDP_PASS;
	return REDIRECTED;
}

static struct outcome egress_drops(void)
{
	egress_passes();
	rig.egress->verdict = XDP_DROP;
	return LOST("redirect");
}

/*
 * Frames get bytes at their end that a program is to cut off. Those of several
 * buffers lose one or two, and most are left with one.
 */
static int add_suffix(void)
{
	struct stream *stream = rig.stream;

	stream->suffix = rig.source->frags ? 5000 : 200;
	stream_lengths(stream, FRAME_MIN, stream->max_len - stream->suffix);
	return -stream->suffix;
}

static struct outcome egress_cuts(void)
{
	rig.egress->tail = add_suffix();
	return egress_passes();
}

/* The last entry gets the frame itself, and the other a copy. */
static struct outcome broadcast(__u32 port_entry)
{
	prog_to_devmap(rig.prog, port_entry, &netif);
	prog_to_devmap(rig.prog, !port_entry, rig.veth);
	rig.prog->bss->target = TARGET_BROADCAST;
	/* The kernel cannot copy a frame of several buffers. */
	return rig.source->frags ? LOST("redirect_failed") :
				   (struct outcome){ "redirect", 2 };
}

static struct outcome broadcast_to_veth(void)
{
	return broadcast(0);
}

static struct outcome broadcast_to_port(void)
{
	return broadcast(1);
}

static struct outcome cpumap(void)
{
	prog_to_cpumap(rig.prog, NULL);
	return REDIRECTED;
}

static struct outcome cpumap_to_port(void)
{
	prog_to_cpumap(rig.prog, &netif);
	return core_refuses() ? LOST("redirect") : REDIRECTED;
}

static struct outcome veth(void)
{
	prog_to_devmap(rig.prog, 0, rig.veth);
	return by_core();
}

static struct outcome socket_of_queue(void)
{
	enum memory memory = rig.source->memory;

	/* The queue's one socket has no Rx ring. */
	if (memory == SEND_ONLY)
		return pass();
	if (!rig.xsk)
		rig.xsk = xsk_open(&netif, (struct xsk_options){
			.copy = true,
			.frags = rig.source->frags && !core_refuses(),
		});
	prog_to_socket(rig.prog, 0, rig.xsk->endpoint.fd);
	rig.stream->to = &rig.xsk->endpoint;
	return memory == EMPTY_FILL_RING ? LOST("redirect_failed") : by_core();
}

static struct outcome bond(void)
{
	struct port *master = bond_create(port_state(&peer).mtu);

	bond_enslave(master, &peer);
	WAIT_FOR(port_is_running(master));
	env_settle();
	return round_trip(master);
}

enum twist {
	PLAIN,
	CUT,		/* by the receiving port's program */
	NO_BULK,	/* with xdp-redirect-bulk off */
	NO_RETAIN,	/* with dma-retain off */
};

static const struct fate {
	const char *name;
	struct outcome (*arrange)(void);
	enum twist twist;
} fates[] = {
	{ "pass", pass },
	{ "drop", drop },
	{ "aborted", aborted },
	{ "an invalid verdict", invalid },
	{ "XDP_TX", xdp_tx },
	{ "XDP_TX, mapped anew", xdp_tx, NO_RETAIN },
	{ "no such interface", nowhere },
	{ "own port", own_port },
	{ "own port, by the core", own_port, NO_BULK },
	{ "other port", other_port },
	{ "other port, by the core", other_port, NO_BULK },
	{ "other port, mapped anew", other_port, NO_RETAIN },
	{ "an egress program that passes", egress_passes },
	{ "an egress program that drops", egress_drops },
	{ "an egress program that cuts", egress_cuts },
	{ "the same, by the core", egress_cuts, NO_BULK },
	{ "broadcast, a copy to the port", broadcast_to_veth },
	{ "broadcast, a copy to the veth", broadcast_to_port },
	{ "cpumap", cpumap },
	{ "cpumap, then own port", cpumap_to_port },
	{ "veth", veth },
	{ "socket", socket_of_queue },
	{ "cut and passed", pass, CUT },
	{ "cut and dropped", drop, CUT },
	{ "cut, then XDP_TX", xdp_tx, CUT },
	{ "cut, then own port", own_port, CUT },
	{ "cut, then cpumap", cpumap, CUT },
	/* Last, as $PEER stays its member */
	{ "bond", bond },
};

static unsigned int only_fate;

static void open_stream(void)
{
	/* The copy of a socket's chunks fills most of a page. */
	unsigned int longer = rig.source->memory >= SOCKET ? getpagesize() :
							     RX_BUFFER + 1;

	rig.stream = stream_open(rig.sender, rig.anywhere);
	rig.stream->burst = 16;
	rig.stream->len_step = 331;
	if (rig.source->frags)
		stream_lengths(rig.stream, longer, FRAGS_MTU + ETH_HLEN);
}

static void set_twist(enum twist twist, bool on)
{
	if (twist == CUT) {
		rig.prog->bss->tail = on ? add_suffix() : 0;
	} else if (twist == NO_BULK) {
		flag_set(&netif, "xdp-redirect-bulk", !on);
	} else if (twist == NO_RETAIN) {
		flag_set(&netif, "dma-retain", !on);
		flag_set(&peer, "dma-retain", !on);
	}
}

static void send_frames(unsigned int count, unsigned int arrivals)
{
	struct stream *stream = rig.stream;
	__u64 seen = LIVE(rig.prog->bss->seen);

	stream->clones = arrivals ? arrivals - 1 : 0;
	while (stream->sent < count) {
		stream_send(stream, stream->burst);
		stream_collect(stream, stream->sent * arrivals);
		WAIT_EQ(LIVE(rig.prog->bss->seen), seen + stream->sent);
	}
	stream_drain(stream);
	CHECK_EQ(stream->received, count * arrivals);
}

/* The frames did come in the memory that the case is named for. */
static void check_source(const struct counters *before)
{
	enum memory memory = rig.source->memory;

	if (memory == POOL)
		CHECK_EQ(moved(before, "rx_huge"), 0);
	else if (memory == ARENA)
		CHECK_GE(moved(before, "rx_huge"), 1);
	else if (memory != SOCKET)
		CHECK_GE(moved(before, "rx_xsk_copied"), FRAMES);
	else if (!rig.source->frags)
		CHECK_EQ(moved(before, "rx_xsk_copied"), 0);
}

static void meet(const struct fate *fate)
{
	struct outcome outcome;
	struct counters *before;

	context("fate=%td: %s", fate - fates + 1, fate->name);
	open_stream();
	set_twist(fate->twist, true);
	outcome = fate->arrange();
	before = counters_read(&netif);
	send_frames(FRAMES, outcome.arrivals);

	WAIT_EQ(moved(before, "rx_xdp_%s", outcome.counter), FRAMES);
	check_source(before);
	/*
	 * Some kernels, such as 6.1.170, free what an egress program cuts off
	 * as ordinary pages. The ledger shows that only on those.
	 */
	if (fate->twist == NO_BULK && rig.source->frags)
		CHECK_GE(moved(before, "rx_lent"), FRAMES);
	ledger_check_frees();
	CHECK_EQ(rig.prog->bss->helper_failed, 0);

	set_twist(fate->twist, false);
	rig.prog->bss->edit = false;
	rig.egress->tail = 0;
}

/* Leaves the socket without a chunk, and the queue tired of waiting for one. */
static void empty_fill_ring(void)
{
	struct counters *before = counters_read(&netif);

	open_stream();
	socket_of_queue();
	rig.xsk->keep_chunks = true;
	stream_lengths(rig.stream, FRAME_MIN, FRAME_MIN);
	rig.stream->burst = 128;
	stream_run(rig.stream, XSK_RX_CHUNKS);
	stream_send(rig.stream, 1);
	WAIT_EQ(moved(before, "rx_xdp_redirect_failed"), 1);
}

static void open_targets(void)
{
	struct bpf_object *object = object_open("egress");
	struct port *other_end;

	if (rig.source->frags)
		object_allow_frags(object);
	rig.egress = object_load(object);
	rig.egress_fd = bpf_program__fd(object_program(object, "filter"));

	/* A veth takes XDP frames only while its other end polls. */
	rig.veth = veth_create(&other_end, port_state(&netif).mtu);
	prog_attach(other_end, XDP_PASS);
	rig.anywhere = wire_listener_anywhere();
}

static void open_source(const struct source *source)
{
	if (source->memory >= SOCKET && source->frags &&
	    !netdev_family_exists())
		skip("the kernel has no multi-buffer AF_XDP");
	LEDGER_ENV(.queues = 1, .ring = RING,
		   .mtu = source->frags ? FRAGS_MTU : 0,
		   .flags_off = source->memory == POOL ? "dma-huge" : NULL,
		   .flags_on = source->whole_pages ? "xdp-whole-pages" : NULL);
	if (source->memory == ARENA && dma_mode_of(&netif) != DMA_IOMMU)
		skip("needs an IOMMU that translates");

	rig = (struct rig){ source, prog_attach(&netif, XDP_PASS) };
	if (source->memory >= SOCKET)
		rig.xsk = xsk_open(&netif, (struct xsk_options){
			.send_only = source->memory == SEND_ONLY,
			.frags = source->frags,
		});
	env_settle();
	rig.sender = wire_sender(&peer);
}

/* A buffer that was given back twice is in the ring twice a lap later. */
static void check_ring(void)
{
	context("a lap of the ring");
	open_stream();
	pass();
	rig.stream->burst = 64;
	stream_lengths(rig.stream, 257, 320);
	send_frames(RING + 64, 1);
}

static void run_source(long index)
{
	open_source(&sources[index]);
	open_targets();
	if (rig.source->memory == EMPTY_FILL_RING)
		empty_fill_ring();
	env_tx_lag(&netif, LAG_US);
	env_tx_lag(&peer, LAG_US);

	for (unsigned int i = 0; i < ARRAY_SIZE(fates); i++)
		if (!only_fate || only_fate == i + 1)
			meet(&fates[i]);
	check_ring();
}

int main(int argc, char **argv)
{
	ktap_option(&argc, argv, "fate=", &only_fate, 1, ARRAY_SIZE(fates));
	for (unsigned int i = 0; i < ARRAY_SIZE(sources); i++)
		ktap_add(run_source, i, "%s", sources[i].name);
	return ktap_run(argc, argv);
}
