// SPDX-License-Identifier: GPL-2.0
/*
 * What Rx buffers cost: the stack that holds them, the DMA mappings, and the
 * machine's memory. Most limits are set by the stock driver, in the same boot.
 * The figures cover the whole machine, so the cases need the VM.
 */
#include <linux/membarrier.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "lib/fragment.h"
#include "lib/ledger.h"
#include "lib/meminfo.h"
#include "lib/qdisc.h"
#include "lib/unread.h"
#include "lib/xsk.h"

#define SWIOTLB		"/sys/kernel/debug/swiotlb/io_tlb_"
#define SWIOTLB_SLOT_KB	2
#define PAGE_KB		(getpagesize() / 1024)
#define MB		(1024 * 1024)

#define DEFAULT_RING	512
#define LARGE_RING	4096
#define LARGE_MTU	9000
/* Longer than rx-copybreak, so that the stack gets the buffer itself */
#define UNCOPIED	300
/* Less than a cpumap's queue */
#define ROUND		1000

/* How frames come to the stack */
enum way { WAY_PLAIN, WAY_PROGRAM, WAY_CPUMAP, WAYS };

static const char * const way_names[] = { "plain", "program", "cpumap" };

static void open_way(enum way way)
{
	struct prog *prog;

	if (way == WAY_PLAIN)
		return;
	prog = prog_attach(&netif, XDP_PASS);
	if (way == WAY_CPUMAP)
		prog_to_cpumap(prog, NULL);
}

static void feed(struct unread *sockets, unsigned int count, unsigned int len)
{
	for (unsigned int sent = 0; sent < count; sent += ROUND)
		unread_feed(sockets, (struct model_source){
			.count = MIN(ROUND, count - sent), .len = len,
		});
}

/* Send frames that no socket takes, and wait until the driver has had them. */
static void flood(unsigned int count, unsigned int len)
{
	struct model_source source = { .count = count, .len = len };
	__u64 before = port_state(&netif).stats.rx_packets;

	model_start(model_of(&netif), &source);
	WAIT_EQ(port_state(&netif).stats.rx_packets - before, count);
}

static void needs_meminfo(void)
{
	if (!meminfo_is_meaningful())
		skip("this kernel keeps freed memory");
}

#define QUIET_MS	100
#define QUIET_KB	32

/* The kernel's memory, once what was freed has come back */
static long settled_kb(void)
{
	long now = meminfo_kernel_kb(), before;
	struct waiter waiter = {};

	pages_wait_for_dying_pools();
	do {
		/* This waits for an RCU grace period. */
		syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0);
		sleep_ms(QUIET_MS);
		before = now;
		now = meminfo_kernel_kb();
	} while (labs(now - before) > QUIET_KB && keep_waiting(&waiter));
	return now;
}

/* How far the kernel's memory is above @base, once that is within @limit */
static long growth_kb(long base, long limit)
{
	struct waiter waiter = {};
	long growth;

	do {
		growth = settled_kb() - base;
	} while (growth > limit && keep_waiting(&waiter));
	return growth;
}

static void use_driver(enum driver driver)
{
	if (!netif.ifindex)
		ENV(.model = true);
	if (model_of(&netif) < 0)
		skip("needs the emulated NIC");
	env_load_driver(driver);
}

/* Both sides of rx-copybreak, of half a page and of a whole buffer */
static const struct size {
	unsigned int mtu, len;
} sizes[] = {
	{ ETH_DATA_LEN, FRAME_MIN }, { ETH_DATA_LEN, 128 },
	{ ETH_DATA_LEN, 256 }, { ETH_DATA_LEN, 257 }, { ETH_DATA_LEN, 512 },
	{ ETH_DATA_LEN, 1024 }, { ETH_DATA_LEN, 1280 },
	{ ETH_DATA_LEN, ETH_FRAME_LEN },
	{ LARGE_MTU, FRAME_MIN }, { LARGE_MTU, 257 },
	{ LARGE_MTU, ETH_FRAME_LEN }, { LARGE_MTU, 2048 },
	{ LARGE_MTU, RX_BUFFER }, { LARGE_MTU, RX_BUFFER + 1 },
	{ LARGE_MTU, 2 * RX_BUFFER + 1 }, { LARGE_MTU, LARGE_MTU + ETH_HLEN },
};

