// SPDX-License-Identifier: GPL-2.0
/* The Rx poll: from descriptors to verdicts.
 *
 * ixb_rx_burst() takes bursts of good frames of one buffer each. ixb_rx_one()
 * takes any other frame.
 */
#include "rx/redirect.h"

/* Does @act with rxq->xdp, whose head is in @head. An XDP_TX frame of at least
 * @tx_min bytes needs only a place in the batch. Returns true if the frame's
 * buffers have left the queue.
 */
static __always_inline bool ixb_rx_act(struct ixb_rxq *rxq,
				       struct bpf_prog *prog,
				       const struct bulk_buf *head, u32 tx_min,
				       bool frags, u32 act)
{
	if (act == XDP_DROP) {
		rxq->dropped++;
		return false;
	}
	if (act == XDP_TX) {
		void *data = rxq->xdp.data;
		u32 len = rxq->xdp.data_end - data;

		if (unlikely(len < tx_min))
			ixb_rx_tx(rxq, head);
		else
			ixb_egress_push(&rxq->fwd.tx, head, data, len);
		return true;
	}
	if (act == XDP_REDIRECT)
		return ixb_redirect(rxq, prog, head, frags);
	if (act == XDP_PASS && !frags)
		return ixb_rx_pass_plain(rxq, head);
	if (act == XDP_PASS) {
		ixb_rx_passed(rxq, &rxq->xdp, rxq->pool->shape.headroom);
		return ixb_rx_pass(rxq, head);
	}

	ixb_rx_exception(rxq, prog, act);
	return false;
}

/* For the frames after a burst's first that its loop does not prefetch. */
static __always_inline void
ixb_rx_prefetch_first(const union ixgbe_adv_rx_desc *desc,
		      const struct bulk_buf *buf, u32 max)
{
	const struct bulk_buf *end = buf + min(max, IXB_RX_PREFETCH);

	while (++buf != end && (ixb_rx_status(++desc) & IXGBE_RXD_STAT_DD))
		prefetch(buf->va);
}

/* Returns how many frames it took: at most @budget, up to the ring's end. */
static __always_inline u32 ixb_rx_burst(struct ixb_rxq *rxq,
					struct bpf_prog *prog, u32 budget,
					bool sync)
{
	bool bulks = bulk_dev_flags(&rxq->port->bdev) & BULK_F_TX_BULK;
	union ixgbe_adv_rx_desc *desc = &rxq->desc[rxq->next];
	u32 tx_min = bulks ? IXB_TX_MIN_LEN : U32_MAX;
	struct bulk_buf *buf = &rxq->bufs[rxq->next];
	size_t headroom = rxq->pool->shape.headroom;
	union ixgbe_adv_rx_desc *end;
	u32 frames;

	end = desc + ixb_rx_burst_max(rxq, budget);
	ixb_rx_prefetch_first(desc, buf, end - desc);
	do {
		u32 len;

		if (!ixb_rx_is_plain(ixb_rx_status(desc)))
			break;

		/* Read nothing else of the write-back before its status. */
		dma_rmb();

		prefetch(buf[IXB_RX_PREFETCH].va);
		len = ixb_rx_len(desc);
		if (sync)
			ixb_rx_sync_buf(rxq, buf, len);

		rxq->bytes += len;
		rxq->frame_desc = desc;
		ixb_rx_prepare(rxq, buf, headroom, len);

		if (prog ? ixb_rx_act(rxq, prog, buf, tx_min, false,
				      bpf_prog_run_xdp(prog, &rxq->xdp)) :
			   ixb_rx_pass(rxq, buf))
			buf->dma = 0;

		buf++;
	} while (++desc != end);

	frames = desc - &rxq->desc[rxq->next];
	ixb_rx_advance(rxq, frames);
	return frames;
}

static noinline u32 ixb_rx_burst_synced(struct ixb_rxq *rxq,
					struct bpf_prog *prog, u32 budget)
{
	return ixb_rx_burst(rxq, prog, budget, true);
}

