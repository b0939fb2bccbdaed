// SPDX-License-Identifier: GPL-2.0
/* What stands between a redirect and the second port */
#include <linux/bpf.h>

#include "bench.h"
#include "lib/file.h"

#define BOND	"bench-bond"

void target_port(const struct settings *s)
{
	program_target("devices", ports[OUT].ifindex);
}

/* Each burst waits for as long as it takes the backlog to arrive. */
void target_congested(const struct settings *s)
{
	CHECK(s->burst);
	target_port(s);
	model_set(OUT, MODEL_TX_LAG_US, s->backlog * s->interval_us / s->burst);
}

static void restore_mtu(void *port)
{
	port_set_mtu(port, ETH_DATA_LEN);
}

void target_jumbo(const struct settings *s)
{
	for (int p = 0; p < MODEL_PORTS; p++) {
		port_set_mtu(&ports[p], s->len);
		defer(restore_mtu, &ports[p]);
	}
	settle();
	program_target("jumbo_devices", ports[OUT].ifindex);
}

void target_filtered(const struct settings *s)
{
	struct bpf_devmap_val entry = {
		.ifindex = ports[OUT].ifindex,
		.bpf_prog.fd = program_fd("egress_pass"),
	};

	program_entry("filtered", 0, &entry);
}

void target_both_ports(const struct settings *s)
{
	for (int p = 0; p < MODEL_PORTS; p++)
		program_entry("both_ports", p, &ports[p].ifindex);
}

static void delete_bond(void *unused)
{
	must_succeed(file_try_write("-" BOND, "/sys/class/net/bonding_masters"),
		     "delete the bond");
}

static void set_bond(const char *option, const char *value)
{
	must_succeed(file_try_write(value, "/sys/class/net/" BOND "/bonding/%s",
				    option), "set the bond's %s", option);
}

/* The second port is its only member, but each frame is hashed all the same. */
void target_bond(const struct settings *s)
{
	char member[IFNAMSIZ + 1];
	struct port bond;

	must_succeed(file_try_write("+" BOND, "/sys/class/net/bonding_masters"),
		     "create a bond");
	defer(delete_bond, NULL);
	file_try_write("1", "/proc/sys/net/ipv6/conf/" BOND "/disable_ipv6");
	set_bond("mode", "balance-xor");
	port_set_up(&ports[OUT], false);
	snprintf(member, sizeof(member), "+%s", ports[OUT].name);
	set_bond("slaves", member);
	port_open(&bond, BOND);
	port_set_up(&bond, true);
	settle();
	program_target("devices", bond.ifindex);
}
