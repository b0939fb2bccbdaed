// SPDX-License-Identifier: GPL-2.0
/* A vector's interrupt causes, and its poll while its rings change. */
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/rtnetlink.h>

#include "hw/port.h"

/* Has an interrupt poll the vector on its own CPU (7.3.1.4). */
void ixb_vector_kick(struct ixgbe_q_vector *vector)
{
	ixgbe_irq_rearm_queues(vector->adapter, BIT_ULL(vector->v_idx));
}

/* This and ixb_vector_resume() do nothing on a port that is down. */
void ixb_vector_pause(struct ixgbe_q_vector *vector)
{
	ASSERT_RTNL();

	if (vector->adapter->bulk->up)
		napi_disable(&vector->napi);
}

/* Has it polled here, even while it defers its interrupts. */
void ixb_vector_schedule(struct ixgbe_q_vector *vector)
{
	local_bh_disable();
	napi_schedule(&vector->napi);
	local_bh_enable();
}

/* Polls a paused vector at least once. */
void ixb_vector_poll(struct ixgbe_q_vector *vector)
{
	napi_enable(&vector->napi);
	ixb_vector_schedule(vector);
	napi_disable(&vector->napi);
}

void ixb_vector_resume(struct ixgbe_q_vector *vector)
{
	struct ixgbe_adapter *adapter = vector->adapter;

	if (!adapter->bulk->up)
		return;

	napi_enable(&vector->napi);
	/* An interrupt in between has masked itself (7.3.1.7), unpolled. */
	IXGBE_WRITE_REG(&adapter->hw, IXGBE_EIMS_EX(vector->v_idx / 32),
			BIT(vector->v_idx % 32));
	ixb_vector_kick(vector);
}

/* Undoes ixgbe_add_ring(). The vector is paused. */
void ixb_vector_remove(struct ixgbe_ring *ring,
		       struct ixgbe_ring_container *from)
{
	struct ixgbe_ring **link = &from->ring;

	while (*link && *link != ring)
		link = &(*link)->next;
	if (WARN_ON_ONCE(!*link))
		return;

	WRITE_ONCE(*link, ring->next);
	from->count--;
}

/* An IVAR has the causes of two Rx and two Tx queues, a byte each. A cause that
 * is not marked valid raises no interrupt (7.3.4.2, 8.2.2.6.10). The datasheet
 * sets no rule for a change while the queue runs, and does not say that a cause
 * is kept meanwhile, so nothing may count on that.
 */
static void ixb_vector_map(const struct ixgbe_ring *ring, bool tx, bool on)
{
	struct ixgbe_adapter *adapter = ring->q_vector->adapter;
	u32 shift = (ring->reg_idx % 2 * 2 + tx) * BITS_PER_BYTE;
	u32 reg = IXGBE_IVAR(ring->reg_idx / 2);
	u32 cause = ring->q_vector->v_idx | (on ? IXGBE_IVAR_ALLOC_VAL : 0);
	u32 others;

	spin_lock_bh(&adapter->bulk->ivar_lock);
	others = IXGBE_READ_REG(&adapter->hw, reg) & ~((u32)U8_MAX << shift);
	IXGBE_WRITE_REG(&adapter->hw, reg, others | cause << shift);
	spin_unlock_bh(&adapter->bulk->ivar_lock);
}

void ixb_vector_map_rx(const struct ixgbe_ring *ring)
{
	ixb_vector_map(ring, false, true);
}

void ixb_vector_map_tx(const struct ixgbe_ring *ring, bool on)
{
	ixb_vector_map(ring, true, on);
}

/* The NUMA node on which the vector interrupts. Until its IRQ is requested,
 * that is a guess at what the kernel will choose: the card's node if it may.
 */
int ixb_vector_node(const struct ixgbe_q_vector *vector)
{
	int irq = ixb_vector_irq(vector->adapter, vector->v_idx);
	int node = dev_to_node(&vector->adapter->pdev->dev);
	const struct cpumask *cpus;
	u32 cpu = nr_cpu_ids;

	cpus = irq_has_action(irq) ? irq_get_effective_affinity_mask(irq) :
				     irq_get_affinity_mask(irq);
	if (cpus && node != NUMA_NO_NODE)
		cpu = cpumask_first_and(cpus, cpumask_of_node(node));
	if (cpus && cpu >= nr_cpu_ids)
		cpu = cpumask_first_and(cpus, cpu_online_mask);

	return cpu < nr_cpu_ids ? cpu_to_mem(cpu) : first_memory_node;
}
