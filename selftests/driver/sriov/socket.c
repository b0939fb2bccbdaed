// SPDX-License-Identifier: GPL-2.0
/* Zero-copy sockets on a PF */
#include "sriov.h"

#include "lib/xsk.h"
#include "nic/qemu/regs.h"

#define FRAMES		128
#define POOL_QUEUES	4
/* What the kernel keeps of each chunk */
#define CHUNK_HEADROOM	256

static void set_up(unsigned int vfs, struct env env)
{
	sriov_setup(DRIVER_BULK, env, vfs, VFS_UNPROBED);
}

static struct xsk *open_socket(struct xsk_options options)
{
	struct prog *prog = prog_attach(&netif, XDP_PASS);
	struct xsk *xsk = xsk_open(&netif, options);

	prog_to_socket(prog, options.queue, xsk->endpoint.fd);
	return xsk;
}

static void check_both_ways(struct xsk *xsk)
{
	env_settle();
	stream_run(stream_open(wire_sender(&peer), &xsk->endpoint), FRAMES);
	stream_run(stream_open(&xsk->endpoint, wire_listener(&peer)), FRAMES);
	WAIT_EQ(xsk_completed(xsk), xsk->submitted);
}

/* Its queue restarts with malicious driver detection on, and the port stays. */
static void vfs_first(long vfs)
{
	struct restart_marks marks;
	struct xsk *xsk;

	set_up(vfs, (struct env){ .queues = 1 });
	marks = restart_marks(&netif);
	xsk = open_socket((struct xsk_options){});
	check_both_ways(xsk);
	xsk_close(xsk);
	stream_run(stream_between(&peer, &netif), FRAMES);
	check_no_restart(&netif, marks);
}

/* The port has one channel throughout, and RSS must keep to that. */
static void socket_first(long unused)
{
	struct xsk *xsk;

	ENV(.model = true, .queues = 1);
	xsk = open_socket((struct xsk_options){});
	vfs_set(&netif, 7, VFS_UNPROBED);
	check_both_ways(xsk);
	vfs_set(&netif, 0, VFS_UNPROBED);
	check_both_ways(xsk);
}

/* The last queue that has an XDP ring takes a socket, and the next does not. */
static void queues(long unused)
{
	struct xsk_options second = { .queue = 1, .send_only = true };
	int log = klog_open();
	struct xsk *xsk;

	cpus_needed(2);
	set_up(31, (struct env){});
	xsk = open_socket(second);
	env_settle();
	stream_run(stream_open(&xsk->endpoint, wire_listener(&peer)), FRAMES);

	vfs_set(&netif, 0, VFS_UNPROBED);
	CHECK_EQ(vfs_try_count(&netif, 32), -EINVAL);
	CHECK(klog_find(log, netif.name, "at most 31 VFs"));
	xsk_close(xsk);
	CHECK_EQ(vfs_try_count(&netif, 32), 0);
	CHECK_EQ(xsk_try_open(&xsk, &netif, second), -EINVAL);
	CHECK(klog_find(log, netif.name, "at most 31 VFs"));
}

/* The most that the card may write to a buffer of the PF's first queue */
static unsigned int card_writes(void)
{
	__u32 block = RX_BLOCKS_LOW + POOL_QUEUES * BLOCK_SIZE_BYTES;
	__u32 srrctl = model_register(model_of(&netif), block + Q_SRRCTL);
	__u32 rxdctl = model_register(model_of(&netif), block + Q_CTL);

	CHECK(rxdctl & Q_CTL_ENABLE);
	if (!is_82599(&netif) && rxdctl & RXDCTL_RLPML_EN)
		return rxdctl & RXDCTL_RLPML;
	return (srrctl & SRRCTL_KB) * 1024;
}

/* An 82599's VFs may have jumbo frames only if the PF has. */
static void larger_vf_mtu(long unused)
{
	struct xsk_options options = { .chunk_size = 2048 };
	int log = klog_open();
	struct xsk *xsk;

	set_up(1, (struct env){ .queues = 1, .mtu = ETH_DATA_LEN + 4 });
	if (is_82599(&netif)) {
		CHECK_EQ(xsk_try_open(&xsk, &netif, options), -EINVAL);
		CHECK(klog_find(log, netif.name, "with VFs"));
		options.chunk_size = 4096;
	}
	xsk = open_socket(options);
	CHECK_LE(card_writes(), options.chunk_size - CHUNK_HEADROOM);
	sriov_send_too_long(sriov_jumbo_vf());
	check_both_ways(xsk);
}

/* A plain frame must not name the context of a frame with longer headers. */
static void checksum(long unused)
{
	struct xsk_options options = { .tx_metadata = true, .send_only = true };
	struct endpoint *listener;
	__u8 frame[FRAME_MAX];
	struct xsk *xsk;

	set_up(1, (struct env){ .queues = 1 });
	listener = wire_listener(&peer);
	xsk = xsk_open(&netif, options);
	xsk->checksum.start = 400;
	xsk->checksum.offset = 6;
	frame_build(frame, ETH_FRAME_LEN, 0, 0, 0);
	send_frame(&xsk->endpoint, frame, ETH_FRAME_LEN);
	CHECK_EQ(receive_frame(listener, frame), ETH_FRAME_LEN);

	xsk->checksum.start = 0;
	stream_run(stream_open(&xsk->endpoint, listener), FRAMES);
}

void add_socket_cases(void)
{
	ktap_add(vfs_first, 1, "socket_after_1_vf");
	ktap_add(vfs_first, 63, "socket_after_63_vfs");
	ktap_add(socket_first, 0, "socket_before_vfs");
	ktap_add(queues, 0, "socket_queues");
	ktap_add(larger_vf_mtu, 0, "socket_larger_vf_mtu");
	ktap_add(checksum, 0, "socket_checksum");
}
