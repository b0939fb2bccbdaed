// SPDX-License-Identifier: GPL-2.0
#include "account.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>

#include "lib/vf.h"

#define RX_LOSSES	"rx_@(bad_frame|too_long|no_skb|purged)"
#define PROOF_FRAMES	32

struct account_totals account_totals;

/* The state at the start of the period */
static struct period {
	struct model_counters model[PORTS];
	struct counters *driver[PORTS];		/* NULL after an unbind */
	struct counts counts;
	__u64 sent, abandoned;

	long long unbound_losses;
	/* Taken for lost in the last period, but perhaps only late */
	long long written_off;
	bool exact, in_bulk;
} period;

static bool bulk_asked;

struct sheet {
	long long entered, transmitted, received, dropped;
	long long under_way;	/* inside the NIC */
	long long bound;
	long long missing;
};

static long long counted(size_t offset)
{
	const __u64 *now = (void *)&traffic.scatter->counts + offset;
	const __u64 *then = (void *)&period.counts + offset;

	return LIVE(*now) - *then;
}

#define COUNTED(field)	counted(offsetof(struct counts, field))

/* VFs can leave XDP no Tx queue, unless a program claims some. */
bool account_has_xdp_rings(const struct port *port)
{
	unsigned int vfs = vfs_count(port), pool = vfs < 32 ? 4 : 2;

	return flag_get(port, "page-pool") && flag_get(port, "xdp-rings") &&
	       (!vfs || (queues_get(port) < pool &&
			 !flag_get(port, "legacy-rx")));
}

static bool on_our_path(const struct port *port)
{
	return account_has_xdp_rings(port) && !flag_get(port, "legacy-rx") &&
	       !feature_get(port, "rx-lro");
}

void account_watch(void)
{
	for_each_side()
		period.exact = period.exact && on_our_path(side->port);
}

/* A full ring drops whatever is being changed, so that is left out. */
static __u64 lost_to_stops(const struct side *side)
{
	struct model_counters now = model_counters(side->model);

	return now.rx_no_link + now.rx_disabled + now.rx_reset + now.tx_reset;
}

void account_demand_no_loss(struct side *side, void (*change)(struct side *))
{
	bool had_socket = side->socket;
	struct restart_marks marks;
	struct counters *before;
	__u64 lost;

	if (!on_our_path(side->port) || vfs_count(side->port) ||
	    mac_type(side->port) == MAC_E610 || !port_is_running(side->port) ||
	    !model_counters(side->model).link_up)
		return change(side);

	marks = restart_marks(side->port);
	before = counters_read(side->port);
	lost = lost_to_stops(side);
	change(side);

	check_no_restart(side->port, marks);
	CHECK_EQ(lost_to_stops(side), lost);
	CHECK_EQ(sum_moved(before, "tx_xdp_@(purged|no_link)"), 0);
	/* Frames cannot be passed on to a socket that is full. */
	if (!had_socket)
		CHECK_EQ(moved(before, "rx_purged"), 0);
	undo_now(before);
	account_totals.live_changes++;
}

void account_ask_for_bulk(void)
{
	bulk_asked = true;
}

bool account_in_bulk(void)
{
	return period.in_bulk;
}

void account_inexact(void)
{
	period.exact = false;
}

void account_unbind(const struct side *side)
{
	struct counters **driver = &period.driver[side - traffic.side];

	account_inexact();
	if (!*driver)
		return;
	period.unbound_losses += sum_moved(*driver, RX_LOSSES);
	undo_now(*driver);
	*driver = NULL;
}

static long long rx_losses(int port)
{
	struct counters *since_probe;
	long long losses;

	if (period.driver[port])
		return sum_moved(period.driver[port], RX_LOSSES);
	since_probe = counters_read(traffic.side[port].port);
	losses = counters_sum(since_probe, RX_LOSSES);
	undo_now(since_probe);
	return losses;
}

