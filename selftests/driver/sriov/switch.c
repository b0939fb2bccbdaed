// SPDX-License-Identifier: GPL-2.0
/*
 * Frames between the wire, the PF and its VFs, without an XDP program. Each
 * case runs on the stock driver, which vouches for the model, and then on ours.
 */
#include "sriov.h"

#include "nic/qemu/iov_regs.h"
#include "nic/qemu/regs.h"

#define FRAMES		64
#define SCATTER		0x9e3779b1U
#define VLAN		7
#define VF_MTU		9000

static const __u8 stranger[ETH_ALEN] = { 2, 0, 0, 0, 0, 0x77 };

static void set_up(long driver, unsigned int count)
{
	sriov_setup(driver, (struct env){}, count, VFS_UNPROBED);
}

static __u32 pf_register(__u32 offset)
{
	return model_register(model_of(&netif), offset);
}

static bool is_vf(const struct port *port)
{
	return port != &netif && port != &peer;
}

/* The frames reach their port and no other, by the shortest way. */
static void check_unicast(const struct port *from, const struct port *to)
{
	bool inside = from != &peer && to != &peer;
	struct model_counters counted;

	context("from %s to %s", from->name, to->name);
	sriov_count_anew();
	stream_run(stream_between(from, to), FRAMES);
	counted = sriov_counted();
	CHECK_EQ(counted.tx_wire, to == &peer ? FRAMES : 0);
	CHECK_EQ(counted.tx_local, inside ? FRAMES : 0);
	CHECK_EQ(counted.rx_delivered, to == &peer ? 0 : FRAMES);
	CHECK_EQ(counted.rx_to_vfs, is_vf(to) ? FRAMES : 0);
	CHECK(model_sums_hold(&counted));
}

static void check_both_ways(const struct port *one, const struct port *other)
{
	check_unicast(one, other);
	check_unicast(other, one);
}

/* With a second CPU, either driver has a second queue. */
static void check_spread(const struct port *to)
{
	struct stream *stream = stream_between(&peer, to);
	struct counters *before = counters_read(to);
	__u8 frame[FRAME_MIN];

	/* Some keys send all of a few neighbouring flows to one queue. */
	for (unsigned int i = 0; i < FRAMES; i++) {
		frame_build(frame, sizeof(frame), 0, i, i * SCATTER);
		send_frame(stream->from, frame, sizeof(frame));
	}
	WAIT_EQ(sum_moved(before, "rx_queue_*_packets"), FRAMES);
	CHECK_GE(moved(before, "rx_queue_0_packets"), 1);
	CHECK_EQ(moved(before, "rx_queue_0_packets") < FRAMES,
		 sysconf(_SC_NPROCESSORS_ONLN) > 1);
}

static void check_last_vf(unsigned int count)
{
	struct port *vf = sriov_vf(count - 1);

	check_both_ways(&peer, &netif);
	check_both_ways(&peer, vf);
	check_both_ways(&netif, vf);
	check_spread(&netif);
	check_spread(vf);
}

static void unicast(long driver)
{
	sriov_setup(driver, (struct env){}, 1, VFS_PROBED);
	check_last_vf(1);
}

/* The PF has the last of 32 pools of four queues. */
static void unicast_31_vfs(long driver)
{
	set_up(driver, 31);
	check_last_vf(31);
}

/* The PF has the last of 64 pools of two queues. */
static void unicast_63_vfs(long driver)
{
	set_up(driver, 63);
	check_last_vf(63);
}

static void vf_to_vf(long driver)
{
	struct port *first, *second;
	__u32 sent, received;

	set_up(driver, 2);
	first = sriov_vf(0);
	second = sriov_vf(1);
	sent = pf_register(POOL_GPTC);
	received = pf_register(POOL_GPRC);
	check_both_ways(first, second);
	CHECK_EQ(pf_register(POOL_GPTC) - sent, FRAMES);
	CHECK_EQ(pf_register(POOL_GPRC) - received, FRAMES);
}

static void check_broadcast(const struct port * const *ports,
			    unsigned int count, const struct port *from)
{
	struct link_state source = port_state(from);
	struct endpoint *listeners[count];
	__u8 frame[FRAME_MIN];

	context("from %s", from->name);
	for (unsigned int i = 0; i < count; i++)
		listeners[i] = addressed_listener(ports[i], broadcast_address,
						  source.mac);
	frame_build(frame, sizeof(frame), 0, 0, 0);
	sriov_count_anew();
	send_frame(addressed_sender(from, broadcast_address, source.mac), frame,
		   sizeof(frame));
	for (unsigned int i = 0; i < count; i++)
		if (ports[i] != from)
			expect_frame(listeners[i], frame, sizeof(frame));

	/* ixgbevf hides its own broadcasts, so the model is asked. */
	CHECK_EQ(sriov_counted().rx_delivered, count - 1 - (from != &peer));
	CHECK_EQ(sriov_counted().rx_to_vfs, count - 2 - is_vf(from));
	CHECK_EQ(sriov_counted().tx_wire, from != &peer);
}

