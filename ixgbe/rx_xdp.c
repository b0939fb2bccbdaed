// SPDX-License-Identifier: GPL-2.0
/* XDP_TX batches, and the verdicts that end in an exception. */
#include <linux/filter.h>

#include "rx.h"
#include "tx.h"

__cold void ixb_rx_exception(struct ixb_rxq *rxq, struct bpf_prog *prog,
			     u32 act)
{
	switch (act) {
	case XDP_TX:
		ixb_rx_count(rxq, IXB_RX_XDP_TX_FAILED);
		break;
	case XDP_REDIRECT:
		ixb_rx_count(rxq, IXB_RX_XDP_REDIRECT_FAILED);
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

/* Drops the batch's frames from @sent on. */
static __cold void ixb_rx_tx_refused(struct ixb_rxq *rxq, u32 sent)
{
	struct bpf_prog *prog = READ_ONCE(rxq->ring->xdp_prog);
	struct ixb_tx_batch *tx = &rxq->tx;
	u32 i;

	for (i = sent; i < tx->pages + tx->frames; i++)
		ixb_rx_exception(rxq, prog, XDP_TX);

	for (i = sent; i < tx->frames; i++)
		xdp_return_frame_rx_napi(tx->frame[i]);

	if (tx->pages)
		bulk_pool_return(rxq->pool.pp, &tx->buf[sent], tx->pages - sent,
				 rxq->flags);
}

void ixb_rx_tx_submit(struct ixb_rxq *rxq, bool flush)
{
	struct ixb_tx_batch *tx = &rxq->tx;
	struct ixb_txq *txq;
	u32 sent;

	rcu_read_lock();
	txq = ixb_txq_of_cpu(rxq->port);
	if (unlikely(!txq))
		sent = ixb_tx_refuse_down(rxq->port, tx->pages + tx->frames);
	else if (tx->pages)
		sent = ixb_tx_pages(txq, rxq->pool.pp, tx->buf, tx->seg,
				    tx->pages, flush);
	else
		sent = ixb_tx_frames(txq, tx->frame, tx->frames, flush);

	u64_stats_add(&rxq->stats[IXB_RX_XDP_TX], sent);
	if (unlikely(sent < tx->pages + tx->frames))
		ixb_rx_tx_refused(rxq, sent);
	rcu_read_unlock();

	tx->pages = 0;
	tx->frames = 0;
	tx->flush = !flush;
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

	if (tx->pages)
		ixb_rx_tx_submit(rxq, false);

	tx->frame[tx->frames++] = xdpf;
	tx->flush = true;

	if (tx->frames == IXB_TX_BATCH || !(rxq->flags & BULK_F_TX_BULK))
		ixb_rx_tx_submit(rxq, false);

	return true;
}
