/* SPDX-License-Identifier: GPL-2.0 */
/* The globals of steer.bpf.c, and what it writes into a frame. */
#ifndef REDIRECT_STEER_H
#define REDIRECT_STEER_H

#include <linux/types.h>

#define TURNS		96
#define MAP_KEYS	12
#define GROUP_KEYS	3
#define FILTERS		2

/* Interface indexes change with the driver, so devices go by these numbers. */
enum device {
	NO_DEVICE,
	IN,		/* $NETIF, where frames arrive */
	OUT,		/* $PEER */
	VETH,
	BOND,
	LOOPBACK,	/* takes no XDP frames */
	DEVICES
};

/* The groups are small maps for broadcasts. */
enum map { ARRAY, HASH, GROUP, HASH_GROUP, MAPS };

enum way {
	BY_VERDICT,	/* @key, without a call that names a target */
	BY_IFINDEX,	/* to the device @key */
	ASIDE,		/* the same, for a frame that is not under test */
	BY_MAP,
};

/* Done in this order. The Ethernet header moves with the head. */
struct edit {
	__s32 head;
	__s32 tail;
	__s32 meta;
};

/* What happens to a frame, chosen by its number */
struct turn {
	__u32 way;
	__u32 map;
	__u32 key;
	__u32 flags;
	struct edit edit;
	/* If it meets an egress program */
	__u32 egress_verdict;
	struct edit egress_edit;
};

#define LABEL_MARK	0x1a
/* Any other frame's lane is its verdict. */
#define ASIDE_LANE	0x80

/* Takes the place of the Ethernet header. A labelled frame always passes. */
struct __attribute__((__packed__)) label {
	__u8 local;		/* 2, as in a unicast address */
	__u8 lane;		/* frames of one lane keep their order */
	/* Each egress program that runs adds to this, and fills in the rest. */
	__u8 filters;
	__u8 devices;		/* ingress * DEVICES + egress */
	__u8 queue;
	__u8 meta;
	__u8 source_local;
	__u8 mark;
	__be32 number;
	__be16 protocol;
};

struct steer {
	struct turn turn[TURNS];
	__u32 ifindex[DEVICES];
	__u32 number_offset;

	__u64 seen;
	__u64 filtered[FILTERS];
};

#endif
