// SPDX-License-Identifier: GPL-2.0
/*
 * What cannot be combined with an XDP program is refused in whichever order it
 * is asked for, with the reason, and the refusal changes nothing.
 */
#include "lib/path.h"
#include "lib/tool.h"

#define LEGACY_MTU_MAX	2026

/* A program and a receive mode, with the highest MTU that they allow */
static const struct limit {
	const char *name;
	enum prog_kind kind;
	const char *flag;	/* to be changed from its default */
	unsigned int mtu;
} limits[] = {
	{ "plain", PROG_PLAIN, NULL, PLAIN_MTU_MAX },
	{ "plain_stock", PROG_PLAIN, "page-pool", PLAIN_MTU_MAX },
	{ "frags_stock", PROG_FRAGS, "page-pool", PLAIN_MTU_MAX },
	{ "plain_legacy", PROG_PLAIN, "legacy-rx", LEGACY_MTU_MAX },
	{ "frags_legacy", PROG_FRAGS, "legacy-rx", LEGACY_MTU_MAX },
};

struct state {
	unsigned int mtu, prog_id, flags;
};

static struct state read_state(void)
{
	struct link_state link = port_state(&netif);

	return (struct state){ link.mtu, link.xdp_prog_id, flags_get(&netif) };
}

/* Steps are named by letter: program, MTU, flag. */
static int try_step(char step, const struct limit *limit, struct prog *prog,
		    unsigned int mtu)
{
	if (step == 'p')
		return xdp_try_attach(&netif, prog->fd);
	if (step == 'm')
		return port_try_mtu(&netif, mtu);
	return flag_try(&netif, limit->flag, !flag_get(&netif, limit->flag));
}

/* Only an attach has an extack; the reason for the others is in the log. */
static void check_refused(char step, const struct limit *limit,
			  struct prog *prog, unsigned int mtu)
{
	struct state before = read_state(), after;
	int log = klog_open();

	CHECK_EQ(try_step(step, limit, prog, mtu), -EINVAL);
	if (step == 'p')
		CHECK_CONTAINS(nl_extack(), "MTU");
	else if (!klog_find(log, netif.name, "MTU"))
		fail("the log gives no reason");

	after = read_state();
	CHECK(!memcmp(&before, &after, sizeof(before)));
}

/* The port is down, so that the many steps need no restart. */
static void run_order(const char *order, const struct limit *limit,
		      struct prog *prog, unsigned int mtu)
{
	/* If the mode does not lower the limit, two steps make the conflict. */
	bool flag_matters = limit->kind == PROG_FRAGS ||
			    limit->mtu != PLAIN_MTU_MAX;
	const char *conflicting = flag_matters ? "pmf" : "pm";
	__u32 flags = flags_get(&netif);

	context("steps %s at MTU %u", order, mtu);
	for (const char *step = order; *step; step++) {
		bool completes = *step == 'f' ? flag_matters && !step[1] :
				 !strpbrk(step + 1, conflicting);

		if (completes && mtu > limit->mtu)
			check_refused(*step, limit, prog, mtu);
		else if (*step != 'f' || limit->flag)
			CHECK_EQ(try_step(*step, limit, prog, mtu), 0);
	}

	xdp_detach(&netif);
	port_set_mtu(&netif, ETH_DATA_LEN);
	must_succeed(flags_try(&netif, flags), "restore the flags");
}

static void every_order(long index)
{
	static const char * const orders[] = {
		"fpm", "fmp", "pfm", "mfp", "pmf", "mpf"
	};
	const struct limit *limit = &limits[index];
	struct prog *prog;

	ENV();
	prog = prog_load(limit->kind, XDP_PASS);
	port_set_up(&netif, false);
	for (unsigned int i = 0; i < (limit->flag ? 6 : 2); i++)
		run_order(orders[i], limit, prog, limit->mtu + 1);
	/* At the limit itself, with each kind of step last */
	for (unsigned int i = 0; i < (limit->flag ? 3 : 2); i++)
		run_order(orders[i == 2 ? 4 : i], limit, prog, limit->mtu);
}

static void plain_at_jumbo_mtu(long unused)
{
	ENV(.mtu = 9000);
	CHECK_EQ(xdp_try_attach(&netif, prog_load(PROG_PLAIN, XDP_PASS)->fd),
		 -EINVAL);
	CHECK_CONTAINS(nl_extack(), "MTU");
	CHECK_CONTAINS(nl_extack(), "frags");
}

static void refusals_leave_traffic_alone(long unused)
{
	struct restart_marks marks;
	struct prog *plain;
	struct path *path;

	ENV(.mtu = 9000);
	plain = prog_load(PROG_PLAIN, XDP_DROP);
	path = path_open(PATH_XDP_TX);
	marks = restart_marks(&netif);
	stream_lengths(path->stream, FRAME_MIN, 9000);
	stream_start(path->stream, LOSSLESS);

	check_refused('p', NULL, plain, 0);
	check_refused('f', &(struct limit){ .flag = "page-pool" }, NULL, 0);
	check_refused('f', &(struct limit){ .flag = "legacy-rx" }, NULL, 0);
	stream_progress(path->stream, 64);
	stream_stop(path->stream);
	check_no_restart(&netif, marks);
	CHECK_EQ(plain->bss->seen, 0);
}

/* The limit is that of the program attached now, not of an earlier one. */
static void replacement_moves_the_limit(long unused)
{
	struct prog *plain, *frags;

	ENV();
	plain = prog_load(PROG_PLAIN, XDP_PASS);
	frags = prog_load(PROG_FRAGS, XDP_PASS);
	xdp_attach(&netif, frags->fd);
	xdp_attach(&netif, plain->fd);
	CHECK_EQ(port_try_mtu(&netif, PLAIN_MTU_MAX + 1), -EINVAL);
	xdp_attach(&netif, frags->fd);
	port_set_mtu(&netif, JUMBO_MTU);
}

