// SPDX-License-Identifier: GPL-2.0
/* "ethtool -K PORT loopback on": the MAC receives what it sends, and the wire
 * carries nothing. A reset undoes that, so each step up sets it anew.
 */
#include <linux/delay.h>

#include "hw/port.h"

/* As long as the stock self-test gives a forced link to come up. */
#define IXB_LOOPBACK_SETTLE_MS	20

bool ixb_loopback_is_on(const struct ixgbe_adapter *adapter)
{
	return adapter->netdev->features & NETIF_F_LOOPBACK;
}

static void ixb_set_bits(struct ixgbe_hw *hw, u32 reg, u32 bits, bool on)
{
	u32 others = IXGBE_READ_REG(hw, reg) & ~bits;

	IXGBE_WRITE_REG(hw, reg, on ? others | bits : others);
}

/* Firmware may share AUTOC, so it is changed under the stock driver's lock. The
 * link mode stays: with Wake-on-LAN a reset would keep a changed one for good.
 */
static int ixb_force_link_82599(struct ixgbe_hw *hw)
{
	bool locked;
	u32 autoc;

	return hw->mac.ops.prot_autoc_read(hw, &locked, &autoc) ?:
	       hw->mac.ops.prot_autoc_write(hw, autoc | IXGBE_AUTOC_FLU,
					    locked);
}

/* The link has been configured, and there is no carrier yet. The MAC sends only
 * while it has a link, so that is forced: by AUTOC.FLU on the 82599 and by
 * MACC.FLU on later adapters, as for the stock self-test.
 */
void ixb_loopback_start(struct ixgbe_adapter *adapter)
{
	struct ixgbe_hw *hw = &adapter->hw;
	int err = 0;

	if (!ixb_loopback_is_on(adapter))
		return;

	adapter->bulk->looped = true;
	ixb_set_bits(hw, IXGBE_HLREG0, IXGBE_HLREG0_LPBK, true);
	if (hw->mac.type == ixgbe_mac_82599EB)
		err = ixb_force_link_82599(hw);
	else
		ixb_set_bits(hw, IXGBE_MACC, IXGBE_MACC_FLU, true);
	if (err)
		netdev_warn(adapter->netdev,
			    "loopback: cannot force the link up: error %d\n",
			    err);

	IXGBE_WRITE_FLUSH(hw);
	msleep(IXB_LOOPBACK_SETTLE_MS);
}

/* The port is down and reset, so no looped frame is left to reach the wire. The
 * stock reset restores AUTOC, but makes no such promise for these two.
 */
void ixb_loopback_stop(struct ixgbe_adapter *adapter)
{
	struct ixgbe_hw *hw = &adapter->hw;

	if (!adapter->bulk->looped)
		return;

	adapter->bulk->looped = false;
	ixb_set_bits(hw, IXGBE_HLREG0, IXGBE_HLREG0_LPBK, false);
	if (hw->mac.type != ixgbe_mac_82599EB)
		ixb_set_bits(hw, IXGBE_MACC, IXGBE_MACC_FLU, false);
}
