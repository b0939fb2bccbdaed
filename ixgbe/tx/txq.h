/* SPDX-License-Identifier: GPL-2.0 */
/* An XDP Tx ring. */
#ifndef _IXB_TX_H_
#define _IXB_TX_H_

#include <bulk/tx.h>

#include "hw/port.h"

/* The hardware takes 17 bytes to 15.5 KB (7.2.3.2.4), but that much only in its
 * basic mode, which more than 63 Tx rings already leave (ixgbe_setup_mtqc()).
 * ixgbe_set_rxpba_generic() keeps room for just 10 KB in the packet buffer.
 */
#define IXB_TX_MIN_LEN		17
#define IXB_TX_MAX_LEN		IXGBE_MAX_JUMBO_FRAME_SIZE

/* The chip holds 40 descriptors of a queue (7.2.1.2), and can hang when none of
 * them asks for a write-back. A frame may have 38 (7.2.1.1). Each has DTYP and
 * DEXT; PAYLEN and IFCS count in a frame's first, EOP and RS go in its last,
 * and DD covers all before it (7.2.3.2.4). The datasheet wants RS in each frame
 * (7.2.3.2.2, 8.2.2.10.10); setting it less often follows DPDK's driver.
 */
#define IXB_TX_RS_DISTANCE	32

/* A sender reclaims once this many descriptors are in use. That brings
 * buffers back on the CPU that received them, while they are in its cache.
 */
#define IXB_TX_RECLAIM	64

/* How long a ring that its senders have left may keep the driver's buffers. */
#define IXB_TX_IDLE		DIV_ROUND_UP(HZ, 100)

static_assert(IXB_TX_RS_DISTANCE <= BULK_BURST);
static_assert(IXB_TX_RECLAIM <= IXGBE_MIN_TXD);

/**
 * struct ixb_rs_batch - the descriptors from one RS to the next
 * @fence: what is mapped for them and all before
 * @bytes: their bytes
 * @last: index of the one that carries RS, and so gets DD
 * @descs: how many they are
 * @frames: their frames
 */
struct ixb_rs_batch {
	struct bulk_tx_fence fence;
	u32 bytes;
	u16 last;
	u8 descs;
	u8 frames;
};

/**
 * struct ixb_txq - an XDP Tx ring
 * @lock: protects all that changes. Senders and NAPI both reclaim, and CPUs
 *	and a socket may share the ring, so it is always taken, once a bulk.
 * @running: frames are accepted
 * @irq: write-backs raise an interrupt
 * @foreign: memory whose owner waits for it has been queued since @timer ran
 * @timer: flushes and reclaims when no sender does
 * @count: descriptors in the ring
 * @room: the most of them that frames may take
 * @next: the descriptor to write next
 * @used: descriptors that have not been reclaimed
 * @unsent: descriptors that the tail has not passed
 * @open: the descriptors since the last RS; all are among @unsent
 * @rs_head: next entry of @rs to fill
 * @rs_tail: oldest entry of @rs
 * @rs: ring of RS batches that wait for their write-back
 * @desc: the descriptor ring
 * @cmd: the second half of a descriptor that is a whole frame, less its length
 * @ring: the stock ring; ethtool moves that, so it is set when configuring
 * @xsk: the zero-copy socket that sends through this ring, or NULL
 * @context: which checksum the hardware queue is set up for, or 0
 * @skipped: follows the socket's last burst that had only bad frames
 * @stall_frames: the frame count when the watchdog last saw progress
 * @stall_deadline: when it gives up on the ring, or 0 if that was idle
 * @pause_logged: the log has said why the ring stands still; the watchdog's
 * @restarted: the ring has been restarted since the port came up; under RTNL
 * @restart_frames: the frame count at that time
 * @drain_end: what a drain waits for; under RTNL
 * @tx: the mapping state, with the counters by enum ixb_xdp_stat
 */
struct ixb_txq {
	spinlock_t lock; /* see above */
	bool running;
	bool irq;
	bool foreign;
	u32 count;
	u32 room;
	u32 next;
	u32 used;
	u32 unsent;
	struct ixb_rs_batch open;
	u32 rs_head;
	u32 rs_tail;
	struct ixb_rs_batch *rs;
	union ixgbe_adv_tx_desc *desc;
	u64 cmd;
	struct ixgbe_ring *ring;
	struct xsk_buff_pool *xsk;

	struct timer_list timer;
	u32 context;
	struct bulk_tx_fence skipped;
	u32 stall_frames;
	unsigned long stall_deadline;
	bool pause_logged;
	bool restarted;
	u32 restart_frames;
	struct bulk_tx_fence drain_end;

	struct bulk_tx tx;
};

static inline struct ixb_txq *ixb_txq_of_cpu(const struct ixb_port *port)
{
	u32 cpu = (u32)smp_processor_id() % IXGBE_MAX_XDP_QS;

	return rcu_dereference_bh(port->txq[READ_ONCE(port->txq_of_cpu[cpu])]);
}

static inline void ixb_txq_count(struct ixb_txq *txq, u32 stat, u64 n)
{
	u64_stats_add(&bulk_tx_stats(&txq->tx)[stat], n);
}

static inline u32 ixb_txq_free(const struct ixb_txq *txq)
{
	return txq->room - txq->used;
}

static __always_inline bool ixb_txq_can_send(const struct ixb_txq *txq)
{
	return likely(txq->running && netif_carrier_ok(txq->ring->netdev));
}

/* Counts @n frames for which there is no ring. Returns how many were sent. */
static inline u32 ixb_tx_refuse_down(struct ixb_port *port, u32 n)
{
	atomic64_add(n, &port->stats.refused_down);
	return 0;
}

/* xmit.c. The caller has BHs off. */
u32 ixb_tx_parts(struct ixb_txq *txq, const struct bulk_source *from,
		 struct bulk_part *parts, u32 n, bool flush);

/* desc.c, complete.c. The caller holds the ring's lock. */
void ixb_txq_flush(struct ixb_txq *txq);
struct ixgbe_queue_stats ixb_txq_reclaim(struct ixb_txq *txq);
void ixb_txq_set_irq(struct ixb_txq *txq, bool on);
void ixb_txq_timer(struct timer_list *timer);

/* ring.c */
void ixb_txq_start(struct ixb_txq *txq, struct xsk_buff_pool *xsk);
void ixb_txq_stop(struct ixb_txq *txq);

/* The ports that are up. */
extern struct list_head ixb_ports;

/* Returns a measure of what the rings in @data still hold, or 0. */
typedef u32 (*ixb_held_t)(struct ixb_port *port, void *data);

/* drain.c, hang.c. @rings has a bit for some of the port's txq[]. */
bool ixb_tx_await(struct ixb_port *port, ixb_held_t held, void *data);
void ixb_tx_drain(struct ixb_port *port, unsigned long *rings);
void ixb_tx_drain_pool(struct ixb_port *port, const struct bulk_pool *pool);
void ixb_tx_drain_ports(const struct bulk_pool *pool);
void ixb_tx_recover(struct ixb_port *port, const unsigned long *rings);

/* skb.c */
int ixb_skb_setup(struct ixb_port *port, struct ixgbe_ring *ring);
void ixb_skb_free(struct ixgbe_ring *ring);

/* Call with the ring's lock held, before queueing memory that is not ours. */
static inline void ixb_txq_need_irq(struct ixb_txq *txq)
{
	txq->foreign = true;
	if (unlikely(!txq->irq))
		ixb_txq_set_irq(txq, true);
}

#endif
