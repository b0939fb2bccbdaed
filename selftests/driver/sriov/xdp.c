// SPDX-License-Identifier: GPL-2.0
/* XDP programs on a PF, and what they and its VFs may see of each other */
#include "sriov.h"

#include <pthread.h>

#include "lib/path.h"

#define FRAMES		64
#define VF_MTU		9000
/* A frame that circles has been round many times by then. */
#define CIRCLE_MS	200
/* More than half a page leaves in front of a frame */
#define WHOLE_PAGE_HEAD	200
#define MOST_VFS	63
#define MOST_COUNTERS	16384
#define REMOVALS	4

static const __u8 stranger[ETH_ALEN] = { 2, 0, 0, 0, 0, 0x77 };

static void set_up(unsigned int vfs, struct env env)
{
	sriov_setup(DRIVER_BULK, env, vfs, VFS_UNPROBED);
}

/* Frames cross between @vf and the wire, and @prog sees none of them. */
static void check_vf_works(const struct port *vf, const struct prog *prog)
{
	__u64 seen = LIVE(prog->bss->seen);

	stream_run(stream_between(&peer, vf), FRAMES);
	stream_run(stream_between(vf, &peer), FRAMES);
	CHECK_EQ(LIVE(prog->bss->seen), seen);
}

static void check_verdicts(struct path *path, unsigned int vfs)
{
	struct counters *before = counters_read(&netif);

	path_mix_verdicts(path, FRAMES);
	CHECK_EQ(moved(before, "rx_redirect_bulk"), FRAMES);
	check_vf_works(sriov_vf(vfs - 1), path->prog);
}

static void vfs_first(long vfs)
{
	set_up(vfs, (struct env){});
	check_verdicts(path_open(PATH_SAME_PORT), vfs);
}

static void program_first(long vfs)
{
	struct path *path;

	ENV(.model = true);
	path = path_open(PATH_SAME_PORT);
	vfs_set(&netif, vfs, VFS_UNPROBED);
	env_settle();
	check_verdicts(path, vfs);
}

static void jumbo(long unused)
{
	struct path *path;

	set_up(1, (struct env){ .mtu = JUMBO_MTU });
	path = path_open(PATH_XDP_TX);
	stream_lengths(path->stream, FRAME_MIN, JUMBO_FRAME);
	stream_run(path->stream, 4 * FRAMES);
}

/* With half the channels, neither that nor a program restarts anything. */
static void target(long vfs)
{
	struct restart_marks marks;
	struct path *path;

	set_up(vfs, (struct env){ .queues = vfs < 32 ? 2 : 1 });
	path = path_open(PATH_OTHER_PORT);
	for (unsigned int cpu = 0; cpu < cpus_online(); cpu++) {
		context("from CPU %u", cpu);
		path_pin(path, cpu);
		stream_run(path->stream, FRAMES);
	}
	xdp_detach(&peer);
	stream_run(path_open(PATH_TEST_RUN)->stream, FRAMES);

	marks = restart_marks(&netif);
	stream_run(path_open(PATH_XDP_TX)->stream, FRAMES);
	xdp_detach(&netif);
	check_no_restart(&netif, marks);
}

static bool has_tx_queue(unsigned int queue)
{
	char text[16];

	return !file_try_read(text, sizeof(text),
			      "/sys/class/net/%s/queues/tx-%u/tx_timeout",
			      netif.name, queue);
}

/* Only a program takes Tx queues from the stack. */
static void full_pool(long unused)
{
	struct path *path;
	char why[128];

	cpus_needed(2);
	set_up(32, (struct env){ .queues = 2 });
	CHECK(has_tx_queue(1));
	must_succeed(file_try_read(why, sizeof(why),
				   "/sys/class/net/%s/bulk/why_no_target",
				   netif.name), "read the reason");
	CHECK_CONTAINS(why, "halve the channels");

	path = path_open(PATH_XDP_TX);
	CHECK(!has_tx_queue(1));
	CHECK_EQ(queues_get(&netif), 2);
	stream_run(path->stream, FRAMES);

	xdp_detach(&netif);
	CHECK(has_tx_queue(1));
	env_settle();
}

