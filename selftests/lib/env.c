// SPDX-License-Identifier: GPL-2.0
#include "env.h"

#include <linux/ipv6.h>
#include <sys/param.h>

#define DEFAULT_RING	512
#define NO_IPV6		"/proc/sys/net/ipv6/conf/%s/disable_ipv6"

const char * const bulk_flags[] = {
	"page-pool", "dma-retain", "dma-direct", "dma-sg", "xdp-tx-bulk",
	"xdp-return-bulk", "xdp-recycle", "xdp-rings", "dma-huge",
	"xdp-redirect-bulk", NULL
};

const char * const opt_in_flags[] = {
	"dma-share-cards", "xdp-whole-pages", NULL
};

static const int tunables[] = { ETHTOOL_RX_COPYBREAK, ETHTOOL_TX_COPYBREAK };

struct port netif, peer;

struct settings {
	unsigned int link_flags, mtu, queues, rx_ring, tx_ring;
	__u32 private_flags;
	__u32 tunable[ARRAY_SIZE(tunables)];
	bool lro;
};

static struct member {
	struct port *port;
	const char *variable;
	struct settings found;
	char no_ipv6[8];
	int model;
} members[] = { { &netif, "NETIF" }, { &peer, "PEER" } };

#define MEMBERS_END	(members + ARRAY_SIZE(members))

/* The tests run on the stock driver too, to show where it differs. */
static bool is_ours(const struct port *port)
{
	return flag_bit(port, bulk_flags[0]);
}

static struct settings read_settings(const struct port *port)
{
	struct ethtool_ringparam rings = rings_get(port);
	struct link_state link = port_state(port);
	struct settings now = {
		.link_flags = link.flags, .mtu = link.mtu,
		.queues = queues_get(port),
		.rx_ring = rings.rx_pending, .tx_ring = rings.tx_pending,
		.private_flags = flags_get(port),
		.lro = feature_get(port, "rx-lro"),
	};

	for (int i = 0; i < ARRAY_SIZE(tunables) && is_ours(port); i++)
		now.tunable[i] = tunable_get(port, tunables[i]);
	return now;
}

static void apply_settings(const struct port *port, const struct settings *want)
{
	struct settings now = read_settings(port);
	bool rings = now.rx_ring != want->rx_ring ||
		     now.tx_ring != want->tx_ring;

	/* One restart instead of one for each setting */
	if (rings || now.queues != want->queues)
		port_set_up(port, false);
	if (now.private_flags != want->private_flags)
		must_succeed(flags_try(port, want->private_flags),
			     "%s: set the private flags", port->name);
	if (now.lro != want->lro)
		feature_request(port, "rx-lro", want->lro);
	if (now.mtu != want->mtu)
		port_set_mtu(port, want->mtu);
	if (rings)
		rings_set(port, want->rx_ring, want->tx_ring);
	/* A closed AF_XDP socket holds on to its queue for a moment. */
	if (now.queues != want->queues)
		WAIT_FOR(!queues_try(port, want->queues));
	for (int i = 0; i < ARRAY_SIZE(tunables) && is_ours(port); i++)
		if (now.tunable[i] != want->tunable[i])
			tunable_set(port, tunables[i], want->tunable[i]);

	port_set_flag(port, IFF_PROMISC, want->link_flags & IFF_PROMISC);
	port_set_up(port, want->link_flags & IFF_UP);
}

static void restore_member(void *arg)
{
	struct member *member = arg;

	driver_bind(member->port);
	apply_settings(member->port, &member->found);
	file_try_write(member->no_ipv6, NO_IPV6, member->port->name);
}

static void check_leaks_at_exit(void *unused)
{
	env_check_leaks();
}

static void open_member(struct member *member)
{
	const char *name = getenv(member->variable);
	struct port *port = member->port;

	if (!name || !*name)
		skip("set NETIF and PEER to two ixgbe ports joined by a cable");
	if (geteuid())
		skip("needs root");
	port_open(port, name);
	if (strcmp(ethtool_driver(port).driver, "ixgbe"))
		fail("%s=%s is not an ixgbe port", member->variable, name);
	member->model = model_present() ? model_port(name) : -1;
	member->found = read_settings(port);
	file_try_read(member->no_ipv6, sizeof(member->no_ipv6), NO_IPV6, name);
}

static void open_env(void)
{
	static bool is_open;

	if (is_open)
		return;
	for (struct member *m = members; m < MEMBERS_END; m++)
		open_member(m);
	if (netif.ifindex == peer.ifindex)
		fail("NETIF and PEER name the same port");

	is_open = true;
	for (struct member *m = members; m < MEMBERS_END; m++)
		defer_to_exit(restore_member, m);
	if (model_of(&netif) < 0)
		return;
	env_check_leaks();
	pages_start_tracing();
	defer_to_exit(check_leaks_at_exit, NULL);
}