#define HOLD_OFFERED	400
#define HOLD_PERCENT	90
#define QDISC_BYTES	(MB / 2)

static unsigned int socket_holds(unsigned int len)
{
	struct unread *socket = unread_open(1, 0);
	unsigned int held;

	feed(socket, HOLD_OFFERED, len);
	held = unread_drain(socket);
	undo_now(socket);
	return held;
}

static struct port *egress;

/* Forward the source's frames to a device that needs no neighbour. */
static void open_egress(void)
{
	struct port *other_end;

	egress = veth_create(&other_end, LARGE_MTU);
	port_set_flag(egress, IFF_NOARP, true);
	port_add_address(egress, "198.19.0.1");
}

static unsigned int qdisc_has_seen(void)
{
	struct tc_stats stats = qdisc_stats(egress);

	return stats.packets + stats.drops + stats.qlen;
}

static unsigned int qdisc_holds(unsigned int len)
{
	unsigned int held;

	port_add_address(&netif, "198.18.0.1");
	file_override(1, "/proc/sys/net/ipv4/conf/%s/forwarding", netif.name);
	qdisc_add_cake(egress, QDISC_BYTES);
	flood(HOLD_OFFERED, len);
	WAIT_FOR(qdisc_has_seen() >= HOLD_OFFERED);
	held = qdisc_stats(egress).qlen;
	qdisc_delete(egress);
	return held;
}

/* Stock takes a program only at the smaller MTU. Returns the sizes done. */
static unsigned int hold_each_size(enum driver driver, enum way way,
				   unsigned int (*holds)(unsigned int len),
				   unsigned int *held)
{
	unsigned int i;

	use_driver(driver);
	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		if (way != WAY_PLAIN && sizes[i].mtu == LARGE_MTU)
			break;
		context("%u bytes at MTU %u", sizes[i].len, sizes[i].mtu);
		if (!i || sizes[i].mtu != sizes[i - 1].mtu) {
			ENV(.mtu = sizes[i].mtu);
			open_way(way);
			env_settle();
		}
		held[i] = holds(sizes[i].len);
	}
	return i;
}

static void compare_holding(enum way way,
			    unsigned int (*holds)(unsigned int len))
{
	unsigned int stock[ARRAY_SIZE(sizes)], ours[ARRAY_SIZE(sizes)];
	unsigned int count = hold_each_size(DRIVER_STOCK, way, holds, stock);

	hold_each_size(DRIVER_BULK, way, holds, ours);
	for (unsigned int i = 0; i < count; i++)
		note("%4u bytes at MTU %u: holds %3u, with stock %3u",
		     sizes[i].len, sizes[i].mtu, ours[i], stock[i]);

	for (unsigned int i = 0; i < count; i++) {
		context("%u bytes at MTU %u", sizes[i].len, sizes[i].mtu);
		/* It was the limit that stopped it. */
		CHECK(stock[i] && stock[i] < HOLD_OFFERED);
		CHECK_GE(ours[i] * 100, stock[i] * HOLD_PERCENT);
	}
}

static void holds_socket(long way)
{
	compare_holding(way, socket_holds);
}

static void holds_qdisc(long unused)
{
	ENV(.model = true);
	open_egress();
	qdisc_add_cake(egress, QDISC_BYTES);
	qdisc_delete(egress);
	compare_holding(WAY_PLAIN, qdisc_holds);
}

#define SLOW_SOCKET	(4 * MB)
#define SLOW_SHARE	8
#define PINNED_PERCENT	110

/* The memory that a full socket pins, when most of its neighbours are freed */
static long pinned_kb(enum driver driver, unsigned int len, long limit)
{
	struct model_source source = {
		.count = SLOW_SHARE * ROUND / 2, .flows = SLOW_SHARE,
		.len = len,
	};
	long base, charged, pinned;
	struct unread *socket;

	use_driver(driver);
	ENV();
	socket = unread_open(1, SLOW_SOCKET);
	base = settled_kb();
	do {
		charged = unread_charged(socket);
		unread_feed(socket, source);
	} while (unread_charged(socket) > charged);
	CHECK_GE(charged, SLOW_SOCKET * 9 / 10);

	pinned = growth_kb(base, limit);
	note("%s: %u datagrams are charged %ld kB and pin %ld kB",
	     driver == DRIVER_STOCK ? "stock" : "ours", unread_drain(socket),
	     charged / 1024, pinned);
	undo_now(socket);
	return pinned;
}

