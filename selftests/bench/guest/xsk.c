// SPDX-License-Identifier: GPL-2.0
/* An AF_XDP socket that discards each frame, or sends it back */
#include <poll.h>
#include <sys/mman.h>
#include <xdp/xsk.h>

#include "bench.h"

#define CHUNKS		XSK_RING_PROD__DEFAULT_NUM_DESCS
#define CHUNK_SIZE	XSK_UMEM__DEFAULT_FRAME_SIZE
#define AREA_SIZE	(CHUNKS * CHUNK_SIZE)
#define RELEASE_MS	500
#define BATCH		64
#define BUSY_POLL_US	20
#define DEFER_NS	200000
#define DEFER_POLLS	2
/* Far more than the echo takes, and all of it is emulated if it hangs */
#define ECHO_MS		500

struct receiver {
	void *area;
	struct xsk_umem *umem;
	struct xsk_socket *socket;
	struct xsk_ring_prod fill, tx;
	struct xsk_ring_cons completion, rx;
};

static void receiver_close(void *arg)
{
	struct receiver *r = arg;

	xsk_socket__delete(r->socket);
	xsk_umem__delete(r->umem);
	munmap(r->area, AREA_SIZE);
	/* The kernel gives the queue back from a work item. */
	sleep_ms(RELEASE_MS);
}

static struct receiver *receiver_open(__u16 mode, bool sends)
{
	const struct xsk_socket_config config = {
		.rx_size = CHUNKS,
		.tx_size = CHUNKS,
		.libxdp_flags = XSK_LIBXDP_FLAGS__INHIBIT_PROG_LOAD,
		.bind_flags = mode | XDP_USE_NEED_WAKEUP,
	};
	struct receiver *r = case_alloc(sizeof(*r));
	__u32 at = 0;

	r->area = mmap(NULL, AREA_SIZE, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(r->area != MAP_FAILED);
	defer(receiver_close, r);
	must_succeed(xsk_umem__create(&r->umem, r->area, AREA_SIZE, &r->fill,
				      &r->completion, NULL), "create a UMEM");

	CHECK_EQ(xsk_ring_prod__reserve(&r->fill, CHUNKS, &at), CHUNKS);
	for (int i = 0; i < CHUNKS; i++)
		*xsk_ring_prod__fill_addr(&r->fill, at++) = i * CHUNK_SIZE;
	xsk_ring_prod__submit(&r->fill, CHUNKS);

	must_succeed(xsk_socket__create(&r->socket, ports[IN].name, 0, r->umem,
					&r->rx, sends ? &r->tx : NULL, &config),
		     "bind an AF_XDP socket");
	return r;
}

/* Returns how many frames there were, and adds their lengths to @bytes. */
static __u32 recycle(struct receiver *r, __u64 *bytes)
{
	__u32 from = 0, to = 0;
	__u32 count = xsk_ring_cons__peek(&r->rx, CHUNKS, &from);

	CHECK_EQ(xsk_ring_prod__reserve(&r->fill, count, &to), count);
	for (__u32 i = 0; i < count; i++) {
		const struct xdp_desc *desc;

		desc = xsk_ring_cons__rx_desc(&r->rx, from++);
		*xsk_ring_prod__fill_addr(&r->fill, to++) = desc->addr;
		*bytes += desc->len;
	}
	xsk_ring_cons__release(&r->rx, count);
	xsk_ring_prod__submit(&r->fill, count);
	return count;
}

static void receive_all(const struct settings *s, __u16 mode)
{
	struct model_source source = source_for(s);
	struct receiver *r = receiver_open(mode, false);
	struct pollfd ready = { xsk_socket__fd(r->socket), POLLIN };
	int max_wait = max_wait_ms();
	__u64 frames = 0, bytes = 0;

	program_target("sockets", ready.fd);
	wait_for_links();

	counting_start(s);
	model_start(IN, &source);
	while (frames < source.count && poll(&ready, 1, max_wait) > 0)
		frames += recycle(r, &bytes);
	CHECK_EQ(frames, source.count);
	CHECK_EQ(bytes, frames * s->len);
	source_window_report();
}

void path_xsk_copy(const struct settings *s)
{
	receive_all(s, XDP_COPY);
}

void path_xsk_zero_copy(const struct settings *s)
{
	receive_all(s, XDP_ZEROCOPY);
}

/* Move a batch from the Rx ring to the Tx ring; returns its size. */
static __u32 send_back(struct receiver *r)
{
	__u32 from = 0, to = 0;
	__u32 count = xsk_ring_cons__peek(&r->rx, BATCH, &from);

	CHECK_EQ(xsk_ring_prod__reserve(&r->tx, count, &to), count);
	for (__u32 i = 0; i < count; i++)
		*xsk_ring_prod__tx_desc(&r->tx, to++) =
			*xsk_ring_cons__rx_desc(&r->rx, from++);
	xsk_ring_cons__release(&r->rx, count);
	xsk_ring_prod__submit(&r->tx, count);
	return count;
}

/* Move what has been sent to the fill ring; returns how much that was. */
static __u32 refill_from_sent(struct receiver *r)
{
	__u32 from = 0, to = 0;
	__u32 count = xsk_ring_cons__peek(&r->completion, CHUNKS, &from);

	CHECK_EQ(xsk_ring_prod__reserve(&r->fill, count, &to), count);
	for (__u32 i = 0; i < count; i++)
		*xsk_ring_prod__fill_addr(&r->fill, to++) =
			*xsk_ring_cons__comp_addr(&r->completion, from++);
	xsk_ring_cons__release(&r->completion, count);
	xsk_ring_prod__submit(&r->fill, count);
	return count;
}

static void set_option(int sock, int option, int value)
{
	must(setsockopt(sock, SOL_SOCKET, option, &value, sizeof(value)),
	     "set socket option %d", option);
}

/* Busy polling: the driver's poll runs in the call that asks it to send. */
void path_xsk_echo(const struct settings *s)
{
	struct model_source source = source_for(s);
	struct receiver *r = receiver_open(XDP_ZEROCOPY, true);
	int sock = xsk_socket__fd(r->socket);
	__u64 deadline, sent = 0;

	set_option(sock, SO_PREFER_BUSY_POLL, 1);
	set_option(sock, SO_BUSY_POLL, BUSY_POLL_US);
	set_option(sock, SO_BUSY_POLL_BUDGET, BATCH);
	program_target("sockets", sock);
	settle();
	port_defer_polls(&ports[IN], DEFER_NS, DEFER_POLLS);

	counting_start(s);
	deadline = now_ms() + ECHO_MS;
	model_start(IN, &source);
	while (sent < source.count) {
		sendto(sock, NULL, 0, MSG_DONTWAIT, NULL, 0);
		sent += refill_from_sent(r);
		if (!send_back(r))
			CHECK_LE(now_ms(), deadline);
	}
	source_window_report();
	expect_sent(IN, source.count);
}
