// SPDX-License-Identifier: GPL-2.0
#include "idle.h"

#include "lib/irqs.h"

#define LOOK_MS		40
#define WATCHDOG_MS	2000
/* What a step has set going may take this many looks to end. */
#define LOOKS		6

static void look(unsigned int ms, long *trait)
{
	struct irq_counts before = irqs_read(&netif), moved;

	sleep_ms(ms);
	moved = irqs_since(&netif, &before);
	trait[IDLE_VECTORS] = moved.vectors;
	trait[IDLE_INTERRUPTS] = moved.interrupts;
	trait[IDLE_SOFTIRQS] = moved.softirqs;
}

static bool is_quiet(const long *trait)
{
	return trait[IDLE_VECTORS] <= trait[CHANNELS] &&
	       trait[IDLE_INTERRUPTS] <= IDLE_EVENTS &&
	       trait[IDLE_SOFTIRQS] <= IDLE_EVENTS;
}

void idle_observe(bool watchdog, long *trait)
{
	for (int i = 0; i < LOOKS; i++) {
		look(watchdog ? WATCHDOG_MS + 4 * LOOK_MS : LOOK_MS, trait);
		if (is_quiet(trait))
			return;
	}
}