static void pins(long len)
{
	long limit;

	needs_meminfo();
	limit = pinned_kb(DRIVER_STOCK, len, LONG_MAX) * PINNED_PERCENT / 100;
	CHECK_LE(pinned_kb(DRIVER_BULK, len, limit), limit);
}

/* What is mapped for DMA, where that takes an IOMMU entry or a bounce buffer */
static long mapped_kb(void)
{
	if (dma_mode_of(&netif) == DMA_BOUNCE)
		return file_number(SWIOTLB "used") * SWIOTLB_SLOT_KB;
	return pages_traced().iommu_bytes / 1024;
}

static long pooled_kb(void)
{
	return pages_traced().pages_held * PAGE_KB;
}

static void check_both_ports_work(void)
{
	stream_run(stream_open(wire_sender(&netif), wire_listener(&peer)), 64);
	stream_run(stream_open(wire_sender(&peer), wire_listener(&netif)), 64);
}

static void link_down(void)
{
	port_set_up(&netif, false);
	port_set_up(&netif, true);
}

/* A queue gets new arenas some time after its interrupt has changed node. */
static void restart_on_node_0(void)
{
	cpu_pin_interrupts(&netif, cpu_of_node(0));
	link_down();
	env_settle();
}

#define MANY_SOCKETS	50
#define MANY_FRAMES	20000

/*
 * One queue takes all frames. Besides its ring it may keep a ring's worth of
 * pages that the stack has, and as many spare ones.
 */
static void mappings_bounded(long way)
{
	long limit = 2 * DEFAULT_RING * PAGE_KB, mapped, pooled;
	struct unread *sockets;

	LEDGER_ENV();
	restart_on_node_0();
	open_way(way);
	sockets = unread_open(MANY_SOCKETS, 4 * MB);
	mapped = mapped_kb();
	pooled = pooled_kb();
	feed(sockets, MANY_FRAMES, UNCOPIED);
	mapped = mapped_kb() - mapped;
	pooled = pooled_kb() - pooled;
	note("sockets hold %ld kB; mappings grew by %ld kB, pools by %ld kB",
	     unread_charged(sockets) / 1024, mapped, pooled);

	CHECK_LE(mapped, limit);
	CHECK_LE(pooled, limit);
	check_both_ports_work();
	CHECK_EQ(unread_drain(sockets), MANY_FRAMES);
}

static void ring_sizes(void)
{
	rings_set(&netif, 2 * DEFAULT_RING, DEFAULT_RING);
}

static void unbind(void)
{
	driver_unbind(&netif);
}

static const struct stop {
	const char *name;
	void (*run)(void);
} stops[] = {
	{ "link_down", link_down },
	{ "ring_sizes", ring_sizes },
	{ "unbind", unbind },
};

/* Data that nobody reads keeps neither a pool nor a mapping, and survives. */
static void unread_across(long index)
{
	struct model_source source = {
		.count = DEFAULT_RING + 100, .len_max = ETH_FRAME_LEN,
		.sizes = MODEL_SIZES_MIXED,
	};
	struct unread *socket;
	long while_down;

	ENV(.model = true);
	env_check_leaks();
	while_down = mapped_kb();
	ENV(.ring = DEFAULT_RING);
	socket = unread_open(1, 16 * MB);
	for (enum way way = 0; way < WAYS; way++) {
		open_way(way);
		unread_feed(socket, source);
	}

	stops[index].run();
	pages_wait_for_dying_pools();
	port_set_up(&peer, false);
	if (stops[index].run != unbind)
		port_set_up(&netif, false);
	pages_wait_for_nothing();
	if (dma_mode_of(&peer) == DMA_BOUNCE)
		WAIT_FOR(mapped_kb() <= while_down);
	CHECK_EQ(unread_drain(socket), WAYS * source.count);
}

