// SPDX-License-Identifier: GPL-2.0
#include "port.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/if_bonding.h>
#include <linux/if_tun.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <linux/veth.h>
#include <sys/ioctl.h>

#include "ethtool.h"
#include "file.h"
#include "tool.h"

static struct nlmsghdr *link_request(int type, int flags, int ifindex)
{
	struct nlmsghdr *request;
	struct ifinfomsg *info;

	request = nl_request(type, flags, sizeof(*info));
	info = mnl_nlmsg_get_payload(request);
	info->ifi_index = ifindex;
	return request;
}

static int try_change(struct nlmsghdr *request)
{
	return nl_talk(NETLINK_ROUTE, request, NULL, NULL);
}

static void check_change(int err, const struct port *port, const char *what)
{
	if (err)
		fail("%s: %s: %s. %s", port->name, what, strerror(-err),
		     nl_extack());
}

void port_open(struct port *port, const char *name)
{
	char path[PATH_MAX], device[PATH_MAX] = "";

	snprintf(path, sizeof(path), "/sys/class/net/%s/device", name);
	*port = (struct port){ .ifindex = if_nametoindex(name) };
	if (!port->ifindex)
		fail("there is no interface named \"%s\"", name);
	snprintf(port->name, sizeof(port->name), "%s", name);
	if (readlink(path, device, sizeof(device) - 1) > 0)
		snprintf(port->pci, sizeof(port->pci), "%s", basename(device));
}

static int parse_link(const struct nlmsghdr *message, void *arg)
{
	const struct nlattr *attrs[IFLA_MAX + 1], *xdp[IFLA_XDP_MAX + 1];
	const struct ifinfomsg *info = mnl_nlmsg_get_payload(message);
	struct link_state *state = arg;
	size_t len;

	nl_index_message(message, sizeof(*info), attrs, ARRAY_SIZE(attrs));
	state->flags = info->ifi_flags;
	state->mtu = nl_uint(attrs[IFLA_MTU]);
	state->carrier = nl_uint(attrs[IFLA_CARRIER]);
	state->carrier_changes = nl_uint(attrs[IFLA_CARRIER_CHANGES]);
	memcpy(state->mac, mnl_attr_get_payload(attrs[IFLA_ADDRESS]), ETH_ALEN);

	len = mnl_attr_get_payload_len(attrs[IFLA_STATS64]);
	memcpy(&state->stats, mnl_attr_get_payload(attrs[IFLA_STATS64]),
	       len < sizeof(state->stats) ? len : sizeof(state->stats));

	nl_index(mnl_attr_get_payload(attrs[IFLA_XDP]),
		 mnl_attr_get_payload_len(attrs[IFLA_XDP]), xdp,
		 ARRAY_SIZE(xdp));
	if (xdp[IFLA_XDP_PROG_ID])
		state->xdp_prog_id = nl_uint(xdp[IFLA_XDP_PROG_ID]);
	return MNL_CB_OK;
}

struct link_state port_state(const struct port *port)
{
	struct nlmsghdr *request = link_request(RTM_GETLINK, 0, port->ifindex);
	struct link_state state = {};

	check_change(nl_talk(NETLINK_ROUTE, request, parse_link, &state), port,
		     "read the link");
	return state;
}

bool port_is_running(const struct port *port)
{
	struct link_state state = port_state(port);

	return state.carrier && (state.flags & IFF_RUNNING);
}

void port_set_flag(const struct port *port, unsigned int iff_flag, bool on)
{
	struct nlmsghdr *request = link_request(RTM_SETLINK, 0, port->ifindex);
	struct ifinfomsg *info = mnl_nlmsg_get_payload(request);

	info->ifi_change = iff_flag;
	info->ifi_flags = on ? iff_flag : 0;
	check_change(try_change(request), port, "change a link flag");
}

void port_set_up(const struct port *port, bool up)
{
	port_set_flag(port, IFF_UP, up);
}

int port_try_mtu(const struct port *port, unsigned int mtu)
{
	struct nlmsghdr *request = link_request(RTM_SETLINK, 0, port->ifindex);

	mnl_attr_put_u32(request, IFLA_MTU, mtu);
	return try_change(request);
}

void port_set_mtu(const struct port *port, unsigned int mtu)
{
	check_change(port_try_mtu(port, mtu), port, "set the MTU");
}

