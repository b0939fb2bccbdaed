/* SPDX-License-Identifier: GPL-2.0 */
/* An Rx queue. */
#ifndef _IXB_RX_H_
#define _IXB_RX_H_

#include <linux/bpf_trace.h>
#include <linux/udp.h>

#include <bulk/pool.h>

#include "tx/txq.h"

/* A page is headroom, what the hardware may write, and skb_shared_info. */
#define IXB_RX_HEADROOM		XDP_PACKET_HEADROOM
#define IXB_RX_BUF_LEN		IXGBE_RXBUFFER_3K

/* The stock driver's buffer for the standard MTU is half a page. It has less
 * headroom, so it starts this much nearer to its frame than a page does.
 */
#define IXB_RX_HALF		((long)PAGE_SIZE / 2)
#define IXB_RX_SKB_SHIFT	((long)IXB_RX_HEADROOM - IXGBE_SKB_PAD)

/* The emergency reserves are for hosts that swap over the port. */
#define IXB_RX_GFP		(GFP_ATOMIC | __GFP_MEMALLOC)

/* Descriptors are armed by whole cache lines, so that the CPU never writes to
 * a line that the NIC is writing back.
 */
#define IXB_RX_ARM_UNIT		4
/* Descriptors to collect before they are worth a tail write. */
#define IXB_RX_REFILL		16
/* How many frames ahead the poll prefetches. */
#define IXB_RX_PREFETCH		2

/* Frames to collect before they are worth a Tx ring's lock. */
#define IXB_TX_BATCH		NAPI_POLL_WEIGHT
/* Ports that one poll can redirect to in bulk. */
#define IXB_EGRESS_PORTS	8

/**
 * struct ixb_batch - pages on their way to a Tx ring, all of &ixb_rxq.source
 * @next: the first free entry of @page
 * @page: the frames, of at least IXB_TX_MIN_LEN bytes
 */
struct ixb_batch {
	struct bulk_page *next;
	struct bulk_page page[IXB_TX_BATCH];
};

/**
 * struct ixb_tx_batch - XDP_TX frames on their way to a Tx ring
 * @frames: entries used in @frame
 * @unflushed: the Tx ring needs a tail write before the poll ends
 * @pages: frames that go out under their page's mapping
 * @frame: all other frames; they are older than any in @pages
 */
struct ixb_tx_batch {
	u32 frames;
	bool unflushed;
	struct ixb_batch pages;
	struct xdp_frame *frame[IXB_TX_BATCH];
};

/**
 * struct ixb_egress - frames that this poll redirects in bulk to one port
 * @key: the target that was last found to be this port, with no egress program
 * @port: the port
 * @len_range: the longest frame that it takes, less the shortest
 * @batch: the frames
 */
struct ixb_egress {
	unsigned long key;
	struct ixb_port *port;
	size_t len_range;
	struct ixb_batch batch;
};

/* What a slot can hold: see rx_slot.c. */
enum ixb_rx_kind {
	IXB_RX_PAGES,
	IXB_RX_HALVES,
	IXB_RX_ARENA,
};

/**
 * struct ixb_huge - a queue's use of an arena
 * @arena: the arena, from when the queue wants it until the ring has no more of
 *	its pages
 * @review_in: descriptors to arm before the next review
 * @moves: frames since the last review that needed a page of the pool
 * @retry_at: no arena is asked for before this
 * @wait: how long the last setback put that off, in jiffies
 * @asked: @work has been scheduled, and @offer not taken
 * @nid: the NUMA node that @work is to allocate on
 * @offer: what @work has made, or an error pointer; NULL until it has run
 * @work: allocates and maps, which takes too long for a poll
 */
struct ixb_huge {
	struct bulk_arena *arena;
	int review_in;
	u32 moves;
	unsigned long retry_at;
	unsigned long wait;
	bool asked;
	int nid;
	struct bulk_arena *offer;
	struct work_struct work;
};

/**
 * struct ixb_xsk_wait - until when, in jiffies, a queue waits for its socket
 * @chunks: to put some on its fill ring; 0 while it has
 * @room: to read its Rx ring; 0 while that is not full
 * @reminder: has the queue polled meanwhile
 */
