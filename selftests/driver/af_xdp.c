// SPDX-License-Identifier: GPL-2.0
/* AF_XDP sockets, in copy and in zero-copy mode. */
#include <bpf/btf.h>
#include <limits.h>
#include <linux/capability.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "lib/irqs.h"
#include "lib/path.h"
#include "lib/pause.h"
#include "lib/xsk.h"

/* More than the rings and the socket's memory hold, so that all is reused */
#define FRAMES		1500

#define COPY		BIT(0)
#define SMALL_CHUNKS	BIT(1)
#define STOCK_PATH	BIT(2)
#define NO_WAKEUP	BIT(3)
#define FRAGS		BIT(4)

/* Of a step that is timed, as a busy host can only make it longer */
#define TRIES		8

static struct xsk_options options_of(long variant)
{
	return (struct xsk_options){
		.queue = queues_get(&netif) - 1,
		.chunk_size = variant & SMALL_CHUNKS ? 2048 : 4096,
		.copy = variant & COPY,
		.no_wakeup = variant & NO_WAKEUP,
		.frags = variant & FRAGS,
	};
}

/* Stable releases got this member with Tx batches of whole frames. */
static bool kernel_has_frags(void)
{
	static struct btf *btf;
	const struct btf_type *pool;
	int id;

	btf = btf ?: btf__load_vmlinux_btf();
	must(btf ? 0 : -1, "read the kernel's types");
	id = btf__find_by_name_kind(btf, "xsk_buff_pool", BTF_KIND_STRUCT);
	CHECK_GE(id, 1);
	pool = btf__type_by_id(btf, id);
	for (int i = 0; i < btf_vlen(pool); i++)
		if (!strcmp(btf__str_by_offset(btf,
					       btf_members(pool)[i].name_off),
			    "tx_descs_nentries"))
			return true;
	return false;
}

static void set_up(long variant)
{
	if ((variant & FRAGS) && !kernel_has_frags())
		skip("the kernel has no multi-buffer AF_XDP");
	ENV(.flags_off = variant & STOCK_PATH ? "page-pool" : NULL,
	    .mtu = variant & FRAGS ? JUMBO_MTU : 0);
}

struct receiver {
	struct xsk *xsk;
	struct prog *prog;
	struct stream *stream;
};

/* Steering has to be repeated after a restart. */
static void steer_to(const struct xsk *xsk)
{
	env_settle();
	rss_steer(&netif, xsk->options.queue);
}

static struct receiver open_receiver(struct xsk_options options)
{
	struct receiver r = { .prog = prog_attach(&netif, XDP_PASS) };

	r.xsk = xsk_open(&netif, options);
	prog_to_socket(r.prog, options.queue, r.xsk->endpoint.fd);
	steer_to(r.xsk);
	r.stream = stream_open(wire_sender(&peer), &r.xsk->endpoint);
	return r;
}

/* All lengths near the end of a buffer, which is a whole number of KB */
static void run_jumbo(struct stream *stream)
{
	for (unsigned int end = 1024; end < JUMBO_FRAME; end += 1024)
		stream_sweep(stream, end - 2, end + 2);
	stream_lengths(stream, FRAME_MIN, JUMBO_FRAME);
	stream_run(stream, 300);
}

static void receive(long variant)
{
	struct counters *before;
	struct receiver r;

	set_up(variant);
	r = open_receiver(options_of(variant));
	before = counters_read(&netif);
	stream_sweep(r.stream, 1000, 1050);
	stream_sweep(r.stream, FRAME_MIN, ETH_FRAME_LEN);
	if (variant & FRAGS)
		run_jumbo(r.stream);
	if (!(variant & STOCK_PATH))
		WAIT_EQ(moved(before, "rx_queue_%u_xdp_redirect",
			      r.xsk->options.queue), r.stream->sent);
	CHECK_EQ(!!moved(before, "rx_xsk_copied"), !!(variant & FRAGS));
}

static void send_through(struct xsk *xsk, unsigned int count)
{
	struct endpoint *listener = wire_listener(&peer);

	stream_run(stream_open(&xsk->endpoint, listener), count);
	WAIT_EQ(xsk_completed(xsk), xsk->submitted);
	undo_now(listener);
}

static void transmit(long variant)
{
	struct receiver r;

	set_up(variant);
	r = open_receiver(options_of(variant));
	env_tx_lag(&netif, 500);
	send_through(r.xsk, 600);
	if (variant & FRAGS)
		run_jumbo(stream_open(&r.xsk->endpoint, wire_listener(&peer)));
	WAIT_EQ(xsk_completed(r.xsk), r.xsk->submitted);
}

