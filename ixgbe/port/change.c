// SPDX-License-Identifier: GPL-2.0
/* Changes a running port, and keeps its link and its frames.
 *
 * A change first allocates all the memory that it needs, and changes nothing if
 * that fails. Each ring then exchanges its memory with its spare, one queue at
 * a time.
 */
#include <linux/rtnetlink.h>

#include "port/control.h"

/**
 * struct ixb_change - what a running port is to have
 * @rx_count: descriptors in an Rx ring
 * @tx_count: descriptors in a Tx ring
 * @mtu: the MTU
 * @channels: the number of channels
 * @rx_rings: a bit for each Rx ring that needs new memory
 * @rx_all: the card stores bad frames, of any length
 * @restart_tx: the stack's Tx rings have to be configured again
 * @fit_xdp: the XDP rings may need another length, whatever @tx_count is
 */
struct ixb_change {
	u32 rx_count;
	u32 tx_count;
	u32 mtu;
	u32 channels;
	unsigned long rx_rings;
	bool rx_all;
	bool restart_tx;
	bool fit_xdp;
};

static unsigned long ixb_first_rings(u32 n)
{
	return n ? GENMASK(n - 1, 0) : 0;
}

/* Returns a bit for each XDP ring whose length does not suit the port. */
static unsigned long ixb_misfit_xdp_rings(const struct ixgbe_adapter *adapter)
{
	unsigned long rings = 0;
	u32 i;

	for (i = 0; i < adapter->num_xdp_queues; i++)
		if (adapter->xdp_ring[i]->count != ixb_xdp_ring_count(adapter))
			rings |= BIT(i);

	return rings;
}

static struct ixb_change ixb_no_change(const struct ixgbe_adapter *adapter)
{
	return (struct ixb_change){
		.rx_count	= adapter->rx_ring_count,
		.tx_count	= adapter->tx_ring_count,
		.mtu		= adapter->netdev->mtu,
		.channels	= adapter->num_rx_queues,
		.rx_all		= adapter->bulk->rx_all,
	};
}

static void ixb_store_bad_frames(struct ixb_port *port, bool on)
{
	struct net_device *netdev = port->adapter->netdev;

	netif_addr_lock_bh(netdev);
	port->rx_all = on;
	ixgbe_set_rx_mode(netdev);
	netif_addr_unlock_bh(netdev);
}

/* At each moment the port's limit on a frame suits the buffers of every queue:
 * it falls before they shrink, and rises after they have grown. Storing bad
 * frames lifts it (7.1.5.1).
 */
static void ixb_change_rx(struct ixb_port *port, struct ixb_spares *rx, u32 mtu,
			  bool rx_all)
{
	struct ixgbe_adapter *adapter = port->adapter;
	bool rx_all_ends = port->rx_all && !rx_all;
	u32 i, before = adapter->netdev->mtu;

	WRITE_ONCE(adapter->netdev->mtu, mtu);
	if (rx_all_ends)
		ixb_store_bad_frames(port, false);
	if (rx->made && (mtu < before || rx_all_ends)) {
		ixgbe_set_rx_buffer_len(adapter);
		ixb_rx_flush_fifo(port);
	}
	for (i = 0; mtu > ETH_DATA_LEN && i < adapter->num_rx_queues; i++)
		set_bit(__IXGBE_RX_3K_BUFFER,
			ixb_ring_state(adapter->rx_ring[i]));

	if (rx->made)
		ixb_rx_swap(port, rx);
	if (mtu != before)
		ixgbe_set_rx_buffer_len(adapter);
	if (rx_all && !port->rx_all)
		ixb_store_bad_frames(port, true);
}

static void ixb_change_tx(struct ixgbe_adapter *adapter, struct ixb_spares *tx,
			  struct ixb_spares *xdp, bool restart)
{
	u32 i;

	for (i = 0; (tx->made || restart) && i < adapter->num_tx_queues; i++) {
		ixb_skb_disable(adapter->tx_ring[i]);
		ixb_skb_enable(adapter->tx_ring[i],
			       tx->made ? &tx->ring[i] : NULL);
	}
	for_each_set_bit(i, &xdp->made, BITS_PER_LONG)
		ixb_xdp_swap(adapter->xdp_ring[i], &xdp->ring[i]);
}