#define BURST_FRAMES	(3 * LARGE_RING)
#define RETURN_MS	10000
/* Slab caches and the IOMMU's tables keep a little. */
#define KEPT_KB		2048
#define KEPT_POOLED_KB	1024

struct usage {
	long kernel_kb, pooled_kb;
};

static struct usage usage_above(struct usage base)
{
	return (struct usage){
		meminfo_is_meaningful() ? meminfo_kernel_kb() - base.kernel_kb :
					  0,
		pooled_kb() - base.pooled_kb,
	};
}

static struct usage usage_at_rest(void)
{
	return (struct usage){
		meminfo_is_meaningful() ? settled_kb() : 0, pooled_kb(),
	};
}

/* No frame arrives meanwhile. */
static void check_returned(struct usage base, struct usage peak)
{
	__u64 start = now_ms(), waited;
	struct usage left;

	do {
		sleep_ms(QUIET_MS);
		waited = now_ms() - start;
		left = usage_above(base);
	} while ((left.kernel_kb > KEPT_KB ||
		  left.pooled_kb > KEPT_POOLED_KB) && waited < RETURN_MS);

	note("took %ld kB, %ld in pools; after %llu ms %ld kB, %ld in pools",
	     peak.kernel_kb, peak.pooled_kb, waited, left.kernel_kb,
	     left.pooled_kb);
	if (meminfo_is_meaningful())
		CHECK_GE(peak.kernel_kb, 4 * KEPT_KB);
	CHECK_LE(left.kernel_kb, KEPT_KB);
	CHECK_LE(left.pooled_kb, KEPT_POOLED_KB);
}

/* The core copies a chunk into a page before it looks at the target. */
static void refused_chunks(long unused)
{
	struct counters *before;
	struct usage base;
	struct prog *prog;

	needs_meminfo();
	LEDGER_ENV(.queues = 1);
	prog = prog_attach(&netif, XDP_REDIRECT);
	prog->bss->target = TARGET_IFINDEX;
	prog->bss->key = INT_MAX;
	xsk_open(&netif, (struct xsk_options){});
	env_settle();
	base = usage_at_rest();
	before = counters_read(&netif);
	flood(BURST_FRAMES, FRAME_MIN);
	CHECK_GE(moved(before, "rx_xdp_redirect_failed"), BURST_FRAMES);
	CHECK_EQ(moved(before, "rx_xsk_copied"), 0);
	CHECK_LE(usage_above(base).kernel_kb, KEPT_KB);
}

static void burst_into_socket(long way)
{
	struct usage base, peak;
	struct unread *socket;

	LEDGER_ENV(.queues = 1, .ring = LARGE_RING);
	open_way(way);
	socket = unread_open(1, 64 * MB);
	base = usage_at_rest();
	feed(socket, BURST_FRAMES, UNCOPIED);
	peak = usage_above(base);
	CHECK_GE(unread_charged(socket), BURST_FRAMES * UNCOPIED);
	undo_now(socket);

	/*
	 * The pages that filled in for the arenas are in the ring, and only
	 * a frame takes a buffer back from the card.
	 */
	if (dma_mode_of(&netif) == DMA_IOMMU) {
		struct usage with_ring = base;

		with_ring.kernel_kb += LARGE_RING * PAGE_KB / 2;
		with_ring.pooled_kb += LARGE_RING * PAGE_KB / 2;
		check_returned(with_ring, peak);
		flood(LARGE_RING + DEFAULT_RING, FRAME_MIN);
	}
	check_returned(base, peak);
}

static void burst_into_stalled_ring(long unused)
{
	struct counters *before;
	struct usage base, peak;

	/* Arenas or spare halves would hold the whole burst. */
	LEDGER_ENV(.queues = 1, .ring = LARGE_RING, .flags_off = "dma-huge",
		   .flags_on = "xdp-whole-pages");
	prog_attach(&netif, XDP_TX);
	model_set(model_of(&netif), MODEL_WIRE, MODEL_WIRE_SINK);
	before = counters_read(&netif);
	base = usage_at_rest();

	model_set(model_of(&netif), MODEL_TX_STALL, true);
	flood(LARGE_RING, ETH_FRAME_LEN);
	peak = usage_above(base);
	model_set(model_of(&netif), MODEL_TX_STALL, false);
	CHECK_GE(queued_moved(before), LARGE_RING * 3 / 4);
	wait_xdp_tx_idle(before);
	check_returned(base, peak);
}

