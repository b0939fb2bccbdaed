/* SPDX-License-Identifier: GPL-2.0 */
/* The loss counters that "ip -s link", libpcap and exporters read. */
#ifndef DIFFERENTIAL_LOSSES_H
#define DIFFERENTIAL_LOSSES_H

#include "outcome.h"

/* Record how far those of $NETIF have moved since @before. */
void losses_observe(const struct rtnl_link_stats64 *before, long *trait);

#endif
