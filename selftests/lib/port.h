/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A network interface, through rtnetlink. Throughout the library a function
 * with "try" in its name returns 0 or a negative errno, and any other fails
 * the case on an error. After a refusal, nl_extack() has the kernel's reason.
 */
#ifndef SELFTESTS_PORT_H
#define SELFTESTS_PORT_H

#include <net/if.h>
#include <linux/if_ether.h>
#include <linux/if_link.h>

#include "netlink.h"

struct port {
	char name[IFNAMSIZ];
	int ifindex;
	char pci[32];		/* empty for a virtual device */
};

struct link_state {
	unsigned int flags;	/* IFF_* */
	unsigned int mtu;
	unsigned int carrier_changes;
	unsigned int xdp_prog_id;
	bool carrier;
	__u8 mac[ETH_ALEN];
	struct rtnl_link_stats64 stats;
};

void port_open(struct port *port, const char *name);
struct link_state port_state(const struct port *port);

/* Up, with carrier, and known to the stack as such. */
bool port_is_running(const struct port *port);
void port_set_flag(const struct port *port, unsigned int iff_flag, bool on);
void port_set_up(const struct port *port, bool up);
int port_try_mtu(const struct port *port, unsigned int mtu);
void port_set_mtu(const struct port *port, unsigned int mtu);
void port_rename(struct port *port, const char *name);

/*
 * After a poll, leave the interrupt off and poll again in @ns, up to @polls
 * times in vain. This holds until the case ends.
 */
void port_defer_polls(const struct port *port, long ns, unsigned int polls);
#define HOUR_NS	(3600 * 1000000000L)
/* End that now, and poll each vector. */
void port_resume_polls(const struct port *port);

/* Attach or replace a native XDP program; -1 detaches. */
int port_try_xdp(const struct port *port, int prog_fd);

/* Add an IPv4 address in a /24 until the case ends. */
void port_add_address(const struct port *port, const char *address);

/* Hardware traffic classes (mqprio), which turn DCB on; 0 removes them. */
int port_try_traffic_classes(const struct port *port, unsigned int count);

/*
 * Virtual devices. Each is up, and is deleted when the case ends or by
 * undo_now(). The case is skipped if the kernel lacks the kind.
 */
struct port *veth_create(struct port **other_end, unsigned int mtu);
struct port *vlan_create(const struct port *lower, unsigned int id);
struct port *macvlan_create(const struct port *lower);
/* In the mode balance-xor. Its members go down when it is deleted. */
struct port *bond_create(unsigned int mtu);
void bond_enslave(const struct port *bond, const struct port *member);
/* Nobody reads it, so it drops all that follows the first @queue frames. */
struct port *tap_create(unsigned int queue);

#endif
