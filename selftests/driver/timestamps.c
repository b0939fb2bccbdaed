// SPDX-License-Identifier: GPL-2.0
/*
 * The timestamp that an X550 appends to each frame. Programs, sockets and the
 * wire must not see it, and the stack must get it.
 */
#include <linux/net_tstamp.h>
#include <poll.h>
#include <sys/socket.h>

#include "lib/path.h"
#include "lib/xsk.h"

#define STAMP_LEN	8

/* Returns the hardware's timestamp of the next frame, which must be @want. */
static long long receive_stamped(int fd, const void *want, unsigned int len)
{
	__u8 frame[FRAME_MAX], control[256];
	struct iovec data = { frame, sizeof(frame) };
	struct msghdr message = {
		.msg_iov = &data, .msg_iovlen = 1,
		.msg_control = control, .msg_controllen = sizeof(control),
	};
	struct timespec times[3] = {};

	CHECK_EQ(poll(&(struct pollfd){ fd, POLLIN }, 1, max_wait_ms()), 1);
	frame_compare(frame, must(recvmsg(fd, &message, 0), "receive"), want,
		      len);
	for (struct cmsghdr *c = CMSG_FIRSTHDR(&message); c;
	     c = CMSG_NXTHDR(&message, c))
		if (c->cmsg_level == SOL_SOCKET &&
		    c->cmsg_type == SO_TIMESTAMPING)
			memcpy(times, CMSG_DATA(c), sizeof(times));
	return to_ns(times[2]);
}

static struct endpoint *stamped_listener(void)
{
	int flags = SOF_TIMESTAMPING_RX_HARDWARE |
		    SOF_TIMESTAMPING_RAW_HARDWARE;
	struct endpoint *listener = wire_listener(&netif);

	must(setsockopt(listener->fd, SOL_SOCKET, SO_TIMESTAMPING, &flags,
			sizeof(flags)), "ask for timestamps");
	return listener;
}

static void check_stamps(clockid_t clock, unsigned int min, unsigned int max)
{
	struct endpoint *from = wire_sender(&peer), *to = stamped_listener();
	__u8 frame[FRAME_MAX];

	for (unsigned int len = min; len <= max; len++) {
		long long start = clock_ns(clock), stamp;

		context("%u bytes", len);
		frame_build(frame, len, 0, len, 0);
		send_frame(from, frame, len);
		stamp = receive_stamped(to->fd, frame, len);
		CHECK_GE(stamp, start);
		CHECK_LE(stamp, clock_ns(clock));
	}
	undo_now(to);
}

enum receiver { NO_PROGRAM, PROGRAM, SOCKET_QUEUE };

static void to_stack(long receiver)
{
	clockid_t clock;

	ENV();
	clock = timestamps_enable(&netif);
	if (receiver != NO_PROGRAM)
		prog_attach(&netif, XDP_PASS);
	if (receiver == SOCKET_QUEUE) {
		xsk_open(&netif, (struct xsk_options){ .chunk_size = 2048 });
		rss_steer(&netif, 0);
	}
	check_stamps(clock, FRAME_MIN, FRAME_MIN + STAMP_LEN);
	check_stamps(clock, ETH_FRAME_LEN - STAMP_LEN, ETH_FRAME_LEN);
}

/* The timestamp may straddle two buffers, or have the last to itself. */
static void across_buffers(long unused)
{
	struct stream *stream;
	clockid_t clock;

	ENV(.mtu = JUMBO_MTU);
	clock = timestamps_enable(&netif);
	for (unsigned int end = RX_BUFFER; end < JUMBO_FRAME; end += RX_BUFFER)
		check_stamps(clock, end - STAMP_LEN - 1, end + 1);

	stream = path_open(PATH_XDP_TX)->stream;
	for (unsigned int end = RX_BUFFER; end < JUMBO_FRAME; end += RX_BUFFER)
		stream_sweep(stream, end - STAMP_LEN - 1, end + 1);
}

static void forwarded(long kind)
{
	struct path *path;

	ENV();
	path = path_open(kind);
	timestamps_enable(path->ingress);
	stream_run(path->stream, 600);
	CHECK_GE(path->prog->bss->seen, 600);
	CHECK_EQ(path->prog->bss->bytes, path->stream->sent_bytes);
}

