// SPDX-License-Identifier: GPL-2.0
/* The PF's control of pools and VFs: the registers whose writing has effects */
#include "iov.h"

/* Table 7-65. The queues of a VF that is not enabled stay with the PF. */
void iov_assign_queues(struct nic *n)
{
	for (int i = 0; i < QUEUES; i++) {
		u32 pool = n->vf_queues ? i / n->vf_queues : VFS;
		struct vf *vf = NULL;

		if (pool < VFS && n->vf[pool]->pci.enabled)
			vf = n->vf[pool];
		n->rxq[i].ring.vf = vf;
		n->txq[i].ring.vf = vf;
	}
}

/* A port's reset includes its VFs' interrupts and mailboxes (Table 4-6). */
void iov_reset(struct nic *n)
{
	for (int i = 0; i < QUEUES; i++)
		n->rxq[i].pfqde = 0;
	for (int i = 0; i < VFS; i++) {
		vf_irq_reset(n->vf[i]);
		mailbox_vf_reset(n->vf[i]);
		n->vf[i]->stale = true;
	}
}

/* 8.2.2.22.4; the stock driver knows HIDE_VLAN only of the X550. */
static void write_pfqde(struct nic *n, u32 value)
{
	struct rx_queue *q = &n->rxq[extract32(value, 8, 7)];
	u32 known = n->card->mac == MAC_X550 ? PFQDE_SETTINGS : PFQDE_DROP;

	if (value & PFQDE_WRITE)
		q->pfqde = value & known;
	if (value & PFQDE_READ)
		value = (value & ~PFQDE_SETTINGS) | q->pfqde;
	reg_set(n, PFQDE, value);
	rx_resume(n);
}

/* Returns false if the register is none of these. */
bool iov_write(struct nic *n, u32 offset, u32 value)
{
	u32 mode = value & GCR_EXT_VT_MODE;

	switch (offset) {
	case GCR_EXT:
		reg_set(n, offset, value);
		/* The stock driver writes this register for other ends too. */
		if (mode) {
			n->vf_queues = 16 >> mode;
			iov_assign_queues(n);
		}
		return true;
	case PFQDE:
		write_pfqde(n, value);
		return true;
	case PFVFRE:
	case PFVFRE + 4:
	case PFVFTE:
	case PFVFTE + 4:
	case PFDTXGSWC:
		reg_set(n, offset, value);
		tx_resume(n);
		rx_resume(n);
		return true;
	case WQBR_TX ... WQBR_TX + QUEUES / 8 - 1:
		/* A one releases its queue (8.2.2.22.18). */
		reg_set(n, offset, reg(n, offset) & ~value);
		return true;
	}
	return mailbox_pf_write(n, offset, value);
}
