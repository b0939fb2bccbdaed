// SPDX-License-Identifier: GPL-2.0
/* Takes one step of a walk, and looks at all that it may have changed. */
#include <limits.h>

#include "idle.h"
#include "lib/pause.h"
#include "lib/xsk.h"
#include "losses.h"
#include "registers.h"
#include "run.h"

#define FEW_CHUNKS	64
/* Of a burst, if the host keeps the socket's reader from running */
#define TRIES		8
#define STUCK_MS	5000

static enum driver walker;
static struct prog *prog;
static struct xsk *xsk;

static void close_socket(void)
{
	if (xsk)
		xsk_close(xsk);
	xsk = NULL;
}

static int bind_socket(enum socket_kind kind)
{
	static const struct xsk_options kinds[] = {
		[SOCKET_AMPLE] = { .chunks = 2048 },
		[SOCKET_FEW_CHUNKS] = { .chunks = FEW_CHUNKS },
		[SOCKET_NO_WAKEUP] = { .chunks = FEW_CHUNKS,
				       .no_wakeup = true },
		[SOCKET_COPY] = { .chunks = 2048, .copy = true },
		[SOCKET_NO_SUCH_QUEUE] = { .queue = 1 },
		[SOCKET_SHORT_CHUNKS] = { .chunk_size = 2048 },
	};
	struct xsk_options options = kinds[kind];
	int err;

	close_socket();
	if (kind == SOCKET_NONE)
		return 0;

	options.queue += queues_get(&netif) - 1;
	err = xsk_try_open(&xsk, &netif, options);
	if (kind == SOCKET_SHORT_CHUNKS)
		close_socket();
	if (xsk)
		prog_to_socket(prog, options.queue, xsk->endpoint.fd);
	return err;
}

static int set_rx_usecs(unsigned int microseconds)
{
	struct ethtool_coalesce command = {
		ETHTOOL_SCOALESCE, .rx_coalesce_usecs = microseconds,
	};

	return ethtool_try(&netif, &command);
}

/* Both rules go again, as stock would forget them when the port goes down. */
static int try_rule(enum rule_kind kind)
{
	static const struct ethtool_rx_flow_spec rules[] = {
		[RULE_SAME_SHAPE] = { TCP_V4_FLOW, .ring_cookie = -1 },
		[RULE_OTHER_SHAPE] = { TCP_V4_FLOW,
				       .m_u.tcp_ip4_spec.pdst = 0xffff },
		[RULE_ETHERTYPE] = { ETHER_FLOW,
				     .h_u.ether_spec.h_proto = 0x6464,
				     .m_u.ether_spec.h_proto = 0xffff },
		[RULE_IPV6] = { TCP_V6_FLOW },
		[RULE_NO_SUCH_QUEUE] = { TCP_V4_FLOW, .ring_cookie = 64 },
		[RULE_NO_SUCH_LOCATION] = { TCP_V4_FLOW, .location = 2046 },
	};
	struct ethtool_rx_flow_spec first = { UDP_V4_FLOW, .location = 1 };
	int err = ntuple_try(&netif, first) ?: ntuple_try(&netif, rules[kind]);

	if (!err)
		CHECK_EQ(ntuple_list(&netif, NULL), 2);
	ntuple_delete_all(&netif);
	return err;
}

/* A feature that cannot be had gives no error, but stays as it was. */
static int change(const struct step *step)
{
	static const char * const features[OPERATIONS] = {
		[SET_RXVLAN] = "rx-vlan-hw-parse", [SET_RX_ALL] = "rx-all",
		[SET_NTUPLE] = "rx-ntuple-filter", [SET_LRO] = "rx-lro",
	};

	switch (step->operation) {
	case SET_CHANNELS:
		return queues_try(&netif, step->value);
	case SET_RINGS:
		return rings_try(&netif, step->value, step->value);
	case SET_MTU:
		return port_try_mtu(&netif, step->value);
	case SET_PAUSE:
		return pause_try(&netif, step->value);
	case SET_RX_USECS:
		return set_rx_usecs(step->value);
	case SET_PROGRAM:
		return port_try_xdp(&netif, step->value ? prog->fd : -1);
	case BIND_SOCKET:
		return bind_socket(step->value);
	case TRY_RULE:
		return try_rule(step->value);
	case SET_UP:
		port_set_flag(&netif, IFF_UP, step->value);
		return 0;
	case SET_RXVLAN ... SET_LRO:
		feature_request(&netif, features[step->operation], step->value);
		return 0;
	default:
		return 0;
	}
}

