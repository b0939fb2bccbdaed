// SPDX-License-Identifier: GPL-2.0
/* ethtool -N and -n. Flow Director gets each rule that the stock driver would
 * give it. Other rules go to the five-tuple and EtherType filters.
 */
#include <linux/sort.h>

#include "port/control.h"

static const char ixb_why_one_shape[] = {
	"all IP rules of this adapter must compare the same fields"
};

static const char ixb_why_partial[] = {
	"only the first shape of rule can have a partial mask, a VLAN, user-def or a VF: add this rule first"
};

static const char ixb_why_ipv6[] = {
	"in a second shape, this rule would drop IPv6 too: name an address"
};

static const char ixb_why_flow_type[] = {
	"a rule can name an EtherType, or IPv4 with TCP, UDP, SCTP or any protocol"
};

/* tc puts its filters into Flow Director's locations, unknown to this file. */
static const char ixb_why_tc[] = {
	"hw-tc-offload excludes rules by EtherType or of a second shape"
};

static u32 ixb_rule_locations(const struct ixgbe_adapter *adapter)
{
	return (SZ_1K << adapter->fdir_pballoc) - 2;
}

static u32 ixb_flow_type(const struct ethtool_rx_flow_spec *spec)
{
	return spec->flow_type & ~FLOW_EXT;
}

/* Returns the IP protocol of @spec, 0 for any, or -1 if no filter has it. */
static int ixb_flow_protocol(const struct ethtool_rx_flow_spec *spec)
{
	u8 protocol = spec->h_u.usr_ip4_spec.proto;

	switch (ixb_flow_type(spec)) {
	case TCP_V4_FLOW:
		return IPPROTO_TCP;
	case UDP_V4_FLOW:
		return IPPROTO_UDP;
	case SCTP_V4_FLOW:
		return IPPROTO_SCTP;
	case IP_USER_FLOW:
		if (protocol == IPPROTO_TCP || protocol == IPPROTO_UDP ||
		    protocol == IPPROTO_SCTP ||
		    !(protocol | spec->m_u.usr_ip4_spec.proto))
			return protocol;
	}
	return -1;
}

static struct ethtool_flow_ext
ixb_ext_mask(const struct ethtool_rx_flow_spec *spec)
{
	return spec->flow_type & FLOW_EXT ? spec->m_ext :
					    (struct ethtool_flow_ext){};
}

static bool ixb_compares_ext(const struct ethtool_rx_flow_spec *spec)
{
	struct ethtool_flow_ext ext = ixb_ext_mask(spec);

	return ext.vlan_tci || ext.vlan_etype || ext.data[0] || ext.data[1];
}

/* Flow Director has one mask for all its rules, which the first has chosen. */
static bool ixb_fdir_takes(const struct ixgbe_adapter *adapter,
			   const struct ethtool_rx_flow_spec *spec)
{
	const typeof(adapter->fdir_mask.formatted) *has =
		&adapter->fdir_mask.formatted;
	const struct ethtool_tcpip4_spec *mask = &spec->m_u.tcp_ip4_spec;
	struct ethtool_flow_ext ext = ixb_ext_mask(spec);

	if (hlist_empty(&adapter->fdir_filter_list))
		return true;

	return has->src_ip[0] == mask->ip4src &&
	       has->dst_ip[0] == mask->ip4dst &&
	       has->src_port == mask->psrc && has->dst_port == mask->pdst &&
	       has->vlan_id == ext.vlan_tci &&
	       has->flex_bytes == ext.vlan_etype &&
	       has->vm_pool == (u8)ntohl(ext.data[1]) &&
	       !(has->flow_type & IXGBE_ATR_L4TYPE_MASK) ==
	       !ixb_flow_protocol(spec);
}

/* Returns false if @mask has only some of the field's bits, @whole. */
static bool ixb_match_field(struct ixb_match *match, enum ixb_field field,
			    u32 value, u32 mask, u32 whole)
{
	if (mask) {
		match->value[field] = value;
		match->shape |= BIT(field);
	}
	return !mask || mask == whole;
}

/* Fills in rule->match, or returns false if no five-tuple filter can stand for
 * the rule. The registers take the fields in the order of the wire.
 */
