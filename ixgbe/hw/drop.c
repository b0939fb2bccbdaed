// SPDX-License-Identifier: GPL-2.0
/* Whether a full Rx queue drops its frames, or has them wait. */
#include "hw/port.h"

/* Time enough to empty the packet buffer. */
#define IXB_FIFO_US		5000

static void ixb_rx_write_drop(struct ixb_port *port, struct ixgbe_ring *ring)
{
	bool drop = port->rx_drops || port->rx_flushing || ixb_vfs(port);

	ixb_rx_edit_srrctl(ring, IXGBE_SRRCTL_DROP_EN,
			   drop ? IXGBE_SRRCTL_DROP_EN : 0);
}

/* The stock driver has decided whether full queues drop. */
void ixb_rx_set_drop(struct ixgbe_adapter *adapter, struct ixgbe_ring *ring,
		     bool drop)
{
	struct ixb_port *port = adapter->bulk;

	netif_addr_lock_bh(adapter->netdev);
	port->rx_drops = drop;
	if (ring != port->hidden)
		ixb_rx_write_drop(port, ring);
	netif_addr_unlock_bh(adapter->netdev);
}

static void ixb_rx_set_flushing(struct ixb_port *port, bool on)
{
	struct ixgbe_adapter *adapter = port->adapter;
	int i;

	netif_addr_lock_bh(adapter->netdev);
	port->rx_flushing = on;
	for (i = 0; i < adapter->num_rx_queues; i++)
		ixb_rx_write_drop(port, adapter->rx_ring[i]);
	netif_addr_unlock_bh(adapter->netdev);
}

/* On return the packet buffer holds no frame that arrived before the call. */
void ixb_rx_flush_fifo(struct ixb_port *port)
{
	ixb_rx_set_flushing(port, true);
	fsleep(IXB_FIFO_US);
	ixb_rx_set_flushing(port, false);
}

/* ixgbe_set_rx_mode() and the watchdog rewrite a queue's registers without
 * RTNL, and could bring back what they had read. The first passes over a ring
 * that has no device. Such a ring must not be polled.
 */
void ixb_rx_hide(struct ixgbe_ring *ring)
{
	struct ixgbe_adapter *adapter = ring->q_vector->adapter;

	netif_addr_lock_bh(adapter->netdev);
	adapter->bulk->hidden = ring;
	ring->netdev = NULL;
	netif_addr_unlock_bh(adapter->netdev);
}

void ixb_rx_show(struct ixgbe_ring *ring)
{
	struct ixgbe_adapter *adapter = ring->q_vector->adapter;

	netif_addr_lock_bh(adapter->netdev);
	adapter->bulk->hidden = NULL;
	ring->netdev = adapter->netdev;
	ixb_rx_write_drop(adapter->bulk, ring);
	netif_addr_unlock_bh(adapter->netdev);
}
