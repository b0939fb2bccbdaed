// SPDX-License-Identifier: GPL-2.0
/* The data path, called in ways other than from a plain softirq. */
#include <arpa/inet.h>

#include "faults.h"

#define FRAMES		300
#define POLLS		20
#define BYTE_LIMIT	"/sys/class/net/%s/queues/tx-0/byte_queue_limits/limit_max"
#define CPU_ONLINE	"/sys/devices/system/cpu/cpu%ld/online"

#define COUNT(field)	LIVE(traffic.scatter->counts.field)

/* netpoll polls with a budget of 0 when a late completion stops its queue. */
static bool log_until_polled(void)
{
	must_succeed(file_try_write("<3>a line for netconsole\n", "/dev/kmsg"),
		     "log a line");
	return COUNT(idle_polls) >= POLLS;
}

static void netpoll(long unused)
{
	static const char module[] = "netconsole";
	char target[96];

	ENV(.model = true, .queues = 1);
	start_traffic(PLAIN_PROGRAM);
	snprintf(target, sizeof(target),
		 "netconsole=@198.19.0.1/%s,@198.19.0.3/", netif.name);
	module_load(module, target);

	file_override(0, BYTE_LIMIT, netif.name);
	env_tx_lag(&netif, 500000);
	WAIT_FOR(log_until_polled());
	env_tx_lag(&netif, 0);
	undo_now((void *)module);
	finish_traffic();
}

static void start_either(bool router)
{
	if (router)
		start_router_traffic();
	else
		start_traffic(PLAIN_PROGRAM);
}

static void threaded_napi(long router)
{
	ENV(.model = true);
	start_either(router);
	for_each_side()
		file_override(1, "/sys/class/net/%s/threaded",
			      side->port->name);
	let_flow(FRAMES);
	account_balance();

	context("new threads");
	queues_set(&netif, 1);
	rings_set(&peer, 128, 128);
	must_succeed(traffic_try_socket(traffic.side, (struct xsk_options){}),
		     "bind a socket");
	let_flow(FRAMES);
	finish_traffic();
}

static bool poll_busily(int fd, __u64 polls)
{
	char byte;

	for (int i = 0; i < 64; i++)
		recv(fd, &byte, 1, MSG_DONTWAIT);
	traffic_drain();
	return COUNT(busy_polls) >= polls;
}

static void busy_poll_on(int fd)
{
	__u64 seen = COUNT(seen[0]);

	socket_busy_poll(fd, BUSY_BUDGET);
	/* So that the socket's calls, not interrupts, find the frames */
	file_override(2, "/sys/class/net/%s/napi_defer_hard_irqs", netif.name);
	file_override(20000000, "/sys/class/net/%s/gro_flush_timeout",
		      netif.name);
	WAIT_FOR(poll_busily(fd, POLLS) && COUNT(seen[0]) >= seen + FRAMES);
}

static void busy_poll_udp(long unused)
{
	struct sockaddr_in address = { AF_INET, htons(9) };
	int fd;

	ENV(.model = true, .queues = 1);
	fd = case_fd(must(socket(AF_INET, SOCK_DGRAM, 0), "open a socket"));
	must(bind(fd, (void *)&address, sizeof(address)), "bind a socket");
	start_traffic(PLAIN_PROGRAM);
	traffic_ways(ALL_WAYS & ~(BIT(WAY_CPUMAP) | BIT(WAY_VETH)), 0);
	traffic.side[1].source.dst_ip = ntohl(inet_addr("198.19.1.2"));
	traffic_start(&traffic.side[1]);
	port_add_address(&netif, "198.19.0.2");

	busy_poll_on(fd);
	undo_now((void *)(long)fd);
	finish_traffic();
}

static void busy_poll_socket(long unused)
{
	struct side *side = traffic.side;

	ENV(.model = true, .queues = 1);
	start_traffic(PLAIN_PROGRAM);
	must_succeed(traffic_try_socket(side, (struct xsk_options){}),
		     "bind a socket");
	busy_poll_on(side->socket->endpoint.fd);
	finish_traffic();
}

static void bring_online(void *cpu)
{
	must_succeed(file_try_write("1", CPU_ONLINE, (long)cpu),
		     "start CPU %ld", (long)cpu);
}

static void cpu_hotplug(long router)
{
	long cpu;

	ENV(.model = true);
	cpus_needed(2);
	cpu = cpu_last();
	start_either(router);
	for_each_side()
		env_tx_lag(side->port, 5000);

	for (int round = 0; round < 3; round++) {
		context("round %d", round);
		cpu_pin_interrupts(round == 1 ? &peer : &netif, cpu);
		let_flow(FRAMES / 3);
		must_succeed(file_try_write("0", CPU_ONLINE, cpu),
			     "stop CPU %ld", cpu);
		defer(bring_online, (void *)cpu);
		/* Pools and rings that are made while the CPU is away */
		if (round == 2)
			rings_set(&netif, 128, 128);
		let_flow(FRAMES / 3);
		undo_now((void *)cpu);
		account_balance();
	}
	finish_traffic();
}

static void wait_for_sink(const struct side *side)
{
	__u64 target = model_counters(side->model).sink_good + FRAMES / 3;

	WAIT_FOR(model_counters(side->model).sink_good >= target);
}

static void finish_with_bond(struct port *bond)
{
	account_close();
	undo_now(bond);
	env_check_leaks();
}

/* Traffic starts last: a bond discards frames until it has seen a link. */
static void bond_redirect(long unused)
{
	struct port *bond;

	ENV(.model = true);
	traffic_open();
	bond = bond_create(ETH_DATA_LEN);
	bond_enslave(bond, &peer);
	must_succeed(traffic_try_attach(traffic.side, PLAIN_PROGRAM), "attach");
	traffic.scatter->ingress[1] = bond->ifindex;
	traffic.scatter->egress[1] = bond->ifindex;
	traffic_ways(BIT(WAY_OTHER_PORT), 0);
	WAIT_FOR(port_is_running(bond) && port_is_running(&peer));

	account_open();
	wait_for_sink(&traffic.side[1]);
	finish_with_bond(bond);
}

/* The kernel turns XDP_TX into a redirect if the bond picks the other port. */
static void bond_tx(long unused)
{
	struct port *bond;

	ENV(.model = true);
	traffic_open();
	bond = bond_create(ETH_DATA_LEN);
	for_each_side() {
		bond_enslave(bond, side->port);
		side->program = PLAIN_PROGRAM;
	}
	must_succeed(port_try_xdp(bond, traffic_program_fd(PLAIN_PROGRAM)),
		     "attach to the bond");
	traffic_ways(BIT(WAY_TX), 0);

	account_open();
	pacer_set(traffic.side[1].model, NULL);
	for_each_side()
		wait_for_sink(side);
	finish_with_bond(bond);
}

void add_context_cases(void)
{
	ktap_add(netpoll, 0, "netpoll");
	ktap_add(threaded_napi, false, "threaded_napi");
	ktap_add(threaded_napi, true, "threaded_napi_router");
	ktap_add(busy_poll_udp, 0, "busy_poll_udp");
	ktap_add(busy_poll_socket, 0, "busy_poll_socket");
	ktap_add(cpu_hotplug, false, "cpu_hotplug");
	ktap_add(cpu_hotplug, true, "cpu_hotplug_router");
	ktap_add(bond_redirect, 0, "bond_redirect");
	ktap_add(bond_tx, 0, "bond_tx");
}
