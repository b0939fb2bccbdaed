// SPDX-License-Identifier: GPL-2.0
/* The recipes that steer and drop, applied to a port in service. */
#include <arpa/inet.h>

#include "lib/irqs.h"
#include "lib/pause.h"
#include "lib/xsk.h"
#include "recipes.h"

#define KEEPALIVES	100
/* At this speed, the model fills the line and the guest cannot keep up. */
#define LINK_MBPS	1000
#define FLOOD_LEN	200
#define NTP_PORT	123
#define PROTOCOL_AT	23
#define QUIET_MS	300
/* The watchdog polls each queue every 2 s. */
#define IDLE_POLLS	4

/* Two queues, and all that is IP lands on the first. */
static void set_up(void)
{
	cpus_needed(2);
	ENV(.queues = 2, .model = true);
	/* Flow Director gets its table when the port comes up. */
	port_set_up(&netif, false);
	port_set_up(&netif, true);
	feature_override(&netif, "rx-ntuple-filter", false);
	pause_override(&netif, false);
	pause_override(&netif, true);
	rss_steer(&netif, 0);
	defer(ntuple_delete_all, &netif);
	env_settle();
}

static void send_keepalive(unsigned int kind)
{
	__u8 frame[FRAME_MIN];

	frame_build(frame, sizeof(frame), 0, 0, 0);
	frame[2 * ETH_ALEN - 1] = MARK;
	inet_pton(AF_INET, getenv("NEIGHBOUR"), frame + FRAME_TUPLE);
	inet_pton(AF_INET, getenv("ROUTER"), frame + FRAME_TUPLE + 4);
	if (kind == 0) {
		memcpy(frame + FRAME_TUPLE + 10, "\x0e\xc8", 2); /* BFD */
	} else if (kind == 1) {
		frame[PROTOCOL_AT] = IPPROTO_TCP;
		memcpy(frame + FRAME_TUPLE + 10, "\x00\xb3", 2); /* BGP */
	} else {
		memcpy(frame, "\x01\x80\xc2\x00\x00\x02", ETH_ALEN);
		memcpy(frame + 2 * ETH_ALEN, "\x88\x09\x01", 3); /* LACP */
	}
	model_inject(model_of(&netif), frame, sizeof(frame));
}

/* So many of BFD, of BGP and of LACP */
static void send_keepalives(void)
{
	for (unsigned int i = 0; i < 3 * KEEPALIVES; i++) {
		send_keepalive(i % 3);
		usleep(500);
	}
}

static void check_all_keepalives_arrive(void)
{
	int fd = marked_open(ANY_CPU);
	unsigned int arrived = 0;

	send_keepalives();
	WAIT_EQ(arrived += marked_take(fd), 3 * KEEPALIVES);
	CHECK(model_of_counters(&netif).source_running);
}

static void stop_flood(void *unused)
{
	model_stop(model_of(&netif));
}

/* Returns once the flood has filled the card's buffer. */
static struct counters *start_flood(struct restart_marks *marks)
{
	struct counters *before;

	set_up();
	model_set(model_of(&netif), MODEL_LINK_MBPS, LINK_MBPS);
	WAIT_FOR(link_mbps(&netif) == LINK_MBPS);
	env_settle();
	cpu_pin_interrupts(&netif, 0);
	cpu_pin(1);
	model_clear(model_of(&netif));
	*marks = restart_marks(&netif);
	before = counters_read(&netif);

	defer(stop_flood, NULL);
	model_start(model_of(&netif), &(struct model_source){
		.pace = MODEL_PACE_LINE, .len = FLOOD_LEN, .src_port = NTP_PORT,
	});
	WAIT_FOR(model_of_counters(&netif).rx_missed);
	return before;
}

