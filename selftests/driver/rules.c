// SPDX-License-Identifier: GPL-2.0
/* Rules beyond stock's: by EtherType, and of several shapes side by side. */
#include <arpa/inet.h>

#include "lib/env.h"
#include "nic/qemu/regs.h"

#define DROP		((long)RX_CLS_FLOW_DISC)
#define PROTOCOL_AT	23
#define LOCATIONS	12
#define STEPS		80
#define PROBES		8

/* A rule that has a later field wins, says the manual. */
enum { PROTOCOL = 1, DST_PORT = 2, SRC_PORT = 4, DST_IP = 8, SRC_IP = 16 };
#define ADDRESSES	(SRC_IP | DST_IP)
#define LISTENER	(PROTOCOL | DST_PORT | DST_IP)
#define CONNECTION	(LISTENER | SRC_PORT | SRC_IP)

/* Each field of a flow has one of two values, as its bit in @flow says. */
struct rule {
	unsigned int shape, flow;
	long action;
};

static struct prog *prog;
static struct endpoint *sender;
static unsigned int seed = 1;

static struct ethtool_rx_flow_spec spec_of(struct rule rule, __u32 location)
{
	struct ethtool_rx_flow_spec spec = {
		!(rule.shape & PROTOCOL) ? IP_USER_FLOW :
		rule.flow & PROTOCOL ? TCP_V4_FLOW : UDP_V4_FLOW,
		.ring_cookie = rule.action, .location = location,
	};
	struct ethtool_tcpip4_spec *key = &spec.h_u.tcp_ip4_spec;
	struct ethtool_tcpip4_spec *mask = &spec.m_u.tcp_ip4_spec;

	mask->ip4src = rule.shape & SRC_IP ? ~0 : 0;
	mask->ip4dst = rule.shape & DST_IP ? ~0 : 0;
	mask->psrc = rule.shape & SRC_PORT ? ~0 : 0;
	mask->pdst = rule.shape & DST_PORT ? ~0 : 0;
	key->ip4src = htonl(0xc6120002 + (rule.flow & SRC_IP)) & mask->ip4src;
	key->ip4dst = htonl(0xc6130002 + (rule.flow & DST_IP)) & mask->ip4dst;
	key->psrc = htons(1024 + (rule.flow & SRC_PORT)) & mask->psrc;
	key->pdst = htons(9 + (rule.flow & DST_PORT)) & mask->pdst;
	return spec;
}

static struct ethtool_rx_flow_spec by_type(__u16 type, long action,
					   __u32 location)
{
	return (struct ethtool_rx_flow_spec){
		ETHER_FLOW, .h_u.ether_spec.h_proto = htons(type),
		.m_u.ether_spec.h_proto = 0xffff,
		.ring_cookie = action, .location = location,
	};
}

static void add(struct ethtool_rx_flow_spec spec)
{
	must_succeed(ntuple_try(&netif, spec), "insert rule %u", spec.location);
}

/* RSS sends all to queue 0. */
static void set_up(void)
{
	cpus_needed(2);
	ENV(.queues = 2, .model = true);
	feature_override(&netif, "rx-ntuple-filter", true);
	defer(ntuple_delete_all, &netif);
	rss_steer(&netif, 0);
	env_settle();
	prog = prog_attach(&netif, XDP_DROP);
	sender = wire_sender(&peer);
}

/* The queue that gets @frame, or DROP */
static long fate_of(const __u8 *frame)
{
	__u64 dropped = model_of_counters(&netif).rx_disabled;
	__u64 second = LIVE(prog->bss->queue_seen[1]);
	__u64 seen = LIVE(prog->bss->seen);

	send_frame(sender, frame, FRAME_MIN);
	WAIT_FOR(LIVE(prog->bss->seen) > seen ||
		 model_of_counters(&netif).rx_disabled > dropped);
	return LIVE(prog->bss->seen) == seen ? DROP :
	       (long)(LIVE(prog->bss->queue_seen[1]) - second);
}

static long fate_of_flow(unsigned int flow)
{
	struct rule all = { CONNECTION, flow };
	struct ethtool_rx_flow_spec spec = spec_of(all, 0);
	__u8 frame[FRAME_MIN];

	frame_build(frame, sizeof(frame), 0, 0, 0);
	memcpy(frame + FRAME_TUPLE, &spec.h_u, 12);
	if (flow & PROTOCOL)
		frame[PROTOCOL_AT] = IPPROTO_TCP;
	return fate_of(frame);
}

