// SPDX-License-Identifier: GPL-2.0
/*
 * Runs an input once. What a port sends crosses the cable, and is passed to a
 * raw socket at the other port.
 */
#include <arpa/inet.h>
#include <fnmatch.h>
#include <zlib.h>

#include "input.h"

#define FENCE_LANE	(ASIDE_LANE + 1)
#define ARRIVALS_MAX	((GROUP_KEYS + 1) * TURNS)
#define SAME_COUNTERS	"@(rx_xdp_!(pass)|tx_xdp_@(packets|bytes|padded|" \
			"ring_full|no_link|map_failed|bad_frame|purged))"

/* The listener for the frames that each device sends */
static struct endpoint *listener[VETH + 1], *veth_sender;
static const struct stage *current;

struct arrival {
	struct label label;
	unsigned int position, len, crc;
};

struct marks {
	struct rtnl_link_stats64 link;
	struct counters *counters;
};

/* Frames of LACP come and go at any time. */
static bool has_other_frames(void)
{
	return stage_has_mode(current, "802.3ad");
}

void stage_open(const struct stage *stage)
{
	ENV(.model = true, .queues = 1, .mtu = stage->mtu);
	if (queues_get(&peer) != 1)
		queues_set(&peer, 1);
	router_open();
	router_add_veth();
	if (!(stage->members & BIT(IN))) {
		router_attach(IN);
		router_attach(OUT);
	}
	if (stage->bond_mode)
		bond_open(stage->bond_mode, stage->members);
	else
		env_settle();

	current = stage;
	listener[IN] = wire_listener(&peer);
	listener[OUT] = wire_listener(&netif);
	listener[VETH] = wire_listener(router.veth_end);
	veth_sender = wire_sender(router.device[VETH]);
}

void input_load(const struct input *input)
{
	unsigned int turns = TURNS;

	while (turns > 1 && !input->turn[turns - 1].way &&
	       !input->turn[turns - 1].key)
		turns--;
	router_set_turns(input->turn, input->turns ?: turns);

	for (enum map map = 0; map < MAPS; map++)
		for (__u32 key = 0; key < MAP_KEYS; key++)
			router_set_entry(map, key, input->entry[map][key]);
	if (input->prepare)
		input->prepare(input);
}

/* The source's stream has another number in each run. */
static unsigned int crc_of(__u8 *frame, unsigned int len)
{
	struct model_stamp stamp;
	int at = model_stamp_find(frame, len, &stamp);

	if (at >= 0) {
		stamp.stream = 0;
		stamp.check = 0;
		memcpy(frame + at, &stamp, sizeof(stamp));
		/* The UDP checksum */
		memset(frame + at - sizeof(__sum16), 0, sizeof(__sum16));
	}
	return crc32(0, frame, len);
}

static int compare_arrivals(const void *left, const void *right)
{
	const struct arrival *a = left, *b = right;

	return a->label.lane - b->label.lane ?: a->position - b->position;
}

/* It arrives behind all that @sender has sent. Returns false if it cannot. */
static bool send_fence(enum device sender)
{
	const struct port *other_end = sender == IN ? &peer : &netif;
	__u8 frame[FRAME_MIN];
	struct label *label = (void *)frame;

	frame_build(frame, sizeof(frame), 1, 0, 0);
	label->mark = LABEL_MARK;
	label->lane = FENCE_LANE;
	if (sender == VETH)
		send_frame(veth_sender, frame, sizeof(frame));
	else if (port_is_running(other_end))
		model_inject(model_of(other_end), frame, sizeof(frame));
	else
		return false;
	return true;
}

/* Returns how many @arrivals it has filled in. */
static unsigned int receive_all(enum device sender, struct arrival *arrivals)
{
	__u8 frame[FRAME_MAX];
	const struct label *label = (void *)frame;

	if (!send_fence(sender))
		return 0;
	for (unsigned int i = 0; i < ARRIVALS_MAX; i++) {
		unsigned int len = receive_frame(listener[sender], frame);

		if (label->lane == FENCE_LANE)
			return i;
		arrivals[i] = (struct arrival){
			*label, i, len, crc_of(frame, len),
		};
	}
	fail("device %u has sent too many frames", sender);
}

/* Returns how many frames @sender has sent. */
static int print_frames(FILE *out, enum device sender)
{
	struct arrival arrivals[ARRIVALS_MAX], *arrival;
	unsigned int count = receive_all(sender, arrivals), sent = 0;

	qsort(arrivals, count, sizeof(*arrivals), compare_arrivals);
	for (arrival = arrivals; arrival != arrivals + count; arrival++) {
		const struct label *label = &arrival->label;

		sent += label->lane != XDP_PASS && label->lane != ASIDE_LANE;
		fprintf(out,
			"device %u, lane %u: frame %u, filters %#x, %u bytes, CRC %x\n",
			sender, label->lane, ntohl(label->number),
			label->filters, arrival->len, arrival->crc);
	}
	return sent;
}

/* The driver counts a frame when it has seen it completed. */
static void wait_for_completions(enum device device, const struct marks *before)
{
	const struct port *port = router.device[device];

	WAIT_EQ(port_state(port).stats.tx_packets - before->link.tx_packets,
		model_of_counters(port).tx_frames);
}

static void mark(struct marks *marks, enum device device)
{
	model_clear(model_of(router.device[device]));
	marks->link = port_state(router.device[device]).stats;
}

