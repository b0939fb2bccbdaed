// SPDX-License-Identifier: GPL-2.0
/* Programs that move a frame's head or tail, within and across buffers. */
#include "lib/bpf/meta.h"
#include "lib/path.h"
#include "lib/tier.h"
#include "lib/xsk.h"

#define HARDWARE_MIN	17
#define HEAD_GROWTH	200
/* At most so much of a buffer's two ends is the kernel's. */
#define XDP_FRAME_SIZE	40
#define SHARED_INFO	320

/* Send one frame through an action that moves its ends, and check it. */
static void exchange(struct path *path, int len, int head, int tail)
{
	__u8 room[XDP_PACKET_HEADROOM + FRAME_MAX] = {}, got[FRAME_MAX];
	__u8 *sent = room + XDP_PACKET_HEADROOM, *want = sent + head;
	int want_len = len - head + tail, got_len;
	struct action *bss = path->prog->bss;

	context("%d bytes, head moved by %d, tail by %d", len, head, tail);
	bss->head = head;
	bss->tail = tail;
	frame_build(sent, len, 0, len + head + tail, 0);
	send_frame(path->stream->from, sent, len);
	WAIT_FOR((got_len = path->stream->to->receive(path->stream->to, got,
						      100)) ||
		 LIVE(bss->helper_failed));
	if (bss->helper_failed)
		fail("the kernel refused the adjustment");

	memmove(want, sent, ETH_HLEN);
	/* What the head grew into is whatever the buffer held. */
	if (head < 0)
		memcpy(want + ETH_HLEN, got + ETH_HLEN, -head);
	if (bss->edit)
		frame_edit(want, want_len);

	/* Padding must be zeroes, and not the bytes that were cut off. */
	if (want_len < FRAME_MIN && path->kind != PATH_PASS) {
		memset(want + want_len, 0, FRAME_MIN - want_len);
		want_len = FRAME_MIN;
	}
	frame_compare(got, got_len, want, want_len);
}

static void check_refused(struct path *path, int len, int head, int tail)
{
	struct action *bss = path->prog->bss;
	__u8 frame[FRAME_MAX];

	context("%d bytes, head moved by %d, tail by %d", len, head, tail);
	bss->head = head;
	bss->tail = tail;
	frame_build(frame, len, 0, 0, 0);
	send_frame(path->stream->from, frame, len);
	WAIT_EQ(LIVE(bss->helper_failed), 1);
	bss->helper_failed = 0;
}

static const struct layout {
	const char *name;
	struct env env;
	bool rx_all;
	int headroom, size;
} layouts[] = {
	{ "default", {}, false, 192, 2048 },
	{ "whole_pages", { .flags_on = "xdp-whole-pages" }, false, 256, 4096 },
	{ "mtu_1501", { .mtu = ETH_DATA_LEN + 1 }, false, 256, 4096 },
	{ "rx_all", {}, true, 256, 4096 },
};

/* By default a program has the room that stock gives it, to the byte. */
static void room(long index)
{
	const struct layout *layout = &layouts[index];
	int longest = layout->size - layout->headroom - SHARED_INFO;
	struct path *path;

	env_setup(layout->env);
	if (layout->rx_all) {
		feature_override(&netif, "rx-all", true);
		env_settle();
	}
	path = path_open(PATH_PASS);
	/* Once in each half of a page */
	for (int i = 0; i < 2; i++) {
		exchange(path, 1300, XDP_FRAME_SIZE - layout->headroom, 0);
		check_refused(path, 1300, XDP_FRAME_SIZE - 9 - layout->headroom,
			      0);
		exchange(path, 1300, 0, longest - 1300);
		check_refused(path, 1300, 0, longest - 1300 + 1);
		exchange(path, FRAME_MIN, 0, longest - FRAME_MIN);
	}
}

static void headroom(long kind)
{
	const int most = layouts->headroom - XDP_FRAME_SIZE;
	struct path *path;

	ENV();
	path = path_open(kind);
	exchange(path, FRAME_MIN, -most, 0);
	exchange(path, 1300, -most, 0);
	exchange(path, 1300, -1, 0);
}

static void one_buffer(long kind)
{
	static const int moves[] = { -64, -3, 0, 1, 64 };
	static const int lens[] = { 200, 256, 1380 };
	struct path *path;

	ENV();
	path = path_open(kind);
	for (unsigned int l = 0; l < ARRAY_SIZE(lens); l++)
		for (unsigned int h = 0; h < ARRAY_SIZE(moves); h++)
			for (unsigned int t = 0; t < ARRAY_SIZE(moves); t++)
				exchange(path, lens[l], moves[h], moves[t]);
}

