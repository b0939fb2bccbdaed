/* SPDX-License-Identifier: GPL-2.0 */
/* The interrupts of a port's queues, and the softirqs that poll any port. */
#ifndef SELFTESTS_IRQS_H
#define SELFTESTS_IRQS_H

#include "port.h"

#define IRQ_VECTORS	64

struct irq_counts {
	__u64 of_vector[IRQ_VECTORS];
	__u64 interrupts;	/* their sum */
	unsigned int vectors;	/* how many of them are not 0 */
	__u64 softirqs;		/* NET_RX, on all CPUs */
};

struct irq_counts irqs_read(const struct port *port);
/* The port must not have restarted since @before. */
struct irq_counts irqs_since(const struct port *port,
			     const struct irq_counts *before);

#endif