static void broadcast(long driver)
{
	const struct port *ports[4] = { &peer, &netif };

	set_up(driver, 2);
	ports[2] = sriov_vf(0);
	ports[3] = sriov_vf(1);
	for (unsigned int i = 0; i < ARRAY_SIZE(ports); i++)
		check_broadcast(ports, ARRAY_SIZE(ports), ports[i]);
}

static struct stream *stream_as(const struct port *from, const __u8 *source,
				const struct port *to, const __u8 *target)
{
	return stream_open(addressed_sender(from, target, source),
			   addressed_listener(to, target, source));
}

static void send_tagged(struct endpoint *from, __u8 *frame)
{
	__u8 tagged[FRAME_MIN + 4];

	frame_build(frame, FRAME_MIN, 0, 0, 0);
	memcpy(tagged, frame, FRAME_MIN);
	frame_tag(tagged, FRAME_MIN, VLAN);
	send_frame(from, tagged, sizeof(tagged));
}

static void anti_spoofing(long driver)
{
	struct link_state wire, own;
	struct stream *forged;
	__u8 frame[FRAME_MIN];
	struct port *vf;
	int log;

	set_up(driver, 1);
	vf = sriov_vf(0);
	wire = port_state(&peer);
	own = port_state(vf);
	forged = stream_as(vf, stranger, &peer, wire.mac);
	log = klog_open();

	sriov_count_anew();
	stream_send(forged, FRAMES);
	WAIT_EQ(sriov_counted().tx_spoofed, FRAMES);
	send_tagged(addressed_sender(vf, wire.mac, own.mac), frame);
	WAIT_EQ(sriov_counted().tx_spoofed, FRAMES + 1);
	CHECK_EQ(sriov_counted().tx_wire + sriov_counted().rx_switched, 0);
	WAIT_FOR(klog_find(log, netif.name, "Spoofed packets"));

	/* The VF's queues still run, and the PF is not checked. */
	check_unicast(vf, &peer);
	stream_run(stream_as(&netif, stranger, &peer, wire.mac), FRAMES);
	vf_set_spoof_check(&netif, 0, false);
	stream_run(stream_as(vf, stranger, &peer, wire.mac), FRAMES);
}

static void port_vlan(long driver)
{
	struct link_state wire, own;
	struct endpoint *listener;
	__u8 frame[FRAME_MIN];
	struct stream *out;
	struct port *vf;

	set_up(driver, 1);
	vf_set_vlan(&netif, 0, VLAN);
	vf = vf_open(&netif, 0);
	port_set_up(vf, true);
	WAIT_FOR(port_is_running(vf));
	wire = port_state(&peer);
	own = port_state(vf);

	out = stream_between(vf, &peer);
	stream_run(out, FRAMES);
	CHECK_EQ(out->to->vlan_tci, VLAN);

	listener = addressed_listener(vf, own.mac, wire.mac);
	send_tagged(addressed_sender(&peer, own.mac, wire.mac), frame);
	expect_frame(listener, frame, sizeof(frame));
	CHECK_EQ(listener->vlan_tci, -1);

	/* Without the tag, the VF's address leads to the default pool. */
	sriov_count_anew();
	stream_run(stream_as(&peer, wire.mac, &netif, own.mac), FRAMES);
	CHECK_EQ(sriov_counted().rx_to_vfs, 0);
}

static void vf_reset(long driver)
{
	struct link_state wire, own;
	struct port *vf, *bystander;
	struct restart_marks marks;

	set_up(driver, 2);
	vf = sriov_vf(0);
	bystander = sriov_vf(1);
	wire = port_state(&peer);
	own = port_state(vf);
	sriov_count_anew();
	marks = restart_marks(&netif);

	vf_reset_function(vf);
	CHECK_EQ(pf_register(PFVFRE) & 3, 2);
	CHECK_EQ(pf_register(PFVFTE) & 3, 2);
	CHECK(!(pf_register(RX_BLOCKS_LOW + Q_CTL) & Q_CTL_ENABLE));
	/* The PF's driver has taken the news. */
	WAIT_FOR(!pf_register(PFVFLREC));
	stream_run(stream_as(&peer, wire.mac, &netif, own.mac), FRAMES);
	check_both_ways(&netif, bystander);

	port_set_up(vf, false);
	vf_up(vf, &peer);
	check_both_ways(&netif, vf);
	check_no_restart(&netif, marks);
}

