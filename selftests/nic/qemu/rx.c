// SPDX-License-Identifier: GPL-2.0
/* The receiver: from the wire through the packet buffer into a ring */
#include "iov.h"

#define FIFO_UNIT	32

/* 8.2.2.9.5 */
u32 rx_buffer_size(const struct nic *n, const struct rx_queue *q)
{
	return (reg(n, q->ring.block + Q_SRRCTL) & SRRCTL_KB) * 1024;
}

static bool strips_tag(const struct nic *n, const struct rx_queue *q,
		       const struct packet *p)
{
	return p->tagged && reg(n, q->ring.block + Q_CTL) & RXDCTL_VME;
}

static bool keeps_crc(const struct nic *n)
{
	return !(reg(n, HLREG0) & HLREG0_STRIP_CRC);
}

static bool receiving(const struct nic *n)
{
	return dma_allowed(n) && reg(n, RXCTRL) & RXCTRL_ENABLE;
}

/* 7.8.4.3.1; of the descriptor types, only one is modelled. */
static bool usable(const struct nic *n, const struct rx_queue *q)
{
	u32 type = reg(n, q->ring.block + Q_SRRCTL) & SRRCTL_TYPE;

	return q->ring.size && rx_buffer_size(n, q) &&
	       type == SRRCTL_ONE_BUFFER;
}

static u32 stored_len(const struct nic *n, const struct rx_queue *q,
		      const struct packet *p)
{
	return p->len + (keeps_crc(n) ? CRC_LEN : 0) +
	       (p->status & RXD_TSIP ? STAMP_LEN : 0) -
	       (strips_tag(n, q, p) ? TAG_LEN : 0);
}

/*
 * RLPML counts what is stored: the timestamp, but nothing that is stripped
 * (7.1.4). The 82599 ignores it, says the stock ixgbe_configure_rx_ring().
 */
static bool too_long(const struct nic *n, const struct rx_queue *q,
		     const struct packet *p)
{
	u32 rxdctl = reg(n, q->ring.block + Q_CTL);

	return n->card->mac != MAC_82599 && rxdctl & RXDCTL_RLPML_EN &&
	       stored_len(n, q, p) > (rxdctl & RXDCTL_RLPML);
}

static bool has_room(const struct nic *n, const struct rx_queue *q,
		     const struct packet *p)
{
	u32 descs = DIV_ROUND_UP(stored_len(n, q, p), rx_buffer_size(n, q));
	const struct ring *r = &q->ring;

	return descs + q->rsc_descs <= ring_span(r, r->head, r->tail);
}

/* Only a frame's last descriptor has more than a length (7.1.5.2.2). */
static struct desc describe(const struct nic *n, const struct rx_chain *c,
			    u32 len)
{
	struct desc d = { .hi = (u64)len << 32 | RXD_DD };
	const struct packet *p = &c->packet;

	if (c->written < p->len)
		return d;
	d.lo = p->type;
	if (reg(n, RXCSUM) & RXCSUM_PCSD)
		d.lo |= (u64)p->hash << 32;
	d.hi |= (u64)c->vlan << 48 | p->status | RXD_EOP;
	return d;
}

/*
 * The X550's buffers start at even addresses (7.1.4, 7.1.5.2.1). The stock
 * driver gives the older chips any address, so there they may be odd.
 */
static u64 buffer_address(const struct nic *n, const struct ring *r)
{
	u64 addr = r->seen[r->head].lo;

	return n->card->mac == MAC_X550 ? addr & ~1ULL : addr;
}

/* Fills the buffer at the head. The chain goes on @stride slots later. */
static void write_buffer(struct nic *n, struct rx_queue *q, struct rx_chain *c,
			 u32 stride)
{
	u32 size = rx_buffer_size(n, q);
	u32 len = MIN(size, c->packet.len - c->written);
	u32 nth = c->written / size;
	struct ring *r = &q->ring;
	struct desc d;

	ring_verify(n, r, r->head);
	dma_put(n, r, buffer_address(n, r), c->packet.data + c->written, len);
	c->written += len;

	d = describe(n, c, len);
	if (c->coalescing) {
		d.lo |= MIN(c->starts[nth] + 1, 15) << RXD_RSCCNT_SHIFT;
		if (!(d.hi & RXD_EOP))
			d.hi |= (r->head + stride) % r->size << RXD_NEXTP_SHIFT;
	}
	ring_write_back(n, r, r->head, d);
	r->head = ring_next(r, r->head);
	q->unreaped++;
}

