// SPDX-License-Identifier: GPL-2.0
/* Flow Director's table, which holds ATR's flows or ntuple rules (7.1.3.6). */
#include "hw/port.h"

/* The table takes part of the packet buffer, which only a reset divides. A port
 * that came up with one queue and no ntuple has none (7.1.3.6.5, 7.1.3.6.11).
 */
bool ixb_fdir_has_table(struct ixb_port *port)
{
	return IXGBE_READ_REG(&port->adapter->hw, IXGBE_FDIRCTRL) &
	       IXGBE_FDIRCTRL_INIT_DONE;
}

/* 7.1.3.6.10 */
static void ixb_fdir_clear(struct ixgbe_adapter *adapter)
{
	if (ixgbe_reinit_fdir_tables_82599(&adapter->hw))
		netdev_warn(adapter->netdev,
			    "the table of ATR and ntuple did not clear, so frames may go astray\n");
}

u8 ixb_atr_rate(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;

	if (!(adapter->flags & IXGBE_FLAG_FDIR_HASH_CAPABLE) ||
	    !ixb_fdir_has_table(port))
		return 0;

	return adapter->atr_sample_rate;
}

static void ixb_atr_sample(struct ixgbe_adapter *adapter, u8 rate)
{
	int i;

	for (i = 0; i < adapter->num_tx_queues; i++) {
		WRITE_ONCE(adapter->tx_ring[i]->atr_sample_rate, rate);
		assign_bit(__IXGBE_TX_FDIR_INIT_DONE,
			   ixb_ring_state(adapter->tx_ring[i]), rate);
	}
	if (rate)
		IXGBE_WRITE_REG(&adapter->hw, IXGBE_EIMS, IXGBE_EIMS_FLOW_DIR);
}

/* No sender may add a flow while the table is cleared. */
static void ixb_fdir_empty(struct ixgbe_adapter *adapter)
{
	ixb_atr_sample(adapter, 0);
	synchronize_net();
	ixb_fdir_clear(adapter);
}

/* Leaves TCP's flows to RSS until ixb_atr_resume(). */
void ixb_atr_suspend(struct ixb_port *port)
{
	if (ixb_atr_rate(port))
		ixb_fdir_empty(port->adapter);
}

void ixb_atr_resume(struct ixb_port *port)
{
	ixb_atr_sample(port->adapter, ixb_atr_rate(port));
}

/* ATR counts on the masks as a reset leaves them (8.2.2.15). */
static void ixb_fdir_unmask(struct ixgbe_hw *hw)
{
	IXGBE_WRITE_REG(hw, IXGBE_FDIRM, 0);
	IXGBE_WRITE_REG(hw, IXGBE_FDIRSIP4M, 0);
	IXGBE_WRITE_REG(hw, IXGBE_FDIRDIP4M, 0);
	IXGBE_WRITE_REG(hw, IXGBE_FDIRTCPM, 0);
	IXGBE_WRITE_REG(hw, IXGBE_FDIRUDPM, 0);
	if (hw->mac.type >= ixgbe_mac_X550)
		IXGBE_WRITE_REG(hw, IXGBE_FDIRSCTPM, 0);
}

/* Gives the table to the rules or to ATR, as the stock driver's flags now say.
 * Its mode may change only while it is empty (7.1.3.6.11). It is cleared again
 * afterwards, because an 82599 does not set it up twice otherwise.
 */
void ixb_fdir_switch(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	bool rules = ixb_rules_apply(adapter);
	struct ixgbe_hw *hw = &adapter->hw;

	if (rules == !!(IXGBE_READ_REG(hw, IXGBE_FDIRCTRL) &
			IXGBE_FDIRCTRL_PERFECT_MATCH))
		return;

	/* Clearing the table takes its counters with it. */
	ixgbe_update_stats(adapter);
	ixb_fdir_empty(adapter);
	ixb_fdir_unmask(hw);
	if (rules)
		ixgbe_init_fdir_perfect_82599(hw, adapter->fdir_pballoc);
	else
		ixgbe_init_fdir_signature_82599(hw, adapter->fdir_pballoc);
	ixb_fdir_clear(adapter);

	if (rules)
		ixgbe_fdir_filter_restore(adapter);
	ixb_atr_resume(port);
}
