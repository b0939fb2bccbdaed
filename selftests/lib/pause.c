// SPDX-License-Identifier: GPL-2.0
#include "pause.h"

struct setting {
	const struct port *port;
	struct ethtool_pauseparam command;
};

struct ethtool_pauseparam pause_get(const struct port *port)
{
	struct ethtool_pauseparam now = { ETHTOOL_GPAUSEPARAM };

	must_succeed(ethtool_try(port, &now), "%s: read the pause settings",
		     port->name);
	return now;
}

int pause_try(const struct port *port, bool on)
{
	struct ethtool_pauseparam wanted = {
		ETHTOOL_SPAUSEPARAM, .rx_pause = on, .tx_pause = on,
	};

	return ethtool_try(port, &wanted);
}

static void restore(void *arg)
{
	struct setting *old = arg;

	old->command.cmd = ETHTOOL_SPAUSEPARAM;
	must_succeed(ethtool_try(old->port, &old->command),
		     "%s: put the pause settings back", old->port->name);
}

void pause_override(const struct port *port, bool on)
{
	struct setting *old = case_alloc(sizeof(*old));

	*old = (struct setting){ port, pause_get(port) };
	if (old->command.rx_pause == on && old->command.tx_pause == on)
		return;
	defer(restore, old);
	must_succeed(pause_try(port, on), "%s: set the pause frames",
		     port->name);
}
