// SPDX-License-Identifier: GPL-2.0
/* Allocations and mappings that fail while frames are being handled. */
#include "faults.h"

#define FAILURES	60
#define SWIOTLB		"/sys/kernel/debug/swiotlb/io_tlb_"
#define SWIOTLB_SLOT	2048
#define RING_MAX	4096

/* Such frames take their pages with them, and make skbs of both kinds. */
#define UP_THE_STACK	BIT(WAY_PASS)
#define FOREIGN_TX	(BIT(WAY_OTHER_PORT) | BIT(WAY_VETH))

static const struct hot_fault {
	const char *name;
	enum fault fault;
	unsigned int ways;
	const char *flags_off;
	const char *counter;	/* which must show the failures */
} hot_faults[] = {
	{ "skb", FAULT_SLAB, UP_THE_STACK, NULL, "rx_no_skb" },
	{ "page", FAULT_PAGE, UP_THE_STACK, NULL, "rx_no_page" },
	{ "pool", FAULT_POOL, ALL_WAYS, NULL, "rx_no_page" },
	{ "rx_map", FAULT_DMA_MAP, UP_THE_STACK, NULL, "rx_no_page" },
	{ "tx_map", FAULT_DMA_MAP, FOREIGN_TX, "dma-sg dma-direct",
	  "tx_xdp_map_failed" },
	{ "tx_sg", FAULT_DMA_SG, FOREIGN_TX, "dma-direct", "tx_xdp_single" },
	{ "tx_sg_and_map", FAULT_DMA_SG | FAULT_DMA_MAP, FOREIGN_TX,
	  "dma-direct", "tx_xdp_map_failed" },
};

static void start_jumbo_traffic(unsigned int ways)
{
	start_traffic(FRAGS_PROGRAM);
	traffic_ways(ways, 3);
	traffic.side[0].source.len_max = 2 * RX_BUFFER + 1000;
	traffic_start(&traffic.side[0]);
}

static void hot_fault(long index)
{
	const struct hot_fault *hot = &hot_faults[index];
	struct counters *before;
	struct endpoint *hoard;

	ENV(.model = true, .mtu = JUMBO_MTU, .ring = 128,
	    .flags_off = hot->flags_off);
	inject_select(hot->fault);
	start_jumbo_traffic(hot->ways);
	before = counters_read(&netif);
	/* A socket that is never read keeps its pages: the pool needs more. */
	hoard = wire_listener(&netif);

	context("some calls fail");
	inject_percent(30);
	WAIT_FOR(inject_count() >= FAILURES);
	context("all calls fail");
	inject_percent(100);
	WAIT_FOR(inject_count() >= 2 * FAILURES &&
		 moved(before, "%s", hot->counter));
	inject_percent(0);

	context("recovering");
	undo_now(hoard);
	finish_traffic();
}

static bool stands_still(const struct side *side)
{
	struct model_counters now = model_counters(side->model);

	return now.rx_no_desc || now.rx_waiting;
}

/* A ring with no buffer raises no interrupt, so the driver has to retry. */
static void empty_ring(long unused)
{
	struct counters *before;
	struct endpoint *hoard;

	ENV(.model = true, .ring = 64, .queues = 1);
	inject_select(FAULT_POOL);
	start_traffic(NO_PROGRAM);
	before = counters_read(&netif);
	tunable_set(&netif, ETHTOOL_RX_COPYBREAK, 0);
	/* Otherwise the queue can live on the buffers that the stack frees. */
	hoard = wire_listener(&netif);

	inject_percent(100);
	WAIT_FOR(moved(before, "rx_no_page") && stands_still(&traffic.side[0]));
	before = counters_read(&netif);
	sleep_ms(500);
	/* The watchdog alone would cause a try every two seconds. */
	CHECK(moved(before, "rx_no_page") >= 10);
	inject_percent(0);
	undo_now(hoard);
	finish_traffic();
}

/* The stack's own frames: the stock driver drops those that it cannot map. */
static void skb_map(long unused)
{
	struct side *side = &traffic.side[0];
	struct counters *before;
	__u64 queued;

	ENV(.model = true, .flags_off = "dma-direct");
	inject_select(FAULT_DMA_MAP);
	start_traffic(NO_PROGRAM);
	before = counters_read(&netif);

	inject_percent(100);
	traffic_send(side->sender, 8, FRAME_MIN);
	CHECK_EQ(moved(before, "tx_copybreak"), 8);
	queued = model_counters(side->model).tx_queued;
	traffic_send(side->sender, 8, ETH_FRAME_LEN);
	CHECK_EQ(model_counters(side->model).tx_queued, queued);
	inject_percent(0);

	traffic.sent = queued;
	traffic_send(side->sender, 8, ETH_FRAME_LEN);
	CHECK_EQ(model_counters(side->model).tx_queued, queued + 8);
	finish_traffic();
}

