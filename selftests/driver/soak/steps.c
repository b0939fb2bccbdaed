// SPDX-License-Identifier: GPL-2.0
#include "steps.h"

#include <arpa/inet.h>
#include <stdarg.h>

#include "account.h"
#include "lib/pause.h"
#include "lib/vf.h"
#include "nic/qemu/regs.h"
#include "park.h"

/* Long enough for a burst of frames to meet each state */
#define DWELL_MS	30
/* On a busy host, the driver can take this much for a hang. */
#define LONG_LAG_US	40000
/* The stock routines cannot count what does not fit in a socket's buffer. */
#define SOCKET_MTU_MAX	2026

#define PICK(...) ({							\
	static const unsigned int choices__[] = { __VA_ARGS__ };	\
									\
	choices__[draw(ARRAY_SIZE(choices__))];				\
})

/* Cleared by each balance */
static struct side_history {
	bool stalled, stack_sent, socket_sent;
	bool troubled;		/* so that a reset may come at any time */
} history[PORTS];

static unsigned int tx_lag[PORTS];

static unsigned int fixed_ring, step_number;
static unsigned short random_state[3];
static __u32 default_flags;
static bool flood_next;

static unsigned int draw(unsigned int below)
{
	return erand48(random_state) * below;
}

static struct side_history *history_of(const struct side *side)
{
	return &history[side - traffic.side];
}

/* Before the deed, so that a crash leaves the step's name behind. */
static __printf(2, 3) void announce(const struct side *side,
				    const char *fmt, ...)
{
	char text[128];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	note("%u %s %s", step_number, side->port->name, text);
}

/* Settings that do not go together are refused; no other error is right. */
static void may_refuse(int err)
{
	if (err == -EINVAL)
		note("  refused");
	else
		must_succeed(err, "the step");
}

static bool is_calm(const struct side *side)
{
	return !history_of(side)->troubled &&
	       tx_lag[side - traffic.side] < LONG_LAG_US;
}

static void step_program(struct side *side)
{
	static const char * const names[] = { "none", "plain", "frags" };
	enum program program = PICK(NO_PROGRAM, PLAIN_PROGRAM, PLAIN_PROGRAM,
				    FRAGS_PROGRAM, FRAGS_PROGRAM);

	announce(side, "program %s", names[program]);
	if (program == NO_PROGRAM)
		must_succeed(traffic_try_attach(side, program), "detach");
	else
		may_refuse(traffic_try_attach(side, program));
}

static void step_ways(struct side *side)
{
	unsigned int ways = draw(2) ? 1 + draw(ALL_WAYS) : BIT(draw(WAYS));
	unsigned int run_shift = draw(6);

	announce(side, "ways %#x in runs of %u", ways, 1 << run_shift);
	traffic_ways(ways, run_shift);
}

static void step_flood(struct side *side)
{
	announce(side, "flood");
	traffic_flood(side, ROUTER_WAYS);
}

static void step_source(struct side *side)
{
	struct model_source *source = &side->source;

	source->len_max = PICK(60, 300, 1514, 1514, 3200, JUMBO_FRAME);
	source->burst = PICK(1, 7, 24, 24, 70, 100);
	source->interval_us = 5000 + source->burst * 1000;
	source->errors = draw(4) ? 0 : MODEL_ERR_FRAME;
	source->error_every = 29;
	announce(side, "source: bursts of %u, up to %u bytes%s", source->burst,
		 source->len_max, source->errors ? ", with errors" : "");
	traffic_start(side);
}

static void flip(struct side *side, const char *flag, bool on)
{
	announce(side, "%s %s", flag, on ? "on" : "off");
	may_refuse(flag_try(side->port, flag, on));
}

static void step_live_flag(struct side *side)
{
	static const char * const flags[] = {
		"dma-retain", "dma-direct", "dma-sg", "xdp-tx-bulk",
		"xdp-return-bulk", "xdp-recycle", "dma-huge",
		"xdp-redirect-bulk", "dma-share-cards", "xdp-whole-pages",
	};
	const char *flag = flags[draw(ARRAY_SIZE(flags))];

	announce(side, "toggle %s", flag);
	flag_set(side->port, flag, !flag_get(side->port, flag));
}

static void step_path(struct side *side)
{
	switch (draw(4)) {
	case 0:
		flip(side, "page-pool", false);
		break;
	case 1:
		flip(side, "xdp-rings", false);
		break;
	case 2:
		flip(side, "legacy-rx", true);
		break;
	default:
		/* The kernel turns LRO down for a port that has a program. */
		announce(side, "lro on");
		feature_request(side->port, "rx-lro", true);
	}
}