/* What the field holds beforehand is part of the sum, as a pseudo-header's. */
static void put_checksum(__u8 *frame, unsigned int len, unsigned int start,
			 unsigned int offset)
{
	__u32 sum = 0;

	for (unsigned int i = start; i < len; i++)
		sum += frame[i] << ((i - start) % 2 ? 0 : 8);
	sum = 0xffff - sum % 0xffff;
	frame[start + offset] = sum >> 8;
	frame[start + offset + 1] = sum;
}

static struct xsk *open_checksummer(long variant)
{
	struct xsk_options options;

	set_up(variant);
	if (!netdev_family_exists())
		skip("the kernel has no Tx metadata");
	options = options_of(variant);
	options.tx_metadata = true;
	options.send_only = true;
	return xsk_open(&netif, options);
}

static void checksum(long variant)
{
	/* UDP, TCP, none, TCP over IPv6, and two that the card cannot do */
	static const __u16 requests[][2] = {
		{ 34, 6 }, { 34, 16 }, { 0, 0 }, { 54, 16 },
		{ 34, 2 }, { 35, 6 },
	};
	struct xsk *xsk = open_checksummer(variant);
	struct endpoint *listener = wire_listener(&peer);
	unsigned int max = variant & FRAGS ? JUMBO_FRAME : ETH_FRAME_LEN;
	__u8 frame[FRAME_MAX];

	for (unsigned int i = 0; i < 300; i++) {
		const __u16 *request = requests[i / 2 % ARRAY_SIZE(requests)];
		unsigned int len = max - i * 331 % (max - 100);

		context("%u bytes, %u + %u", len, request[0], request[1]);
		xsk->checksum.start = request[0];
		xsk->checksum.offset = request[1];
		frame_build(frame, len, 0, i, 0);
		/* The sink would take a checksum in its payload for damage. */
		memset(frame + MODEL_HEADERS, i, sizeof(struct model_stamp));
		send_frame(&xsk->endpoint, frame, len);
		if (request[0])
			put_checksum(frame, len, request[0], request[1]);
		expect_frame(listener, frame, len);
	}
	WAIT_EQ(xsk_completed(xsk), xsk->submitted);
}

/* They are counted and complete in their turn, and stop no other frame. */
static void bad_frames(long unused)
{
	struct xsk *xsk = open_checksummer(FRAGS);
	struct counters *before = counters_read(&netif);
	struct stream *good, *bad = stream_open(&xsk->endpoint, NULL);

	env_tx_lag(&netif, 5000);
	good = stream_open(&xsk->endpoint, wire_listener(&peer));
	for (int i = 0; i < 8; i++) {
		stream_send(good, i % 2 * 8);
		stream_lengths(bad, 9729, FRAME_MAX);
		stream_send(bad, 20);

		xsk->checksum.start = 99;
		stream_lengths(bad, FRAME_MIN, 100);
		stream_send(bad, 20);
		xsk->checksum.start = 0;
		WAIT_EQ(xsk_kick(xsk), xsk->submitted);
	}
	stream_collect(good, good->sent);
	CHECK_EQ(moved(before, "tx_xdp_bad_frame"), bad->sent);
	CHECK_EQ(moved(before, "tx_xdp_packets"), good->sent);
}

static void set_raw_io(void *on)
{
	struct __user_cap_header_struct self = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[_LINUX_CAPABILITY_U32S_3];

	must(syscall(SYS_capget, &self, caps), "read the capabilities");
	CHECK(caps->permitted & BIT(CAP_SYS_RAWIO));
	caps->effective = caps->permitted & ~(on ? 0 : BIT(CAP_SYS_RAWIO));
	must(syscall(SYS_capset, &self, caps), "set the capabilities");
}

/*
 * The kernel trusts a frame's table of fragments, so that must not lie in the
 * socket's memory. An owner can drop a privilege, and keep the memory.
 */
static void frags_are_copied(long privileged)
{
	struct counters *before;
	struct receiver r;

	set_up(FRAGS);
	/* The ring then holds every chunk, and leaves none to copy into. */
	rings_set(&netif, 2 * XSK_RX_CHUNKS, 512);
	defer(set_raw_io, &r);
	set_raw_io(privileged ? &r : NULL);
	r = open_receiver(options_of(FRAGS));
	before = counters_read(&netif);
	r.stream->burst = 1;
	stream_sweep(r.stream, RX_BUFFER - 7, RX_BUFFER + 8);
	WAIT_EQ(moved(before, "rx_xsk_copied"), 8);
	run_jumbo(r.stream);
}

/*
 * Frames of three chunks repeat their first or their last one, in turn. That
 * spoils only their bytes.
 */
