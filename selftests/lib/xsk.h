/* SPDX-License-Identifier: GPL-2.0 */
/* An AF_XDP socket with its own memory, as an endpoint. */
#ifndef SELFTESTS_XSK_H
#define SELFTESTS_XSK_H

#include <xdp/xsk.h>

#include "wire.h"

struct xsk_options {
	unsigned int queue;
	unsigned int chunk_size;	/* [4096] */
	unsigned int headroom;
	size_t memory;			/* [what the rings can use] */
	bool copy;			/* [zero-copy] */
	bool send_only;			/* no Rx ring, nothing to fill */
};

struct xsk {
	struct endpoint endpoint;
	__u64 completed;		/* frames whose chunks came back */
	__u64 submitted;
	bool keep_chunks;		/* stop refilling */

	/* private: */
	struct xsk_options options;
	struct port port;
	struct xsk_socket *socket;
	struct xsk_umem *umem;
	struct xsk_ring_prod fill, tx;
	struct xsk_ring_cons completion, rx;
	char *area;
};

/*
 * Bind until the case ends or xsk_close(). Closing waits until the kernel has
 * taken the queue back, which it does in the background.
 */
int xsk_try_open(struct xsk **xsk, const struct port *port,
		 struct xsk_options options);
struct xsk *xsk_open(const struct port *port, struct xsk_options options);
void xsk_close(struct xsk *xsk);

/* Collect completions, and return how many there have been. */
__u64 xsk_completed(struct xsk *xsk);
struct xdp_statistics xsk_statistics(const struct xsk *xsk);

#endif
