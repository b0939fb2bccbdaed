// SPDX-License-Identifier: GPL-2.0
/* The XDP Tx ring at work: descriptors, sparse RS, and completion. */
#include "tx.h"

#define IXB_TXD_DATA	(IXGBE_ADVTXD_DTYP_DATA | IXGBE_ADVTXD_DCMD_DEXT | \
			 IXGBE_ADVTXD_DCMD_IFCS)

/* A sender reclaims once this many descriptors are in use. That brings pages
 * back on the CPU that received them, and while they are still in its cache.
 */
#define IXB_TX_RECLAIM	64

static_assert(IXB_TX_RS_DISTANCE <= BULK_GROUP);
static_assert(IXB_TX_RECLAIM <= IXGBE_MIN_TXD);

/* One descriptor always stays back, or a full ring would look empty. */
static u32 ixb_txq_free(const struct ixb_txq *txq)
{
	return txq->count - 1 - txq->used;
}

/* Ends the open span with RS. Its last descriptor ends a frame, and the tail
 * has not passed it.
 */
static void ixb_txq_close(struct ixb_txq *txq)
{
	struct ixb_span *span = &txq->spans[txq->span_head];
	u32 last = bulk_ring_prev(txq->next, txq->count);

	txq->desc[last].read.cmd_type_len |= cpu_to_le32(IXGBE_TXD_CMD_RS);

	*span = txq->open;
	span->mark = bulk_tx_mark(&txq->tx);
	span->last = last;
	txq->span_head = bulk_ring_add(txq->span_head, 1, txq->count);
	txq->open = (struct ixb_span){};
}

void ixb_txq_flush(struct ixb_txq *txq)
{
	if (txq->open.descs)
		ixb_txq_close(txq);

	/* writel() is ordered after the stores to descriptors and copies. */
	if (txq->unsent && txq->running)
		writel(txq->next, txq->ring->tail);
	txq->unsent = 0;
}

void ixb_txq_reclaim(struct ixb_txq *txq)
{
	const struct ixb_span *done = NULL;
	u32 i = txq->span_tail;
	u32 frames = 0, bytes = 0;

	for (; i != txq->span_head; i = bulk_ring_add(i, 1, txq->count)) {
		const struct ixb_span *span = &txq->spans[i];

		if (!(READ_ONCE(txq->desc[span->last].wb.status) &
		      cpu_to_le32(IXGBE_TXD_STAT_DD)))
			break;

		txq->used -= span->descs;
		frames += span->frames;
		bytes += span->bytes;
		done = span;
	}
	if (!done)
		return;

	/* Reuse no buffer before the write-back has been seen. */
	dma_rmb();

	txq->span_tail = i;
	ixb_txq_count(txq, IXB_XDP_PACKETS, frames);
	ixb_txq_count(txq, IXB_XDP_BYTES, bytes);
	bulk_tx_release(&txq->tx, done->mark);
}

/* Returns how many descriptors the next group may have. If @want would pass
 * the RS distance, it starts a new span for them.
 */
static u32 ixb_txq_room(struct ixb_txq *txq, u32 want)
{
	if (txq->open.descs && txq->open.descs + want > IXB_TX_RS_DISTANCE)
		ixb_txq_close(txq);

	return min_t(u32, ixb_txq_free(txq),
		     IXB_TX_RS_DISTANCE - txq->open.descs);
}

static void ixb_txd_write(union ixgbe_adv_tx_desc *desc, dma_addr_t addr,
			  u32 cmd_len, u32 frame_len)
{
	/* The two words also take the place of the last lap's DD. */
	desc->read.buffer_addr = cpu_to_le64(addr);
	desc->read.cmd_type_len = cpu_to_le32(cmd_len);
	desc->read.olinfo_status =
		cpu_to_le32(frame_len << IXGBE_ADVTXD_PAYLEN_SHIFT);
}

