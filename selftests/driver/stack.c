// SPDX-License-Identifier: GPL-2.0
/*
 * TCP and UDP over the cable. Both ends are in one network namespace: sockets
 * that are bound to their device do not take the short cut through loopback.
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>

#include "lib/env.h"

#define IP_CONF		"/proc/sys/net/ipv4/conf/%s/%s"
#define TCP_BYTES	1000000
#define UDP_HEADERS	28
#define VLAN_ID		42

#define PROGRAM		BIT(0)
#define JUMBO		BIT(1)
#define VLAN		BIT(2)
#define LRO		BIT(3)
#define NO_OFFLOADS	BIT(4)
#define COPY_TIER	BIT(5)
#define STOCK_PATH	BIT(6)

struct host {
	const struct port *port;
	const char *ip;
};

static struct host hosts[] = {
	{ .ip = "198.18.7.1" }, { .ip = "198.18.7.2" }
};

static void configure_host(struct host *host, const struct port *port,
			   long variant)
{
	if (variant & PROGRAM)
		prog_attach(port, XDP_PASS);
	if (variant & LRO)
		feature_override(port, "rx-lro", true);
	if (variant & NO_OFFLOADS) {
		feature_override(port, "tx-checksum-ip-generic", false);
		feature_override(port, "rx-checksum", false);
	}
	if (variant & COPY_TIER)
		tunable_set(port, ETHTOOL_TX_COPYBREAK, 512);

	host->port = variant & VLAN ? vlan_create(port, VLAN_ID) : port;
	file_override(1, IP_CONF, host->port->name, "accept_local");
	port_add_address(host->port, host->ip);
}

static void configure(long variant)
{
	ENV(.mtu = variant & JUMBO ? JUMBO_MTU : 0,
	    .flags_off = variant & COPY_TIER ? "dma-direct" :
			 variant & STOCK_PATH ? "page-pool" : NULL);
	/* A freed skb that waits for its CPU's next poll looks like a leak. */
	file_override(0, "/proc/sys/net/core/skb_defer_max");
	configure_host(&hosts[0], &netif, variant);
	configure_host(&hosts[1], &peer, variant);
	env_settle();
	WAIT_FOR(port_is_running(hosts[0].port) &&
		 port_is_running(hosts[1].port));
}

static int open_socket(const struct host *host, int type,
		       struct sockaddr_in *address)
{
	int fd = socket(AF_INET, type | SOCK_CLOEXEC, 0);
	struct timeval max_wait = { max_wait_ms() / 1000 };
	struct linger abort_on_close = { 1, 0 };
	socklen_t len = sizeof(*address);

	case_fd(must(fd, "open a socket"));
	*address = (struct sockaddr_in){ AF_INET, 0, { inet_addr(host->ip) } };
	if (setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, host->port->name,
		       IFNAMSIZ) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &max_wait,
		       sizeof(max_wait)) ||
	    setsockopt(fd, SOL_SOCKET, SO_LINGER, &abort_on_close,
		       sizeof(abort_on_close)) ||
	    bind(fd, (void *)address, len) ||
	    getsockname(fd, (void *)address, &len))
		must(-1, "bind a socket to %s", host->port->name);
	return fd;
}

static void connect_to(int fd, const struct sockaddr_in *address)
{
	must(connect(fd, (const void *)address, sizeof(*address)), "connect");
}

static void open_pair(int type, int fds[2])
{
	struct sockaddr_in addresses[2];

	for (int i = 0; i < 2; i++)
		fds[i] = open_socket(&hosts[i], type, &addresses[i]);
	if (type == SOCK_STREAM)
		must(listen(fds[1], 1), "listen");
	connect_to(fds[0], &addresses[1]);
	if (type == SOCK_STREAM)
		fds[1] = case_fd(must(accept(fds[1], NULL, NULL), "accept"));
	else
		connect_to(fds[1], &addresses[0]);
}

