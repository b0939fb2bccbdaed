// SPDX-License-Identifier: GPL-2.0
/* Gives buffers to a queue that receives into a zero-copy socket's memory.
 *
 * The queue carries the host's frames too, and unless full queues drop, a frame
 * that waits for it holds up the whole port (7.1.5.5.1). So it cannot stand
 * still for as long as the socket likes. A socket that gives no chunks is
 * waited for briefly, and the queue then receives into pages of its pool until
 * there are some again.
 */
#include "xsk/xsk.h"

/* The most pages that stand in for chunks. */
#define IXB_XSK_PAGES		512U
/* Longer than a runnable task should have to wait for its CPU. */
#define IXB_XSK_TIMEOUT	(HZ / 10)

static void ixb_xsk_remind(struct work_struct *work)
{
	struct ixb_rxq *rxq = container_of(work, struct ixb_rxq,
					   wait.reminder.work);

	ixb_vector_kick(container_of(rxq->napi, struct ixgbe_q_vector, napi));
}

void ixb_xsk_init(struct ixb_rxq *rxq)
{
	INIT_DELAYED_WORK(&rxq->wait.reminder, ixb_xsk_remind);
}

/* Returns false once the wait that *@until stands for has lasted too long.
 * Otherwise the queue is polled again, after at most @delay jiffies.
 */
static bool ixb_xsk_may_wait(struct ixb_rxq *rxq, u64 *until, u64 delay)
{
	u64 now = get_jiffies_64();

	if (!*until)
		*until = now + IXB_XSK_TIMEOUT;
	if (now >= *until)
		return false;

	/* A queue that stands still raises no interrupt. */
	schedule_delayed_work(&rxq->wait.reminder, min(delay, *until - now));
	return true;
}

/* Each poll loses a frame to the full socket, so none comes before the end. */
bool ixb_xsk_wait_for_room(struct ixb_rxq *rxq)
{
	return ixb_xsk_may_wait(rxq, &rxq->wait.room, IXB_XSK_TIMEOUT);
}

/* A socket without XDP_USE_NEED_WAKEUP does not say when it has the chunks that
 * the ring lacks. Returns true to poll on, until a tick has passed without
 * @frames. From then on the queue looks ever more rarely.
 */
bool ixb_xsk_keep_polling(struct ixb_rxq *rxq, u32 frames)
{
	struct ixb_xsk_wait *wait = &rxq->wait;
	u64 idle, now = get_jiffies_64();

	if (frames) {
		wait->last_frame = now;
		if (delayed_work_pending(&wait->reminder))
			cancel_delayed_work(&wait->reminder);
	}

	idle = now - wait->last_frame;
	if (idle <= 1)
		return true;

	schedule_delayed_work(&wait->reminder, idle / 4 + 1);
	return false;
}

/* The list lacks the sockets that have no Tx ring. The others join it only
 * after the driver has bound them, so the answer can change a tick later.
 */
static bool ixb_xsk_only_sends(struct xsk_buff_pool *xsk)
{
	struct xdp_sock *xs;
	u32 senders = 0;

	rcu_read_lock();
	list_for_each_entry_rcu(xs, &xsk->xsk_tx_list, tx_list)
		senders += !READ_ONCE(xs->rx);
	rcu_read_unlock();

	return senders == refcount_read(&xsk->users);
}

static u32 ixb_rx_tail(const struct ixb_rxq *rxq)
{
	return bulk_ring_add(rxq->next, rxq->armed, rxq->count);
}

/* Returns false if the socket has fewer than @n chunks. */
static bool ixb_xsk_arm_chunks(struct ixb_rxq *rxq, u32 n)
{
	u32 got, i;

	for (; n; n -= got) {
		u32 tail = ixb_rx_tail(rxq);
		struct xdp_buff **bufs = &rxq->xsk_bufs[tail];
		union ixgbe_adv_rx_desc *desc = &rxq->desc[tail];

		got = xsk_buff_alloc_batch(rxq->xsk, bufs,
					   min(n, rxq->count - tail));
		if (!got)
			return false;

		for (i = 0; i < got; i++) {
			desc[i].read.pkt_addr =
				cpu_to_le64(xsk_buff_xdp_get_dma(bufs[i]));
			desc[i].read.hdr_addr = 0;
		}
		rxq->armed += got;
	}
	return true;
}

/* A frame in a page reaches the socket as a copy, so each page keeps a chunk
 * back. That way the ring is all chunks again after one lap.
 */
static noinline void ixb_xsk_arm_spare_chunks(struct ixb_rxq *rxq)
{
	while (ixb_rx_unarmed(rxq) >= IXB_RX_REFILL &&
	       xsk_buff_can_alloc(rxq->xsk, rxq->xsk_pages + IXB_RX_REFILL))
		if (!ixb_xsk_arm_chunks(rxq, IXB_RX_REFILL))
			break;
}

static noinline void ixb_xsk_arm_pages(struct ixb_rxq *rxq)
{
	u32 n = min(ixb_rx_unarmed(rxq), IXB_XSK_PAGES - rxq->xsk_pages);

	for (; n; n--) {
		u32 tail = ixb_rx_tail(rxq);
		struct bulk_buf *slot = &rxq->bufs[tail];

		if (!slot->dma &&
		    !bulk_pool_alloc(rxq->pool, slot, IXB_RX_GFP)) {
			ixb_rx_count(rxq, IXB_RX_NO_PAGE);
			break;
		}

		ixb_rx_sync_armed(rxq, tail, 1);
		ixb_rxd_arm(&rxq->desc[tail], slot->dma);
		rxq->xsk_bufs[tail] = NULL;
		rxq->xsk_pages++;
		rxq->armed++;
	}
	ixb_rx_refilled(rxq);
}

/* Arms all descriptors that can be. Returns false if it wants more chunks. */
bool ixb_xsk_refill(struct ixb_rxq *rxq)
{
	u32 before = rxq->armed;
	bool full = false, dry;

	if (likely(!rxq->xsk_pages)) {
		full = ixb_xsk_arm_chunks(rxq, ixb_rx_unarmed(rxq));
		dry = rxq->armed < rxq->xsk_descs;
	} else {
		ixb_xsk_arm_spare_chunks(rxq);
		dry = !xsk_buff_can_alloc(rxq->xsk, rxq->xsk_descs) ||
		      rxq->armed < rxq->xsk_descs;
	}

	if (likely(!dry))
		rxq->wait.chunks = 0;
	else if (ixb_xsk_only_sends(rxq->xsk) ||
		 !ixb_xsk_may_wait(rxq, &rxq->wait.chunks, 1))
		ixb_xsk_arm_pages(rxq);

	/* writel() is ordered after the stores to the descriptors. */
	if (rxq->armed != before)
		writel(ixb_rx_tail(rxq), rxq->ring->tail);

	return full || rxq->xsk_pages;
}

/* Takes the ring's next @descs descriptors off it, with their buffers. */
void ixb_xsk_release(struct ixb_rxq *rxq, u32 descs)
{
	for (; descs; descs--, ixb_rx_advance(rxq, 1)) {
		struct xdp_buff *chunk = rxq->xsk_bufs[rxq->next];

		if (chunk) {
			xsk_buff_free(chunk);
		} else {
			ixb_rx_release(rxq, &rxq->bufs[rxq->next]);
			rxq->xsk_pages--;
		}
	}
}
