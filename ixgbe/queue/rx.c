// SPDX-License-Identifier: GPL-2.0
/* An Rx queue's life: allocated with the stock ring's descriptors, configured
 * at each start, purged at each stop.
 *
 * ring->bulk_rx owns the queue. ring->bulk_rx_on says that the ring was last
 * configured for it and not for the stock routines, and alone decides how the
 * ring is polled and purged.
 */
#include "queue/queue.h"

static_assert(IXB_RX_HEADROOM + IXB_RX_BUF_LEN <= SKB_WITH_OVERHEAD(SZ_4K));
static_assert(IXGBE_REQ_RX_DESCRIPTOR_MULTIPLE % IXB_RX_ARM_UNIT == 0);

/* Apart, the slots alone would be rounded up to the size of both arrays. */
static bool ixb_rxq_alloc_slots(struct ixb_rxq *rxq, int node)
{
	u32 slots = rxq->count + IXB_RX_PREFETCH;

	rxq->bufs = kvzalloc_node(slots * sizeof(*rxq->bufs) +
				  rxq->count * sizeof(*rxq->xsk_bufs),
				  GFP_KERNEL, node);
	if (rxq->bufs)
		rxq->xsk_bufs = (void *)&rxq->bufs[slots];
	return rxq->bufs;
}

static int ixb_rxq_init(struct ixb_rxq *rxq, struct ixb_port *port,
			const struct ixgbe_ring *ring)
{
	struct ixgbe_q_vector *vector = ring->q_vector;
	struct ixgbe_adapter *adapter = port->adapter;
	struct napi_struct *napi;
	struct bulk_pool *pool;

	/* The stand-in goes from one NAPI to another. */
	napi = ring == port->stand_in ? NULL : &vector->napi;

	rxq->port = port;
	rxq->napi = &vector->napi;
	rxq->count = ring->count;
	rxq->stats = port->stats.queue[ring->queue_index].rx;
	ixb_xsk_init(rxq);

	if (!ixb_rxq_alloc_slots(rxq, vector->numa_node))
		return -ENOMEM;

	pool = bulk_pool_create(&port->bdev, napi, ring->count,
				adapter->tx_ring_count, vector->numa_node);
	if (IS_ERR(pool))
		return PTR_ERR(pool);

	rxq->pool = pool;
	ixb_forward_init(rxq);

	/* With macvlan offload, ring->netdev is not the port's. */
	return __xdp_rxq_info_reg(&rxq->info, adapter->netdev,
				  ring->queue_index, napi ? napi->napi_id : 0,
				  PAGE_SIZE) ?:
	       xdp_rxq_info_reg_mem_model(&rxq->info, MEM_TYPE_PAGE_SHARED,
					  NULL);
}

/* @ring may be a copy that ethtool is about to swap in, whose pointer is still
 * the original's. The self-test's rings have no vector, and stay stock.
 */
int ixb_rx_setup(struct ixgbe_adapter *adapter, struct ixgbe_ring *ring)
{
	int err = -ENOMEM;

	ring->bulk_rx = NULL;
	if (!ring->q_vector || !ixb_enabled(adapter))
		return 0;

	ring->bulk_rx = kvzalloc_node(sizeof(*ring->bulk_rx), GFP_KERNEL,
				      ring->q_vector->numa_node);
	if (ring->bulk_rx)
		err = ixb_rxq_init(ring->bulk_rx, adapter->bulk, ring);
	if (err)
		ixgbe_free_rx_resources(ring);

	return err;
}

/* page_pool may unmap the pages that are out, so the port's own Tx rings must
 * hold none. If it does not, it unmaps them when they come back, perhaps after
 * this device has been unplugged, so no other port's may hold any either.
 */
static void ixb_rx_recall(struct ixb_rxq *rxq)
{
	struct bulk_pool *pool = rxq->pool;
	struct ixb_port *port = rxq->port;

	if (port->up) {
		bulk_pool_leave_napi(pool);
		synchronize_net();
	}

	bulk_pool_empty(pool);
	if (port->up && bulk_pool_has_pages_out(pool))
		ixb_tx_drain_pool(port, pool);
	if (!COMPAT_POOL_UNMAPS_ALL && bulk_pool_has_pages_out(pool))
		ixb_tx_drain_ports(pool);
}