static void frags_repeat_a_chunk(long unused)
{
	struct xsk_options options = { .frags = true, .fill_twice = true };
	struct counters *before;
	struct receiver r;

	set_up(FRAGS);
	r = open_receiver(options);
	before = counters_read(&netif);
	stream_lengths(r.stream, 8000, 8000);
	for (int sent = 1; sent <= 32; sent++) {
		stream_send(r.stream, 1);
		WAIT_EQ(sum_moved(before, "rx_xdp_redirect*"), sent);
	}
	CHECK_EQ(moved(before, "rx_xsk_copied"), 32);
}

/* Some kernels keep the end of a chunk for that table. */
static void frags_in_tiny_chunks(long unused)
{
	struct xsk_options options = {
		.chunk_size = 2048, .headroom = 600, .frags = true,
	};
	struct xsk *xsk;
	int err;

	set_up(FRAGS);
	port_set_mtu(&netif, ETH_DATA_LEN);
	err = xsk_try_open(&xsk, &netif, options);
	if (err)
		return CHECK_EQ(err, -EINVAL);

	xsk_close(xsk);
	stream_run(open_receiver(options).stream, 600);
}

static void frags_need_our_path(long unused)
{
	struct xsk *xsk;
	int log;

	set_up(FRAGS);
	log = klog_open();
	xsk = xsk_open(&netif, options_of(FRAGS));
	CHECK_EQ(flag_try(&netif, "page-pool", false), -EINVAL);
	CHECK(klog_find(log, netif.name, "multi-buffer"));
	xsk_close(xsk);

	flag_set(&netif, "page-pool", false);
	CHECK_EQ(xsk_try_open(&xsk, &netif, options_of(FRAGS)), -EOPNOTSUPP);
}

static void send_only(long with_program)
{
	struct xsk_options options;
	struct counters *before;
	struct stream *stream;
	struct xsk *xsk;

	ENV();
	if (with_program)
		prog_attach(&netif, XDP_PASS);
	options = options_of(0);
	options.send_only = true;
	xsk = xsk_open(&netif, options);
	steer_to(xsk);
	before = counters_read(&netif);
	send_through(xsk, 600);
	WAIT_EQ(moved(before, "tx_xdp_packets"), 600);

	/* The socket has no buffers to receive into, and must not need any. */
	stream = stream_open(wire_sender(&peer), wire_listener(&netif));
	stream_run(stream, 600);
}

/*
 * The kernel asks for no wakeup for such a socket, so its Rx queue's poll has
 * to serve its Tx ring. Without a program it has no Rx queue to point to.
 */
static void busy_poll(long with_program)
{
	struct xsk_options options;
	struct xsk *xsk;
	__u64 start;

	ENV();
	if (with_program)
		prog_attach(&netif, XDP_PASS);
	options = options_of(0);
	options.send_only = !with_program;
	xsk = xsk_open(&netif, options);
	env_settle();
	socket_busy_poll(xsk->endpoint.fd, 64);
	start = now_ms();
	send_through(xsk, FRAMES);
	/* The watchdog's interrupts alone would send 64 frames every 2 s. */
	CHECK_LE(now_ms() - start, FRAMES / 64 * 2000);
}

static void short_frames(long unused)
{
	struct endpoint *listener;
	__u8 frame[FRAME_MIN];
	struct xsk *xsk;

	ENV();
	xsk = xsk_open(&netif, (struct xsk_options){ .send_only = true });
	env_settle();
	listener = wire_listener(&peer);
	for (unsigned int len = 18; len >= ETH_HLEN; len--) {
		context("%u bytes", len);
		frame_build(frame, sizeof(frame), 0, 0, 0);
		send_frame(&xsk->endpoint, frame, len);
		memset(frame + len, 0, sizeof(frame) - len);
		expect_frame(listener, frame, sizeof(frame));
	}
	WAIT_EQ(xsk_completed(xsk), xsk->submitted);
}

static void other_verdicts(long variant)
{
	struct path *path;

	set_up(variant);
	path = path_open(PATH_SAME_PORT);
	steer_to(xsk_open(&netif, options_of(variant)));
	if (variant & FRAGS)
		stream_lengths(path->stream, FRAME_MIN, JUMBO_FRAME);
	env_tx_lag(&netif, 500);
	path_mix_verdicts(path, variant & FRAGS ? 60 : 200);
}

