// SPDX-License-Identifier: GPL-2.0
#include "tier.h"

#include "driver.h"
#include "ethtool.h"

const char *tier_name(enum tier tier)
{
	static const char * const names[TIERS] = {
		"retained", "direct", "copy", "sg", "single"
	};

	return names[tier];
}

void tiers_from(const struct port *port, enum tier first)
{
	flag_set(port, "dma-retain", first <= TIER_RETAINED);
	flag_set(port, "dma-direct", first <= TIER_DIRECT);
	tunable_set(port, ETHTOOL_TX_COPYBREAK,
		    first <= TIER_COPY ? TIER_COPYBREAK : 0);
	flag_set(port, "dma-sg", first <= TIER_SG);
}

enum tier tier_expected(const struct port *port, enum tier first, bool mapped,
			unsigned int len)
{
	const bool applies[TIERS] = {
		mapped, direct_tier_applies(port), len <= TIER_COPYBREAK,
		true, true
	};

	while (!applies[first])
		first++;
	return first;
}