static int ixb_change(struct ixb_port *port, const struct ixb_change *to)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_change from = ixb_no_change(adapter);
	struct ixb_spares rx = {}, tx = {}, xdp = {};
	int err = 0;

	/* A new pool is sized by these. */
	adapter->rx_ring_count = to->rx_count;
	adapter->tx_ring_count = to->tx_count;

	if (to->tx_count != from.tx_count)
		err = ixb_spares_make(&tx, adapter->tx_ring,
				      ixb_first_rings(adapter->num_tx_queues),
				      to->tx_count, ixgbe_setup_tx_resources);
	if (!err && (to->tx_count != from.tx_count || to->fit_xdp))
		err = ixb_spares_make(&xdp, adapter->xdp_ring,
				      ixb_misfit_xdp_rings(adapter),
				      ixb_xdp_ring_count(adapter),
				      ixgbe_setup_tx_resources);
	if (!err && to->rx_rings)
		err = ixb_spares_make(&rx, adapter->rx_ring, to->rx_rings,
				      to->rx_count, ixb_rx_alloc) ?:
		      ixb_stand_in_create(port);
	err = err ?: ixb_channels_alloc(port, to->channels);
	if (err) {
		adapter->rx_ring_count = from.rx_count;
		adapter->tx_ring_count = from.tx_count;
		goto free;
	}

	ixb_change_tx(adapter, &tx, &xdp, to->restart_tx);
	ixb_change_rx(port, &rx, to->mtu, to->rx_all);
	if (to->channels != from.channels)
		err = ixb_channels_change(port, to->channels);
	ixb_reset_end(port);
	if (to->mtu != from.mtu || to->channels != from.channels)
		ixb_refresh_flow_control(port);

	ixb_channels_free(adapter, adapter->num_rx_queues,
			  max(from.channels, to->channels));
free:
	ixb_spares_free(&xdp, ixgbe_free_tx_resources);
	ixb_spares_free(&tx, ixgbe_free_tx_resources);
	ixb_stand_in_destroy(port);
	ixb_spares_free(&rx, ixgbe_free_rx_resources);
	return err;
}

int ixb_set_rings(struct ixgbe_adapter *adapter, u32 rx_count, u32 tx_count)
{
	struct ixb_change to = ixb_no_change(adapter);

	if (rx_count != to.rx_count)
		to.rx_rings = ixb_first_rings(to.channels);
	to.rx_count = rx_count;
	to.tx_count = tx_count;
	return ixb_change(adapter->bulk, &to);
}

int ixb_set_mtu(struct ixgbe_adapter *adapter, u32 mtu)
{
	struct ixb_change to = ixb_no_change(adapter);

	/* Halves and chunks are safe only under a frame limit (8.2.2.16.6). */
	if ((min(mtu, to.mtu) <= ETH_DATA_LEN &&
	     max(mtu, to.mtu) > ETH_DATA_LEN) ||
	    !bitmap_empty(adapter->af_xdp_zc_qps, to.channels))
		to.rx_rings = ixb_first_rings(to.channels);
	to.mtu = mtu;
	return ixb_change(adapter->bulk, &to);
}

/* The new interrupt rate calls for another write-back threshold. */
void ixb_set_wthresh(struct ixgbe_adapter *adapter)
{
	struct ixb_change to = ixb_no_change(adapter);

	to.restart_tx = true;
	ixb_change(adapter->bulk, &to);
}

/* Call when a program has come or gone. The rings that the port has will do if
 * there is no memory for others.
 */
void ixb_fit_xdp_rings(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_change to = ixb_no_change(adapter);

	to.fit_xdp = ixb_is_live(adapter) && ixb_misfit_xdp_rings(adapter);
	if (to.fit_xdp && ixb_change(port, &to))
		netdev_warn(adapter->netdev,
			    "no memory for XDP Tx rings of %u descriptors\n",
			    ixb_xdp_ring_count(adapter));
}