static void runts(long kind)
{
	struct counters *before;
	struct path *path;

	ENV();
	path = path_open(kind);
	for (enum tier first = 0; first < TIERS; first++) {
		if (first)
			tiers_from(&netif, first);
		before = counters_read(&netif);
		for (int len = ETH_HLEN; len <= HARDWARE_MIN + 1; len++)
			exchange(path, 100, 0, len - 100);
		WAIT_EQ(moved(before, "tx_xdp_packets"), 5);
		CHECK_EQ(moved(before, "tx_xdp_padded"),
			 HARDWARE_MIN - ETH_HLEN);
	}
}

static void remove_hook(void *hook)
{
	bpf_tc_hook_destroy(hook);
}

static struct meta_check *watch_metadata(void)
{
	struct bpf_tc_hook *hook = case_alloc(sizeof(*hook));
	struct bpf_object *object = object_open("meta");
	struct meta_check *check = object_load(object);
	struct bpf_tc_opts filter = {
		.sz = sizeof(filter),
		.prog_fd = bpf_program__fd(object_program(object, "inspect")),
	};

	hook->sz = sizeof(*hook);
	hook->ifindex = netif.ifindex;
	hook->attach_point = BPF_TC_INGRESS;
	must_succeed(bpf_tc_hook_create(hook), "add a clsact qdisc");
	defer(remove_hook, hook);
	must_succeed(bpf_tc_attach(hook, &filter), "add a tc filter");
	hook->attach_point |= BPF_TC_EGRESS;
	return check;
}

/* Short frames are copied, long ones are not, and jumbo ones have fragments. */
static void metadata(long unused)
{
	struct meta_check *check;
	struct path *path;

	ENV(.mtu = JUMBO_MTU);
	tunable_set(&netif, ETHTOOL_RX_COPYBREAK, 256);
	check = watch_metadata();
	path = path_open(PATH_PASS);
	check->expected = 0x5ca1ab1e;
	path->prog->bss->meta = check->expected;

	stream_lengths(path->stream, FRAME_MIN, 300);
	stream_run(path->stream, 32);
	stream_lengths(path->stream, FRAME_MIN, JUMBO_FRAME);
	stream_run(path->stream, 32);
	WAIT_EQ(LIVE(check->matched), 64);
}

enum buffers { POOL_PAGES, SOCKET_CHUNKS, STOCK_BUFFERS };

/* Passes frames that $NETIF has received into such buffers. */
static struct path *open_pass(enum buffers buffers)
{
	struct path *path;

	ENV(.model = true, .queues = 1, .legacy_rx = buffers == STOCK_BUFFERS);
	path = path_open(PATH_PASS);
	if (buffers == SOCKET_CHUNKS)
		xsk_open(&netif, (struct xsk_options){});
	path->prog->bss->edit = false;
	return path;
}

/* The driver pads these, which must not take the skb's headroom away. */
static void metadata_of_runts(long buffers)
{
	struct model_source one = { .count = 1, .len = 100 };
	struct path *path = open_pass(buffers);
	struct meta_check *check = watch_metadata();
	unsigned int sent = 0;

	check->expected = 0x5ca1ab1e;
	path->prog->bss->meta = check->expected;
	for (int len = ETH_HLEN; len <= FRAME_MIN; len++) {
		context("shrunk to %d bytes", len);
		path->prog->bss->tail = len - one.len;
		path_flood(path, one);
		WAIT_EQ(LIVE(check->seen), ++sent);
		CHECK_EQ(check->matched, sent);
	}
}

/* The NIC has vouched for the packet that came in, and for no other. */
static void checksum_verdict(long buffers)
{
	static const struct {
		int head, tail;
		bool trusted;
	} moves[] = {
		{ 0, 0, true }, { 4, 0, true }, { 8, 0 }, { 50, 0 }, { 0, -8 },
		{ 50, 50 }, { -4, 0, true }, { -28, 0 }, { 0, 0, true },
	};
	struct path *path = open_pass(buffers);
	struct meta_check *check = watch_metadata();

	for (unsigned int i = 0; i < ARRAY_SIZE(moves); i++) {
		/* Those have no headroom, so the kernel refuses small moves. */
		if (buffers == STOCK_BUFFERS && moves[i].head &&
		    moves[i].head < 50)
			continue;
		context("head moved by %d, tail by %d", moves[i].head,
			moves[i].tail);
		*check = (struct meta_check){};
		path->prog->bss->head = moves[i].head;
		path->prog->bss->tail = moves[i].tail;
		path_flood(path, (struct model_source){
			.count = 16, .len = 120, .len_max = 1400,
			.sizes = MODEL_SIZES_MIXED,
		});
		WAIT_EQ(LIVE(check->seen), 16);
		CHECK_EQ(check->csum_trusted, moves[i].trusted ? 16 : 0);
	}
}

