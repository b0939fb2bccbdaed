/* SPDX-License-Identifier: GPL-2.0 */
/* The "netdev" generic netlink family. */
#ifndef SELFTESTS_NETDEV_H
#define SELFTESTS_NETDEV_H

#include <linux/netdev.h>

#include "port.h"

#define NETDEV_ATTRS	64

/* One answer: its integer attributes, indexed by NETDEV_A_*. */
struct netdev_row {
	bool has[NETDEV_ATTRS];
	__u64 value[NETDEV_ATTRS];
};

struct netdev_rows {
	unsigned int count;
	struct netdev_row row[512];
};

/* Whether the kernel has the family, and so XDP feature flags, at all. */
bool netdev_family_exists(void);
/* Whether it has queue statistics for this port. */
bool netdev_has_qstats(const struct port *port);

/* These skip the case on a kernel that lacks the command. */
struct netdev_row netdev_device(const struct port *port);
__u64 netdev_xdp_features(const struct port *port);
struct netdev_row netdev_qstats(const struct port *port);

/* The rows last until the case ends or undo_now(). */
struct netdev_rows *netdev_queue_qstats(const struct port *port);
struct netdev_rows *netdev_queues(const struct port *port);
struct netdev_rows *netdev_napis(const struct port *port);
struct netdev_rows *netdev_page_pools(const struct port *port);

#endif
