// SPDX-License-Identifier: GPL-2.0
/* Restarts a running port. Its link drops. */
#include <linux/rtnetlink.h>

#include "hw/port.h"

/* Takes the port down, as its hardware does not let go of a queue. On return
 * the card reads and writes no ring's memory, so the caller may exchange that.
 * No vector may be paused.
 */
void ixb_reset_begin(struct ixb_port *port, const char *why)
{
	struct ixgbe_adapter *adapter = port->adapter;

	ASSERT_RTNL();

	netdev_warn(adapter->netdev, "resetting the port: %s\n", why);
	netif_trans_update(adapter->netdev);
	while (test_and_set_bit(__IXGBE_RESETTING, &adapter->state))
		usleep_range(1000, 2000);
	ixgbe_down(adapter);
}

/* Brings the port up again, if ixb_reset_begin() has taken it down. */
void ixb_reset_end(struct ixb_port *port)
{
	if (port->up)
		return;

	ixgbe_up(port->adapter);
	clear_bit(__IXGBE_RESETTING, &port->adapter->state);
}

/* Makes the port's vectors and rings anew, for a change that cannot be live. */
int ixb_rebuild(struct ixb_port *port)
{
	return ixgbe_setup_tc(port->adapter->netdev, port->adapter->hw_tcs);
}
