// SPDX-License-Identifier: GPL-2.0
/* Tx queues: from a tail write to a gathered frame and its write-back */
#include "iov.h"

#define MAX_RS_GAP	40		/* the descriptor cache (7.2.1.2) */
#define MAX_CONTEXTS	3		/* in a row (Table 7-69) */
#define MAX_BUFFER	(16 * 1024)	/* 7.2.3.2.4 */
#define MAX_REQUEST	(257 * 1024)	/* a TSO payload and its headers */

static bool is_data(struct desc d)
{
	return (d.hi & TXD_TYPE) != TXD_CONTEXT;
}

static bool ends_frame(struct desc d)
{
	return is_data(d) && d.hi & TXD_EOP;
}

static bool wants_report(struct desc d)
{
	return is_data(d) && d.hi & TXD_RS;
}

/*
 * The datasheet allows for frames without RS while WTHRESH is 0 (7.2.3.5.1).
 * These two limits on them are the model's own, and stricter than it is.
 */
static void check_rs(struct nic *n, struct tx_queue *q, u32 slot)
{
	struct ring *r = &q->ring;
	struct desc d = r->seen[slot];

	if (++q->since_rs == MAX_RS_GAP + 1)
		violation(n, MODEL_BAD_RS_GAP,
			  "Tx queue %u: over %u descriptors between two RS",
			  r->index, MAX_RS_GAP);
	if (wants_report(d))
		q->since_rs = 0;
	else if (ends_frame(d) && reg(n, r->block + Q_CTL) & TXDCTL_WTHRESH)
		violation(n, MODEL_BAD_WTHRESH,
			  "Tx queue %u: a frame without RS, and WTHRESH is set",
			  r->index);
}

/* 7.2.3.2.4; an empty buffer, which it allows with EOP, is refused as well. */
static bool well_formed(struct nic *n, struct ring *r, u32 slot, u32 so_far)
{
	struct desc d = r->seen[slot];
	u32 len = d.hi & TXD_LEN;

	if ((d.hi & TXD_TYPE) == TXD_DATA && len && len <= MAX_BUFFER &&
	    so_far + len <= MAX_REQUEST && (ends_frame(d) || !wants_report(d)))
		return true;
	violation(n, MODEL_BAD_TX_DESC,
		  "Tx queue %u: descriptor %u is malformed: %" PRIx64,
		  r->index, slot, d.hi);
	return false;
}

/* With pools, a frame's contexts are few and come first (Table 7-69). */
static bool context_in_place(struct nic *n, struct tx_queue *q, u32 nth,
			     bool inside)
{
	if (!tx_has_pools(n) || (!inside && nth <= MAX_CONTEXTS))
		return true;
	violation(n, MODEL_BAD_CONTEXT, "Tx queue %u: %s", q->ring.index,
		  inside ? "a context inside a frame" : "a burst of contexts");
	q->fault = inside ? LVMMC_CONTEXT_INSIDE : LVMMC_CONTEXT_BURST;
	return false;
}

static bool gather(struct nic *n, struct tx_queue *q, u32 slot, u8 *data,
		   u32 so_far)
{
	struct ring *r = &q->ring;
	struct desc d = r->seen[slot];

	if (!well_formed(n, r, slot, so_far))
		q->fault = LVMMC_DESC_TYPE;
	else if (!dma_get(n, r, d.lo, data + so_far, d.hi & TXD_LEN))
		q->fault = LVMMC_MEMORY;
	return !q->fault;
}

/* Sends the frame at the head, and returns the slot of its last descriptor. */
static u32 send_frame(struct nic *n, struct tx_queue *q, bool late)
{
	static u8 data[MAX_REQUEST];
	struct ring *r = &q->ring;
	bool ok = true;
	u32 slot, len = 0, contexts = 0;
	struct desc d;
	u64 cmd = 0;

	q->fault = 0;
	do {
		slot = r->head;
		d = r->seen[slot];
		if (late)
			ring_verify(n, r, slot);
		r->head = ring_next(r, slot);
		n->count.tx_descs++;
		q->unreported++;
		if (!is_data(d)) {
			ok = ok && context_in_place(n, q, ++contexts, cmd);
			offload_context(q, d);
			continue;
		}
		/* The first data descriptor speaks for the whole frame. */
		cmd = cmd ?: d.hi;
		ok = ok && gather(n, q, slot, data, len);
		len += d.hi & TXD_LEN;
		if (!r->vf)
			n->last_buffer = d.lo;
	} while (!ends_frame(d));

	if (ok && offload_send(n, q, cmd, data, len))
		n->count.tx_frames++;
	else
		n->count.tx_invalid++;
	q->frames--;
	n->count.tx_waiting--;
	return slot;
}

