// SPDX-License-Identifier: GPL-2.0
/* Interrupt causes and masks (7.3.1), and throttling (7.3.2) */
#include "iov.h"

#include "hw/pci/msi.h"
#include "hw/pci/msix.h"

static bool multi_vector(struct nic *n)
{
	return reg(n, GPIE) & GPIE_MSIX && msix_enabled(&n->pci);
}

static u32 causes(const struct irq *irq)
{
	return (irq->pending & EICR_QUEUES) | irq->other_pending;
}

static u32 mask(const struct irq *irq)
{
	return (irq->enabled & EICR_QUEUES) | irq->other_enabled;
}

/* The unit is ten times as long at 100 Mb/s (8.2.2.6.4). */
s64 irq_eitr_ns(const struct nic *n, u32 eitr)
{
	return (eitr & EITR_INTERVAL) * EITR_NS *
	       (link_mbps(n) == 100 ? 10 : 1);
}

static s64 interval(const struct nic *n, u32 v)
{
	u32 eitr = reg(n, v < 24 ? EITR_LOW + v * 4 : EITR_HIGH + (v - 24) * 4);

	return irq_eitr_ns(n, eitr);
}

static void deliver(struct nic *n, u32 v)
{
	if (!dma_allowed(n))
		return;
	n->count.interrupts++;
	if (msix_enabled(&n->pci))
		msix_notify(&n->pci, v);
	else if (msi_enabled(&n->pci))
		msi_notify(&n->pci, 0);
}

/* INTx, MSI or one MSI-X vector: all causes share it, unthrottled. */
static void update_single(struct nic *n)
{
	bool message = msix_enabled(&n->pci) || msi_enabled(&n->pci);
	bool active = causes(&n->irq) & mask(&n->irq);

	if (active && !n->irq.asserted)
		deliver(n, 0);
	n->irq.asserted = active;
	pci_set_irq(&n->pci, active && !message);
}

/* 7.3.1.7 */
static bool auto_masked(const struct nic *n, u32 v)
{
	return reg(n, GPIE) & GPIE_EIAME &&
	       (reg_bit(n, EIAM_EX, v) || (v < 16 && reg_bit(n, EIAM, v)));
}

static void fire_when_due(struct nic *n, u32 v)
{
	struct vector *vec = &n->irq.vector[v];
	s64 now;

	if (timer_pending(vec->timer))
		return;
	now = now_ns();
	if (now < vec->not_before) {
		timer_mod(vec->timer, vec->not_before);
		return;
	}
	vec->not_before = now + interval(n, v);
	n->irq.pending &= ~BIT_ULL(v);
	if (auto_masked(n, v))
		n->irq.enabled &= ~BIT_ULL(v);
	deliver(n, v);
}

static void update_queues(struct nic *n)
{
	if (!multi_vector(n)) {
		update_single(n);
		return;
	}
	for (u64 set = n->irq.pending & n->irq.enabled; set; set &= set - 1)
		fire_when_due(n, ctz64(set));
}

/* @touched: the causes that have just been raised or unmasked */
static void update(struct nic *n, u32 touched)
{
	u8 ivar = reg_byte(n, IVAR_MISC, 1);

	update_queues(n);
	if (multi_vector(n) && ivar & IVAR_VALID &&
	    touched & n->irq.other_pending & n->irq.other_enabled)
		deliver(n, ivar % VECTORS);
}

static void throttle_over(void *opaque)
{
	struct vector *vec = opaque;

	update_queues(vec->nic);
}

/* 8.2.2.6.10 */
static u8 ivar_of(const struct nic *n, const struct ring *r)
{
	return reg_byte(n, IVAR, r->index * 2 + r->tx);
}

s64 irq_interval(const struct nic *n, const struct ring *r)
{
	if (r->vf)
		return vf_irq_interval(r);
	return interval(n, ivar_of(n, r) % VECTORS);
}

void irq_queue(struct nic *n, const struct ring *r)
{
	u8 ivar = ivar_of(n, r);

	if (r->vf) {
		vf_irq_queue(r);
		return;
	}
	if (!(ivar & IVAR_VALID))
		return;
	n->irq.pending |= BIT_ULL(ivar % VECTORS);
	update_queues(n);
}

void irq_other(struct nic *n, u32 cause)
{
	n->irq.other_pending |= cause;
	update(n, cause);
}

static u32 read_eicr(struct nic *n)
{
	u32 value = causes(&n->irq);

	/* Whatever GPIE.OCD says (7.3.1.3) */
	n->irq.other_pending = 0;
	/* With MSI-X, a queue's cause clears when its message is sent. */
	if (!multi_vector(n)) {
		n->irq.pending = 0;
		n->irq.enabled &= ~(u64)(reg(n, EIAM) & EICR_QUEUES);
		update_single(n);
	}
	return value;
}

bool irq_read(struct nic *n, u32 offset, u32 *value)
{
	if (offset == EICR)
		*value = read_eicr(n);
	else if (offset == EICS)
		*value = causes(&n->irq);
	else if (offset == EIMS)
		*value = mask(&n->irq);
	else if (within(offset, EIMS_EX, 8))
		*value = n->irq.enabled >> offset % 8 * 8;
	else
		return false;
	return true;
}

bool irq_write(struct nic *n, u32 offset, u32 value)
{
	u64 queues = value & EICR_QUEUES;
	u32 others = value & EICR_OTHERS;
	struct irq *irq = &n->irq;

	if (within(offset, EICS_EX, EIAM_EX - EICS_EX)) {
		queues = (u64)value << offset % 8 * 8;
		others = 0;
		offset &= ~4;
	}

	switch (offset) {
	case EICR:
		irq->pending &= ~queues;
		irq->other_pending &= ~others;
		break;
	case EICS:
	case EICS_EX:
		irq->pending |= queues;
		irq->other_pending |= others;
		break;
	case EIMS:
	case EIMS_EX:
		irq->enabled |= queues;
		irq->other_enabled |= others;
		break;
	case EIMC:
	case EIMC_EX:
		irq->enabled &= ~queues;
		irq->other_enabled &= ~others;
		break;
	default:
		return false;
	}
	update(n, others);
	return true;
}

void irq_reset(struct nic *n)
{
	for (int v = 0; v < VECTORS; v++) {
		timer_del(n->irq.vector[v].timer);
		n->irq.vector[v].not_before = 0;
	}
	n->irq.pending = 0;
	n->irq.enabled = 0;
	n->irq.other_pending = 0;
	n->irq.other_enabled = 0;
	update_single(n);
}

void irq_init(struct nic *n)
{
	for (int v = 0; v < VECTORS; v++) {
		struct vector *vec = &n->irq.vector[v];

		vec->nic = n;
		vec->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, throttle_over,
					  vec);
	}
}
