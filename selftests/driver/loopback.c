// SPDX-License-Identifier: GPL-2.0
/* "ethtool -K PORT loopback on" turns a port's frames round inside its MAC. */
#include "lib/path.h"
#include "lib/vf.h"

#define FRAMES		128
/* The driver has dealt with an event of the link by then. */
#define NOTICE_MS	1000

/* The listener sees only what has been received. */
static void check_looped(void)
{
	struct counters *at_peer = counters_read(&peer);

	wire_probe(&netif, &netif);
	stream_run(stream_open(wire_sender(&netif), wire_listener(&netif)),
		   FRAMES);
	CHECK_EQ(moved(at_peer, "rx_packets"), 0);
}

static void check_on_the_wire(void)
{
	env_settle();
	stream_run(stream_open(wire_sender(&netif), wire_listener(&peer)),
		   FRAMES);
}

static void on_and_off(long stock_path)
{
	ENV(.flags_off = stock_path ? "page-pool" : NULL);
	CHECK(!feature_get(&netif, "loopback"));
	feature_override(&netif, "loopback", true);
	check_looped();

	CHECK(!feature_request(&netif, "loopback", false));
	check_on_the_wire();
}

/* The forced link must end with the loopback, too. */
static void without_a_cable(long vetoed)
{
	ENV(.model = true);
	model_set(model_of(&netif), MODEL_MNG_VETO, vetoed);
	model_set(model_of(&netif), MODEL_LINK_LOST, true);
	WAIT_FOR(!port_state(&netif).carrier);

	feature_override(&netif, "loopback", true);
	check_looped();
	CHECK(model_of_counters(&netif).link_up);

	CHECK(!feature_request(&netif, "loopback", false));
	CHECK(!model_of_counters(&netif).link_up);
	CHECK(!port_state(&netif).carrier);
}

static void while_the_cable_goes(long unused)
{
	ENV(.model = true);
	feature_override(&netif, "loopback", true);
	check_looped();

	model_set(model_of(&netif), MODEL_LINK_LOST, true);
	sleep_ms(NOTICE_MS);
	CHECK(port_state(&netif).carrier);
	check_looped();
}

static void with_a_slow_partner(long unused)
{
	ENV(.model = true);
	model_set(model_of(&netif), MODEL_LINK_MBPS, 1000);
	feature_override(&netif, "loopback", true);
	check_looped();
	WAIT_FOR(link_mbps(&netif) == 1000);
	/* The later chips' firmware has their PHY. */
	CHECK_EQ(model_of_counters(&netif).no_autoneg,
		 mac_type(&netif) == MAC_X540 || mac_type(&netif) == MAC_X550);

	CHECK(!feature_request(&netif, "loopback", false));
	CHECK(!model_of_counters(&netif).no_autoneg);
	check_on_the_wire();
}

static void excludes_vfs(long unused)
{
	int log;

	ENV(.model = true);
	log = klog_open();
	feature_override(&netif, "loopback", true);
	CHECK_EQ(vfs_try_count(&netif, 1), -EINVAL);
	CHECK(klog_find(log, netif.name, "loopback and SR-IOV"));

	CHECK(!feature_request(&netif, "loopback", false));
	vfs_set(&netif, 1, VFS_UNPROBED);
	CHECK(!feature_request(&netif, "loopback", true));
	CHECK(klog_find(log, netif.name, "loopback and SR-IOV"));
}

static void set_while_down(long unused)
{
	ENV();
	port_set_up(&netif, false);
	feature_override(&netif, "loopback", true);
	port_set_up(&netif, true);
	check_looped();

	port_set_up(&netif, false);
	CHECK(!feature_request(&netif, "loopback", false));
	port_set_up(&netif, true);
	check_on_the_wire();
}

static void survives_restarts(long unused)
{
	ENV();
	feature_override(&netif, "loopback", true);

	context("a new MTU");
	port_set_mtu(&netif, JUMBO_MTU);
	check_looped();

	context("new rings");
	rings_set(&netif, 256, 256);
	check_looped();

	context("the self-test");
	ethtool_self_test(&netif);
	check_looped();
}

int main(int argc, char **argv)
{
	ktap_add(on_and_off, false, "on_and_off");
	ktap_add(without_a_cable, false, "without_a_cable");
	ktap_add(without_a_cable, true, "held_by_a_bmc");
	ktap_add(while_the_cable_goes, 0, "while_the_cable_goes");
	ktap_add(with_a_slow_partner, 0, "with_a_slow_partner");
	ktap_add(excludes_vfs, 0, "excludes_vfs");
	ktap_add(set_while_down, 0, "set_while_down");
	ktap_add(survives_restarts, 0, "survives_restarts");
	ktap_add(on_and_off, true, "stock_path");
	return ktap_run(argc, argv);
}
