// SPDX-License-Identifier: GPL-2.0
/* Changes the number of channels on a running port.
 *
 * A port with XDP rings has one on every vector, whatever its channels. So the
 * vectors stay, with their IRQs and NAPIs, and only the stack's Tx rings and
 * the Rx rings come and go. Channel N uses the vector of XDP ring N.
 */
#include "port/control.h"

/* Hardware Tx queues for the stack: as many as it can get without a restart. */
static u32 ixb_skb_queues(const struct ixgbe_adapter *adapter)
{
	if (!ixb_enabled(adapter) || (adapter->flags & IXB_DIVIDED))
		return adapter->num_tx_queues;

	return max(adapter->num_tx_queues,
		   min(adapter->num_xdp_queues, IXGBE_MAX_FDIR_INDICES));
}

/* The XDP rings follow those. The queue after them is for ixb_xdp_swap(). */
u32 ixb_tx_queues(const struct ixgbe_adapter *adapter)
{
	return ixb_skb_queues(adapter) + adapter->num_xdp_queues;
}

/* The stock driver has made its rings anew. */
void ixb_channels_place(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	u32 i, first = adapter->tx_ring[0]->reg_idx + ixb_skb_queues(adapter);

	for (i = 0; i < adapter->num_xdp_queues; i++)
		adapter->xdp_ring[i]->reg_idx = first + i;
	port->free_txq = ixb_tx_queues(adapter);
}

/* The service task reads the rings under no lock, so those of a channel that
 * has gone keep their place, empty, until the port is down.
 */
void ixb_channels_forget(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	int i;

	for (i = adapter->num_rx_queues; i < MAX_RX_QUEUES; i++)
		WRITE_ONCE(adapter->rx_ring[i], NULL);
	for (i = adapter->num_tx_queues; i < MAX_TX_QUEUES; i++)
		WRITE_ONCE(adapter->tx_ring[i], NULL);
}

/* The vectors have no room for rings beyond those that they were made with. */
static int ixb_channel_find_room(struct ixb_port *port, u32 i)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixgbe_ring *rings;

	if (adapter->rx_ring[i])
		return 0;

	if (!port->added[i])
		port->added[i] = devm_kzalloc(&adapter->pdev->dev,
					      2 * sizeof(*rings) +
					      SMP_CACHE_BYTES, GFP_KERNEL);
	if (!port->added[i])
		return -ENOMEM;

	rings = PTR_ALIGN(port->added[i], SMP_CACHE_BYTES);
	WRITE_ONCE(adapter->rx_ring[i], &rings[0]);
	WRITE_ONCE(adapter->tx_ring[i], &rings[1]);
	return 0;
}

static int ixb_channel_alloc(struct ixb_port *port, u32 i)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixgbe_q_vector *vector = adapter->xdp_ring[i]->q_vector;
	int err = ixb_channel_find_room(port, i);
	struct ixgbe_ring *rx, *tx;

	if (err)
		return err;

	rx = adapter->rx_ring[i];
	tx = adapter->tx_ring[i];
	ixb_ring_init(rx, vector, i, adapter->rx_ring_count);
	ixb_ring_init(tx, vector, i, adapter->tx_ring_count);
	tx->netdev = adapter->netdev;

	err = ixgbe_setup_tx_resources(tx);
	if (err)
		return err;

	err = ixb_rx_alloc(rx);
	if (err)
		ixgbe_free_tx_resources(tx);
	return err;
}

/* Frees the channels from @i up to @end, which are not in use. */
void ixb_channels_free(struct ixgbe_adapter *adapter, u32 i, u32 end)
{
	for (; i < end; i++) {
		ixgbe_free_tx_resources(adapter->tx_ring[i]);
		ixgbe_free_rx_resources(adapter->rx_ring[i]);
	}
}

/* Gives memory to the channels that the port lacks of @count: all, or none. */
int ixb_channels_alloc(struct ixb_port *port, u32 count)
{
	u32 i, before = port->adapter->num_rx_queues;
	int err = 0;

	for (i = before; i < count && !err; i++)
		err = ixb_channel_alloc(port, i);
	if (err)
		ixb_channels_free(port->adapter, before, i - 1);

	return err;
}

static void ixb_channel_start(struct ixb_port *port, u32 i)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixgbe_ring *rx = adapter->rx_ring[i], *tx = adapter->tx_ring[i];
	struct ixgbe_q_vector *vector = rx->q_vector;

	ixb_rx_enable(rx);
	ixb_vector_map_tx(tx, true);
	ixb_skb_enable(tx, NULL);

	ixb_vector_pause(vector);
	ixgbe_add_ring(rx, &vector->rx);
	ixgbe_add_ring(tx, &vector->tx);
	ixb_vector_resume(vector);
}

