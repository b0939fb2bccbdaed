// SPDX-License-Identifier: GPL-2.0
/* New memory for rings, which a live change allocates before it begins. */
#include "queue/queue.h"

/* Pages that a new queue is sure of. Its poll makes up any later lack. */
#define IXB_RX_RESERVE		IXGBE_MIN_RXD

/* Readies @ring for the allocation of @count descriptors. */
void ixb_ring_init(struct ixgbe_ring *ring, struct ixgbe_q_vector *vector,
		   u32 index, u32 count)
{
	memset(ring, 0, sizeof(*ring));
	ring->dev = &vector->adapter->pdev->dev;
	ring->q_vector = vector;
	ring->queue_index = index;
	ring->ring_idx = index;
	ring->reg_idx = index;
	ring->count = count;
}

/* The ring keeps its address, which sockets and the stock driver hold. */
void ixb_ring_exchange(struct ixgbe_ring *ring, struct ixgbe_ring *spare)
{
	swap(ring->desc, spare->desc);
	swap(ring->dma, spare->dma);
	swap(ring->size, spare->size);
	swap(ring->count, spare->count);
	/* In a union with the Rx ring's. */
	swap(ring->tx_buffer_info, spare->tx_buffer_info);
	swap(ring->bulk_rx, spare->bulk_rx);
	swap(ring->bulk_rx_on, spare->bulk_rx_on);
	swap(ring->bulk_tx, spare->bulk_tx);
	swap(ring->bulk_skb, spare->bulk_skb);
}

/* Gives @ring, from ixb_ring_init(), all that it needs to receive. */
int ixb_rx_alloc(struct ixgbe_ring *ring)
{
	struct ixgbe_adapter *adapter = ring->q_vector->adapter;
	struct ixb_rxq *rxq;
	int err;

	ring->netdev = adapter->netdev;
	*ixb_ring_state(ring) = *ixb_ring_state(adapter->rx_ring[0]);

	err = ixgbe_setup_rx_resources(adapter, ring);
	if (err)
		return err;

	for (rxq = ring->bulk_rx; rxq->stale < IXB_RX_RESERVE; rxq->stale++) {
		if (!bulk_pool_alloc(&rxq->pool, &rxq->bufs[rxq->stale],
				     GFP_KERNEL)) {
			ixgbe_free_rx_resources(ring);
			return -ENOMEM;
		}
	}
	return 0;
}

int ixb_spares_make(struct ixb_spares *spares, struct ixgbe_ring **rings,
		    u32 n, u32 count, int (*alloc)(struct ixgbe_ring *))
{
	spares->ring = kvcalloc(n, sizeof(*spares->ring), GFP_KERNEL);
	if (!spares->ring)
		return -ENOMEM;

	for (; spares->made < n; spares->made++) {
		struct ixgbe_ring *spare = &spares->ring[spares->made];
		struct ixgbe_ring *ring = rings[spares->made];
		int err;

		ixb_ring_init(spare, ring->q_vector, ring->queue_index, count);
		if (ring_is_xdp(ring))
			set_ring_xdp(spare);

		err = alloc(spare);
		if (err)
			return err;
	}
	return 0;
}

void ixb_spares_free(struct ixb_spares *spares,
		     void (*free)(struct ixgbe_ring *))
{
	while (spares->made)
		free(&spares->ring[--spares->made]);
	kvfree(spares->ring);
}