/*
 * Writes back each descriptor with RS that has been sent; true if there was
 * one. All but DD is reserved in a write-back (7.2.3.2.4), so it is erased.
 */
static bool report(struct nic *n, struct tx_queue *q)
{
	struct ring *r = &q->ring;
	u32 first = q->reported;

	for (u32 slot = first; slot != r->head; slot = ring_next(r, slot)) {
		if (!wants_report(r->seen[slot]))
			continue;
		ring_write_back(n, r, slot, (struct desc){ .hi = TXD_DD });
		q->reported = ring_next(r, slot);
		n->count.tx_writebacks++;
	}
	q->unreported = 0;
	return q->reported != first;
}

/*
 * Write-backs wait for WTHRESH descriptors, for SWFLSH or for the interrupt
 * timer (7.2.3.5.1). The model does not wait for a timer that runs.
 */
static bool defers_report(const struct nic *n, const struct tx_queue *q)
{
	u32 wthresh = (reg(n, q->ring.block + Q_CTL) & TXDCTL_WTHRESH) >> 16;

	return q->unreported < wthresh && !irq_interval(n, &q->ring);
}

static bool engine_runs(const struct nic *n, const struct tx_queue *q)
{
	return dma_allowed_for(n, &q->ring) && switch_serves(n, &q->ring) &&
	       reg(n, DMATXCTL) & DMATXCTL_ENABLE &&
	       !n->knob[MODEL_TX_STALL] && !q->hung;
}

static bool can_send(const struct nic *n, const struct tx_queue *q)
{
	return engine_runs(n, q) && !n->pause.held && !switch_is_full(n) &&
	       n->knob[MODEL_TX_HANG] != MODEL_HANG_PORT &&
	       (n->count.link_up || link_looped(n));
}

static void discard(struct nic *n, struct tx_queue *q)
{
	n->count.tx_reset += q->frames;
	n->count.tx_waiting -= q->frames;
	q->frames = 0;
	q->unreported = 0;
	q->since_rs = 0;
	memset(q->context, 0, sizeof(q->context));
	q->stopping = false;
	q->hung = false;
	g_clear_pointer(&q->due, g_free);
}

void tx_halt(struct nic *n, struct tx_queue *q)
{
	discard(n, q);
	ring_write(n, &q->ring, Q_CTL,
		   reg(n, q->ring.block + Q_CTL) & ~Q_CTL_ENABLE);
}

/*
 * A driver is to wait until the head has reached the tail before it disables a
 * queue (4.6.8.1.1). If it has not, ENABLE stays set while the queue is at work
 * (8.2.2.10.10): here, however long a pause or a dead link lasts.
 */
static void try_to_stop(struct nic *n, struct tx_queue *q)
{
	if (!q->frames || !engine_runs(n, q))
		tx_halt(n, q);
}

/* When the frame at the head may leave */
static s64 departure(const struct nic *n, const struct tx_queue *q)
{
	bool lags = n->knob[MODEL_TX_LAG_US] && !q->stopping;
	s64 line = MAX(n->pause.until, link_is_timed(n) ? n->line_free : 0);

	return MAX(line, lags ? q->due[q->ring.head] : 0);
}

/*
 * Sends what is due at @now, but on a timed line only one frame; true if there
 * was any. @late: the guest has run since the tail write.
 */
static bool run(struct nic *n, struct tx_queue *q, s64 now, bool late)
{
	bool reported = false, sent = false;
	struct ring *r = &q->ring;

	while (q->frames && can_send(n, q) && !(sent && link_is_timed(n))) {
		u32 last;

		if (departure(n, q) > now) {
			timer_mod_anticipate(n->tx_timer, departure(n, q));
			break;
		}
		last = send_frame(n, q, late);
		sent = true;
		if (q->fault && malice_stops(n, r, q->fault)) {
			tx_halt(n, q);
			break;
		}
		if (wants_report(r->seen[last]) && !defers_report(n, q)) {
			report(n, q);
			reported = true;
		}
		if (n->knob[MODEL_TX_STALL_IN] && !--n->knob[MODEL_TX_STALL_IN])
			n->knob[MODEL_TX_STALL] = 1;
	}
	if (reported)
		irq_queue(n, r);
	if (q->stopping)
		try_to_stop(n, q);
	return sent;
}

