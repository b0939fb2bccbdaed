// SPDX-License-Identifier: GPL-2.0
/* XDP_TX batches, and the verdicts that end in an exception. */
#include <linux/filter.h>

#include "rx/rxq.h"

__cold void ixb_rx_exception(struct ixb_rxq *rxq, struct bpf_prog *prog,
			     u32 act)
{
	switch (act) {
	case XDP_TX:
		ixb_rx_count(rxq, IXB_RX_XDP_TX_FAILED);
		break;
	case XDP_REDIRECT:
		ixb_rx_count(rxq, IXB_RX_XDP_REDIRECT_FAILED);
		rxq->redirect_failed = true;
		break;
	case XDP_ABORTED:
		ixb_rx_count(rxq, IXB_RX_XDP_ABORTED);
		break;
	default:
		ixb_rx_count(rxq, IXB_RX_XDP_INVALID);
		bpf_warn_invalid_xdp_action(rxq->info.dev, prog, act);
		break;
	}

	/* A detach may overtake a batch that then fails. */
	if (prog)
		trace_xdp_exception(rxq->info.dev, prog, act);
}

static __cold void ixb_rx_tx_refused(struct ixb_rxq *rxq)
{
	ixb_rx_exception(rxq, READ_ONCE(rxq->ring->xdp_prog), XDP_TX);
}

static noinline void ixb_rx_tx_frames(struct ixb_rxq *rxq, bool flush)
{
	struct ixb_txq *txq = ixb_txq_of_cpu(rxq->port);
	struct ixb_tx_batch *tx = &rxq->tx;
	u32 sent;

	sent = txq ? ixb_tx_frames(txq, tx->frame, tx->frames, flush) :
		     ixb_tx_refuse_down(rxq->port, tx->frames);
	u64_stats_add(&rxq->stats[IXB_RX_XDP_TX], sent);

	for (; sent < tx->frames; sent++) {
		ixb_rx_tx_refused(rxq);
		xdp_return_frame_rx_napi(tx->frame[sent]);
	}
	tx->frames = 0;
}

/* Empties @batch into a Tx ring of @port. Returns how many frames that took. */
u32 ixb_batch_send(struct ixb_rxq *rxq, struct ixb_batch *batch,
		   struct ixb_port *port, bool flush)
{
	struct ixb_txq *txq = ixb_txq_of_cpu(port);
	u32 i, sent, n = ixb_batch_count(batch);

	sent = likely(txq) ?
	       ixb_tx_pages(txq, &rxq->source, batch->page, n, flush) :
	       ixb_tx_refuse_down(port, n);
	for (i = sent; unlikely(i < n); i++)
		ixb_rx_release(rxq, &batch->page[i].buf);

	batch->next = batch->page;
	return sent;
}

void ixb_rx_tx_submit(struct ixb_rxq *rxq, bool flush)
{
	u32 sent, pages = ixb_batch_count(&rxq->tx.pages);

	if (unlikely(rxq->tx.frames || !pages))
		ixb_rx_tx_frames(rxq, flush && !pages);

	if (likely(pages)) {
		sent = ixb_batch_send(rxq, &rxq->tx.pages, rxq->port, flush);
		u64_stats_add(&rxq->stats[IXB_RX_XDP_TX], sent);
		for (; unlikely(sent < pages); sent++)
			ixb_rx_tx_refused(rxq);
	}

	rxq->tx.unflushed = !flush;
}

/* XDP_TX for a frame that has to go through the mapping tiers. On failure the
 * buffer is still the caller's.
 */
bool ixb_rx_tx_frame(struct ixb_rxq *rxq, struct bpf_prog *prog,
		     struct xdp_buff *xdp)
{
	struct xdp_frame *xdpf = xdp_convert_buff_to_frame(xdp);
	struct ixb_tx_batch *tx = &rxq->tx;

	if (unlikely(!xdpf)) {
		ixb_rx_exception(rxq, prog, XDP_TX);
		return false;
	}

	if (ixb_batch_count(&tx->pages))
		ixb_rx_tx_submit(rxq, false);

	tx->frame[tx->frames++] = xdpf;
	tx->unflushed = true;

	if (tx->frames == IXB_TX_BATCH ||
	    !(bulk_dev_flags(&rxq->port->bdev) & BULK_F_TX_BULK))
		ixb_rx_tx_submit(rxq, false);

	return true;
}

/* The same for rxq->xdp, whose head is in @slot. Returns true if its pages have
 * left the queue.
 */
bool ixb_rx_tx_slow(struct ixb_rxq *rxq, struct bpf_prog *prog,
		    struct bulk_buf *slot)
{
	if (unlikely(!ixb_rx_need_page(rxq, slot))) {
		ixb_rx_exception(rxq, prog, XDP_TX);
		return false;
	}

	if (unlikely(!ixb_rx_tx_frame(rxq, prog, &rxq->xdp)))
		xdp_return_buff(&rxq->xdp);
	return true;
}
