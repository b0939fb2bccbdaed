// SPDX-License-Identifier: GPL-2.0
/* Registers of a single queue. */
#include <linux/iopoll.h>

#include "hw/port.h"

/* After that, the stock driver waits in its own way. */
#define IXB_RX_ENABLE_US	100

static_assert(IXGBE_RXDCTL_ENABLE == IXGBE_TXDCTL_ENABLE);

/* Malicious driver detection stops a running queue whose SRRCTL is written
 * (7.8.4.3.1). It is on only with VFs (patches/hooks/live.cocci), and then a
 * running queue's SRRCTL has no reason to change.
 */
void ixb_rx_edit_srrctl(struct ixgbe_ring *ring, u32 mask, u32 value)
{
	struct ixgbe_hw *hw = &ring->q_vector->adapter->hw;
	u32 reg = IXGBE_SRRCTL(ring->reg_idx);
	u32 old = IXGBE_READ_REG(hw, reg), new = (old & ~mask) | value;

	if (new != old)
		IXGBE_WRITE_REG(hw, reg, new);
}

/* The stock driver has enabled the queue, and would sleep for a millisecond
 * before it looks (4.6.7.1). The packet buffer can fill in a third of that.
 */
bool ixb_rx_await_enable(struct ixgbe_ring *ring)
{
	u32 rxdctl;

	return ring->bulk_rx_on &&
	       !read_poll_timeout_atomic(ixgbe_read_reg, rxdctl,
					 rxdctl & IXGBE_RXDCTL_ENABLE, 1,
					 IXB_RX_ENABLE_US, false,
					 &ring->q_vector->adapter->hw,
					 IXGBE_RXDCTL(ring->reg_idx));
}

/* The hardware counts in whole KB (8.2.2.9.5). */
void ixb_rx_set_buf_len(struct ixgbe_ring *ring, u32 len)
{
	ixb_rx_edit_srrctl(ring, IXGBE_SRRCTL_BSIZEPKT_MASK,
			   DIV_ROUND_UP(len, SZ_1K));
}

/* Returns true once the queue whose RXDCTL or TXDCTL is @control has stopped,
 * or its card is gone (8.2.2.9.7, 8.2.2.10.10).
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
