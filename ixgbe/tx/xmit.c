// SPDX-License-Identifier: GPL-2.0
/* The Tx loop, which takes a bulk of frames into an XDP ring burst by burst. */
#include <linux/filter.h>

#include "tx/desc.h"

/* Queues a burst from the start of @n frames. Returns how many that took, or 0
 * and the counter for the reason in *@refusal.
 */
typedef u32 (*ixb_burst_t)(struct ixb_txq *txq, const struct bulk_source *from,
			   void *frames, u32 n, enum bulk_tx_stat *refusal);

static __always_inline u32 ixb_burst_of_pages(struct ixb_txq *txq,
					      const struct bulk_source *from,
					      void *pages, u32 n,
					      enum bulk_tx_stat *refusal)
{
	n = min(n, txq->count - txq->next);
	n = min(n, ixb_txq_room(txq, n));

	if (unlikely(!n)) {
		*refusal = BULK_TX_RING_FULL;
	} else if (bulk_tx_retains(&txq->tx, from)) {
		ixb_txq_put_own(txq, from, pages, n);
	} else {
		n = bulk_tx_map_pages(&txq->tx, from, pages, n, txq->next);
		if (likely(n))
			ixb_txq_put(txq, n, n);
		else
			*refusal = bulk_tx_refusal(&txq->tx);
	}
	return n;
}

static __always_inline u32 ixb_burst_of_frames(struct ixb_txq *txq,
					       const struct bulk_source *unused,
					       void *frames, u32 n,
					       enum bulk_tx_stat *refusal)
{
	bool bulk = bulk_dev_flags(bulk_tx_dev(&txq->tx)) & BULK_F_TX_BULK;

	n = bulk ? n : 1;
	n = bulk_tx_map_frames(&txq->tx, frames, n, txq->next,
			       ixb_txq_room(txq, n));
	if (unlikely(!n)) {
		*refusal = bulk_tx_refusal(&txq->tx);
		return 0;
	}

	ixb_txq_put(txq, bulk_tx_nr_segs(&txq->tx), n);
	if (unlikely(!bulk))
		ixb_txq_close(txq);
	return n;
}

/* What is wrong with one frame stops no other. This moves the first of @n
 * frames of @size bytes behind the others.
 */
static __cold void ixb_tx_set_aside(void *frames, u32 n, size_t size)
{
	struct bulk_page first;

	memcpy(&first, frames, size);
	memmove(frames, frames + size, (n - 1) * size);
	memcpy(frames + (n - 1) * size, &first, size);
}

/* For a frame that did not fit. Returns false if nothing changed. */
static noinline bool ixb_txq_make_room(struct ixb_txq *txq)
{
	u32 used = txq->used;

	if (txq->open.descs) {
		ixb_txq_close(txq);
		return true;
	}

	ixb_txq_reclaim(txq);
	return txq->used < used;
}

/* Returns how many of the @n frames, of @size bytes each, it has queued, and
 * leaves those at the start of @frames. The rest are counted, and stay the
 * caller's.
 */
static __always_inline u32 ixb_tx_bulk(struct ixb_txq *txq, ixb_burst_t burst,
				       const struct bulk_source *from,
				       void *frames, size_t size, u32 n,
				       bool flush)
{
	enum bulk_tx_stat refusal = BULK_TX_RING_FULL;
	u32 sent = 0;

	spin_lock(&txq->lock);
	ixb_txq_count(txq, IXB_XDP_BULKS, !!n);
	if (!ixb_txq_can_send(txq)) {
		ixb_txq_count(txq, IXB_XDP_NO_LINK, n);
		n = 0;
	}
	if (n && txq->used + n >= IXB_TX_RECLAIM)
		ixb_txq_reclaim(txq);

	while (sent < n) {
		void *next = frames + sent * size;
		u32 taken = burst(txq, from, next, n - sent, &refusal);

		if (likely(taken)) {
			sent += taken;
		} else if (refusal != BULK_TX_RING_FULL) {
			ixb_txq_count(txq, refusal, 1);
			ixb_tx_set_aside(next, n-- - sent, size);
		} else if (!ixb_txq_make_room(txq)) {
			ixb_txq_count(txq, BULK_TX_RING_FULL, n - sent);
			break;
		}
	}

	/* A poll can fill a small ring before its flush comes. */
	if (flush || unlikely(txq->unsent >= txq->count / 2))
		ixb_txq_flush(txq);
	spin_unlock(&txq->lock);

	return sent;
}

/* For pages of any port's Rx queue. */
u32 ixb_tx_pages(struct ixb_txq *txq, const struct bulk_source *from,
		 struct bulk_page *pages, u32 n, bool flush)
{
	return ixb_tx_bulk(txq, ixb_burst_of_pages, from, pages, sizeof(*pages),
			   n, flush);
}

u32 ixb_tx_frames(struct ixb_txq *txq, struct xdp_frame **frames, u32 n,
		  bool flush)
{
	return ixb_tx_bulk(txq, ixb_burst_of_frames, NULL, frames,
			   sizeof(*frames), n, flush);
}

static noinline int ixb_xdp_xmit_no_ring(struct ixb_port *port, int n,
					 struct xdp_frame **frames, u32 flags)
{
	struct ixgbe_adapter *adapter = port->adapter;

	if (!ixb_enabled(adapter))
		return ixgbe_xdp_xmit(adapter->netdev, n, frames, flags);

	ixb_tx_refuse_down(port, n);
	return adapter->num_xdp_queues ? -ENETDOWN : -ENXIO;
}

int ixb_xdp_xmit(struct net_device *netdev, int n, struct xdp_frame **frames,
		 u32 flags)
{
	struct ixb_port *port = ixb_port(netdev);
	struct ixb_txq *txq = ixb_txq_of_cpu(port);
	int sent;

	if (unlikely(flags & ~XDP_XMIT_FLAGS_MASK))
		return -EINVAL;

	if (likely(txq))
		sent = ixb_tx_frames(txq, frames, n, flags & XDP_XMIT_FLUSH);
	else
		sent = ixb_xdp_xmit_no_ring(port, n, frames, flags);

	/* The caller frees refused frames as if it were their Rx queue's NAPI,
	 * unless this flag is set. In some kernels cpumap's thread clears it
	 * before it flushes, and would race for the lockless cache of another
	 * driver's pool. A flag that stays set costs only speed.
	 */
	if (unlikely(sent < n) && in_task() && (current->flags & PF_KTHREAD))
		xdp_set_return_frame_no_direct();

	return sent;
}
