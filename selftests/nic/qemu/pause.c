// SPDX-License-Identifier: GPL-2.0
/* Link flow control (3.7.4), and its registers (8.2.2.3) */
#include "nic.h"

#define ETH_P_CONTROL	0x8808
#define OPCODE_PAUSE	1
#define QUANTUM_BYTES	64
#define MAX_QUANTA	0xffff
/* How often a lasting pause is counted. It has no gaps in between. */
#define RENEW_NS	(10 * SCALE_MS)

static const u8 pause_address[ETH_ALEN] = { 0x01, 0x80, 0xc2, 0, 0, 0x01 };

static bool obeys(const struct nic *n)
{
	return reg(n, MFLCN) & MFLCN_OBEY_PAUSE && n->count.link_up &&
	       !link_looped(n);
}

static bool partner_insists(const struct nic *n)
{
	const struct nic *peer = nic_ports[!n->port];

	return n->knob[MODEL_PAUSED] ||
	       (peer && peer->pause.congested && peer->knob[MODEL_PAUSE_PEER]);
}

static void wait_quanta(struct nic *n, u32 quanta)
{
	n->pause.until = now_ns() + link_ns(n, quanta * QUANTUM_BYTES);
	/* Not from here: the caller may be in the middle of sending. */
	timer_mod_anticipate(n->tx_timer, n->pause.until);
}

static void take(struct nic *n, u32 quanta)
{
	stats_add(n, quanta ? LXOFFRXCNT : LXONRXCNT, 1);
	wait_quanta(n, quanta);
}

bool pause_active(const struct nic *n)
{
	return n->pause.held || now_ns() < n->pause.until;
}

/* Follows the partner, the link and MFLCN. */
void pause_update(struct nic *n)
{
	bool was_held = n->pause.held;

	n->pause.held = obeys(n) && partner_insists(n);
	if (n->pause.held) {
		take(n, MAX_QUANTA);
		timer_mod(n->pause.timer, now_ns() + RENEW_NS);
	} else if (was_held && obeys(n)) {
		take(n, 0);
	} else if (was_held) {
		/* The last XOFF outlasts RFCE (4.2.1.6.1). */
		wait_quanta(n, MAX_QUANTA);
	}
}

/* Returns true if this was a pause frame for the MAC (3.7.4.1.4). */
bool pause_receive(struct nic *n, const struct packet *p)
{
	if (!obeys(n) || p->broken ||
	    memcmp(p->data, pause_address, ETH_ALEN) ||
	    lduw_be_p(p->data + TAG_OFFSET) != ETH_P_CONTROL ||
	    lduw_be_p(p->data + ETH_HLEN) != OPCODE_PAUSE)
		return false;
	take(n, lduw_be_p(p->data + ETH_HLEN + 2));
	return true;
}

static void tell_peer(const struct nic *n)
{
	if (nic_ports[!n->port])
		pause_update(nic_ports[!n->port]);
}

static s64 xoff_ns(const struct nic *n)
{
	return link_ns(n, (u16)reg(n, FCTTV) * QUANTUM_BYTES);
}

/* Until when a partner that obeys this port's pause frames sends nothing */
s64 pause_asked_until(const struct nic *n)
{
	return n->pause.congested ? now_ns() + xoff_ns(n) : n->pause.sent_until;
}

static void send_pause(struct nic *n, u32 counter)
{
	stats_add(n, counter, 1);
	stats_on_wire(n, pause_address, MODEL_MIN_FRAME);
}

/*
 * XOFF goes out above the packet buffer's high mark, and is renewed down to the
 * low mark. Without an XON there, the last XOFF has to run out (3.7.4.3.2).
 */
void pause_watch_buffer(struct nic *n)
{
	u32 mark = reg(n, n->pause.congested ? FCRTL : FCRTH) & FCRT_BYTES;
	bool sends = reg(n, FCCFG) & FCCFG_SEND_PAUSE &&
		     reg(n, FCRTH) & FCRTH_ENABLE;
	bool congested = sends && n->fifo_bytes > mark;

	if (congested == n->pause.congested)
		return;
	n->pause.congested = congested;
	n->pause.sent_until = 0;
	n->count.rx_pauses += congested;
	if (congested)
		send_pause(n, LXOFFTXC);
	else if (sends && reg(n, FCRTL) & FCRTL_XONE)
		send_pause(n, LXONTXC);
	else
		n->pause.sent_until = now_ns() + xoff_ns(n);
	tell_peer(n);
}

void pause_reset(struct nic *n)
{
	timer_del(n->pause.timer);
	n->pause = (struct pause){ .timer = n->pause.timer };
	tell_peer(n);
}

static void renew(void *opaque)
{
	pause_update(opaque);
}

void pause_init(struct nic *n)
{
	n->pause.timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, renew, n);
}
