/* SPDX-License-Identifier: GPL-2.0 */
/* An Rx queue. */
#ifndef _IXB_RXQ_H_
#define _IXB_RXQ_H_

#include <linux/udp.h>

#include "rx/desc.h"
#include "rx/forward.h"

/* A buffer is the stock driver's half page if every frame fits one. Otherwise
 * it is a page: headroom, what the hardware may write, and skb_shared_info.
 */
#define IXB_RX_HALF		(PAGE_SIZE / 2)
#define IXB_RX_HEADROOM		XDP_PACKET_HEADROOM
#define IXB_RX_BUF_LEN		IXGBE_RXBUFFER_3K

/* The emergency reserves are for hosts that swap over the port. */
#define IXB_RX_GFP		(GFP_ATOMIC | __GFP_MEMALLOC)

/* Descriptors are armed by whole cache lines, so that the CPU never writes to
 * a line that the NIC is writing back.
 */
#define IXB_RX_ARM_UNIT		4
/* Descriptors to collect before they are worth a tail write. */
#define IXB_RX_REFILL		16
/* How many frames ahead the poll prefetches. All headers fall into one or two
 * sets of the L1 cache, so more would not fit.
 */
#define IXB_RX_PREFETCH		12U
/* The most buffers that a frame may have after its first. */
#define IXB_RX_FRAGS		16

static_assert(IXB_RX_FRAGS <= MAX_SKB_FRAGS && IXB_RX_FRAGS < IXB_BATCH_EXTRA);

/**
 * struct ixb_xsk_wait - until when, in jiffies, a queue waits for its socket
 * @chunks: to put some on its fill ring; 0 while it has
 * @room: to read its Rx ring; 0 once that has taken a frame again
 * @last_frame: when the last came, while a socket without wakeups is short
 * @reminder: has the queue polled meanwhile
 */
struct ixb_xsk_wait {
	u64 chunks;
	u64 room;
	u64 last_frame;
	struct delayed_work reminder;
};

/**
 * struct ixb_rxq - an Rx queue; it belongs to its NAPI
 * @xdp: the frame being processed, unless it is in a socket's memory
 * @frame_desc: its last descriptor
 * @bytes: received in this poll
 * @dropped: frames that the program has dropped in this poll
 * @desc: the descriptor ring
 * @bufs: each descriptor's slot. A buffer stays there until a frame takes it
 *	away, which clears only &bulk_buf.dma.
 * @count: descriptors in the ring
 * @next: the descriptor that the next frame starts in
 * @armed: descriptors from @next on that have been given to the hardware
 * @buf_len: the most that the hardware writes to a buffer
 * @skb_size: what the stock driver's buffers would be charged
 * @pool: the buffers
 * @stats: counters, by enum ixb_rx_stat
 * @napi: the NAPI
 * @ring: the stock ring; ethtool moves that, so it is set when configuring
 * @port: the port
 * @xsk: the zero-copy socket that the queue receives into, or NULL
 * @xsk_bufs: while @xsk is set, each armed descriptor's chunk, or NULL if it
 *	has a page in @bufs
 * @xsk_pages: armed descriptors that have a page for want of a chunk
 * @xsk_descs: descriptors that the longest frame takes, while @xsk is set
 * @wait: for the socket
 * @chained: bytes of the frame being processed that precede @frame_desc's
 * @nr_frags: entries used in @frags
 * @frags: the buffers of the fragments of @xdp, which are in no slot
 * @stamp: the timestamp that was cut from the frame being processed
 * @edited_desc: stands in for a descriptor that no longer fits its frame
 * @info: for @xdp. It says that the kernel is to free by page reference. The
 *	stock ring's own may say that the memory is a socket's.
 * @fwd: the frames that this poll sends on
 */
struct ixb_rxq {
	struct xdp_buff xdp;
	union ixgbe_adv_rx_desc *frame_desc;
	u32 bytes;
	u32 dropped;

	union ixgbe_adv_rx_desc *desc;
	struct bulk_buf *bufs;
	u32 count;
	u32 next;
	u32 armed;
	u32 buf_len;
	u32 skb_size;

	struct bulk_pool *pool;
	u64_stats_t *stats;
	struct napi_struct *napi;
	struct ixgbe_ring *ring;
	struct ixb_port *port;

	struct xsk_buff_pool *xsk;
	struct xdp_buff **xsk_bufs;
	u32 xsk_pages;
	u32 xsk_descs;
	struct ixb_xsk_wait wait;

