// SPDX-License-Identifier: GPL-2.0
/*
 * The five-tuple filters of the 82599 and the X540. The X550 has none, so they
 * follow DPDK's driver. Where that is silent, the model is unhelpful: a filter
 * without an address takes IPv6 too, a fragment matches none, and a frame must
 * not match two at the highest priority.
 */
#include "nic.h"

/* In the order of the bits of FTQF that hide them */
enum { SRC_IP, DST_IP, SRC_PORT, DST_PORT, PROTOCOL, FIELDS };
enum { TCP, UDP, SCTP, OTHER };

static u32 protocol_of(const struct packet *p)
{
	if (p->type & RXD_TCP)
		return TCP;
	if (p->type & RXD_UDP)
		return UDP;
	return p->type & RXD_SCTP ? SCTP : OTHER;
}

/* The registers have each field's first byte lowest. */
static bool field_matches(const struct nic *n, const struct packet *p, u32 at,
			  int field)
{
	const u8 *ip = p->data + p->l3, *ports = p->data + p->l4;

	switch (field) {
	case SRC_IP:
		return p->type & RXD_IP4 &&
		       reg(n, SAQF + at) == (u32)ldl_le_p(ip + 12);
	case DST_IP:
		return p->type & RXD_IP4 &&
		       reg(n, DAQF + at) == (u32)ldl_le_p(ip + 16);
	case SRC_PORT:
		return p->l4 && (u16)reg(n, SDPQF + at) == lduw_le_p(ports);
	case DST_PORT:
		return p->l4 &&
		       reg(n, SDPQF + at) >> 16 == lduw_le_p(ports + 2);
	}
	return (reg(n, FTQF + at) & FTQF_PROTOCOL) == protocol_of(p);
}

static bool matches(const struct nic *n, const struct packet *p, u32 at)
{
	u32 filter = reg(n, FTQF + at);

	if (!(filter & FTQF_ENABLE) ||
	    (!(filter & FTQF_ANY_POOL) && extract32(filter, 8, 6) != p->pool))
		return false;
	for (int field = 0; field < FIELDS; field++)
		if (!(filter & BIT(FTQF_MASK_SHIFT + field)) &&
		    !field_matches(n, p, at, field))
			return false;
	return true;
}

static bool is_fragment(const struct packet *p)
{
	return p->type & RXD_IP4 &&
	       lduw_be_p(p->data + p->l3 + 6) & (IP_MF | IP_OFFMASK);
}

/* Overrides the queue of a frame that matches. */
void tuple_steer(struct nic *n, struct packet *p)
{
	u32 best = 0, tied = 0;

	if (n->card->mac == MAC_X550 || !p->l3 || is_fragment(p))
		return;

	for (u32 at = 0; at < n->tuples_written * 4; at += 4) {
		u32 priority = extract32(reg(n, FTQF + at), 2, 3);

		if (!priority || priority < best || !matches(n, p, at))
			continue;
		tied = priority == best ? at : 0;
		best = priority;
		filter_choose(p, extract32(reg(n, L34TIMIR + at), 21, 7));
	}
	if (tied)
		violation(n, MODEL_BAD_FILTER,
			  "five-tuple filter %u ties with another", tied / 4);
}
