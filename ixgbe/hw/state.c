// SPDX-License-Identifier: GPL-2.0
/* What a port is set to now, and which rings that calls for. */
#include "hw/port.h"

/* Each reason names the cause, and then the cure. */
static const char ixb_why_dcb[] = {
	"XDP and DCB exclude each other: remove the traffic classes, or the program"
};

static const char ixb_why_macvlan[] = {
	"XDP and macvlan offload exclude each other: turn l2-fwd-offload off"
};

static const char ixb_why_stock_vfs[] = {
	"XDP beside SR-IOV needs page-pool on, legacy-rx off and no FCoE: see to those, or set sriov_numvfs to 0"
};

bool ixb_covers(const struct ixgbe_adapter *adapter)
{
	return adapter->bulk->covered;
}

/* Decides what new rings will be. Existing ones are told by their pointers. */
bool ixb_enabled(const struct ixgbe_adapter *adapter)
{
	return READ_ONCE(adapter->bulk->flags) & IXB_F_PAGE_POOL;
}

/* Returns why a port with @cfg can have no XDP rings, or NULL. The stock Rx
 * routines would show a program each piece of a frame that a VF's MTU lets in.
 */
const char *ixb_mode_conflict(const struct ixb_port *port,
			      const struct ixb_config *cfg)
{
	const struct ixgbe_adapter *adapter = port->adapter;

	if (cfg->tcs || (adapter->flags & IXGBE_FLAG_DCB_ENABLED))
		return ixb_why_dcb;
	if ((cfg->vfs || (adapter->flags & IXGBE_FLAG_SRIOV_ENABLED)) &&
	    adapter->ring_feature[RING_F_VMDQ].limit > 1)
		return ixb_why_macvlan;
	if (cfg->vfs && (!cfg->page_pool || cfg->legacy_rx || cfg->fcoe))
		return ixb_why_stock_vfs;

	return NULL;
}

/* Only a program's rings may take Tx queues of the pool from the stack. */
bool ixb_wants_xdp_rings(const struct ixgbe_adapter *adapter)
{
	const struct ixb_port *port = adapter->bulk;
	struct ixb_config cfg = ixb_config_now(port);

	if (cfg.prog)
		return true;
	if (ixb_mode_conflict(port, &cfg) ||
	    (cfg.vfs && adapter->num_rx_queues >= ixb_pool_queues(cfg.vfs)))
		return false;

	return cfg.page_pool && (port->flags & IXB_F_XDP_RINGS);
}

/* The stock routines keep state in their rings, and pools and traffic classes
 * leave no hardware queue free. Some steps rest on the datasheet alone.
 */
bool ixb_is_live(const struct ixgbe_adapter *adapter)
{
	return adapter->bulk->up && ixb_enabled(adapter) &&
	       ixb_has_datasheet(adapter->bulk) &&
	       !(adapter->flags & (IXB_DIVIDED | IXGBE_FLAG_FCOE_ENABLED)) &&
	       !ixb_vfs(adapter->bulk) &&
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
		.vfs		= ixb_vfs(port),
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
