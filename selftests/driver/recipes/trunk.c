// SPDX-License-Identifier: GPL-2.0
/* The recipes for frames with tags, and for others that RSS cannot hash. */
#include "lib/qdisc.h"
#include "recipes.h"

#define FLOWS		128
#define FRAMES		100
/* At the shaper's rate, such a frame takes 10 ms. */
#define SHAPED_LEN	1250
#define TAG_ID		15
#define TAGGED_TTL	26

#define WRAPPING_LEN	10

/* What takes the place of IP's EtherType */
static const struct wrapping {
	const char *name, *bytes;
} wrappings[] = {
	{ "PPPoE", "\x88\x64\x11\x00\x00\x07\x00\x30\x00\x21" },
	{ "802.1ad", "\x88\xa8\x00\x0a\x81\x00\x00\x07\x08\x00" },
	{ "QinQ", "\x81\x00\x00\x0a\x81\x00\x00\x07\x08\x00" },
	{ "MPLS", "\x88\x47\x00\x01\x00\x40\x00\x02\x01\x40" },
};

static void inject(const struct wrapping *wrapping, unsigned int flow)
{
	__u8 plain[FRAME_MIN], frame[2 * FRAME_MIN];
	void *end = mempcpy(frame, MODEL_ADDRESS_PREFIX, ETH_ALEN);

	frame[ETH_ALEN - 1] = model_of(&netif);
	frame_build(plain, sizeof(plain), 0, 0, flow);
	plain[2 * ETH_ALEN - 1] = MARK;
	end = mempcpy(end, plain + ETH_ALEN, ETH_ALEN);
	end = mempcpy(end, wrapping->bytes, WRAPPING_LEN);
	end = mempcpy(end, plain + ETH_HLEN, sizeof(plain) - ETH_HLEN);
	model_inject(model_of(&netif), frame, end - (void *)frame);
}

static void set_up(void)
{
	cpus_needed(2);
	ENV(.queues = 2, .model = true);
	feature_override(&netif, "rx-vlan-hw-parse", true);
	feature_override(&netif, "rx-vlan-filter", true);
	port_set_flag(&netif, IFF_PROMISC, false);
	model_set(model_of(&netif), MODEL_WIRE, MODEL_WIRE_SINK);
	model_set(model_of(&peer), MODEL_WIRE, MODEL_WIRE_SINK);
}

static void apply_spread(void)
{
	shell("mountpoint -q /sys/fs/bpf || mount -t bpf none /sys/fs/bpf");
	shell_later("ip link set $PORT xdpdrv off; rm -r /sys/fs/bpf/spread*");
	recipe_apply("Spread PPPoE");
}

static void spread(long unused)
{
	struct counters *before;
	int fds[2];

	set_up();
	/* By default, the card drops a VLAN that the host does not know. */
	inject(&wrappings[2], 0);
	CHECK_EQ(model_of_counters(&netif).rx_filtered, 1);

	apply_spread();
	before = counters_read(&netif);
	fds[0] = marked_open(0);
	fds[1] = marked_open(1);
	for (unsigned int i = 0; i < ARRAY_SIZE(wrappings); i++) {
		unsigned int first = 0, second = 0;

		context("%s", wrappings[i].name);
		for (unsigned int flow = 0; flow < FLOWS; flow++)
			inject(&wrappings[i], flow);
		WAIT_EQ((first += marked_take(fds[0])) +
			(second += marked_take(fds[1])), FLOWS);
		CHECK_GE(first, FLOWS / 3);
		CHECK_GE(second, FLOWS / 3);
	}
	WAIT_EQ(moved(before, "rx_queue_0_xdp_redirect"),
		FLOWS * ARRAY_SIZE(wrappings));
}

static void check_last_sent(const struct port *port, unsigned int ttl)
{
	__u8 frame[FRAME_MIN];

	model_last_frame(model_of(port), frame, sizeof(frame));
	CHECK_EQ(frame[TAG_ID], 20);
	CHECK_EQ(frame[TAGGED_TTL], ttl);
}

static void shapes(long unused)
{
	__u64 start, sent;

	set_up();
	apply_spread();
	shell_later("tc qdisc del dev $PORT clsact");
	shell_later("tc qdisc del dev $PORT root");
	recipe_apply("A shaper");

	start = now_ms();
	model_start(model_of(&netif), &(struct model_source){
		.count = FRAMES, .len = SHAPED_LEN, .vlan = 10, .flows = FRAMES,
		.vary_ip = true, .dst_mac = { 2, 0, 0, 0, 0, 9 },
	});
	WAIT_EQ(model_of_counters(&netif).sink_good + qdisc_stats(&netif).drops,
		FRAMES);
	sent = model_of_counters(&netif).sink_good;
	CHECK_GE(sent, FRAMES / 2);
	CHECK_GE(now_ms() - start, 9 * sent);
	check_last_sent(&netif, 64);
}

static void routes(long unused)
{
	struct counters *before;

	set_up();
	feature_override(&peer, "rx-vlan-hw-parse", true);
	file_override(0, "/proc/sys/net/ipv4/ip_forward");
	file_override(1, "/proc/sys/net/ipv6/conf/default/disable_ipv6");
	shell("modprobe bonding max_bonds=0");
	shell_later("ip link del bond0");
	recipe_apply("A router on a bond");
	shell("ip neighbour add 10.0.20.2 lladdr 2:0:0:0:0:9 dev bond0.20");
	WAIT_FOR(port_is_running(&netif) && port_is_running(&peer));
	before = counters_read(&netif);

	model_start(model_of(&netif), &(struct model_source){
		.count = FRAMES, .len = 100, .vlan = 10, .flows = FRAMES,
		.src_ip = 0x0a000a02, .dst_ip = 0x0a001402,
	});
	WAIT_EQ(model_of_counters(&netif).sink_good +
		model_of_counters(&peer).sink_good, FRAMES);
	check_last_sent(&netif, 63);
	check_last_sent(&peer, 63);
	WAIT_EQ(sum_moved(before, "rx_@(xdp_tx|redirect_bulk)"), FRAMES);
}

void add_trunk_cases(void)
{
	ktap_add(spread, 0, "spread");
	ktap_add(shapes, 0, "shaper");
	ktap_add(routes, 0, "router");
}