/* For frames of one segment each, up to the ring's end. Returns their bytes. */
static u32 ixb_txq_write_whole(struct ixb_txq *txq, const struct bulk_seg *seg,
			       u32 n)
{
	union ixgbe_adv_tx_desc *desc = &txq->desc[txq->next];
	const struct bulk_seg *end = seg + n;
	u32 bytes = 0;

	do {
		u32 len = seg->len;

		ixb_txd_write(desc++, seg->addr,
			      IXB_TXD_DATA + IXGBE_TXD_CMD_EOP + len, len);
		bytes += len;
	} while (++seg != end);

	return bytes;
}

/* For any segments. Only a frame's first descriptor states its length. */
static noinline u32 ixb_txq_write_any(struct ixb_txq *txq,
				      const struct bulk_seg *seg, u32 n)
{
	u32 i = txq->next, bytes = 0;
	bool first = true;

	for (; n; n--, seg++, i = bulk_ring_add(i, 1, txq->count)) {
		u32 cmd = IXB_TXD_DATA | (seg->rest ? 0 : IXGBE_TXD_CMD_EOP);

		ixb_txd_write(&txq->desc[i], seg->addr, cmd | seg->len,
			      first ? seg->len + seg->rest : 0);
		first = !seg->rest;
		bytes += seg->len;
	}
	return bytes;
}

/* Adds a group to the open span. */
static void ixb_txq_put(struct ixb_txq *txq, const struct bulk_seg *segs,
			u32 descs, u32 frames)
{
	if (likely(descs == frames && txq->next + descs <= txq->count))
		txq->open.bytes += ixb_txq_write_whole(txq, segs, descs);
	else
		txq->open.bytes += ixb_txq_write_any(txq, segs, descs);

	txq->open.descs += descs;
	txq->open.frames += frames;
	txq->next = bulk_ring_add(txq->next, descs, txq->count);
	txq->used += descs;
	txq->unsent += descs;
}

static bool ixb_txq_can_send(const struct ixb_txq *txq)
{
	return likely(txq->running && netif_carrier_ok(txq->ring->netdev));
}

/* Takes the lock for a bulk of @n frames. Returns how many to try. */
static u32 ixb_txq_begin(struct ixb_txq *txq, u32 n)
{
	spin_lock(&txq->lock);
	if (!n)
		return 0;

	ixb_txq_count(txq, IXB_XDP_BULKS, 1);
	if (!ixb_txq_can_send(txq)) {
		ixb_txq_count(txq, IXB_XDP_NO_LINK, n);
		return 0;
	}

	if (txq->used + n >= IXB_TX_RECLAIM)
		ixb_txq_reclaim(txq);

	return n;
}

static void ixb_txq_end(struct ixb_txq *txq, bool flush)
{
	/* A poll can fill a small ring before its flush comes. */
	if (flush || unlikely(txq->unsent >= txq->count / 2))
		ixb_txq_flush(txq);

	spin_unlock(&txq->lock);
}

/* Queues pages of @pp, a pool of the ring's own port. Returns how many, from
 * the start; the rest stay the caller's.
 */
u32 ixb_tx_pages(struct ixb_txq *txq, struct page_pool *pp,
		 const struct bulk_buf *bufs, const struct bulk_seg *segs,
		 u32 n, bool flush)
{
	u32 sent = 0;

	n = ixb_txq_begin(txq, n);
	while (sent < n) {
		u32 group = min(n - sent, ixb_txq_room(txq, n - sent));

		if (unlikely(!group)) {
			ixb_txq_count(txq, BULK_TX_RING_FULL, n - sent);
			break;
		}

		bulk_tx_retain_pages(&txq->tx, pp, bufs + sent, segs + sent,
				     group, txq->next);
		ixb_txq_put(txq, segs + sent, group, group);
		sent += group;
	}
	ixb_txq_end(txq, flush);

	return sent;
}

/* Returns how many frames it has queued, from the start of @frames. The rest
 * stay the caller's, and are counted by what stopped the first of them.
 */