static long fate_of_type(__u16 type)
{
	__u8 frame[FRAME_MIN] = { 2, [12] = type >> 8, type };

	return fate_of(frame);
}

static void check_listed(struct ethtool_rx_flow_spec spec)
{
	struct ethtool_rxnfc got = {
		ETHTOOL_GRXCLSRULE, .fs.location = spec.location,
	};

	must_succeed(ethtool_try(&netif, &got), "read rule %u", spec.location);
	CHECK_EQ(got.fs.flow_type & ~FLOW_EXT, spec.flow_type);
	CHECK_EQ(got.fs.ring_cookie, spec.ring_cookie);
	CHECK(!memcmp(&got.fs.m_u, &spec.m_u, sizeof(struct ethhdr)));
}

static void check_refused(struct ethtool_rx_flow_spec spec, const char *why)
{
	unsigned int count = ntuple_list(&netif, NULL);
	int log = klog_open();

	context("%s", why);
	CHECK_EQ(ntuple_try(&netif, spec), -EINVAL);
	CHECK(klog_find(log, "refused", why));
	CHECK_EQ(ntuple_list(&netif, NULL), count);
}

static void types(long unused)
{
	struct counters *before;

	set_up();
	before = counters_read(&netif);
	add(by_type(ETH_P_PPP_SES, 1, 7));
	add(by_type(ETH_P_SLOW, DROP, 3));
	check_listed(by_type(ETH_P_SLOW, DROP, 3));
	CHECK_EQ(fate_of_type(ETH_P_PPP_SES), 1);
	CHECK_EQ(fate_of_type(ETH_P_SLOW), DROP);
	CHECK_EQ(fate_of_type(ETH_P_ARP), 0);
	CHECK_EQ(moved(before, "rx_rule_dropped"), 1);
	CHECK_EQ(moved(before, "rx_ring_dropped"), 0);

	/* A rule takes the place of one of any kind. */
	add(by_type(ETH_P_ARP, 1, 3));
	add(spec_of((struct rule){ LISTENER, 0, 1 }, 7));
	CHECK_EQ(fate_of_type(ETH_P_SLOW) | fate_of_type(ETH_P_PPP_SES), 0);
	CHECK_EQ(fate_of_type(ETH_P_ARP) & fate_of_flow(0), 1);
	add(by_type(ETH_P_SLOW, 1, 7));
	CHECK_EQ(fate_of_flow(0), 0);
	CHECK_EQ(ntuple_list(&netif, NULL), 2);
}

/* Stock keeps filters 2 to 4, and on an X550 two more. */
static void types_run_out(long unused)
{
	unsigned int room;
	__u32 stocks[3];

	set_up();
	room = ntuple_has_shapes(&netif) ? 5 : 3;
	for (int i = 0; i < 3; i++)
		stocks[i] = model_register(model_of(&netif), ETQF + 8 + 4 * i);
	for (unsigned int i = 0; i < room; i++)
		add(by_type(0x9000 + i, 1, i));
	check_refused(by_type(ETH_P_ARP, 1, room), "in use");
	add(by_type(ETH_P_ARP, 1, 0));

	rings_set(&netif, 1024, 512);
	for (unsigned int i = 0; i < room; i++)
		CHECK_EQ(fate_of_type(0x9000 + i), !!i);
	for (int i = 0; i < 3; i++)
		CHECK_EQ(model_register(model_of(&netif), ETQF + 8 + 4 * i),
			 stocks[i]);
}