static void restore_path(const struct side *side)
{
	feature_request(side->port, "rx-lro", false);
	must_succeed(flags_try(side->port, default_flags), "restore the flags");
}

static void step_defaults(struct side *drawn)
{
	announce(drawn, "and the other port: default flags, lro off");
	for_each_side()
		restore_path(side);
}

static void step_tunable(struct side *side)
{
	unsigned int value = PICK(0, 64, 256, COPYBREAK_MAX);
	bool rx = draw(2);

	announce(side, "%s-copybreak %u", rx ? "rx" : "tx", value);
	tunable_set(side->port,
		    rx ? ETHTOOL_RX_COPYBREAK : ETHTOOL_TX_COPYBREAK, value);
}

static void flip_feature(struct side *side, const char *feature)
{
	announce(side, "toggle %s", feature);
	feature_request(side->port, feature, !feature_get(side->port, feature));
}

static void step_feature(struct side *side)
{
	static const char * const features[] = {
		"rx-checksum", "rx-hashing", "rx-gro", "rx-vlan-filter",
		"rx-ntuple-filter", "tx-scatter-gather",
		"tx-checksum-ip-generic",
	};

	flip_feature(side, features[draw(ARRAY_SIZE(features))]);
}

/* Without a table for Flow Director, ntuple takes a restart. */
static void step_live_feature(struct side *side)
{
	static const char * const features[] = {
		"rx-vlan-hw-parse", "rx-all", "rx-ntuple-filter",
	};
	bool table = model_register(side->model, FDIRCTRL) & FDIRCTRL_SIZE;

	flip_feature(side, features[draw(2 + table)]);
}

static void step_pause(struct side *side)
{
	bool on = draw(3);

	announce(side, "pause frames %s", on ? "on" : "off");
	must_succeed(pause_try(side->port, on), "set the pause frames");
}

/* Each kind has its own location. Queue 0 stays, whatever the channels. */
static void step_rule(struct side *side)
{
	const struct ethtool_rx_flow_spec rules[] = {
		{ UDP_V4_FLOW, .h_u.udp_ip4_spec.psrc = htons(1025),
		  .m_u.udp_ip4_spec.psrc = 0xffff },
		{ IP_USER_FLOW, .h_u.usr_ip4_spec.ip4src = htonl(0xc6120002),
		  .m_u.usr_ip4_spec.ip4src = ~0 },
		{ ETHER_FLOW, .h_u.ether_spec.h_proto = htons(ETH_P_ARP),
		  .m_u.ether_spec.h_proto = 0xffff },
	};
	unsigned int kind = draw(ARRAY_SIZE(rules));
	struct ethtool_rx_flow_spec rule = rules[kind];

	announce(side, "toggle rule %u", kind);
	rule.location = kind;
	if (ntuple_try_delete(side->port, kind) &&
	    feature_get(side->port, "rx-ntuple-filter"))
		may_refuse(ntuple_try(side->port, rule));
}

static void step_moderation(struct side *side)
{
	unsigned int microseconds = PICK(0, 1, 1, 2, 100);

	announce(side, "rx-usecs %u", microseconds);
	moderation_set(side->port, microseconds);
}

/* Either table fits any number of queues. */
static void step_rss(struct side *side)
{
	bool spread = draw(3);

	announce(side, "RSS to %s", spread ? "all queues" : "queue 0");
	if (spread)
		rss_spread(side->port);
	else
		rss_steer(side->port, 0);
}

static void step_rings(struct side *side)
{
	unsigned int rx = PICK(64, 72, 128, 512, 1000);
	unsigned int tx = PICK(64, 72, 128, 512, 1000);

	announce(side, "rings rx %u tx %u", fixed_ring ?: rx, fixed_ring ?: tx);
	rings_set(side->port, fixed_ring ?: rx, fixed_ring ?: tx);
}

/* The kernel refuses to take away a queue that has a socket. */
static void step_queues(struct side *side)
{
	unsigned int count = 1 + draw(cpus_online());

	announce(side, "queues %u", count);
	if (side->socket)
		may_refuse(queues_try(side->port, count));
	else
		WAIT_FOR(!queues_try(side->port, count));
}

