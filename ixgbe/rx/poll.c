// SPDX-License-Identifier: GPL-2.0
/* The Rx poll: from descriptors to verdicts.
 *
 * ixb_rx_burst() takes bursts of good frames of one buffer each. ixb_rx_one()
 * takes any other frame.
 */
#include "rx/redirect.h"

/* The shortest XDP_TX frame that can go out as a page, with no xdp_frame. That
 * amounts to two mechanisms, so there is no such frame while either is off.
 */
static u32 ixb_rx_page_min(const struct ixb_rxq *rxq)
{
	const u32 needs = BULK_F_RETAIN | BULK_F_TX_BULK;

	if ((bulk_dev_flags(&rxq->port->bdev) & needs) != needs)
		return U32_MAX;

	return IXB_TX_MIN_LEN;
}

static __always_inline bool ixb_rx_tx(struct ixb_rxq *rxq,
				      struct bpf_prog *prog,
				      struct bulk_buf *slot, u32 page_min)
{
	void *data = rxq->xdp.data;
	size_t len = rxq->xdp.data_end - data;

	if (unlikely(len < page_min))
		return ixb_rx_tx_slow(rxq, prog, slot);

	ixb_batch_add(&rxq->tx.pages, slot, data, len);
	return true;
}

/* Does @act with rxq->xdp, whose head is in @buf. Returns true if the frame's
 * pages have left the queue.
 */
static __always_inline bool ixb_rx_act(struct ixb_rxq *rxq,
				       struct bpf_prog *prog,
				       struct bulk_buf *buf, u32 page_min,
				       bool frags, u32 act)
{
	if (act == XDP_DROP) {
		rxq->dropped++;
		return false;
	}
	if (act == XDP_TX)
		return ixb_rx_tx(rxq, prog, buf, frags ? U32_MAX : page_min);
	if (act == XDP_REDIRECT)
		return ixb_rx_redirect_pages(rxq, prog, buf, frags);
	if (act == XDP_PASS) {
		ixb_rx_passed(rxq, &rxq->xdp);
		return ixb_rx_pass(rxq, buf);
	}

	ixb_rx_exception(rxq, prog, act);
	return false;
}

/* The same with the program's verdict. */
static __always_inline bool ixb_rx_verdict(struct ixb_rxq *rxq,
					   struct bpf_prog *prog,
					   struct bulk_buf *buf, u32 page_min,
					   bool frags)
{
	return ixb_rx_act(rxq, prog, buf, page_min, frags,
			  bpf_prog_run_xdp(prog, &rxq->xdp));
}