/* The queues take turns (7.2.1.2.3.4), until none sends for a whole round. */
void tx_resume(struct nic *n)
{
	s64 now = now_ns();

	for (int i = n->tx_turn, idle = 0; idle < QUEUES; idle++) {
		struct tx_queue *q = &n->txq[i];

		i = (i + 1) % QUEUES;
		if (q->frames && run(n, q, now, true)) {
			n->tx_turn = i;
			idle = -1;
		}
	}
}

/* Only DCB and pools have more than 64 queues (7.2.1.2). */
static bool exists(struct nic *n, const struct ring *r)
{
	if (r->index < QUEUES / 2 || reg(n, MTQC) & (MTQC_DCB | MTQC_POOLS))
		return true;
	violation(n, MODEL_BAD_RING, "Tx queue %u: MTQC allows only %u queues",
		  r->index, QUEUES / 2);
	return false;
}

static void write_tail(struct nic *n, struct tx_queue *q, u32 tail)
{
	struct ring *r = &q->ring;
	bool backlog = r->head != r->tail;
	u32 slot = r->tail;
	s64 now = now_ns();
	bool open = false;

	if (tail == r->tail || !exists(n, r) || !ring_take(n, r, tail))
		return;
	/* Sent, but the driver cannot know that until a write-back. */
	for (u32 i = q->reported; i != r->head; i = ring_next(r, i))
		ring_verify(n, r, i);

	for (; slot != tail; slot = ring_next(r, slot)) {
		q->due[slot] = now + (s64)n->knob[MODEL_TX_LAG_US] * SCALE_US;
		check_rs(n, q, slot);
		open = is_data(r->seen[slot]) && !ends_frame(r->seen[slot]);
		if (ends_frame(r->seen[slot])) {
			q->frames++;
			n->count.tx_queued++;
			n->count.tx_waiting++;
		}
	}
	if (open)
		violation(n, MODEL_BAD_TAIL,
			  "Tx queue %u: tail %u is in the middle of a frame",
			  r->index, tail);
	if (link_is_timed(n))
		tx_resume(n);
	else
		run(n, q, now, backlog);
}

void tx_write(struct nic *n, struct tx_queue *q, u32 field, u32 value)
{
	struct ring *r = &q->ring;
	bool was_enabled;

	if (malice_in_write(n, r, field))
		tx_halt(n, q);
	if (field == Q_CTL && malice_holds(n, r))
		value &= ~Q_CTL_ENABLE;
	was_enabled = r->enabled;
	if (field == Q_CTL && was_enabled) {
		q->stopping = !(value & Q_CTL_ENABLE);
		value |= Q_CTL_ENABLE;
	}
	ring_write(n, r, field, value);
	if (field == Q_CTL && was_enabled && value & Q_CTL_FLUSH &&
	    report(n, q))
		irq_queue(n, r);
	if (q->stopping)
		run(n, q, now_ns(), true);
	if (r->enabled && !was_enabled)
		q->due = g_new0(s64, r->size);
	if (field == Q_HEAD || !was_enabled)
		q->reported = r->head;

	if (field == Q_TAIL) {
		n->count.tx_tail_writes++;
		probe_tail(n, r);
		if (r->enabled)
			write_tail(n, q, value & 0xffff);
	}
}

void tx_hang_queues(struct nic *n, bool hung)
{
	for (int i = 0; i < QUEUES; i++)
		n->txq[i].hung = hung && n->txq[i].ring.enabled;
}

void tx_reset(struct nic *n)
{
	n->knob[MODEL_TX_HANG] = MODEL_HANG_NONE;
	timer_del(n->tx_timer);
	for (int i = 0; i < QUEUES; i++) {
		discard(n, &n->txq[i]);
		n->txq[i].ring.head = 0;
		ring_stop(&n->txq[i].ring);
	}
}

static void wait_over(void *opaque)
{
	tx_resume(opaque);
}

void tx_init(struct nic *n)
{
	n->tx_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, wait_over, n);
	for (int i = 0; i < QUEUES; i++)
		n->txq[i].ring = (struct ring){
			.block = TX_BLOCKS + i * BLOCK_SIZE_BYTES,
			.index = i,
			.tx = true,
		};
}