static void step_mtu(struct side *side)
{
	unsigned int mtu = PICK(1500, 1500, 2026, PLAIN_MTU_MAX,
				PLAIN_MTU_MAX + 1, JUMBO_MTU, JUMBO_MTU);

	if (side->socket && mtu > SOCKET_MTU_MAX)
		mtu = SOCKET_MTU_MAX;
	announce(side, "mtu %u", mtu);
	may_refuse(port_try_mtu(side->port, mtu));
}

/* Either number changes the port's pool, and the second its size. */
static void step_vfs(struct side *side)
{
	unsigned int count = PICK(3, 3, 32);

	if (vfs_count(side->port))
		count = 0;
	announce(side, "%u VFs", count);
	may_refuse(vfs_try_count(side->port, count));
}

static void step_down(struct side *side)
{
	bool stay = !draw(3);

	announce(side, stay ? "down" : "down and up");
	port_set_up(side->port, false);
	port_set_up(side->port, !stay);
}

static void step_link(struct side *side)
{
	bool stay = !draw(3);

	announce(side, stay ? "link lost" : "link flap");
	history_of(side)->troubled = true;
	model_set(side->model, MODEL_LINK_LOST, 1);
	sleep_ms(DWELL_MS);
	model_set(side->model, MODEL_LINK_LOST, stay);
}

/* A stalled skb would call the stack's watchdog, on a slow enough machine. */
static void step_tx_delay(struct side *side)
{
	struct side_history *past = history_of(side);
	unsigned int lag = PICK(0, 0, 200, 5000, LONG_LAG_US);

	past->stalled = !draw(3) && !past->stack_sent;
	past->troubled |= past->stalled || lag == LONG_LAG_US;
	tx_lag[side - traffic.side] = lag;
	announce(side, "tx lag %u us%s", lag, past->stalled ? ", stalled" : "");
	model_set(side->model, MODEL_TX_LAG_US, lag);
	model_set(side->model, MODEL_TX_STALL, past->stalled);
}

static void step_affinity(struct side *side)
{
	unsigned int cpu = draw(cpus_online());

	announce(side, "interrupts to CPU %u", cpu);
	cpu_pin_interrupts(side->port, cpu);
}

/* The stock path reuses a socket's Tx ring even if that has not stopped. */
static void let_stock_rings_stop(const struct side *side)
{
	if (!flag_get(side->port, "page-pool"))
		model_set(side->model, MODEL_LINK_LOST, 0);
}

static void step_socket(struct side *side)
{
	struct xsk_options options = {};
	int err;

	let_stock_rings_stop(side);
	if (side->socket) {
		announce(side, "close the socket");
		traffic_close_socket(side);
		return;
	}
	options.queue = draw(queues_get(side->port));
	options.copy = !draw(4);
	announce(side, "%s socket on queue %u",
		 options.copy ? "copying" : "zero-copy", options.queue);
	if (port_state(side->port).mtu > SOCKET_MTU_MAX)
		port_set_mtu(side->port, ETH_DATA_LEN);
	port_set_up(side->port, true);
	err = traffic_try_socket(side, options);
	if (vfs_count(side->port))
		may_refuse(err);
	else
		must_succeed(err, "bind the socket");
}

static void step_send(struct side *side)
{
	struct side_history *past = history_of(side);
	unsigned int len = PICK(60, 200, 1025, 1514);
	unsigned int count = 1 + draw(32);

	/* A copying socket completes the frames that it drops, uncounted. */
	if (side->socket && !side->socket->options.copy && draw(4)) {
		announce(side, "socket sends %u of %u bytes", count, len);
		past->socket_sent = true;
		traffic_send(&side->socket->endpoint, count, len);
		return;
	}
	if (past->stalled)
		count = 0;
	announce(side, "stack sends %u of %u bytes", count, len);
	past->stack_sent |= count;
	traffic_send(side->sender, count, len);
}

static void step_drain(struct side *side)
{
	announce(side, "and the other port: read the sockets");
	traffic_drain();
}

static void bind_anew(struct side *side)
{
	traffic_close_socket(side);
	driver_bind(side->port);
	traffic_rebound(side);
	port_set_flag(side->port, IFF_PROMISC, true);
	if (fixed_ring)
		rings_set(side->port, fixed_ring, fixed_ring);
	must_succeed(traffic_try_attach(side, FRAGS_PROGRAM), "attach");
	port_set_up(side->port, true);
}

static void step_unbind(struct side *side)
{
	announce(side, "unbind and bind");
	account_unbind(side);
	driver_unbind(side->port);
	park_end();
	bind_anew(side);
}