struct ixb_xsk_wait {
	u64 chunks;
	u64 room;
	struct delayed_work reminder;
};

/**
 * struct ixb_rxq - an Rx queue; it belongs to its NAPI
 * @xdp: the frame being processed, unless it is in a socket's memory
 * @frame_desc: the last descriptor of the frame being processed
 * @desc: the descriptor ring
 * @bufs: each descriptor's slot. The hardware writes IXB_RX_HEADROOM bytes
 *	after a slot's addresses, so for half a page they are not the start of
 *	anything. A page stays in its slot until a frame takes it away.
 * @xsk_bufs: while @xsk is set, each armed descriptor's chunk, or NULL if it
 *	has a page in @bufs
 * @xsk: the zero-copy socket that the queue receives into, or NULL
 * @stats: counters, by enum ixb_rx_stat
 * @napi: the NAPI
 * @ring: the stock ring; ethtool moves that, so it is set when configuring
 * @port: the port
 * @count: descriptors in the ring
 * @next: the descriptor that the next frame starts in
 * @armed: descriptors from @next on that have been given to the hardware
 * @bytes: received in this poll
 * @redirected: frames redirected through the core in this poll
 * @dropped: frames that the program has dropped in this poll
 * @chained: bytes of the frame being processed that precede @frame_desc's
 * @kind: what the slots are to hold
 * @stale: descriptors to arm before no slot holds anything else
 * @buf_len: the most that the hardware writes to a buffer
 * @skb_size: what the stock driver's buffers would be charged
 * @may_split: every frame fits half a page
 * @redirect_failed: in this poll; a broadcast may have queued copies before
 * @core_only: this poll may redirect in bulk no more
 * @source: of the frame being processed, and of all that wait in batches
 * @egress_end: the first entry of @egress that is not in use
 * @huge: the arena
 * @xsk_pages: armed descriptors that have a page for want of a chunk
 * @xsk_descs: descriptors that the longest frame takes, while @xsk is set
 * @wait: for the socket
 * @stamp: the timestamp that was cut from the frame being processed
 * @edited_desc: stands in for a descriptor that no longer fits its frame
 * @info: for frames in @pool. The stock ring's own is re-registered at each
 *	restart, which would destroy the pool.
 * @lent_info: for frames that are lent. The stock ring's may be a socket's.
 * @tx: XDP_TX frames
 * @pool: the pages
 * @egress: frames redirected in bulk
 */
struct ixb_rxq {
	struct xdp_buff xdp;
	union ixgbe_adv_rx_desc *frame_desc;

	union ixgbe_adv_rx_desc *desc;
	struct bulk_buf *bufs;
	struct xdp_buff **xsk_bufs;
	struct xsk_buff_pool *xsk;
	u64_stats_t *stats;
	struct napi_struct *napi;
	struct ixgbe_ring *ring;
	struct ixb_port *port;
	u32 count;
	u32 next;
	u32 armed;
	u32 bytes;
	u32 redirected;
	u32 dropped;
	u32 chained;
	enum ixb_rx_kind kind;
	u32 stale;
	u32 buf_len;
	u32 skb_size;
	bool may_split;
	bool redirect_failed;
	bool core_only;
	struct bulk_source source;
	struct ixb_egress *egress_end;
	struct ixb_huge huge;

	u32 xsk_pages;
	u32 xsk_descs;
	struct ixb_xsk_wait wait;

	__le64 stamp;
	union ixgbe_adv_rx_desc edited_desc;
	struct xdp_rxq_info info;
	struct xdp_rxq_info lent_info;
	struct ixb_tx_batch tx;
	struct bulk_pool pool;
	struct ixb_egress egress[IXB_EGRESS_PORTS];
};

static inline void ixb_rx_count(struct ixb_rxq *rxq, enum ixb_rx_stat stat)
{
	u64_stats_inc(&rxq->stats[stat]);
}