static void keepalives(long unused)
{
	struct restart_marks marks;
	struct counters *before = start_flood(&marks);
	int fd = marked_open(ANY_CPU);
	unsigned int arrived;

	send_keepalives();
	sleep_ms(QUIET_MS);
	arrived = marked_take(fd);
	note("%u of %u arrive at first", arrived, 3 * KEEPALIVES);
	CHECK_LE(arrived, 3 * KEEPALIVES - 1);
	CHECK_GE(moved(before, "rx_queue_0_ring_xoff"), 1);

	recipe_apply("Keep BGP");
	check_all_keepalives_arrive();
	check_no_restart(&netif, marks);

	model_stop(model_of(&netif));
	CHECK_GE(model_of_counters(&netif).rx_no_desc, 1);
	WAIT_EQ(moved(before, "rx_queue_0_ring_dropped"),
		model_of_counters(&netif).rx_no_desc);
	CHECK_GE(moved(before, "rx_queue_0_ring_full"), 1);
	/* Missed frames neither add to this counter nor take from it. */
	WAIT_EQ(moved(before, "rx_pkts_nic"),
		model_of_counters(&netif).rx_delivered +
		model_of_counters(&netif).rx_no_desc);
	CHECK_EQ(sum_moved(before, "rx_@(queue_1_ring_*|rule_dropped)"), 0);
}

static void check_costs_nothing(void)
{
	struct irq_counts irqs = irqs_read(&netif);
	struct counters *before = counters_read(&netif);
	__u64 offered = model_of_counters(&netif).source_frames;

	sleep_ms(QUIET_MS);
	CHECK_GE(model_of_counters(&netif).source_frames - offered, 1000);
	CHECK_LE(irqs_since(&netif, &irqs).interrupts, IDLE_POLLS);
	CHECK_EQ(moved(before, "rx_packets"), 0);
}

/* With @second_shape, a five-tuple filter drops, if the card has them. */
static void drop_attack(long second_shape)
{
	struct restart_marks marks;
	struct counters *before = start_flood(&marks);

	if (second_shape && ntuple_has_shapes(&netif))
		recipe_apply("Keep BGP");
	recipe_apply("Drop an attack");
	WAIT_FOR(!model_of_counters(&netif).rx_waiting);
	WAIT_FOR(moved(before, "rx_packets") ==
		 model_of_counters(&netif).rx_delivered);
	check_costs_nothing();
	check_all_keepalives_arrive();
	check_no_restart(&netif, marks);

	model_stop(model_of(&netif));
	WAIT_EQ(moved(before, "rx_rule_dropped"),
		model_of_counters(&netif).rx_disabled);
	CHECK_EQ(moved(before, "rx_ring_dropped"),
		 model_of_counters(&netif).rx_no_desc);
}

static void own_queue(long unused)
{
	struct restart_marks marks;
	struct stream *stream;
	struct prog *prog;
	struct xsk *xsk;

	set_up();
	rss_spread(&netif);
	marks = restart_marks(&netif);
	prog = prog_attach(&netif, XDP_PASS);
	recipe_apply("Give an AF_XDP");
	xsk = xsk_open(&netif, (struct xsk_options){ .queue = 1 });
	prog_to_socket(prog, 1, xsk->endpoint.fd);
	stream = stream_open(wire_sender(&peer), &xsk->endpoint);
	stream_run(stream, 200);
	check_no_restart(&netif, marks);

	port_set_up(&netif, false);
	port_set_up(&netif, true);
	env_settle();
	stream_run(stream, 200);
	model_start(model_of(&netif), &(struct model_source){
		.count = 64, .flows = 64, .vary_ip = true, .dst_port = 10,
	});
	WAIT_EQ(LIVE(prog->bss->queue_seen[0]), 64);
}

void add_flood_cases(void)
{
	ktap_add(keepalives, 0, "flood_keepalives");
	ktap_add(drop_attack, false, "flood_dropped");
	ktap_add(drop_attack, true, "flood_dropped_beside_keepalives");
	ktap_add(own_queue, 0, "own_queue");
}
