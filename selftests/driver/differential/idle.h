/* SPDX-License-Identifier: GPL-2.0 */
/* What $NETIF costs the CPUs while no frame comes. */
#ifndef DIFFERENTIAL_IDLE_H
#define DIFFERENTIAL_IDLE_H

#include "outcome.h"

/*
 * The most interrupts or softirqs in one look at an idle port: a round of each
 * port's watchdog, and a timer that is dying down. A CPU that spins has
 * hundreds.
 */
#define IDLE_EVENTS	(4 + cpus_online())

/* With @watchdog, the look lasts until the driver's timer has run. */
void idle_observe(bool watchdog, long *trait);

#endif
