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

/* The stock driver has dealt with LRO already. */
netdev_features_t ixb_fix_features(struct ixgbe_adapter *adapter,
				   netdev_features_t features)
{
	struct ixb_config cfg = ixb_config_now(adapter->bulk);
	bool rx_all_comes = features & ~cfg.features & NETIF_F_RXALL;

	cfg.features = features;
	if (rx_all_comes && ixb_config_check(adapter->bulk, &cfg, NULL))
		features &= ~NETIF_F_RXALL;
	if (ixb_loopback_check(adapter, features & NETIF_F_LOOPBACK,
			       adapter->num_vfs))
		features &= ~NETIF_F_LOOPBACK;

	return features;
}