static void refused(long unused)
{
	struct rule other = { SRC_IP, 0, 1 };
	struct ethtool_rx_flow_spec spec;

	set_up();
	add(spec_of((struct rule){ LISTENER, 0, 1 }, 0));
	add(by_type(ETH_P_ARP, 1, 1));

	/* None of these may displace the rule at its location. */
	check_refused(by_type(ETH_P_IP, 1, 1), "IP");
	check_refused(by_type(ETH_P_8021Q, 1, 1), "VLAN");
	check_refused(by_type(ETH_P_1588, 1, 1), "PTP");
	check_refused(by_type(ETH_P_ARP, 1, 0), "another rule");
	check_refused(by_type(ETH_P_SLOW, 2, 1), "queue");
	check_refused(by_type(ETH_P_SLOW, 1, 2046), "location");
	spec = by_type(ETH_P_SLOW, 1, 0);
	spec.m_u.ether_spec.h_source[5] = 0xff;
	check_refused(spec, "only the whole EtherType");
	check_refused((struct ethtool_rx_flow_spec){ UDP_V6_FLOW }, "IPv4");

	if (ntuple_has_shapes(&netif)) {
		spec = spec_of(other, 0);
		spec.m_u.tcp_ip4_spec.ip4src = htonl(0xffffff00);
		check_refused(spec, "partial mask");
		check_refused(spec_of((struct rule){ 3, 0, DROP }, 1), "IPv6");
		add(spec_of((struct rule){ SRC_IP, SRC_IP, 1 }, 2));
		check_refused(spec_of((struct rule){ SRC_IP, SRC_IP }, 0),
			      "same fields");
	} else {
		check_refused(spec_of(other, 1), "same fields");
	}
	CHECK_EQ(fate_of_type(ETH_P_ARP) & fate_of_flow(0), 1);

	CHECK(!feature_request(&netif, "hw-tc-offload", true));
	feature_request(&netif, "hw-tc-offload", false);
	ntuple_delete_all(&netif);
	feature_override(&netif, "hw-tc-offload", true);
	check_refused(by_type(ETH_P_ARP, 1, 1), "hw-tc-offload");
}

static void need_shapes(void)
{
	if (!ntuple_has_shapes(&netif))
		skip("the card has no five-tuple filters");
}

static void tuples_run_out(long unused)
{
	static const unsigned int shapes[] = { 3, 5, 7, 8, 9, 11, 13 };
	struct ethtool_rx_flow_spec spec;
	unsigned int at = 1;

	set_up();
	need_shapes();
	add(spec_of((struct rule){ PROTOCOL, PROTOCOL, 1 }, 0));
	for (; at <= ARRAY_SIZE(shapes); at++)
		add(spec_of((struct rule){ shapes[at - 1], 0, at % 2 }, at));
	check_refused(spec_of((struct rule){ SRC_IP }, at), "7 shapes");

	for (;; at++) {
		spec = spec_of((struct rule){ DST_IP, 0, 1 }, at);
		spec.h_u.tcp_ip4_spec.ip4dst = at;
		if (at > 128)
			break;
		add(spec);
	}
	check_refused(spec, "128");
	CHECK_EQ(fate_of_flow(0), 1);
	CHECK_EQ(fate_of_flow(SRC_PORT), 0);
}

static void listener_and_connection(long listener_first)
{
	const struct rule rules[] = {
		{ CONNECTION, 0, DROP }, { LISTENER, 0, 1 },
	};

	set_up();
	need_shapes();
	add(spec_of(rules[listener_first], 2045));
	add(spec_of(rules[!listener_first], 2044));
	CHECK_EQ(fate_of_flow(0), DROP);
	CHECK_EQ(fate_of_flow(SRC_PORT), 1);
	CHECK_EQ(fate_of_flow(DST_PORT), 0);
}

static void check_kept(void)
{
	CHECK_EQ(fate_of_type(ETH_P_ARP), 1);
	CHECK_EQ(fate_of_flow(SRC_PORT), 1);
	CHECK_EQ(fate_of_flow(0), ntuple_has_shapes(&netif) ? DROP : 1);
	/* The default table would send one of these to queue 1. */
	for (unsigned int i = 0; i < 8; i++)
		CHECK_EQ(fate_of_flow(DST_PORT | (i & 1) | i / 2 * DST_IP), 0);
}