static u32 unfinished(const struct rx_chain *chains, u32 count)
{
	u32 left = 0;

	for (u32 i = 0; i < count; i++)
		left += chains[i].written < chains[i].packet.len;
	return left;
}

/* Several chains take turns at the ring, as concurrent RSC flows do. */
void rx_write_chains(struct nic *n, struct rx_queue *q, struct rx_chain *chains,
		     u32 count)
{
	for (u32 i = 0, left; (left = unfinished(chains, count));
	     i = (i + 1) % count)
		if (unfinished(&chains[i], 1))
			write_buffer(n, q, &chains[i], left);

	for (u32 i = 0; i < count; i++) {
		n->count.rx_delivered += chains[i].frames;
		n->count.rx_to_vfs += q->ring.vf ? chains[i].frames : 0;
		n->count.rx_coalesced += chains[i].frames - 1;
		n->count.rx_bytes += chains[i].wire_bytes;
		n->count.rx_errors += chains[i].packet.broken;
	}
	irq_queue(n, &q->ring);
}

/* The descriptor has the tag only if the frame has not (7.1.5.1). */
static void strip_tag(struct rx_chain *c)
{
	struct packet *p = &c->packet;

	c->vlan = lduw_be_p(p->data + ETH_HLEN);
	memmove(p->data + TAG_LEN, p->data, TAG_OFFSET);
	p->data += TAG_LEN;
	p->len -= TAG_LEN;
	if (p->l3) {
		p->l3 -= TAG_LEN;
		p->end -= TAG_LEN;
	}
	if (p->l4)
		p->l4 -= TAG_LEN;
}

static void deliver(struct nic *n, struct rx_queue *q, const struct packet *p)
{
	struct rx_chain c = { *p, .frames = 1, .wire_bytes = p->len };
	u8 copy[MODEL_MAX_FRAME + CRC_LEN + STAMP_LEN];

	if (keeps_crc(n) || strips_tag(n, q, p) || p->status & RXD_TSIP)
		c.packet.data = memcpy(copy, p->data, p->len);
	if (keeps_crc(n)) {
		stl_le_p(copy + p->len, frame_crc(copy, p->len) ^ p->broken);
		c.packet.len += CRC_LEN;
	}
	/* The count includes the tag (8.2.2.17.2). */
	stats_delivered(n, q->ring.index, c.packet.len);
	if (q->ring.vf)
		stats_vf_received(n, q->ring.vf->pool, &c.packet);
	if (strips_tag(n, q, p))
		strip_tag(&c);
	/* The PF can keep a VF from learning of its VLAN (8.2.2.22.4). */
	if (q->pfqde & PFQDE_HIDE_VLAN) {
		c.packet.status &= ~RXD_VP;
		c.vlan = 0;
	}
	if (p->status & RXD_TSIP) {
		stq_le_p(c.packet.data + c.packet.len, p->stamp);
		c.packet.len += STAMP_LEN;
	}
	if (!rsc_take(n, q, &c))
		rx_write_chains(n, q, &c, 1);
}

/* 8.2.2.9.5; the PF can overrule a VF (8.2.2.22.4). */
static bool drops_when_empty(const struct nic *n, const struct rx_queue *q)
{
	return reg(n, q->ring.block + Q_SRRCTL) & SRRCTL_DROP_EN ||
	       q->pfqde & PFQDE_DROP;
}

/* Delivers or drops a frame; false if it waits for descriptors. */
static bool dispatch(struct nic *n, const struct packet *p)
{
	struct rx_queue *q = &n->rxq[p->queue];

	if (!q->ring.enabled || !dma_allowed_for(n, &q->ring)) {
		n->count.rx_disabled++;
	} else if (!usable(n, q)) {
		violation(n, MODEL_BAD_RING,
			  "Rx queue %u: %u descriptors, SRRCTL %#x", p->queue,
			  q->ring.size, reg(n, q->ring.block + Q_SRRCTL));
		n->count.rx_disabled++;
	} else if (too_long(n, q, p)) {
		n->count.rx_oversize++;
	} else if (has_room(n, q, p)) {
		deliver(n, q, p);
		return true;
	} else if (drops_when_empty(n, q)) {
		n->count.rx_no_desc++;
	} else {
		return false;
	}
	stats_dropped(n, p->queue);
	return true;
}