void ixb_rx_free(struct ixgbe_ring *ring)
{
	struct ixb_rxq *rxq = ring->bulk_rx;

	if (!rxq)
		return;

	ring->bulk_rx = NULL;
	if (rxq->pool) {
		ixb_rx_recall(rxq);
		bulk_pool_destroy(rxq->pool);
	}
	if (!rxq->port->up)
		bulk_arenas_unmap(&rxq->port->bdev);
	if (xdp_rxq_info_is_reg(&rxq->info))
		xdp_rxq_info_unreg(&rxq->info);
	kvfree(rxq->bufs);
	kvfree(rxq);
}

/* The self-test leaves each page in its slot, so a slot that is not armed can
 * have one too. Frees them all, and leaves the ring empty.
 */
void ixb_rx_clean_test_ring(struct ixgbe_ring *ring)
{
	u16 i;

	if (!ring->rx_buffer_info)
		return;

	for (i = 0; i < ring->count; i++) {
		if (!ring->rx_buffer_info[i].page)
			continue;

		ring->next_to_clean = i;
		ring->next_to_alloc = bulk_ring_add(i, 1, ring->count);
		ixgbe_clean_rx_ring(ring);
	}
}

/* LRO, FCoE and legacy-rx need the stock Rx routines. */
static bool ixb_rx_is_ours(struct ixgbe_ring *ring,
			   const struct ixb_config *cfg)
{
	return ring->xsk_pool ||
	       !(cfg->legacy_rx || cfg->fcoe || ring_is_rsc_enabled(ring));
}

/* The buffers that @ring should have, by the settings of its port alone. */
static struct bulk_shape ixb_rx_shape(struct ixgbe_ring *ring)
{
	struct bulk_shape shape = { PAGE_SIZE, IXB_RX_HEADROOM };
	struct ixb_port *port = ring->bulk_rx->port;
	struct ixb_config cfg = ixb_config_now(port);

	/* The pool of such a queue holds only copies, or stands in briefly. */
	if (ring->xsk_pool || !ixb_rx_is_ours(ring, &cfg) ||
	    ring == port->stand_in)
		return shape;

	/* The hardware counts a buffer in whole KB (8.2.2.9.5), more than half
	 * a page can take. The stock driver's limits on a frame protect the
	 * rest: the port's (8.2.2.16.6) and, after the 82599, the queue's
	 * (7.1.4). rx-all lifts the port's (7.1.5.1), and frames from a VF
	 * are not known to pass it (7.8.3.4). Each change brings us here.
	 */
	if (ixgbe_rx_pg_size(ring) == PAGE_SIZE &&
	    !(cfg.features & NETIF_F_RXALL) &&
	    (ixb_has_rlpml(port) || !cfg.vfs) &&
	    !(port->flags & IXB_F_WHOLE_PAGES))
		shape = (struct bulk_shape){ IXB_RX_HALF, IXGBE_SKB_PAD };

	if ((port->flags & IXB_F_DMA_HUGE) &&
	    bulk_dev_takes_arena(&port->bdev)) {
		shape.huge = true;
		shape.any_card = bulk_dev_readers(&port->bdev).any_card;
		shape.nid = ixb_vector_node(ring->q_vector);
	}
	return shape;
}

/* Would the running @ring get other buffers if it were configured now? */
bool ixb_rx_is_stale(struct ixgbe_ring *ring)
{
	struct bulk_shape shape = ixb_rx_shape(ring);

	return !bulk_pool_has_shape(ring->bulk_rx->pool, &shape);
}

/* The stock driver has programmed the queue for its own buffers, and is about
 * to enable it with the value returned.
 */
