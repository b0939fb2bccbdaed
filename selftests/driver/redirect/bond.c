// SPDX-License-Identifier: GPL-2.0
/* The router's bond, and a switch for it to speak LACP with. */
#include <arpa/inet.h>
#include <net/if.h>
#include <linux/if_bonding.h>

#include "router.h"

#define BOND_FILE	"/sys/class/net/%s/bonding/%s"
#define MEMBER_FILE	"/sys/class/net/%s/bonding_slave/%s"
#define LACP_READY	(LACP_STATE_LACP_ACTIVITY | LACP_STATE_AGGREGATION | \
			 LACP_STATE_SYNCHRONIZATION | LACP_STATE_COLLECTING | \
			 LACP_STATE_DISTRIBUTING)

/* IEEE 802.1AX, 6.4.2.3 */
struct __attribute__((__packed__)) lacp_end {
	__be16 system_priority;
	__u8 system[ETH_ALEN];
	__be16 key, port_priority, port;
	__u8 state, reserved[3];
};

struct __attribute__((__packed__)) lacp_frame {
	struct ethhdr eth;
	__u8 subtype, version, actor_type, actor_len;
	struct lacp_end actor;
	__u8 partner_type, partner_len;
	struct lacp_end partner;
};

static const __u8 switch_address[ETH_ALEN] = { 2, 0, 0, 0, 0, 3 };

void bond_set(const char *option, const char *value)
{
	must_succeed(file_try_write(value, BOND_FILE, router.device[BOND]->name,
				    option), "set the bond's %s to %s", option,
		     value);
}

/* Answer @member, if the last frame that it has sent is one of LACP. */
static void answer_lacp(const struct port *member)
{
	__u8 bytes[ETH_FRAME_LEN];
	struct lacp_frame *frame = (void *)bytes;
	size_t len = model_last_frame(model_of(member), bytes, sizeof(bytes));

	if (len < sizeof(*frame) || frame->eth.h_proto != htons(ETH_P_SLOW))
		return;
	frame->partner = frame->actor;
	frame->actor.state = LACP_READY;
	memcpy(frame->actor.system, switch_address, ETH_ALEN);
	memcpy(frame->eth.h_source, switch_address, ETH_ALEN);
	model_clear(model_of(member));
	model_inject(model_of(member), bytes, len);
}

static bool distributes(const struct port *member)
{
	answer_lacp(member);
	return LACP_STATE_DISTRIBUTING &
	       file_number(MEMBER_FILE, member->name,
			   "ad_actor_oper_port_state");
}

static void set_wires(enum model_wire wire)
{
	model_set(model_of(&netif), MODEL_WIRE, wire);
	model_set(model_of(&peer), MODEL_WIRE, wire);
}

/* The cable joins the members, which would otherwise hear only each other. */
static void aggregate(void)
{
	const char *bond = router.device[BOND]->name;

	WAIT_FOR(distributes(&netif) + distributes(&peer) == 2 &&
		 file_number(BOND_FILE, bond, "ad_num_ports") == 2);
	set_wires(MODEL_WIRE_CABLE);
}

void bond_open(const char *mode, unsigned int members)
{
	struct port *bond = bond_create(port_state(&netif).mtu);
	bool lacp = !strcmp(mode, "802.3ad");

	router_add(BOND, bond);
	port_set_up(bond, false);
	bond_set("mode", mode);
	if (lacp)
		set_wires(MODEL_WIRE_SINK);

	/* Only a program on the bond itself lets it steer XDP_TX. */
	if (members & BIT(IN))
		router_attach(BOND);
	for (enum device device = IN; device <= VETH; device++)
		if (members & BIT(device))
			bond_enslave(bond, router.device[device]);

	/* Coming up only now spares LACP a wait of eight seconds. */
	port_set_up(bond, true);
	WAIT_FOR(port_is_running(bond));
	if (lacp)
		aggregate();
	env_settle();
}