/* Frames to the PF pass its program, and XDP reaches a VF by its address. */
static void to_and_from_a_vf(long unused)
{
	struct port *vf, *veth, *other_end;
	struct link_state own, wire;
	struct prog *prog;

	set_up(1, (struct env){});
	prog = prog_attach(&netif, XDP_PASS);
	env_settle();
	vf = sriov_vf(0);
	stream_run(stream_between(vf, &netif), FRAMES);
	CHECK_EQ(LIVE(prog->bss->seen), FRAMES);

	own = port_state(vf);
	wire = port_state(&peer);
	veth = veth_create(&other_end, ETH_DATA_LEN);
	prog_to_devmap(prog_attach(other_end, XDP_DROP), 0, &netif);
	sriov_count_anew();
	stream_run(stream_open(addressed_sender(veth, own.mac, wire.mac),
			       addressed_listener(vf, own.mac, wire.mac)),
		   FRAMES);
	CHECK_EQ(sriov_counted().tx_wire, 0);
}

/* Every XDP ring gets its turn. */
static void broadcast(long unused)
{
	struct endpoint *from, *on_the_wire;
	__u8 frame[FRAME_MIN];
	struct prog *prog;
	__u64 sent = 0;

	set_up(1, (struct env){});
	prog = prog_attach(&netif, XDP_TX);
	env_settle();
	sriov_vf(0);
	from = addressed_sender(&peer, broadcast_address, stranger);
	on_the_wire = addressed_listener(&peer, broadcast_address, stranger);
	frame_build(frame, sizeof(frame), 0, 0, 0);

	sriov_count_anew();
	for (unsigned int cpu = 0; cpu < cpus_online(); cpu++) {
		cpu_pin_interrupts(&netif, cpu);
		/* An interrupt may move only after it has fired once more. */
		for (int i = 0; i < 3; i++, sent++) {
			send_frame(from, frame, sizeof(frame));
			expect_frame(on_the_wire, frame, sizeof(frame));
		}
	}
	sleep_ms(CIRCLE_MS);
	CHECK_EQ(LIVE(prog->bss->seen), sent);
	CHECK_EQ(sriov_counted().tx_wire, sent);
	CHECK_EQ(sriov_counted().rx_to_vfs, 2 * sent);
}

static void to_its_own_address(long unused)
{
	struct link_state own;
	struct prog *prog;

	set_up(1, (struct env){});
	prog = prog_attach(&netif, XDP_TX);
	env_settle();
	own = port_state(&netif);

	sriov_count_anew();
	stream_send(stream_open(addressed_sender(&peer, own.mac, stranger),
				NULL), FRAMES);
	WAIT_EQ(sriov_counted().tx_frames, FRAMES);
	sleep_ms(CIRCLE_MS);
	CHECK_EQ(LIVE(prog->bss->seen), FRAMES);
}

/* The program sends as anyone; a VF still may not. */
static void anti_spoofing(long unused)
{
	struct link_state pf;
	struct path *path;
	struct port *vf;

	set_up(1, (struct env){});
	path = path_open(PATH_XDP_TX);
	vf = sriov_vf(0);
	pf = port_state(&netif);

	sriov_count_anew();
	stream_send(stream_open(addressed_sender(vf, pf.mac, stranger), NULL),
		    FRAMES);
	WAIT_EQ(sriov_counted().tx_spoofed, FRAMES);
	stream_run(path->stream, FRAMES);
	CHECK_EQ(LIVE(path->prog->bss->seen), FRAMES);
}

struct port *sriov_jumbo_vf(void)
{
	struct port *vf = vf_open(&netif, 0);

	port_set_mtu(&peer, VF_MTU);
	port_set_mtu(vf, VF_MTU);
	vf_up(vf, &peer);
	return vf;
}

