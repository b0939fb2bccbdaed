// SPDX-License-Identifier: GPL-2.0
/* Link state, and where a sent frame goes */
#include "nic.h"

#define TRAINING_NS	(20 * SCALE_MS)
/* Preamble, CRC and the gap between frames */
#define FRAME_OVERHEAD	24
/* How much of its time a line makes up for when QEMU's timer comes late */
#define CATCH_UP_NS	SCALE_MS

/* 8.2.2.16.1 */
bool link_looped(const struct nic *n)
{
	return reg(n, HLREG0) & HLREG0_LOOPBACK;
}

u32 link_mbps(const struct nic *n)
{
	return n->mbps ?: FULL_MBPS;
}

/* 8.2.2.16.7 */
u32 link_status(const struct nic *n)
{
	u32 up = n->count.link_up ? LINKS_UP : 0;

	switch (link_mbps(n)) {
	case 100:
		return up | LINKS_100M;
	case 1000:
		return up | LINKS_1G;
	}
	return up | LINKS_10G;
}

s64 link_ns(const struct nic *n, u32 bytes)
{
	return (s64)bytes * 8 * SCALE_US / link_mbps(n);
}

/*
 * The benchmark measures the CPU and not the line. So at 10 Gb/s sending takes
 * time only if a test has asked for that speed.
 */
bool link_is_timed(const struct nic *n)
{
	return link_mbps(n) < FULL_MBPS || n->knob[MODEL_LINK_MBPS];
}

/* Books one frame on a direction of the line, which is busy until @free. */
void link_occupy(const struct nic *n, s64 *free, u32 len)
{
	*free = MAX(*free, now_ns() - CATCH_UP_NS) +
		link_ns(n, len + FRAME_OVERHEAD);
}

/* 8.2.2.16.9; the 82599's bit follows the stock driver's self-test. */
static bool forced_up(const struct nic *n)
{
	if (n->card->mac == MAC_82599)
		return reg(n, AUTOC) & AUTOC_FORCE_UP;
	return reg(n, MACC) & MACC_FORCE_UP;
}

void link_update(struct nic *n)
{
	bool up = !n->knob[MODEL_REMOVED] &&
		  ((n->mbps && !n->knob[MODEL_LINK_LOST]) || forced_up(n));

	if (up != n->count.link_up) {
		n->count.link_up = up;
		n->count.link_changes++;
		irq_other(n, EICR_LSC);
	}
	admin_link_update(n);
	pause_update(n);
	tx_resume(n);
	rx_resume(n);
}

static u32 negotiate(const struct nic *n, u32 best)
{
	switch (n->card->medium) {
	case MEDIUM_COPPER:
		return phy_negotiate(n, best);
	case MEDIUM_KR:
		return kr_negotiate(n, best);
	case MEDIUM_ADMIN:
		return admin_link_negotiate(n, best);
	default:
		return best;
	}
}

static void trained(void *opaque)
{
	struct nic *n = opaque;

	n->mbps = negotiate(n, n->knob[MODEL_LINK_MBPS] ?: FULL_MBPS);
	/* A forced link stays up, but has the partner's speed (15.2.1). */
	if (n->count.link_up)
		irq_other(n, EICR_LSC);
	link_update(n);
}

void link_retrain(struct nic *n)
{
	n->mbps = 0;
	link_update(n);
	timer_mod(n->link_timer, now_ns() + TRAINING_NS);
}

void link_send(struct nic *n, u8 *frame, u32 len, bool broken)
{
	struct nic *peer = nic_ports[!n->port];

	if (link_is_timed(n))
		link_occupy(n, &n->line_free, len);
	n->count.tx_wire++;
	n->count.tx_bytes += len;
	if (len == n->knob[MODEL_TX_DAMAGE_LEN])
		frame[len - 1] = 0;
	sink_frame(n, frame, len);
	if (link_looped(n))
		rx_frame(n, frame, len, broken);
	else if (peer && !link_looped(peer) &&
		 n->knob[MODEL_WIRE] == MODEL_WIRE_CABLE)
		rx_frame(peer, frame, len, broken);
}

void link_init(struct nic *n)
{
	n->link_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, trained, n);
}