	u32 chained;
	u32 nr_frags;
	struct bulk_buf frags[IXB_RX_FRAGS];
	__le64 stamp;
	union ixgbe_adv_rx_desc edited_desc;

	struct xdp_rxq_info info;
	struct ixb_forward fwd;
};

static inline void ixb_rx_count(struct ixb_rxq *rxq, enum ixb_rx_stat stat)
{
	u64_stats_inc(&rxq->stats[stat]);
}

/* A descriptor that is not armed still shows its last write-back. */
static inline bool ixb_rx_ready(const struct ixb_rxq *rxq)
{
	return rxq->armed &&
	       (ixb_rx_status(&rxq->desc[rxq->next]) & IXGBE_RXD_STAT_DD);
}

/* A burst of such frames ends where the ring does. */
static inline u32 ixb_rx_burst_max(const struct ixb_rxq *rxq, u32 budget)
{
	return min3(budget, rxq->armed, rxq->count - rxq->next);
}

static inline void ixb_rx_advance(struct ixb_rxq *rxq, u32 descs)
{
	rxq->next = bulk_ring_add(rxq->next, descs, rxq->count);
	rxq->armed -= descs;
}

/* Returns how many descriptors the next frame has, or 0 until all have been
 * written back. A frame is left in the ring till then, so that a poll never
 * ends with half of one. Without RSC its descriptors are consecutive
 * (7.1.5.2.2).
 */
static __always_inline u32 ixb_rx_find_end(struct ixb_rxq *rxq, u32 *len)
{
	union ixgbe_adv_rx_desc *first = rxq->desc, *end = first + rxq->count;
	union ixgbe_adv_rx_desc *desc = first + rxq->next;
	u32 descs, armed = rxq->armed;

	*len = 0;
	for (descs = 1; descs <= armed; descs++) {
		u32 status = ixb_rx_status(desc);

		if (!(status & IXGBE_RXD_STAT_DD))
			break;

		/* Read nothing else of the write-back before its status. */
		dma_rmb();

		*len += ixb_rx_len(desc);
		if (status & IXGBE_RXD_STAT_EOP) {
			rxq->frame_desc = desc;
			return descs;
		}
		if (unlikely(++desc == end))
			desc = first;
	}
	return 0;
}

/* One descriptor always stays back, or a full ring looks empty (7.1.5.5). */
static inline u32 ixb_rx_unarmed(const struct ixb_rxq *rxq)
{
	return rxq->count - 1 - rxq->armed;
}

/* The X550 can append a timestamp (7.1.6.2), which XDP must not see. */
static inline bool ixb_rx_has_stamp(const struct ixb_rxq *rxq, u32 status)
{
	return unlikely(status & IXGBE_RXD_STAT_TSIP) &&
	       rxq->port->adapter->hw.mac.type >= ixgbe_mac_X550;
}

/* For a frame of @len bytes, whose last descriptor has @status. */
static inline bool ixb_rx_is_bad(const struct ixb_rxq *rxq, u32 status, u32 len)
{
	if (len < ETH_HLEN + ixb_rx_has_stamp(rxq, status) * sizeof(rxq->stamp))
		return true;

	return unlikely(status & IXGBE_RXDADV_ERR_FRAME_ERR_MASK) &&
	       !(rxq->port->adapter->netdev->features & NETIF_F_RXALL);
}

/* Where the hardware has written for descriptor @i. */
static inline void *ixb_rx_data(const struct ixb_rxq *rxq, u32 i)
{
	if (rxq->xsk && rxq->xsk_bufs[i])
		return rxq->xsk_bufs[i]->data;

	return rxq->bufs[i].va;
}

/* The direction is narrower than the mapping's, as in ixb_rx_sync_armed(). */
static __always_inline void ixb_rx_sync_buf(struct ixb_rxq *rxq,
					    const struct bulk_buf *buf, u32 len)
{
	dma_sync_single_for_cpu(bulk_dev_device(&rxq->port->bdev), buf->dma,
				len, DMA_FROM_DEVICE);
}

static inline void ixb_rx_refilled(struct ixb_rxq *rxq)
{
	u32 mapped = bulk_pool_refilled(rxq->pool);

	if (unlikely(mapped))
		u64_stats_add(&rxq->stats[IXB_RX_PAGES_MAPPED], mapped);
}

/* May a program have put another packet in the place of the @len bytes that
 * came in at @offset? No header with a checksum is shorter than UDP's, so a
 * smaller move of the head can only add or remove a tag.
 */
