/* SPDX-License-Identifier: GPL-2.0 */
/* What the driver says of $NETIF's settings, beside what the card was told. */
#ifndef DIFFERENTIAL_REGISTERS_H
#define DIFFERENTIAL_REGISTERS_H

#include "outcome.h"

/* The bits of the trait FEATURES */
enum feature { RXVLAN, NTUPLE, RX_ALL, LRO };

/* Records the settings. If the port runs, notes each register that differs. */
void registers_observe(long *trait);

#endif
