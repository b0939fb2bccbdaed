// SPDX-License-Identifier: GPL-2.0
/* The EtherType filters, which come before all other steering (7.1.3.3). */
#include <linux/if_vlan.h>

#include "hw/port.h"

/* The stock driver has one each for FCoE, FIP and PTP. */
#define IXB_OWN_SLOTS		(GENMASK(IXGBE_MAX_ETQF_FILTERS - 1, 0) & \
				 ~(BIT(IXGBE_ETQF_FILTER_FCOE) |	  \
				   BIT(IXGBE_ETQF_FILTER_1588) |	  \
				   BIT(IXGBE_ETQF_FILTER_FIP)))
/* On some adapters it takes two more when there are VFs. */
#define IXB_ANTI_SPOOF_SLOTS	(BIT(IXGBE_ETQF_FILTER_LLDP) | \
				 BIT(IXGBE_ETQF_FILTER_FC))

static const char ixb_why_no_type[] = {
	"that is a VLAN tag or a length: name the EtherType that follows"
};

static const char ixb_why_kept[] = {
	"that EtherType is kept for PTP, FCoE, flow control or anti-spoofing"
};

static const char ixb_why_same_type[] = {
	"another rule has that EtherType: delete it first"
};

static bool ixb_has_anti_spoof(const struct ixb_port *port)
{
	return port->adapter->hw.mac.ops.set_ethertype_anti_spoofing;
}

static unsigned long ixb_rule_slots(const struct ixb_port *port)
{
	return IXB_OWN_SLOTS &
	       ~(ixb_has_anti_spoof(port) ? IXB_ANTI_SPOOF_SLOTS : 0);
}

static u16 ixb_rule_type(const struct ixb_rule *rule)
{
	return ntohs(rule->spec.h_u.ether_spec.h_proto);
}

/* No frame may match two filters, and none may name IP. */
static const char *ixb_type_conflict(const struct ixb_port *port, u16 type)
{
	if (type == ETH_P_IP || type == ETH_P_IPV6)
		return "an EtherType rule cannot name IP";
	if (type == ETH_P_8021Q || !eth_proto_is_802_3(htons(type)))
		return ixb_why_no_type;
	if (type == ETH_P_1588 || type == ETH_P_FCOE || type == ETH_P_FIP ||
	    type == ETH_P_PAUSE ||
	    (type == ETH_P_LLDP && ixb_has_anti_spoof(port)))
		return ixb_why_kept;

	return NULL;
}

/* Gives @new a filter. Returns why it can have none, or NULL. */
const char *ixb_type_place(struct ixb_port *port, struct ixb_rule *new)
{
	unsigned long at, free = ixb_rule_slots(port);
	struct ixb_rule *rule;

	xa_for_each(&port->rules.all, at, rule) {
		if (rule->filter != IXB_FILTER_TYPE)
			continue;

		/* A rule that is replaced hands its filter on. */
		if (at == new->spec.location)
			free = BIT(rule->slot);
		else if (ixb_rule_type(rule) != ixb_rule_type(new))
			free &= ~BIT(rule->slot);
		else
			return ixb_why_same_type;
	}
	if (!free)
		return "all EtherType filters are in use: delete a rule";

	new->slot = __ffs(free);
	return ixb_type_conflict(port, ixb_rule_type(new));
}

/**
 * struct ixb_type_table - what the filters are to be
 * @type: each one's EtherType, or 0 if it is free
 * @queue: the hardware queue that it sends to
 */
struct ixb_type_table {
	u16 type[IXGBE_MAX_ETQF_FILTERS];
	u8 queue[IXGBE_MAX_ETQF_FILTERS];
};

static void ixb_table_add_rules(struct ixb_port *port,
				struct ixb_type_table *table)
{
	struct ixb_rule *rule;
	unsigned long at;

	xa_for_each(&port->rules.all, at, rule) {
		int queue = ixb_rule_queue(port->adapter, rule);

		if (rule->filter == IXB_FILTER_TYPE && queue >= 0) {
			table->type[rule->slot] = ixb_rule_type(rule);
			table->queue[rule->slot] = queue;
		}
	}
}

/* Sends @type to queue 0, if it has no filter and one of @slots is free. */
static void ixb_table_add(struct ixb_type_table *table, unsigned long slots,
			  u16 type)
{
	u32 i;

	for_each_set_bit(i, &slots, IXGBE_MAX_ETQF_FILTERS) {
		if (table->type[i] == type)
			return;
		if (table->type[i])
			slots &= ~BIT(i);
	}
	if (slots)
		table->type[__ffs(slots)] = type;
}

static void ixb_table_write(struct ixb_port *port,
			    const struct ixb_type_table *table,
			    unsigned long slots)
{
	struct ixgbe_adapter *adapter = port->adapter;
	u32 i, on = IXGBE_ETQF_FILTER_EN;

	/* The queue has to be one of the filter's pool. */
	if (adapter->flags & IXGBE_FLAG_SRIOV_ENABLED)
		on |= IXGBE_ETQF_POOL_ENABLE |
		      VMDQ_P(0) << IXGBE_ETQF_POOL_SHIFT;

	for_each_set_bit(i, &slots, IXGBE_MAX_ETQF_FILTERS) {
		u32 type = table->type[i], queue = table->queue[i];

		if (type)
			IXGBE_WRITE_REG(&adapter->hw, IXGBE_ETQS(i),
					IXGBE_ETQS_QUEUE_EN |
					queue << IXGBE_ETQS_RX_QUEUE_SHIFT);
		IXGBE_WRITE_REG(&adapter->hw, IXGBE_ETQF(i),
				type ? on | type : 0);
		if (!type)
			IXGBE_WRITE_REG(&adapter->hw, IXGBE_ETQS(i), 0);
	}
}

/* Gives the card the filters that the rules need, or with @on false none. */
void ixb_types_write(struct ixb_port *port, bool on)
{
	struct ixb_type_table table = {};

	if (on)
		ixb_table_add_rules(port, &table);
	ixb_table_write(port, &table, ixb_rule_slots(port));
}

/* As ixb_steer(). What is not IP goes to queue 0 unless a filter names its type
 * (7.1.3.7), so the usual types get the filters that are free. A port that
 * changes live has neither FCoE nor VFs.
 */
void ixb_types_steer(struct ixb_port *port, u32 from, u32 to)
{
	static const u16 usual[] = {
		ETH_P_ARP, ETH_P_SLOW, ETH_P_PPP_SES, ETH_P_8021AD,
		ETH_P_MPLS_UC, ETH_P_LLDP,
	};
	unsigned long slots = IXB_OWN_SLOTS | BIT(IXGBE_ETQF_FILTER_FIP);
	struct ixb_type_table table = {};
	u32 i;

	if (ixb_rules_apply(port->adapter))
		ixb_table_add_rules(port, &table);
	for (i = 0; !from && to && i < ARRAY_SIZE(usual); i++)
		ixb_table_add(&table, slots, usual[i]);

	for (i = 0; i < ARRAY_SIZE(table.queue); i++)
		if (table.queue[i] == from)
			table.queue[i] = to;
	ixb_table_write(port, &table, slots);
}
