// SPDX-License-Identifier: GPL-2.0
/* Each of stock's settings is checked against the state that it would lead to,
 * so the order of the changes does not matter.
 */
#include "port/control.h"

int ixb_check_mtu(struct ixgbe_adapter *adapter, int mtu)
{
	struct ixb_config cfg = ixb_config_now(adapter->bulk);

	cfg.mtu = mtu;
	return ixb_config_check(adapter->bulk, &cfg, NULL);
}

int ixb_check_tc(struct ixgbe_adapter *adapter, u8 tc)
{
	struct ixb_config cfg = ixb_config_now(adapter->bulk);

	cfg.tcs = tc;
	return tc ? ixb_config_check(adapter->bulk, &cfg, NULL) : 0;
}

int ixb_check_fcoe(struct ixgbe_adapter *adapter)
{
	struct ixb_config cfg = ixb_config_now(adapter->bulk);

	cfg.fcoe = true;
	return ixb_config_check(adapter->bulk, &cfg, NULL);
}

int ixb_check_vfs(struct ixgbe_adapter *adapter, u32 vfs)
{
	struct ixb_config cfg = ixb_config_now(adapter->bulk);

	cfg.vfs = vfs;
	return ixb_loopback_check(adapter, ixb_loopback_is_on(adapter), vfs) ?:
	       ixb_config_check(adapter->bulk, &cfg, NULL);
}

/* The stock driver has dealt with LRO already. */
netdev_features_t ixb_fix_features(struct ixgbe_adapter *adapter,
				   netdev_features_t features)
{
	struct ixb_config cfg = ixb_config_now(adapter->bulk);
	netdev_features_t new = features & ~cfg.features;
	const char *why;

	cfg.features = features;
	if ((new & NETIF_F_RXALL) &&
	    ixb_config_check(adapter->bulk, &cfg, NULL))
		features &= ~NETIF_F_RXALL;
	if (ixb_loopback_check(adapter, features & NETIF_F_LOOPBACK,
			       adapter->num_vfs))
		features &= ~NETIF_F_LOOPBACK;

	why = new & NETIF_F_HW_TC ? ixb_rules_tc_conflict(adapter->bulk) : NULL;
	if (why) {
		netdev_warn(adapter->netdev, "refused: %s\n", why);
		features &= ~NETIF_F_HW_TC;
	}

	return features;
}