/* A frame takes whole units of the packet buffer, and one more (3.7.4.3.3). */
static u32 fifo_room(const struct nic *n, const struct packet *p)
{
	u32 len = p->len + (keeps_crc(n) ? CRC_LEN : 0);

	return ROUND_UP(len, FIFO_UNIT) + FIFO_UNIT;
}

/* In the packet buffer, a frame that waits holds up every queue (7.1.5.5.1). */
static bool fifo_push(struct nic *n, const struct packet *p)
{
	u32 room = fifo_room(n, p);
	struct packet *kept;

	/* The switch has waited for room before it sent (7.8.3.7.1). */
	if (n->fifo_bytes + room > reg(n, RXPBSIZE) && !(p->status & RXD_LB))
		return false;
	kept = g_malloc(sizeof(*kept) + p->len);
	*kept = *p;
	kept->data = memcpy(kept + 1, p->data, p->len);
	g_queue_push_tail(&n->fifo, kept);
	kept->fifo_room = room;
	n->fifo_bytes += room;
	n->count.rx_waiting++;
	n->count.rx_early += !n->rxq[p->queue].filled &&
			     n->rxq[p->queue].ring.enabled;
	pause_watch_buffer(n);
	return true;
}

static void fifo_pop(struct nic *n)
{
	g_autofree struct packet *p = g_queue_pop_head(&n->fifo);

	n->fifo_bytes -= p->fifo_room;
	n->count.rx_waiting--;
	switch_wake(n);
	pause_watch_buffer(n);
}

void rx_resume(struct nic *n)
{
	while (n->fifo.length && dma_allowed(n) &&
	       dispatch(n, g_queue_peek_head(&n->fifo)))
		fifo_pop(n);
	source_resume(n);
}

static void stamp(const struct nic *n, struct packet *p)
{
	if (systime_stamps(n, p)) {
		p->status |= RXD_TSIP;
		p->stamp = systime_now(n);
	}
}

static bool admit(struct nic *n, struct packet *p)
{
	if (!n->count.link_up && !link_looped(n)) {
		n->count.rx_no_link++;
		return false;
	}
	if (p->len >= MODEL_MIN_FRAME && pause_receive(n, p)) {
		n->count.rx_filtered++;
		return false;
	}
	if (!receiving(n)) {
		n->count.rx_disabled++;
		return false;
	}
	stats_add(n, TPR, 1);
	stats_add(n, TOR, p->len + CRC_LEN);
	if (p->len < MODEL_MIN_FRAME) {
		n->count.rx_filtered++;
		stats_add(n, RUC, 1);
		return false;
	}

	parse_headers(p);
	if (!filter_steer(n, p)) {
		n->count.rx_filtered++;
		return false;
	}
	fdir_count(n, p);
	if (!filter_fits(n, p)) {
		stats_add(n, ROC, 1);
		/* Such a frame is a bad one, and can be stored (7.1.5.1). */
		p->status |= RXD_RXE;
		if (reg(n, FCTRL) & FCTRL_STORE_BAD)
			return true;
		n->count.rx_oversize++;
		return false;
	}
	return true;
}

/* Each copy waits in the packet buffer by itself. False if none found room. */
static bool store(struct nic *n, struct packet *p)
{
	bool stored = false;

	parse_checksums(n, p);
	if (p->broken)
		p->status |= RXD_RXE;
	/* Whether or not the tag will be stripped (7.1.5.1) */
	if (p->tagged)
		p->status |= RXD_VP;

	for (;; n->count.rx_copies++) {
		if ((!n->fifo.length && dispatch(n, p)) || fifo_push(n, p))
			stored = true;
		else
			n->count.rx_missed++;
		if (!filter_next_copy(n, p))
			return stored;
	}
}