static void add_port(struct sheet *sheet, int port)
{
	struct model_counters now = model_counters(traffic.side[port].model);
	const struct model_counters *then = &period.model[port];

	CHECK_EQ(now.sink_damaged, 0);
	CHECK_EQ(now.sink_bad_length, 0);
	CHECK_EQ(now.sink_duplicate, 0);
	CHECK_EQ(now.violations, 0);

	sheet->entered += now.rx_delivered - then->rx_delivered;
	sheet->transmitted += now.sink_good - then->sink_good;
	sheet->received += COUNTED(stack[port]);
	sheet->dropped += now.tx_reset - then->tx_reset + rx_losses(port);
	sheet->under_way += now.rx_waiting + now.tx_waiting;
	if (!period.exact)
		sheet->bound += now.rx_unreaped - then->rx_unreaped +
				now.rx_errors - then->rx_errors;
}

/* Redirected frames that the ports say they refused, and those that veth did */
static long long refused_by_counters(void)
{
	long long refused = COUNTED(to_veth) - COUNTED(from_veth) -
			    COUNTED(tx_failed);

	for (int port = 0; port < PORTS; port++)
		refused += refused_moved(period.driver[port]);
	return refused;
}

static long long refused_redirects(void)
{
	return period.in_bulk ? refused_by_counters() : COUNTED(refused);
}

static struct sheet draw_up(void)
{
	struct sheet sheet = {
		.entered = traffic.sent - period.sent,
		.received = COUNTED(stack[PORTS]) + COUNTED(socket),
		.dropped = COUNTED(dropped) + COUNTED(tx_failed) +
			   COUNTED(redirect_failed) + refused_redirects() +
			   COUNTED(cpumap_full) + period.unbound_losses,
		.bound = traffic.abandoned - period.abandoned,
	};

	for (int port = 0; port < PORTS; port++)
		add_port(&sheet, port);
	sheet.missing = sheet.entered - sheet.transmitted - sheet.received -
			sheet.dropped;
	return sheet;
}

/* How far the driver's XDP counters are from what the kernel saw it do */
static long long miscounted(void)
{
	long long verdicts = 0;

	if (!period.exact || period.written_off)
		return 0;
	for (int port = 0; port < PORTS; port++)
		verdicts += llabs(verdicts_moved(period.driver[port]) -
				  COUNTED(seen[port]));
	return verdicts + llabs(refused_redirects() - refused_by_counters());
}

static bool balances(const struct sheet *sheet)
{
	return !sheet->under_way && sheet->missing <= sheet->bound &&
	       sheet->missing >= -period.written_off && !miscounted();
}

static void show_port(int port)
{
	const struct side *side = &traffic.side[port];
	struct model_counters now = model_counters(side->model);

	note("%s: seen %lld, to the stack %lld", side->port->name,
	     COUNTED(seen[port]), COUNTED(stack[port]));
	for (unsigned int i = 0; model_counter_name(i); i++) {
		long long change = model_counter_value(&now, i) -
				   model_counter_value(&period.model[port], i);

		if (change)
			note("%s: model: %s %+lld", side->port->name,
			     model_counter_name(i), change);
	}
	if (period.driver[port])
		counters_show(period.driver[port]);
}

static void show_period(void)
{
	for (int port = 0; port < PORTS; port++)
		show_port(port);
	note("to veth %lld, from veth %lld, other stack %lld, socket %lld",
	     COUNTED(to_veth), COUNTED(from_veth), COUNTED(stack[PORTS]),
	     COUNTED(socket));
	note("dropped %lld, XDP_TX failed %lld, redirect failed %lld",
	     COUNTED(dropped), COUNTED(tx_failed), COUNTED(redirect_failed));
	note("refused %lld, cpumap full %lld, sent %llu", COUNTED(refused),
	     COUNTED(cpumap_full), traffic.sent - period.sent);
}

static void repair(struct side *side)
{
	model_set(side->model, MODEL_LINK_LOST, 0);
	model_set(side->model, MODEL_TX_STALL, 0);
	port_set_up(side->port, true);
}

/* With a program, frames must come in and go out; without, just come in. */
static __u64 progress(const struct side *side)
{
	if (side->program)
		return model_counters(side->model).sink_good;
	return LIVE(traffic.scatter->counts.stack[side - traffic.side]);
}

