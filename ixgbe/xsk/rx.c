// SPDX-License-Identifier: GPL-2.0
/* The Rx poll of a queue that receives into a zero-copy socket's memory. */
#include "xsk/xsk.h"

/* How many frames ahead the poll prefetches. More are no faster. */
#define IXB_XSK_PREFETCH	4

/* For any target but a socket, the frame is copied into a page. The core would
 * leak that page if it then refused the frame.
 */
static noinline void ixb_xsk_redirect_copy(struct ixb_rxq *rxq,
					   struct bpf_prog *prog,
					   struct xdp_buff *xdp)
{
	struct xdp_frame *xdpf = xdp_convert_buff_to_frame(xdp);
	int err = xdp_do_redirect_frame(rxq->info.dev, xdp, xdpf, prog);

	ixb_rx_redirected(rxq, prog, err);
	if (unlikely(!xdpf))
		xsk_buff_free(xdp);
	else if (unlikely(err))
		xdp_return_frame(xdpf);
}

static bool ixb_is_for_socket(const struct bpf_redirect_info *ri, u32 act)
{
	return likely(act == XDP_REDIRECT) &&
	       likely(ri->map_type == BPF_MAP_TYPE_XSKMAP);
}

/* Consumes @xdp. Returns -ENOBUFS if the socket's Rx ring is full. */
static __always_inline int ixb_xsk_verdict(struct ixb_rxq *rxq,
					   struct bpf_prog *prog,
					   struct xdp_buff *xdp, u32 act,
					   bool for_socket)
{
	int err = 0;

	if (likely(for_socket)) {
		err = ixb_rx_redirect(rxq, prog, xdp);
		if (likely(!err))
			return 0;
	} else if (act == XDP_REDIRECT) {
		ixb_xsk_redirect_copy(rxq, prog, xdp);
		return 0;
	} else if (act == XDP_DROP) {
		ixb_rx_count(rxq, IXB_RX_XDP_DROP);
	} else if (act == XDP_TX) {
		ixb_rx_tx_copy(rxq, prog, xdp);
	} else if (act == XDP_PASS) {
		if (prog)
			ixb_rx_passed(rxq, xdp, IXB_RX_HEADROOM);
		ixb_rx_pass_copy(rxq, xdp);
	} else {
		ixb_rx_exception(rxq, prog, act);
	}

	xsk_buff_free(xdp);
	return err;
}

/* Takes up to @budget plain frames from a ring of chunks, and returns how many.
 * It ends early with *@err set, after a frame that found the socket full. The
 * device needs no syncs.
 */
static u32 ixb_xsk_burst(struct ixb_rxq *rxq, struct bpf_prog *prog, u32 budget,
			 int *err)
{
	union ixgbe_adv_rx_desc *desc = &rxq->desc[rxq->next];
	union ixgbe_adv_rx_desc *end = desc + ixb_rx_burst_max(rxq, budget);
	const struct bpf_redirect_info *ri = compat_redirect_info();
	struct xdp_buff **buf = &rxq->xsk_bufs[rxq->next];
	u32 frames;

	while (desc != end && ixb_rx_is_plain(ixb_rx_status(desc))) {
		struct xdp_buff *xdp;
		u32 len, act;

		/* Read nothing else of the write-back before its status. */
		dma_rmb();

		/* A descriptor from @end on may have no chunk. */
		if (desc + IXB_XSK_PREFETCH < end)
			prefetch(buf[IXB_XSK_PREFETCH]->data_hard_start +
				 XDP_PACKET_HEADROOM);

		xdp = *buf++;
		len = ixb_rx_len(desc);
		rxq->frame_desc = desc++;
		rxq->bytes += len;
		xsk_buff_set_size(xdp, len);
		act = bpf_prog_run_xdp(prog, xdp);
		if (unlikely(ixb_xsk_verdict(rxq, prog, xdp, act,
					     ixb_is_for_socket(ri, act)) ==
			     -ENOBUFS)) {
			*err = -ENOBUFS;
			break;
		}
	}

	frames = desc - &rxq->desc[rxq->next];
	ixb_rx_advance(rxq, frames);
	return frames;
}

