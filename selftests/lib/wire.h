/* SPDX-License-Identifier: GPL-2.0 */
/* Test frames, and the things that send and receive them. */
#ifndef SELFTESTS_WIRE_H
#define SELFTESTS_WIRE_H

#include <sys/uio.h>

#include "port.h"

#define FRAME_MIN	60
#define FRAME_MAX	10240
/* The addresses and ports that RSS hashes */
#define FRAME_TUPLE	26

/*
 * Build a UDP frame to nobody's address, with the numbered payload that the
 * model's sink checks. Frames of one @flow reach the same queue.
 */
void frame_build(void *frame, unsigned int len, __u16 stream, __u32 number,
		 unsigned int flow);
/* Make the change that an action with "edit" makes. */
void frame_edit(void *frame, unsigned int len);
/* Put a VLAN tag into a frame of @len bytes, which grows by four. */
void frame_tag(void *frame, unsigned int len, __u16 tci);
/* Fail, naming the first difference, unless the frames are equal. */
void frame_compare(const void *got, unsigned int got_len, const void *want,
		   unsigned int want_len);

/* A raw socket, an AF_XDP socket or a BPF test run. Neither call may fail(). */
struct endpoint {
	/* Returns how many frames it took, from the first on. */
	unsigned int (*send)(struct endpoint *self, const struct iovec *frames,
			     unsigned int count);
	/* Fills up to FRAME_MAX bytes. Returns the length, or 0 on timeout. */
	unsigned int (*receive)(struct endpoint *self, void *frame,
				unsigned int timeout_ms);
	unsigned int copies;	/* that leave of each frame sent */
	int fd;
	int vlan_tci;		/* stripped from the last frame, or -1 */
};

/*
 * Raw sockets, open until the case ends or undo_now(). The sender bypasses the
 * qdisc. The listener sees what reaches the stack, except multicast frames.
 */
struct endpoint *wire_sender(const struct port *port);
struct endpoint *wire_listener(const struct port *port);
struct endpoint *wire_listener_with_multicast(const struct port *port);
/* Sees the test frames that reach the stack by any interface. */
struct endpoint *wire_listener_anywhere(void);

void send_frame(struct endpoint *from, const void *frame, unsigned int len);
unsigned int receive_frame(struct endpoint *at, void *frame);
/* The next frame to arrive must be this one. */
void expect_frame(struct endpoint *at, const void *want, unsigned int len);

/* Have the socket's system calls poll its queue, in place of interrupts. */
void socket_busy_poll(int fd, int budget);

/* Wait until the link is up and a frame has crossed from @from to @to. */
void wire_probe(const struct port *from, const struct port *to);

#endif