void port_defer_polls(const struct port *port, long ns, unsigned int polls)
{
	file_override(ns, "/sys/class/net/%s/gro_flush_timeout", port->name);
	file_override(polls, "/sys/class/net/%s/napi_defer_hard_irqs",
		      port->name);
}

/* Undoing a second override would put the first in force for a moment, and a
 * poll in that moment would leave its interrupt off.
 */
void port_resume_polls(const struct port *port)
{
	must_succeed(file_try_write("0", "/sys/class/net/%s/gro_flush_timeout",
				    port->name), "stop deferring polls");
	moderation_set(port, 0);
}

void port_rename(struct port *port, const char *name)
{
	struct nlmsghdr *request = link_request(RTM_SETLINK, 0, port->ifindex);

	mnl_attr_put_strz(request, IFLA_IFNAME, name);
	check_change(try_change(request), port, "rename");
	snprintf(port->name, sizeof(port->name), "%s", name);
}

int port_try_xdp(const struct port *port, int prog_fd)
{
	struct nlmsghdr *request = link_request(RTM_SETLINK, 0, port->ifindex);
	struct nlattr *xdp = mnl_attr_nest_start(request, IFLA_XDP);

	mnl_attr_put_u32(request, IFLA_XDP_FD, prog_fd);
	mnl_attr_put_u32(request, IFLA_XDP_FLAGS, XDP_FLAGS_DRV_MODE);
	mnl_attr_nest_end(request, xdp);
	return try_change(request);
}

struct address {
	int ifindex;
	in_addr_t ip;
};

static int try_address(int type, int flags, const struct address *address)
{
	struct nlmsghdr *request;
	struct ifaddrmsg *header;

	request = nl_request(type, flags, sizeof(*header));
	header = mnl_nlmsg_get_payload(request);
	header->ifa_family = AF_INET;
	header->ifa_prefixlen = 24;
	header->ifa_index = address->ifindex;
	mnl_attr_put_u32(request, IFA_LOCAL, address->ip);
	return try_change(request);
}

/* The address is already gone if its port was deleted or moved. */
static void remove_address(void *address)
{
	try_address(RTM_DELADDR, 0, address);
}

void port_add_address(const struct port *port, const char *ip)
{
	struct address *address = case_alloc(sizeof(*address));

	*address = (struct address){ port->ifindex, inet_addr(ip) };
	check_change(try_address(RTM_NEWADDR, NLM_F_CREATE | NLM_F_REPLACE,
				 address), port, "add an address");
	defer(remove_address, address);
}

int port_try_traffic_classes(const struct port *port, unsigned int count)
{
	struct tc_mqprio_qopt options = { .num_tc = count, .hw = 1 };
	struct nlmsghdr *request;
	struct tcmsg *header;

	request = nl_request(count ? RTM_NEWQDISC : RTM_DELQDISC,
			     count ? NLM_F_CREATE | NLM_F_EXCL : 0,
			     sizeof(*header));
	header = mnl_nlmsg_get_payload(request);
	header->tcm_ifindex = port->ifindex;
	header->tcm_parent = TC_H_ROOT;
	if (count) {
		mnl_attr_put_strz(request, TCA_KIND, "mqprio");
		mnl_attr_put(request, TCA_OPTIONS, sizeof(options), &options);
	}
	return try_change(request);
}

/* A request for a new device, open at the options of its kind. */
struct new_link {
	struct nlmsghdr *request;
	struct nlattr *info, *options;
	const char *kind;
	char name[IFNAMSIZ];
};

static void new_link_begin(struct new_link *link, const char *kind,
			   const struct port *lower)
{
	static unsigned int serial;

	link->kind = kind;
	snprintf(link->name, sizeof(link->name), "kst%u", serial++);
	link->request = link_request(RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL, 0);
	mnl_attr_put_strz(link->request, IFLA_IFNAME, link->name);
	if (lower)
		mnl_attr_put_u32(link->request, IFLA_LINK, lower->ifindex);
	link->info = mnl_attr_nest_start(link->request, IFLA_LINKINFO);
	mnl_attr_put_strz(link->request, IFLA_INFO_KIND, kind);
	link->options = mnl_attr_nest_start(link->request, IFLA_INFO_DATA);
}