static void wait_for_flow(struct side *side, __u64 target)
{
	struct waiter waiter = {};

	while (progress(side) < target || traffic_socket_backlog(side)) {
		if (!keep_waiting(&waiter)) {
			show_period();
			fail("%s: %s", side->port->name,
			     progress(side) < target ? "no frames flow" :
			     "the AF_XDP socket's frames do not complete");
		}
		if (side->socket)
			traffic_drain();
	}
}

static void prove_flow(void)
{
	struct scatter was = *traffic.scatter;
	__u64 target[PORTS];

	traffic_ways(BIT(WAY_TX), 0);
	for_each_side() {
		repair(side);
		target[side - traffic.side] = progress(side) + PROOF_FRAMES;
		pacer_set(side->model, &(struct model_source){
			.pace = MODEL_PACE_TIMED,
			.burst = PROOF_FRAMES / 2, .interval_us = 10000,
			.flows = 8, .vary_ip = true,
			.dst_mac = { side->source.dst_mac[0] },
		});
	}
	for_each_side() {
		wait_for_flow(side, target[side - traffic.side]);
		pacer_set(side->model, NULL);
	}
	memcpy(traffic.scatter->way, was.way, sizeof(was.way));
	traffic.scatter->run_shift = was.run_shift;
}

/* An RCU grace period: each poll that has begun ends, and writes its counts. */
static void wait_for_polls(void)
{
	must(syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0),
	     "membarrier");
}

static __noreturn void fail_to_balance(const struct sheet *sheet)
{
	show_period();
	if (sheet->under_way)
		fail("%lld frames stay in the NIC", sheet->under_way);
	if (sheet->missing > sheet->bound || sheet->missing < 0)
		fail("of %lld frames %lld are missing; resets explain %lld",
		     sheet->entered, sheet->missing, sheet->bound);
	fail("the driver's XDP counters are %lld off", miscounted());
}

static void end_period(void)
{
	struct waiter waiter = {};
	struct sheet sheet;

	prove_flow();
	/* A stall that lasts is a hang, and ends in a reset. */
	for (int port = 0; port < PORTS && period.exact; port++)
		if (moved(period.driver[port], "tx_timeout_count"))
			account_inexact();
	wait_for_polls();
	while (sheet = draw_up(), !balances(&sheet)) {
		if (!keep_waiting(&waiter))
			fail_to_balance(&sheet);
		traffic_drain();
	}
	wait_for_polls();

	period.written_off = sheet.missing > 0 ? sheet.missing : 0;
	account_totals.periods++;
	account_totals.exact_periods += period.exact;
	for (int port = 0; port < PORTS && period.driver[port]; port++) {
		account_totals.huge += moved(period.driver[port], "rx_huge");
		account_totals.in_bulk += sum_moved(period.driver[port],
						   "rx_redirect_bulk");
	}
	account_totals.entered += sheet.entered;
	account_totals.transmitted += sheet.transmitted;
	account_totals.received += sheet.received;
	account_totals.dropped += sheet.dropped;
	account_totals.bounded += sheet.missing;
}

static void begin_period(void)
{
	for (int port = 0; port < PORTS; port++) {
		if (period.driver[port])
			undo_now(period.driver[port]);
		period.driver[port] = counters_read(traffic.side[port].port);
		/* The sink would otherwise remember every number for ever. */
		model_clear(traffic.side[port].model);
		period.model[port] = model_counters(traffic.side[port].model);
	}
	period.counts = traffic.scatter->counts;
	period.sent = traffic.sent;
	period.abandoned = traffic.abandoned;
	period.unbound_losses = 0;
	period.exact = true;
	account_watch();
	period.in_bulk = bulk_asked && period.exact && !period.written_off;
	bulk_asked = false;
	traffic_trace_redirects(!period.in_bulk);
	for_each_side()
		traffic_start(side);
}

void account_open(void)
{
	period = (struct period){};
	begin_period();
}

void account_balance(void)
{
	end_period();
	begin_period();
}

void account_close(void)
{
	end_period();
	traffic_drain();
}
