// SPDX-License-Identifier: GPL-2.0
/* The Tx loop, which takes a bulk of frames into an XDP ring burst by burst. */
#include <linux/filter.h>

#include "tx/desc.h"

/* A bulk is an array of entries: parts if it has a source, or else xdp_frames.
 * This queues a burst from the start of @n entries. It returns how many that
 * took, or 0 and the counter for the reason in *@refusal.
 */
typedef u32 (*ixb_burst_t)(struct ixb_txq *txq, const struct bulk_source *from,
			   void *entries, u32 n, enum bulk_tx_stat *refusal);

static bool ixb_txq_bulks(const struct ixb_txq *txq)
{
	return bulk_dev_flags(bulk_tx_dev(&txq->tx)) & BULK_F_TX_BULK;
}

/* Queues what has just been mapped. Returns @taken, as a burst does. */
static __always_inline u32 ixb_burst_end(struct ixb_txq *txq, u32 taken,
					 u32 frames, bool bulk,
					 enum bulk_tx_stat *refusal)
{
	if (unlikely(!taken)) {
		*refusal = bulk_tx_refusal(&txq->tx);
		return 0;
	}

	ixb_txq_put(txq, bulk_tx_nr_segs(&txq->tx), frames);
	if (unlikely(!bulk))
		ixb_txq_close(txq);
	return taken;
}

static noinline u32 ixb_burst_of_any_parts(struct ixb_txq *txq,
					   const struct bulk_source *from,
					   const struct bulk_part *parts, u32 n,
					   enum bulk_tx_stat *refusal)
{
	bool bulk = ixb_txq_bulks(txq);

	/* No interrupt has freed the copy area, or a bounce buffer. */
	ixb_txq_reclaim(txq);

	n = bulk_tx_map_parts(&txq->tx, from, parts, bulk ? n : 1, txq->next,
			      min(n, ixb_txq_room(txq, n)));
	return ixb_burst_end(txq, n, bulk_tx_nr_frames(&txq->tx), bulk,
			     refusal);
}

/* What a router sends needs no mapping, and goes straight into descriptors. */
static __always_inline u32 ixb_burst_of_parts(struct ixb_txq *txq,
					      const struct bulk_source *from,
					      void *entries, u32 n,
					      enum bulk_tx_stat *refusal)
{
	enum bulk_memory memory = bulk_tx_memory(&txq->tx, from->pool);
	const struct bulk_dev *bdev = bulk_tx_dev(&txq->tx);
	u32 flags = bulk_dev_flags(bdev), pos = txq->next, fit, frames, i;
	const struct bulk_part *parts = entries;
	struct bulk_window window = {};
	enum bulk_tier tier;

	tier = bulk_tier(bdev, flags, memory, parts->data, parts->len, &window);
	if (unlikely(tier > BULK_TIER_DIRECT || from->odd ||
		     !(flags & BULK_F_TX_BULK)))
		return ixb_burst_of_any_parts(txq, from, parts, n, refusal);

	fit = min(n, txq->count - pos);
	fit = min(fit, ixb_txq_room(txq, fit));
	frames = txq->open.frames;

	if (unlikely(from->extra || !fit)) {
		i = ixb_txq_put_chains(txq, parts, fit, &window);
		if (!i)
			return ixb_burst_of_any_parts(txq, from, parts, n,
						      refusal);
	} else if (!window.size) {
		i = ixb_txq_put_mapped(txq, parts, fit, NULL);
	} else {
		i = 0;
		do {
			i += ixb_txq_put_mapped(txq, parts + i, fit - i,
						&window);
		} while (i < fit &&
			 bulk_arena_window(bdev, parts[i].data, &window));
	}
	n = i;

	if (unlikely(bulk_dev_need_sync(bdev)) && tier == BULK_TIER_RETAINED)
		for (i = 0; i < n; i++)
			bulk_tx_sync(&txq->tx,
				     ixb_txd_addr(&txq->desc[pos + i]),
				     parts[i].len);