static void move_head(struct path *path, int len)
{
	static const int moves[] = {
		-HEAD_GROWTH, -1, 1, 256, RX_BUFFER - 64
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(moves); i++)
		if (len - moves[i] <= JUMBO_FRAME)
			exchange(path, len, moves[i], 0);
}

/* To one byte either side of each buffer's end, and into the first buffer */
static void cut_tail(struct path *path, int len)
{
	for (int end = RX_BUFFER; end < len; end += RX_BUFFER)
		for (int keep = end - 1; keep <= end + 1 && keep < len; keep++)
			exchange(path, len, 0, keep - len);
	exchange(path, len, 0, FRAME_MIN - len);
	exchange(path, len, 100, 200 - len);
}

static void across_buffers(long kind)
{
	static const int lens[] = {
		RX_BUFFER, RX_BUFFER + 1, 2 * RX_BUFFER, 2 * RX_BUFFER + 1,
		3 * RX_BUFFER + 1, JUMBO_FRAME
	};
	struct path *path;

	path_needs_frags(kind);
	ENV(.mtu = JUMBO_MTU);
	path = path_open(kind);
	for (unsigned int i = 0; i < ARRAY_SIZE(lens); i++) {
		move_head(path, lens[i]);
		cut_tail(path, lens[i]);
		if (lens[i] == JUMBO_FRAME)
			continue;
		exchange(path, lens[i], 0, 1);
		exchange(path, lens[i], -50, 400);
	}
	exchange(path, RX_BUFFER + 1, 0, RX_BUFFER - 1);
}

/* The last buffer can grow up to its shared info, and not a byte further. */
static void tail_limit(long buffers)
{
	int page_room = getpagesize() - XDP_PACKET_HEADROOM - SHARED_INFO;
	int len = buffers * RX_BUFFER, most = page_room - RX_BUFFER;
	struct path *path;

	ENV(.mtu = JUMBO_MTU);
	path = path_open(PATH_XDP_TX);
	exchange(path, len, 0, most);

	/* A fragment has no shared info of its own, but it has an end. */
	check_refused(path, len, 0, most + 1 + (buffers > 1 ? SHARED_INFO : 0));
}

int main(int argc, char **argv)
{
	static const enum path_kind kinds[] = {
		PATH_PASS, PATH_XDP_TX, PATH_OTHER_PORT
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(kinds); i++) {
		const char *name = path_name(kinds[i]);

		ktap_add(headroom, kinds[i], "headroom_%s", name);
		ktap_add(one_buffer, kinds[i], "one_buffer_%s", name);
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(layouts); i++)
		ktap_add(room, i, "room_%s", layouts[i].name);
	ktap_add(runts, PATH_XDP_TX, "runts_xdp_tx");
	ktap_add(runts, PATH_OTHER_PORT, "runts_other_port");
	ktap_add(runts, PATH_VETH, "runts_veth");
	ktap_add(metadata, 0, "metadata");
	ktap_add(metadata_of_runts, POOL_PAGES, "metadata_of_runts");
	ktap_add(metadata_of_runts, SOCKET_CHUNKS, "metadata_of_runts_xsk");
	ktap_add(checksum_verdict, POOL_PAGES, "checksum_verdict");
	ktap_add(checksum_verdict, SOCKET_CHUNKS, "checksum_verdict_xsk");
	ktap_add(checksum_verdict, STOCK_BUFFERS, "checksum_verdict_legacy_rx");
	for (unsigned int i = 0; i < ARRAY_SIZE(kinds); i++)
		ktap_add(across_buffers, kinds[i], "across_buffers_%s",
			 path_name(kinds[i]));
	ktap_add(tail_limit, 1, "tail_limit_one_buffer");
	ktap_add(tail_limit, 2, "tail_limit_fragment");
	return ktap_run(argc, argv);
}
