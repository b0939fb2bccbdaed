// SPDX-License-Identifier: GPL-2.0
/*
 * Receive side coalescing of TCP over IPv4. A queue's open flows are held back
 * and written together, so that their descriptors interleave (7.1.5.2.2).
 * RSCCTL is 8.2.2.9.8. The rules on which frames are joined are the model's.
 */
#include "nic.h"

#define MAX_COALESCED	65535
#define DELAY_NS	(4 * SCALE_US)	/* 7.3.2.1.1 */

static u8 *tcp_of(const struct packet *p)
{
	return p->data + p->l4;
}

static u32 payload_offset(const struct packet *p)
{
	return p->l4 + (tcp_of(p)[12] >> 4) * 4;
}

static u32 payload_len(const struct packet *p)
{
	return p->end - payload_offset(p);
}

static u32 descs(const struct nic *n, const struct rx_queue *q, u32 len)
{
	return DIV_ROUND_UP(len, rx_buffer_size(n, q));
}

static u32 max_descs(const struct nic *n, const struct rx_queue *q)
{
	static const u8 limit[] = { 1, 4, 8, 16 };

	return limit[extract32(reg(n, q->ring.block + Q_RSCCTL), 2, 2)];
}

static bool eligible(const struct nic *n, const struct rx_queue *q,
		     const struct packet *p)
{
	return reg(n, q->ring.block + Q_RSCCTL) & RSCCTL_ENABLE &&
	       !(reg(n, RFCTL) & RFCTL_RSC_OFF) &&
	       (p->type & ~0xf) == (RXD_IP4 | RXD_TCP) &&
	       !(p->status & (RXD_RXE | RXD_L4E | RXD_IPE | RXD_LB)) &&
	       (tcp_of(p)[13] & ~TH_PUSH) == TH_ACK &&
	       payload_offset(p) >= p->l4 + 20 && payload_offset(p) < p->end &&
	       p->end == p->len && descs(n, q, p->len) <= max_descs(n, q);
}

static struct rx_chain *find_flow(struct rx_queue *q, const struct rx_chain *c)
{
	const struct packet *p = &c->packet;

	for (u32 i = 0; i < q->rsc_flows; i++) {
		const struct packet *open = &q->rsc[i].packet;

		/* Without IP options, the ports follow the addresses. */
		if (q->rsc[i].vlan == c->vlan && open->l3 == p->l3 &&
		    !memcmp(open->data + p->l3 + 12, p->data + p->l3 + 12, 12))
			return &q->rsc[i];
	}
	return NULL;
}

static bool continues(const struct nic *n, const struct rx_queue *q,
		      const struct packet *open, const struct packet *p)
{
	u32 seq = ldl_be_p(tcp_of(open) + 4) + payload_len(open);
	u32 len = open->len + payload_len(p);

	return (u32)ldl_be_p(tcp_of(p) + 4) == seq &&
	       payload_offset(open) == payload_offset(p) &&
	       !memcmp(tcp_of(open) + 20, tcp_of(p) + 20,
		       payload_offset(p) - p->l4 - 20) &&
	       len <= MAX_COALESCED && descs(n, q, len) <= max_descs(n, q);
}

static void append(struct nic *n, struct rx_queue *q, struct rx_chain *flow,
		   const struct rx_chain *c)
{
	const struct packet *p = &c->packet;
	struct packet *open = &flow->packet;
	u8 *ip = open->data + open->l3;

	flow->starts[open->len / rx_buffer_size(n, q)]++;
	flow->frames++;
	flow->wire_bytes += c->wire_bytes;

	q->rsc_descs -= descs(n, q, open->len);
	memcpy(open->data + open->len, p->data + payload_offset(p),
	       payload_len(p));
	open->len += payload_len(p);
	open->end = open->len;
	q->rsc_descs += descs(n, q, open->len);

	/* The newest acknowledgment, flags and window; a stale TCP checksum */
	memcpy(tcp_of(open) + 8, tcp_of(p) + 8, 8);
	stw_be_p(ip + 2, open->end - open->l3);
	stw_be_p(ip + 10, 0);
	stw_be_p(ip + 10, net_raw_checksum(ip, 20));
}

static void open_flow(struct nic *n, struct rx_queue *q,
		      const struct rx_chain *c)
{
	struct rx_chain *flow = &q->rsc[q->rsc_flows++];

	*flow = *c;
	flow->coalescing = true;
	flow->starts[0] = 1;
	flow->packet.data = memcpy(g_malloc(MAX_COALESCED), c->packet.data,
				   c->packet.len);
	q->rsc_descs += descs(n, q, c->packet.len);
	timer_mod_anticipate(n->rsc_timer,
			     now_ns() + irq_interval(n, &q->ring) + DELAY_NS);
}

/* Returns how many frames the flows held. */
static u32 close_flows(struct nic *n, struct rx_queue *q)
{
	u32 frames = 0;

	for (u32 i = 0; i < q->rsc_flows; i++) {
		frames += q->rsc[i].frames;
		g_free(q->rsc[i].packet.data);
	}
	q->rsc_flows = 0;
	q->rsc_descs = 0;
	n->count.rx_waiting -= frames;
	return frames;
}

void rsc_discard(struct nic *n, struct rx_queue *q)
{
	n->count.rx_reset += close_flows(n, q);
}

void rsc_flush(struct nic *n, struct rx_queue *q)
{
	if (q->rsc_flows && dma_allowed_for(n, &q->ring)) {
		rx_write_chains(n, q, q->rsc, q->rsc_flows);
		close_flows(n, q);
	} else {
		rsc_discard(n, q);
	}
}

/* The ring has room for @c. False if the caller is to write it as it is. */
bool rsc_take(struct nic *n, struct rx_queue *q, const struct rx_chain *c)
{
	struct rx_chain *flow;

	if (!eligible(n, q, &c->packet)) {
		rsc_flush(n, q);
		return false;
	}

	flow = find_flow(q, c);
	if (flow && continues(n, q, &flow->packet, &c->packet)) {
		append(n, q, flow, c);
	} else {
		if (flow || q->rsc_flows == RSC_FLOWS)
			rsc_flush(n, q);
		open_flow(n, q, c);
	}
	n->count.rx_waiting++;
	if (tcp_of(&c->packet)[13] & TH_PUSH)
		rsc_flush(n, q);
	return true;
}

static void interval_over(void *opaque)
{
	struct nic *n = opaque;

	for (int i = 0; i < QUEUES; i++)
		rsc_flush(n, &n->rxq[i]);
}

void rsc_init(struct nic *n)
{
	n->rsc_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, interval_over, n);
}
