/* SPDX-License-Identifier: GPL-2.0 */
/* Counters. They belong to the port, so that no reconfiguration resets them. */
#ifndef _IXB_STATS_H_
#define _IXB_STATS_H_

#include <bulk/tx.h>

#include "ixgbe.h"

enum ixb_rx_stat {
	IXB_RX_PAGES_MAPPED,
	IXB_RX_RECYCLED,
	IXB_RX_XDP_DROP,
	IXB_RX_XDP_TX,
	IXB_RX_XDP_REDIRECT,
	IXB_RX_XDP_PASS,
	IXB_RX_COPYBREAK,
	IXB_RX_XDP_TX_FAILED,
	IXB_RX_XDP_REDIRECT_FAILED,
	IXB_RX_XDP_ABORTED,
	IXB_RX_XDP_INVALID,
	IXB_RX_BAD_FRAME,
	IXB_RX_TOO_LONG,
	IXB_RX_NO_SKB,
	IXB_RX_NO_PAGE,
	IXB_RX_PURGED,
	IXB_RX_LENT,
	IXB_RX_REDIRECT_BULK,
	IXB_RX_REDIRECT_CORE,
	IXB_RX_HUGE,
	IXB_RX_NO_HUGE,
	IXB_RX_XSK_COPIED,
	/* Why a redirect took the core's way. */
	IXB_RX_CORE_TARGET,
	IXB_RX_CORE_MEMORY,
	IXB_RX_CORE_FLAG,
	IXB_RX_CORE_KERNEL,
	IXB_RX_CORE_BROADCAST,
	IXB_RX_CORE_ORDER,
	IXB_RX_RING_FULL,
	/* These are the card's counts, which the poll does not write. */
	IXB_RX_POLL_STATS,
	IXB_RX_RING_DROPPED = IXB_RX_POLL_STATS,
	IXB_RX_RING_XOFF,
	IXB_RX_STATS,
};

enum ixb_xdp_stat {
	IXB_XDP_PACKETS = BULK_TX_STATS,
	IXB_XDP_BYTES,
	IXB_XDP_BULKS,
	IXB_XDP_NO_LINK,
	IXB_XDP_PURGED,
	IXB_XDP_HANGS,
	IXB_XDP_STATS,
};

/**
 * struct ixb_queue_stats - the counters of one queue index
 * @rx: the Rx queue's, written by its NAPI
 * @xdp: the XDP Tx ring's, written under its lock
 * @tx_copybreak: the stack's Tx ring's, written under its lock
 * @base_rx: what earlier stock rings with this index had counted
 * @base_tx: likewise
 * @was_full: IXB_RX_RING_FULL when the card's counters were last read
 *
 * The data path runs on 64-bit kernels only, where reading a u64_stats_t needs
 * no sequence count.
 */
struct ixb_queue_stats {
	u64_stats_t rx[IXB_RX_STATS] ____cacheline_aligned;
	u64_stats_t xdp[IXB_XDP_STATS] ____cacheline_aligned;
	u64_stats_t tx_copybreak ____cacheline_aligned;
	struct ixgbe_queue_stats base_rx;
	struct ixgbe_queue_stats base_tx;
	u64 was_full;
};

#define IXB_QUEUES	64

/**
 * struct ixb_stats - a port's counters
 * @lock: for the card's counts, and for moving a stock ring's to the base ones
 * @refused_down: XDP frames offered while the port had no ring for them
 * @rule_dropped: frames that the card has dropped by a rule
 * @base_xdp: what earlier XDP rings in the stock format had counted
 * @saved_rx: stock's other Rx counts, while there is no ring to hold them
 * @saved_tx: likewise for Tx
 * @stock_queue_stats: index of tx_queue_0_packets among stock's ethtool lines
 * @queue: by queue index
 */
struct ixb_stats {
	spinlock_t lock; /* see above */
	atomic64_t refused_down;
	u64_stats_t rule_dropped;
	struct ixgbe_queue_stats base_xdp;
	struct ixgbe_rx_queue_stats saved_rx;
	struct ixgbe_tx_queue_stats saved_tx;
	u32 stock_queue_stats;
	struct ixb_queue_stats queue[IXB_QUEUES];
};

#endif