static bool set_lro(bool on)
{
	return feature_request(&netif, "rx-lro", on) == on;
}

static bool set_dcb(bool on)
{
	return !port_try_traffic_classes(&netif, on ? 4 : 0);
}

/* A macvlan that cannot be offloaded is still made, but without a restart. */
static bool set_macvlan(bool on)
{
	static struct port *upper;
	unsigned int changes = port_state(&netif).carrier_changes;

	if (!on) {
		undo_now(upper);
		return !feature_request(&netif, "l2-fwd-offload", false);
	}
	if (!feature_request(&netif, "l2-fwd-offload", true))
		return false;
	upper = macvlan_create(&netif);
	return port_state(&netif).carrier_changes != changes;
}

static const struct mode {
	const char *name;
	const char *word;		/* of the refusal */
	bool (*set)(bool on);		/* returns whether that took effect */
	bool keeps_xdp_rings;
} modes[] = {
	{ "lro", "LRO", set_lro, true },
	{ "dcb", "DCB", set_dcb },
	{ "macvlan", "macvlan", set_macvlan },
};

static void leave_mode(void *arg)
{
	const struct mode *mode = arg;

	mode->set(false);
}

static bool enter_mode(const struct mode *mode)
{
	defer(leave_mode, (void *)mode);
	return mode->set(true);
}

static void check_features(__u64 want)
{
	if (netdev_family_exists())
		CHECK_EQ(netdev_xdp_features(&netif), want);
}

static void mode_then_program(long index)
{
	const struct mode *mode = &modes[index];
	struct path *path;
	struct prog *prog;
	__u64 features;

	ENV();
	features = netdev_family_exists() ? netdev_xdp_features(&netif) : 0;
	prog = prog_load(PROG_PLAIN, XDP_PASS);
	CHECK(enter_mode(mode));
	CHECK_EQ(xdp_try_attach(&netif, prog->fd), -EINVAL);
	CHECK_CONTAINS(nl_extack(), mode->word);
	xdp_detach(&netif);

	env_settle();
	stream_run(stream_open(wire_sender(&peer), wire_listener(&netif)), 600);
	path = path_open(PATH_OTHER_PORT);
	if (mode->keeps_xdp_rings) {
		stream_run(path->stream, 64);
	} else {
		check_features(0);
		path_offer(path, 64);
	}

	undo_now((void *)mode);
	check_features(features);
	xdp_attach(&netif, prog->fd);
	env_settle();
	stream_run(path->stream, 64);
}

static void program_then_mode(long index)
{
	const struct mode *mode = &modes[index];
	struct path *path;
	int log;

	ENV();
	path = path_open(PATH_XDP_TX);
	log = klog_open();
	CHECK(!enter_mode(mode));
	if (!klog_find(log, "ixgbe", "XDP"))
		fail("the log gives no reason");
	env_settle();
	stream_run(path->stream, 64);
	xdp_detach(&netif);
	CHECK_EQ(port_state(&netif).xdp_prog_id, 0);
}

static void stop_fcoe(void *unused)
{
	file_try_write(netif.name, "/sys/bus/fcoe/ctlr_destroy");
}

/* Returns whether the driver has turned its offload on. */
static bool start_fcoe(void)
{
	static const char * const modprobe[] = { "modprobe", "fcoe", NULL };
	int log = klog_open();

	if (!tool_succeeds(modprobe))
		skip("needs the module fcoe");
	must_succeed(file_try_write(netif.name, "/sys/bus/fcoe/ctlr_create"),
		     "start FCoE");
	defer(stop_fcoe, NULL);
	env_settle();
	return klog_find(log, netif.name, "Enabling FCoE");
}

/* FCoE offload takes the stock Rx routines, and those have no frags. */
static void fcoe_then_jumbo(long unused)
{
	struct path *path;
	int log;

	ENV(.mtu = PLAIN_MTU_MAX);
	CHECK(start_fcoe());
	path = path_open(PATH_SAME_PORT);
	log = klog_open();
	CHECK_EQ(port_try_mtu(&netif, JUMBO_MTU), -EINVAL);
	CHECK(klog_find(log, netif.name, "FCoE"));
	stream_lengths(path->stream, FRAME_MIN, PLAIN_MTU_MAX + ETH_HLEN);
	path_mix_verdicts(path, 100);
}

static void jumbo_then_fcoe(long unused)
{
	struct path *path;
	int log;

	ENV(.mtu = JUMBO_MTU);
	path = path_open(PATH_XDP_TX);
	log = klog_open();
	CHECK(!start_fcoe());
	CHECK(klog_find(log, netif.name, "stop FCoE"));
	stream_sweep(path->stream, JUMBO_FRAME - 32, JUMBO_FRAME);
}

int main(int argc, char **argv)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(limits); i++)
		ktap_add(every_order, i, "every_order_%s", limits[i].name);
	ktap_add(replacement_moves_the_limit, 0, "replacement_moves_the_limit");
	ktap_add(fcoe_then_jumbo, 0, "fcoe_then_jumbo");
	ktap_add(jumbo_then_fcoe, 0, "jumbo_then_fcoe");
	ktap_add(plain_at_jumbo_mtu, 0, "plain_at_jumbo_mtu");
	ktap_add(refusals_leave_traffic_alone, 0, "leave_traffic_alone");
	for (unsigned int i = 0; i < ARRAY_SIZE(modes); i++) {
		ktap_add(mode_then_program, i, "%s_then_program",
			 modes[i].name);
		ktap_add(program_then_mode, i, "program_then_%s",
			 modes[i].name);
	}
	return ktap_run(argc, argv);
}