/* Whether the driver has passed on all of the burst that the card gave it */
static bool burst_is_over(const struct rtnl_link_stats64 *before)
{
	struct model_counters card = model_of_counters(&netif);

	return !card.source_running && !card.rx_waiting &&
	       port_state(&netif).stats.rx_packets - before->rx_packets >=
	       card.rx_delivered;
}

/*
 * Stock leaves a queue's interrupt masked if it comes while a socket is being
 * bound or closed. Only a restart of the port cures that.
 */
static void revive_stock(void)
{
	note("stock's queue is stuck, so the port is restarted");
	port_set_up(&netif, false);
	port_set_up(&netif, true);
	WAIT_FOR(port_is_running(&netif));
}

/* Returns false if the burst says nothing, as it or its reader was held up. */
static bool try_burst(unsigned int count, struct xsk *reader, long *trait)
{
	struct rtnl_link_stats64 before = port_state(&netif).stats;
	long socket_losses = reader ? xsk_losses(reader) : 0;
	struct xsk_tally tally = { .last_look_ms = now_ms() };
	__u64 start = now_ms();
	struct waiter waiter = {};
	bool over;

	model_clear(model_of(&netif));
	model_start(model_of(&netif), &(struct model_source){
		.pace = MODEL_PACE_TIMED, .count = count, .burst = count,
		.interval_us = 1000,
	});
	do {
		waiter.nap_ms = 0;
		if (!keep_waiting(&waiter))
			fail("the burst does not end");
		over = burst_is_over(&before);
		if (!over && walker == DRIVER_STOCK &&
		    now_ms() - start > STUCK_MS) {
			revive_stock();
			return false;
		}
		if (reader)
			xsk_count_frames(reader, &tally, UINT_MAX);
	} while (!over);

	if (reader)
		socket_losses = xsk_losses(reader) - socket_losses;
	else
		tally.frames = model_of_counters(&netif).rx_delivered;
	losses_observe(&before, trait);
	trait[FRAMES_LOST] = count - tally.frames;
	trait[LOST_UNCOUNTED] = trait[FRAMES_LOST] - socket_losses -
				trait[RX_MISSED] - trait[RX_DROPPED];
	return !socket_losses || tally.longest_absence_ms < XSK_PATIENCE_MS;
}

static void send_burst(unsigned int count, long *trait)
{
	struct xsk *reader = port_state(&netif).xdp_prog_id ? xsk : NULL;

	rss_steer(&netif, xsk ? xsk->options.queue : 0);
	for (int i = 1; !try_burst(count, reader, trait); i++)
		if (i == TRIES)
			fail("%d bursts in a row were held up", i);
	undo_now(&netif);
}

static void call_socket(long *trait)
{
	if (send(xsk->endpoint.fd, NULL, 0, MSG_DONTWAIT))
		trait[SEND_ERRNO] = errno;
	if (recv(xsk->endpoint.fd, NULL, 0, MSG_DONTWAIT))
		trait[RECEIVE_ERRNO] = errno;
}

void run_step(const struct step *step, long *trait)
{
	struct rtnl_link_stats64 before = port_state(&netif).stats;
	bool up;

	trait[STEP_ERRNO] = -change(step);
	up = port_state(&netif).flags & IFF_UP;
	if (up)
		WAIT_FOR(port_is_running(&netif));

	if (up && step->operation == SEND_BURST)
		send_burst(step->value, trait);
	else
		losses_observe(&before, trait);
	if (xsk)
		call_socket(trait);
	registers_observe(trait);
	idle_observe(step->operation == AWAIT_WATCHDOG, trait);
}

void walk_begin(enum driver driver)
{
	walker = driver;
	ENV(.queues = 2, .model = true);
	/* The other port's softirqs cannot be told from those of $NETIF. */
	queues_set(&peer, 1);
	must_succeed(pause_try(&netif, true), "turn pause frames on");
	env_settle();
	prog = prog_load(PROG_PLAIN, XDP_PASS);
}

void walk_end(void)
{
	close_socket();
	xdp_detach(&netif);
}
