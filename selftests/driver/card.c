// SPDX-License-Identifier: GPL-2.0
/* The card itself, first under the stock driver and then under ours. */
#include "lib/path.h"
#include "lib/xsk.h"
#include "nic/qemu/regs.h"

/* 1000BASE-T, full duplex */
#define ADVERTISE_GIGABIT	BIT(5)

#define SETTING		"/sys/kernel/debug/ixgbe/%s/%s"
#define TX_QUEUES	128

/* What the model only stores */
#define RTTDCS			0x04900
#define  RTTDCS_ARBDIS		BIT(6)
#define DTXMXSZRQ		0x08100
#define SRRCTL_RDMTS(value)	((value) >> 22 & 7)
#define TXDCTL_PTHRESH(value)	((value) & 0x7f)
#define TXDCTL_HTHRESH(value)	((value) >> 8 & 0x7f)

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
		{ "x553", "0x15c2" }, { "e610", "0x57b0" },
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
	if (link.port == PORT_TP)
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

static __u32 card(__u32 offset)
{
	return model_register(model_of(&netif), offset);
}

/* The port has one channel, so every Tx queue but the first is an XDP ring. */
static void check_settings(int pthresh, int hthresh, int dtxmxszrq, int rdmts)
{
	int xdp_rings = 0;

	for (int queue = 0; queue < TX_QUEUES; queue++) {
		__u32 ctl = card(TX_BLOCKS + queue * BLOCK_SIZE_BYTES + Q_CTL);

		if (!(ctl & Q_CTL_ENABLE))
			continue;
		CHECK_EQ(TXDCTL_PTHRESH(ctl), queue ? pthresh : 32);
		CHECK_EQ(TXDCTL_HTHRESH(ctl), queue ? hthresh : 1);
		xdp_rings += queue > 0;
	}
	CHECK_GE(xdp_rings, 1);
	/* The driver leaves an E610's alone. */
	CHECK_EQ(card(DTXMXSZRQ), mac_type(&netif) == MAC_E610 ? 0 : dtxmxszrq);
	CHECK_EQ(card(RTTDCS) & RTTDCS_ARBDIS, 0);
	CHECK_EQ(SRRCTL_RDMTS(card(RX_BLOCKS_LOW + Q_SRRCTL)), rdmts);
}

static void check_refused(const char *name, const char *text, const char *range)
{
	long before = file_number(SETTING, netif.pci, name);
	int log = klog_open();

	CHECK_EQ(file_try_write(text, SETTING, netif.pci, name), -EINVAL);
	CHECK(klog_find(log, name, range));
	CHECK_EQ(file_number(SETTING, netif.pci, name), before);
}

/* Leaves no running port with the values that the case wrote. */
static void take_down(void *unused)
{
	port_set_up(&netif, false);
}

static void settings(long unused)
{
	int after_reset;

	ENV(.model = true, .queues = 1);
	check_settings(32, 1, 4095, 0);

	defer(take_down, NULL);
	file_override(40, SETTING, netif.pci, "pthresh");
	file_override(16, SETTING, netif.pci, "hthresh");
	file_override(64, SETTING, netif.pci, "dtxmxszrq");
	file_override(7, SETTING, netif.pci, "rdmts");
	check_refused("pthresh", "41", "0 to 40");
	check_refused("hthresh", "0", "1 to 40");
	check_refused("dtxmxszrq", "65600", "16 to 4095");
	check_refused("rdmts", "on", "0 to 7");

	/* New rings keep the old values, unless the port restarts for them. */
	if (mac_type(&netif) != MAC_E610) {
		rings_set(&netif, 256, 256);
		check_settings(32, 1, 4095, 0);
	}

	port_set_up(&netif, false);
	after_reset = card(DTXMXSZRQ);
	ENV(.queues = 1);
	check_settings(40, 16, 64, 7);
	rings_set(&netif, 256, 256);
	check_settings(40, 16, 64, 7);

	ENV(.queues = 1, .flags_off = "page-pool");
	prog_attach(&netif, XDP_PASS);
	check_settings(32, 1, after_reset, 0);
	CHECK_LE(after_reset, 16);
}

int main(int argc, char **argv)
{
	ktap_add(comes_up, DRIVER_STOCK, "stock");
	ktap_add(comes_up, DRIVER_BULK, "bulk");
	ktap_add(odd_headroom, 0, "odd_headroom");
	ktap_add(settings, 0, "settings");
	return ktap_run(argc, argv);
}