u32 ixb_rx_configure(struct ixgbe_ring *ring, u32 rxdctl)
{
	struct xsk_buff_pool *xsk = ring->xsk_pool;
	struct ixb_rxq *rxq = ring->bulk_rx;
	struct bulk_shape shape;
	struct ixb_config cfg;

	if (!rxq)
		return rxdctl;

	cfg = ixb_config_now(rxq->port);
	shape = ixb_rx_shape(ring);

	rxq->ring = ring;
	bulk_pool_set_shape(rxq->pool, &shape);
	xdp_init_buff(&rxq->xdp, shape.size, &rxq->info);

	/* The queue is about to be enabled, empty. If the port is running, a
	 * frame that waited for it would hold up all queues (7.1.5.5.1). With
	 * VFs a queue always drops, and this is the last chance to say so.
	 */
	if (rxq->port->up || cfg.vfs)
		ixb_rx_edit_srrctl(ring, 0, IXGBE_SRRCTL_DROP_EN);

	if (!ixb_rx_is_ours(ring, &cfg))
		return rxdctl;

	ixb_tune_rx(ring);
	rxq->skb_size = ixgbe_rx_pg_size(ring) / 2;
	rxq->buf_len = IXGBE_MAX_2K_FRAME_BUILD_SKB;

	if (xsk) {
		rxdctl = ixb_xsk_configure(rxq, &cfg, xsk, rxdctl);
	} else if (shape.size == PAGE_SIZE) {
		rxq->buf_len = IXB_RX_BUF_LEN;
		ixb_rx_set_buf_len(ring, IXB_RX_BUF_LEN);
		if (ixb_has_rlpml(rxq->port))
			rxdctl &= ~(IXGBE_RXDCTL_RLPMLMASK |
				    IXGBE_RXDCTL_RLPML_EN);
	}

	rxq->desc = ring->desc;
	rxq->xsk = xsk;
	ring->bulk_rx_on = true;
	return rxdctl;
}

/* The queue is enabled, and not yet polled. The poll makes up any lack. */
void ixb_rx_start(struct ixgbe_ring *ring)
{
	struct ixb_rxq *rxq = ring->bulk_rx;
	struct ixb_port *port = rxq->port;

	if (!rxq->xsk)
		ixb_rx_refill(rxq, GFP_KERNEL);
	/* The stand-in's poll may be taking the chunks of a bound socket. */
	else if (!port->up || !port->stand_in || rxq->xsk == port->binding)
		ixb_xsk_refill(rxq);
}

/* Each time that BHs come back on, a flooded queue on this CPU is polled. After
 * each buffer, that would take seconds. Only at the end, it would lose frames.
 */
static void ixb_rx_release_all(struct ixb_rxq *rxq)
{
	u32 i = 0;

	while (i < rxq->count) {
		u32 end = min_t(u32, i + NAPI_POLL_WEIGHT, rxq->count);

		local_bh_disable();
		for (; i < end; i++)
			if (rxq->bufs[i].dma)
				ixb_rx_release(rxq, &rxq->bufs[i]);
		local_bh_enable();
		cond_resched();
	}
}

/* The hardware queue has stopped, and is not being polled. */
void ixb_rx_purge(struct ixgbe_ring *ring)
{
	struct ixb_rxq *rxq = ring->bulk_rx;

	cancel_delayed_work_sync(&rxq->wait.reminder);
	while (rxq->armed) {
		if (ixb_rx_status(&rxq->desc[rxq->next]) & IXGBE_RXD_STAT_EOP)
			ixb_rx_count(rxq, IXB_RX_PURGED);
		if (rxq->xsk && rxq->xsk_bufs[rxq->next])
			ixb_xsk_release(rxq, 1);
		else
			ixb_rx_advance(rxq, 1);
	}

	ixb_rx_release_all(rxq);
	bulk_pool_drain(rxq->pool);

	rxq->next = 0;
	rxq->xsk = NULL;
	rxq->xsk_pages = 0;
	rxq->wait.room = 0;
	ring->bulk_rx_on = false;
	ring->xsk_pool = NULL;
}