static __u8 *random_bytes(size_t len)
{
	__u32 *words = case_alloc(len + sizeof(*words));

	for (size_t i = 0; i <= len / sizeof(*words); i++)
		words[i] = random();
	return (__u8 *)words;
}

static size_t progress(ssize_t ret, const char *what)
{
	return ret < 0 && errno == EAGAIN ? 0 : must(ret, "%s", what);
}

static void transfer(int from, int to, const __u8 *data, size_t len)
{
	struct pollfd ends[] = { { from, POLLOUT }, { to, POLLIN } };
	__u8 *got = case_alloc(len);
	size_t sent = 0, received = 0;

	while (received < len) {
		if (sent == len)
			ends[0].fd = -1;
		if (!poll(ends, ARRAY_SIZE(ends), max_wait_ms()))
			fail("only %zu of %zu bytes arrived", received, len);
		if (ends[0].revents)
			sent += progress(send(from, data + sent, len - sent,
					      MSG_DONTWAIT), "send");
		received += progress(recv(to, got + received, len - received,
					  MSG_DONTWAIT), "receive");
	}
	frame_compare(got, len, data, len);
	undo_now(got);
}

/* TCP would repair the damage unseen, but the receiver counts it. */
static void check_checksums(const struct counters *before)
{
	CHECK_EQ(moved(before, "rx_csum_offload_errors"), 0);
	CHECK_EQ(moved(before, "rx_errors"), 0);
}

static void tcp(long variant)
{
	struct counters *on_netif, *on_peer;
	const __u8 *data;
	int fds[2], on = 1;

	configure(variant);
	on_netif = counters_read(&netif);
	on_peer = counters_read(&peer);
	data = random_bytes(TCP_BYTES);
	open_pair(SOCK_STREAM, fds);
	for (int i = 0; i < 2; i++) {
		setsockopt(fds[i], SOL_TCP, TCP_NODELAY, &on, sizeof(on));
		for (size_t len = 1; len < 700; len += 53)
			transfer(fds[i], fds[!i], data + len, len);
		transfer(fds[i], fds[!i], data, TCP_BYTES);
	}

	WAIT_FOR(moved(on_netif, "rx_bytes") >= TCP_BYTES &&
		 moved(on_peer, "rx_bytes") >= TCP_BYTES);
	check_checksums(on_netif);
	check_checksums(on_peer);
	if (variant & COPY_TIER)
		WAIT_FOR(moved(on_netif, "tx_copybreak") >= 8);
	if (variant & LRO)
		CHECK_GE(moved(on_netif, "hw_rsc_aggregated"), 1);
}

/* ATR: a connection is received on the queue that it sends on. */
static void tcp_follows_sender(long variant)
{
	const __u8 *data = random_bytes(100);
	struct counters *before;
	int fds[2];

	cpus_needed(2);
	configure(variant);
	/* ATR gets its table back from the rules. */
	undo_now(ntuple_steer_flow(&netif, 0, 0));
	feature_request(&netif, "rx-ntuple-filter", false);
	rss_steer(&netif, 0);
	/* Acknowledgements leave by the queue of the CPU that polls. */
	cpu_pin_interrupts(&netif, 1);
	cpu_pin(1);
	before = counters_read(&netif);
	open_pair(SOCK_STREAM, fds);
	for (int i = 0; i < 50; i++)
		transfer(fds[1], fds[0], data, 100);

	WAIT_FOR(moved(before, "fdir_match") >= 50);
	CHECK_GE(moved(before, "tx_queue_1_packets"), 1);
	CHECK_GE(moved(before, "rx_queue_1_packets"), 25);
}

static void datagram(int from, int to, const __u8 *data, size_t len)
{
	static __u8 got[4 * FRAME_MAX];

	context("%zu bytes", len);
	must(send(from, data, len, 0), "send");
	frame_compare(got, must(recv(to, got, sizeof(got), 0), "receive"), data,
		      len);
}

