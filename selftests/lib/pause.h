/* SPDX-License-Identifier: GPL-2.0 */
/* A port's pause frames, as "ethtool -a" and "ethtool -A" have them. */
#ifndef SELFTESTS_PAUSE_H
#define SELFTESTS_PAUSE_H

#include "ethtool.h"

struct ethtool_pauseparam pause_get(const struct port *port);
/* Send and obey them, or do neither, whatever the partner offers. */
int pause_try(const struct port *port, bool on);
/* The same until the case ends. The port may restart. */
void pause_override(const struct port *port, bool on);

#endif
