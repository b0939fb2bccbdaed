// SPDX-License-Identifier: GPL-2.0
/* Pause frames on a running port (3.7.4). */
#include "hw/port.h"

/* Has the stock watchdog program the pause thresholds, and DROP_EN. Its own
 * flag would not do, as it clears that after it has read the settings.
 */
void ixb_refresh_flow_control(struct ixb_port *port)
{
	ixgbe_pbthresh_setup(port->adapter);
	atomic_set_release(&port->pause_is_stale, true);
	mod_timer(&port->adapter->service_timer, jiffies);
}

/* For the watchdog. Returns true once for each such request. */
bool ixb_take_pause_request(struct ixgbe_adapter *adapter)
{
	return atomic_xchg(&adapter->bulk->pause_is_stale, false);
}

/* The user has changed the settings. Returns false if that takes a restart,
 * which negotiation does unless the link was trained with the same offer.
 */
bool ixb_set_pause(struct ixgbe_adapter *adapter)
{
	struct ixb_port *port = adapter->bulk;
	struct ixgbe_hw *hw = &adapter->hw;

	if (!ixb_is_live(adapter) ||
	    (!hw->fc.disable_fc_autoneg &&
	     hw->fc.requested_mode != port->pause_offer) ||
	    hw->mac.ops.fc_enable(hw))
		return false;

	ixgbe_update_rx_drop(adapter);
	/* The watchdog may be writing the old settings just now. */
	ixb_refresh_flow_control(port);
	return true;
}