#define PORT_PERCENT	125
#define FLOWS		64

static const unsigned int port_rings[] = { DEFAULT_RING, 640, LARGE_RING };

struct footprint {
	long idle_kb, filled_in_kb, used_kb;
};

/* Into every queue, until the program has seen the frames */
static void spread(const struct prog *prog, unsigned int count)
{
	__u64 seen = LIVE(prog->bss->seen);

	model_start(model_of(&netif), &(struct model_source){
		.count = count, .len = UNCOPIED, .flows = FLOWS,
	});
	WAIT_EQ(LIVE(prog->bss->seen), seen + count);
}

/* Drops, a backlog in the Tx rings, and sockets that fill up and are closed */
static void use_port(struct prog *prog, unsigned int ring)
{
	unsigned int lap = queues_get(&netif) * ring;
	struct unread *sockets;

	rss_hash_udp_ports(&netif);
	model_set(model_of(&netif), MODEL_WIRE, MODEL_WIRE_SINK);
	prog->bss->verdict = XDP_DROP;
	spread(prog, lap);

	prog->bss->verdict = XDP_TX;
	model_set(model_of(&netif), MODEL_PAUSED, true);
	spread(prog, lap);
	model_set(model_of(&netif), MODEL_PAUSED, false);
	WAIT_FOR(!model_of_counters(&netif).tx_waiting);

	prog->bss->verdict = XDP_PASS;
	sockets = unread_open(FLOWS, 16 * MB);
	feed(sockets, lap + 2 * ROUND, UNCOPIED);
	undo_now(sockets);
}

/* From no driver to a port that is up, and then to one that has been used */
static struct footprint footprint(unsigned int ring, struct footprint limit)
{
	struct prog *prog = prog_load(PROG_PLAIN, XDP_DROP);
	struct waiter waiter = {};
	struct footprint own;
	long base;

	driver_unbind(&netif);
	base = settled_kb();
	ENV(.ring = ring);
	own.idle_kb = growth_kb(base, limit.idle_kb);

	xdp_attach(&netif, prog->fd);
	env_settle();
	use_port(prog, ring);
	own.filled_in_kb = growth_kb(base, limit.filled_in_kb);

	/* The laps count once a trim has seen the sockets' buffers back. */
	prog->bss->verdict = XDP_DROP;
	do {
		spread(prog, queues_get(&netif) * ring);
		own.used_kb = settled_kb() - base;
	} while (own.used_kb > limit.used_kb && keep_waiting(&waiter));
	return own;
}

/* The other port and the Tx side need some of it too. */
static void needs_swiotlb_for(unsigned int ring)
{
	long rings_kb = queues_get(&netif) * ring * PAGE_KB;

	if (dma_mode_of(&netif) == DMA_BOUNCE &&
	    file_number(SWIOTLB "nslabs") * SWIOTLB_SLOT_KB < rings_kb * 3 / 2)
		skip("the swiotlb is too small for rings of %u", ring);
}

/*
 * Buffers that filled in are the card's while they are armed. So a queue that
 * falls silent keeps up to a ring of them, until another lap of frames comes.
 */
static void port_memory(long ring)
{
	struct footprint stock, ours, limit = { LONG_MAX, LONG_MAX, LONG_MAX };

	needs_meminfo();
	use_driver(DRIVER_STOCK);
	ENV();
	needs_swiotlb_for(ring);
	stock = footprint(ring, limit);
	limit.idle_kb = stock.idle_kb * PORT_PERCENT / 100;
	limit.used_kb = stock.used_kb * PORT_PERCENT / 100;
	limit.filled_in_kb = limit.idle_kb +
			     queues_get(&netif) * ring * PAGE_KB / 2;

	use_driver(DRIVER_BULK);
	ENV();
	ours = footprint(ring, limit);
	note("%u of %d CPUs: idle %ld kB, used %ld kB; stock %ld and %ld kB",
	     cpus_online(), libbpf_num_possible_cpus(), ours.idle_kb,
	     ours.used_kb, stock.idle_kb, stock.used_kb);
	CHECK_LE(ours.idle_kb, limit.idle_kb);
	CHECK_LE(ours.filled_in_kb, limit.filled_in_kb);
	CHECK_LE(ours.used_kb, limit.used_kb);
}