void sriov_send_too_long(const struct port *vf)
{
	struct counters *before = counters_read(&netif);
	const struct port *senders[] = { vf, &peer };

	sriov_count_anew();
	for (unsigned int i = 0; i < ARRAY_SIZE(senders); i++) {
		struct stream *stream = stream_between(senders[i], &netif);

		stream_lengths(stream, 4097, VF_MTU + ETH_HLEN);
		stream_send(stream, 8);
	}
	WAIT_EQ(moved(before, "rx_too_long") + sriov_counted().rx_oversize, 16);
}

/* An 82599's VFs may have jumbo frames only if the PF has. */
static void larger_vf_mtu(long unused)
{
	struct prog *prog;

	set_up(1, (struct env){});
	prog = prog_load(PROG_PLAIN, XDP_DROP);
	xdp_attach(&netif, prog->fd);
	env_settle();

	/* Only the 82599, which has no limit for a queue, needs whole pages. */
	prog->bss->head = -WHOLE_PAGE_HEAD;
	stream_send(stream_open(wire_sender(&peer), NULL), 1);
	WAIT_EQ(LIVE(prog->bss->seen), 1);
	WAIT_EQ(LIVE(prog->bss->helper_failed), !is_82599(&netif));
	*prog->bss = (struct action){ .verdict = XDP_PASS };

	if (is_82599(&netif)) {
		port_set_mtu(&netif, ETH_DATA_LEN + 4);
		env_settle();
	}
	sriov_send_too_long(sriov_jumbo_vf());
	CHECK_EQ(LIVE(prog->bss->seen), 0);
	stream_run(stream_between(&peer, &netif), FRAMES);
}

static void vf_resets_and_listens(long unused)
{
	struct restart_marks marks;
	struct path *path;
	struct port *vf;

	set_up(1, (struct env){});
	path = path_open(PATH_XDP_TX);
	vf = sriov_vf(0);
	marks = restart_marks(&netif);

	stream_start(path->stream, LOSSLESS);
	vf_reset_function(vf);
	port_set_up(vf, false);
	port_set_flag(vf, IFF_PROMISC, true);
	vf_up(vf, &peer);
	stream_progress(path->stream, FRAMES);
	stream_stop(path->stream);
	check_vf_works(vf, path->prog);
	check_no_restart(&netif, marks);
}

/* The ring fills before the card has read its context, and is restarted. */
static void hung_ring(long unused)
{
	struct counters *before;
	struct path *path;

	set_up(1, (struct env){ .queues = 1 });
	/* Beside VFs a full queue drops, so only the Tx rings may be short. */
	rings_set(&netif, rings_get(&netif).rx_pending, 64);
	env_settle();
	path = path_open(PATH_XDP_TX);
	before = counters_read(&netif);
	model_set(model_of(&netif), MODEL_TX_HANG, MODEL_HANG_QUEUES);
	path->stream->flows = 1;
	path_offer(path, 3 * FRAMES);
	WAIT_FOR(moved(before, "tx_xdp_hangs"));
	WAIT_EQ(moved(before, "tx_xdp_purged") + refused_moved(before),
		3 * FRAMES);
	/* The Tx ring must hold a burst before it has reclaimed the last. */
	path->stream->burst = 16;
	stream_run(path->stream, FRAMES);
}

static void vfs_come_and_go(long unused)
{
	static const unsigned int counts[] = { 0, 32, 0, 3 };
	struct path *path;

	set_up(1, (struct env){});
	path = path_open(PATH_BIDIR);
	stream_start(path->stream, LOSSY);
	for (unsigned int i = 0; i < ARRAY_SIZE(counts); i++) {
		context("%u VFs", counts[i]);
		must_succeed(vfs_try_count(&netif, counts[i]), "set the VFs");
		stream_progress(path->stream, FRAMES);
	}
	stream_stop(path->stream);
}