static void ixb_rx_sync(struct ixb_rxq *rxq, u32 descs)
{
	u32 i = rxq->next;

	for (; descs; descs--, i = bulk_ring_add(i, 1, rxq->count))
		ixb_rx_sync_buf(rxq, &rxq->bufs[i], ixb_rx_len(&rxq->desc[i]));
}

/* The timestamp is the frame's last bytes, and may straddle two buffers. */
__cold void ixb_rx_read_stamp(struct ixb_rxq *rxq)
{
	u32 i = rxq->frame_desc - rxq->desc, left = sizeof(rxq->stamp);

	for (; left; i = bulk_ring_prev(i, rxq->count)) {
		u32 len = ixb_rx_len(&rxq->desc[i]), n = min(len, left);

		left -= n;
		memcpy((u8 *)&rxq->stamp + left, ixb_rx_data(rxq, i) + len - n,
		       n);
	}
}

/* Gives rxq->xdp, whose head is in @head, to @prog or else to the stack, and
 * ends it. Returns true if that buffer has left the queue.
 */
static __always_inline bool __ixb_rx_frame(struct ixb_rxq *rxq,
					   struct bpf_prog *prog,
					   const struct bulk_buf *head)
{
	bool taken = prog ? ixb_rx_act(rxq, prog, head, U32_MAX, true,
				       ixb_rx_run(rxq, prog)) :
			    ixb_rx_pass(rxq, head);

	ixb_frags_end(rxq, taken);
	return taken;
}

bool ixb_rx_frame(struct ixb_rxq *rxq, struct bpf_prog *prog,
		  const struct bulk_buf *head)
{
	return __ixb_rx_frame(rxq, prog, head);
}

/* Makes rxq->xdp of the first @len bytes in the ring's next descriptors. */
static __always_inline void ixb_rx_gather(struct ixb_rxq *rxq, u32 len)
{
	const union ixgbe_adv_rx_desc *desc = &rxq->desc[rxq->next];
	const struct bulk_buf *end = &rxq->bufs[rxq->count];
	u32 left, n = 0, size = min(len, ixb_rx_len(desc));
	struct bulk_buf *slot = &rxq->bufs[rxq->next];
	struct skb_shared_info *sinfo;

	ixb_rx_prepare(rxq, slot, rxq->pool->shape.headroom, size);
	len -= size;
	if (!len)
		return;

	sinfo = ixb_frags_info(rxq);
	for (left = len; left; left -= size) {
		desc++;
		if (unlikely(++slot == end)) {
			slot = rxq->bufs;
			desc = rxq->desc;
		}
		size = min(left, ixb_rx_len(desc));
		ixb_frags_set(rxq, sinfo, n++, slot, size);
		slot->dma = 0;
	}
	ixb_frags_count(rxq, sinfo, n, len);
	rxq->ring->rx_stats.non_eop_descs += n;
}

/* Does the frame's last buffer hold nothing but (part of) a timestamp? */
static bool ixb_rx_only_stamp(const struct ixb_rxq *rxq, u32 status)
{
	return ixb_rx_has_stamp(rxq, status) &&
	       ixb_rx_len(rxq->frame_desc) <= sizeof(rxq->stamp);
}

/* Returns false if the next frame has not arrived whole. */
static __always_inline bool ixb_rx_one(struct ixb_rxq *rxq,
				       struct bpf_prog *prog, u32 max_descs,
				       bool sync)
{
	struct bulk_buf *head = &rxq->bufs[rxq->next];
	u32 len, status, descs = ixb_rx_find_end(rxq, &len);

	if (!descs)
		return false;

	status = ixb_rx_status(rxq->frame_desc);
	if (ixb_rx_is_bad(rxq, status, len)) {
		ixb_rx_count(rxq, IXB_RX_BAD_FRAME);
	} else if (descs - ixb_rx_only_stamp(rxq, status) > max_descs) {
		ixb_rx_count(rxq, IXB_RX_TOO_LONG);
	} else {
		if (sync)
			ixb_rx_sync(rxq, descs);
		rxq->chained = len - ixb_rx_len(rxq->frame_desc);
		if (ixb_rx_has_stamp(rxq, status)) {
			ixb_rx_read_stamp(rxq);
			len -= sizeof(rxq->stamp);
		}
		ixb_rx_gather(rxq, len);
		if (__ixb_rx_frame(rxq, prog, head))
			head->dma = 0;
		rxq->chained = 0;
	}

	rxq->bytes += len;
	ixb_rx_advance(rxq, descs);
	return true;
}