/* The VF finds out by itself, and starts over. */
static void pf_reset(long driver)
{
	struct port *vf;

	set_up(driver, 1);
	vf = sriov_vf(0);
	port_set_up(&netif, false);
	port_set_up(&netif, true);
	env_settle();
	vf_up(vf, &peer);
	check_both_ways(&peer, vf);
	check_both_ways(&netif, vf);
}

static struct stream *longest_frames(const struct port *from,
				     const struct port *to)
{
	struct stream *stream = stream_between(from, to);

	stream_lengths(stream, VF_MTU + ETH_HLEN, VF_MTU + ETH_HLEN);
	return stream;
}

static void larger_vf_mtu(long driver)
{
	struct port *vf;

	set_up(driver, 1);
	port_set_mtu(&peer, VF_MTU);
	/* An 82599's VFs may have jumbo frames only if the PF has. */
	if (is_82599(&netif))
		port_set_mtu(&netif, ETH_DATA_LEN + 4);
	env_settle();
	vf = vf_open(&netif, 0);
	port_set_mtu(vf, VF_MTU);
	vf_up(vf, &peer);

	CHECK_GE(pf_register(MAXFRS) >> 16, VF_MTU + ETH_HLEN + ETH_FCS_LEN);
	stream_run(longest_frames(&peer, vf), 8);
	stream_run(longest_frames(vf, &peer), 8);

	/* Only a limit on its own queues keeps such frames from the PF. */
	sriov_count_anew();
	stream_send(longest_frames(vf, &netif), 8);
	stream_send(longest_frames(&peer, &netif), 8);
	WAIT_EQ(sriov_counted().rx_delivered + sriov_counted().rx_oversize, 16);
	CHECK_EQ(sriov_counted().rx_oversize, is_82599(&netif) ? 0 : 16);
	check_both_ways(&netif, vf);
	check_both_ways(&netif, &peer);
}

static struct port *promiscuous_vf(unsigned int index)
{
	struct port *vf = vf_open(&netif, index);

	port_set_flag(vf, IFF_PROMISC, true);
	vf_up(vf, &peer);
	return vf;
}

static void promiscuous(long driver)
{
	struct link_state wire, pf;
	struct port *trusted;
	bool granted;

	set_up(driver, 2);
	wire = port_state(&peer);
	pf = port_state(&netif);
	granted = !is_82599(&netif);
	vf_set_trust(&netif, 0, true);
	trusted = promiscuous_vf(0);
	promiscuous_vf(1);
	WAIT_FOR(!granted || pf_register(PFVML2FLT) & L2FLT_ALL_UNICAST);

	/* The PF gets these only as the default pool, so it loses them. */
	sriov_count_anew();
	stream_run(stream_as(&peer, wire.mac, granted ? trusted : &netif,
			     stranger), FRAMES);
	CHECK_EQ(sriov_counted().rx_delivered, FRAMES);

	/* The VF gets a copy of what the PF receives, and of what it sends. */
	sriov_count_anew();
	stream_run(stream_as(&peer, wire.mac, &netif, pf.mac), FRAMES);
	stream_run(stream_as(&netif, pf.mac, &peer, wire.mac), FRAMES);
	CHECK_EQ(sriov_counted().rx_to_vfs, granted ? 2 * FRAMES : 0);
}

#define CASE(function)	{ #function, function }

static const struct {
	const char *name;
	void (*run)(long driver);
} cases[] = {
	CASE(unicast),
	CASE(unicast_31_vfs),
	CASE(unicast_63_vfs),
	CASE(vf_to_vf),
	CASE(broadcast),
	CASE(anti_spoofing),
	CASE(port_vlan),
	CASE(vf_reset),
	CASE(pf_reset),
	CASE(larger_vf_mtu),
	CASE(promiscuous),
};

void add_switch_cases(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(cases); i++)
		ktap_add(cases[i].run, DRIVER_STOCK, "stock_%s", cases[i].name);
	for (unsigned int i = 0; i < ARRAY_SIZE(cases); i++)
		ktap_add(cases[i].run, DRIVER_BULK, "bulk_%s", cases[i].name);
}
