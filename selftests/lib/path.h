/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ways by which a frame can reach an XDP Tx ring of $NETIF. Each ends with
 * the frame crossing the cable, to be checked at $PEER.
 */
#ifndef SELFTESTS_PATH_H
#define SELFTESTS_PATH_H

#include "env.h"

enum path_kind {
	PATH_XDP_TX,
	PATH_SAME_PORT,		/* redirected to the port it came in by */
	PATH_CPUMAP_OWN,	/* the same, but lent to a cpumap on its way */
	PATH_OTHER_PORT,	/* received by $PEER */
	PATH_CPUMAP_OTHER,
	PATH_VETH,
	PATH_TEST_RUN,
	PATH_KINDS,
	/* Not transmitted at all: from $PEER to $NETIF's stack */
	PATH_PASS = PATH_KINDS,
	/*
	 * Both ports receive, and take turns to pass a frame, send it back and
	 * redirect it to the other. Every frame ends in the stack of one.
	 */
	PATH_BIDIR,
};

struct path {
	enum path_kind kind;
	const struct port *ingress;	/* NULL for a test run */
	struct prog *prog;
	struct stream *stream;
};

const char *path_name(enum path_kind kind);

/* Set up after ENV(), at its MTU, until the case ends. */
struct path *path_open(enum path_kind kind);

/* Have all frames polled on @cpu, and so sent through one ring. */
void path_pin(struct path *path, unsigned int cpu);

/* Let frames gather at the ingress, so that they are handled in bulks. */
void path_gather(struct path *path);

/* Skip the case if this kernel cannot take multi-buffer frames along @kind. */
void path_needs_frags(enum path_kind kind);
/* The longest frame that the ingress holds in one buffer. */
unsigned int path_buffer(const struct path *path);

/* Send @count frames, and wait until the program has seen them. */
void path_offer(struct path *path, unsigned int count);

/*
 * Give each verdict in turn, an invalid one too, to @rounds frames that $NETIF
 * receives. Each must be counted, and arrive if its verdict says so.
 */
void path_mix_verdicts(struct path *path, unsigned int rounds);

/*
 * With the model: end what $NETIF sends in the checking sink, and have the
 * source feed the ingress until the program has seen all its frames.
 */
void path_into_sink(struct path *path);
void path_flood(struct path *path, struct model_source source);

/*
 * Wait until each of @offered frames is counted as sent, refused or purged,
 * and check that the sink has seen those that were sent, intact.
 */
void path_check_sink(const struct counters *before, __u64 offered);

#endif