/* From no driver to an idle port with the longest Tx rings */
static long long_tx_rings_kb(enum driver driver, long limit)
{
	long base;

	use_driver(driver);
	ENV();
	driver_unbind(&netif);
	base = settled_kb();
	ENV();
	rings_set(&netif, DEFAULT_RING, rings_get(&netif).tx_max_pending);
	return growth_kb(base, limit);
}

/* Only a program calls for XDP rings of that length, and it gets them. */
static void long_tx_rings(long unused)
{
	long stock, ours, limit, base;
	struct counters *before;
	unsigned int frames;
	struct prog *prog;

	needs_meminfo();
	stock = long_tx_rings_kb(DRIVER_STOCK, LONG_MAX);
	limit = stock * PORT_PERCENT / 100;
	ours = long_tx_rings_kb(DRIVER_BULK, limit);
	note("idle %ld kB; stock %ld kB", ours, stock);
	CHECK_LE(ours, limit);

	prog = prog_load(PROG_PLAIN, XDP_TX);
	base = settled_kb();
	xdp_attach(&netif, prog->fd);
	frames = rings_get(&netif).tx_pending * 3 / 4;
	before = counters_read(&netif);
	model_set(model_of(&netif), MODEL_WIRE, MODEL_WIRE_SINK);
	model_set(model_of(&netif), MODEL_PAUSED, true);
	flood(frames, FRAME_MIN);
	CHECK_EQ(moved(before, "rx_xdp_tx"), frames);
	model_set(model_of(&netif), MODEL_PAUSED, false);
	wait_xdp_tx_idle(before);

	xdp_detach(&netif);
	CHECK_LE(growth_kb(base, KEPT_KB), KEPT_KB);
}

/* $NETIF has one queue, whose program sends all frames to $PEER. */
static struct prog *open_router(unsigned int ring, const char *flags_on)
{
	struct prog *prog;

	LEDGER_ENV(.queues = 1, .ring = ring, .flags_on = flags_on);
	prog = prog_attach(&netif, XDP_DROP);
	prog_to_devmap(prog, 0, &peer);
	model_set(model_of(&peer), MODEL_WIRE, MODEL_WIRE_SINK);
	return prog;
}

static void offer(struct prog *prog, __u32 verdict, unsigned int count)
{
	prog->bss->verdict = verdict;
	spread(prog, count);
}

static void resume_egress(unsigned int frames)
{
	CHECK_EQ(model_of_counters(&peer).tx_waiting, frames);
	model_set(model_of(&peer), MODEL_PAUSED, false);
	WAIT_EQ(model_of_counters(&peer).sink_good, frames);
}

#define SWINGS		5
/* What a page_pool takes at once */
#define POOL_BATCH	64
#define ARENA_PAGES	512

static void check_pinned(long base, long limit)
{
	struct waiter waiter = {};

	while (ledger_pages() - base > limit && keep_waiting(&waiter))
		;
	note("Rx memory grew by %ld pages", ledger_pages() - base);
	CHECK_LE(ledger_pages() - base, limit);
}

/* Traffic swings between dropped and passed, and a few frames wait to leave. */
static void paused_egress(long each_swing)
{
	struct prog *prog = open_router(LARGE_RING, "dma-share-cards");
	long base = ledger_pages();

	model_set(model_of(&peer), MODEL_PAUSED, true);
	for (int i = 0; i < SWINGS; i++) {
		offer(prog, XDP_DROP, 3 * LARGE_RING);
		offer(prog, XDP_REDIRECT, each_swing);
		offer(prog, XDP_PASS, LARGE_RING);
	}
	check_pinned(base, SWINGS * each_swing + 2 * POOL_BATCH);
	resume_egress(SWINGS * each_swing);
}