/* The stock driver has checked the request, and put it into the limits. */
int ixb_set_channels(struct ixgbe_adapter *adapter)
{
	struct ixb_change to = ixb_no_change(adapter);

	to.channels = adapter->ring_feature[RING_F_FDIR].limit;
	if (!ixb_steer_fits(adapter->bulk, to.channels))
		return -EINVAL;
	if (!ixb_is_live(adapter) || to.channels > adapter->num_xdp_queues)
		return ixb_rebuild(adapter->bulk);

	return ixb_change(adapter->bulk, &to);
}

/* Returns a bit for each Rx ring that is @due. */
static unsigned long ixb_rx_rings(struct ixgbe_adapter *adapter,
				  bool (*due)(struct ixgbe_ring *))
{
	unsigned long rings = 0;
	u32 i;

	for (i = 0; i < adapter->num_rx_queues; i++)
		if (due(adapter->rx_ring[i]))
			rings |= BIT(i);

	return rings;
}

static bool ixb_minds_rx_all(struct ixgbe_ring *ring)
{
	return ring->xsk_pool || ixb_rx_is_stale(ring);
}

static void ixb_set_rx_all(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_change to = ixb_no_change(adapter);

	to.rx_all = adapter->netdev->features & NETIF_F_RXALL;
	to.rx_rings = ixb_rx_rings(adapter, ixb_minds_rx_all);
	if (!ixb_change(port, &to))
		return;

	netdev_warn(adapter->netdev,
		    "refused: no memory for the buffers that go with rx-all\n");
	adapter->netdev->features ^= NETIF_F_RXALL;
	ixb_store_bad_frames(port, port->rx_all);
}

/* The stock driver has stored the features that have @changed, and wants to
 * restart the port for them. Returns false if it has to.
 */
bool ixb_set_features(struct ixgbe_adapter *adapter, netdev_features_t changed)
{
	struct ixb_port *port = adapter->bulk;

	if (!ixb_is_live(adapter) ||
	    (changed & (NETIF_F_LRO | NETIF_F_LOOPBACK)) ||
	    (ixb_rules_apply(adapter) && !ixb_fdir_has_table(port)))
		return false;

	ixb_fdir_switch(port);
	ixb_rules_write(port);
	if (changed & NETIF_F_RXALL)
		ixb_set_rx_all(port);

	return true;
}

/* Has each of the Rx @rings begin or cease to receive into a socket's memory.
 * A socket's end cannot be refused, so at worst those queues restart.
 */
void ixb_switch_sockets(struct ixb_port *port, unsigned long rings)
{
	struct ixb_change to = ixb_no_change(port->adapter);
	u32 i;

	to.rx_rings = rings;
	if (!rings || (ixb_is_live(port->adapter) && !ixb_change(port, &to)))
		return;

	for_each_set_bit(i, &rings, BITS_PER_LONG)
		ixb_rx_restart(port->adapter->rx_ring[i]);
}

static int ixb_renew(struct ixb_port *port, bool (*due)(struct ixgbe_ring *))
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_change to = ixb_no_change(adapter);

	if (port->up && ixb_enabled(adapter))
		to.rx_rings = ixb_rx_rings(adapter, due);
	if (!to.rx_rings)
		return 0;

	return ixb_is_live(adapter) ? ixb_change(port, &to) : ixb_rebuild(port);
}

/* Gives new buffers to each Rx ring whose settings now call for others. */
int ixb_renew_buffers(struct ixb_port *port)
{
	return ixb_renew(port, ixb_rx_is_stale);
}

/* page_pool's pages would have to be forced out of a paused Tx ring. */
static bool ixb_arenas_should_move(struct ixgbe_ring *ring)
{
	const struct bulk_pool *pool = ring->bulk_rx->pool;

	return pool->arenas && !bulk_pool_is_mixed(pool) &&
	       ixb_rx_is_stale(ring);
}

/* For the watchdog: arenas follow their queue's interrupt to its NUMA node. If
 * RTNL is busy or memory is short, the next round tries again.
 */
void ixb_follow_irqs(struct ixgbe_adapter *adapter)
{
	if (num_online_nodes() == 1 ||
	    !bulk_dev_takes_arena(&adapter->bulk->bdev) || !rtnl_trylock())
		return;

	if (ixb_is_live(adapter))
		ixb_renew(adapter->bulk, ixb_arenas_should_move);
	rtnl_unlock();
}
