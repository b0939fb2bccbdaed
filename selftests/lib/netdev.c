// SPDX-License-Identifier: GPL-2.0
#include "netdev.h"

#include <linux/genetlink.h>

struct dump {
	struct netdev_rows *rows;
	int ifindex_attr;
	int ifindex;
};

static struct nlmsghdr *genl_request(int family, int cmd, int flags)
{
	struct nlmsghdr *request = nl_request(family, flags, GENL_HDRLEN);
	struct genlmsghdr *header = mnl_nlmsg_get_payload(request);

	header->cmd = cmd;
	header->version = 1;
	return request;
}

static int parse_family(const struct nlmsghdr *message, void *id)
{
	const struct nlattr *attrs[CTRL_ATTR_FAMILY_ID + 1];

	nl_index_message(message, GENL_HDRLEN, attrs, ARRAY_SIZE(attrs));
	*(int *)id = mnl_attr_get_u16(attrs[CTRL_ATTR_FAMILY_ID]);
	return MNL_CB_OK;
}

/* Returns 0 if there is no such family. Asked once: a miss runs modprobe. */
static int family_id(void)
{
	static int id = -1;
	struct nlmsghdr *request;
	int err;

	if (id >= 0)
		return id;
	request = genl_request(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, NETDEV_FAMILY_NAME);
	err = nl_talk(NETLINK_GENERIC, request, parse_family, &id);
	if (err == -ENOENT)
		id = 0;
	else
		must_succeed(err, "look up the netdev family");
	return id;
}

bool netdev_family_exists(void)
{
	return family_id();
}

static int parse_row(const struct nlmsghdr *message, void *arg)
{
	const struct nlattr *attrs[NETDEV_ATTRS];
	struct netdev_row row = {};
	struct dump *dump = arg;

	nl_index_message(message, GENL_HDRLEN, attrs, NETDEV_ATTRS);
	for (int i = 0; i < NETDEV_ATTRS; i++) {
		row.has[i] = attrs[i];
		if (attrs[i] && mnl_attr_get_payload_len(attrs[i]))
			row.value[i] = nl_uint(attrs[i]);
	}
	if (row.value[dump->ifindex_attr] == dump->ifindex &&
	    dump->rows->count < ARRAY_SIZE(dump->rows->row))
		dump->rows->row[dump->rows->count++] = row;
	return MNL_CB_OK;
}

/*
 * @scope is for NETDEV_CMD_QSTATS_GET, and 0 otherwise.
 * Returns NULL if the kernel lacks the command.
 */
static struct netdev_rows *try_dump(const struct port *port, int cmd,
				    int ifindex_attr, int scope)
{
	struct dump dump = { NULL, ifindex_attr, port->ifindex };
	struct nlmsghdr *request;
	int err;

	if (!netdev_family_exists())
		return NULL;
	dump.rows = case_alloc(sizeof(*dump.rows));
	request = genl_request(family_id(), cmd, NLM_F_DUMP);
	if (scope)
		mnl_attr_put_u32(request, NETDEV_A_QSTATS_SCOPE, scope);
	err = nl_talk(NETLINK_GENERIC, request, parse_row, &dump);
	if (err == -EOPNOTSUPP)
		return NULL;
	must_succeed(err, "netdev netlink command %d", cmd);
	return dump.rows;
}

static struct netdev_rows *dump_rows(const struct port *port, int cmd,
				     int ifindex_attr, int scope)
{
	struct netdev_rows *rows = try_dump(port, cmd, ifindex_attr, scope);

	if (!rows)
		skip("the kernel lacks netdev netlink command %d", cmd);
	return rows;
}

bool netdev_has_qstats(const struct port *port)
{
	struct netdev_rows *rows = try_dump(port, NETDEV_CMD_QSTATS_GET,
					    NETDEV_A_QSTATS_IFINDEX, 0);
	bool has = rows && rows->count;

	undo_now(rows);
	return has;
}

static struct netdev_row only_row(struct netdev_rows *rows, const char *what)
{
	struct netdev_row row = rows->row[0];

	if (rows->count != 1)
		fail("netlink has %u rows of %s for the port", rows->count,
		     what);
	undo_now(rows);
	return row;
}

struct netdev_row netdev_device(const struct port *port)
{
	return only_row(dump_rows(port, NETDEV_CMD_DEV_GET,
				  NETDEV_A_DEV_IFINDEX, 0), "features");
}

__u64 netdev_xdp_features(const struct port *port)
{
	return netdev_device(port).value[NETDEV_A_DEV_XDP_FEATURES];
}

struct netdev_row netdev_qstats(const struct port *port)
{
	return only_row(dump_rows(port, NETDEV_CMD_QSTATS_GET,
				  NETDEV_A_QSTATS_IFINDEX, 0), "qstats");
}

struct netdev_rows *netdev_queue_qstats(const struct port *port)
{
	return dump_rows(port, NETDEV_CMD_QSTATS_GET, NETDEV_A_QSTATS_IFINDEX,
			 NETDEV_QSTATS_SCOPE_QUEUE);
}

struct netdev_rows *netdev_queues(const struct port *port)
{
	return dump_rows(port, NETDEV_CMD_QUEUE_GET, NETDEV_A_QUEUE_IFINDEX, 0);
}

struct netdev_rows *netdev_napis(const struct port *port)
{
	return dump_rows(port, NETDEV_CMD_NAPI_GET, NETDEV_A_NAPI_IFINDEX, 0);
}

struct netdev_rows *netdev_page_pools(const struct port *port)
{
	return dump_rows(port, NETDEV_CMD_PAGE_POOL_GET,
			 NETDEV_A_PAGE_POOL_IFINDEX, 0);
}
