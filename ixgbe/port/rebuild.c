// SPDX-License-Identifier: GPL-2.0
/* Makes a port's vectors and rings anew, and keeps the user's steering. */
#include "port/control.h"

/* For a change that cannot be live. The link drops. */
int ixb_rebuild(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	int err;

	port->rebuilding = true;
	err = ixgbe_setup_tc(adapter->netdev, adapter->hw_tcs);
	port->rebuilding = false;

	return err;
}

/* Is this close the first half of such a restart? The stock driver's open
 * programs the rules that it finds.
 */
bool ixb_keeps_ntuple(const struct ixgbe_adapter *adapter)
{
	return adapter->bulk->rebuilding && netif_running(adapter->netdev);
}

/* Has the user set an RSS table that needs no more than so many @queues? */
bool ixb_keeps_reta(const struct ixgbe_adapter *adapter, u32 queues)
{
	int i;

	if (!ixb_covers(adapter) || !netif_is_rxfh_configured(adapter->netdev))
		return false;

	for (i = 0; i < ARRAY_SIZE(adapter->rss_indir_tbl); i++) {
		if (adapter->rss_indir_tbl[i] >= queues) {
			netdev_notice(adapter->netdev,
				      "the RSS table is the default for %u queues now\n",
				      queues);
			return false;
		}
	}
	return true;
}
