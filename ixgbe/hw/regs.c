// SPDX-License-Identifier: GPL-2.0
/* Registers of a single queue, and of flow control. */
#include <linux/iopoll.h>

#include "hw/port.h"

/* Malicious driver detection, and its interrupt. */
#define IXB_RDRXCTL_MDD	GENMASK(29, 28)

static_assert(IXGBE_RXDCTL_ENABLE == IXGBE_TXDCTL_ENABLE);

/* Kernels that have an X550 detect malicious drivers turn that off around each
 * write to the SRRCTL of a running queue (ixgbe_set_rx_drop_en()).
 */
void ixb_rx_edit_srrctl(struct ixgbe_ring *ring, u32 mask, u32 value)
{
	struct ixgbe_hw *hw = &ring->q_vector->adapter->hw;
	u32 reg = IXGBE_SRRCTL(ring->reg_idx), rdrxctl = 0;

	if (hw->mac.type >= ixgbe_mac_X550)
		rdrxctl = IXGBE_READ_REG(hw, IXGBE_RDRXCTL);
	if (rdrxctl & IXB_RDRXCTL_MDD)
		IXGBE_WRITE_REG(hw, IXGBE_RDRXCTL, rdrxctl & ~IXB_RDRXCTL_MDD);

	IXGBE_WRITE_REG(hw, reg, (IXGBE_READ_REG(hw, reg) & ~mask) | value);

	if (rdrxctl & IXB_RDRXCTL_MDD)
		IXGBE_WRITE_REG(hw, IXGBE_RDRXCTL, rdrxctl);
}

void ixb_rx_set_buf_len(struct ixgbe_ring *ring, u32 len)
{
	ixb_rx_edit_srrctl(ring, IXGBE_SRRCTL_BSIZEPKT_MASK,
			   DIV_ROUND_UP(len, SZ_1K));
}

/* Returns true once the queue whose RXDCTL or TXDCTL is @control has stopped,
 * or its card is gone.
 */
bool ixb_queue_disable(struct ixb_port *port, u32 control)
{
	struct ixgbe_hw *hw = &port->adapter->hw;
	u32 value = IXGBE_READ_REG(hw, control);

	IXGBE_WRITE_REG(hw, control, value & ~IXGBE_RXDCTL_ENABLE);
	return !read_poll_timeout(ixgbe_read_reg, value,
				  !(value & IXGBE_RXDCTL_ENABLE) ||
				  ixgbe_removed(hw->hw_addr),
				  20, IXB_DISABLE_US, false, hw, control);
}

/* Has the watchdog program the pause thresholds, and whether queues drop. */
void ixb_refresh_flow_control(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;

	ixgbe_pbthresh_setup(adapter);
	adapter->flags |= IXGBE_FLAG_NEED_LINK_UPDATE;
	adapter->link_check_timeout = jiffies;
	mod_timer(&adapter->service_timer, jiffies);
}