static inline bool ixb_rx_headers_moved(struct xdp_buff *xdp, u32 offset,
					u32 len)
{
	int pulled = xdp->data - xdp->data_hard_start - offset;

	return abs(pulled) >= sizeof(struct udphdr) ||
	       xdp_get_buff_len(xdp) + pulled != len;
}

/* Makes rxq->xdp a frame of the @len bytes in @buf. */
static __always_inline void ixb_rx_prepare(struct ixb_rxq *rxq,
					   const struct bulk_buf *buf,
					   size_t headroom, size_t len)
{
	void *data = buf->va;

	rxq->xdp.data_meta = data;
	rxq->xdp.data = data;
	rxq->xdp.data_end = data + len;
	rxq->xdp.data_hard_start = data - headroom;
}

/* Empties @slot, which the hardware does not have. */
static inline void ixb_rx_release(struct ixb_rxq *rxq, struct bulk_buf *slot)
{
	bulk_pool_put(rxq->pool, slot, 1);
	slot->dma = 0;
}

static inline struct skb_shared_info *ixb_frags_info(struct ixb_rxq *rxq)
{
	return xdp_get_shared_info_from_buff(&rxq->xdp);
}

/* Makes the @len bytes in @buf fragment @n of rxq->xdp, which has @sinfo. The
 * frame takes the buffer over.
 */
static __always_inline void ixb_frags_set(struct ixb_rxq *rxq,
					  struct skb_shared_info *sinfo, u32 n,
					  const struct bulk_buf *buf, u32 len)
{
	struct page *page = virt_to_page(buf->va);

	rxq->frags[n] = *buf;
	skb_frag_fill_page_desc(&sinfo->frags[n], page, IXB_RX_HEADROOM, len);
	if (unlikely(page_is_pfmemalloc(page)))
		xdp_buff_set_frag_pfmemalloc(&rxq->xdp);
}

/* Says that rxq->xdp has @n fragments, of @len bytes in all. */
static inline void ixb_frags_count(struct ixb_rxq *rxq,
				   struct skb_shared_info *sinfo, u32 n,
				   u32 len)
{
	rxq->nr_frags = n;
	sinfo->nr_frags = n;
	sinfo->xdp_frags_size = len;
	xdp_buff_set_frags_flag(&rxq->xdp);
}

/* Ends rxq->xdp. Its fragments go back to the pool unless they were @taken. */
static inline void ixb_frags_end(struct ixb_rxq *rxq, bool taken)
{
	if (!taken && rxq->nr_frags)
		bulk_pool_put(rxq->pool, rxq->frags, rxq->nr_frags);

	rxq->nr_frags = 0;
	rxq->xdp.flags = 0;
}

/* frags.c */
void ixb_frags_ref(struct ixb_rxq *rxq, int refs);
u32 ixb_frags_run(struct ixb_rxq *rxq, struct bpf_prog *prog);
bool ixb_frags_leave_arenas(struct ixb_rxq *rxq);

/* Runs @prog on rxq->xdp, which may have fragments. */
static __always_inline u32 ixb_rx_run(struct ixb_rxq *rxq,
				      struct bpf_prog *prog)
{
	return unlikely(rxq->nr_frags) ? ixb_frags_run(rxq, prog) :
					 bpf_prog_run_xdp(prog, &rxq->xdp);
}

/* Adds @refs to each page of rxq->xdp, whose head is in @head. */
static __always_inline void ixb_rx_ref(struct ixb_rxq *rxq,
				       const struct bulk_buf *head, int refs)
{
	page_ref_add(virt_to_page(head->va), refs);
	if (unlikely(rxq->nr_frags))
		ixb_frags_ref(rxq, refs);
}

/* The kernel has taken rxq->xdp, with the references of ixb_rx_ref(). */
static __always_inline void ixb_rx_lent(struct ixb_rxq *rxq,
					const struct bulk_buf *head)
{
	u32 i;

	ixb_rx_count(rxq, IXB_RX_LENT);
	bulk_pool_lend(rxq->pool, head);
	for (i = 0; unlikely(i < rxq->nr_frags); i++)
		bulk_pool_lend(rxq->pool, &rxq->frags[i]);
}

/* forward.c */
void ixb_forward_init(struct ixb_rxq *rxq);
void ixb_rx_exception(struct ixb_rxq *rxq, struct bpf_prog *prog, u32 act);
struct ixb_egress *ixb_egress_open(struct ixb_rxq *rxq, struct net_device *dev,
				   struct ixb_port *port);
