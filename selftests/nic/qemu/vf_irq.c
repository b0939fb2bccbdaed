// SPDX-License-Identifier: GPL-2.0
/* A VF's three MSI-X vectors (8.3.2.2). A message clears its cause. */
#include "iov.h"

#include "hw/pci/msix.h"

#define ALL_VECTORS	(BIT(VF_VECTORS) - 1)

static s64 interval(const struct vf *vf, u32 v)
{
	return irq_eitr_ns(vf->nic, vf->irq.eitr[v]);
}

static void fire_when_due(struct vf *vf, u32 v)
{
	struct vf_irq *irq = &vf->irq;
	s64 now = now_ns();

	if (now < irq->not_before[v]) {
		timer_mod_anticipate(irq->timer, irq->not_before[v]);
		return;
	}
	irq->not_before[v] = now + interval(vf, v);
	irq->pending &= ~BIT(v);
	irq->enabled &= ~(irq->auto_mask & BIT(v));
	if (dma_allowed(vf->nic) && vf_is_master(vf) && msix_enabled(&vf->pci))
		msix_notify(&vf->pci, v);
}

static void update(void *opaque)
{
	struct vf *vf = opaque;

	for (u32 v = 0; v < VF_VECTORS; v++)
		if (vf->irq.pending & vf->irq.enabled & BIT(v))
			fire_when_due(vf, v);
}

/* A queue can have only the first two vectors (8.3.2.2.6). */
static u8 ivar_of(const struct ring *r)
{
	u32 entry = r->index % r->vf->nic->vf_queues * 2 + r->tx;

	return r->vf->irq.ivar[entry / 4] >> entry % 4 * 8 & (IVAR_VALID | 1);
}

static void raise_cause(struct vf *vf, u8 ivar)
{
	if (ivar & IVAR_VALID)
		vf->irq.pending |= BIT(ivar & 3) & ALL_VECTORS;
	update(vf);
}

void vf_irq_queue(const struct ring *r)
{
	raise_cause(r->vf, ivar_of(r));
}

void vf_irq_mailbox(struct vf *vf)
{
	raise_cause(vf, vf->irq.ivar_misc);
}

s64 vf_irq_interval(const struct ring *r)
{
	return interval(r->vf, ivar_of(r) & 1);
}

/* The registers that hold what is written; only two vectors have an EITR. */
static u32 *setting_at(struct vf_irq *irq, u32 offset)
{
	if (within(offset, VFIVAR, sizeof(irq->ivar)))
		return &irq->ivar[(offset - VFIVAR) / 4];
	if (within(offset, VFEITR, 2 * 4))
		return &irq->eitr[(offset - VFEITR) / 4];
	if (offset == VFIVAR_MISC)
		return &irq->ivar_misc;
	return offset == VFEIAM ? &irq->auto_mask : NULL;
}

bool vf_irq_read(struct vf *vf, u32 offset, u32 *value)
{
	u32 *setting = setting_at(&vf->irq, offset);

	if (setting)
		*value = *setting;
	else if (offset == VFEICR)
		*value = vf->irq.pending;
	else if (offset == VFEIMS)
		*value = vf->irq.enabled;
	else
		return false;
	return true;
}

bool vf_irq_write(struct vf *vf, u32 offset, u32 value)
{
	struct vf_irq *irq = &vf->irq;
	u32 *setting = setting_at(irq, offset);

	if (setting)
		*setting = value;
	else if (offset == VFEICR)
		irq->pending &= ~value;
	else if (offset == VFEICS)
		irq->pending |= value & ALL_VECTORS;
	else if (offset == VFEIMS)
		irq->enabled |= value & ALL_VECTORS;
	else if (offset == VFEIMC)
		irq->enabled &= ~value;
	else
		return false;
	update(vf);
	return true;
}

void vf_irq_reset(struct vf *vf)
{
	timer_del(vf->irq.timer);
	vf->irq = (struct vf_irq){ .timer = vf->irq.timer };
}

void vf_irq_init(struct vf *vf)
{
	vf->irq.timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, update, vf);
}
