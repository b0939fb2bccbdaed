// SPDX-License-Identifier: GPL-2.0
/* Changes ring sizes, the MTU and interrupt moderation on a running port.
 *
 * A change first allocates a spare for each ring that it affects, and can fail
 * only there. Ring and spare then exchange their memory, one queue at a time.
 */
#include "port/control.h"

static int ixb_rx_spares_make(struct ixb_port *port, struct ixb_spares *rx)
{
	struct ixgbe_adapter *adapter = port->adapter;

	return ixb_spares_make(rx, adapter->rx_ring, adapter->num_rx_queues,
			       adapter->rx_ring_count, ixb_rx_alloc) ?:
	       ixb_stand_in_create(port);
}

static void ixb_rx_spares_free(struct ixb_port *port, struct ixb_spares *rx)
{
	ixb_stand_in_destroy(port);
	ixb_spares_free(rx, ixgbe_free_rx_resources);
}

int ixb_set_rings(struct ixgbe_adapter *adapter, u32 rx_count, u32 tx_count)
{
	u32 rx_before = adapter->rx_ring_count;
	u32 tx_before = adapter->tx_ring_count;
	struct ixb_spares rx = {}, tx = {}, xdp = {};
	struct ixb_port *port = adapter->bulk;
	int i, err = 0;

	adapter->rx_ring_count = rx_count;
	adapter->tx_ring_count = tx_count;

	if (tx_count != tx_before)
		err = ixb_spares_make(&tx, adapter->tx_ring,
				      adapter->num_tx_queues, tx_count,
				      ixgbe_setup_tx_resources) ?:
		      ixb_spares_make(&xdp, adapter->xdp_ring,
				      adapter->num_xdp_queues, tx_count,
				      ixgbe_setup_tx_resources);
	if (!err && rx_count != rx_before)
		err = ixb_rx_spares_make(port, &rx);
	if (err) {
		adapter->rx_ring_count = rx_before;
		adapter->tx_ring_count = tx_before;
		goto free;
	}

	for (i = 0; i < tx.made; i++) {
		ixb_skb_disable(adapter->tx_ring[i]);
		ixb_skb_enable(adapter->tx_ring[i], &tx.ring[i]);
	}
	for (i = 0; i < xdp.made; i++)
		ixb_xdp_swap(adapter->xdp_ring[i], &xdp.ring[i]);
	if (rx.made)
		ixb_rx_swap(port, rx.ring);
	ixb_reset_end(port);

free:
	ixb_spares_free(&xdp, ixgbe_free_tx_resources);
	ixb_spares_free(&tx, ixgbe_free_tx_resources);
	ixb_rx_spares_free(port, &rx);
	return err;
}

/* Half pages and a socket's chunks are safe only under a limit on the frame. */
static bool ixb_buffers_follow_mtu(const struct ixb_port *port, u32 mtu)
{
	const struct ixgbe_adapter *adapter = port->adapter;

	return (mtu > ETH_DATA_LEN) != (adapter->netdev->mtu > ETH_DATA_LEN) ||
	       !bitmap_empty(adapter->af_xdp_zc_qps, adapter->num_rx_queues);
}

/* At each moment the port's limit on a frame suits the buffers of every queue:
 * it falls before they shrink, and rises after they have grown.
 */
static void ixb_swap_for_mtu(struct ixb_port *port, struct ixgbe_ring *spares,
			     bool falls)
{
	struct ixgbe_adapter *adapter = port->adapter;
	int i;

	if (falls) {
		ixgbe_set_rx_buffer_len(adapter);
		ixb_rx_flush_fifo(port);
	} else if (adapter->netdev->mtu > ETH_DATA_LEN) {
		for (i = 0; i < adapter->num_rx_queues; i++)
			set_bit(__IXGBE_RX_3K_BUFFER,
				ixb_ring_state(adapter->rx_ring[i]));
	}
	ixb_rx_swap(port, spares);
}

int ixb_set_mtu(struct ixgbe_adapter *adapter, u32 mtu)
{
	struct net_device *netdev = adapter->netdev;
	struct ixb_port *port = adapter->bulk;
	bool falls = mtu < netdev->mtu;
	struct ixb_spares rx = {};
	int err = 0;

	if (ixb_buffers_follow_mtu(port, mtu))
		err = ixb_rx_spares_make(port, &rx);
	if (err)
		goto free;

	WRITE_ONCE(netdev->mtu, mtu);
	if (rx.made)
		ixb_swap_for_mtu(port, rx.ring, falls);
	ixgbe_set_rx_buffer_len(adapter);
	ixb_reset_end(port);
	ixb_refresh_flow_control(port);

free:
	ixb_rx_spares_free(port, &rx);
	return err;
}

/* The new interrupt rate calls for another write-back threshold. */
void ixb_set_wthresh(struct ixgbe_adapter *adapter)
{
	int i;

	for (i = 0; i < adapter->num_tx_queues; i++) {
		ixb_skb_disable(adapter->tx_ring[i]);
		ixb_skb_enable(adapter->tx_ring[i], NULL);
	}
	ixb_reset_end(adapter->bulk);
}