/* The socket's ring also takes what its CPU redirects, at the same time. */
static void shared_ring(long unused)
{
	unsigned int cpu = cpus_online() > 1;
	struct counters *before;
	struct stream *stream;
	struct path *path;
	struct xsk *xsk;

	ENV(.model = true);
	prog_attach(&netif, XDP_PASS);
	path = path_open(PATH_OTHER_PORT);
	xsk = xsk_open(&netif, (struct xsk_options){ .queue = cpu });
	env_settle();
	cpu_pin_interrupts(&peer, cpu);
	cpu_pin_interrupts(&netif, 0);
	cpu_pin(0);
	path_into_sink(path);
	env_tx_lag(&netif, 200);
	before = counters_read(&netif);

	model_start(model_of(&peer), &(struct model_source){
		.len = FRAME_MIN, .len_max = 1000, .sizes = MODEL_SIZES_MIXED,
		.burst = 32, .interval_us = 1000,
	});
	stream = stream_open(&xsk->endpoint, NULL);
	while (stream->sent < 4000 || LIVE(path->prog->bss->seen) < 4000)
		stream_send(stream, 32);
	model_stop(model_of(&peer));

	WAIT_EQ(LIVE(path->prog->bss->seen),
		model_of_counters(&peer).source_frames);
	WAIT_EQ(xsk_completed(xsk), stream->sent);
	path_check_sink(before, stream->sent + path->prog->bss->seen);
	CHECK_EQ(moved(before, "tx_xdp_purged"), 0);
}

/* Read the socket, and say whether @total frames have come or are @lost. */
static bool accounts_for(struct receiver *r, __u64 lost, __u64 total)
{
	stream_drain(r->stream);
	return r->stream->received + lost == total;
}

/* A frame that finds the socket's Rx ring full waits, or is counted. */
static void reader_is_slow(long unused)
{
	struct counters *before;
	struct receiver r;

	ENV();
	r = open_receiver((struct xsk_options){ .rx_ring = 64 });
	before = counters_read(&netif);
	stream_send(r.stream, 200);
	WAIT_FOR(moved(before, "rx_xdp_redirect_failed"));
	CHECK_EQ(moved(before, "rx_xdp_redirect"), 64);

	WAIT_FOR(accounts_for(&r, moved(before, "rx_xdp_redirect_failed"),
			      200));
	WAIT_EQ(verdicts_moved(before), 200);
	stream_run(r.stream, 600);
}

/* Only when the wait is over do the rest go, a poll's worth at a time. */
static void burst_waits_for_reader(long unused)
{
	struct waiter waiter = {};
	struct counters *before;
	__u64 lost;

	ENV(.model = true);
	open_receiver((struct xsk_options){ .rx_ring = 64 });
	before = counters_read(&netif);
	model_start(model_of(&netif), &(struct model_source){ .count = 200 });
	do {
		lost = moved(before, "rx_xdp_redirect_failed");
	} while (lost < 8 && keep_waiting(&waiter));
	CHECK_GE(lost, 64);
}

/*
 * Lets the socket keep all its chunks. Returns how many ms it took from the
 * last few until frames found none.
 */
static __u64 use_up_chunks(struct receiver *r, const struct counters *before)
{
	__u64 start;

	r->xsk->keep_chunks = true;
	stream_run(r->stream, XSK_RX_CHUNKS - 8);
	start = now_ms();
	while (!moved(before, "rx_xdp_redirect_failed")) {
		CHECK_LE(r->stream->sent, 4 * XSK_RX_CHUNKS);
		stream_send(r->stream, 16);
		sleep_ms(5);
		stream_drain(r->stream);
	}
	return now_ms() - start;
}

/* The one that sends must not make the queue forget the one that receives. */
static void pair_is_waited_for(long unused)
{
	struct receiver r;

	ENV();
	r = open_receiver((struct xsk_options){ .pair = true });
	CHECK_GE(use_up_chunks(&r, counters_read(&netif)), 70);
}

/* What is lost meanwhile is counted, and zero-copy comes back by itself. */
static void fill_ring_runs_dry(long variant)
{
	const char *lost =
		"rx_@(no_dma_resources|missed_errors|xdp_redirect_failed)";
	struct counters *before;
	struct receiver r;

	ENV();
	r = open_receiver(options_of(variant));
	before = counters_read(&netif);
	use_up_chunks(&r, before);
	WAIT_FOR(accounts_for(&r, sum_moved(before, lost), r.stream->sent));

	xsk_return_chunks(r.xsk);
	stream_run(r.stream, FRAMES);
	before = counters_read(&netif);
	stream_run(r.stream, 600);
	CHECK_EQ(moved(before, "rx_xsk_copied"), 0);
}

/* The host's frames on the socket's queue, and all on the others, go on. */
static void dry_socket_starves_nobody(long unused)
{
	struct receiver r;

	ENV();
	r = open_receiver(options_of(0));
	use_up_chunks(&r, counters_read(&netif));
	r.prog->bss->verdict = XDP_PASS;
	rss_spread(&netif);
	stream_run(stream_open(r.stream->from, wire_listener(&netif)), FRAMES);
}