/* A frame that leaves a socket's memory needs an skb or a page of its own. */
static void zero_copy(long fault)
{
	struct side *side = &traffic.side[0];

	ENV(.model = true, .queues = 1);
	inject_select(fault);
	start_traffic(PLAIN_PROGRAM);
	must_succeed(traffic_try_socket(side, (struct xsk_options){}), "bind");
	traffic_ways(BIT(WAY_PASS) | BIT(WAY_TX) | BIT(WAY_OTHER_PORT), 1);
	/* XDP_TX then fails without a Tx ring having refused anything. */
	if (fault & FAULT_PAGE)
		account_inexact();

	inject_percent(50);
	WAIT_FOR(inject_count() >= FAILURES);
	inject_percent(0);
	finish_traffic();
}

/* The queue cannot have an arena, and does without until it is next set up. */
static void no_arena(long fault)
{
	struct counters *before;

	ENV(.model = true, .queues = 1);
	if (dma_mode_of(&netif) != DMA_IOMMU)
		skip("needs an IOMMU that translates");
	port_set_up(&netif, false);
	inject_select(fault);
	inject_nth(1);
	port_set_up(&netif, true);
	CHECK(inject_nth_end());
	env_settle();

	start_traffic(PLAIN_PROGRAM);
	before = counters_read(&netif);
	let_flow(600);
	CHECK_GE(moved(before, "rx_no_huge"), 1);
	CHECK_EQ(moved(before, "rx_huge"), 0);
	rings_set(&netif, 1024, 512);
	WAIT_FOR(moved(before, "rx_huge"));
	finish_traffic();
}

/* Mappings for the egress fail, or the pages that fill in for an arena. */
static void router(long fault)
{
	struct counters *before;
	struct endpoint *hoard;

	ENV(.model = true, .queues = 1);
	inject_select(fault);
	start_router_traffic();
	before = counters_read(&netif);
	flag_set(&netif, "dma-retain", fault == FAULT_POOL);
	traffic_ways(fault == FAULT_POOL ? BIT(WAY_PASS) | BIT(WAY_OTHER_PORT) :
					   BIT(WAY_OTHER_PORT), 2);
	/* A socket that is never read uses up the arena. */
	hoard = wire_listener(&netif);

	inject_percent(50);
	WAIT_FOR(inject_count() >= FAILURES);
	if (fault != FAULT_POOL)
		WAIT_FOR(moved(before, "tx_xdp_map_failed"));
	inject_percent(0);
	undo_now(hoard);
	finish_traffic();
}

static void resize_rings(unsigned int size)
{
	for_each_side() {
		port_set_up(side->port, false);
		rings_set(side->port, size, size);
	}
	for_each_side()
		port_set_up(side->port, true);
}

/* Each Rx page holds its bounce slots, so long rings use them all up. */
static void full_swiotlb(long unused)
{
	struct counters *before[PORTS];

	ENV(.model = true, .queues = 1);
	if (dma_mode_of(&netif) != DMA_BOUNCE ||
	    file_number(SWIOTLB "nslabs") * SWIOTLB_SLOT >
	    PORTS * RING_MAX * getpagesize() * 3 / 4)
		skip("needs swiotlb=8192,force or less");
	start_traffic(PLAIN_PROGRAM);
	for (int i = 0; i < PORTS; i++)
		before[i] = counters_read(traffic.side[i].port);

	resize_rings(RING_MAX);
	traffic_ways(FOREIGN_TX | BIT(WAY_TX) | BIT(WAY_PASS), 3);
	WAIT_FOR(moved(before[1], "rx_no_page") &&
		 moved(before[0], "tx_xdp_map_failed") +
		 moved(before[1], "tx_xdp_map_failed") >= FAILURES);
	resize_rings(512);
	finish_traffic();
	WAIT_FOR(!file_number(SWIOTLB "used"));
}

void add_hot_path_cases(void)
{
	for (int i = 0; i < ARRAY_SIZE(hot_faults); i++)
		ktap_add(hot_fault, i, "hot_%s", hot_faults[i].name);
	ktap_add(empty_ring, 0, "hot_empty_ring");
	ktap_add(skb_map, 0, "hot_skb_map");
	ktap_add(zero_copy, FAULT_SLAB, "hot_zero_copy_skb");
	ktap_add(zero_copy, FAULT_PAGE, "hot_zero_copy_page");
	ktap_add(zero_copy, FAULT_DMA_MAP | FAULT_DMA_SG, "hot_zero_copy_map");
	ktap_add(no_arena, FAULT_ARENA, "hot_arena_page");
	ktap_add(no_arena, FAULT_DMA_MAP, "hot_arena_map");
	ktap_add(router, FAULT_POOL, "hot_router_pool");
	ktap_add(router, FAULT_DMA_MAP | FAULT_DMA_SG, "hot_router_map");
	ktap_add(full_swiotlb, 0, "swiotlb_full");
}
