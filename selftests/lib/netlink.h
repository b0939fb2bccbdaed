/* SPDX-License-Identifier: GPL-2.0 */
/* One netlink request at a time, with the kernel's reason for a refusal. */
#ifndef SELFTESTS_NETLINK_H
#define SELFTESTS_NETLINK_H

#include <libmnl/libmnl.h>

#include "ktap.h"

/* Start a request in a static buffer, with a zeroed family header. */
struct nlmsghdr *nl_request(int type, int flags, size_t header_size);

/*
 * Send @request in the caller's network namespace and give each answer to
 * @each, which may be NULL. Returns 0 or a negative errno.
 */
int nl_talk(int protocol, struct nlmsghdr *request, mnl_cb_t each, void *arg);

/* The extack text of the last request; empty if there was none. */
const char *nl_extack(void);

/* Index the attributes below @count by type; absent ones are NULL. */
void nl_index(const void *payload, size_t len, const struct nlattr **table,
	      unsigned int count);
void nl_index_message(const struct nlmsghdr *message, size_t header_size,
		      const struct nlattr **table, unsigned int count);

/* The value of an integer attribute of 1, 4 or 8 bytes. */
__u64 nl_uint(const struct nlattr *attr);

#endif