/* Returns how many frames it took: at most @budget, up to the ring's end. */
static __always_inline u32 ixb_rx_burst(struct ixb_rxq *rxq,
					struct bpf_prog *prog, u32 budget,
					bool sync)
{
	union ixgbe_adv_rx_desc *desc = &rxq->desc[rxq->next];
	u32 page_min = prog ? ixb_rx_page_min(rxq) : 0;
	struct bulk_buf *buf = &rxq->bufs[rxq->next];
	union ixgbe_adv_rx_desc *end;
	u32 frames;

	end = desc + ixb_rx_burst_max(rxq, budget);
	do {
		u32 len;

		if (!ixb_rx_is_plain(ixb_rx_status(desc)))
			break;

		/* Read nothing else of the write-back before its status. */
		dma_rmb();

		prefetch(buf[IXB_RX_PREFETCH].va + IXB_RX_HEADROOM);
		len = ixb_rx_len(desc);
		if (sync)
			ixb_rx_sync_buf(rxq, buf, len);

		rxq->bytes += len;
		rxq->frame_desc = desc;
		xdp_prepare_buff(&rxq->xdp, buf->va, IXB_RX_HEADROOM, len,
				 true);

		if (prog ? ixb_rx_verdict(rxq, prog, buf, page_min, false) :
			   ixb_rx_pass(rxq, buf))
			buf->va = NULL;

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

/* Returns how many descriptors the next frame has, or 0 until all have been
 * written back. A frame is left in the ring till then, so that a poll never
 * ends with half of one. Without RSC its descriptors are consecutive.
 */
u32 ixb_rx_find_end(struct ixb_rxq *rxq, u32 *len)
{
	u32 descs, i = rxq->next;

	*len = 0;
	for (descs = 1; descs <= rxq->armed; descs++) {
		u32 status = ixb_rx_status(&rxq->desc[i]);

		if (!(status & IXGBE_RXD_STAT_DD))
			break;

		/* Read nothing else of the write-back before its status. */
		dma_rmb();

		*len += ixb_rx_len(&rxq->desc[i]);
		if (status & IXGBE_RXD_STAT_EOP) {
			rxq->frame_desc = &rxq->desc[i];
			return descs;
		}
		i = bulk_ring_add(i, 1, rxq->count);
	}
	return 0;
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

/* Moves the pages that hold the @len bytes after the head into rxq->xdp. */
static void ixb_rx_add_frags(struct ixb_rxq *rxq, u32 len)
{
	struct skb_shared_info *sinfo;
	u32 n, i = rxq->next;

	sinfo = xdp_get_shared_info_from_buff(&rxq->xdp);
	sinfo->xdp_frags_size = len;
	xdp_buff_set_frags_flag(&rxq->xdp);

	for (n = 0; len; n++) {
		struct page *page;
		u32 size;

		i = bulk_ring_add(i, 1, rxq->count);
		size = min(len, ixb_rx_len(&rxq->desc[i]));
		page = virt_to_page(rxq->bufs[i].va);
		rxq->bufs[i].va = NULL;

		skb_frag_fill_page_desc(&sinfo->frags[n], page, IXB_RX_HEADROOM,
					size);
		if (page_is_pfmemalloc(page))
			xdp_buff_set_frag_pfmemalloc(&rxq->xdp);
		len -= size;
	}

	sinfo->nr_frags = n;
	rxq->ring->rx_stats.non_eop_descs += n;
}

/* The program may have freed some already, by shrinking the frame. */
static void ixb_rx_drop_frags(struct ixb_rxq *rxq)
{
	struct skb_shared_info *sinfo;
	u32 i;

	if (!xdp_buff_has_frags(&rxq->xdp))
		return;

	sinfo = xdp_get_shared_info_from_buff(&rxq->xdp);
	for (i = 0; i < sinfo->nr_frags; i++)
		page_pool_recycle_direct(bulk_pool_pp(&rxq->pool),
					 skb_frag_page(&sinfo->frags[i]));
}

/* A batch holds pages of one source, so a change sends what has gathered. */
static void ixb_rx_set_source(struct ixb_rxq *rxq, struct bulk_arena *arena)
{
	if (likely(rxq->source.arena == arena))
		return;

	if (ixb_batch_count(&rxq->tx.pages))
		ixb_rx_tx_submit(rxq, false);
	ixb_egress_submit(rxq);
	rxq->source.arena = arena;
}

/* Frees rxq->xdp, whose @head is in no slot. */
void ixb_rx_discard(struct ixb_rxq *rxq, struct bulk_buf *head)
{
	ixb_rx_drop_frags(rxq);
	ixb_rx_release(rxq, head);
	rxq->xdp.flags = 0;
}

/* Does @act with such a frame, for a queue that has a socket. It goes into no
 * batch of pages, which that queue's other frames would overtake.
 */
void ixb_rx_act_on_copy(struct ixb_rxq *rxq, struct bpf_prog *prog,
			struct bulk_buf *head, u32 act)
{
	rxq->source.arena = NULL;
	rxq->core_only = true;

	if (prog ? ixb_rx_act(rxq, prog, head, U32_MAX, true, act) :
		   ixb_rx_pass(rxq, head))
		rxq->xdp.flags = 0;
	else
		ixb_rx_discard(rxq, head);

	u64_stats_add(&rxq->stats[IXB_RX_XDP_DROP], rxq->dropped);
	rxq->dropped = 0;
}

/* No program sees half a page, and the kernel may free any part of a frame of
 * several buffers. Such frames move into the pool's pages first.
 */
static bool ixb_rx_make_fit(struct ixb_rxq *rxq, u32 descs, bool prog)
{
	enum ixb_rx_kind unfit = descs > 1 ? IXB_RX_ARENA : IXB_RX_HALVES;
	u32 i = rxq->next;

	if (descs == 1 && !prog)
		return true;

	for (; descs; descs--, i = bulk_ring_add(i, 1, rxq->count)) {
		if (ixb_rx_kind_of(rxq, &rxq->bufs[i]) != unfit)
			continue;

		if (!ixb_rx_move(rxq, &rxq->bufs[i], IXB_RX_HEADROOM,
				 ixb_rx_len(&rxq->desc[i])))
			return false;
	}
	return true;
}

static void ixb_rx_frame(struct ixb_rxq *rxq, struct bpf_prog *prog, u32 len)
{
	u32 head = min(len, ixb_rx_len(&rxq->desc[rxq->next]));
	struct bulk_buf *buf = &rxq->bufs[rxq->next];
	u32 page_min = ixb_rx_page_min(rxq);

	ixb_rx_set_source(rxq, ixb_rx_arena_of(rxq, buf));
	if (rxq->source.arena)
		ixb_rx_count(rxq, IXB_RX_HUGE);

	xdp_prepare_buff(&rxq->xdp, buf->va, IXB_RX_HEADROOM, head, true);
	if (len > head)
		ixb_rx_add_frags(rxq, len - head);

	if (prog ? ixb_rx_verdict(rxq, prog, buf, page_min, len > head) :
		   ixb_rx_pass(rxq, buf))
		buf->va = NULL;
	else
		ixb_rx_drop_frags(rxq);

	rxq->xdp.flags = 0;
}

/* An arena's ring must not keep the pages that a frame was moved into. */
static void ixb_rx_end_chain(struct ixb_rxq *rxq, u32 descs)
{
	u32 i = rxq->next;

	rxq->huge.moves++;
	if (rxq->kind != IXB_RX_ARENA)
		return;

	for (; descs; descs--, i = bulk_ring_add(i, 1, rxq->count))
		if (rxq->bufs[i].va)
			ixb_rx_release(rxq, &rxq->bufs[i]);
}

/* Does the frame's last buffer hold nothing but (part of) a timestamp? */
static bool ixb_rx_only_stamp(const struct ixb_rxq *rxq, u32 status)
{
	return ixb_rx_has_stamp(rxq, status) &&
	       ixb_rx_len(rxq->frame_desc) <= sizeof(rxq->stamp);
}

/* Returns 1, or 0 if the next frame has not arrived whole. */
static noinline u32 ixb_rx_one(struct ixb_rxq *rxq, struct bpf_prog *prog,
			       bool sync)
{
	bool frags = !rxq->may_split && (!prog || prog->aux->xdp_has_frags);
	u32 max_descs = frags ? MAX_SKB_FRAGS : 1;
	u32 len, status, descs = ixb_rx_find_end(rxq, &len);

	if (!descs)
		return 0;

	status = ixb_rx_status(rxq->frame_desc);
	if (ixb_rx_is_bad(rxq, status) || len < ETH_HLEN) {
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
		if (likely(ixb_rx_make_fit(rxq, descs, prog)))
			ixb_rx_frame(rxq, prog, len);
		else
			ixb_rx_no_skb(rxq);
		if (descs > 1)
			ixb_rx_end_chain(rxq, descs);
		rxq->chained = 0;
	}

	rxq->bytes += len;
	ixb_rx_advance(rxq, descs);
	return 1;
}

/* Follows an attach or a detach. */
static void ixb_rx_follow(struct ixb_rxq *rxq, const struct bpf_prog *prog)
{
	enum ixb_rx_kind kind = ixb_rx_plain_kind(rxq, prog);

	if (unlikely(rxq->kind != kind) && !(prog && rxq->kind == IXB_RX_ARENA))
		ixb_rx_set_kind(rxq, kind);
}

/* Takes up to @budget frames, which each batch has room for. */
static noinline u32 ixb_rx_frames(struct ixb_rxq *rxq, u32 budget)
{
	struct bpf_prog *prog = READ_ONCE(rxq->ring->xdp_prog);
	bool sync = bulk_dev_need_sync(&rxq->port->bdev);
	u32 n, done = 0;

	ixb_rx_follow(rxq, prog);
	do {
		u32 left = budget - done;

		/* A burst assumes that all slots are of the queue's kind. */
		n = 0;
		if (likely(!rxq->stale)) {
			ixb_rx_set_source(rxq, rxq->huge.arena);

			/* Three copies of the loop, without needless tests. */
			if (unlikely(sync))
				n = ixb_rx_burst_synced(rxq, prog, left);
			else if (prog)
				n = ixb_rx_burst(rxq, prog, left, false);
			else
				n = ixb_rx_burst(rxq, NULL, left, false);

			if (rxq->huge.arena)
				u64_stats_add(&rxq->stats[IXB_RX_HUGE], n);
		}

		if (unlikely(!n))
			n = ixb_rx_one(rxq, prog, sync);
		done += n;
	} while (n && done < budget && ixb_rx_ready(rxq));

	u64_stats_add(&rxq->stats[IXB_RX_XDP_DROP], rxq->dropped);
	rxq->dropped = 0;
	ixb_rx_end(rxq, done);

	return done;
}

int ixb_rx_poll_pages(struct ixb_rxq *rxq, int budget)
{
	int done = 0;

	/* Only busy polling has a budget of more than one batch. */
	while (ixb_rx_ready(rxq)) {
		u32 n = ixb_rx_frames(rxq, min(budget - done, IXB_TX_BATCH));

		done += n;
		if (n < IXB_TX_BATCH || done == budget)
			break;
	}

	/* A ring that has run dry raises no interrupt, so poll it again. */
	if (ixb_rx_unarmed(rxq) >= IXB_RX_REFILL &&
	    !ixb_rx_refill(rxq, IXB_RX_GFP) && rxq->armed < IXB_RX_REFILL)
		return budget;

	return done;
}
