// SPDX-License-Identifier: GPL-2.0
/* Gets memory whose owner is going away back from the Tx rings. */
#include <linux/iopoll.h>
#include <linux/rtnetlink.h>

#include "tx/txq.h"

/* One pause frame asks for up to 65535 times 512 bits (8.2.2.3.1). */
#define IXB_LONGEST_PAUSE_BITS	(U16_MAX * 512)
#define IXB_TX_DRAIN_SLACK_US	(50 * USEC_PER_MSEC)

/* RTNL protects the list. */
LIST_HEAD(ixb_ports);

/* How long sound rings may complete nothing. The longest pause is also the time
 * of 4 MB, which covers the turns that the port's other queues take.
 */
static u32 ixb_tx_timeout_us(const struct ixgbe_adapter *adapter)
{
	u32 mbps = SPEED_1000;

	if (adapter->link_speed == IXGBE_LINK_SPEED_100_FULL)
		mbps = SPEED_100;
	else if (adapter->link_speed == IXGBE_LINK_SPEED_10_FULL)
		mbps = SPEED_10;

	return IXB_LONGEST_PAUSE_BITS / mbps + IXB_TX_DRAIN_SLACK_US;
}

/* For a bitmap of XDP rings. It takes those out that are done. */
static u32 ixb_tx_held(struct ixb_port *port, void *data)
{
	unsigned long *rings = data;
	u32 i, left, held = 0;

	for_each_set_bit(i, rings, IXGBE_MAX_XDP_QS) {
		struct ixb_txq *txq = rtnl_dereference(port->txq[i]);

		spin_lock_bh(&txq->lock);
		ixb_txq_reclaim(txq);
		left = bulk_tx_pending(&txq->tx, txq->drain_end);
		spin_unlock_bh(&txq->lock);

		if (left)
			held += left;
		else
			__clear_bit(i, rings);
	}
	return held;
}

/* Waits as long as the rings get on. Returns false if they hold more. */
static bool ixb_tx_wait(struct ixb_port *port, ixb_held_t held, void *data)
{
	u32 timeout = ixb_tx_timeout_us(port->adapter);
	u32 last, left = held(port, data);

	while (left) {
		last = left;
		if (read_poll_timeout(held, left, left != last, USEC_PER_MSEC,
				      timeout, false, port, data))
			return false;
	}
	return true;
}

/* A paused queue cannot be disabled, so short of a reset only sending empties
 * it. Without MFLCN.RFCE the pause that is running is the last (4.2.1.6.1),
 * and further pause frames are mere MAC control frames (3.7.4.2).
 */
static bool ixb_tx_wait_unpaused(struct ixb_port *port, ixb_held_t held,
				 void *data)
{
	struct net_device *netdev = port->adapter->netdev;
	struct ixgbe_hw *hw = &port->adapter->hw;
	u32 mflcn = IXGBE_READ_REG(hw, IXGBE_MFLCN);
	bool done;

	if (!netif_carrier_ok(netdev) || !(mflcn & IXGBE_MFLCN_RFCE))
		return false;

	IXGBE_WRITE_REG(hw, IXGBE_MFLCN, mflcn & ~IXGBE_MFLCN_RFCE);
	done = ixb_tx_wait(port, held, data);

	/* The service task may have negotiated anew meanwhile. */
	if (hw->fc.current_mode & ixgbe_fc_rx_pause)
		IXGBE_WRITE_REG(hw, IXGBE_MFLCN, mflcn);

	if (done && net_ratelimit())
		netdev_notice(netdev,
			      "ignored pause frames to empty a Tx ring\n");
	return done;
}

/* Returns false if the hardware does not send all that @held reports. */
bool ixb_tx_await(struct ixb_port *port, ixb_held_t held, void *data)
{
	return ixb_tx_wait(port, held, data) ||
	       ixb_tx_wait_unpaused(port, held, data);
}

/* Has @rings release all that they hold now: by sending it, or else by a
 * restart or a reset of the port.
 */
void ixb_tx_drain(struct ixb_port *port, unsigned long *rings)
{
	u32 i;

	for_each_set_bit(i, rings, IXGBE_MAX_XDP_QS) {
		struct ixb_txq *txq = rtnl_dereference(port->txq[i]);

		spin_lock_bh(&txq->lock);
		ixb_txq_flush(txq);
		txq->drain_end = bulk_tx_fence(&txq->tx);
		spin_unlock_bh(&txq->lock);
	}

	if (!ixb_tx_await(port, ixb_tx_held, rings))
		ixb_tx_recover(port, rings);
}

/* Drains those of the port's rings that hold a buffer of @pool. */
void ixb_tx_drain_pool(struct ixb_port *port, const struct bulk_pool *pool)
{
	DECLARE_BITMAP(rings, IXGBE_MAX_XDP_QS) = {};
	u32 i;

	for (i = 0; i < IXGBE_MAX_XDP_QS; i++) {
		struct ixb_txq *txq = rtnl_dereference(port->txq[i]);

		if (!txq)
			continue;

		spin_lock_bh(&txq->lock);
		__assign_bit(i, rings, bulk_tx_holds(&txq->tx, pool));
		spin_unlock_bh(&txq->lock);
	}
	ixb_tx_drain(port, rings);
}

/* Has every XDP ring of every port give back the pages of @pool. A port that
 * does not let go of them is reset, which moves it to the head of the list.
 */
void ixb_tx_drain_ports(const struct bulk_pool *pool)
{
	struct ixb_port *port, *next;

	list_for_each_entry_safe(port, next, &ixb_ports, up_node)
		ixb_tx_drain_pool(port, pool);
}
