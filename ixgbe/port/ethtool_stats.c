// SPDX-License-Identifier: GPL-2.0
/* ethtool -S: after the stock lines, the port's totals and then each queue. */
#include "port/control.h"

static const char *const ixb_rx_names[IXB_RX_STATS] = {
	[IXB_RX_PAGES_MAPPED]		= "pages_mapped",
	[IXB_RX_RECYCLED]		= "recycled",
	[IXB_RX_XDP_DROP]		= "xdp_drop",
	[IXB_RX_XDP_TX]			= "xdp_tx",
	[IXB_RX_XDP_REDIRECT]		= "xdp_redirect",
	[IXB_RX_XDP_PASS]		= "xdp_pass",
	[IXB_RX_COPYBREAK]		= "copybreak",
	[IXB_RX_XDP_TX_FAILED]		= "xdp_tx_failed",
	[IXB_RX_XDP_REDIRECT_FAILED]	= "xdp_redirect_failed",
	[IXB_RX_XDP_ABORTED]		= "xdp_aborted",
	[IXB_RX_XDP_INVALID]		= "xdp_invalid",
	[IXB_RX_BAD_FRAME]		= "bad_frame",
	[IXB_RX_TOO_LONG]		= "too_long",
	[IXB_RX_NO_SKB]			= "no_skb",
	[IXB_RX_NO_PAGE]		= "no_page",
	[IXB_RX_PURGED]			= "purged",
	[IXB_RX_LENT]			= "lent",
	[IXB_RX_REDIRECT_BULK]		= "redirect_bulk",
	[IXB_RX_REDIRECT_CORE]		= "redirect_core",
	[IXB_RX_HUGE]			= "huge",
	[IXB_RX_NO_HUGE]		= "no_huge",
	[IXB_RX_XSK_COPIED]		= "xsk_copied",
	[IXB_RX_CORE_TARGET]		= "core_target",
	[IXB_RX_CORE_MEMORY]		= "core_memory",
	[IXB_RX_CORE_FLAG]		= "core_flag",
	[IXB_RX_CORE_KERNEL]		= "core_kernel",
	[IXB_RX_CORE_BROADCAST]		= "core_broadcast",
	[IXB_RX_CORE_ORDER]		= "core_order",
	[IXB_RX_RING_FULL]		= "ring_full",
	[IXB_RX_RING_DROPPED]		= "ring_dropped",
	[IXB_RX_RING_XOFF]		= "ring_xoff",
};

static const char *const ixb_xdp_names[IXB_XDP_STATS] = {
	[BULK_TX_RETAINED]		= "retained",
	[BULK_TX_DIRECT]		= "direct",
	[BULK_TX_COPY]			= "copy",
	[BULK_TX_SG]			= "sg",
	[BULK_TX_SINGLE]		= "single",
	[BULK_TX_SG_BATCHES]		= "sg_batches",
	[BULK_TX_PADDED]		= "padded",
	[BULK_TX_RING_FULL]		= "ring_full",
	[BULK_TX_MAP_FAILED]		= "map_failed",
	[BULK_TX_BAD_FRAME]		= "bad_frame",
	[IXB_XDP_PACKETS]		= "packets",
	[IXB_XDP_BYTES]			= "bytes",
	[IXB_XDP_BULKS]			= "bulks",
	[IXB_XDP_NO_LINK]		= "no_link",
	[IXB_XDP_PURGED]		= "purged",
	[IXB_XDP_HANGS]			= "hangs",
};

/* Finds where the stock driver lists its queues' packets and bytes. */
int ixb_ethtool_stats_init(struct ixb_port *port)
{
	const struct ethtool_ops *stock = port->stock_ethtool;
	struct net_device *netdev = port->adapter->netdev;
	int i, n = stock->get_sset_count(netdev, ETH_SS_STATS);
	char (*names)[ETH_GSTRING_LEN];

	names = kvcalloc(n, sizeof(*names), GFP_KERNEL);
	if (!names)
		return -ENOMEM;

	stock->get_strings(netdev, ETH_SS_STATS, (u8 *)names);
	for (i = 0; i + 4 * netdev->num_tx_queues <= n; i++)
		if (!strncmp(names[i], "tx_queue_0_packets", sizeof(*names)))
			port->stats.stock_queue_stats = i;

	kvfree(names);
	return 0;
}

