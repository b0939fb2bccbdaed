// SPDX-License-Identifier: GPL-2.0
/* Paths on which the source's frames become skbs */
#include <arpa/inet.h>
#include <linux/sock_diag.h>
#include <linux/sockios.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>

#include "bench.h"
#include "lib/file.h"

#define CPUMAP_QUEUE	512

static int udp_socket(void)
{
	return case_fd(must(socket(AF_INET, SOCK_DGRAM, 0), "open a socket"));
}

static __u32 socket_drops(int sock)
{
	__u32 info[SK_MEMINFO_VARS];
	socklen_t size = sizeof(info);

	must(getsockopt(sock, SOL_SOCKET, SO_MEMINFO, info, &size),
	     "read the socket's drops");
	return info[SK_MEMINFO_DROPS];
}

static int drain(int sock, int len)
{
	int held = 0;
	ssize_t got;

	while ((got = recv(sock, NULL, 0, MSG_DONTWAIT | MSG_TRUNC)) >= 0) {
		CHECK_EQ(got, len - MODEL_HEADERS);
		held++;
	}
	return held;
}

/*
 * The frames are for a UDP socket that nobody reads. It fills during the
 * warm-up, which shows how many it holds, and then drops and counts the rest.
 */
static void flood_socket(const struct settings *s, const struct port *via)
{
	struct sockaddr_in any = { AF_INET, htons(DISCARD_PORT) };
	struct model_source source = source_for(s);
	int sock = udp_socket(), held;

	port_add_address(&ports[IN], IN_ADDRESS);
	must(bind(sock, (struct sockaddr *)&any, sizeof(any)), "bind");
	source.dst_ip = inet_network(IN_ADDRESS);
	memcpy(source.dst_mac, port_state(via).mac, ETH_ALEN);

	counting_start(s);
	source_run(&source);
	source_window_report();

	held = drain(sock, s->len);
	CHECK_EQ(held + socket_drops(sock), source.count);
	report("datagrams_held", held);
}

void path_receive(const struct settings *s)
{
	flood_socket(s, &ports[IN]);
}

/* Ip's fifth counter is InAddrErrors. */
static __u64 not_for_this_host(void)
{
	char text[4096];
	__u64 count;

	must_succeed(file_try_read(text, sizeof(text), "/proc/net/snmp"),
		     "read the stack's counters");
	if (sscanf(strchrnul(text, '\n'), " Ip: %*u %*u %*u %*u %llu",
		   &count) != 1)
		fail("cannot read InAddrErrors");
	return count;
}

/* The host has no route for what is passed, and drops it after the lookup. */
void path_pass_some(const struct settings *s)
{
	struct model_source source = source_for(s);
	__u64 passed = source.count / s->pass_every;
	__u64 before = not_for_this_host();

	globals->seen = 0;
	globals->pass_mask = s->pass_every - 1;
	counting_start(s);
	source_run(&source);
	source_window_report();
	CHECK_EQ(not_for_this_host() - before, passed);
	expect_sent(OUT, source.count - passed);
}

void path_cpumap(const struct settings *s)
{
	program_target("cpus", CPUMAP_QUEUE);
	flood_socket(s, &ports[IN]);
}

static void end_promiscuous(void *port)
{
	port_set_flag(port, IFF_PROMISC, false);
}

void path_veth(const struct settings *s)
{
	struct port *far, *near = veth_create(&far, ETH_DATA_LEN);

	/* GRO gives the far end the NAPI that a redirect needs. */
	CHECK(feature_request(far, "rx-gro", true));
	program_target("devices", near->ifindex);
	/* The frames carry the far end's MAC address. */
	port_set_flag(&ports[IN], IFF_PROMISC, true);
	defer(end_promiscuous, &ports[IN]);
	flood_socket(s, far);
}

static void add_next_hop(void)
{
	struct arpreq entry = {
		.arp_ha = { ARPHRD_ETHER, { 2, 0, 0, 0, 0, 1 } },
		.arp_flags = ATF_COM | ATF_PERM,
	};
	struct sockaddr_in address = { AF_INET, 0, { inet_addr(NEXT_HOP) } };

	memcpy(&entry.arp_pa, &address, sizeof(address));
	memcpy(entry.arp_dev, ports[OUT].name, IFNAMSIZ);
	must(ioctl(udp_socket(), SIOCSARP, &entry), "add a neighbour");
}

void target_next_hop(const struct settings *s)
{
	port_add_address(&ports[IN], IN_ADDRESS);
	port_add_address(&ports[OUT], OUT_ADDRESS);
	file_override(1, "/proc/sys/net/ipv4/ip_forward");
	add_next_hop();
}

void path_forward(const struct settings *s)
{
	struct model_source source = source_for(s);

	counting_start(s);
	source_run(&source);
	source_window_report();
	expect_sent(OUT, source.count);
}
