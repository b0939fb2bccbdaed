// SPDX-License-Identifier: GPL-2.0
/* Fills a poll's batches, and sends them. */
#include <linux/bpf_trace.h>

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
		/* A broadcast may have queued copies before it failed. */
		rxq->fwd.flush_core = true;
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

static void ixb_egress_init(struct ixb_egress *egress, struct bulk_pool *pool,
			    struct net_device *dev, struct ixb_port *port)
{
	memset(egress, 0, offsetof(struct ixb_egress, part));
	egress->next = egress->part;
	egress->from.pool = pool;
	egress->dev = dev;
	egress->port = port;
}

void ixb_forward_init(struct ixb_rxq *rxq)
{
	struct net_device *netdev = rxq->port->adapter->netdev;
	struct ixb_forward *fwd = &rxq->fwd;

	fwd->route_end = fwd->route;
	fwd->egress_end = fwd->egress;
	fwd->egress_info.dev = netdev;
	fwd->egress_info.mem.type = MEM_TYPE_PAGE_SHARED;
	ixb_egress_init(&fwd->tx, rxq->pool, netdev, rxq->port);
}

/* Takes back the parts from @part on. Returns how many frames they were. */
static __cold u32 ixb_egress_refused(struct ixb_egress *egress,
				     struct bulk_part *part)
{
	u32 frames = bulk_parts_frames(part, egress->next - part);

	for (; part != egress->next; part++)
		if (!egress->from.shared ||
		    atomic_dec_and_test(bulk_buf_senders(&part->buf)))
			bulk_pool_put(egress->from.pool, &part->buf, 1);

	return frames;
}

/* In a batch that has a broadcast's frame, each buffer must count its rings. */
static noinline void ixb_egress_share(struct ixb_egress *egress)
{
	const struct bulk_part *part;

	for (part = egress->part; part != egress->next; part++)
		if (!part->shared)
			atomic_set(bulk_buf_senders(&part->buf), 1);
}

/* Empties the batch into its port's Tx ring. */
static void ixb_egress_send(struct ixb_egress *egress, bool flush)
{
	struct ixb_txq *txq = ixb_txq_of_cpu(egress->port);
	u32 n = ixb_egress_parts(egress), taken = 0;
	u32 frames = n - egress->from.extra;

	if (unlikely(egress->from.shared))
		ixb_egress_share(egress);

	if (likely(txq)) {
		taken = ixb_tx_parts(txq, &egress->from, egress->part, n,
				     flush);
	} else {
		ixb_tx_refuse_down(egress->port, frames);
		egress->err = -ENETDOWN;
	}

	egress->offered += frames;
	if (unlikely(taken < n))
		frames -= ixb_egress_refused(egress, &egress->part[taken]);
	egress->sent += frames;

	egress->next = egress->part;
	egress->from = (struct bulk_source){ egress->from.pool };
}

/* Each later frame of the poll must still find room for one part. */
static void ixb_egress_make_room(struct ixb_egress *egress, u32 parts)
{
	if (ixb_egress_parts(egress) + parts > IXB_BATCH_EXTRA)
		ixb_egress_send(egress, false);
}

/* The batch takes over the buffers of rxq->xdp, whose head is in @head. */
void ixb_egress_add_parts(struct ixb_rxq *rxq, struct ixb_egress *egress,
			  const struct bulk_buf *head)
{
	struct xdp_buff *xdp = &rxq->xdp;
	u32 len = xdp->data_end - xdp->data, n = rxq->nr_frags;
	const struct bulk_buf *buf = rxq->frags;
	const struct skb_shared_info *sinfo;
	const skb_frag_t *frag;
	struct bulk_part *part;
	u32 rest;

	ixb_egress_make_room(egress, 1 + n);

	sinfo = xdp_get_shared_info_from_buff(xdp);
	rest = n ? sinfo->xdp_frags_size : 0;
	egress->from.extra += n;
	if (len + rest < IXB_TX_MIN_LEN || len + rest > IXB_TX_MAX_LEN)
		egress->from.odd = true;

	part = egress->next;
	egress->next += 1 + n;
	*part = (struct bulk_part){ *head, xdp->data, len, rest };

	for (frag = sinfo->frags; n; n--, frag++, buf++) {
		len = skb_frag_size(frag);
		rest -= len;
		*++part = (struct bulk_part){
			*buf, buf->va - IXB_RX_HEADROOM + skb_frag_off(frag),
			len, rest
		};
	}
}

/* Sends and closes the redirects' batches, and forgets the routes to them. As
 * with the core, a frame counts as redirected even if its port refuses it.
 */
