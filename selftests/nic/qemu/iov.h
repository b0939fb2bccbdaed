/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Virtualisation (7.8). A port's queues are divided into pools, with a switch
 * between them and the wire. VF n is a PCI function that drives pool n.
 */
#ifndef MODEL_IOV_H
#define MODEL_IOV_H

#include "nic.h"

struct vf_irq {
	QEMUTimer *timer;
	s64 not_before[VF_VECTORS];
	u32 eitr[VF_VECTORS];
	u32 ivar[4];
	u32 ivar_misc;
	u32 pending;
	u32 enabled;
	u32 auto_mask;
};

struct vf {
	PCIDevice pci;
	MemoryRegion bar;
	MemoryRegion msix_bar;
	struct nic *nic;
	u32 pool;
	u32 news;		/* the bits of VFMAILBOX that a read clears */
	bool stale;		/* the port was reset after this VF last was */
	struct vf_irq irq;
};

static inline u64 reg_pools(const struct nic *n, u32 offset)
{
	return (u64)reg(n, offset + 4) << 32 | reg(n, offset);
}

static inline void reg_set_bit(struct nic *n, u32 table, u32 i, bool on)
{
	u32 offset = table + i / 32 * 4;

	reg_set(n, offset, deposit32(reg(n, offset), i % 32, 1, on));
}

static inline bool tx_has_pools(const struct nic *n)
{
	return reg(n, MTQC) & MTQC_POOLS;
}

static inline u16 packet_ether_type(const struct packet *p)
{
	return lduw_be_p(p->data + TAG_OFFSET + (p->tagged ? TAG_LEN : 0));
}

/* iov.c */
void iov_reset(struct nic *n);
void iov_assign_queues(struct nic *n);
bool iov_write(struct nic *n, u32 offset, u32 value);

/* pool.c */
u64 pools_of_address(const struct nic *n, const u8 *addr);
u64 pools_of_vlan(const struct nic *n, const struct packet *p);
u64 pools_from_wire(const struct nic *n, const struct packet *p);
u64 pools_from_pool(const struct nic *n, const struct packet *p, u32 sender);

/* switch.c */
bool switch_serves(const struct nic *n, const struct ring *r);
bool switch_is_full(const struct nic *n);
void switch_wake(struct nic *n);
bool switch_choose_tag(struct nic *n, const struct ring *r, const u8 *frame,
		       int *tag);
bool switch_frame(struct nic *n, const struct ring *r, u8 *frame, u32 len,
		  bool broken);

/* malice.c */
void malice_note(struct nic *n, const struct ring *r, u32 cause);
bool malice_stops(struct nic *n, const struct ring *r, u32 cause);
bool malice_in_write(struct nic *n, const struct ring *r, u32 field);
bool malice_holds(const struct nic *n, const struct ring *r);
void malice_release(struct nic *n, const struct ring *r);

/* mailbox.c */
bool mailbox_pf_write(struct nic *n, u32 offset, u32 value);
u32 mailbox_vf_read(struct vf *vf);
void mailbox_vf_write(struct vf *vf, u32 value);
void mailbox_vf_reset(struct vf *vf);
void mailbox_report_reset(struct vf *vf);

/* vf.c */
extern const MemoryRegionOps vf_ops;
void vf_close_pool(struct vf *vf);
void vf_reset(struct vf *vf);

/* vf_irq.c */
void vf_irq_init(struct vf *vf);
void vf_irq_reset(struct vf *vf);
bool vf_irq_read(struct vf *vf, u32 offset, u32 *value);
bool vf_irq_write(struct vf *vf, u32 offset, u32 value);
void vf_irq_queue(const struct ring *r);
void vf_irq_mailbox(struct vf *vf);
s64 vf_irq_interval(const struct ring *r);

/* vf_pci.c */
bool vf_pci_add(struct nic *n, u16 capability, Error **errp);
bool vf_is_master(const struct vf *vf);

#endif