/* Nor does one that is not read hold its queue up for long. */
static void full_socket_starves_nobody(long unused)
{
	struct counters *before;
	struct receiver r;

	ENV();
	r = open_receiver((struct xsk_options){ .rx_ring = 64 });
	before = counters_read(&netif);
	stream_send(r.stream, 200);
	WAIT_EQ(moved(before, "rx_xdp_redirect_failed"), 200 - 64);
	r.prog->bss->verdict = XDP_PASS;
	stream_run(stream_open(r.stream->from, wire_listener(&netif)), 600);
}

static void send_burst(unsigned int count)
{
	model_start(model_of(&netif), &(struct model_source){
		.pace = MODEL_PACE_TIMED, .count = count, .burst = count,
		.interval_us = 1000,
	});
	CHECK(model_wait(model_of(&netif), max_wait_ms()));
}

/* Only beside another queue may one drop, and one CPU gives only one. */
static void set_up_two_queues(bool pause, unsigned int ring)
{
	ENV(.model = true, .queues = 2, .ring = ring);
	pause_override(&netif, pause);
}

/* What the ring cannot take waits in the card, as for any other queue. */
static void burst_waits_in_card(long unused)
{
	struct xsk_tally tally = {};
	struct receiver r;

	set_up_two_queues(true, 512);
	r = open_receiver((struct xsk_options){
		.queue = queues_get(&netif) - 1, .chunks = 2048,
	});
	send_burst(1500);
	WAIT_EQ(LIVE(r.prog->bss->seen) + model_of_counters(&netif).rx_no_desc,
		1500);
	CHECK_EQ(model_of_counters(&netif).rx_no_desc, 0);
	WAIT_EQ((xsk_count_frames(r.xsk, &tally, UINT_MAX), tally.frames),
		1500);
}

/* Reads @count frames in fits. Returns how long it was away, at most. */
static __u64 read_in_fits(struct xsk *xsk, unsigned int count)
{
	struct xsk_tally tally = { .last_look_ms = now_ms() };
	__u64 deadline = now_ms() + max_wait_ms();
	__u64 lost_before = xsk_losses(xsk);

	model_start(model_of(&netif), &(struct model_source){
		.pace = MODEL_PACE_LINE, .obeys_pause = true, .count = count,
		.len = 1000,
	});
	while (tally.frames + xsk_losses(xsk) - lost_before < count) {
		struct model_counters card = model_of_counters(&netif);

		CHECK_EQ(card.rx_no_desc + card.rx_missed, 0);
		CHECK_LE(now_ms(), deadline);
		sleep_ms(50);
		xsk_count_frames(xsk, &tally, xsk->options.chunks);
	}
	if (tally.longest_absence_ms < XSK_PATIENCE_MS)
		CHECK_EQ(tally.frames, count);
	return tally.longest_absence_ms;
}

/* A reader that is busy for 50 ms at a time makes the sender wait. */
static void busy_reader_pauses_sender(long variant)
{
	struct xsk_options options;
	struct receiver r;

	set_up_two_queues(true, 512);
	options = options_of(variant);
	options.chunks = 256;
	r = open_receiver(options);
	for (int i = 1; read_in_fits(r.xsk, 1500) >= XSK_PATIENCE_MS; i++)
		CHECK_LE(i, 4 * TRIES);
	CHECK_GE(model_of_counters(&netif).rx_pauses, 1);
}

/* For how long a burst stands in the packet buffer, which all queues share */
static __u64 blockage_ms(void)
{
	__u64 start = now_ms();

	send_burst(300);
	while (model_of_counters(&netif).rx_waiting) {
		CHECK_LE(now_ms() - start, max_wait_ms());
		sleep_ms(2);
	}
	return now_ms() - start;
}

/* It does so once, whatever else the queue delivers afterwards. */
static void dead_socket_blocks_briefly(long rx_ring_is_short)
{
	struct xsk_options options = {
		.chunks = rx_ring_is_short ? 0 : 64, .rx_ring = 64,
	};
	__u64 first = UINT_MAX, again = UINT_MAX, ms, seen;
	struct receiver r;

	set_up_two_queues(true, 64);
	for (int i = 0; i < TRIES && (first > 150 || again > 50); i++) {
		r = open_receiver(options);
		ms = blockage_ms();
		first = MIN(first, ms);
		CHECK_EQ(model_of_counters(&netif).rx_no_desc, 0);
		WAIT_EQ(LIVE(r.prog->bss->seen), 300);

		prog_to_devmap(r.prog, 0, &peer);
		model_set(model_of(&peer), MODEL_WIRE, MODEL_WIRE_SINK);
		seen = model_of_counters(&peer).tx_wire;
		send_burst(8);
		WAIT_EQ(model_of_counters(&peer).tx_wire, seen + 8);
		model_set(model_of(&peer), MODEL_WIRE, MODEL_WIRE_CABLE);

		r.prog->bss->target = TARGET_SOCKET;
		ms = blockage_ms();
		again = MIN(again, ms);
		WAIT_EQ(xsk_losses(r.xsk), 2 * 300 - 64);
		xsk_close(r.xsk);
	}
	CHECK_GE(first, XSK_PATIENCE_MS);
	CHECK_LE(first, 150);
	CHECK_LE(again, 50);
}

