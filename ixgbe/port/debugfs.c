// SPDX-License-Identifier: GPL-2.0
/* Our files in the stock driver's debugfs folder for a port. */
#include <linux/debugfs.h>
#include <linux/rtnetlink.h>

#include "port/control.h"

#ifdef CONFIG_DEBUG_FS

static void ixb_show_rx(struct seq_file *seq, const struct ixgbe_ring *ring)
{
	struct ixgbe_hw *hw = &ring->q_vector->adapter->hw;
	const struct ixb_rxq *rxq = ring->bulk_rx;

	seq_printf(seq, "rx %u size %u head %u tail %u next %u armed %u",
		   ring->queue_index, rxq->count,
		   IXGBE_READ_REG(hw, IXGBE_RDH(ring->reg_idx)),
		   IXGBE_READ_REG(hw, IXGBE_RDT(ring->reg_idx)),
		   READ_ONCE(rxq->next), READ_ONCE(rxq->armed));
	seq_printf(seq, " buffers %s",
		   rxq->xsk ? "socket" :
		   rxq->xdp.frame_sz < PAGE_SIZE ? "halves" : "pages");
	bulk_pool_show(rxq->pool, seq);
	seq_putc(seq, '\n');
}

static void ixb_show_xdp(struct seq_file *seq, const struct ixgbe_ring *ring)
{
	struct ixgbe_hw *hw = &ring->q_vector->adapter->hw;
	struct ixb_txq *txq = ring->bulk_tx;

	spin_lock_bh(&txq->lock);
	seq_printf(seq, "xdp %u size %u head %u tail %u next %u used %u",
		   ring->queue_index, txq->count,
		   IXGBE_READ_REG(hw, IXGBE_TDH(ring->reg_idx)),
		   IXGBE_READ_REG(hw, IXGBE_TDT(ring->reg_idx)),
		   txq->next, txq->used);
	bulk_tx_show(&txq->tx, seq);
	spin_unlock_bh(&txq->lock);
	seq_putc(seq, '\n');
}

static int ixb_rings_show(struct seq_file *seq, void *unused)
{
	struct ixgbe_adapter *adapter = seq->private;
	int i;

	rtnl_lock();
	for (i = 0; adapter->bulk->up && i < adapter->num_rx_queues; i++)
		if (adapter->rx_ring[i]->bulk_rx_on)
			ixb_show_rx(seq, adapter->rx_ring[i]);
	for (i = 0; adapter->bulk->up && i < adapter->num_xdp_queues; i++)
		if (adapter->xdp_ring[i]->bulk_tx)
			ixb_show_xdp(seq, adapter->xdp_ring[i]);
	rtnl_unlock();

	return 0;
}

DEFINE_SHOW_ATTRIBUTE(ixb_rings);

#endif

/* The stock driver removes the folder, without RTNL, before the port goes. */
void ixb_debugfs_init(struct ixgbe_adapter *adapter)
{
#ifdef CONFIG_DEBUG_FS
	struct dentry *folder = adapter->ixgbe_dbg_adapter;

	if (!ixb_covers(adapter))
		return;

	debugfs_create_file("rings", 0400, folder, adapter, &ixb_rings_fops);
	ixb_tuning_add_files(adapter->bulk, folder);
#endif
}
