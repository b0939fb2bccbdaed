// SPDX-License-Identifier: GPL-2.0
/* Debian's build of DPDK's ixgbe driver, under a run-to-completion loop. */
#include <sched.h>
#include <stdio.h>

#include <ethdev_driver.h>
#include <rte_malloc.h>
#include <rte_string_fns.h>

#include <ixgbe_ethdev.h>
#include <ixgbe_rxtx.h>

#include "runner.h"
#include "work.h"

/* As in testpmd. The vector routine takes no more than this burst. */
#define BURST		32
#define MBUFS		4096
#define MBUF_CACHE	250
#define HEAP		"bench"

/* With no devices, files or sockets. */
#define EAL_OPTIONS \
	"run-dpdk --lcores=0@%d --no-pci --no-huge -m16 --no-shconf " \
	"--no-telemetry --log-level=error"

static struct rte_eth_dev *in, *out;
static struct rte_mempool *pool;
static struct bench *bench;

static void must(int status, const char *what)
{
	if (status < 0)
		errx(1, "DPDK: %s failed with %d", what, status);
}

static inline struct headers *headers_of(struct rte_mbuf *mbuf)
{
	return rte_pktmbuf_mtod(mbuf, struct headers *);
}

/* The cheapest way, which only holds for single, unshared buffers. */
static __rte_always_inline void drop(struct rte_mbuf **mbufs, unsigned int n)
{
	rte_mempool_put_bulk(pool, (void **)mbufs, n);
}

static __rte_always_inline void forward(struct rte_mbuf **mbufs, unsigned int n)
{
	if (out->tx_pkt_burst(out->data->tx_queues[0], mbufs, n) != n)
		errx(1, "DPDK: the Tx ring is full");
}

static __rte_always_inline void process(struct rte_mbuf **mbufs, unsigned int n,
					enum program program)
{
	struct rte_mbuf *dropped[BURST];
	unsigned int i, sends = 0, drops = 0;

	for (i = 0; i < n; i++)
		rte_prefetch0(headers_of(mbufs[i]));

	for (i = 0; i < n; i++) {
		struct rte_mbuf *mbuf = mbufs[i];
		struct headers *h = headers_of(mbuf);

		if (unlikely(!work_parse(h, (char *)h + mbuf->data_len))) {
			bench->misread++;
		} else if (program == PROGRAM_MIXED && !work_chosen(h)) {
			dropped[drops++] = mbuf;
		} else if (program != PROGRAM_DROP_READ) {
			work_rewrite(h);
			if (program == PROGRAM_MIXED)
				mbufs[sends++] = mbuf;
		}
	}

	if (program == PROGRAM_MIXED) {
		drop(dropped, drops);
		forward(mbufs, sends);
	} else if (program == PROGRAM_DROP_READ) {
		drop(mbufs, n);
	} else {
		forward(mbufs, n);
	}
}

static __rte_always_inline int poll_with(enum program program)
{
	struct rte_mbuf *mbufs[BURST];
	unsigned int n, done = 0;

	do {
		n = in->rx_pkt_burst(in->data->rx_queues[0], mbufs, BURST);
		if (!n)
			break;

		if (program == PROGRAM_DROP)
			drop(mbufs, n);
		else if (program == PROGRAM_TX)
			forward(mbufs, n);
		else
			process(mbufs, n, program);
		done += n;
	} while (n == BURST && done < BENCH_BUDGET);

	return done;
}

static int poll_drop(void)
{
	return poll_with(PROGRAM_DROP);
}

static int poll_drop_read(void)
{
	return poll_with(PROGRAM_DROP_READ);
}

static int poll_tx(void)
{
	return poll_with(PROGRAM_TX);
}

static int poll_rewrite(void)
{
	return poll_with(PROGRAM_TX_REWRITE);
}

static int poll_mixed(void)
{
	return poll_with(PROGRAM_MIXED);
}

static int (*const polls[])(void) = {
	[PROGRAM_DROP] = poll_drop,
	[PROGRAM_DROP_READ] = poll_drop_read,
	[PROGRAM_TX] = poll_tx,
	[PROGRAM_TX_REWRITE] = poll_rewrite,
	[PROGRAM_REDIRECT] = poll_tx,
	[PROGRAM_REDIRECT_REWRITE] = poll_rewrite,
	[PROGRAM_MIXED] = poll_mixed,
	[PROGRAM_XSK_DROP] = poll_drop,
	[PROGRAM_XSK_READ] = poll_drop_read,
	[PROGRAM_XSK_ECHO] = poll_tx,
};

