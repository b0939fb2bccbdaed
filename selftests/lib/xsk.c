// SPDX-License-Identifier: GPL-2.0
#include "xsk.h"

#include <poll.h>
#include <sys/mman.h>

/* The memory holds the Tx chunks first. */
#define TX_CHUNKS	256
#define RX_CHUNKS	XSK_RX_CHUNKS

__u64 xsk_completed(struct xsk *xsk)
{
	__u32 first, count;

	count = xsk_ring_cons__peek(&xsk->completion, TX_CHUNKS, &first);
	xsk_ring_cons__release(&xsk->completion, count);
	xsk->completed += count;
	return xsk->completed;
}

/* In copy mode one call sends a limited batch, and asks for another. */
static void kick(struct xsk *xsk)
{
	for (int i = 0; i < TX_CHUNKS; i++)
		if (!send(xsk->endpoint.fd, NULL, 0, MSG_DONTWAIT) ||
		    errno != EAGAIN)
			return;
}

static unsigned int xsk_send(struct endpoint *self, const struct iovec *frames,
			     unsigned int count)
{
	struct xsk *xsk = (struct xsk *)self;
	unsigned int room = TX_CHUNKS - (xsk->submitted - xsk_completed(xsk));
	__u32 first = 0;

	count = xsk_ring_prod__reserve(&xsk->tx, count < room ? count : room,
				       &first);
	for (unsigned int i = 0; i < count; i++) {
		struct xdp_desc *desc = xsk_ring_prod__tx_desc(&xsk->tx,
							       first + i);

		desc->addr = xsk->submitted++ % TX_CHUNKS *
			     xsk->options.chunk_size;
		desc->len = frames[i].iov_len;
		memcpy(xsk->area + desc->addr, frames[i].iov_base, desc->len);
	}
	xsk_ring_prod__submit(&xsk->tx, count);
	kick(xsk);
	return count;
}

static void refill(struct xsk *xsk, __u64 address)
{
	__u32 slot;

	if (!xsk_ring_prod__reserve(&xsk->fill, 1, &slot))
		return;
	*xsk_ring_prod__fill_addr(&xsk->fill, slot) = address;
	xsk_ring_prod__submit(&xsk->fill, 1);
}

static unsigned int xsk_receive(struct endpoint *self, void *frame,
				unsigned int timeout_ms)
{
	struct pollfd input = { self->fd, POLLIN };
	struct xsk *xsk = (struct xsk *)self;
	struct xdp_desc desc;
	__u32 slot;

	if (!xsk_ring_cons__peek(&xsk->rx, 1, &slot)) {
		/* This also wakes a driver that has asked for it. */
		poll(&input, 1, timeout_ms);
		if (!xsk_ring_cons__peek(&xsk->rx, 1, &slot))
			return 0;
	}
	desc = *xsk_ring_cons__rx_desc(&xsk->rx, slot);
	xsk_ring_cons__release(&xsk->rx, 1);

	memcpy(frame, xsk->area + desc.addr, desc.len);
	if (xsk->keep_chunks)
		xsk->kept[xsk->kept_count++] = desc.addr;
	else
		refill(xsk, desc.addr);
	return desc.len;
}

static void release(struct xsk *xsk)
{
	xsk_socket__delete(xsk->socket);
	xsk_umem__delete(xsk->umem);
	munmap(xsk->area, xsk->options.memory);
}

static int register_memory(struct xsk *xsk)
{
	const struct xsk_options *options = &xsk->options;
	struct xsk_umem_config config = {
		.fill_size = 2 * RX_CHUNKS,
		.comp_size = TX_CHUNKS,
		.frame_size = options->chunk_size,
		.frame_headroom = options->headroom,
	};
	int err;

	xsk->area = mmap(NULL, options->memory, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (xsk->area == MAP_FAILED)
		return -errno;
	err = xsk_umem__create(&xsk->umem, xsk->area, options->memory,
			       &xsk->fill, &xsk->completion, &config);
	for (int i = 0; !err && !options->send_only && i < RX_CHUNKS; i++)
		refill(xsk, (TX_CHUNKS + i) * options->chunk_size);
	return err;
}

static int try_bind(struct xsk *xsk)
{
	const struct xsk_options *options = &xsk->options;
	struct xsk_socket_config config = {
		.rx_size = options->rx_ring ?: 2 * RX_CHUNKS,
		.tx_size = TX_CHUNKS,
		.libxdp_flags = XSK_LIBXDP_FLAGS__INHIBIT_PROG_LOAD,
		.bind_flags = (options->no_wakeup ? 0 : XDP_USE_NEED_WAKEUP) |
			      (options->copy ? XDP_COPY : XDP_ZEROCOPY),
	};
	int err;

	xsk->socket = NULL;
	xsk->umem = NULL;
	err = register_memory(xsk);
	if (!err)
		err = xsk_socket__create(&xsk->socket, xsk->port.name,
					 options->queue, xsk->umem,
					 options->send_only ? NULL : &xsk->rx,
					 &xsk->tx, &config);
	if (err)
		release(xsk);
	return err;
}

/* The queue is busy until the kernel has finished with its last socket. */
static int bind_when_free(struct xsk *xsk)
{
	struct waiter waiter = {};
	int err;

	do {
		err = try_bind(xsk);
	} while (err == -EBUSY && keep_waiting(&waiter));
	return err;
}

static void close_and_wait(void *arg)
{
	struct xsk *xsk = arg;
	int err;

	release(xsk);
	if (xsk->options.copy)
		return;

	/* A socket in copy mode shows that without touching the driver. */
	xsk->options.copy = true;
	xsk->options.send_only = true;
	xsk->options.memory = getpagesize();
	err = bind_when_free(xsk);
	CHECK_NE(err, -EBUSY);
	if (!err)
		release(xsk);
}

int xsk_try_open(struct xsk **result, const struct port *port,
		 struct xsk_options options)
{
	struct xsk *xsk = case_alloc(sizeof(*xsk));
	int err;

	if (!options.chunk_size)
		options.chunk_size = 4096;
	if (!options.memory)
		options.memory = (TX_CHUNKS + RX_CHUNKS) * options.chunk_size;
	xsk->options = options;
	xsk->port = *port;
	err = bind_when_free(xsk);
	if (err)
		return err;

	defer(close_and_wait, xsk);
	xsk->endpoint = (struct endpoint){
		xsk_send, xsk_receive, .copies = 1,
		.fd = xsk_socket__fd(xsk->socket), .vlan_tci = -1,
	};
	*result = xsk;
	return 0;
}

struct xsk *xsk_open(const struct port *port, struct xsk_options options)
{
	struct xsk *xsk = NULL;

	must_succeed(xsk_try_open(&xsk, port, options),
		     "bind an AF_XDP socket to queue %u of %s", options.queue,
		     port->name);
	return xsk;
}

void xsk_close(struct xsk *xsk)
{
	undo_now(xsk);
}

__u64 xsk_kick(struct xsk *xsk)
{
	kick(xsk);
	return xsk_completed(xsk);
}

void xsk_return_chunks(struct xsk *xsk)
{
	xsk->keep_chunks = false;
	while (xsk->kept_count)
		refill(xsk, xsk->kept[--xsk->kept_count]);
	recv(xsk->endpoint.fd, NULL, 0, MSG_DONTWAIT);
}
