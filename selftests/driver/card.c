// SPDX-License-Identifier: GPL-2.0
/* The card itself, first under the stock driver and then under ours. */
#include "lib/path.h"
#include "lib/xsk.h"

/* 1000BASE-T, full duplex */
#define ADVERTISE_GIGABIT	BIT(5)

static void use(enum driver driver)
{
	ENV(.model = true);
	if (driver == DRIVER_STOCK) {
		env_load_driver(driver);
		ENV();
	}
}

static void check_id(void)
{
	static const char * const ids[][2] = {
		{ "kx4", "0x10f7" }, { "x520", "0x10fb" },
		{ "x540", "0x1528" }, { "x550", "0x1563" },
	};
	const char *nic = getenv("NIC") ?: "", *want = "a known $NIC";
	char id[16];

	for (int i = 0; i < ARRAY_SIZE(ids); i++)
		if (!strcmp(nic, ids[i][0]))
			want = ids[i][1];
	must_succeed(file_try_read(id, sizeof(id),
				   "/sys/bus/pci/devices/%s/device", netif.pci),
		     "read the device ID");
	CHECK_CONTAINS(id, want);
}

static void check_module(void)
{
	struct ethtool_eeprom *eeprom = case_alloc(sizeof(*eeprom) + 5);

	*eeprom = (struct ethtool_eeprom){
		.cmd = ETHTOOL_GMODULEEEPROM, .offset = 20, .len = 5,
	};
	must_succeed(ethtool_try(&netif, eeprom), "read the module");
	frame_compare(eeprom->data, 5, "MODEL", 5);
}

static void offer_speeds(void *arg)
{
	struct ethtool_cmd *link = arg;

	link->cmd = ETHTOOL_SSET;
	must_succeed(ethtool_try(&netif, link), "set the speeds");
}

static void check_negotiation(struct ethtool_cmd link)
{
	struct ethtool_cmd *before = case_alloc(sizeof(*before));

	*before = link;
	defer(offer_speeds, before);
	link.advertising = ADVERTISE_GIGABIT;
	offer_speeds(&link);
	WAIT_FOR(link_mbps(&netif) == 1000);
	env_settle();
	undo_now(before);
	WAIT_FOR(link_mbps(&netif) == 10000);
}

static void comes_up(long driver)
{
	struct ethtool_cmd link = { .cmd = ETHTOOL_GSET };

	use(driver);
	check_id();
	CHECK_EQ(link_mbps(&netif), 10000);
	must_succeed(ethtool_try(&netif, &link), "read the link's settings");
	if (!strcmp(getenv("NIC"), "x520"))
		check_module();
	if (!is_82599(&netif))
		check_negotiation(link);

	CHECK_EQ(ethtool_self_test(&netif), 0);
	env_settle();
	stream_run(path_open(PATH_XDP_TX)->stream, 600);

	/* Its self-test leaves a page mapped. */
	if (driver == DRIVER_STOCK) {
		port_set_up(&netif, false);
		port_set_up(&peer, false);
		pages_write_off_mappings();
	}
}

/* An X550 would write each frame one byte early; the others take it. */
static void odd_headroom(long unused)
{
	struct xsk_options options = { .headroom = 1 };
	struct prog *prog;
	struct xsk *xsk;
	int log, err;

	ENV(.model = true, .queues = 1);
	prog = prog_attach(&netif, XDP_PASS);
	log = klog_open();
	err = xsk_try_open(&xsk, &netif, options);
	if (is_x550(&netif)) {
		CHECK_EQ(err, -EINVAL);
		CHECK(klog_find(log, netif.name, "even"));
		return;
	}
	CHECK_EQ(err, 0);
	prog_to_socket(prog, 0, xsk->endpoint.fd);
	stream_run(stream_open(wire_sender(&peer), &xsk->endpoint), 64);
}

int main(int argc, char **argv)
{
	ktap_add(comes_up, DRIVER_STOCK, "stock");
	ktap_add(comes_up, DRIVER_BULK, "bulk");
	ktap_add(odd_headroom, 0, "odd_headroom");
	return ktap_run(argc, argv);
}