static void outlive(long unused)
{
	set_up();
	add(by_type(ETH_P_ARP, 1, 0));
	add(spec_of((struct rule){ LISTENER, 0, 1 }, 1));
	if (ntuple_has_shapes(&netif))
		add(spec_of((struct rule){ CONNECTION, 0, DROP }, 2));

	context("down and up");
	port_set_up(&netif, false);
	port_set_up(&netif, true);
	env_settle();
	check_kept();

	context("a reset");
	CHECK_EQ(ethtool_self_test(&netif), 0);
	env_settle();
	check_kept();

	context("channels and rings");
	must_succeed(ntuple_try_delete(&netif, 1), "delete the IP rule");
	CHECK_EQ(queues_try(&netif, 1), -EINVAL);
	add(spec_of((struct rule){ LISTENER, 0, 1 }, 1));
	queues_set(&netif, queues_max(&netif));
	rings_set(&netif, 256, 512);
	check_kept();

	context("ntuple off and on");
	feature_request(&netif, "rx-ntuple-filter", false);
	rings_set(&netif, 512, 512);
	CHECK_EQ(fate_of_type(ETH_P_ARP) | fate_of_flow(0), 0);
	CHECK_EQ(ntuple_try(&netif, by_type(ETH_P_SLOW, 1, 9)), -EOPNOTSUPP);
	feature_request(&netif, "rx-ntuple-filter", true);
	check_kept();
}

static struct entry {
	struct rule rule;
	bool used, first_shape;
} table[LOCATIONS];

static int rank(const struct entry *entry)
{
	if (entry->first_shape && !(entry->rule.shape & ADDRESSES))
		return 0;
	return 1 + entry->rule.shape;
}

static long expected_fate(unsigned int flow)
{
	const struct entry *best = NULL;

	for (const struct entry *e = table; e < table + LOCATIONS; e++)
		if (e->used && !((e->rule.flow ^ flow) & e->rule.shape) &&
		    (!best || rank(e) > rank(best)))
			best = e;
	return best ? best->rule.action : 0;
}

static void insert_at_random(unsigned int at)
{
	/* Six, so that the card has a priority for each */
	static const unsigned int shapes[] = {
		PROTOCOL | DST_PORT, PROTOCOL | SRC_PORT, DST_IP, SRC_IP,
		LISTENER, CONNECTION,
	};
	struct entry new = { .used = true, .first_shape = true };
	struct rule *rule = &new.rule;

	rule->shape = shapes[rand_r(&seed) % ARRAY_SIZE(shapes)];
	rule->flow = rand_r(&seed) & rule->shape;
	rule->action = rand_r(&seed) % (rule->shape & ADDRESSES ? 3 : 2);
	if (rule->action == 2)
		rule->action = DROP;

	for (const struct entry *e = table; e < table + LOCATIONS; e++) {
		if (!e->used)
			continue;
		if (e->rule.shape == rule->shape && e->rule.flow == rule->flow)
			return;
		if (e->first_shape && e->rule.shape != rule->shape)
			new.first_shape = false;
	}
	add(spec_of(*rule, at));
	check_listed(spec_of(*rule, at));
	table[at] = new;
}

/* The manual says which rule wins, whatever the order in which they came. */
static void at_random(long unused)
{
	set_up();
	need_shapes();
	for (unsigned int step = 0; step < STEPS; step++) {
		unsigned int at = rand_r(&seed) % LOCATIONS, used = 0;
		__u32 listed[LOCATIONS];

		context("step %u", step);
		if (rand_r(&seed) % 3) {
			insert_at_random(at);
		} else {
			CHECK_EQ(!ntuple_try_delete(&netif, at),
				 table[at].used);
			table[at].used = false;
		}

		ntuple_list(&netif, listed);
		for (at = 0; at < LOCATIONS; at++)
			if (table[at].used)
				CHECK_EQ(listed[used++], at);
		CHECK_EQ(ntuple_list(&netif, NULL), used);

		for (unsigned int i = 0; i < PROBES; i++) {
			unsigned int flow = rand_r(&seed) & CONNECTION;

			CHECK_EQ(fate_of_flow(flow), expected_fate(flow));
		}
	}
}

int main(int argc, char **argv)
{
	ktap_option(&argc, argv, "seed=", &seed, 0, ~0U);
	ktap_add(types, 0, "types");
	ktap_add(types_run_out, 0, "types_run_out");
	ktap_add(refused, 0, "refused");
	ktap_add(outlive, 0, "outlive");
	ktap_add(tuples_run_out, 0, "shapes_run_out");
	ktap_add(listener_and_connection, true, "shapes_listener_first");
	ktap_add(listener_and_connection, false, "shapes_connection_first");
	ktap_add(at_random, 0, "shapes_at_random");
	return ktap_run(argc, argv);
}