/* The bits of those @names that are in @list, or with @listed false are not */
static __u32 bits_of(const struct port *port, const char * const *names,
		     const char *list, bool listed)
{
	__u32 bits = 0;

	for (; *names; names++)
		if ((list && strstr(list, *names)) == listed)
			bits |= flag_bit(port, *names);
	return bits;
}

static __u32 wanted_flags(const struct port *port, const struct env *env)
{
	__u32 on = bits_of(port, bulk_flags, env->flags_off, false) |
		   bits_of(port, opt_in_flags, env->flags_on, true);
	__u32 off = bits_of(port, bulk_flags, env->flags_off, true) |
		    bits_of(port, opt_in_flags, env->flags_on, false) |
		    flag_bit(port, "legacy-rx");

	return (flags_get(port) & ~off) | on;
}

static void restore_model(void *arg)
{
	const struct member *member = arg;

	if (member->model >= 0)
		model_restore(member->model);
}

static void set_up_member(struct member *member, const struct env *env)
{
	struct settings want = member->found;
	struct port *port = member->port;

	restore_model(member);
	defer(restore_model, member);
	driver_bind(port);

	want.link_flags = IFF_UP | IFF_PROMISC;
	want.lro = false;
	want.mtu = env->mtu ?: ETH_DATA_LEN;
	want.private_flags = wanted_flags(port, env);
	want.rx_ring = (port == &netif ? env->ring : 0) ?: DEFAULT_RING;
	want.tx_ring = want.rx_ring;
	if (port == &netif && env->queues)
		want.queues = MIN(env->queues, queues_max(port));
	if (port == &netif && env->legacy_rx)
		want.private_flags |= flag_bit(port, "legacy-rx");

	/*
	 * Router solicitations would show in the counters under test. Below
	 * IPv6's least MTU, the kernel forgets the setting.
	 */
	if (port_state(port).mtu < IPV6_MIN_MTU) {
		port_set_up(port, false);
		port_set_mtu(port, IPV6_MIN_MTU);
	}
	file_try_write("1", NO_IPV6, port->name);
	apply_settings(port, &want);
}

static void explain_failure(void *arg)
{
	struct counters **before = arg;

	if (case_has_failed() && if_nametoindex((*before)->port->name))
		counters_show(*before);
}

void env_setup(struct env want)
{
	open_env();
	if (want.model && model_of(&netif) < 0)
		skip("needs the emulated NIC");
	for (struct member *m = members; m < MEMBERS_END; m++)
		set_up_member(m, &want);
	env_settle();

	for (struct member *m = members; m < MEMBERS_END; m++) {
		struct counters **before = case_alloc(sizeof(*before));

		*before = counters_read(m->port);
		defer(explain_failure, before);
		if (m->model >= 0)
			model_clear(m->model);
	}
}

/* Their PCI addresses then differ only in the function. */
bool env_is_one_card(void)
{
	return !strncmp(netif.pci, peer.pci, strlen(peer.pci) - 1);
}

void env_settle(void)
{
	wire_probe(&netif, &peer);
	wire_probe(&peer, &netif);
}

void env_change_queues(void)
{
	cpus_needed(2);
	queues_set(&netif, queues_get(&netif) > 1 ? 1 : queues_max(&netif));
}

void env_take_down(void)
{
	open_env();
	for (struct member *m = members; m < MEMBERS_END; m++) {
		driver_bind(m->port);
		port_set_up(m->port, false);
	}
}

void env_check_leaks(void)
{
	env_take_down();
	pages_wait_for_nothing();
}

static void load_and_bind(enum driver driver)
{
	driver_load(driver);
	for (struct member *m = members; m < MEMBERS_END; m++)
		driver_bind(m->port);
}

static void ensure_our_driver(void *unused)
{
	if (access("/sys/module/ixgbe/version", F_OK))
		load_and_bind(DRIVER_BULK);
}

void env_load_driver(enum driver driver)
{
	driver_file(driver);
	driver_file(DRIVER_BULK);
	defer(ensure_our_driver, NULL);
	load_and_bind(driver);
}

int model_of(const struct port *port)
{
	return members[port == &peer].model;
}

struct model_counters model_of_counters(const struct port *port)
{
	return model_counters(model_of(port));
}

void env_tx_lag(const struct port *port, unsigned int microseconds)
{
	if (model_of(port) >= 0)
		model_set(model_of(port), MODEL_TX_LAG_US, microseconds);
}

struct restart_marks restart_marks(const struct port *port)
{
	return (struct restart_marks){
		port_state(port).carrier_changes,
		model_of(port) < 0 ? 0 : model_of_counters(port).mac_resets,
	};
}

void check_no_restart(const struct port *port, struct restart_marks before)
{
	struct restart_marks now = restart_marks(port);

	if (now.carrier_changes != before.carrier_changes ||
	    now.mac_resets != before.mac_resets)
		fail("%s restarted: %llu MAC resets, %u carrier changes",
		     port->name, now.mac_resets - before.mac_resets,
		     now.carrier_changes - before.carrier_changes);
}