u32 ixb_tx_frames(struct ixb_txq *txq, struct xdp_frame **frames, u32 n,
		  bool flush)
{
	bool bulk = bulk_dev_flags(txq->tx.bdev) & BULK_F_TX_BULK;
	const struct bulk_group *g = &txq->tx.group;
	u32 sent = 0;

	n = ixb_txq_begin(txq, n);
	while (sent < n) {
		u32 want = bulk ? n - sent : 1;
		u32 room = ixb_txq_room(txq, want);
		u32 group = bulk_tx_map_frames(&txq->tx, frames + sent, want,
					       txq->next, room);

		if (likely(group)) {
			ixb_txq_put(txq, g->seg, g->segs, group);
			sent += group;
			if (unlikely(!bulk))
				ixb_txq_close(txq);
		} else if (g->refusal == BULK_TX_RING_FULL && txq->open.descs) {
			/* Its fragments may fit a span of their own. */
			ixb_txq_close(txq);
		} else {
			ixb_txq_count(txq, g->refusal, n - sent);
			break;
		}
	}
	ixb_txq_end(txq, flush);

	return sent;
}

int ixb_xdp_xmit(struct net_device *netdev, int n, struct xdp_frame **frames,
		 u32 flags)
{
	struct ixb_port *port = ixb_port(netdev);
	struct ixb_txq *txq;
	int sent;

	if (unlikely(flags & ~XDP_XMIT_FLAGS_MASK))
		return -EINVAL;

	rcu_read_lock();
	txq = ixb_txq_of_cpu(port);
	if (likely(txq)) {
		sent = ixb_tx_frames(txq, frames, n, flags & XDP_XMIT_FLUSH);
	} else if (ixb_enabled(port->adapter)) {
		ixb_tx_refuse_down(port, n);
		sent = port->adapter->num_xdp_queues ? -ENETDOWN : -ENXIO;
	} else {
		sent = ixgbe_xdp_xmit(netdev, n, frames, flags);
	}
	rcu_read_unlock();

	return sent;
}

/* Returns false if the socket may have more that the ring could take. */
static bool ixb_txq_send_xsk(struct ixb_txq *txq, u32 budget)
{
	u32 n, sent = 0;

	/* A frame added after this is announced; one added before is seen. */
	if (xsk_uses_need_wakeup(txq->xsk))
		xsk_set_tx_need_wakeup(txq->xsk);

	while (sent < budget && ixb_txq_can_send(txq)) {
		n = bulk_tx_map_xsk(&txq->tx, txq->xsk,
				    ixb_txq_room(txq, IXB_TX_RS_DISTANCE));
		if (!n)
			break;

		ixb_txq_put(txq, txq->tx.group.seg, n, n);
		sent += n;
	}

	if (sent)
		ixb_txq_flush(txq);

	return sent < budget;
}

static noinline bool ixb_txq_poll(struct ixb_txq *txq)
{
	struct ixgbe_ring_container *moderation = &txq->ring->q_vector->tx;
	u32 frames, bytes;
	bool done = true;

	rcu_read_lock();
	spin_lock(&txq->lock);
	ixb_txq_reclaim(txq);
	if (txq->xsk)
		done = ixb_txq_send_xsk(txq, moderation->work_limit);
	frames = ixb_txq_stat(txq, IXB_XDP_PACKETS);
	bytes = ixb_txq_stat(txq, IXB_XDP_BYTES);
	spin_unlock(&txq->lock);
	rcu_read_unlock();

	/* Adaptive moderation also has to see what the senders reclaimed. */
	moderation->total_packets += frames - txq->polled_frames;
	moderation->total_bytes += bytes - txq->polled_bytes;
	txq->polled_frames = frames;
	txq->polled_bytes = bytes;

	return done;
}

/* Drains a ring that its senders have left. Returns false to be polled again. */
bool ixb_tx_poll(struct ixgbe_ring *ring, int budget)
{
	struct ixb_txq *txq = ring->bulk_tx;

	/* A sender that is missed here has yet to write the tail, so another
	 * interrupt follows. Netpoll, with no budget, may not touch XDP.
	 */
	if ((!data_race(txq->used) && !READ_ONCE(txq->xsk)) || !budget)
		return true;

	return ixb_txq_poll(txq);
}
