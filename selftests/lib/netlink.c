// SPDX-License-Identifier: GPL-2.0
#include "netlink.h"

static char extack[256];

struct nlmsghdr *nl_request(int type, int flags, size_t header_size)
{
	static long buffer[256];
	struct nlmsghdr *request;

	memset(buffer, 0, sizeof(buffer));
	request = mnl_nlmsg_put_header(buffer);
	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	mnl_nlmsg_put_extra_header(request, header_size);
	return request;
}

void nl_index(const void *payload, size_t len, const struct nlattr **table,
	      unsigned int count)
{
	const struct nlattr *attr;

	memset(table, 0, count * sizeof(*table));
	mnl_attr_for_each_payload(payload, len)
		if (mnl_attr_get_type(attr) < count)
			table[mnl_attr_get_type(attr)] = attr;
}

void nl_index_message(const struct nlmsghdr *message, size_t header_size,
		      const struct nlattr **table, unsigned int count)
{
	nl_index(mnl_nlmsg_get_payload_offset(message, header_size),
		 mnl_nlmsg_get_payload_len(message) - MNL_ALIGN(header_size),
		 table, count);
}

__u64 nl_uint(const struct nlattr *attr)
{
	switch (mnl_attr_get_payload_len(attr)) {
	case sizeof(__u8):
		return mnl_attr_get_u8(attr);
	case sizeof(__u32):
		return mnl_attr_get_u32(attr);
	default:
		return mnl_attr_get_u64(attr);
	}
}

/* An acknowledgment and the end of a dump both start with an error code. */
static int read_verdict(const struct nlmsghdr *message)
{
	const struct nlattr *attrs[NLMSGERR_ATTR_MSG + 1];
	bool done = message->nlmsg_type == NLMSG_DONE;

	if (message->nlmsg_flags & NLM_F_ACK_TLVS) {
		nl_index_message(message,
				 done ? sizeof(int) : sizeof(struct nlmsgerr),
				 attrs, ARRAY_SIZE(attrs));
		if (attrs[NLMSGERR_ATTR_MSG])
			snprintf(extack, sizeof(extack), "%s",
				 mnl_attr_get_str(attrs[NLMSGERR_ATTR_MSG]));
	}
	return *(int *)mnl_nlmsg_get_payload(message);
}

static int read_answers(struct mnl_socket *sock, mnl_cb_t each, void *arg)
{
	static long buffer[4096];

	for (;;) {
		int len = mnl_socket_recvfrom(sock, buffer, sizeof(buffer));
		const struct nlmsghdr *message = (void *)buffer;

		if (len < 0)
			return -errno;
		for (; mnl_nlmsg_ok(message, len);
		     message = mnl_nlmsg_next(message, &len)) {
			if (message->nlmsg_type == NLMSG_ERROR ||
			    message->nlmsg_type == NLMSG_DONE)
				return read_verdict(message);
			if (each)
				each(message, arg);
		}
	}
}

int nl_talk(int protocol, struct nlmsghdr *request, mnl_cb_t each, void *arg)
{
	struct mnl_socket *sock = mnl_socket_open2(protocol, SOCK_CLOEXEC);
	int on = 1, err;

	extack[0] = '\0';
	if (!sock)
		return -errno;
	if (mnl_socket_setsockopt(sock, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(sock, NETLINK_CAP_ACK, &on, sizeof(on)) ||
	    mnl_socket_sendto(sock, request, request->nlmsg_len) < 0)
		err = -errno;
	else
		err = read_answers(sock, each, arg);
	mnl_socket_close(sock);
	return err;
}

const char *nl_extack(void)
{
	return extack;
}
