// SPDX-License-Identifier: GPL-2.0
/* The direct and copy tiers for the head of an skb.
 *
 * Only the head's address changes. The stock driver still writes every
 * descriptor and keeps the skb until completion, so offloads, timestamps and
 * byte queue limits work as they do there.
 */
#include "tx/txq.h"

/* Bits of ixgbe_tx_buffer.tx_flags that the stock driver leaves free. */
#define IXB_SKB_DIRECT	BIT(14)
#define IXB_SKB_COPIED	BIT(15)

static_assert(IXB_SKB_DIRECT > IXGBE_TX_FLAGS_FCOE);
static_assert(!(IXB_SKB_COPIED & IXGBE_TX_FLAGS_VLAN_MASK));

/**
 * struct ixb_skbq - what a Tx ring of the stack needs for the tiers
 * @bdev: the device
 * @copies: counter
 * @undo: the copy area's head before the last copy
 * @copy: filled under the queue's Tx lock, and freed by its NAPI
 */
struct ixb_skbq {
	const struct bulk_dev *bdev;
	u64_stats_t *copies;
	u32 undo;
	struct bulk_copy copy;
};

int ixb_skb_setup(struct ixb_port *port, struct ixgbe_ring *ring)
{
	struct ixb_skbq *skbq;

	skbq = kzalloc_node(sizeof(*skbq), GFP_KERNEL,
			    ring->q_vector->numa_node);
	if (!skbq)
		return -ENOMEM;

	ring->bulk_skb = skbq;
	skbq->bdev = &port->bdev;
	skbq->copies = &port->stats.queue[ring->queue_index].tx_copybreak;
	/* Byte queue limits keep such a ring far from full. */
	return bulk_copy_create(&skbq->copy, ring->dev,
				ring->count * BULK_COPY_ALIGN);
}

void ixb_skb_free(struct ixgbe_ring *ring)
{
	struct ixb_skbq *skbq = ring->bulk_skb;

	if (!skbq)
		return;

	ring->bulk_skb = NULL;
	bulk_copy_destroy(&skbq->copy, ring->dev);
	kfree(skbq);
}

static noinline dma_addr_t ixb_skb_map_api(struct ixgbe_ring *ring, void *data,
					   u32 len)
{
	return dma_map_single(ring->dev, data, len, DMA_TO_DEVICE);
}

/* Maps the first @len bytes of the skb in @first. */
dma_addr_t ixb_skb_map(struct ixgbe_ring *ring, struct ixgbe_tx_buffer *first,
		       u32 len)
{
	struct ixb_skbq *skbq = ring->bulk_skb;
	void *data = first->skb->data, *to;
	struct bulk_window window;
	enum bulk_tier tier;
	dma_addr_t addr;

	if (!skbq)
		return ixb_skb_map_api(ring, data, len);

	tier = bulk_tier(skbq->bdev, bulk_dev_flags(skbq->bdev),
			 BULK_MEM_FOREIGN, data, len, &window);
	if (tier == BULK_TIER_DIRECT) {
		first->tx_flags |= IXB_SKB_DIRECT;
		return bulk_window_addr(&window, data);
	}
	if (tier != BULK_TIER_COPY || !len)
		return ixb_skb_map_api(ring, data, len);

	skbq->undo = bulk_copy_head(&skbq->copy);
	to = bulk_copy_reserve(&skbq->copy, len, &addr);
	if (!to)
		return ixb_skb_map_api(ring, data, len);

	first->tx_flags |= IXB_SKB_COPIED;
	u64_stats_inc(skbq->copies);
	if (likely(bulk_dev_sees_whole_pages(skbq->bdev)))
		bulk_copy_lines(to, data, len);
	else
		memcpy(to, data, len);

	return addr;
}

/* For the oldest skb. Returns false if its head still has to be unmapped. */
bool ixb_skb_unmap(struct ixgbe_ring *ring, struct ixgbe_tx_buffer *first)
{
	if (first->tx_flags & IXB_SKB_COPIED)
		bulk_copy_free(&ring->bulk_skb->copy,
			       dma_unmap_addr(first, dma),
			       dma_unmap_len(first, len));

	return first->tx_flags & (IXB_SKB_DIRECT | IXB_SKB_COPIED);
}

/* For the newest skb, when a fragment could not be mapped. The stock driver
 * goes on to unmap each buffer that has a length.
 */
void ixb_skb_cancel(struct ixgbe_ring *ring, struct ixgbe_tx_buffer *first)
{
	if (first->tx_flags & IXB_SKB_COPIED)
		bulk_copy_rewind(&ring->bulk_skb->copy, ring->bulk_skb->undo);
	if (first->tx_flags & (IXB_SKB_DIRECT | IXB_SKB_COPIED))
		dma_unmap_len_set(first, len, 0);
}
