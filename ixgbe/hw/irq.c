// SPDX-License-Identifier: GPL-2.0
/* Which NAPI and IRQ serve a queue, and the IRQs' affinity. */
#include <linux/interrupt.h>
#include <linux/irq.h>

#include "hw/port.h"

int ixb_irq_init(struct ixb_port *port)
{
	port->affinity = devm_kcalloc(&port->adapter->pdev->dev, MAX_Q_VECTORS,
				      cpumask_size(), GFP_KERNEL);
	return port->affinity ? 0 : -ENOMEM;
}

/* A socket notes its queue's NAPI ID once, so that has to survive restarts. */
void ixb_napi_add(struct ixgbe_q_vector *vector, u32 index,
		  struct ixgbe_adapter *adapter)
{
	if (ixb_covers(adapter))
		netif_napi_add_config(adapter->netdev, &vector->napi,
				      ixgbe_poll, index);
	else
		netif_napi_add(adapter->netdev, &vector->napi, ixgbe_poll);
}

/* Does the vector serve nothing but our XDP rings? ixb_tx_watchdog() looks
 * after those without waking their CPUs. Channel N has vector N.
 */
bool ixb_irq_is_spare(const struct ixgbe_q_vector *vector)
{
	const struct ixgbe_adapter *adapter = vector->adapter;

	return ixb_enabled(adapter) && !READ_ONCE(vector->rx.ring) &&
	       vector->v_idx >= READ_ONCE(adapter->num_tx_queues);
}

static struct cpumask *ixb_affinity(const struct ixb_port *port, int vector)
{
	return port->affinity + vector * cpumask_size();
}

/* A change of channels replaces the MSI-X IRQs, and so their affinity. */
void ixb_irq_save_affinity(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	int i;

	for (i = 0; adapter->msix_entries && i < adapter->num_q_vectors; i++) {
		struct irq_data *data;

		data = irq_get_irq_data(ixb_vector_irq(adapter, i));
		if (data && irqd_affinity_was_set(data))
			cpumask_copy(ixb_affinity(port, i),
				     irq_data_get_affinity_mask(data));
	}
}

void ixb_irq_restore_affinity(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	int i;

	for (i = 0; adapter->msix_entries && i < adapter->num_q_vectors; i++)
		if (cpumask_intersects(ixb_affinity(port, i), cpu_online_mask))
			irq_set_affinity(ixb_vector_irq(adapter, i),
					 ixb_affinity(port, i));
}

void ixb_irq_link_queues(struct ixb_port *port, bool link)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct net_device *netdev = adapter->netdev;
	int i;

	for (i = 0; i < adapter->num_q_vectors; i++) {
		struct ixgbe_q_vector *vector = adapter->q_vector[i];
		struct napi_struct *napi = link ? &vector->napi : NULL;
		struct ixgbe_ring *ring;

		if (link)
			netif_napi_set_irq(napi, ixb_vector_irq(adapter, i));

		ixgbe_for_each_ring(ring, vector->rx)
			netif_queue_set_napi(netdev, ring->queue_index,
					     NETDEV_QUEUE_TYPE_RX, napi);

		ixgbe_for_each_ring(ring, vector->tx)
			if (!ring_is_xdp(ring))
				netif_queue_set_napi(netdev, ring->queue_index,
						     NETDEV_QUEUE_TYPE_TX,
						     napi);
	}
}

/* The stock driver gives the vectors a CPU each, for XPS and as the IRQ's hint,
 * only if the port has several channels when it makes them.
 */
void ixb_irq_spread(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	int i, node = dev_to_node(&adapter->pdev->dev);

	if (!cpumask_empty(&adapter->q_vector[0]->affinity_mask))
		return;

	for (i = 0; i < adapter->num_q_vectors; i++) {
		struct cpumask *mask = &adapter->q_vector[i]->affinity_mask;

		cpumask_set_cpu(cpumask_local_spread(i, node), mask);
		irq_update_affinity_hint(ixb_vector_irq(adapter, i), mask);
	}
	netif_set_xps_queue(adapter->netdev,
			    &adapter->q_vector[0]->affinity_mask, 0);
}

/* Scripts find a channel's IRQ by the name that the stock driver gives it. */
void ixb_irq_rename(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	int i;

	for (i = 0; i < adapter->num_q_vectors; i++) {
		struct ixgbe_q_vector *vector = adapter->q_vector[i];

		snprintf(vector->name, sizeof(vector->name), "%s-%s-%u",
			 adapter->netdev->name, vector->rx.ring ? "TxRx" : "tx",
			 (u8)i);
	}
}
