// SPDX-License-Identifier: GPL-2.0
/* Pause frames on a running port (3.7.4). */
#include "hw/port.h"

/* Has the stock watchdog program the pause thresholds, and DROP_EN. */
void ixb_refresh_flow_control(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;

	ixgbe_pbthresh_setup(adapter);
	adapter->flags |= IXGBE_FLAG_NEED_LINK_UPDATE;
	adapter->link_check_timeout = jiffies;
	mod_timer(&adapter->service_timer, jiffies);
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
