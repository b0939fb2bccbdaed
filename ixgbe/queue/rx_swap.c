// SPDX-License-Identifier: GPL-2.0
/* Gives each Rx queue new memory without losing its frames.
 *
 * A queue has to be disabled for that, and a disabled queue drops (4.6.7.1.1).
 * So a stand-in, on the first hardware queue that is free, takes its frames
 * meanwhile. It is polled in the queue's place and under the queue's number,
 * and each of the two runs dry before the other is polled, which keeps the
 * frames in order unless the queue is overloaded.
 */
#include "queue/queue.h"

#define IXB_STAND_IN_DESCS	1024

/**
 * struct ixb_stand_in - receives for one queue after the other
 * @ring: its ring, whose buffers take a frame of any length
 * @stats: what it has counted for the present queue, by enum ixb_rx_stat
 */
struct ixb_stand_in {
	struct ixgbe_ring ring;
	u64_stats_t stats[IXB_RX_STATS];
};

int ixb_stand_in_create(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_stand_in *stand_in;
	struct ixgbe_ring *ring;
	int err;

	stand_in = kzalloc(sizeof(*stand_in), GFP_KERNEL);
	if (!stand_in)
		return -ENOMEM;

	ring = &stand_in->ring;
	ixb_ring_init(ring, adapter->q_vector[0], adapter->num_rx_queues,
		      IXB_STAND_IN_DESCS);
	port->stand_in = ring;
	err = ixb_rx_alloc(ring);
	if (err) {
		port->stand_in = NULL;
		kfree(stand_in);
		return err;
	}

	set_bit(__IXGBE_RX_3K_BUFFER, ixb_ring_state(ring));
	ring->bulk_rx->stats = stand_in->stats;
	return 0;
}

void ixb_stand_in_destroy(struct ixb_port *port)
{
	struct ixgbe_ring *ring = port->stand_in;

	if (!ring)
		return;

	port->stand_in = NULL;
	ixgbe_free_rx_resources(ring);
	kfree(container_of(ring, struct ixb_stand_in, ring));
}

static void ixb_stand_in_for(struct ixgbe_ring *stand_in,
			     const struct ixgbe_ring *ring)
{
	struct ixgbe_q_vector *vector = ring->q_vector;

	stand_in->q_vector = vector;
	stand_in->queue_index = ring->queue_index;
	stand_in->bulk_rx->napi = &vector->napi;
	stand_in->bulk_rx->info.queue_index = ring->queue_index;
	ixb_vector_map_rx(stand_in);
}

static void ixb_rx_poll_instead(struct ixgbe_ring *ring, struct ixgbe_ring *of)
{
	ixgbe_add_ring(ring, &of->q_vector->rx);
	ixb_vector_remove(of, &of->q_vector->rx);
}

/* Drains @from, whose frames have been steered to @to. Rules move one by one,
 * so @to can have filled up meanwhile, and hold up the last frames of @from
 * (7.1.5.5.1). Then the two take turns.
 */
static void ixb_rx_run_dry(struct ixgbe_ring *from, struct ixgbe_ring *to)
{
	u64 before, end = to->stats.packets + to->count + IXB_FIFO_FRAMES;
	struct ixb_rxq *rxq = to->bulk_rx;
	u32 armed;

	ixb_rx_drain(from);
	while (ixb_rx_lags(rxq) && to->stats.packets < end) {
		before = to->stats.packets;
		armed = rxq->armed;
		/* Under traffic, a socket's ring must not wait for chunks. */
		if (rxq->xsk && from->stats.packets)
			rxq->wait.chunks = get_jiffies_64();

		ixb_rx_poll_instead(to, from);
		ixb_vector_poll(from->q_vector);
		ixb_rx_poll_instead(from, to);
		ixb_rx_drain(from);
		if (to->stats.packets == before && rxq->armed == armed)
			break;
	}
}

