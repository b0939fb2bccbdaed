// SPDX-License-Identifier: GPL-2.0
/* An XDP Tx ring's life: allocation, start and stop.
 *
 * ring->bulk_tx owns it. The stock ring's indexes stay 0, so the stock driver's
 * hang and link-loss checks never reset the port on its account.
 */
#include <linux/vmalloc.h>

#include "tx/desc.h"

#define IXB_TXDCTL_WTHRESH	GENMASK(22, 16)

/* With its indexes at 0, the stock driver looks at its first buffer only. */
static int ixb_tx_shrink_stock_ring(struct ixgbe_ring *ring)
{
	struct ixgbe_tx_buffer *first = vzalloc(sizeof(*first));

	if (!first)
		return -ENOMEM;

	vfree(ring->tx_buffer_info);
	ring->tx_buffer_info = first;
	return 0;
}

static int ixb_txq_create(struct ixb_port *port, struct ixgbe_ring *ring)
{
	int node = ring->q_vector->numa_node;
	const struct bulk_tx_params params = {
		.bdev		= &port->bdev,
		.stats		= port->stats.queue[ring->queue_index].xdp,
		.ring_size	= ring->count,
		.min_len	= IXB_TX_MIN_LEN,
		.max_len	= IXB_TX_MAX_LEN,
		.node		= node,
	};
	struct ixb_txq *txq;
	int err;

	txq = kzalloc_node(sizeof(*txq), GFP_KERNEL, node);
	if (!txq)
		return -ENOMEM;

	ring->bulk_tx = txq;
	spin_lock_init(&txq->lock);
	timer_setup(&txq->timer, ixb_txq_timer, 0);
	txq->count = ring->count;
	err = bulk_tx_create(&txq->tx, &params);
	if (err)
		return err;

	txq->rs = kvzalloc_node(txq->count * sizeof(*txq->rs), GFP_KERNEL,
				node);
	return txq->rs ? ixb_tx_shrink_stock_ring(ring) : -ENOMEM;
}

/* @ring may be a copy that ethtool is about to swap in, whose pointers are
 * still the original's. The self-test's rings have no vector, and stay stock.
 */
int ixb_tx_setup(struct ixgbe_ring *ring)
{
	struct ixb_port *port;
	int err;

	ring->bulk_tx = NULL;
	ring->bulk_skb = NULL;
	if (!ring->q_vector || !ixb_enabled(ring->q_vector->adapter))
		return 0;

	port = ring->q_vector->adapter->bulk;
	if (ring_is_xdp(ring))
		err = ixb_txq_create(port, ring);
	else
		err = ixb_skb_setup(port, ring);
	if (err)
		ixgbe_free_tx_resources(ring);

	return err;
}

void ixb_tx_free(struct ixgbe_ring *ring)
{
	struct ixb_txq *txq = ring->bulk_tx;

	ixb_skb_free(ring);
	if (!txq)
		return;

	ring->bulk_tx = NULL;
	bulk_tx_destroy(&txq->tx);
	kvfree(txq->rs);
	kfree(txq);
}

static bool ixb_has_pools(const struct ixgbe_adapter *adapter)
{
	return (adapter->flags & IXGBE_FLAG_SRIOV_ENABLED) ||
	       ixb_vfs(adapter->bulk);
}

/* The stock driver is about to enable the queue with the value returned. */
u32 ixb_tx_configure(struct ixgbe_ring *ring, u32 txdctl)
{
	struct ixb_txq *txq = ring->bulk_tx;

	ring->bulk_pools = ring->q_vector &&
			   ixb_has_pools(ring->q_vector->adapter);
	if (!txq)
		return txdctl;

	txq->ring = ring;
	txq->desc = ring->desc;
	ixb_txq_begin(txq, ring->bulk_pools);
	/* A socket can go while the ring runs, so only txq->xsk may name it. */
	ring->xsk_pool = NULL;

	/* RS asks for a write-back only with a threshold of 0 (7.2.3.5.1). */
	return ixb_tune_tx(ring, txdctl) & ~IXB_TXDCTL_WTHRESH;
}

void ixb_txq_start(struct ixb_txq *txq, struct xsk_buff_pool *xsk)
{
	spin_lock_bh(&txq->lock);
	txq->running = true;
	ixb_txq_set_irq(txq, xsk);
	txq->stall_deadline = 0;
	txq->restarted = false;
	WRITE_ONCE(txq->xsk, xsk);
	spin_unlock_bh(&txq->lock);
}

void ixb_txq_stop(struct ixb_txq *txq)
{
	spin_lock_bh(&txq->lock);
	ixb_txq_flush(txq);
	txq->running = false;
	spin_unlock_bh(&txq->lock);
	timer_delete_sync(&txq->timer);
}

/* The ring has been stopped, and so has its hardware queue. */
void ixb_tx_purge(struct ixgbe_ring *ring)
{
	struct ixb_txq *txq = ring->bulk_tx;
	u32 i;

	spin_lock_bh(&txq->lock);
	WARN_ON_ONCE(txq->running);
	ixb_txq_reclaim(txq);

	for (i = txq->rs_tail; i != txq->rs_head;
	     i = bulk_ring_add(i, 1, txq->count))
		ixb_txq_count(txq, IXB_XDP_PURGED, txq->rs[i].frames);

	bulk_tx_release(&txq->tx, bulk_tx_fence(&txq->tx));
	txq->rs_tail = txq->rs_head;
	txq->used = 0;
	spin_unlock_bh(&txq->lock);
}
