// SPDX-License-Identifier: GPL-2.0
/* Finds XDP Tx rings that send nothing, says why, and ends it if it can.
 *
 * A queue should be disabled only once its head has reached its tail
 * (4.6.8.1.1). So a paused ring is left alone, and one without a link is
 * emptied by a reset, as the stock ixgbe_watchdog_flush_tx() does. Only a hung
 * ring is disabled with frames in it, and it need not obey (8.2.2.10.10).
 */
#include <linux/iopoll.h>
#include <linux/ratelimit.h>
#include <linux/rtnetlink.h>

#include "tx/txq.h"

/* The watchdog looks every 2 s, so a ring is found stuck after 4 to 6 s. */
#define IXB_TX_STALL		(7 * HZ / 2)

/* The port may send (8.2.2.3.8). The stock headers call this bit TXOFF. */
#define IXB_TFCS_XON		BIT(0)

static u32 ixb_txq_frames(const struct ixb_txq *txq)
{
	return u64_stats_read(&bulk_tx_stats(&txq->tx)[IXB_XDP_PACKETS]);
}

static void ixb_txq_report(const struct ixb_txq *txq, const char *state)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL,
				      DEFAULT_RATELIMIT_BURST);
	const struct ixgbe_ring *ring = txq->ring;
	struct ixgbe_adapter *adapter = ring->q_vector->adapter;
	struct ixgbe_hw *hw = &adapter->hw;

	if (__ratelimit(&limit))
		netdev_warn(adapter->netdev,
			    "XDP Tx ring %u %s: head %u, tail %u\n",
			    ring->queue_index, state,
			    IXGBE_READ_REG(hw, IXGBE_TDH(ring->reg_idx)),
			    IXGBE_READ_REG(hw, IXGBE_TDT(ring->reg_idx)));
}

static void ixb_tx_reset(struct ixb_port *port, const char *why)
{
	port->adapter->tx_timeout_count++;
	ixb_reset_begin(port, why);
	ixb_reset_end(port);
}

static bool ixb_tx_disabled(struct ixb_port *port, const unsigned long *rings)
{
	struct ixgbe_adapter *adapter = port->adapter;
	u32 i, reg;

	for_each_set_bit(i, rings, IXGBE_MAX_XDP_QS) {
		reg = IXGBE_TXDCTL(adapter->xdp_ring[i]->reg_idx);
		if (IXGBE_READ_REG(&adapter->hw, reg) & IXGBE_TXDCTL_ENABLE)
			return false;
	}
	return true;
}

/* A card that is gone reads no memory, and needs no restart. */
static void ixb_tx_abandon(struct ixb_port *port, const unsigned long *rings)
{
	u32 i;

	for_each_set_bit(i, rings, IXGBE_MAX_XDP_QS) {
		struct ixb_txq *txq = rtnl_dereference(port->txq[i]);

		ixb_txq_stop(txq);
		ixb_tx_purge(txq->ring);
	}
}

/* All rings share one wait. Returns false, and leaves them stopped and whole,
 * unless the hardware lets go of each. SWFLSH follows the stock driver.
 */
static bool ixb_tx_restart(struct ixb_port *port, const unsigned long *rings)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_txq *txq;
	bool disabled;
	u32 i;

	for_each_set_bit(i, rings, IXGBE_MAX_XDP_QS) {
		txq = rtnl_dereference(port->txq[i]);
		ixb_txq_stop(txq);
		IXGBE_WRITE_REG(&adapter->hw, IXGBE_TXDCTL(txq->ring->reg_idx),
				IXGBE_TXDCTL_SWFLSH);
	}

	if (read_poll_timeout(ixb_tx_disabled, disabled, disabled,
			      USEC_PER_MSEC, IXB_DISABLE_US, true, port,
			      rings))
		return false;

	for_each_set_bit(i, rings, IXGBE_MAX_XDP_QS) {
		txq = rtnl_dereference(port->txq[i]);
		ixb_tx_purge(txq->ring);
		txq->restart_frames = ixb_txq_frames(txq);
		ixgbe_configure_tx_ring(adapter, txq->ring);
		ixb_txq_start(txq, txq->xsk);
		txq->restarted = true;
	}
	return true;
}

/* Returns true if the ring has sent nothing since its last restart. */
static bool ixb_txq_note_hang(struct ixb_txq *txq)
{
	spin_lock_bh(&txq->lock);
	ixb_txq_count(txq, IXB_XDP_HANGS, 1);
	spin_unlock_bh(&txq->lock);

	ixb_txq_report(txq, "is hung");
	return txq->restarted && txq->restart_frames == ixb_txq_frames(txq);
}

