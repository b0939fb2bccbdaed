// SPDX-License-Identifier: GPL-2.0
/* Decides when a queue receives into an arena.
 *
 * That pays behind an IOMMU, while a program drops or forwards nearly all
 * frames. The arena takes the place of the ring's pages and is no larger, so it
 * costs no memory; but pages that wait in Tx rings are then missing from the Rx
 * ring, and a frame for the kernel has to be copied. So a queue leaves its
 * arena when either happens too often. Each change takes a lap of the ring.
 */
#include "rx/rxq.h"

/* Frames from one review to the next, at the least. */
#define IXB_HUGE_REVIEW		2048U
/* At most one frame in so many may need a page of the pool. */
#define IXB_HUGE_MOVES		16
/* The wait after a setback doubles from the first to the second, and starts
 * anew once there has been none for the third.
 */
#define IXB_HUGE_WAIT_MIN	(1UL * HZ)
#define IXB_HUGE_WAIT_MAX	(64UL * HZ)
#define IXB_HUGE_CALM		(8 * HZ)

static void ixb_huge_work(struct work_struct *work)
{
	struct ixb_rxq *rxq = container_of(work, struct ixb_rxq, huge.work);
	struct bulk_arena *arena;

	arena = bulk_arena_create(&rxq->port->bdev, rxq->count, rxq->huge.nid);
	/* Pairs with ixb_huge_take_offer(). */
	smp_store_release(&rxq->huge.offer, arena ?: ERR_PTR(-ENOMEM));
}

static u32 ixb_huge_period(const struct ixb_rxq *rxq)
{
	return max(IXB_HUGE_REVIEW, 2 * rxq->count);
}

static void ixb_huge_start_period(struct ixb_rxq *rxq)
{
	struct ixb_huge *huge = &rxq->huge;

	huge->review_in = huge->asked ? 0 : ixb_huge_period(rxq);
	huge->moves = 0;
}

void ixb_huge_init(struct ixb_rxq *rxq)
{
	INIT_WORK(&rxq->huge.work, ixb_huge_work);
	rxq->huge.retry_at = jiffies;
	ixb_huge_start_period(rxq);
}

static void ixb_huge_back_off(struct ixb_huge *huge)
{
	if (time_after(jiffies, huge->retry_at + IXB_HUGE_CALM))
		huge->wait = 0;

	huge->wait = clamp(2 * huge->wait, IXB_HUGE_WAIT_MIN,
			   IXB_HUGE_WAIT_MAX);
	huge->retry_at = jiffies + huge->wait;
}

/* Has the queue go back to the pool's pages, and stay there for a while. */
void ixb_huge_give_up(struct ixb_rxq *rxq)
{
	ixb_huge_back_off(&rxq->huge);
	ixb_rx_set_kind(rxq, IXB_RX_PAGES);
}

static bool ixb_huge_pays(const struct ixb_rxq *rxq)
{
	return rxq->huge.moves <= ixb_huge_period(rxq) / IXB_HUGE_MOVES;
}

/* A frame has been copied out of the arena. Too many bring on the review. */
void ixb_huge_moved(struct ixb_rxq *rxq)
{
	if (!ixb_huge_pays(rxq))
		rxq->huge.review_in = 0;
}

/* The ring holds no more of the arena's pages. */
void ixb_huge_retire(struct ixb_rxq *rxq)
{
	if (rxq->huge.arena)
		bulk_arena_retire(rxq->huge.arena);
	rxq->huge.arena = NULL;
}

/* An arena's pages travel as no others do with one of these mechanisms off. */
static bool ixb_huge_is_allowed(const struct ixb_rxq *rxq)
{
	const u32 needs = IXB_F_DMA_HUGE | BULK_F_RETAIN | BULK_F_TX_BULK |
			  BULK_F_RETURN_BULK | BULK_F_RECYCLE;

	return (READ_ONCE(rxq->port->flags) & needs) == needs &&
	       READ_ONCE(rxq->ring->xdp_prog);
}

