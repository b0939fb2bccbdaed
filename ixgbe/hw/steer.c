// SPDX-License-Identifier: GPL-2.0
/* Keeps frames away from an Rx queue: RSS, ntuple rules, ATR and EtherType
 * filters (7.1.3).
 */
#include "hw/port.h"

/* ATR's table takes part of the packet buffer, which only a reset divides. A
 * port that came up with one queue has none (7.1.3.6.5, 7.1.3.6.11).
 */
u8 ixb_atr_rate(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;

	if (!(adapter->flags & IXGBE_FLAG_FDIR_HASH_CAPABLE) ||
	    !(IXGBE_READ_REG(&adapter->hw, IXGBE_FDIRCTRL) &
	      IXGBE_FDIRCTRL_INIT_DONE))
		return 0;

	return adapter->atr_sample_rate;
}

static void ixb_atr_sample(struct ixgbe_adapter *adapter, u8 rate)
{
	int i;

	for (i = 0; i < adapter->num_tx_queues; i++)
		WRITE_ONCE(adapter->tx_ring[i]->atr_sample_rate, rate);
}

/* Leaves TCP's flows to RSS until ixb_atr_resume() (7.1.3.6.10). */
void ixb_atr_suspend(struct ixb_port *port)
{
	if (!ixb_atr_rate(port))
		return;

	ixb_atr_sample(port->adapter, 0);
	synchronize_net();
	if (ixgbe_reinit_fdir_tables_82599(&port->adapter->hw))
		netdev_warn(port->adapter->netdev,
			    "ATR's table did not clear, so frames may be lost\n");
}

void ixb_atr_resume(struct ixb_port *port)
{
	ixb_atr_sample(port->adapter, ixb_atr_rate(port));
}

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

/* What is not IP goes to queue 0 (7.1.3.7), unless a filter names its type
 * (7.1.3.3). The stock driver needs none of these filters without SR-IOV.
 */
static void ixb_steer_types(struct ixgbe_hw *hw, u32 to)
{
	static const u16 types[] = {
		[0] = ETH_P_ARP,
		[1] = ETH_P_PPP_SES,
		[5] = ETH_P_LLDP,
		[6] = ETH_P_SLOW,
		[7] = ETH_P_MPLS_UC,
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(types); i++) {
		if (!types[i])
			continue;

		IXGBE_WRITE_REG(hw, IXGBE_ETQS(i),
				to ? IXGBE_ETQS_QUEUE_EN |
				     to << IXGBE_ETQS_RX_QUEUE_SHIFT : 0);
		IXGBE_WRITE_REG(hw, IXGBE_ETQF(i),
				to ? IXGBE_ETQF_FILTER_EN | types[i] : 0);
	}
}

/* Sends the frames of queue @from to hardware queue @to. Only the hardware
 * learns of it, so @from as @to undoes it.
 */
void ixb_steer(struct ixb_port *port, u32 from, u32 to)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixgbe_hw *hw = &adapter->hw;
	struct ixgbe_fdir_filter *rule;

	ixb_steer_rss(adapter, from, to);
	if (!from)
		ixb_steer_types(hw, to);

	/* A rule that is written again changes in place (7.1.3.6.8). */
	spin_lock(&adapter->fdir_perfect_lock);
	hlist_for_each_entry(rule, &adapter->fdir_filter_list, fdir_node)
		if (rule->action == from)
			ixgbe_fdir_write_perfect_filter_82599(hw, &rule->filter,
							      rule->sw_idx, to);
	spin_unlock(&adapter->fdir_perfect_lock);

	IXGBE_WRITE_FLUSH(hw);
}

/* Would each ntuple rule keep its queue, with only so many? Logs why not. */
bool ixb_steer_fits(struct ixb_port *port, u32 queues)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixgbe_fdir_filter *rule;

	hlist_for_each_entry(rule, &adapter->fdir_filter_list, fdir_node) {
		if (rule->action < queues ||
		    rule->action >= adapter->num_rx_queues)
			continue;

		netdev_warn(adapter->netdev,
			    "refused: ntuple rule %u sends to queue %llu: delete the rule first\n",
			    rule->sw_idx, rule->action);
		return false;
	}
	return true;
}
