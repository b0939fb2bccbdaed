// SPDX-License-Identifier: GPL-2.0
#include "xsk.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/param.h>

/* The memory holds the Tx chunks first. */
#define TX_CHUNKS	256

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

static unsigned int tx_headroom(const struct xsk *xsk)
{
	return xsk->options.tx_metadata ? sizeof(struct xsk_tx_metadata) : 0;
}

static void ask_for_checksum(struct xsk *xsk, struct xdp_desc *desc)
{
	struct xsk_tx_metadata *meta = (void *)xsk->area + desc->addr;

	meta[-1] = (struct xsk_tx_metadata){
		.flags = XDP_TXMD_FLAGS_CHECKSUM,
		.request = { xsk->checksum.start, xsk->checksum.offset },
	};
	desc->options |= XDP_TX_METADATA;
}

/* Returns false if there are too few chunks for it. */
static bool queue_frame(struct xsk *xsk, const char *data, unsigned int len)
{
	unsigned int size = xsk->options.chunk_size - tx_headroom(xsk);
	unsigned int chunks = howmany(len, size);
	__u32 first;

	if (xsk->submitted - xsk->completed + chunks > TX_CHUNKS ||
	    !xsk_ring_prod__reserve(&xsk->tx, chunks, &first))
		return false;

	for (unsigned int i = 0; i < chunks; i++, data += size, len -= size) {
		struct xdp_desc *desc = xsk_ring_prod__tx_desc(&xsk->tx,
							       first + i);

		desc->addr = xsk->submitted++ % TX_CHUNKS *
			     xsk->options.chunk_size + tx_headroom(xsk);
		desc->len = MIN(len, size);
		desc->options = len > size ? XDP_PKT_CONTD : 0;
		memcpy(xsk->area + desc->addr, data, desc->len);
		if (!i && xsk->checksum.start)
			ask_for_checksum(xsk, desc);
	}
	xsk_ring_prod__submit(&xsk->tx, chunks);
	return true;
}

static unsigned int xsk_send(struct endpoint *self, const struct iovec *frames,
			     unsigned int count)
{
	struct xsk *xsk = (struct xsk *)self;
	unsigned int i = 0;

	xsk_completed(xsk);
	while (i < count &&
	       queue_frame(xsk, frames[i].iov_base, frames[i].iov_len))
		i++;
	kick(xsk);
	return i;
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
	unsigned int len = 0;
	struct xdp_desc desc;
	__u32 slot;

	/* This also wakes a driver that has asked for it. */
	if (!xsk_cons_nb_avail(&xsk->rx, 1))
		poll(&input, 1, timeout_ms);

	do {
		if (!xsk_ring_cons__peek(&xsk->rx, 1, &slot))
			break;
		desc = *xsk_ring_cons__rx_desc(&xsk->rx, slot);
		xsk_ring_cons__release(&xsk->rx, 1);

		desc.len = MIN(desc.len, FRAME_MAX - len);
		memcpy(frame + len, xsk->area + desc.addr, desc.len);
		len += desc.len;
		if (xsk->keep_chunks)
			xsk->kept[xsk->kept_count++] = desc.addr;
		else
			refill(xsk, desc.addr);
	} while (desc.options & XDP_PKT_CONTD);

	return len;
}

void xsk_release(struct xsk *xsk)
{
	xsk_socket__delete(xsk->sender);
	xsk_socket__delete(xsk->socket);
	xsk_umem__delete(xsk->umem);
	if (xsk->area)
		munmap(xsk->area, xsk->options.memory);
	xsk->sender = NULL;
	xsk->socket = NULL;
	xsk->umem = NULL;
	xsk->area = NULL;
}

static int register_memory(struct xsk *xsk)
{
	const struct xsk_options *options = &xsk->options;
	struct xsk_umem_opts config = {
		.sz = sizeof(config),
		.size = options->memory,
		.fill_size = 2 * options->chunks,
		.comp_size = TX_CHUNKS,
		.frame_size = options->chunk_size,
		.frame_headroom = options->headroom,
		.flags = options->tx_metadata ? XDP_UMEM_TX_METADATA_LEN : 0,
		.tx_metadata_len = tx_headroom(xsk),
	};

	xsk->area = mmap(NULL, options->memory, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (xsk->area == MAP_FAILED)
		return -errno;
	/* libxdp would go on from where an earlier try has left the ring. */
	xsk->fill = (struct xsk_ring_prod){};
	xsk->umem = xsk_umem__create_opts(xsk->area, &xsk->fill,
					  &xsk->completion, &config);
	if (!xsk->umem)
		return -errno;
	for (int i = 0; !options->send_only && i < options->chunks; i++)
		refill(xsk, (TX_CHUNKS + (options->fill_twice ? i / 2 : i)) *
			    options->chunk_size);
	return 0;
}

static int try_bind(struct xsk *xsk)
{
	const struct xsk_options *options = &xsk->options;
	struct xsk_socket_config config = {
		.rx_size = options->rx_ring ?: 2 * options->chunks,
		.tx_size = TX_CHUNKS,
		.libxdp_flags = XSK_LIBXDP_FLAGS__INHIBIT_PROG_LOAD,
		.bind_flags = (options->no_wakeup ? 0 : XDP_USE_NEED_WAKEUP) |
			      (options->frags ? XDP_USE_SG : 0) |
			      (options->copy ? XDP_COPY : XDP_ZEROCOPY),
	};
	int err;

	err = register_memory(xsk);
	if (!err)
		err = xsk_socket__create(&xsk->socket, xsk->port.name,
					 options->queue, xsk->umem,
					 options->send_only ? NULL : &xsk->rx,
					 options->pair ? NULL : &xsk->tx,
					 &config);
	if (!err && options->pair)
		err = xsk_socket__create(&xsk->sender, xsk->port.name,
					 options->queue, xsk->umem, NULL,
					 &xsk->tx, &config);
	if (err)
		xsk_release(xsk);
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

	xsk_release(xsk);
	if (xsk->options.copy)
		return;

	/* A socket in copy mode shows that without touching the driver. */
	xsk->options.copy = true;
	xsk->options.send_only = true;
	xsk->options.memory = getpagesize();
	err = bind_when_free(xsk);
	CHECK_NE(err, -EBUSY);
	if (!err)
		xsk_release(xsk);
}

int xsk_try_open(struct xsk **result, const struct port *port,
		 struct xsk_options options)
{
	struct xsk *xsk = case_alloc(sizeof(*xsk));
	int err;

	if (!options.chunk_size)
		options.chunk_size = 4096;
	if (!options.chunks)
		options.chunks = XSK_RX_CHUNKS;
	if (!options.memory)
		options.memory = (TX_CHUNKS + options.chunks) *
				 options.chunk_size;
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

void xsk_count_frames(struct xsk *xsk, struct xsk_tally *tally,
		      unsigned int limit)
{
	__u8 frame[FRAME_MAX];
	unsigned int len;
	__u64 now;

	do {
		len = xsk_receive(&xsk->endpoint, frame, 1);
		now = now_ms();
		tally->longest_absence_ms = MAX(tally->longest_absence_ms,
						now - tally->last_look_ms);
		tally->last_look_ms = now;
		tally->frames += !!len;
	} while (len && --limit);
}

__u64 xsk_losses(const struct xsk *xsk)
{
	struct xdp_statistics stats;
	socklen_t size = sizeof(stats);

	must(getsockopt(xsk->endpoint.fd, SOL_XDP, XDP_STATISTICS, &stats,
			&size), "read a socket's statistics");
	return stats.rx_dropped + stats.rx_ring_full;
}
