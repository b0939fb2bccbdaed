// SPDX-License-Identifier: GPL-2.0
/* "ethtool -K PORT loopback on": the MAC receives what it sends, and the wire
 * carries nothing. A reset undoes that, so each step up sets it anew.
 */
#include <linux/delay.h>
#include <linux/mdio.h>

#include "ixgbe_phy.h"

#include "hw/port.h"

/* As long as the stock self-test gives a forced link to come up. */
#define IXB_LOOPBACK_SETTLE_MS	20

bool ixb_loopback_is_on(const struct ixgbe_adapter *adapter)
{
	return adapter->netdev->features & NETIF_F_LOOPBACK;
}

/* Loopback would cut VFs off the wire. The stock self-test avoids it too. */
int ixb_loopback_check(struct ixgbe_adapter *adapter, bool on, u32 vfs)
{
	if (!on || !vfs)
		return 0;

	netdev_warn(adapter->netdev,
		    "refused: loopback and SR-IOV exclude each other: turn loopback off, or set sriov_numvfs to 0\n");
	return -EINVAL;
}

static void ixb_set_bits(struct ixgbe_hw *hw, u32 reg, u32 bits, bool on)
{
	u32 others = IXGBE_READ_REG(hw, reg) & ~bits;

	IXGBE_WRITE_REG(hw, reg, on ? others | bits : others);
}

/* The integrated PHY must not negotiate during loopback (15.2.1). One that a
 * BMC holds is left alone, as the stock driver leaves it.
 */
static void ixb_phy_negotiate(struct ixgbe_hw *hw, bool on)
{
	const u16 bits = MDIO_AN_CTRL1_ENABLE | MDIO_AN_CTRL1_RESTART;
	u16 control;

	if ((hw->mac.type != ixgbe_mac_X540 &&
	     hw->mac.type != ixgbe_mac_X550) ||
	    (!on && ixgbe_check_reset_blocked(hw)) ||
	    hw->phy.ops.read_reg(hw, MDIO_CTRL1, MDIO_MMD_AN, &control))
		return;

	if (on != !!(control & MDIO_AN_CTRL1_ENABLE))
		hw->phy.ops.write_reg(hw, MDIO_CTRL1, MDIO_MMD_AN,
				      on ? control | bits : control & ~bits);
}

/* The MAC sends only while it has a link, so that is forced (8.2.2.16.1,
 * 8.2.2.16.9). The 82599 gets the write of the stock self-test: it keeps the
 * link mode and restarts nothing, and so works under a BMC's veto too.
 */
static void ixb_loopback_set(struct ixgbe_adapter *adapter, bool on)
{
	struct ixgbe_hw *hw = &adapter->hw;

	adapter->bulk->looped = on;
	ixb_phy_negotiate(hw, !on);
	ixb_set_bits(hw, IXGBE_HLREG0, IXGBE_HLREG0_LPBK, on);
	if (hw->mac.type == ixgbe_mac_82599EB)
		ixb_set_bits(hw, IXGBE_AUTOC, IXGBE_AUTOC_FLU, on);
	else
		ixb_set_bits(hw, IXGBE_MACC, IXGBE_MACC_FLU, on);
	IXGBE_WRITE_FLUSH(hw);
}

/* The link has been configured, and there is no carrier yet. */
void ixb_loopback_start(struct ixgbe_adapter *adapter)
{
	if (!ixb_loopback_is_on(adapter))
		return;

	ixb_loopback_set(adapter, true);
	msleep(IXB_LOOPBACK_SETTLE_MS);
}

/* The port is down and reset, so no looped frame is left to reach the wire. */
void ixb_loopback_stop(struct ixgbe_adapter *adapter)
{
	if (adapter->bulk->looped)
		ixb_loopback_set(adapter, false);
}

/* Loopback runs at the partner's speed, or without one at 10 Gb/s (15.2.1). */
u32 ixb_loopback_speed(struct ixgbe_adapter *adapter)
{
	ixgbe_link_speed speed;
	bool up;

	ixgbe_check_mac_link_generic(&adapter->hw, &speed, &up, false);
	return up && speed ? speed : IXGBE_LINK_SPEED_10GB_FULL;
}