static void print_totals(FILE *out, enum device device,
			 const struct marks *before)
{
	const struct port *port = router.device[device];
	struct model_counters sink = model_of_counters(port);
	struct rtnl_link_stats64 now;

	CHECK_EQ(sink.sink_damaged, 0);
	fprintf(out, "device %u: %llu numbered frames sent\n", device,
		sink.sink_good + sink.sink_bad_length + sink.sink_duplicate);
	if (has_other_frames())
		return;

	wait_for_completions(device, before);
	now = port_state(port).stats;
	fprintf(out, "device %u: Rx %llu (%llu bytes), Tx %llu (%llu)\n",
		device, now.rx_packets - before->link.rx_packets,
		now.rx_bytes - before->link.rx_bytes, sink.tx_frames,
		now.tx_bytes - before->link.tx_bytes);
}

static void print_counters(FILE *out, enum device device,
			   const struct counters *before)
{
	struct counters *now;

	if (has_other_frames())
		wait_xdp_tx_idle(before);
	now = counters_read(before->port);
	for (unsigned int i = 0; i < now->names->len; i++) {
		const char *name = string_at(now->names, i);
		__u64 change = now->values->data[i] - before->values->data[i];

		if (change && !fnmatch(SAME_COUNTERS, name, FNM_EXTMATCH))
			fprintf(out, "device %u: %s %llu\n", device, name,
				change);
	}
	undo_now(now);
}

static void offer(const struct input *input, unsigned int frames)
{
	struct model_source source = {
		.count = frames,
		.len = input->len ?: 100,
		.len_max = input->len ? input->len_max : 1400,
		.sizes = MODEL_SIZES_MIXED,
		.flows = 7,
	};

	router.steer->seen = 0;
	model_start(model_of(&netif), &source);
	WAIT_EQ(LIVE(router.steer->seen), frames);
	router_wait_for_polls();
	WAIT_FOR(!model_of_counters(&netif).tx_waiting &&
		 !model_of_counters(&peer).tx_waiting);
}

/* Offers @count frames that take @turns, and not the input's. */
static void offer_aside(const struct turn *turns, unsigned int count)
{
	struct turn *first = router.steer->turn, saved[count];

	memcpy(saved, first, sizeof(saved));
	memcpy(first, turns, sizeof(saved));
	offer(&(struct input){}, count);
	memcpy(first, saved, sizeof(saved));
}

/*
 * The core flushes a port only if the last bulk of a poll reaches it. A bond or
 * an egress program can prevent that, and then frames wait for the next ones.
 */
static void flush_ports(void)
{
	offer_aside(TURN_LIST({ ASIDE, .key = IN }, { ASIDE, .key = OUT }), 2);
}

/* Each run must find a round-robin bond at the member that follows OUT. */
static void rewind_bond(void)
{
	struct arrival arrivals[ARRIVALS_MAX];
	struct marks before[OUT + 1];

	mark(&before[IN], IN);
	mark(&before[OUT], OUT);
	for (int tries = 0; !receive_all(OUT, arrivals); tries++) {
		CHECK_LE(tries, 1);
		offer_aside(TURN_LIST({ ASIDE, .key = BOND }), 1);
	}
	receive_all(IN, arrivals);
	receive_all(VETH, arrivals);
	wait_for_completions(IN, &before[IN]);
	wait_for_completions(OUT, &before[OUT]);
}

static FILE *record_open(struct outcome *outcome, enum record record)
{
	static size_t unused;
	FILE *out = open_memstream(&outcome->record[record], &unused);

	CHECK(out);
	return out;
}

static void check_ways(const struct input *input, enum run run,
		       const struct counters *before)
{
	if (run != BY_CORE)
		router_check_ways(before, input->must, input->may);
	else if (input->must == IN_BULK && !input->may)
		router_check_ways(before, FOR_FLAG, 0);
	else
		router_check_ways(before, 0, FOR_FLAG | FOR_TARGET);
}

struct outcome input_run(const struct input *input, enum run run)
{
	struct marks before[OUT + 1] = {};
	struct outcome outcome = {};
	FILE *out;

	if (stage_has_mode(current, "balance-rr"))
		rewind_bond();
	if (run != ON_STOCK)
		flag_set(&netif, "xdp-redirect-bulk", run != BY_CORE);
	for (enum device device = IN; device <= OUT; device++) {
		mark(&before[device], device);
		if (run != ON_STOCK)
			before[device].counters =
				counters_read(router.device[device]);
	}

	memset(router.steer->filtered, 0, sizeof(router.steer->filtered));
	if (run != BULK_UNTRACED)
		tracing_start();
	offer(input, TURNS);
	if (run != BULK_UNTRACED) {
		out = record_open(&outcome, EVENTS);
		tracing_stop(out);
		fclose(out);
	}

	if (run != ON_STOCK)
		check_ways(input, run, before[IN].counters);

	flush_ports();
	out = record_open(&outcome, FRAMES);
	for (enum device device = IN; device <= VETH; device++)
		outcome.sent[device] = print_frames(out, device);
	fclose(out);
	router_wait_for_polls();

	out = record_open(&outcome, TOTALS);
	for (int i = 0; i < FILTERS; i++)
		fprintf(out, "egress program %d: %llu runs\n", i + 1,
			router.steer->filtered[i]);
	for (enum device device = IN; device <= OUT; device++)
		print_totals(out, device, &before[device]);
	fclose(out);
	if (run == ON_STOCK)
		return outcome;

	out = record_open(&outcome, COUNTERS);
	for (enum device device = IN; device <= OUT; device++) {
		print_counters(out, device, before[device].counters);
		undo_now(before[device].counters);
	}
	fclose(out);
	return outcome;
}
