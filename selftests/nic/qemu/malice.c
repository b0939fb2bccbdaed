// SPDX-License-Identifier: GPL-2.0
/* The X550's malicious driver detection (7.8.4.3), which spares no PF */
#include "iov.h"

/* The registers for Rx, and for Tx */
static const struct side {
	u32 control;
	u32 enable;
	u32 interrupt;
	u32 held;
	u32 cause;
	u32 culprit;
} sides[] = {
	{ RDRXCTL, RDRXCTL_MDP_EN, RDRXCTL_MBINTEN, WQBR_RX, LVMMC_RX,
	  LMVM_RX },
	{ DMATXCTL, DMATXCTL_MDP_EN, DMATXCTL_MBINTEN, WQBR_TX, LVMMC_TX,
	  LMVM_TX },
};

/* The model watches Tx queues only while there are pools. */
static bool watched(const struct nic *n, const struct ring *r)
{
	const struct side *side = &sides[r->tx];

	return n->card->mac == MAC_X550 && (!r->tx || tx_has_pools(n)) &&
	       reg(n, side->control) & side->enable;
}

/* 8.2.2.22.5, 8.2.2.22.6, 8.2.2.22.15, 8.2.2.22.17 */
void malice_note(struct nic *n, const struct ring *r, u32 cause)
{
	const struct side *side = &sides[r->tx];

	if (!watched(n, r))
		return;
	reg_set(n, side->cause, reg(n, side->cause) | cause);
	reg_set(n, side->culprit, r->index | (r->vf ? 0 : LMVM_PF));
}

/* If this returns true, the PF has been told and the caller stops the queue. */
bool malice_stops(struct nic *n, const struct ring *r, u32 cause)
{
	const struct side *side = &sides[r->tx];

	if (!watched(n, r))
		return false;
	malice_note(n, r, cause);
	reg_set_bit(n, side->held, r->index, true);
	if (reg(n, side->control) & side->interrupt)
		irq_other(n, EICR_MAILBOX);
	return true;
}

/* The same for a write to the setup of a running queue (7.8.4.3.1) */
bool malice_in_write(struct nic *n, const struct ring *r, u32 field)
{
	bool setup = field <= Q_LEN ||
		     (r->tx ? field >= Q_WRITE_BACK : field == Q_SRRCTL);

	if (!setup || !r->enabled ||
	    !malice_stops(n, r, r->tx ? LVMMC_TX_SETUP : LVMMC_RX_SETUP))
		return false;
	violation(n, MODEL_BAD_RING,
		  "%s queue %u: changed under malicious driver detection",
		  r->tx ? "Tx" : "Rx", r->index);
	return true;
}

/* Such a queue cannot be enabled (8.2.2.22.7, 8.2.2.22.18). */
bool malice_holds(const struct nic *n, const struct ring *r)
{
	return reg_bit(n, sides[r->tx].held, r->index);
}

void malice_release(struct nic *n, const struct ring *r)
{
	reg_set_bit(n, sides[r->tx].held, r->index, false);
}