void rx_frame(struct nic *n, u8 *frame, u32 len, bool broken)
{
	struct packet p = { .data = frame, .len = len, .broken = broken };

	n->count.rx_wire++;
	if (!admit(n, &p))
		return;
	stamp(n, &p);
	if (store(n, &p)) {
		stats_received(n, &p);
		return;
	}
	stats_add(n, MPC, 1);
	/* This follows the stock driver, which takes MPC away from GPRC. */
	stats_add(n, GPRC, 1);
}

/*
 * A frame from the Tx switch has no timestamp (7.8.3.1). The datasheet does not
 * say that the MAC's limits on its length apply, so here they do not.
 */
void rx_switched(struct nic *n, struct packet *p)
{
	n->count.rx_switched++;
	if (!p->pools) {
		n->count.rx_filtered++;
		return;
	}
	p->status |= RXD_LB;
	filter_queue(n, p);
	store(n, p);
}

/* Of several pools, one that is not running is not waited for. */
static bool queue_would_take(const struct nic *n, const struct packet *p,
			     bool replicated)
{
	const struct rx_queue *q = &n->rxq[p->queue];

	if (!q->ring.enabled)
		return replicated || p->unwanted;
	return p->unwanted ||
	       (usable(n, q) && (too_long(n, q, p) || has_room(n, q, p)));
}

/*
 * Whether a frame would meet its fate now, and not for want of a link, a queue
 * or descriptors. Only its headers need be there.
 */
bool rx_would_take(struct nic *n, struct packet *p)
{
	bool replicated;

	if (!n->count.link_up || !receiving(n) || n->fifo.length)
		return false;
	if (!filter_steer(n, p) || !filter_fits(n, p))
		return true;
	stamp(n, p);
	replicated = p->pools & (p->pools - 1);
	do {
		if (!queue_would_take(n, p, replicated))
			return false;
	} while (filter_next_copy(n, p));
	return true;
}

static void stop(struct nic *n, struct rx_queue *q)
{
	rsc_discard(n, q);
	n->count.rx_unreaped += q->unreaped;
	q->unreaped = 0;
	q->filled = false;
}

static void write_tail(struct nic *n, struct rx_queue *q, u32 tail)
{
	struct ring *r = &q->ring;
	u32 old = r->tail;

	n->count.rx_tail_writes++;
	probe_tail(n, r);
	/* The register self-test writes the tail of a ring without a length. */
	if (r->enabled && r->size && ring_take(n, r, tail))
		q->unreaped -= MIN(q->unreaped, ring_span(r, old, tail));
	q->filled |= r->head != r->tail;
}

void rx_halt(struct nic *n, struct rx_queue *q)
{
	stop(n, q);
	ring_write(n, &q->ring, Q_CTL,
		   reg(n, q->ring.block + Q_CTL) & ~Q_CTL_ENABLE);
}

void rx_write(struct nic *n, struct rx_queue *q, u32 field, u32 value)
{
	if (malice_in_write(n, &q->ring, field))
		rx_halt(n, q);
	if (field == Q_CTL && malice_holds(n, &q->ring))
		value &= ~Q_CTL_ENABLE;
	if (field == Q_CTL && !(value & Q_CTL_ENABLE))
		stop(n, q);
	if (field == Q_SRRCTL)
		rsc_flush(n, q);
	ring_write(n, &q->ring, field, value);
	if (field == Q_TAIL)
		write_tail(n, q, value & 0xffff);
	if (field == Q_TAIL || field == Q_CTL || field == Q_SRRCTL)
		rx_resume(n);
}

void rx_reset(struct nic *n)
{
	n->count.rx_reset += n->fifo.length;
	while (n->fifo.length)
		fifo_pop(n);
	for (int i = 0; i < QUEUES; i++) {
		stop(n, &n->rxq[i]);
		n->rxq[i].ring.head = 0;
		ring_stop(&n->rxq[i].ring);
	}
}

void rx_init(struct nic *n)
{
	g_queue_init(&n->fifo);
	for (int i = 0; i < QUEUES; i++) {
		u32 blocks = i < QUEUES / 2 ? RX_BLOCKS_LOW : RX_BLOCKS_HIGH;

		n->rxq[i].ring = (struct ring){
			.block = blocks + i % (QUEUES / 2) * BLOCK_SIZE_BYTES,
			.index = i,
		};
	}
}