static void step_reload(struct side *drawn)
{
	announce(drawn, "and the other port: reload the module");
	for_each_side()
		account_unbind(side);
	driver_load(DRIVER_BULK);
	for_each_side()
		bind_anew(side);
}

static void step_parked(struct side *side)
{
	static void (*const teardowns[])(struct side *) = {
		step_unbind, step_unbind, step_rings, step_queues, step_down,
	};

	announce(side, "park frames in the cpumap, the veth and the sockets");
	traffic_ways(BIT(WAY_CPUMAP) | BIT(WAY_VETH) | BIT(WAY_PASS), 0);
	park_begin(side->port);
	teardowns[draw(ARRAY_SIZE(teardowns))](side);
	park_end();
	traffic_ways(ALL_WAYS, 2);
}

static const struct step {
	void (*take)(struct side *side);
	unsigned int weight;
	bool loses_counts;	/* of frames that a port refuses */
	bool live;
} steps[] = {
	{ step_program, 22 },
	{ step_ways, 18 },
	{ step_source, 14 },
	{ step_flood, 6 },
	{ step_live_flag, 22 },
	{ step_path, 5, true },
	{ step_defaults, 14 },
	{ step_tunable, 10 },
	{ step_feature, 6 },
	{ step_live_feature, 9, .live = true },
	{ step_pause, 3, .live = true },
	{ step_rule, 6, .live = true },
	{ step_moderation, 4, .live = true },
	{ step_rss, 3, .live = true },
	{ step_rings, 8, .live = true },
	{ step_queues, 8, .live = true },
	{ step_mtu, 9, .live = true },
	{ step_vfs, 5, true },
	{ step_down, 4 },
	{ step_link, 5 },
	{ step_tx_delay, 10 },
	{ step_affinity, 8 },
	{ step_socket, 10, .live = true },
	{ step_send, 14 },
	{ step_drain, 10 },
	{ step_parked, 5, true },
	{ step_unbind, 1, true },
	{ step_reload, 1, true },
};

static const struct step *draw_step(void)
{
	const struct step *step = steps;
	unsigned int total = 0, lot;

	for (int i = 0; i < ARRAY_SIZE(steps); i++)
		total += steps[i].weight;
	for (lot = draw(total); lot >= step->weight; step++)
		lot -= step->weight;
	return step;
}

/* Neighbouring seeds and steps must not give neighbouring draws. */
static void reseed(unsigned int seed, unsigned int number)
{
	__u64 mix = ((__u64)seed << 32 | number) + 1;

	for (int round = 0; round < 3; round++) {
		mix *= 0x9e3779b97f4a7c15ULL;
		mix ^= mix >> 29;
	}
	memcpy(random_state, &mix, sizeof(random_state));
}

void step_take(unsigned int seed, unsigned int number)
{
	const struct step *step;
	struct side *side;

	reseed(seed, number);
	step_number = number;
	side = &traffic.side[draw(PORTS)];
	step = draw_step();
	if (flood_next || (step->loses_counts && account_in_bulk()))
		step_flood(side);
	else if (step->live && is_calm(side))
		account_demand_no_loss(side, step->take);
	else
		step->take(side);
	flood_next = false;
	account_watch();
	sleep_ms(DWELL_MS);
}

/* The stock path sends nothing for a socket unless a program is attached. */
void steps_end_period(void)
{
	for_each_side() {
		let_stock_rings_stop(side);
		if (history_of(side)->socket_sent && !side->program &&
		    !account_has_xdp_rings(side->port))
			traffic_close_socket(side);
		*history_of(side) = (struct side_history){
			.socket_sent = history_of(side)->socket_sent &&
				       side->socket,
		};
	}
}

void steps_prepare_bulk(void)
{
	for_each_side()
		restore_path(side);
	account_ask_for_bulk();
	flood_next = true;
}

void steps_reset(void)
{
	for_each_side() {
		traffic_close_socket(side);
		must_succeed(vfs_try_count(side->port, 0), "remove the VFs");
		restore_path(side);
		ntuple_delete_all((void *)side->port);
		feature_request(side->port, "rx-all", false);
		must_succeed(pause_try(side->port, true), "allow pause frames");
	}
}

void steps_open(unsigned int ring)
{
	fixed_ring = ring;
	default_flags = flags_get(&netif);
	park_prepare();
	for_each_side() {
		/* With VFs, the card would keep a frame to the port itself. */
		side->source.dst_mac[0] = 2;
		if (ring)
			rings_set(side->port, ring, ring);
		must_succeed(traffic_try_attach(side, FRAGS_PROGRAM), "attach");
	}
}