/* Neither the stack nor the steering sends it frames any more. */
static void ixb_channel_stop(struct ixb_port *port, u32 i)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixgbe_ring *rx = adapter->rx_ring[i], *tx = adapter->tx_ring[i];
	bool stopped;

	ixb_skb_disable(tx);
	/* The stack's watchdog minds queues that are not in use, too. */
	netif_tx_start_queue(txring_txq(tx));
	if (!port->up)
		return;

	ixb_vector_pause(rx->q_vector);
	ixb_rx_drain(rx);
	stopped = ixb_rx_disable(rx);
	ixb_vector_resume(rx->q_vector);
	if (!stopped)
		ixb_reset_begin(port, "an Rx queue does not stop");
}

static void ixb_channel_remove(struct ixb_port *port, u32 i)
{
	struct ixgbe_ring *rx = port->adapter->rx_ring[i];
	struct ixgbe_q_vector *vector = rx->q_vector;

	ixb_vector_pause(vector);
	ixb_vector_remove(rx, &vector->rx);
	ixb_vector_remove(port->adapter->tx_ring[i], &vector->tx);
	bulk_pool_leave_napi(rx->bulk_rx->pool);
	ixb_stats_save_channel(port, i);
	ixb_vector_resume(vector);
}

/* Takes away the channels from @count on, which the stack sends nothing to. */
static void ixb_channels_remove(struct ixb_port *port, u32 count)
{
	struct ixgbe_adapter *adapter = port->adapter;
	u32 i, before = adapter->num_rx_queues;

	for (i = count; i < before; i++)
		ixb_channel_stop(port, i);

	ixb_irq_link_queues(port, false);
	for (i = count; i < before; i++)
		ixb_channel_remove(port, i);
	WRITE_ONCE(adapter->num_rx_queues, count);
	WRITE_ONCE(adapter->num_tx_queues, count);
	/* No earlier, as RPS warns of a frame from a queue above the count. */
	WARN_ON_ONCE(netif_set_real_num_rx_queues(adapter->netdev, count));

	ixb_vector_pause(adapter->q_vector[0]);
	ixb_stats_restore(port);
	ixb_vector_resume(adapter->q_vector[0]);
	if (port->up)
		ixb_irq_link_queues(port, true);
}

static int ixb_channels_add(struct ixb_port *port, u32 count)
{
	struct ixgbe_adapter *adapter = port->adapter;
	u32 i, before = adapter->num_rx_queues;
	int err;

	ixb_irq_spread(port);
	for (i = before; i < count; i++)
		ixb_channel_start(port, i);
	/* The service task may walk the rings as soon as it sees the counts. */
	smp_wmb();
	WRITE_ONCE(adapter->num_rx_queues, count);
	WRITE_ONCE(adapter->num_tx_queues, count);

	err = netif_set_real_num_queues(adapter->netdev, count, count);
	if (err)
		ixb_channels_remove(port, before);
	else
		ixb_irq_link_queues(port, true);
	return err;
}

/* Spreads the frames over @count channels. The kernel has checked that a table
 * of the user's fits them.
 */
static void ixb_channels_steer(struct ixgbe_adapter *adapter, u32 count)
{
	struct ixgbe_ring_feature *rss = &adapter->ring_feature[RING_F_RSS];
	u32 i;

	rss->indices = rss->limit;
	adapter->ring_feature[RING_F_FDIR].indices = count;

	/* As a restart would leave it. */
	if (count > 1 && adapter->atr_sample_rate &&
	    !(adapter->flags & IXGBE_FLAG_FDIR_PERFECT_CAPABLE))
		adapter->flags |= IXGBE_FLAG_FDIR_HASH_CAPABLE;
	else
		adapter->flags &= ~IXGBE_FLAG_FDIR_HASH_CAPABLE;

	if (netif_is_rxfh_configured(adapter->netdev))
		return;

	for (i = 0; i < ixgbe_rss_indir_tbl_entries(adapter); i++)
		adapter->rss_indir_tbl[i] =
			ethtool_rxfh_indir_default(i, rss->indices);
	ixgbe_store_reta(adapter);
}

/* Leaves the memory of the channels that are not in use to the caller. */
int ixb_channels_change(struct ixb_port *port, u32 count)
{
	struct ixgbe_adapter *adapter = port->adapter;
	bool fewer = count < adapter->num_rx_queues;
	int err;

	err = fewer ? netif_set_real_num_tx_queues(adapter->netdev, count) :
		      ixb_channels_add(port, count);
	if (err)
		return err;

	if (fewer)
		ixb_atr_suspend(port);
	ixb_channels_steer(adapter, count);
	if (fewer)
		ixb_channels_remove(port, count);

	/* Without pause frames, full queues drop only if there are several. */
	ixgbe_update_rx_drop(adapter);
	ixb_atr_resume(port);
	ixb_irq_rename(port);
	return 0;
}