/* Empties rings that are stuck, and not because of pause frames. */
void ixb_tx_recover(struct ixb_port *port, const unsigned long *rings)
{
	bool link = netif_carrier_ok(port->adapter->netdev);
	bool again = false;
	u32 i;

	ASSERT_RTNL();

	/* A read is what finds out about a removal. */
	IXGBE_WRITE_FLUSH(&port->adapter->hw);
	if (ixgbe_removed(port->adapter->hw.hw_addr))
		return ixb_tx_abandon(port, rings);

	for_each_set_bit(i, rings, IXGBE_MAX_XDP_QS) {
		struct ixb_txq *txq = rtnl_dereference(port->txq[i]);

		if (link)
			again |= ixb_txq_note_hang(txq);
		else
			ixb_txq_report(txq, "has no link");
	}

	if (!link)
		ixb_tx_reset(port, "XDP frames are stuck without a link");
	else if (again)
		ixb_tx_reset(port, "a restart did not cure an XDP Tx ring");
	else if (!ixb_tx_restart(port, rings))
		ixb_tx_reset(port, "a hung XDP Tx ring does not stop");
}

static bool ixb_txq_is_stuck(struct ixb_txq *txq)
{
	bool stuck = false;
	u32 frames;

	spin_lock_bh(&txq->lock);
	/* A devmap program that drops a poll's last bulk skips the flush. */
	ixb_txq_flush(txq);
	ixb_txq_reclaim(txq);

	frames = ixb_txq_frames(txq);
	if (!txq->used) {
		txq->stall_deadline = 0;
	} else if (!txq->stall_deadline || frames != txq->stall_frames) {
		txq->stall_frames = frames;
		txq->stall_deadline = (jiffies + IXB_TX_STALL) | 1;
		txq->pause_logged = false;
	} else {
		stuck = time_after(jiffies, txq->stall_deadline);
	}
	spin_unlock_bh(&txq->lock);

	return stuck;
}

static bool ixb_tx_was_paused(const struct ixb_port *port)
{
	return time_before64(get_jiffies_64(), port->paused_until);
}

/* Sets @hung to the stuck rings that no pause explains; false if none. */
static bool ixb_tx_find_hung(struct ixb_port *port, unsigned long *hung)
{
	bool paused = ixb_tx_was_paused(port);
	struct ixb_txq *txq;
	u32 i;

	bitmap_zero(hung, IXGBE_MAX_XDP_QS);

	rcu_read_lock();
	for (i = 0; i < IXGBE_MAX_XDP_QS; i++) {
		txq = rcu_dereference(port->txq[i]);
		if (!txq || !ixb_txq_is_stuck(txq))
			continue;

		if (!paused) {
			__set_bit(i, hung);
		} else if (!txq->pause_logged) {
			ixb_txq_report(txq, "is paused by the link partner");
			txq->pause_logged = true;
		}
	}
	rcu_read_unlock();

	return !bitmap_empty(hung, IXGBE_MAX_XDP_QS);
}

/* The stock watchdog has just read the count of XOFF frames. One of them holds
 * the port for 65535 slots at most (8.2.2.3.1), so a long pause takes many.
 */
static void ixb_tx_follow_pause(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	u64 xoff = READ_ONCE(adapter->stats.lxoffrxc);
	struct net_device *netdev = adapter->netdev;
	u32 i;

	if (xoff != port->xoff_frames)
		port->paused_until = get_jiffies_64() + IXB_TX_STALL;
	port->xoff_frames = xoff;

	if (!ixb_tx_was_paused(port) || !ixb_has_datasheet(port) ||
	    (IXGBE_READ_REG(&adapter->hw, IXGBE_TFCS) & IXB_TFCS_XON))
		return;

	/* The stack's watchdog knows of no pause, and would reset the port. */
	for (i = 0; i < netdev->num_tx_queues; i++)
		txq_trans_cond_update(netdev_get_tx_queue(netdev, i));
}

void ixb_tx_watchdog(struct ixgbe_adapter *adapter)
{
	DECLARE_BITMAP(hung, IXGBE_MAX_XDP_QS);
	struct ixb_port *port = adapter->bulk;

	if (!ixb_enabled(adapter))
		return;

	if (netif_carrier_ok(adapter->netdev))
		ixb_tx_follow_pause(port);

	/* If RTNL is busy, the next round finds the same rings. */
	if (!ixb_tx_find_hung(port, hung) || !rtnl_trylock())
		return;

	if (ixb_tx_find_hung(port, hung))
		ixb_tx_recover(port, hung);
	rtnl_unlock();
}