u32 ixb_ethtool_stats_count(const struct ixb_port *port)
{
	const struct ixgbe_adapter *adapter = port->adapter;

	return (1 + adapter->num_rx_queues) * IXB_RX_STATS +
	       (1 + adapter->num_xdp_queues) * IXB_XDP_STATS +
	       (1 + adapter->num_tx_queues) + 1;
}

void ixb_ethtool_stats_names(const struct ixb_port *port, u8 *names)
{
	const struct ixgbe_adapter *adapter = port->adapter;
	int q, i;

	for (i = 0; i < IXB_RX_STATS; i++)
		ethtool_sprintf(&names, "rx_%s", ixb_rx_names[i]);
	ethtool_sprintf(&names, "rx_%s", "rule_dropped");
	for (i = 0; i < IXB_XDP_STATS; i++)
		ethtool_sprintf(&names, "tx_xdp_%s", ixb_xdp_names[i]);
	ethtool_sprintf(&names, "tx_%s", "copybreak");

	for (q = 0; q < adapter->num_rx_queues; q++)
		for (i = 0; i < IXB_RX_STATS; i++)
			ethtool_sprintf(&names, "rx_queue_%d_%s", q,
					ixb_rx_names[i]);
	for (q = 0; q < adapter->num_xdp_queues; q++)
		for (i = 0; i < IXB_XDP_STATS; i++)
			ethtool_sprintf(&names, "xdp_queue_%d_%s", q,
					ixb_xdp_names[i]);
	for (q = 0; q < adapter->num_tx_queues; q++)
		ethtool_sprintf(&names, "tx_queue_%d_copybreak", q);
}

/* The stock lines show each queue's present ring only: all Tx, then all Rx. */
static void ixb_add_gone_rings(const struct ixb_port *port, u64 *data)
{
	u32 q, queues = port->adapter->netdev->num_tx_queues;
	u64 *tx = data + port->stats.stock_queue_stats;
	u64 *rx = tx + 2 * queues;

	for (q = 0; port->stats.stock_queue_stats && q < queues; q++) {
		const struct ixb_queue_stats *queue = &port->stats.queue[q];

		*tx++ += queue->base_tx.packets;
		*tx++ += queue->base_tx.bytes;
		*rx++ += queue->base_rx.packets;
		*rx++ += queue->base_rx.bytes;
	}
}

void ixb_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats,
		       u64 *data)
{
	const struct ixb_port *port = ixb_port(netdev);
	const struct ixb_queue_stats *queue = port->stats.queue;
	const struct ixgbe_adapter *adapter = port->adapter;
	u64 copies = 0;
	int q, i;

	port->stock_ethtool->get_ethtool_stats(netdev, stats, data);
	ixb_add_gone_rings(port, data);
	data += port->stock_ethtool->get_sset_count(netdev, ETH_SS_STATS);

	for (i = 0; i < IXB_RX_STATS; i++)
		*data++ = ixb_rx_total(port, i);
	*data++ = u64_stats_read(&port->stats.rule_dropped);
	for (i = 0; i < IXB_XDP_STATS; i++)
		*data++ = ixb_xdp_total(port, i);
	for (q = 0; q < IXB_QUEUES; q++)
		copies += u64_stats_read(&queue[q].tx_copybreak);
	*data++ = copies;

	for (q = 0; q < adapter->num_rx_queues; q++)
		for (i = 0; i < IXB_RX_STATS; i++)
			*data++ = u64_stats_read(&queue[q].rx[i]);
	for (q = 0; q < adapter->num_xdp_queues; q++)
		for (i = 0; i < IXB_XDP_STATS; i++)
			*data++ = u64_stats_read(&queue[q].xdp[i]);
	for (q = 0; q < adapter->num_tx_queues; q++)
		*data++ = u64_stats_read(&queue[q].tx_copybreak);
}
