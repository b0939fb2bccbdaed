/* SPDX-License-Identifier: GPL-2.0 */
/* The Tx mapping tiers, in the order in which a frame tries them. */
#ifndef SELFTESTS_TIER_H
#define SELFTESTS_TIER_H

#include "port.h"

enum tier {
	TIER_RETAINED,
	TIER_DIRECT,
	TIER_COPY,
	TIER_SG,
	TIER_SINGLE,
	TIERS
};

/* The tx-copybreak that tiers_from() sets, if the copy tier is to be on */
#define TIER_COPYBREAK	512

/* As in the counter tx_xdp_<name> */
const char *tier_name(enum tier tier);

/* Turn off the tiers before @first, and turn on the others. */
void tiers_from(const struct port *port, enum tier first);

/* The tier that a frame in a bulk must then take. */
enum tier tier_expected(const struct port *port, enum tier first, bool mapped,
			unsigned int len);

#endif