/* Hands the queue's work to the stand-in, and leaves the ring hidden. */
static void ixb_rx_step_down(struct ixb_port *port, struct ixgbe_ring *ring)
{
	struct ixgbe_ring *stand_in = port->stand_in;

	ixb_stand_in_for(stand_in, ring);
	ixb_steer(port, ring->queue_index, stand_in->reg_idx);

	ixb_vector_pause(ring->q_vector);
	/* The stand-in has no turn while the ring has the socket's chunks. */
	if (ring->xsk_pool && port->xsk[ring->queue_index] &&
	    port->adapter->xdp_prog)
		ixb_rx_drain(ring);
	else
		ixb_rx_run_dry(ring, stand_in);
	if (!ixb_rx_disable(ring)) {
		ixb_vector_resume(ring->q_vector);
		ixb_reset_begin(port, "an Rx queue does not stop");
		return;
	}

	ixb_rx_hide(ring);
	bulk_pool_leave_napi(ring->bulk_rx->pool);
	/* The stand-in's frames are copied into the socket's chunks. */
	if (ring->xsk_pool)
		ixgbe_clean_rx_ring(ring);
	ixb_rx_poll_instead(stand_in, ring);
	ixb_vector_resume(ring->q_vector);
}

/* Until the ring is shown, its frames wait and do not drop (8.2.2.9.5). */
static void ixb_rx_step_up(struct ixb_port *port, struct ixgbe_ring *ring)
{
	struct ixgbe_ring *stand_in = port->stand_in;

	ixb_rx_edit_srrctl(ring, IXGBE_SRRCTL_DROP_EN, 0);
	ixb_steer(port, ring->queue_index, ring->reg_idx);

	ixb_vector_pause(ring->q_vector);
	/* A bound socket's ring gets its chunks only now. */
	if (ring->xsk_pool) {
		ixb_rx_drain(stand_in);
		ixb_xsk_refill(ring->bulk_rx);
	}
	WRITE_ONCE(ring->netdev, port->adapter->netdev);
	ixb_rx_run_dry(stand_in, ring);
	ixb_stats_adopt_rx(ring, stand_in);
	ixb_rx_poll_instead(ring, stand_in);

	ixb_vector_poll(ring->q_vector);
	ixb_rx_drain(ring);
	ixb_rx_show(ring);
	ixb_vector_resume(ring->q_vector);
}

static void ixb_rx_swap_one(struct ixb_port *port, struct ixgbe_ring *ring,
			    struct ixgbe_ring *spare)
{
	bool had_socket = ring->xsk_pool;

	if (port->up)
		ixb_rx_step_down(port, ring);

	ixb_ring_exchange(ring, spare);
	spare->bulk_rx->ring = spare;
	if (!port->up)
		return;

	ixgbe_configure_rx_ring(port->adapter, ring);
	/* Only a new socket is given time to fill its ring, and only if the
	 * frames wait for it.
	 */
	if (had_socket || port->rx_drops)
		ring->bulk_rx->wait.chunks = get_jiffies_64();
	ixb_rx_step_up(port, ring);
	ixgbe_clean_rx_ring(spare);
}

/* Exchanges the memory of each Rx ring that has one of @spares. */
void ixb_rx_swap(struct ixb_port *port, struct ixb_spares *spares)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixgbe_ring *stand_in = port->stand_in;
	int i;

	if (port->up) {
		ixb_atr_suspend(port);
		ixb_rx_enable(stand_in);
		ixb_rx_edit_srrctl(stand_in, IXGBE_SRRCTL_DROP_EN, 0);
	}

	for_each_set_bit(i, &spares->made, BITS_PER_LONG)
		ixb_rx_swap_one(port, adapter->rx_ring[i], &spares->ring[i]);

	if (port->up) {
		ixb_atr_resume(port);
		if (!ixb_queue_disable(port, IXGBE_RXDCTL(stand_in->reg_idx)))
			ixb_reset_begin(port, "an Rx queue does not stop");
	}
	fsleep(IXB_RX_SETTLE_US);
	ixgbe_clean_rx_ring(stand_in);

	/* It can have purged frames that another queue had held up. */
	ixb_vector_pause(adapter->q_vector[0]);
	ixb_stats_adopt_rx(adapter->rx_ring[0], stand_in);
	ixb_vector_resume(adapter->q_vector[0]);
}