static __always_inline void ixb_rxd_arm(union ixgbe_adv_rx_desc *desc,
					dma_addr_t page)
{
	desc->read.pkt_addr = cpu_to_le64(page + IXB_RX_HEADROOM);
	/* This is where DD is written back. */
	desc->read.hdr_addr = 0;
}

static inline u32 ixb_rx_status(const union ixgbe_adv_rx_desc *desc)
{
	return le32_to_cpu(READ_ONCE(desc->wb.upper.status_error));
}

static inline u32 ixb_rx_len(const union ixgbe_adv_rx_desc *desc)
{
	return le16_to_cpu(desc->wb.upper.length);
}

/* A descriptor that is not armed still shows its last write-back. */
static inline bool ixb_rx_ready(const struct ixb_rxq *rxq)
{
	return rxq->armed &&
	       (ixb_rx_status(&rxq->desc[rxq->next]) & IXGBE_RXD_STAT_DD);
}

/* Is this the write-back of a good frame of one buffer, and nothing else? */
static inline bool ixb_rx_is_plain(u32 status)
{
	const u32 whole = IXGBE_RXD_STAT_DD | IXGBE_RXD_STAT_EOP;

	return (status & (whole | IXGBE_RXDADV_ERR_FRAME_ERR_MASK |
			  IXGBE_RXD_STAT_TSIP)) == whole;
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

/* One descriptor always stays back, or a full ring would look empty. */
static inline u32 ixb_rx_unarmed(const struct ixb_rxq *rxq)
{
	return rxq->count - 1 - rxq->armed;
}

/* @status is that of the frame's last descriptor. */
static inline bool ixb_rx_is_bad(const struct ixb_rxq *rxq, u32 status)
{
	return unlikely(status & IXGBE_RXDADV_ERR_FRAME_ERR_MASK) &&
	       !(rxq->port->adapter->netdev->features & NETIF_F_RXALL);
}

/* The X550 can append a timestamp to the frame, which XDP must not see. */
static inline bool ixb_rx_has_stamp(const struct ixb_rxq *rxq, u32 status)
{
	return unlikely(status & IXGBE_RXD_STAT_TSIP) &&
	       rxq->port->adapter->hw.mac.type >= ixgbe_mac_X550;
}

/* Where the hardware has written for descriptor @i. */
static inline void *ixb_rx_data(const struct ixb_rxq *rxq, u32 i)
{
	if (rxq->xsk && rxq->xsk_bufs[i])
		return rxq->xsk_bufs[i]->data;

	return rxq->bufs[i].va + IXB_RX_HEADROOM;
}

/* The direction is narrower than the mapping's, as in ixb_rx_sync_armed(). */
static __always_inline void ixb_rx_sync_buf(struct ixb_rxq *rxq,
					    const struct bulk_buf *buf, u32 len)
{
	dma_sync_single_range_for_cpu(bulk_dev_device(&rxq->port->bdev),
				      buf->dma, IXB_RX_HEADROOM, len,
				      DMA_FROM_DEVICE);
}

static inline void ixb_rx_refilled(struct ixb_rxq *rxq)
{
	u32 mapped = bulk_pool_refilled(&rxq->pool);

	if (unlikely(mapped))
		u64_stats_add(&rxq->stats[IXB_RX_PAGES_MAPPED], mapped);
}

static inline bool ixb_rx_is_half(const struct bulk_buf *slot)
{
	return !PAGE_ALIGNED(slot->va);
}

static inline struct page *ixb_rx_page(const struct bulk_buf *slot)
{
	return virt_to_page(slot->va + IXB_RX_HEADROOM);
}

static inline void ixb_rx_shift(struct bulk_buf *slot, long bytes)
{
	slot->va += bytes;
	slot->dma += bytes;
}

/* Returns the arena that holds the page in @slot, or NULL. */
static inline struct bulk_arena *ixb_rx_arena_of(const struct ixb_rxq *rxq,
						 const struct bulk_buf *slot)
{
	struct bulk_arena *arena = rxq->huge.arena;
	void *data = slot->va + IXB_RX_HEADROOM;

	return arena && bulk_arena_find(arena, data) >= 0 ? arena : NULL;
}

static inline enum ixb_rx_kind ixb_rx_kind_of(const struct ixb_rxq *rxq,
					      const struct bulk_buf *slot)
{
	if (ixb_rx_is_half(slot))
		return IXB_RX_HALVES;

	return ixb_rx_arena_of(rxq, slot) ? IXB_RX_ARENA : IXB_RX_PAGES;
}

/* Armed buffers cannot be called back, so the change takes a lap. */
static inline void ixb_rx_set_kind(struct ixb_rxq *rxq, enum ixb_rx_kind kind)
{
	rxq->kind = kind;
	rxq->stale = rxq->count;
}

/* The kind of buffer for a queue that has no arena. */
static inline enum ixb_rx_kind ixb_rx_plain_kind(const struct ixb_rxq *rxq,
						 const struct bpf_prog *prog)
{
	return !prog && rxq->may_split ? IXB_RX_HALVES : IXB_RX_PAGES;
}

static inline u32 ixb_batch_count(const struct ixb_batch *batch)
{
	return batch->next - batch->page;
}

static __always_inline void ixb_batch_add(struct ixb_batch *batch,
					  const struct bulk_buf *slot,
					  void *data, size_t len)
{
	struct bulk_buf buf = *slot;
	struct bulk_page *page = batch->next++;

	page->buf = buf;
	page->data = data;
	page->len = len;
}

/* Lends the whole pages of rxq->xdp. */
static inline void ixb_rx_lend(struct ixb_rxq *rxq)
{
	const struct skb_shared_info *sinfo;
	u32 i;

	ixb_rx_count(rxq, IXB_RX_LENT);
	bulk_pool_lend(&rxq->pool, virt_to_page(rxq->xdp.data_hard_start));
	if (likely(!xdp_buff_has_frags(&rxq->xdp)))
		return;

	sinfo = xdp_get_shared_info_from_buff(&rxq->xdp);
	for (i = 0; i < sinfo->nr_frags; i++)
		bulk_pool_lend(&rxq->pool, skb_frag_page(&sinfo->frags[i]));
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

/* Leaves the checksum to the stack. A bad one is still counted. */
static inline void ixb_rxd_drop_csum(union ixgbe_adv_rx_desc *desc)
{
	desc->wb.lower.lo_dword.hs_rss.pkt_info &=
		~cpu_to_le16(IXGBE_RXDADV_PKTTYPE_VXLAN);
	if (!(ixb_rx_status(desc) & IXGBE_RXDADV_ERR_TCPE))
		desc->wb.upper.status_error &=
			~cpu_to_le32(IXGBE_RXD_STAT_L4CS);
}

/* hints.c */
void ixb_hints_init(struct ixb_port *port);

/* poll.c */
int ixb_rx_poll_pages(struct ixb_rxq *rxq, int budget);
u32 ixb_rx_find_end(struct ixb_rxq *rxq, u32 *len);
void ixb_rx_read_stamp(struct ixb_rxq *rxq);
void ixb_rx_discard(struct ixb_rxq *rxq, struct bulk_buf *head);
void ixb_rx_act_on_copy(struct ixb_rxq *rxq, struct bpf_prog *prog,
			struct bulk_buf *head, u32 act);

/* rx_fill.c */
void ixb_rx_sync_armed(struct ixb_rxq *rxq, u32 first, u32 n);
bool ixb_rx_refill(struct ixb_rxq *rxq, gfp_t gfp);

/* rx_egress.c */
void ixb_egress_init(void);
void ixb_egress_submit(struct ixb_rxq *rxq);

/* rx_huge.c */
void ixb_huge_init(struct ixb_rxq *rxq);
void ixb_huge_review(struct ixb_rxq *rxq);
void ixb_huge_moved(struct ixb_rxq *rxq);
void ixb_huge_give_up(struct ixb_rxq *rxq);
void ixb_huge_retire(struct ixb_rxq *rxq);
void ixb_huge_tick(struct ixb_rxq *rxq);
void ixb_huge_stop(struct ixb_rxq *rxq);

/* rx_slot.c */
void ixb_rx_release(struct ixb_rxq *rxq, struct bulk_buf *slot);
bool ixb_rx_move(struct ixb_rxq *rxq, struct bulk_buf *slot, u32 offset,
		 u32 len);
bool ixb_rx_leave_arena(struct ixb_rxq *rxq, struct bulk_buf *slot);
bool ixb_rx_lend_half(struct ixb_rxq *rxq, struct bulk_buf *slot);

/* rx_skb.c */
void ixb_rx_no_skb(struct ixb_rxq *rxq);
void ixb_rx_passed(struct ixb_rxq *rxq, struct xdp_buff *xdp);
bool ixb_rx_pass(struct ixb_rxq *rxq, struct bulk_buf *slot);
void ixb_rx_pass_copy(struct ixb_rxq *rxq, const struct xdp_buff *xdp);

/* rx_xdp.c */
u32 ixb_batch_send(struct ixb_rxq *rxq, struct ixb_batch *batch,
		   struct ixb_port *port, bool flush);
void ixb_rx_tx_submit(struct ixb_rxq *rxq, bool flush);
bool ixb_rx_tx_slow(struct ixb_rxq *rxq, struct bpf_prog *prog,
		    struct bulk_buf *slot);
bool ixb_rx_tx_frame(struct ixb_rxq *rxq, struct bpf_prog *prog,
		     struct xdp_buff *xdp);
void ixb_rx_exception(struct ixb_rxq *rxq, struct bpf_prog *prog, u32 act);

/* Makes sure that rxq->xdp, whose head is in @slot, is in the pool's pages.
 * Whatever then becomes of the frame, the page has to leave the slot.
 */
static inline bool ixb_rx_need_page(struct ixb_rxq *rxq, struct bulk_buf *slot)
{
	rxq->huge.moves++;
	return likely(!rxq->source.arena) || ixb_rx_leave_arena(rxq, slot);
}

/* Sends what the poll has collected. */
static inline void ixb_rx_flush(struct ixb_rxq *rxq)
{
	if (ixb_batch_count(&rxq->tx.pages) || rxq->tx.unflushed)
		ixb_rx_tx_submit(rxq, true);
	if (rxq->egress_end != rxq->egress)
		ixb_egress_submit(rxq);
	if (rxq->redirected || unlikely(rxq->redirect_failed)) {
		xdp_do_flush();
		u64_stats_add(&rxq->stats[IXB_RX_XDP_REDIRECT],
			      rxq->redirected);
		u64_stats_add(&rxq->stats[IXB_RX_REDIRECT_CORE],
			      rxq->redirected);
		rxq->redirected = 0;
		rxq->redirect_failed = false;
		rxq->core_only = false;
	}
}

/* The same, and counts the poll's @frames. */
static inline void ixb_rx_end(struct ixb_rxq *rxq, u32 frames)
{
	struct ixgbe_ring *ring = rxq->ring;

	ixb_rx_flush(rxq);

	u64_stats_update_begin(&ring->syncp);
	ring->stats.packets += frames;
	ring->stats.bytes += rxq->bytes;
	u64_stats_update_end(&ring->syncp);

	/* For adaptive interrupt moderation. */
	ring->q_vector->rx.total_packets += frames;
	ring->q_vector->rx.total_bytes += rxq->bytes;
	rxq->bytes = 0;
}

/* Counts a redirect that has ended in @err, and returns that. */
static inline int ixb_rx_redirected(struct ixb_rxq *rxq, struct bpf_prog *prog,
				    int err)
{
	if (likely(!err))
		rxq->redirected++;
	else
		ixb_rx_exception(rxq, prog, XDP_REDIRECT);

	return err;
}

/* On failure the buffer is still the caller's. */
static inline int ixb_rx_redirect(struct ixb_rxq *rxq, struct bpf_prog *prog,
				  struct xdp_buff *xdp)
{
	return ixb_rx_redirected(rxq, prog,
				 xdp_do_redirect(rxq->info.dev, xdp, prog));
}

#endif
