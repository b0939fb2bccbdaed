/* SPDX-License-Identifier: GPL-2.0 */
/* The work on a frame, which the XDP programs and the DPDK loop share. */
#ifndef TIME_WORK_H
#define TIME_WORK_H

#include <linux/types.h>

/* Ethernet and IPv4. The constants below are for a little-endian CPU. */
struct headers {
	__u16 destination[3], source[3], ethertype;
	__u8 version, tos;
	__u16 length, id, fragment;
	__u8 ttl, protocol;
	__u16 checksum, addresses[4];
};

static __always_inline bool work_parse(const struct headers *h, const void *end)
{
	return (const void *)(h + 1) <= end && h->ethertype == 0x0008 &&
	       h->ttl > 1;
}

/* Swaps the MAC addresses and lowers the TTL. */
static __always_inline void work_rewrite(struct headers *h)
{
	__u32 sum = h->checksum + 1;
	__u16 was[3];

	__builtin_memcpy(was, h->destination, sizeof(was));
	__builtin_memcpy(h->destination, h->source, sizeof(was));
	__builtin_memcpy(h->source, was, sizeof(was));
	h->checksum = sum + (sum >= 0xffff);
	h->ttl--;
}

/* The mixed case sends these frames, and drops the others. */
static __always_inline bool work_chosen(const struct headers *h)
{
	return h->id & 1;
}

#endif
