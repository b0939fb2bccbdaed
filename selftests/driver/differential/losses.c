// SPDX-License-Identifier: GPL-2.0
#include "losses.h"

/* The driver reads the card's counters every 2 s, and for "ethtool -S". */
static void read_card(void)
{
	static __u64 room[4096];
	struct ethtool_stats *values = (void *)room;

	CHECK_LE(ethtool_driver(&netif).n_stats, ARRAY_SIZE(room) - 1);
	*values = (struct ethtool_stats){ ETHTOOL_GSTATS };
	must_succeed(ethtool_try(&netif, values), "read the counters");
}

void losses_observe(const struct rtnl_link_stats64 *before, long *trait)
{
	struct rtnl_link_stats64 now;

	read_card();
	now = port_state(&netif).stats;
	trait[RX_DROPPED] = now.rx_dropped - before->rx_dropped;
	trait[RX_MISSED] = now.rx_missed_errors - before->rx_missed_errors;
	trait[RX_ERRORS] = now.rx_errors - before->rx_errors;
	trait[TX_DROPPED] = now.tx_dropped - before->tx_dropped;
	trait[TX_ERRORS] = now.tx_errors - before->tx_errors;
}