struct reader {
	pthread_t thread;
	__u64 reads;
	bool done;
};

static void *keep_reading(void *arg)
{
	static struct {
		struct ethtool_stats head;
		__u64 values[MOST_COUNTERS];
	} stats;
	struct reader *self = arg;

	while (!LIVE(self->done)) {
		stats.head = (struct ethtool_stats){ .cmd = ETHTOOL_GSTATS };
		self->reads += !ethtool_try(&netif, &stats);
	}
	return NULL;
}

static void stop_reading(void *arg)
{
	struct reader *reader = arg;

	__atomic_store_n(&reader->done, true, __ATOMIC_RELEASE);
	pthread_join(reader->thread, NULL);
}

/* Reading the PF's counters updates those of each VF. */
static void vfs_go_while_read(long unused)
{
	struct reader *reader = case_alloc(sizeof(*reader));

	set_up(MOST_VFS, (struct env){});
	must_succeed(-pthread_create(&reader->thread, NULL, keep_reading,
				     reader), "start a thread");
	defer(stop_reading, reader);
	for (int i = 0; i < REMOVALS; i++) {
		__u64 reads;

		must_succeed(vfs_try_count(&netif, MOST_VFS), "add the VFs");
		reads = LIVE(reader->reads);
		WAIT_FOR(LIVE(reader->reads) > reads);
		must_succeed(vfs_try_count(&netif, 0), "remove the VFs");
	}
	undo_now(reader);
	CHECK_EQ(vfs_count(&netif), 0);
}

/* These would have the stock Rx routines, so each order is refused. */
static void excluded(long legacy_rx)
{
	const char *flag = legacy_rx ? "legacy-rx" : "page-pool";
	int log = klog_open();
	struct prog *prog;

	set_up(1, (struct env){});
	prog = prog_attach(&netif, XDP_PASS);
	CHECK_EQ(flag_try(&netif, flag, legacy_rx), -EINVAL);
	CHECK(klog_find(log, "refused", flag));

	xdp_detach(&netif);
	flag_set(&netif, flag, legacy_rx);
	CHECK_EQ(xdp_try_attach(&netif, prog->fd), -EINVAL);
	CHECK_CONTAINS(nl_extack(), flag);

	vfs_set(&netif, 0, VFS_UNPROBED);
	xdp_attach(&netif, prog->fd);
	CHECK_EQ(vfs_try_count(&netif, 1), -EINVAL);
	CHECK(klog_find(log, "refused", flag));
	CHECK_EQ(vfs_count(&netif), 0);
}

void add_xdp_cases(void)
{
	ktap_add(vfs_first, 1, "xdp_after_1_vf");
	ktap_add(vfs_first, 63, "xdp_after_63_vfs");
	ktap_add(program_first, 31, "xdp_before_31_vfs");
	ktap_add(jumbo, 0, "xdp_jumbo");
	ktap_add(target, 7, "xdp_target");
	ktap_add(target, 32, "xdp_target_32_vfs");
	ktap_add(full_pool, 0, "xdp_full_pool");
	ktap_add(to_and_from_a_vf, 0, "xdp_to_and_from_a_vf");
	ktap_add(broadcast, 0, "xdp_broadcast");
	ktap_add(to_its_own_address, 0, "xdp_to_its_own_address");
	ktap_add(anti_spoofing, 0, "xdp_anti_spoofing");
	ktap_add(larger_vf_mtu, 0, "xdp_larger_vf_mtu");
	ktap_add(vf_resets_and_listens, 0, "xdp_vf_resets_and_listens");
	ktap_add(hung_ring, 0, "xdp_hung_ring");
	ktap_add(vfs_come_and_go, 0, "xdp_vfs_come_and_go");
	ktap_add(vfs_go_while_read, 0, "vfs_go_while_read");
	ktap_add(excluded, true, "xdp_excludes_legacy_rx");
	ktap_add(excluded, false, "xdp_excludes_stock_path");
}
