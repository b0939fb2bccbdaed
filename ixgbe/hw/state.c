// SPDX-License-Identifier: GPL-2.0
/* What a port is set to now. */
#include "hw/port.h"

bool ixb_covers(const struct ixgbe_adapter *adapter)
{
	return adapter->bulk->covered;
}

/* Decides what new rings will be. Existing ones are told by their pointers. */
bool ixb_enabled(const struct ixgbe_adapter *adapter)
{
	return READ_ONCE(adapter->bulk->flags) & IXB_F_PAGE_POOL;
}

bool ixb_wants_xdp_rings(const struct ixgbe_adapter *adapter)
{
	if (adapter->xdp_prog)
		return true;
	if (adapter->flags & IXB_NO_XDP_MODES)
		return false;

	return ixb_enabled(adapter) && (adapter->bulk->flags & IXB_F_XDP_RINGS);
}

/* The stock routines keep state in their rings, and pools and traffic classes
 * leave no hardware queue free.
 */
bool ixb_is_live(const struct ixgbe_adapter *adapter)
{
	return adapter->bulk->up && ixb_enabled(adapter) &&
	       !(adapter->flags &
		 (IXB_NO_XDP_MODES | IXGBE_FLAG_FCOE_ENABLED)) &&
	       !(adapter->flags2 & IXGBE_FLAG2_RX_LEGACY) &&
	       !(adapter->netdev->features & NETIF_F_LRO) &&
	       !ixgbe_removed(adapter->hw.hw_addr);
}

struct ixb_config ixb_config_now(const struct ixb_port *port)
{
	const struct ixgbe_adapter *adapter = port->adapter;

	return (struct ixb_config){
		.prog		= adapter->xdp_prog,
		.mtu		= adapter->netdev->mtu,
		.features	= adapter->netdev->features,
		.page_pool	= port->flags & IXB_F_PAGE_POOL,
		.legacy_rx	= adapter->flags2 & IXGBE_FLAG2_RX_LEGACY,
		.fcoe		= adapter->flags & IXGBE_FLAG_FCOE_ENABLED,
	};
}

/* For ixgbe_set_rx_mode(), which runs at any time. */
bool ixb_stores_bad_frames(const struct ixgbe_adapter *adapter)
{
	return adapter->bulk->rx_all;
}