static void start_eal(void)
{
	char line[128], *words[16];
	int n;

	snprintf(line, sizeof(line), EAL_OPTIONS, sched_getcpu());
	n = rte_strsplit(line, sizeof(line), words, RTE_DIM(words), ' ');
	must(rte_eal_init(n, words), "rte_eal_init");
}

/* Returns the socket ID that stands for the NIC's memory. */
static int add_heap(void)
{
	rte_iova_t pages[BENCH_RAM_SIZE / HUGE_PAGE / 4];

	for (int i = 0; i < RTE_DIM(pages); i++)
		pages[i] = i * HUGE_PAGE;

	must(rte_malloc_heap_create(HEAP), "rte_malloc_heap_create");
	must(rte_malloc_heap_memory_add(HEAP, bench->ram,
					RTE_DIM(pages) * HUGE_PAGE, pages,
					RTE_DIM(pages), HUGE_PAGE),
	     "rte_malloc_heap_memory_add");
	return rte_malloc_heap_get_socket(HEAP);
}

static s32 enable_rx(struct ixgbe_hw *hw, u32 rxctrl)
{
	return 0;
}

static int get_info(struct rte_eth_dev *dev, struct rte_eth_dev_info *info)
{
	return 0;
}

/* There is no PCI device to probe, so this calls the queues' set-up itself. */
static struct rte_eth_dev *start_port(int index, int socket)
{
	struct rte_eth_dev *dev = rte_eth_dev_allocate(index ? "out" : "in");
	static const struct eth_dev_ops ops = { .dev_infos_get = get_info };
	struct rte_eth_rxconf rx = { .rx_free_thresh = BURST };
	struct rte_eth_txconf tx = {};
	struct ixgbe_adapter *adapter;
	void **queues;

	adapter = rte_zmalloc_socket(NULL, sizeof(*adapter), 0, socket);
	queues = rte_calloc_socket(NULL, 2, sizeof(*queues), 0, socket);
	if (!dev || !adapter || !queues)
		errx(1, "DPDK: no memory for a port");

	adapter->rx_bulk_alloc_allowed = true;
	adapter->rx_vec_allowed = true;
	adapter->hw.hw_addr = bench->bar[index];
	adapter->hw.mac.type = ixgbe_mac_82599EB;
	adapter->hw.mac.ops.enable_rx_dma = enable_rx;
	dev->dev_ops = &ops;
	dev->data->dev_private = adapter;
	dev->data->rx_queues = &queues[0];
	dev->data->tx_queues = &queues[1];
	dev->data->nb_rx_queues = 1;
	dev->data->nb_tx_queues = 1;

	must(ixgbe_dev_rx_queue_setup(dev, 0, BENCH_RING, socket, &rx, pool),
	     "ixgbe_dev_rx_queue_setup");
	must(ixgbe_dev_tx_queue_setup(dev, 0, BENCH_RING, socket, &tx),
	     "ixgbe_dev_tx_queue_setup");
	ixgbe_dev_tx_init(dev);
	must(ixgbe_dev_rx_init(dev), "ixgbe_dev_rx_init");
	must(ixgbe_dev_rxtx_start(dev), "ixgbe_dev_rxtx_start");

	if (dev->rx_pkt_burst != ixgbe_recv_pkts_vec ||
	    dev->tx_pkt_burst == ixgbe_xmit_pkts ||
	    dev->tx_pkt_burst == ixgbe_xmit_pkts_simple)
		errx(1, "DPDK did not choose its vector routines");
	return dev;
}

void driver_start(struct bench *wanted, char **arguments)
{
	int socket;

	bench = wanted;
	start_eal();
	socket = add_heap();
	pool = rte_pktmbuf_pool_create("mbufs", MBUFS, MBUF_CACHE, 0,
				       RTE_MBUF_DEFAULT_BUF_SIZE, socket);
	if (!pool)
		must(-rte_errno, "rte_pktmbuf_pool_create");

	in = start_port(0, socket);
	out = bench->ports > 1 ? start_port(1, socket) : in;
	bench->poll = polls[bench->program];
}