void ixb_egress_close_all(struct ixb_rxq *rxq)
{
	struct ixb_forward *fwd = &rxq->fwd;
	struct ixb_egress *egress;
	u32 frames = 0;

	fwd->route_end = fwd->route;
	if (fwd->egress_end == fwd->egress)
		return;

	for (egress = fwd->egress; egress != fwd->egress_end; egress++) {
		if (likely(egress->port))
			ixb_egress_send(egress, true);
		frames += egress->offered - egress->copies;
	}

	u64_stats_add(&rxq->stats[IXB_RX_XDP_REDIRECT], frames);
	u64_stats_add(&rxq->stats[IXB_RX_REDIRECT_BULK], frames);
	ixb_trace_batches(rxq->info.dev, fwd->egress, fwd->egress_end);
	fwd->egress_end = fwd->egress;
}

/* Returns the batch for frames that reach @port by way of @dev. It may close
 * all others to make room.
 */
struct ixb_egress *ixb_egress_open(struct ixb_rxq *rxq, struct net_device *dev,
				   struct ixb_port *port)
{
	struct ixb_forward *fwd = &rxq->fwd;
	struct ixb_egress *egress;

	for (egress = fwd->egress; egress != fwd->egress_end; egress++)
		if (egress->port == port && egress->dev == dev)
			return egress;

	if (egress == fwd->egress + IXB_EGRESS_PORTS)
		ixb_egress_close_all(rxq);

	egress = fwd->egress_end++;
	ixb_egress_init(egress, rxq->pool, dev, port);
	return egress;
}

/* For frames outside a burst, of which a poll may have any number. */
static void ixb_rx_tx_added(struct ixb_rxq *rxq)
{
	struct ixb_egress *tx = &rxq->fwd.tx;

	if (bulk_dev_flags(&rxq->port->bdev) & BULK_F_TX_BULK)
		ixb_egress_make_room(tx, 1);
	else
		ixb_egress_send(tx, false);
}

/* XDP_TX for rxq->xdp, whose head is in @head. Its buffers leave the queue. */
void ixb_rx_tx(struct ixb_rxq *rxq, const struct bulk_buf *head)
{
	ixb_egress_add(rxq, &rxq->fwd.tx, head);
	ixb_rx_tx_added(rxq);
}

/* XDP_TX for a frame of at most a page that is not in the pool's memory, and
 * stays the caller's. The pool of such a queue has whole pages.
 */
void ixb_rx_tx_copy(struct ixb_rxq *rxq, struct bpf_prog *prog,
		    const struct xdp_buff *xdp)
{
	u32 len = xdp->data_end - xdp->data;
	struct ixb_egress *tx = &rxq->fwd.tx;
	struct bulk_buf buf;
	void *data;

	if (unlikely(len > PAGE_SIZE ||
		     !bulk_pool_alloc(rxq->pool, &buf, IXB_RX_GFP)))
		return ixb_rx_exception(rxq, prog, XDP_TX);

	data = PTR_ALIGN_DOWN(buf.va, PAGE_SIZE);
	memcpy(data, xdp->data, len);
	ixb_rx_refilled(rxq);

	tx->from.odd |= len < IXB_TX_MIN_LEN;
	ixb_egress_push(tx, &buf, data, len);
	ixb_rx_tx_added(rxq);
}

void ixb_rx_flush_tx(struct ixb_rxq *rxq)
{
	struct ixb_egress *tx = &rxq->fwd.tx;

	ixb_egress_send(tx, true);
	u64_stats_add(&rxq->stats[IXB_RX_XDP_TX], tx->sent);
	for (; unlikely(tx->offered > tx->sent); tx->offered--)
		ixb_rx_exception(rxq, READ_ONCE(rxq->ring->xdp_prog), XDP_TX);

	tx->offered = 0;
	tx->sent = 0;
}

void ixb_rx_flush_core(struct ixb_rxq *rxq)
{
	bool own_memory = rxq->ring->bulk_rx_on && !rxq->xsk;
	struct ixb_forward *fwd = &rxq->fwd;

	xdp_do_flush();
	u64_stats_add(&rxq->stats[IXB_RX_XDP_REDIRECT], fwd->by_core);
	u64_stats_add(&rxq->stats[IXB_RX_REDIRECT_CORE], fwd->by_core);
	u64_stats_add(&rxq->stats[own_memory ? IXB_RX_CORE_TARGET :
					       IXB_RX_CORE_MEMORY],
		      fwd->by_core - fwd->explained);

	fwd->by_core = 0;
	fwd->explained = 0;
	fwd->flush_core = false;
	fwd->core_only = false;
}
