// SPDX-License-Identifier: GPL-2.0
/*
 * How the PF and a VF signal to each other: the mailbox (7.8.2.9.1), and news
 * of resets (4.2.2.1, 7.8.2.9). PFMAILBOX holds who owns the message's buffer.
 */
#include "iov.h"

#define VFS_PER_CAUSE	16	/* in one register of PFMBICR */

static u32 owner(const struct vf *vf)
{
	return reg(vf->nic, PFMAILBOX + vf->pool * 4);
}

/* A side gets the buffer only if the other has not got it. */
static void claim(struct vf *vf, u32 side, bool wanted)
{
	u32 other = owner(vf) & ~side;

	reg_set(vf->nic, PFMAILBOX + vf->pool * 4, other ?: wanted ? side : 0);
}

static void set_cause(struct vf *vf, bool ack, bool on)
{
	reg_set_bit(vf->nic, PFMBICR + vf->pool / VFS_PER_CAUSE * 4,
		    vf->pool % VFS_PER_CAUSE + (ack ? VFS_PER_CAUSE : 0), on);
}

/* 8.2.2.22.8 */
static void write_pfmailbox(struct vf *vf, u32 value)
{
	if (value & PFMAILBOX_RVFU) {
		claim(vf, MAILBOX_VFU, false);
		set_cause(vf, false, false);
		set_cause(vf, true, false);
	}
	claim(vf, MAILBOX_PFU, value & MAILBOX_PFU);
	if (value & MAILBOX_POST)
		vf->news |= VFMAILBOX_PFSTS;
	if (value & MAILBOX_ACK)
		vf->news |= VFMAILBOX_PFACK;
	if (value & (MAILBOX_POST | MAILBOX_ACK))
		vf_irq_mailbox(vf);
}

/* The stock driver reads VFLRE on an 82599, and PFVFLREC on the others. */
static void set_resets(struct nic *n, u64 vfs)
{
	reg_set(n, PFVFLREC, vfs);
	reg_set(n, PFVFLREC + 4, vfs >> 32);
	reg_set(n, VFLRE_LOW, vfs);
	reg_set(n, VFLRE_HIGH, vfs >> 32);
}

static void write_ctrl_ext(struct nic *n, u32 value)
{
	if (value & ~reg(n, CTRL_EXT) & CTRL_EXT_RESET_DONE)
		for (int i = 0; i < VFS; i++)
			n->vf[i]->news |= VFMAILBOX_RSTD;
	reg_set(n, CTRL_EXT, value);
}

/* Returns false if the register is none of the mailbox's. */
bool mailbox_pf_write(struct nic *n, u32 offset, u32 value)
{
	if (within(offset, PFMAILBOX, VFS * 4))
		write_pfmailbox(n->vf[(offset - PFMAILBOX) / 4], value);
	else if (within(offset, PFMBICR, POOLS / VFS_PER_CAUSE * 4))
		reg_set(n, offset, reg(n, offset) & ~value);
	else if (within(offset, PFVFLREC, 8))
		set_resets(n, reg_pools(n, PFVFLREC) &
			      ~((u64)value << offset % 8 * 8));
	else if (offset == CTRL_EXT)
		write_ctrl_ext(n, value);
	else
		return false;
	return true;
}

/* 8.3.2.1.5 */
u32 mailbox_vf_read(struct vf *vf)
{
	u32 value = owner(vf) | vf->news;

	vf->news = 0;
	if (!(reg(vf->nic, CTRL_EXT) & CTRL_EXT_RESET_DONE))
		value |= VFMAILBOX_RSTI;
	return value;
}

void mailbox_vf_write(struct vf *vf, u32 value)
{
	claim(vf, MAILBOX_VFU, value & MAILBOX_VFU);
	if (value & MAILBOX_POST)
		set_cause(vf, false, true);
	if (value & MAILBOX_ACK)
		set_cause(vf, true, true);
	if (value & (MAILBOX_POST | MAILBOX_ACK))
		irq_other(vf->nic, EICR_MAILBOX);
}

void mailbox_vf_reset(struct vf *vf)
{
	vf->news = 0;
	claim(vf, MAILBOX_VFU, false);
}

/* The stock driver looks for these events when the mailbox interrupts it. */
void mailbox_report_reset(struct vf *vf)
{
	set_resets(vf->nic, reg_pools(vf->nic, PFVFLREC) | BIT_ULL(vf->pool));
	irq_other(vf->nic, EICR_MAILBOX);
}
