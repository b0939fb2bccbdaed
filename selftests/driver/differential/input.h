/* SPDX-License-Identifier: GPL-2.0 */
/* The inputs that both drivers get. Each follows from the seed alone. */
#ifndef DIFFERENTIAL_INPUT_H
#define DIFFERENTIAL_INPUT_H

#include "lib/env.h"

#define TAG_LEN		4
/* IPv4, UDP, VXLAN and the inner Ethernet header */
#define TUNNEL_LEN	50
/* Of the devices that $NETIF redirects to */
#define TARGET_MTU	3000

/* Settings that take a restart, and so hold for a round of inputs */
struct layout {
	unsigned int mtu, ring;
	bool program, peer_program, legacy_rx;
	bool no_page_pool, no_xdp_rings, whole_pages;	/* ours only */
};

/* Settings that change on a running port */
struct tuning {
	bool rxvlan, rx_checksum, gro;
	/* Ours only */
	unsigned int flags_off;		/* a bit for each of bulk_flags[] */
	unsigned int rx_copybreak, tx_copybreak;
};

enum input_kind {
	INPUT_RESTART,		/* bring the ports up with the layout */
	INPUT_FRAME,		/* one frame */
	INPUT_SOCKET,		/* overfill a socket of the default size */
	INPUT_BACKLOG,		/* leave many datagrams in a large socket */
	INPUT_FLOOD,		/* have the program drop laps of frames */
	INPUT_REST,		/* nothing, at the end of a round */
	INPUT_STEP,		/* of a walk, which is no part of a round */
};

/* What an operator or an application does to $NETIF, with a value */
enum operation {
	SET_CHANNELS, SET_RINGS, SET_MTU, SET_PAUSE, SET_RX_USECS,
	SET_RXVLAN, SET_NTUPLE, SET_RX_ALL, SET_LRO, SET_UP, SET_PROGRAM,
	BIND_SOCKET,	/* an enum socket_kind, in place of the last one */
	TRY_RULE,	/* an enum rule_kind, beside a first rule */
	SEND_BURST,	/* so many frames at once, to the socket if it can be */
	AWAIT_WATCHDOG,	/* stay idle until the driver's timer has run */
	OPERATIONS
};

/* Zero-copy unless named otherwise, and on the last queue */
enum socket_kind {
	SOCKET_NONE, SOCKET_AMPLE, SOCKET_FEW_CHUNKS, SOCKET_NO_WAKEUP,
	SOCKET_COPY, SOCKET_NO_SUCH_QUEUE,
	SOCKET_SHORT_CHUNKS,	/* closed at once, if the driver takes it */
};

enum rule_kind {
	RULE_SAME_SHAPE, RULE_OTHER_SHAPE, RULE_ETHERTYPE, RULE_IPV6,
	RULE_NO_SUCH_QUEUE, RULE_NO_SUCH_LOCATION, RULE_KINDS
};

struct step {
	enum operation operation;
	int value;
};

enum destination {
	TO_STACK, TO_DROP, TO_ABORTED, TO_INVALID, TO_XDP_TX,
	TO_SAME_PORT, TO_OTHER_PORT, TO_VETH, TO_CPUMAP, TO_XSK, TO_NO_TARGET,
	DESTINATIONS
};

enum protocol { PROTO_UDP, PROTO_TCP, PROTO_TUNNEL, PROTO_NOT_IP };
enum tags { TAGS_NONE, TAGS_PRIORITY, TAGS_VLAN, TAGS_TWO };
enum checksum { CSUM_GOOD, CSUM_BAD, CSUM_ABSENT, CSUM_BAD_IP };

struct input {
	unsigned int round, number;
	enum input_kind kind;
	struct layout layout;
	struct tuning tuning;
	struct step step;

	unsigned int len;		/* on the wire, without tags */
	enum protocol protocol;
	enum tags tags;
	enum checksum checksum, inner_checksum;
	unsigned int flows;		/* of which a backlog takes one */

	/* What the program does, if there is one */
	int head, tail;
	unsigned int meta_len;
	enum destination destination;
	bool devmap;			/* else bpf_redirect() */
};

/* How many inputs a round with @frames random frames has, at most */
unsigned int round_size(unsigned int frames);
/* Fill in the inputs of @round, and return their number. */
unsigned int round_draw(struct input *inputs, unsigned int seed,
			unsigned int round, unsigned int frames);

/* The same for the walk: fixed steps, and then @steps random ones */
unsigned int walk_size(unsigned int steps);
unsigned int walk_draw(struct input *inputs, unsigned int seed,
		       unsigned int steps);

void input_show(const struct input *input);

#endif
