// SPDX-License-Identifier: GPL-2.0
/* Keeps frames away from an Rx queue: RSS, ntuple rules and ATR.
 *
 * Nothing steers a frame that RSS cannot hash. It always goes to queue 0.
 */
#include "hw/port.h"

/* ATR's table takes part of the packet buffer, which only a reset divides. A
 * port that came up with one queue has none.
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

/* Leaves TCP's flows to RSS until ixb_atr_resume(). */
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

static void ixb_steer_rss(struct ixgbe_adapter *adapter, u32 from, u32 to)
{
	u8 table[ARRAY_SIZE(adapter->rss_indir_tbl)];
	int i;

	/* RSS reaches only 16 queues before the X550, and all may be taken. */
	if (to > adapter->ring_feature[RING_F_RSS].mask)
		to = from ^ 1;

	memcpy(table, adapter->rss_indir_tbl, sizeof(table));
	for (i = 0; i < ARRAY_SIZE(table); i++)
		if (table[i] == from)
			adapter->rss_indir_tbl[i] = to;
	ixgbe_store_reta(adapter);
	memcpy(adapter->rss_indir_tbl, table, sizeof(table));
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