static bool ixb_rule_match(struct ixb_rule *rule)
{
	const struct ethtool_tcpip4_spec *key = &rule->spec.h_u.tcp_ip4_spec;
	const struct ethtool_tcpip4_spec *mask = &rule->spec.m_u.tcp_ip4_spec;
	int protocol = ixb_flow_protocol(&rule->spec);
	struct ixb_match match = {};
	u32 code = protocol == IPPROTO_TCP ? IXGBE_FTQF_PROTOCOL_TCP :
		   protocol == IPPROTO_UDP ? IXGBE_FTQF_PROTOCOL_UDP :
					     IXGBE_FTQF_PROTOCOL_SCTP;

	ixb_match_field(&match, IXB_PROTOCOL, code, protocol, protocol);
	if (!ixb_match_field(&match, IXB_SRC_IP, swab32(ntohl(key->ip4src)),
			     ntohl(mask->ip4src), U32_MAX) ||
	    !ixb_match_field(&match, IXB_DST_IP, swab32(ntohl(key->ip4dst)),
			     ntohl(mask->ip4dst), U32_MAX) ||
	    !ixb_match_field(&match, IXB_SRC_PORT, swab16(ntohs(key->psrc)),
			     ntohs(mask->psrc), protocol ? U16_MAX : 0) ||
	    !ixb_match_field(&match, IXB_DST_PORT, swab16(ntohs(key->pdst)),
			     ntohs(mask->pdst), protocol ? U16_MAX : 0) ||
	    ixb_compares_ext(&rule->spec) ||
	    (rule->spec.ring_cookie != RX_CLS_FLOW_DISC &&
	     ethtool_get_flow_spec_ring_vf(rule->spec.ring_cookie)))
		return false;

	rule->match = match;
	return true;
}

static const char *ixb_place_by_type(struct ixb_port *port,
				     struct ixb_rule *rule)
{
	const struct ethhdr *mask = &rule->spec.m_u.ether_spec;

	rule->filter = IXB_FILTER_TYPE;
	if (mask->h_proto != htons(U16_MAX) || ixb_compares_ext(&rule->spec) ||
	    !is_zero_ether_addr(mask->h_dest) ||
	    !is_zero_ether_addr(mask->h_source))
		return "an ether rule can compare only the whole EtherType";

	return ixb_type_place(port, rule);
}

static bool ixb_has_twin(struct ixb_port *port, const struct ixb_rule *new)
{
	struct ixb_rule *rule;
	unsigned long at;

	xa_for_each(&port->rules.all, at, rule)
		if (rule->filter == IXB_FILTER_TUPLE &&
		    at != new->spec.location &&
		    ixb_match_equal(&rule->match, &new->match))
			return true;

	return false;
}

static const char *ixb_place_by_ip(struct ixb_port *port, struct ixb_rule *rule)
{
	bool whole = ixb_rule_match(rule);

	if (whole && ixb_has_twin(port, rule))
		return "another rule has the same fields: delete it first";
	if (ixb_fdir_takes(port->adapter, &rule->spec))
		return NULL;

	rule->filter = IXB_FILTER_TUPLE;
	if (!ixb_has_tuples(port))
		return ixb_why_one_shape;
	if (!whole || rule->spec.m_u.tcp_ip4_spec.tos)
		return ixb_why_partial;
	if (rule->spec.ring_cookie == RX_CLS_FLOW_DISC &&
	    !(rule->match.shape & IXB_ADDRESSES))
		return ixb_why_ipv6;

	return NULL;
}

/* Chooses the kind of filter for @rule. Returns why there is none, or NULL. */
static const char *ixb_rule_place(struct ixb_port *port, struct ixb_rule *rule)
{
	const char *why;

	if (rule->spec.location >= ixb_rule_locations(port->adapter))
		return "the rule's location is out of range";

	if (ixb_flow_type(&rule->spec) == ETHER_FLOW)
		why = ixb_place_by_type(port, rule);
	else if (ixb_flow_protocol(&rule->spec) >= 0)
		why = ixb_place_by_ip(port, rule);
	else
		why = ixb_why_flow_type;

	if (!why && rule->filter != IXB_FILTER_FDIR &&
	    (port->adapter->netdev->features & NETIF_F_HW_TC))
		why = ixb_why_tc;

	/* The stock driver judges a rule of its own that names a VF. */
	if (!why && ixb_rule_queue(port->adapter, rule) < 0 &&
	    (rule->filter != IXB_FILTER_FDIR ||
	     !ethtool_get_flow_spec_ring_vf(rule->spec.ring_cookie)))
		why = "the port does not have the rule's queue";

	return why;
}

static int ixb_rule_refuse(struct ixb_port *port, const char *why)
{
	netdev_warn(port->adapter->netdev, "refused: %s\n", why);
	return -EINVAL;
}

static int ixb_fdir_set(struct ixb_port *port, struct ethtool_rxnfc *cmd)
{
	return port->stock_ethtool->set_rxnfc(port->adapter->netdev, cmd);
}