void ixb_egress_add_parts(struct ixb_rxq *rxq, struct ixb_egress *egress,
			  const struct bulk_buf *head);
void ixb_egress_close_all(struct ixb_rxq *rxq);
void ixb_rx_tx(struct ixb_rxq *rxq, const struct bulk_buf *head);
void ixb_rx_tx_copy(struct ixb_rxq *rxq, struct bpf_prog *prog,
		    const struct xdp_buff *xdp);
void ixb_rx_flush_tx(struct ixb_rxq *rxq);
void ixb_rx_flush_core(struct ixb_rxq *rxq);

/* Sends what the poll has collected. */
static inline void ixb_rx_flush(struct ixb_rxq *rxq)
{
	struct ixb_forward *fwd = &rxq->fwd;

	if (ixb_egress_parts(&fwd->tx) || fwd->tx.offered)
		ixb_rx_flush_tx(rxq);

	fwd->route_end = fwd->route;
	fwd->broadcast.map = NULL;
	if (fwd->egress_end != fwd->egress)
		ixb_egress_close_all(rxq);

	if (fwd->by_core || unlikely(fwd->flush_core))
		ixb_rx_flush_core(rxq);
}

/* As ixb_egress_add_parts(), and quick for a plain frame. */
static inline void ixb_egress_add(struct ixb_rxq *rxq,
				  struct ixb_egress *egress,
				  const struct bulk_buf *head)
{
	u32 len = rxq->xdp.data_end - rxq->xdp.data;

	if (unlikely(rxq->nr_frags || len < IXB_TX_MIN_LEN))
		ixb_egress_add_parts(rxq, egress, head);
	else
		ixb_egress_push(egress, head, rxq->xdp.data, len);
}

/* hints.c */
void ixb_hints_init(struct ixb_port *port);

/* poll.c */
void ixb_rx_read_stamp(struct ixb_rxq *rxq);
bool ixb_rx_frame(struct ixb_rxq *rxq, struct bpf_prog *prog,
		  const struct bulk_buf *head);
int ixb_rx_poll_pages(struct ixb_rxq *rxq, int budget);

/* refill.c */
void ixb_rx_sync_armed(struct ixb_rxq *rxq, u32 first, u32 n);
bool ixb_rx_refill(struct ixb_rxq *rxq, gfp_t gfp);

/* skb.c */
void ixb_rx_no_skb(struct ixb_rxq *rxq);
void ixb_rx_passed(struct ixb_rxq *rxq, struct xdp_buff *xdp, u32 headroom);
bool ixb_rx_pass(struct ixb_rxq *rxq, const struct bulk_buf *head);
bool ixb_rx_pass_plain(struct ixb_rxq *rxq, const struct bulk_buf *head);
void ixb_rx_pass_copy(struct ixb_rxq *rxq, const struct xdp_buff *xdp);

/* Sends what the poll has collected, and counts its @frames. */
static inline void ixb_rx_end(struct ixb_rxq *rxq, u32 frames)
{
	struct ixgbe_ring *ring = rxq->ring;

	ixb_rx_flush(rxq);

	u64_stats_add(&rxq->stats[IXB_RX_XDP_DROP], rxq->dropped);
	rxq->dropped = 0;

	u64_stats_update_begin(&ring->syncp);
	ring->stats.packets += frames;
	ring->stats.bytes += rxq->bytes;
	u64_stats_update_end(&ring->syncp);

	/* For adaptive interrupt moderation. */
	ring->q_vector->rx.total_packets += frames;
	ring->q_vector->rx.total_bytes += rxq->bytes;
	rxq->bytes = 0;
}

/* Counts a redirect through the core that has ended in @err; returns that. */
static inline int ixb_rx_redirected(struct ixb_rxq *rxq, struct bpf_prog *prog,
				    int err)
{
	if (likely(!err))
		rxq->fwd.by_core++;
	else
		ixb_rx_exception(rxq, prog, XDP_REDIRECT);

	return err;
}

/* For memory that is not the pool's. On failure it is still the caller's. */
static inline int ixb_rx_redirect(struct ixb_rxq *rxq, struct bpf_prog *prog,
				  struct xdp_buff *xdp)
{
	return ixb_rx_redirected(rxq, prog,
				 xdp_do_redirect(rxq->info.dev, xdp, prog));
}

#endif
