// SPDX-License-Identifier: GPL-2.0
/* Holds a vector's poll off while its rings change. */
#include <linux/rtnetlink.h>

#include "hw/port.h"

/* Has an interrupt poll the vector on its own CPU. */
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
	/* An interrupt in between has masked itself, and has not polled. */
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