/* A device goes with its lower device or its other end, so it may be gone. */
static void delete_link(void *arg)
{
	const struct port *port = arg;

	try_change(link_request(RTM_DELLINK, 0, port->ifindex));
}

static struct port *adopt_link(const char *name)
{
	struct port *port = case_alloc(sizeof(*port));

	port_open(port, name);
	defer(delete_link, port);
	/* Router solicitations would show in the counters under test. */
	file_try_write("1", "/proc/sys/net/ipv6/conf/%s/disable_ipv6", name);
	port_set_up(port, true);
	return port;
}

static struct port *new_link_finish(struct new_link *link)
{
	int err;

	mnl_attr_nest_end(link->request, link->options);
	mnl_attr_nest_end(link->request, link->info);
	err = try_change(link->request);
	if (err == -EOPNOTSUPP)
		skip("the kernel has no %s", link->kind);
	must_succeed(err, "create a %s (%s)", link->kind, nl_extack());
	return adopt_link(link->name);
}

struct port *veth_create(struct port **other_end, unsigned int mtu)
{
	char other_name[IFNAMSIZ];
	struct new_link link;
	struct nlattr *nest;
	struct port *port;

	new_link_begin(&link, "veth", NULL);
	snprintf(other_name, sizeof(other_name), "%.14sp", link.name);
	nest = mnl_attr_nest_start(link.request, VETH_INFO_PEER);
	mnl_nlmsg_put_extra_header(link.request, sizeof(struct ifinfomsg));
	mnl_attr_put_strz(link.request, IFLA_IFNAME, other_name);
	mnl_attr_nest_end(link.request, nest);

	port = new_link_finish(&link);
	*other_end = adopt_link(other_name);
	port_set_mtu(port, mtu);
	port_set_mtu(*other_end, mtu);
	return port;
}

struct port *vlan_create(const struct port *lower, unsigned int id)
{
	struct new_link link;

	new_link_begin(&link, "vlan", lower);
	mnl_attr_put_u16(link.request, IFLA_VLAN_ID, id);
	return new_link_finish(&link);
}

struct port *macvlan_create(const struct port *lower)
{
	struct new_link link;

	new_link_begin(&link, "macvlan", lower);
	mnl_attr_put_u32(link.request, IFLA_MACVLAN_MODE, MACVLAN_MODE_BRIDGE);
	return new_link_finish(&link);
}

struct port *bond_create(unsigned int mtu)
{
	struct new_link link;
	struct port *bond;

	new_link_begin(&link, "bond", NULL);
	mnl_attr_put_u8(link.request, IFLA_BOND_MODE, BOND_MODE_XOR);
	mnl_attr_put_u8(link.request, IFLA_BOND_XMIT_HASH_POLICY,
			BOND_XMIT_POLICY_LAYER23);
	bond = new_link_finish(&link);
	port_set_mtu(bond, mtu);
	return bond;
}

void bond_enslave(const struct port *bond, const struct port *member)
{
	struct nlmsghdr *request;

	port_set_up(member, false);
	request = link_request(RTM_SETLINK, 0, member->ifindex);
	mnl_attr_put_u32(request, IFLA_MASTER, bond->ifindex);
	check_change(try_change(request), member, "join a bond");
}

struct port *tap_create(unsigned int queue)
{
	static const char * const modprobe[] = { "modprobe", "tun", NULL };
	struct ifreq request = {
		.ifr_name = "ksttap%d", .ifr_flags = IFF_TAP | IFF_NO_PI,
	};
	struct nlmsghdr *change;
	struct port *port;
	int fd;

	/* Without udev there is no node whose opening would load the module. */
	if (access("/dev/net/tun", F_OK))
		tool_succeeds(modprobe);
	fd = open("/dev/net/tun", O_RDWR | O_CLOEXEC);
	if (fd < 0 && (errno == ENOENT || errno == ENODEV))
		skip("the kernel has no tun");
	case_fd(must(fd, "open /dev/net/tun"));
	must(ioctl(fd, TUNSETIFF, &request), "create a tap");
	port = adopt_link(request.ifr_name);

	change = link_request(RTM_SETLINK, 0, port->ifindex);
	mnl_attr_put_u32(change, IFLA_TXQLEN, queue);
	check_change(try_change(change), port, "set the queue's length");
	return port;
}
