/* SPDX-License-Identifier: GPL-2.0 */
/* The globals of action.bpf.c: what to do with a frame, and what it saw. */
#ifndef SELFTESTS_ACTION_H
#define SELFTESTS_ACTION_H

#include <linux/types.h>

/* Frames of this type, which test the cable, pass whatever the action. */
#define ETH_P_PROBE	0x88b5

/* An edit sets the source address's last byte and inverts the frame's. */
#define EDIT_OFFSET	11
#define EDIT_MARK	0xed

#define SEEN_QUEUES	64

enum action_target {
	TARGET_IFINDEX,		/* the interface @key, without a map */
	TARGET_DEVMAP,		/* entry @key */
	TARGET_BROADCAST,	/* every entry of the devmap */
	TARGET_CPUMAP,		/* CPU @key, and from there @cpumap_egress */
	TARGET_SOCKET,		/* the Rx queue's AF_XDP socket, else pass */
};

struct action {
	__u32 verdict;
	__u32 rotate;		/* take turns among so many, from @verdict up */
	__u32 pass_one_in;	/* but pass the first of every so many */
	__u32 target;		/* for XDP_REDIRECT */
	__u32 key;
	__u32 cpumap_egress;	/* an interface index; 0 passes */

	/* Done in this order. The Ethernet header moves with the head. */
	__s32 head;		/* for bpf_xdp_adjust_head() */
	__s32 tail;		/* for bpf_xdp_adjust_tail() */
	__u32 meta;		/* if not 0, put in front as metadata */
	__u32 edit;		/* edit frames, and pass those already edited */

	/* Of the frames that the action was applied to, as they arrived */
	__u64 seen;
	__u64 bytes;
	__u64 fragmented;
	__u64 helper_failed;	/* and so dropped */
	__u64 queue_seen[SEEN_QUEUES];
};

#endif