/* Returns the arena that the work item has made, if it has made one. */
static struct bulk_arena *ixb_huge_take_offer(struct ixb_rxq *rxq)
{
	/* Pairs with ixb_huge_work(). */
	struct bulk_arena *offer = smp_load_acquire(&rxq->huge.offer);

	if (!offer)
		return NULL;

	rxq->huge.offer = NULL;
	rxq->huge.asked = false;
	if (!IS_ERR(offer))
		return offer;

	ixb_rx_count(rxq, IXB_RX_NO_HUGE);
	ixb_huge_back_off(&rxq->huge);
	return NULL;
}

/* For a queue that has stopped or gone quiet before it took its offer. */
static void ixb_huge_decline(struct ixb_rxq *rxq)
{
	struct bulk_arena *offer = ixb_huge_take_offer(rxq);

	if (offer)
		bulk_arena_retire(offer);
}

/* The queue is stopped, and its slots are empty. */
void ixb_huge_stop(struct ixb_rxq *rxq)
{
	cancel_work_sync(&rxq->huge.work);
	ixb_huge_decline(rxq);
	ixb_huge_retire(rxq);
	rxq->huge.asked = false;
	ixb_huge_start_period(rxq);
}

static void ixb_huge_enter(struct ixb_rxq *rxq)
{
	if (rxq->kind != IXB_RX_PAGES || !ixb_huge_is_allowed(rxq)) {
		ixb_huge_decline(rxq);
		return;
	}

	rxq->huge.arena = ixb_huge_take_offer(rxq);
	if (rxq->huge.arena)
		ixb_rx_set_kind(rxq, IXB_RX_ARENA);
}

static void ixb_huge_ask(struct ixb_rxq *rxq)
{
	struct ixb_huge *huge = &rxq->huge;

	/* A queue with a backlog in Tx rings would leave at once. */
	if (time_before(jiffies, huge->retry_at) ||
	    bulk_pool_in_rings(&rxq->pool) > rxq->count + rxq->count / 2)
		return;

	/* Part of a chunk would be wasted. */
	if (ALIGN(rxq->count, BULK_CHUNK_PAGES) - rxq->count > rxq->count / 8) {
		ixb_rx_count(rxq, IXB_RX_NO_HUGE);
		ixb_huge_back_off(huge);
		return;
	}

	huge->nid = bulk_pool_node(&rxq->pool);
	huge->asked = true;
	schedule_work(&huge->work);
}

/* Runs with each trim. It keeps a quiet queue from ever reaching a review:
 * that would be slow to change, and have both kinds of page meanwhile.
 */
void ixb_huge_tick(struct ixb_rxq *rxq)
{
	ixb_huge_decline(rxq);
	if (rxq->kind == IXB_RX_ARENA &&
	    (!ixb_huge_is_allowed(rxq) ||
	     bulk_arena_node(rxq->huge.arena) != bulk_pool_node(&rxq->pool)))
		ixb_rx_set_kind(rxq, IXB_RX_PAGES);

	ixb_huge_start_period(rxq);
}

/* Runs after a refill, when &ixb_huge.review_in has run out. */
void ixb_huge_review(struct ixb_rxq *rxq)
{
	struct ixb_huge *huge = &rxq->huge;
	bool pays = ixb_huge_pays(rxq);

	if (huge->asked) {
		ixb_huge_enter(rxq);
	} else if (rxq->kind == IXB_RX_ARENA) {
		if (!ixb_huge_is_allowed(rxq))
			ixb_rx_set_kind(rxq, IXB_RX_PAGES);
		else if (!pays)
			ixb_huge_give_up(rxq);
	} else if (bulk_dev_takes_arena(&rxq->port->bdev) && pays &&
		   !huge->arena && ixb_huge_is_allowed(rxq)) {
		ixb_huge_ask(rxq);
	}

	ixb_huge_start_period(rxq);
}
