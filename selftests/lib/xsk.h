/* SPDX-License-Identifier: GPL-2.0 */
/* An AF_XDP socket with its own memory, as an endpoint. */
#ifndef SELFTESTS_XSK_H
#define SELFTESTS_XSK_H

#include <xdp/xsk.h>

#include "wire.h"

#define XSK_RX_CHUNKS	1024
/* The driver waits 100 ms for a socket, give or take a timer tick. */
#define XSK_PATIENCE_MS	90

struct xsk_options {
	unsigned int queue;
	unsigned int chunk_size;	/* [4096] */
	unsigned int headroom;
	unsigned int chunks;		/* to receive into [XSK_RX_CHUNKS] */
	unsigned int rx_ring;		/* [more than there are chunks] */
	size_t memory;			/* [what the rings can use] */
	bool copy;			/* [zero-copy] */
	bool no_wakeup;			/* without XDP_USE_NEED_WAKEUP */
	bool send_only;			/* no Rx ring, nothing to fill */
	bool pair;			/* a second socket has the Tx ring */
	bool frags;			/* with XDP_USE_SG */
	bool tx_metadata;
	bool fill_twice;		/* half as many chunks, each twice */
};

struct xsk {
	struct endpoint endpoint;
	__u64 completed;		/* Tx chunks that came back */
	__u64 submitted;
	bool keep_chunks;		/* until xsk_return_chunks() */
	/* With @tx_metadata: for the next frames, unless @start is 0 */
	struct {
		__u16 start, offset;
	} checksum;

	/* private: */
	struct xsk_options options;
	struct port port;
	struct xsk_socket *socket, *sender;
	struct xsk_umem *umem;
	struct xsk_ring_prod fill, tx;
	struct xsk_ring_cons completion, rx;
	char *area;
	__u64 kept[XSK_RX_CHUNKS];
	unsigned int kept_count;
};

/*
 * Bind until the case ends or xsk_close(). Closing waits until the kernel has
 * taken the queue back, which it does in the background.
 */
int xsk_try_open(struct xsk **xsk, const struct port *port,
		 struct xsk_options options);
struct xsk *xsk_open(const struct port *port, struct xsk_options options);
void xsk_close(struct xsk *xsk);
/* Close it, and leave the waiting until the case ends. */
void xsk_release(struct xsk *xsk);

/* Collect completions, and return how many there have been. */
__u64 xsk_completed(struct xsk *xsk);
/* The same, after asking the kernel to send what is still queued. */
__u64 xsk_kick(struct xsk *xsk);
/* Put the chunks that were kept on the fill ring, and keep no more. */
void xsk_return_chunks(struct xsk *xsk);

struct xsk_tally {
	__u64 frames;
	__u64 last_look_ms;		/* start with now_ms() */
	__u64 longest_absence_ms;	/* between two looks at the Rx ring */
};

/* Take frames until there is none, or @limit of them, and only count them. */
void xsk_count_frames(struct xsk *xsk, struct xsk_tally *tally,
		      unsigned int limit);
/* The frames that the socket's own statistics show as lost */
__u64 xsk_losses(const struct xsk *xsk);

#endif
