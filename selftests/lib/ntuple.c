// SPDX-License-Identifier: GPL-2.0
#include "ntuple.h"

#include <arpa/inet.h>

#include "file.h"

#define LOCATIONS	2046
/* The 82599 and the X540 have lower ones. */
#define FIRST_X550_ID	0x1563

int ntuple_try(const struct port *port, struct ethtool_rx_flow_spec spec)
{
	return ethtool_try(port, &(struct ethtool_rxnfc){
		ETHTOOL_SRXCLSRLINS, .fs = spec,
	});
}

int ntuple_try_delete(const struct port *port, __u32 location)
{
	return ethtool_try(port, &(struct ethtool_rxnfc){
		ETHTOOL_SRXCLSRLDEL, .fs.location = location,
	});
}

unsigned int ntuple_list(const struct port *port, __u32 *locations)
{
	struct ethtool_rxnfc count = { ETHTOOL_GRXCLSRLCNT }, *all;

	must_succeed(ethtool_try(port, &count), "count the rules");
	if (!locations || !count.rule_cnt)
		return count.rule_cnt;

	all = case_alloc(sizeof(*all) + count.rule_cnt * sizeof(*locations));
	all->cmd = ETHTOOL_GRXCLSRLALL;
	all->rule_cnt = count.rule_cnt;
	must_succeed(ethtool_try(port, all), "list the rules");
	memcpy(locations, all->rule_locs, all->rule_cnt * sizeof(*locations));
	return all->rule_cnt;
}

void ntuple_delete_all(void *port)
{
	static __u32 locations[LOCATIONS];

	for (unsigned int n = ntuple_list(port, locations); n; n--)
		ntuple_try_delete(port, locations[n - 1]);
}

bool ntuple_has_shapes(const struct port *port)
{
	char id[16];

	must_succeed(file_try_read(id, sizeof(id),
				   "/sys/bus/pci/devices/%s/device", port->pci),
		     "read the card's ID");
	return strtol(id, NULL, 16) < FIRST_X550_ID;
}

struct rule {
	const struct port *port;
	__u32 location;
};

static void remove_rule(void *arg)
{
	struct rule *rule = arg;

	ntuple_try_delete(rule->port, rule->location);
}

void *ntuple_add(const struct port *port, struct ethtool_rx_flow_spec spec)
{
	struct rule *rule = case_alloc(sizeof(*rule));

	if (!feature_get(port, "rx-ntuple-filter"))
		feature_override(port, "rx-ntuple-filter", true);
	*rule = (struct rule){ port, spec.location };
	must_succeed(ntuple_try(port, spec), "%s: add a rule", port->name);
	defer(remove_rule, rule);
	return rule;
}

void *ntuple_steer_flow(const struct port *port, unsigned int flow, __u64 queue)
{
	return ntuple_add(port, (struct ethtool_rx_flow_spec){
		.flow_type = UDP_V4_FLOW,
		.h_u.udp_ip4_spec = {
			htonl(0xc6120002 + flow), htonl(0xc6130002),
			htons(1024 + flow), htons(9),
		},
		.m_u.udp_ip4_spec = { ~0, ~0, 0xffff, 0xffff },
		.ring_cookie = queue,
		.location = flow,
	});
}