/* A frame may keep the arena that it lies in, but not its queue's others. */
static void paused_egress_across_changes(long unused)
{
	struct prog *prog = open_router(LARGE_RING, "dma-share-cards");
	long base = ledger_pages();

	model_set(model_of(&peer), MODEL_PAUSED, true);
	for (int i = 1; i <= SWINGS; i++) {
		offer(prog, XDP_REDIRECT, 1);
		rings_set(&netif, LARGE_RING - 8 * i, LARGE_RING);
	}
	check_pinned(base, SWINGS * ARENA_PAGES + 2 * POOL_BATCH);
	model_set(model_of(&peer), MODEL_PAUSED, false);
	WAIT_EQ(model_of_counters(&peer).sink_good, SWINGS);
	check_pinned(base, 2 * POOL_BATCH);
}

#define BACKLOG		240
/* The ring and the card's packet buffer have room for these together. */
#define BURST		800

static void check_burst_fits(struct prog *prog)
{
	__u64 seen = LIVE(prog->bss->seen);
	struct model_counters model;

	prog->bss->verdict = XDP_DROP;
	model_start(model_of(&netif), &(struct model_source){
		.count = BURST, .len = ETH_FRAME_LEN, .pace = MODEL_PACE_TIMED,
		.burst = BURST, .interval_us = 1000,
	});
	CHECK(model_wait(model_of(&netif), max_wait_ms()));
	model = model_of_counters(&netif);
	CHECK_EQ(model.rx_missed + model.rx_no_desc, 0);
	WAIT_EQ(LIVE(prog->bss->seen), seen + BURST);
}

/* Frames that wait at the egress leave the Rx ring as long as it was. */
static void burst_behind_backlog(long whole_pages)
{
	struct prog *prog = open_router(DEFAULT_RING, whole_pages ?
					"xdp-whole-pages" : NULL);

	context("an idle ring");
	check_burst_fits(prog);

	context("a slow egress port");
	env_tx_lag(&peer, 3000);
	for (int i = 1; i <= 6; i++) {
		offer(prog, XDP_REDIRECT, BACKLOG);
		check_burst_fits(prog);
		WAIT_EQ(model_of_counters(&peer).sink_good, i * BACKLOG);
	}

	context("a paused egress port");
	model_clear(model_of(&peer));
	model_set(model_of(&peer), MODEL_PAUSED, true);
	offer(prog, XDP_REDIRECT, BACKLOG);
	check_burst_fits(prog);
	resume_egress(BACKLOG);
}

#define HUGE_RING	8192

static bool lap_is_in_arenas(const struct prog *prog, unsigned int lap)
{
	struct counters *before = counters_read(&netif);

	spread(prog, lap);
	return moved(before, "rx_huge") >= lap * 9 / 10;
}

/* A socket refuses a frame that lies in the kernel's emergency reserves. */
static void short_of_memory(long unused)
{
	unsigned int ring, lap, drained = 0;
	struct unread *sockets;
	struct prog *prog;

	ENV(.model = true);
	ring = MIN(HUGE_RING, rings_get(&netif).rx_max_pending);
	ENV(.queues = 4, .ring = ring);
	lap = queues_get(&netif) * ring;
	rss_hash_udp_ports(&netif);
	sockets = unread_open(FLOWS, MB);
	prog = prog_attach(&netif, XDP_DROP);
	WAIT_FOR(lap_is_in_arenas(prog, lap) ||
		 dma_mode_of(&netif) != DMA_IOMMU);

	fill_memory();
	prog->bss->verdict = XDP_PASS;
	/* The second lap is in the buffers that the first was refilled with. */
	for (unsigned int sent = 0; sent < 2 * lap; sent += ROUND) {
		feed(sockets, ROUND, UNCOPIED);
		WAIT_EQ(drained += unread_drain(sockets), sent + ROUND);
	}
}

#define NUMA_LAPS	3
#define MOVED_PERCENT	90