static void udp(long variant)
{
	struct counters *before;
	unsigned int most;
	const __u8 *data;
	int fds[2];

	configure(variant);
	most = port_state(&netif).mtu - UDP_HEADERS;
	data = random_bytes(4 * FRAME_MAX);
	open_pair(SOCK_DGRAM, fds);
	before = counters_read(&netif);
	for (int i = 0; i < 2; i++) {
		for (unsigned int len = 0; len < most; len += 1 + len / 8)
			datagram(fds[i], fds[!i], data + len, len);
		datagram(fds[i], fds[!i], data, most);
		datagram(fds[i], fds[!i], data, 3 * most);
	}
	WAIT_FOR(moved(before, "rx_bytes") >= 4 * most &&
		 moved(before, "tx_bytes") >= 4 * most);
	check_checksums(before);
}

/* The copy has to keep the checksum and the tag that the NIC is to insert. */
static void skb_copy_tier(long variant)
{
	unsigned int longest = 512 - ETH_HLEN - UDP_HEADERS;
	const __u8 *data = random_bytes(FRAME_MAX);
	struct counters *before, *on_peer;
	int fds[2];

	configure(variant | COPY_TIER);
	open_pair(SOCK_DGRAM, fds);
	datagram(fds[0], fds[1], data, 1);
	env_tx_lag(&netif, 200);
	on_peer = counters_read(&peer);

	/* ARP may add a frame or two of its own. */
	before = counters_read(&netif);
	for (unsigned int len = 0; len <= longest; len++)
		datagram(fds[0], fds[1], data + len, len);
	WAIT_FOR(moved(before, "tx_copybreak") >= longest + 1);
	check_checksums(on_peer);

	before = counters_read(&netif);
	for (unsigned int len = longest + 1; len < longest + 64; len++)
		datagram(fds[0], fds[1], data, len);
	CHECK_LE(moved(before, "tx_copybreak"), 16);
}

/* More bytes wait on one ring than a copy area could hold. */
static void skb_copies_pile_up(long unused)
{
	struct counters *before;
	struct stream *stream;

	ENV(.flags_off = "dma-direct", .model = true);
	tunable_set(&netif, ETHTOOL_TX_COPYBREAK, COPYBREAK_MAX);
	model_set(model_of(&netif), MODEL_WIRE, MODEL_WIRE_SINK);
	env_tx_lag(&netif, 20000);
	stream = stream_open(wire_sender(&netif), NULL);
	stream->flows = 1;
	stream_lengths(stream, 700, COPYBREAK_MAX + 100);
	before = counters_read(&netif);

	stream_send(stream, 2000);
	WAIT_EQ(model_of_counters(&netif).sink_good, 2000);
	CHECK_GE(moved(before, "tx_copybreak"), 1);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		long variant;
	} variants[] = {
		{ "plain", 0 },
		{ "program", PROGRAM },
		{ "vlan", VLAN | PROGRAM },
		{ "no_offloads", NO_OFFLOADS },
		{ "copy_tier", COPY_TIER },
		{ "jumbo", JUMBO },
		{ "jumbo_program", JUMBO | PROGRAM },
	};

	ktap_add(skb_copy_tier, 0, "skb_copy_tier");
	ktap_add(skb_copy_tier, VLAN, "skb_copy_tier_vlan");
	ktap_add(skb_copies_pile_up, 0, "skb_copies_pile_up");
	for (unsigned int i = 0; i < ARRAY_SIZE(variants); i++) {
		ktap_add(tcp, variants[i].variant, "tcp_%s", variants[i].name);
		ktap_add(udp, variants[i].variant, "udp_%s", variants[i].name);
	}
	ktap_add(tcp_follows_sender, PROGRAM, "atr");
	ktap_add(tcp, LRO, "tcp_lro");
	ktap_add(tcp, STOCK_PATH, "tcp_stock_path");
	return ktap_run(argc, argv);
}