	bulk_tx_add_bufs(&txq->tx, from, pos, n);
	ixb_txq_count(txq, tier, txq->open.frames - frames);
	return n;
}

static __always_inline u32 ixb_burst_of_frames(struct ixb_txq *txq,
					       const struct bulk_source *unused,
					       void *frames, u32 n,
					       enum bulk_tx_stat *refusal)
{
	bool bulk = ixb_txq_bulks(txq);

	n = bulk ? n : 1;
	n = bulk_tx_map_frames(&txq->tx, frames, n, txq->next,
			       ixb_txq_room(txq, n));
	return ixb_burst_end(txq, n, n, bulk, refusal);
}

/* What is wrong with one frame stops no other. This moves the first frame's
 * entries, of @size bytes each, behind the others, and returns how many those
 * others are.
 */
static __cold u32 ixb_tx_set_aside(const struct bulk_source *from,
				   void *entries, u32 n, size_t size)
{
	u32 i, its = from ? bulk_frame_parts(entries) : 1;
	struct bulk_part first;

	for (i = 0; i < its; i++) {
		memcpy(&first, entries, size);
		memmove(entries, entries + size, (n - 1) * size);
		memcpy(entries + (n - 1) * size, &first, size);
	}
	return n - its;
}

static __cold void ixb_txq_refuse(struct ixb_txq *txq, u32 stat,
				  const struct bulk_source *from,
				  const void *entries, u32 n)
{
	ixb_txq_count(txq, stat, from ? bulk_parts_frames(entries, n) : n);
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

/* Returns how many of the @n entries, of @size bytes each, it has queued, and
 * leaves those at the start of @entries. The other frames are counted, and stay
 * the caller's.
 */
static __always_inline u32 ixb_tx_bulk(struct ixb_txq *txq, ixb_burst_t burst,
				       const struct bulk_source *from,
				       void *entries, size_t size, u32 n,
				       bool flush)
{
	enum bulk_tx_stat refusal = BULK_TX_RING_FULL;
	u32 sent = 0;

	spin_lock(&txq->lock);
	ixb_txq_count(txq, IXB_XDP_BULKS, !!n);
	if (!ixb_txq_can_send(txq)) {
		ixb_txq_refuse(txq, IXB_XDP_NO_LINK, from, entries, n);
		n = 0;
	} else if (!from) {
		ixb_txq_need_irq(txq);
	}
	if (n && !timer_pending(&txq->timer))
		mod_timer(&txq->timer, jiffies + IXB_TX_IDLE);
	if (n && txq->used + n >= IXB_TX_RECLAIM)
		ixb_txq_reclaim(txq);

	while (sent < n) {
		void *next = entries + sent * size;
		u32 taken = burst(txq, from, next, n - sent, &refusal);

		if (likely(taken)) {
			sent += taken;
		} else if (refusal != BULK_TX_RING_FULL) {
			ixb_txq_count(txq, refusal, 1);
			n = sent + ixb_tx_set_aside(from, next, n - sent, size);
		} else if (!ixb_txq_make_room(txq)) {
			ixb_txq_refuse(txq, refusal, from, next, n - sent);
			break;
		}
	}

	/* A poll can fill a small ring before its flush comes. */
	if (flush || unlikely(txq->unsent >= txq->count / 2))
		ixb_txq_flush(txq);
	spin_unlock(&txq->lock);

	return sent;
}

/* For buffers of any port's Rx queue. */
u32 ixb_tx_parts(struct ixb_txq *txq, const struct bulk_source *from,
		 struct bulk_part *parts, u32 n, bool flush)
{
	return ixb_tx_bulk(txq, ixb_burst_of_parts, from, parts, sizeof(*parts),
			   n, flush);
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
		sent = ixb_tx_bulk(txq, ixb_burst_of_frames, NULL, frames,
				   sizeof(*frames), n, flags & XDP_XMIT_FLUSH);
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
