// SPDX-License-Identifier: GPL-2.0
/* Stops and starts one hardware Rx queue while the port runs. */
#include "queue/queue.h"

/* Polls until @ring has no frames, or has passed on all that it and the packet
 * buffer can have held. Its vector is paused before and after. Frames for the
 * ring that comes next pile up meanwhile, so the sleep has little slack.
 */
void ixb_rx_drain(struct ixgbe_ring *ring)
{
	u64 before, end = ring->stats.packets + ring->count + IXB_FIFO_FRAMES;

	do {
		usleep_range(IXB_RX_SETTLE_US, IXB_RX_SETTLE_US + 10);
		if (ring->bulk_rx_on && !ixb_rx_ready(ring->bulk_rx))
			return;

		before = ring->stats.packets;
		ixb_vector_poll(ring->q_vector);
	} while (ring->stats.packets != before && ring->stats.packets < end);
}

/* Stops the queue, whose vector is paused, and passes on what it has received.
 * Returns false if the hardware may still write to its buffers (4.6.7.1.1).
 */
bool ixb_rx_disable(struct ixgbe_ring *ring)
{
	bool stopped;

	ixb_rx_hide(ring);
	stopped = ixb_queue_disable(ring->q_vector->adapter->bulk,
				    IXGBE_RXDCTL(ring->reg_idx));
	ixb_rx_show(ring);
	ixb_rx_drain(ring);

	return stopped;
}

/* Starts a hardware queue that the stock driver does not know of (4.6.7.1). */
void ixb_rx_enable(struct ixgbe_ring *ring)
{
	struct ixgbe_adapter *adapter = ring->q_vector->adapter;
	bool strip = adapter->netdev->features & NETIF_F_HW_VLAN_CTAG_RX;
	u32 reg = IXGBE_RXDCTL(ring->reg_idx);
	u32 rxdctl = IXGBE_READ_REG(&adapter->hw, reg) & ~IXGBE_RXDCTL_VME;

	/* Each queue strips tags or not by itself (7.1.5.1). */
	IXGBE_WRITE_REG(&adapter->hw, reg,
			rxdctl | (strip ? IXGBE_RXDCTL_VME : 0));
	ixb_vector_map_rx(ring);
	ixgbe_configure_rx_ring(adapter, ring);
}

/* Switches one queue between its pool and a socket's memory, with no stand-in
 * and no new memory. The frames that come meanwhile are lost.
 */
void ixb_rx_restart(struct ixgbe_ring *ring)
{
	struct ixgbe_adapter *adapter = ring->q_vector->adapter;
	bool stopped;

	ixb_vector_pause(ring->q_vector);
	stopped = ixb_rx_disable(ring);
	if (stopped) {
		ixb_rx_hide(ring);
		ixgbe_clean_rx_ring(ring);
		ixgbe_configure_rx_ring(adapter, ring);
		ixb_rx_show(ring);
	}
	ixb_vector_resume(ring->q_vector);

	/* Only a reset makes sure that it writes to its buffers no more. */
	if (!stopped) {
		ixb_reset_begin(adapter->bulk, "an Rx queue does not stop");
		ixb_reset_end(adapter->bulk);
	}
}
