// SPDX-License-Identifier: GPL-2.0
/* Link state, and where a sent frame goes */
#include "nic.h"

#define TRAINING_NS	(20 * SCALE_MS)

static bool looped(const struct nic *n)
{
	return reg(n, HLREG0) & HLREG0_LOOPBACK;
}

void link_update(struct nic *n)
{
	bool up = !n->knob[MODEL_REMOVED] &&
		  ((n->trained && !n->knob[MODEL_LINK_LOST]) ||
		   reg(n, AUTOC) & AUTOC_FORCE_UP);

	if (up != n->count.link_up) {
		n->count.link_up = up;
		n->count.link_changes++;
		irq_other(n, EICR_LSC);
	}
	tx_resume(n);
	rx_resume(n);
}

static void trained(void *opaque)
{
	struct nic *n = opaque;

	n->trained = true;
	link_update(n);
}

void link_retrain(struct nic *n)
{
	n->trained = false;
	link_update(n);
	timer_mod(n->link_timer, now_ns() + TRAINING_NS);
}

void link_send(struct nic *n, u8 *frame, u32 len, bool broken)
{
	struct nic *peer = nic_ports[!n->port];

	n->count.tx_wire++;
	n->count.tx_bytes += len;
	sink_frame(n, frame, len);
	if (looped(n))
		rx_frame(n, frame, len, broken);
	else if (peer && !looped(peer) &&
		 n->knob[MODEL_WIRE] == MODEL_WIRE_CABLE)
		rx_frame(peer, frame, len, broken);
}

void link_init(struct nic *n)
{
	n->link_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, trained, n);
}