/* Takes up to @budget frames that are not plain, and returns how many. */
static noinline u32 ixb_rx_others(struct ixb_rxq *rxq, struct bpf_prog *prog,
				  u32 budget, bool sync)
{
	bool frags = rxq->xdp.frame_sz == PAGE_SIZE &&
		     (!prog || prog->aux->xdp_has_frags);
	u32 done = 0, max_descs = frags ? 1 + IXB_RX_FRAGS : 1;

	while (ixb_rx_one(rxq, prog, max_descs, sync) && ++done < budget &&
	       !ixb_rx_is_plain(ixb_rx_status(&rxq->desc[rxq->next])))
		;
	return done;
}

/* Counts @n frames of a queue that wants arenas. If its pool is @mixed, they
 * are in the slots from @slot on.
 */
static void ixb_rx_count_huge(struct ixb_rxq *rxq, const struct bulk_buf *slot,
			      u32 n, bool mixed)
{
	u32 i, huge = rxq->pool->arenas ? n : 0;

	for (i = 0; unlikely(mixed) && i < n; i++)
		huge -= !bulk_pool_is_huge(rxq->pool, &slot[i]);

	u64_stats_add(&rxq->stats[IXB_RX_HUGE], huge);
	u64_stats_add(&rxq->stats[IXB_RX_NO_HUGE], n - huge);
}

/* Takes up to @budget frames, which each batch has room for. */
static noinline u32 ixb_rx_frames(struct ixb_rxq *rxq, u32 budget)
{
	struct bpf_prog *prog = READ_ONCE(rxq->ring->xdp_prog);
	bool sync = bulk_dev_need_sync(&rxq->port->bdev);
	bool mixed = bulk_pool_is_mixed(rxq->pool);
	u32 n, done = 0;

	do {
		const struct bulk_buf *slot = &rxq->bufs[rxq->next];
		u32 status = ixb_rx_status(&rxq->desc[rxq->next]);
		u32 left = budget - done;

		/* Three copies of the loop, without needless tests. */
		if (unlikely(!ixb_rx_is_plain(status)))
			n = ixb_rx_others(rxq, prog, mixed ? 1 : left, sync);
		else if (unlikely(sync))
			n = ixb_rx_burst_synced(rxq, prog, left);
		else if (prog)
			n = ixb_rx_burst(rxq, prog, left, false);
		else
			n = ixb_rx_burst(rxq, NULL, left, false);

		if (rxq->pool->shape.huge)
			ixb_rx_count_huge(rxq, slot, n, mixed);
		done += n;
	} while (n && done < budget && ixb_rx_ready(rxq));

	ixb_rx_end(rxq, done);
	return done;
}

int ixb_rx_poll_pages(struct ixb_rxq *rxq, int budget)
{
	int done = 0;

	/* Only busy polling has a budget of more than one batch. */
	while (ixb_rx_ready(rxq)) {
		u32 n = min(budget - done, IXB_BATCH_FRAMES);

		n = ixb_rx_frames(rxq, n);
		done += n;
		if (n < IXB_BATCH_FRAMES || done == budget)
			break;
	}

	/* A ring that has run dry raises no interrupt, so poll it again. */
	if (ixb_rx_unarmed(rxq) >= IXB_RX_REFILL &&
	    !ixb_rx_refill(rxq, IXB_RX_GFP) && rxq->armed < IXB_RX_REFILL)
		return budget;

	return done;
}