/*
 * Such a socket never says that it has new chunks, and has too few to fill the
 * ring. The queue finds them all the same, and keeps no CPU busy for it.
 */
static void few_chunks_without_wakeup(long unused)
{
	struct xsk_options options = { .chunks = 64, .no_wakeup = true };
	struct irq_counts before;
	struct receiver r;

	set_up_two_queues(false, 512);
	r = open_receiver(options);
	r.xsk->keep_chunks = true;
	stream_run(r.stream, 60);
	sleep_ms(100);

	before = irqs_read(&netif);
	xsk_return_chunks(r.xsk);
	sleep_ms(300);
	CHECK_GE(irqs_since(&netif, &before).interrupts, 1);
	CHECK_LE(irqs_since(&netif, &before).softirqs, 30);

	send_burst(60);
	WAIT_EQ(LIVE(r.prog->bss->seen) + model_of_counters(&netif).rx_no_desc,
		120);
	CHECK_EQ(model_of_counters(&netif).rx_no_desc, 0);
}

/* Only rx-all lets in a frame that is longer than a chunk. */
static void discards_are_counted(long unused)
{
	struct counters *before;
	struct receiver r;

	ENV(.model = true);
	r = open_receiver(options_of(0));
	before = counters_read(&netif);
	model_start(model_of(&netif), &(struct model_source){
		.count = 64, .errors = MODEL_ERR_FRAME, .error_every = 1,
	});
	WAIT_EQ(moved(before, "rx_bad_frame"), 64);

	feature_override(&netif, "rx-all", true);
	steer_to(r.xsk);
	model_start(model_of(&netif), &(struct model_source){
		.count = 32, .len = 8000,
	});
	WAIT_EQ(moved(before, "rx_too_long"), 32);
	CHECK_EQ(moved(before, "rx_bad_frame"), 64);
	stream_run(r.stream, FRAMES);
}

static void check_chunk_refusal(int err, int log)
{
	CHECK_EQ(err, -EINVAL);
	if (!klog_find(log, netif.name, "chunk"))
		fail("the log gives no reason");
}

/* The NIC must never be able to write past the end of a chunk. */
static void chunk_too_small(long headroom)
{
	struct xsk_options options = {
		.chunk_size = 2048, .headroom = headroom,
	};
	struct xsk *xsk;

	ENV(.mtu = headroom ? 0 : 3000);
	CHECK_EQ(xsk_try_open(&xsk, &netif, options), -EINVAL);

	options.chunk_size = 4096;
	stream_sweep(open_receiver(options).stream,
		     port_state(&netif).mtu - 50,
		     port_state(&netif).mtu + ETH_HLEN);
}

/* With small chunks bound, only the port's limit keeps frames inside them. */
static void limit_stays_while_bound(long unused)
{
	struct stream *oversized;
	struct receiver r;
	struct xsk *xsk;
	int log;

	ENV(.model = true);
	log = klog_open();
	feature_override(&netif, "rx-all", true);
	check_chunk_refusal(xsk_try_open(&xsk, &netif,
					 options_of(SMALL_CHUNKS)), log);
	feature_request(&netif, "rx-all", false);

	port_set_mtu(&peer, 3000);
	r = open_receiver(options_of(SMALL_CHUNKS));
	check_chunk_refusal(port_try_mtu(&netif, 3000), log);
	CHECK(!feature_request(&netif, "rx-all", true));

	oversized = stream_open(r.stream->from, NULL);
	stream_lengths(oversized, 1793, 3000);
	stream_send(oversized, 32);
	WAIT_EQ(model_of_counters(&netif).rx_oversize, 32);
	stream_run(r.stream, 600);
}

/* The kernel tells the driver of the close only later. */
static void limit_goes_with_socket(long unused)
{
	struct receiver r;

	ENV();
	r = open_receiver(options_of(SMALL_CHUNKS));
	xsk_release(r.xsk);
	port_set_mtu(&netif, PLAIN_MTU_MAX);
	stream_run(stream_open(r.stream->from, wire_listener(&netif)), 600);
}