/* Takes the place of any rule at the same location. */
static int ixb_rule_insert(struct ixb_port *port, struct ethtool_rxnfc *cmd)
{
	struct ixb_rule new = { .spec = cmd->fs }, *rule, *old;
	struct xarray *all = &port->rules.all;
	u32 at = cmd->fs.location;
	const char *why;
	int err = 0;

	if (!ixb_rules_apply(port->adapter)) {
		ixb_rule_refuse(port, "rules need ntuple on");
		return -EOPNOTSUPP;
	}

	why = ixb_rule_place(port, &new);
	if (why)
		return ixb_rule_refuse(port, why);

	rule = kmemdup(&new, sizeof(new), GFP_KERNEL);
	if (!rule)
		return -ENOMEM;

	old = xa_store(all, at, rule, GFP_KERNEL);
	if (xa_is_err(old)) {
		kfree(rule);
		return xa_err(old);
	}

	why = ixb_tuples_plan(port);
	if (why)
		err = ixb_rule_refuse(port, why);
	else if (rule->filter == IXB_FILTER_FDIR)
		err = ixb_fdir_set(port, cmd);
	if (err) {
		kfree(xa_store(all, at, old, GFP_KERNEL));
		return err;
	}

	if (port->up)
		ixb_rules_write(port);
	if (rule->filter != IXB_FILTER_FDIR)
		ixb_fdir_set(port, &(struct ethtool_rxnfc){
			.cmd = ETHTOOL_SRXCLSRLDEL, .fs.location = at,
		});
	kfree(old);
	return 0;
}

static int ixb_rule_delete(struct ixb_port *port, struct ethtool_rxnfc *cmd)
{
	struct ixb_rule *rule = xa_erase(&port->rules.all, cmd->fs.location);
	int err = 0;

	if (!rule || rule->filter == IXB_FILTER_FDIR)
		err = ixb_fdir_set(port, cmd);
	if (port->up)
		ixb_rules_write(port);
	else if (rule)
		err = 0; /* The card has no table to delete it from. */

	kfree(rule);
	return err;
}

int ixb_set_rxnfc(struct net_device *netdev, struct ethtool_rxnfc *cmd)
{
	struct ixb_port *port = ixb_port(netdev);

	if (cmd->cmd == ETHTOOL_SRXCLSRLINS)
		return ixb_rule_insert(port, cmd);
	if (cmd->cmd == ETHTOOL_SRXCLSRLDEL)
		return ixb_rule_delete(port, cmd);

	return port->stock_ethtool->set_rxnfc(netdev, cmd);
}

static int ixb_location_cmp(const void *a, const void *b)
{
	return *(const u32 *)a - *(const u32 *)b;
}

/* Adds our rules to the stock driver's in @cmd, and in @locs if it is given. */
static int ixb_rules_list(struct ixb_port *port, struct ethtool_rxnfc *cmd,
			  u32 *locs, u32 room)
{
	struct ixb_rule *rule;
	unsigned long at;

	xa_for_each(&port->rules.all, at, rule) {
		if (rule->filter == IXB_FILTER_FDIR)
			continue;
		if (cmd->rule_cnt == room)
			return -EMSGSIZE;
		if (locs)
			locs[cmd->rule_cnt] = at;
		cmd->rule_cnt++;
	}
	if (locs)
		sort(locs, cmd->rule_cnt, sizeof(*locs), ixb_location_cmp,
		     NULL);

	return 0;
}

int ixb_get_rxnfc(struct net_device *netdev, struct ethtool_rxnfc *cmd,
		  u32 *locs)
{
	struct ixb_port *port = ixb_port(netdev);
	u32 room = cmd->rule_cnt;
	struct ixb_rule *rule;
	int err;

	err = port->stock_ethtool->get_rxnfc(netdev, cmd, locs);
	switch (cmd->cmd) {
	case ETHTOOL_GRXCLSRLCNT:
		return err ?: ixb_rules_list(port, cmd, NULL, U32_MAX);
	case ETHTOOL_GRXCLSRLALL:
		return err ?: ixb_rules_list(port, cmd, locs, room);
	case ETHTOOL_GRXCLSRULE:
		rule = xa_load(&port->rules.all, cmd->fs.location);
		if (rule && rule->filter != IXB_FILTER_FDIR) {
			cmd->fs = rule->spec;
			return 0;
		}
	}
	return err;
}

/* Returns why hw-tc-offload cannot be turned on, or NULL. */
const char *ixb_rules_tc_conflict(struct ixb_port *port)
{
	struct ethtool_rxnfc own = {};

	ixb_rules_list(port, &own, NULL, U32_MAX);
	return own.rule_cnt ? ixb_why_tc : NULL;
}

/* The port has been unregistered. */
void ixb_rules_free(struct ixgbe_adapter *adapter)
{
	struct xarray *all = &adapter->bulk->rules.all;
	struct ixb_rule *rule;
	unsigned long at;

	xa_for_each(all, at, rule)
		kfree(rule);
	xa_destroy(all);
}
