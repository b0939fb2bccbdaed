// SPDX-License-Identifier: GPL-2.0
/* Sends frames to their Rx queue, or keeps them away from it (7.1.3). */
#include "hw/port.h"

/* The table may change under traffic (7.1.3.7.4). */
static void ixb_steer_rss(struct ixgbe_adapter *adapter, u32 from, u32 to)
{
	u8 table[ARRAY_SIZE(adapter->rss_indir_tbl)];
	int i;

	/* The stock driver knows how far RSS reaches; all may be taken. */
	if (to > adapter->ring_feature[RING_F_RSS].mask)
		to = from ^ 1;

	memcpy(table, adapter->rss_indir_tbl, sizeof(table));
	for (i = 0; i < ARRAY_SIZE(table); i++)
		if (table[i] == from)
			adapter->rss_indir_tbl[i] = to;
	ixgbe_store_reta(adapter);
	memcpy(adapter->rss_indir_tbl, table, sizeof(table));
}

/* A rule that is written again changes in place (7.1.3.6.8). */
static void ixb_steer_fdir(struct ixgbe_adapter *adapter, u32 from, u32 to)
{
	struct ixgbe_fdir_filter *rule;

	spin_lock(&adapter->fdir_perfect_lock);
	hlist_for_each_entry(rule, &adapter->fdir_filter_list, fdir_node)
		if (rule->action == from)
			ixgbe_fdir_write_perfect_filter_82599(&adapter->hw,
							      &rule->filter,
							      rule->sw_idx, to);
	spin_unlock(&adapter->fdir_perfect_lock);
}

/* Sends the frames of queue @from to hardware queue @to. Only the hardware
 * learns of it, so @from as @to undoes it.
 */
void ixb_steer(struct ixb_port *port, u32 from, u32 to)
{
	struct ixgbe_adapter *adapter = port->adapter;

	ixb_steer_rss(adapter, from, to);
	ixb_types_steer(port, from, to);
	ixb_tuples_steer(port, from, to);
	if (ixb_rules_apply(adapter))
		ixb_steer_fdir(adapter, from, to);

	IXGBE_WRITE_FLUSH(&adapter->hw);
}

/* Gives the card the rules that are not Flow Director's. */
void ixb_rules_write(struct ixb_port *port)
{
	ixb_types_write(port, ixb_rules_apply(port->adapter));
	ixb_tuples_write(port, ixb_rules_apply(port->adapter));
	IXGBE_WRITE_FLUSH(&port->adapter->hw);
}

/* The same after a reset, which can have taken queues away for pools. */
void ixb_rules_restore(struct ixb_port *port)
{
	struct ixb_rule *rule;
	unsigned long at;

	xa_for_each(&port->rules.all, at, rule)
		if (rule->filter != IXB_FILTER_FDIR &&
		    ixb_rule_queue(port->adapter, rule) < 0)
			netdev_warn(port->adapter->netdev,
				    "ntuple rule %lu does nothing, as its queue is gone\n",
				    at);

	ixb_rules_write(port);
}

static bool ixb_rule_fits(struct ixgbe_adapter *adapter, u32 location,
			  u64 action, u32 queues)
{
	if (action < queues || action >= adapter->num_rx_queues)
		return true;

	netdev_warn(adapter->netdev,
		    "refused: ntuple rule %u sends to queue %llu: delete the rule first\n",
		    location, action);
	return false;
}

/* Would each ntuple rule keep its queue, with only so many? Logs why not. */
bool ixb_steer_fits(struct ixb_port *port, u32 queues)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixgbe_fdir_filter *fdir;
	struct ixb_rule *rule;
	unsigned long at;

	/* This list has those of tc, too. */
	hlist_for_each_entry(fdir, &adapter->fdir_filter_list, fdir_node)
		if (!ixb_rule_fits(adapter, fdir->sw_idx, fdir->action, queues))
			return false;

	xa_for_each(&port->rules.all, at, rule)
		if (rule->filter != IXB_FILTER_FDIR &&
		    !ixb_rule_fits(adapter, at, rule->spec.ring_cookie, queues))
			return false;

	return true;
}

/* Has the user set an RSS table that needs no more than so many @queues? */
bool ixb_keeps_reta(const struct ixgbe_adapter *adapter, u32 queues)
{
	int i;

	if (!ixb_covers(adapter) || !netif_is_rxfh_configured(adapter->netdev))
		return false;

	for (i = 0; i < ARRAY_SIZE(adapter->rss_indir_tbl); i++) {
		if (adapter->rss_indir_tbl[i] >= queues) {
			netdev_notice(adapter->netdev,
				      "the RSS table is the default for %u queues now\n",
				      queues);
			return false;
		}
	}
	return true;
}