/*
 * Offers frames around the size of a chunk's room, and far above it. What the
 * NIC wrote past a chunk would lie in the headroom of the next.
 */
static void check_no_overrun(struct xsk_options options)
{
	static const __u8 zeroes[32];
	unsigned int size = options.chunk_size;
	unsigned int room = size - XDP_PACKET_HEADROOM - options.headroom;
	struct receiver r = open_receiver(options);
	struct model_source source = {
		.count = 64, .len = room - 32, .len_max = room + 31,
	};

	stream_sweep(r.stream, port_state(&netif).mtu - 20,
		     port_state(&netif).mtu + ETH_HLEN);
	for (int i = 0; i < 2; i++) {
		model_start(model_of(&netif), &source);
		CHECK(model_wait(model_of(&netif), max_wait_ms()));
		source.len = 2 * size;
		source.len_max = 0;
	}
	for (size_t at = 0; at < r.xsk->options.memory; at += size)
		if (memcmp(r.xsk->area + at, zeroes, sizeof(zeroes)))
			fail("the NIC wrote past chunk %zu", at / size - 1);
}

static void rx_all_fits_chunks(long unused)
{
	ENV(.model = true);
	feature_override(&netif, "rx-all", true);
	check_no_overrun((struct xsk_options){
		.chunk_size = 4096, .headroom = 1000,
	});
}

/* Here the port lets in more than fits, and only the queue's limit helps. */
static void queue_limit_fits_chunks(long stamped)
{
	ENV(.model = true, .mtu = 1200);
	if (is_82599(&netif))
		skip("the card has no limit for each queue");
	if (stamped)
		timestamps_enable(&netif);
	check_no_overrun((struct xsk_options){
		.chunk_size = 2048, .headroom = 512,
	});
	CHECK_GE(model_of_counters(&netif).rx_oversize, 64 + 31);
}

/* A frame that waits for the restarting queue would hold up all the others. */
static void bind_blocks_no_queue(long unused)
{
	struct xsk_options options;

	ENV(.model = true);
	options = options_of(0);
	prog_attach(&netif, XDP_DROP);
	rss_steer(&netif, options.queue);
	model_start(model_of(&netif), &(struct model_source){
		.pace = MODEL_PACE_TIMED, .burst = 1, .interval_us = 500,
	});
	for (int i = 0; i < 8; i++)
		xsk_close(xsk_open(&netif, options));
	CHECK_GE(model_of_counters(&netif).rx_delivered, 1);
	CHECK_EQ(model_of_counters(&netif).rx_early, 0);
}

static void bind_and_close_under_traffic(long unused)
{
	struct stream *stream;

	ENV();
	stream = path_open(PATH_BIDIR)->stream;
	env_tx_lag(&netif, 2000);
	env_tx_lag(&peer, 2000);
	stream_start(stream, LOSSY);
	for (unsigned int i = 0; i < 4; i++) {
		struct xsk *xsk = xsk_open(&netif, (struct xsk_options){
			.queue = i % queues_get(&netif),
		});

		stream_progress(stream, 128);
		xsk_close(xsk);
		stream_progress(stream, 128);
	}
	stream_stop(stream);
}

static void attach_and_detach_while_bound(long unused)
{
	struct stream *to_stack;
	struct receiver r;

	ENV();
	r = open_receiver(options_of(0));
	for (int i = 0; i < 3; i++) {
		stream_start(r.stream, LOSSY);
		xdp_detach(&netif);
		stream_stop(r.stream);
		steer_to(r.xsk);
		send_through(r.xsk, 32);

		xdp_attach(&netif, r.prog->fd);
		steer_to(r.xsk);
		stream_drain(r.stream);
		stream_run(r.stream, 64);
	}

	xdp_detach(&netif);
	steer_to(r.xsk);
	to_stack = stream_open(wire_sender(&peer), wire_listener(&netif));
	stream_run(to_stack, 64);
}

/* No chunk is lost: those on the Tx ring complete, those on Rx are reused. */
static void restarts_while_bound(long unused)
{
	struct receiver r;

	ENV();
	r = open_receiver(options_of(0));
	for (int i = 0; i < 3; i++) {
		struct stream *out = stream_open(&r.xsk->endpoint, NULL);

		env_tx_lag(&netif, 200000);
		stream_send(out, 32);
		if (i == 0) {
			port_set_up(&netif, false);
			port_set_up(&netif, true);
		} else if (i == 1) {
			port_set_mtu(&netif, 1600);
		} else {
			rings_set(&netif, 256, 256);
		}
		env_tx_lag(&netif, 0);
		steer_to(r.xsk);
		WAIT_EQ(xsk_kick(r.xsk), r.xsk->submitted);

		send_through(r.xsk, 64);
		stream_run(r.stream, 600);
	}
}