static void to_socket(long unused)
{
	struct prog *prog;
	struct xsk *xsk;

	ENV(.queues = 1);
	timestamps_enable(&netif);
	prog = prog_attach(&netif, XDP_PASS);
	xsk = xsk_open(&netif, (struct xsk_options){ .chunk_size = 2048 });
	prog_to_socket(prog, 0, xsk->endpoint.fd);
	stream_run(stream_open(wire_sender(&peer), &xsk->endpoint), 600);
}

/* With its tag and its timestamp, the frame is as long as a chunk allows. */
static void fills_a_chunk(long unused)
{
	unsigned int room = 2048 - XDP_PACKET_HEADROOM;
	unsigned int mtu = room - STAMP_LEN - ETH_HLEN - 4 - ETH_FCS_LEN;
	__u8 frame[FRAME_MAX];
	struct prog *prog;
	struct xsk *xsk;

	ENV(.mtu = mtu, .queues = 1);
	feature_override(&netif, "rx-vlan-hw-parse", false);
	env_settle();
	timestamps_enable(&netif);
	prog = prog_attach(&netif, XDP_PASS);
	xsk = xsk_open(&netif, (struct xsk_options){ .chunk_size = 2048 });
	prog_to_socket(prog, 0, xsk->endpoint.fd);

	frame_build(frame, mtu + ETH_HLEN, 0, 0, 0);
	frame_tag(frame, mtu + ETH_HLEN, 5);
	send_frame(wire_sender(&peer), frame, mtu + ETH_HLEN + 4);
	expect_frame(&xsk->endpoint, frame, mtu + ETH_HLEN + 4);
}

/* The card stamps tagged frames only for the priorities that it is told. */
static void tagged(long unused)
{
	struct endpoint *from, *to;
	__u8 frame[FRAME_MAX];
	clockid_t clock;

	ENV();
	clock = timestamps_enable(&netif);
	from = wire_sender(&peer);
	to = stamped_listener();
	for (unsigned int priority = 0; priority < 8; priority++) {
		long long start = clock_ns(clock);

		frame_build(frame, FRAME_MIN, 0, priority, 0);
		frame_tag(frame, FRAME_MIN, priority << 13 | 5);
		send_frame(from, frame, FRAME_MIN + 4);
		frame_build(frame, FRAME_MIN, 0, priority, 0);
		CHECK_GE(receive_stamped(to->fd, frame, FRAME_MIN), start);
	}
}

/* The frame fits one buffer, although with its timestamp it does not. */
static void plain_program(long unused)
{
	unsigned int len = PLAIN_MTU_MAX + ETH_HLEN;
	struct endpoint *listener;
	struct counters *before;
	__u8 frame[FRAME_MAX];
	struct prog *prog;

	ENV(.mtu = PLAIN_MTU_MAX);
	feature_override(&netif, "rx-vlan-hw-parse", false);
	env_settle();
	timestamps_enable(&netif);
	prog = prog_load(PROG_PLAIN, XDP_TX);
	xdp_attach(&netif, prog->fd);
	listener = wire_listener(&peer);
	before = counters_read(&netif);

	frame_build(frame, len, 0, 0, 0);
	frame_tag(frame, len, 5);
	send_frame(wire_sender(&peer), frame, len + 4);
	WAIT_EQ(verdicts_moved(before) + moved(before, "rx_too_long"), 1);
	CHECK_EQ(moved(before, "rx_too_long"), 0);
	frame_build(frame, len, 0, 0, 0);
	expect_frame(listener, frame, len);
	CHECK_EQ(prog->bss->fragmented, 0);
}

int main(int argc, char **argv)
{
	ktap_add(to_stack, NO_PROGRAM, "to_stack");
	ktap_add(to_stack, PROGRAM, "to_stack_by_program");
	ktap_add(to_stack, SOCKET_QUEUE, "to_stack_from_chunks");
	ktap_add(forwarded, PATH_XDP_TX, "xdp_tx");
	ktap_add(forwarded, PATH_OTHER_PORT, "redirect");
	ktap_add(to_socket, 0, "to_socket");
	ktap_add(fills_a_chunk, 0, "fills_a_chunk");
	ktap_add(tagged, 0, "tagged");
	ktap_add(across_buffers, 0, "across_buffers");
	ktap_add(plain_program, 0, "plain_program");
	return ktap_run(argc, argv);
}