/* Readies the ring's next @descs buffers. Returns true if all are chunks. */
static bool ixb_xsk_sync(struct ixb_rxq *rxq, u32 descs)
{
	bool chunks = true;
	u32 i = rxq->next;

	for (; descs; descs--, i = bulk_ring_add(i, 1, rxq->count)) {
		struct xdp_buff *chunk = rxq->xsk_bufs[i];
		u32 len = ixb_rx_len(&rxq->desc[i]);

		if (chunk) {
			xsk_buff_set_size(chunk, len);
			compat_xsk_sync_for_cpu(chunk, rxq->xsk);
		} else {
			ixb_rx_sync_buf(rxq, &rxq->bufs[i], len);
			chunks = false;
		}
	}
	return chunks;
}

/* For the @len bytes in the next chunk. Returns as ixb_xsk_verdict(). */
static int ixb_xsk_frame(struct ixb_rxq *rxq, struct bpf_prog *prog, u32 len)
{
	struct xdp_buff *xdp = rxq->xsk_bufs[rxq->next];
	bool to_socket;
	u32 act;
	int err;

	ixb_rx_advance(rxq, 1);
	xdp->data_end = xdp->data + len;
	act = ixb_xsk_act(prog, xdp);
	to_socket = ixb_is_for_socket(compat_redirect_info(), act);

	/* Nothing else shows that a full socket is being read again. */
	err = ixb_xsk_verdict(rxq, prog, xdp, act, to_socket);
	if (to_socket && !err)
		rxq->wait.room = 0;

	return err;
}

/* Takes any frame that has arrived whole, and returns 1 if there was one. */
static noinline u32 ixb_xsk_one(struct ixb_rxq *rxq, struct bpf_prog *prog,
				int *err)
{
	u32 len, status, descs = ixb_rx_find_end(rxq, &len);
	bool chunks;

	if (!descs)
		return 0;

	rxq->bytes += len;
	status = ixb_rx_status(rxq->frame_desc);
	if (ixb_rx_is_bad(rxq, status, len)) {
		ixb_rx_count(rxq, IXB_RX_BAD_FRAME);
	} else if (descs > ixb_xsk_max_segs(rxq->xsk)) {
		ixb_rx_count(rxq, IXB_RX_TOO_LONG);
	} else {
		chunks = ixb_xsk_sync(rxq, descs);
		rxq->chained = len - ixb_rx_len(rxq->frame_desc);
		if (ixb_rx_has_stamp(rxq, status)) {
			ixb_rx_read_stamp(rxq);
			len -= sizeof(rxq->stamp);
		}

		if (chunks && len <= ixb_rx_len(&rxq->desc[rxq->next])) {
			*err = ixb_xsk_frame(rxq, prog, len);
			descs--;
		} else {
			ixb_xsk_copy_and_run(rxq, prog, len, &descs);
		}
		rxq->chained = 0;
	}

	ixb_xsk_release(rxq, descs);
	return 1;
}

int ixb_xsk_rx_poll(struct ixb_rxq *rxq, int budget)
{
	struct bpf_prog *prog = READ_ONCE(rxq->ring->xdp_prog);
	bool wakes_us = xsk_uses_need_wakeup(rxq->xsk);
	bool bursts = prog && !bulk_dev_need_sync(&rxq->port->bdev);
	bool blocked = false;
	u32 n, done = 0;

	while (done < budget && !blocked && ixb_rx_ready(rxq)) {
		int err = 0;

		n = likely(bursts && !rxq->xsk_pages && !rxq->wait.room) ?
		    ixb_xsk_burst(rxq, prog, budget - done, &err) : 0;
		n = n ?: ixb_xsk_one(rxq, prog, &err);
		if (unlikely(!n))
			break;
		done += n;

		/* If the socket is full and will wake us, the rest can wait. */
		if (unlikely(err == -ENOBUFS))
			blocked = wakes_us && ixb_xsk_wait_for_room(rxq);
	}
	ixb_rx_end(rxq, done);

	if (ixb_rx_unarmed(rxq) >= IXB_RX_REFILL && !ixb_xsk_refill(rxq))
		blocked = true;

	if (!wakes_us)
		return blocked && ixb_xsk_keep_polling(rxq, done) ?
		       budget : done;

	if (blocked)
		xsk_set_rx_need_wakeup(rxq->xsk);
	else
		xsk_clear_rx_need_wakeup(rxq->xsk);

	return done;
}
