// SPDX-License-Identifier: GPL-2.0
#include "settings.h"

void layout_apply(enum driver driver, const struct layout *layout)
{
	const struct port *ports[] = { &netif, &peer };

	flag_set(&netif, "legacy-rx", layout->legacy_rx);
	port_set_mtu(&netif, layout->mtu);
	rings_set(&netif, layout->ring, layout->ring);
	for (int i = 0; i < ARRAY_SIZE(ports) && driver == DRIVER_BULK; i++) {
		flag_set(ports[i], "page-pool", !layout->no_page_pool);
		flag_set(ports[i], "xdp-rings", !layout->no_xdp_rings);
		flag_set(ports[i], "xdp-whole-pages", layout->whole_pages);
	}
}

static void set_feature(const char *name, bool on)
{
	if (feature_request(&netif, name, on) != on)
		fail("%s: %s stays %s", netif.name, name, on ? "off" : "on");
}

static void tune_ours(const struct port *port, const struct tuning *tuning,
		      unsigned int changed_flags)
{
	for (int i = 0; bulk_flags[i]; i++)
		if (changed_flags & BIT(i))
			flag_set(port, bulk_flags[i],
				 !(tuning->flags_off & BIT(i)));
	tunable_set(port, ETHTOOL_RX_COPYBREAK, tuning->rx_copybreak);
	tunable_set(port, ETHTOOL_TX_COPYBREAK, tuning->tx_copybreak);
}

bool tuning_apply(enum driver driver, const struct tuning *tuning,
		  const struct tuning *old)
{
	unsigned int changed = tuning->flags_off ^ (old ? old->flags_off : 0);
	bool card = !old || tuning->rxvlan != old->rxvlan;

	if (card)
		set_feature("rx-vlan-hw-parse", tuning->rxvlan);
	if (!old || tuning->rx_checksum != old->rx_checksum)
		set_feature("rx-checksum", tuning->rx_checksum);
	if (!old || tuning->gro != old->gro)
		set_feature("rx-gro", tuning->gro);

	if (driver != DRIVER_BULK)
		return card;
	if (!old || changed || tuning->rx_copybreak != old->rx_copybreak ||
	    tuning->tx_copybreak != old->tx_copybreak) {
		tune_ours(&netif, tuning, changed);
		tune_ours(&peer, tuning, changed);
	}
	return card;
}
