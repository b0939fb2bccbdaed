// SPDX-License-Identifier: GPL-2.0
/* What Rx and Tx rings share: their registers, and who owns a descriptor */
#include "nic.h"

static const char *direction(const struct ring *r)
{
	return r->tx ? "Tx" : "Rx";
}

static u64 slot_address(const struct ring *r, u32 slot)
{
	return r->base + slot * sizeof(struct desc);
}

static void start(struct nic *n, struct ring *r)
{
	r->enabled = true;
	r->polled = false;
	r->enabled_at = now_ns();
	r->base = (u64)reg(n, r->block + Q_BASE_HIGH) << 32 |
		  reg(n, r->block + Q_BASE_LOW);
	r->size = reg(n, r->block + Q_LEN) / sizeof(struct desc);
	r->seen = g_new0(struct desc, r->size);
	if (r->head >= r->size)
		r->head = 0;
	/* A tail written to a disabled queue has no effect (4.6.7.1). */
	r->tail = r->head;
}

void ring_stop(struct ring *r)
{
	r->enabled = false;
	r->tail = r->head;
	g_clear_pointer(&r->seen, g_free);
}

u32 ring_read(struct nic *n, struct ring *r, u32 field)
{
	r->polled |= field == Q_CTL;
	return field == Q_HEAD ? r->head : reg(n, r->block + field);
}

static void write_head(struct nic *n, struct ring *r, u32 head)
{
	if (r->enabled && (r->head != r->tail || (head && head >= r->size))) {
		violation(n, MODEL_BAD_RING,
			  "%s queue %u: head set to %u while in use",
			  direction(r), r->index, head);
		return;
	}
	r->head = head;
	r->tail = head;
}

/*
 * The fields are those of 8.2.2.9 and 8.2.2.10. A ring's place and length are
 * set before it is enabled (4.6.7.1, 4.6.8.1).
 */
void ring_write(struct nic *n, struct ring *r, u32 field, u32 value)
{
	switch (field) {
	case Q_BASE_LOW:
		value &= ~0x7f;
		break;
	case Q_LEN:
		value &= 0xfff80;
		break;
	case Q_HEAD:
		write_head(n, r, value & 0xffff);
		return;
	case Q_TAIL:
		value &= 0xffff;
		break;
	case Q_CTL:
		value &= ~Q_CTL_FLUSH;
		if (!(value & Q_CTL_ENABLE))
			ring_stop(r);
		else if (!r->enabled)
			start(n, r);
		break;
	}

	if (field <= Q_LEN && r->enabled && value != reg(n, r->block + field))
		violation(n, MODEL_BAD_RING, "%s queue %u: moved while enabled",
			  direction(r), r->index);
	reg_set(n, r->block + field, value);
}

static bool fetch(struct nic *n, struct ring *r, u32 slot, struct desc *d,
		  u32 count)
{
	if (!dma_get(n, r, slot_address(r, slot), d, count * sizeof(*d)))
		return false;
	for (u32 i = 0; i < count; i++) {
		d[i].lo = le64_to_cpu(d[i].lo);
		d[i].hi = le64_to_cpu(d[i].hi);
	}
	return true;
}

/*
 * ENABLE lags, and the tail has to wait for it (4.6.7.1, 4.6.8.1). After the
 * 82599, DPDK's driver does not read a Tx queue's back, and only sends much
 * later. The lag is over long after the stock driver would have given up.
 */
static bool may_lag(const struct nic *n, const struct ring *r)
{
	return !r->polled && (!r->tx || n->card->mac == MAC_82599 ||
			      now_ns() < r->enabled_at + 100 * SCALE_MS);
}

/* Moves the tail, and notes what the descriptors that it passes say now. */
bool ring_take(struct nic *n, struct ring *r, u32 tail)
{
	u32 slot = r->tail;

	if (tail >= r->size ||
	    ring_span(r, r->head, tail) < ring_span(r, r->head, r->tail)) {
		violation(n, MODEL_BAD_TAIL,
			  "%s queue %u: tail %u after %u; head %u, size %u",
			  direction(r), r->index, tail, r->tail, r->head,
			  r->size);
		return false;
	}
	if (may_lag(n, r) && tail != r->tail)
		violation(n, MODEL_BAD_TAIL,
			  "%s queue %u: tail moved before ENABLE was read back",
			  direction(r), r->index);
	if (!dma_allowed_for(n, r))
		return false;

	while (slot != tail) {
		u32 count = (tail > slot ? tail : r->size) - slot;

		if (!fetch(n, r, slot, &r->seen[slot], count))
			return false;
		slot = (slot + count) % r->size;
	}
	r->tail = tail;
	return true;
}

/* A descriptor is the card's once the tail has passed it (7.1.5.5, 7.2.3.3). */
void ring_verify(struct nic *n, struct ring *r, u32 slot)
{
	struct desc *seen = &r->seen[slot];
	struct desc d;

	if (!fetch(n, r, slot, &d, 1) || !memcmp(&d, seen, sizeof(d)))
		return;
	violation(n, MODEL_BAD_DESC_CHANGED,
		  "%s queue %u: descriptor %u changed behind the tail, from %"
		  PRIx64 ":%" PRIx64 " to %" PRIx64 ":%" PRIx64,
		  direction(r), r->index, slot, seen->lo, seen->hi, d.lo, d.hi);
}

void ring_write_back(struct nic *n, struct ring *r, u32 slot, struct desc d)
{
	dma_put_desc(n, r, slot_address(r, slot), d);
}