static const struct traffic {
	const char *name;
	int verdict;		/* -1 without a program */
	unsigned int len;
	bool arenas;
} traffics[] = {
	{ "stack_copied", -1, FRAME_MIN },
	{ "stack", -1, UNCOPIED },
	{ "xdp_drop", XDP_DROP, FRAME_MIN },
	{ "xdp_tx", XDP_TX, FRAME_MIN },
	{ "arenas", XDP_TX, FRAME_MIN, true },
};

static void receive_on(int node, unsigned int len)
{
	cpu_pin_interrupts(&netif, cpu_of_node(node));
	/* An interrupt moves when it next fires. */
	env_settle();
	model_set(model_of(&netif), MODEL_WIRE, MODEL_WIRE_SINK);
	flood(NUMA_LAPS * LARGE_RING, len);
	model_restore(model_of(&netif));
}

/* One node must get back the ring's memory, and the other give it. */
static void check_move(int from, int to, const struct traffic *traffic)
{
	long ring_kb = LARGE_RING * PAGE_KB / (traffic->arenas ? 1 : 2);
	long want = ring_kb * MOVED_PERCENT / 100;
	long free_from = meminfo_node_free_kb(from), freed;
	long free_to = meminfo_node_free_kb(to), taken;
	struct waiter waiter = {};

	receive_on(to, traffic->len);
	do {
		freed = meminfo_node_free_kb(from) - free_from;
		taken = free_to - meminfo_node_free_kb(to);
	} while ((freed < want || taken < want) && keep_waiting(&waiter));
	note("node %d got back %ld kB, and node %d gave %ld kB", from, freed,
	     to, taken);
	CHECK_GE(freed, want);
	CHECK_GE(taken, want);
}

static void follows_node(long index)
{
	const struct traffic *traffic = &traffics[index];

	cpu_of_node(1);
	cpu_pin(cpu_of_node(0));
	LEDGER_ENV(.queues = 1, .ring = LARGE_RING,
		   .flags_off = traffic->arenas ? NULL : "dma-huge");
	restart_on_node_0();
	if (traffic->verdict >= 0)
		prog_attach(&netif, traffic->verdict);
	receive_on(0, traffic->len);
	settled_kb();
	check_move(0, 1, traffic);
	check_move(1, 0, traffic);
}

int main(int argc, char **argv)
{
	ktap_add(holds_socket, WAY_PLAIN, "holds_socket");
	ktap_add(holds_socket, WAY_PROGRAM, "holds_socket_under_program");
	ktap_add(holds_qdisc, 0, "holds_qdisc");
	ktap_add(pins, FRAME_MIN, "pins_copied");
	ktap_add(pins, UNCOPIED, "pins_uncopied");
	for (enum way way = 0; way < WAYS; way++)
		ktap_add(mappings_bounded, way, "mappings_%s", way_names[way]);
	for (unsigned int i = 0; i < ARRAY_SIZE(stops); i++)
		ktap_add(unread_across, i, "unread_%s", stops[i].name);
	for (unsigned int i = 0; i < ARRAY_SIZE(port_rings); i++)
		ktap_add(port_memory, port_rings[i], "port_memory_%u",
			 port_rings[i]);
	ktap_add(long_tx_rings, 0, "long_tx_rings");
	ktap_add(paused_egress, 1, "paused_egress_5_frames");
	ktap_add(paused_egress, 80, "paused_egress_400_frames");
	ktap_add(paused_egress_across_changes, 0, "paused_egress_changes");
	ktap_add(burst_behind_backlog, false, "backlog");
	ktap_add(burst_behind_backlog, true, "backlog_whole_pages");
	for (enum way way = 0; way < WAY_CPUMAP; way++)
		ktap_add(burst_into_socket, way, "burst_%s", way_names[way]);
	ktap_add(refused_chunks, 0, "refused_chunks");
	ktap_add(burst_into_stalled_ring, 0, "burst_xdp_tx");
	for (unsigned int i = 0; i < ARRAY_SIZE(traffics); i++)
		ktap_add(follows_node, i, "numa_%s", traffics[i].name);
	ktap_add(short_of_memory, 0, "short_of_memory");
	return ktap_run(argc, argv);
}
