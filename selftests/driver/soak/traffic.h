/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Endless traffic into both ports, which scatter.bpf.c spreads over every path.
 * What a port sends ends in the model's sink. Ports go by number: 0 is $NETIF.
 */
#ifndef SOAK_TRAFFIC_H
#define SOAK_TRAFFIC_H

#include "pacer.h"
#include "lib/env.h"
#include "lib/xsk.h"
#include "counts.h"

#define ALL_WAYS	(BIT(WAYS) - 1)
/* On these, frames stay in the driver. */
#define ROUTER_WAYS	(BIT(WAY_DROP) | BIT(WAY_TX) | BIT(WAY_SAME_PORT) | \
			 BIT(WAY_OTHER_PORT))

enum program { NO_PROGRAM, PLAIN_PROGRAM, FRAGS_PROGRAM, PROGRAMS };

struct side {
	struct port *port;
	int model;
	struct model_source source;
	enum program program;
	struct xsk *socket;
	struct endpoint *sender;
};

struct traffic {
	struct side side[PORTS];
	struct scatter *scatter;
	const struct port *veth_end;	/* the one that receives */
	__u64 sent;			/* by the guest's own sockets */
	__u64 abandoned;		/* in a closed socket or a lost port */
};

extern struct traffic traffic;

/* Declares "side" for the statement that follows. */
#define for_each_side() \
	for (struct side *side = traffic.side; side < traffic.side + PORTS; \
	     side++)

/* Set up after ENV(), until the case ends. The sources are not yet running. */
void traffic_open(void);
/* Spread frames over the ways whose bits are in @ways. */
void traffic_ways(unsigned int ways, unsigned int run_shift);
/* Start or restart the side's source, as its settings now are. */
void traffic_start(struct side *side);
/* Interrupt it with enough frames for several laps of one queue. */
void traffic_flood(struct side *side, unsigned int ways);
/* Count the frames that a redirect's target refuses. None then goes in bulk. */
void traffic_trace_redirects(bool on);

int traffic_program_fd(enum program program);
int traffic_try_attach(struct side *side, enum program program);
/* The side's port is a new device: down, without a program. */
void traffic_rebound(struct side *side);

int traffic_try_socket(struct side *side, struct xsk_options options);
void traffic_close_socket(struct side *side);
/* Frames that the side's AF_XDP socket has yet to get back. It is kicked. */
unsigned int traffic_socket_backlog(struct side *side);

/* Offer up to 32 frames to @from, which may refuse them. */
void traffic_send(struct endpoint *from, unsigned int count, unsigned int len);
/* Read and check what waits in the sockets, where it holds the ports' pages. */
void traffic_drain(void);

#endif