static void unbind_while_bound(long unused)
{
	struct receiver r;

	ENV();
	r = open_receiver((struct xsk_options){});
	stream_start(r.stream, LOSSY);
	env_tx_lag(&netif, 200000);
	driver_unbind(&netif);
	stream_stop(r.stream);
	driver_bind(&netif);
}

int main(int argc, char **argv)
{
	ktap_add(receive, COPY, "copy_receive");
	ktap_add(transmit, COPY, "copy_transmit");
	ktap_add(receive, 0, "receive");
	ktap_add(receive, SMALL_CHUNKS, "receive_small_chunks");
	ktap_add(transmit, SMALL_CHUNKS, "transmit");
	ktap_add(receive, FRAGS, "frags_receive");
	ktap_add(receive, FRAGS | SMALL_CHUNKS, "frags_receive_small_chunks");
	ktap_add(transmit, FRAGS | SMALL_CHUNKS, "frags_transmit");
	ktap_add(other_verdicts, FRAGS | SMALL_CHUNKS, "frags_other_verdicts");
	ktap_add(checksum, FRAGS, "frags_checksum");
	ktap_add(checksum, 0, "checksum");
	ktap_add(bad_frames, 0, "frags_bad_frames");
	ktap_add(frags_are_copied, false, "frags_copied_for_plain_owner");
	ktap_add(frags_are_copied, true, "frags_copied_for_privileged_owner");
	ktap_add(frags_repeat_a_chunk, 0, "frags_repeat_a_chunk");
	ktap_add(frags_in_tiny_chunks, 0, "frags_in_tiny_chunks");
	ktap_add(frags_need_our_path, 0, "frags_need_our_path");
	ktap_add(send_only, false, "send_only_without_program");
	ktap_add(send_only, true, "send_only_with_program");
	ktap_add(busy_poll, true, "busy_poll");
	ktap_add(busy_poll, false, "busy_poll_without_program");
	ktap_add(short_frames, 0, "short_frames");
	ktap_add(other_verdicts, 0, "other_verdicts");
	ktap_add(shared_ring, 0, "shared_ring");
	ktap_add(reader_is_slow, 0, "reader_is_slow");
	ktap_add(burst_waits_for_reader, 0, "burst_waits_for_reader");
	ktap_add(pair_is_waited_for, 0, "fill_ring_of_a_pair");
	ktap_add(fill_ring_runs_dry, 0, "fill_ring_runs_dry");
	ktap_add(fill_ring_runs_dry, NO_WAKEUP, "fill_ring_without_wakeup");
	ktap_add(dry_socket_starves_nobody, 0, "dry_socket_starves_nobody");
	ktap_add(full_socket_starves_nobody, 0, "full_socket_starves_nobody");
	ktap_add(burst_waits_in_card, 0, "pause_burst_waits_in_card");
	ktap_add(busy_reader_pauses_sender, 0, "pause_busy_reader");
	ktap_add(busy_reader_pauses_sender, NO_WAKEUP,
		 "pause_busy_reader_without_wakeup");
	ktap_add(dead_socket_blocks_briefly, false, "pause_dry_socket");
	ktap_add(dead_socket_blocks_briefly, true, "pause_full_socket");
	ktap_add(few_chunks_without_wakeup, 0, "few_chunks_without_wakeup");
	ktap_add(discards_are_counted, 0, "discards_are_counted");
	ktap_add(bind_blocks_no_queue, 0, "bind_blocks_no_queue");
	ktap_add(bind_and_close_under_traffic, 0, "bind_under_traffic");
	ktap_add(attach_and_detach_while_bound, 0, "bound_attach_and_detach");
	ktap_add(chunk_too_small, 512, "too_long_for_headroom");
	ktap_add(chunk_too_small, 0, "too_long_for_chunk");
	ktap_add(limit_stays_while_bound, 0, "too_long_while_bound");
	ktap_add(limit_goes_with_socket, 0, "too_long_until_closed");
	ktap_add(rx_all_fits_chunks, 0, "too_long_under_rx_all");
	ktap_add(queue_limit_fits_chunks, false, "rlpml");
	ktap_add(queue_limit_fits_chunks, true, "rlpml_with_timestamps");
	ktap_add(restarts_while_bound, 0, "bound_restarts");
	ktap_add(unbind_while_bound, 0, "bound_unbind");
	ktap_add(receive, STOCK_PATH | COPY, "stock_path_copy_receive");
	ktap_add(transmit, STOCK_PATH, "stock_path_transmit");
	return ktap_run(argc, argv);
}
