// SPDX-License-Identifier: GPL-2.0
/* New memory for rings, which a live change allocates before it begins. */
#include "queue/queue.h"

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
	int err;

	ring->netdev = adapter->netdev;
	*ixb_ring_state(ring) = *ixb_ring_state(adapter->rx_ring[0]);

	err = ixgbe_setup_rx_resources(adapter, ring);
	if (err)
		return err;

	err = bulk_pool_reserve(ring->bulk_rx->pool);
	if (err)
		ixgbe_free_rx_resources(ring);
	return err;
}

/* Makes a spare of @count descriptors for each of @rings that @which names. */
int ixb_spares_make(struct ixb_spares *spares, struct ixgbe_ring **rings,
		    unsigned long which, u32 count,
		    int (*alloc)(struct ixgbe_ring *))
{
	u32 i;

	if (!which)
		return 0;

	spares->ring = kvcalloc(fls64(which), sizeof(*spares->ring),
				GFP_KERNEL);
	if (!spares->ring)
		return -ENOMEM;

	for_each_set_bit(i, &which, BITS_PER_LONG) {
		struct ixgbe_ring *spare = &spares->ring[i];
		int err;

		ixb_ring_init(spare, rings[i]->q_vector, i, count);
		if (ring_is_xdp(rings[i]))
			set_ring_xdp(spare);

		err = alloc(spare);
		if (err)
			return err;

		spares->made |= BIT(i);
	}
	return 0;
}

void ixb_spares_free(struct ixb_spares *spares,
		     void (*free)(struct ixgbe_ring *))
{
	u32 i;

	for_each_set_bit(i, &spares->made, BITS_PER_LONG)
		free(&spares->ring[i]);
	kvfree(spares->ring);
}
