// SPDX-License-Identifier: GPL-2.0
/* Binds and unbinds zero-copy AF_XDP sockets, and wakes their queues.
 *
 * The socket of queue N sends through XDP Tx ring N, under that ring's lock and
 * in its format, so only the Rx queue has to change.
 */
#include <linux/rtnetlink.h>

#include "port/control.h"

/* On return the hardware reads nothing more of the ring's last socket. */
static void ixb_txq_set_xsk(struct ixb_txq *txq, struct xsk_buff_pool *xsk)
{
	DECLARE_BITMAP(rings, IXGBE_MAX_XDP_QS) = {};

	spin_lock_bh(&txq->lock);
	WRITE_ONCE(txq->xsk, xsk);
	spin_unlock_bh(&txq->lock);

	__set_bit(txq->ring->queue_index, rings);
	if (!xsk)
		ixb_tx_drain(txq->ring->q_vector->adapter->bulk, rings);
}

/* Tells the running queue @qid what port->xsk[] now says. */
static void ixb_xsk_switch(struct ixb_port *port, u32 qid)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_txq *txq = rtnl_dereference(port->txq[qid]);

	if (!port->up)
		return;

	if (txq)
		ixb_txq_set_xsk(txq, port->xsk[qid]);
	if (adapter->xdp_prog && qid < adapter->num_rx_queues)
		ixb_switch_sockets(port, BIT(qid));
}

static void ixb_xsk_unbind(struct ixb_port *port, u32 qid)
{
	struct xsk_buff_pool *xsk = port->xsk[qid];

	WRITE_ONCE(port->xsk[qid], NULL);
	clear_bit(qid, port->adapter->af_xdp_zc_qps);
	ixb_xsk_switch(port, qid);
	xsk_pool_dma_unmap(xsk, IXGBE_RX_DMA_ATTR);
}

/* The kernel unbinds a closed socket after a grace period, from a work item
 * that needs RTNL. Unbinds such sockets now, and returns true if there are any.
 */
static bool ixb_xsk_reap(struct ixb_port *port)
{
	bool reaped = false;
	u32 qid;

	if (!ixb_enabled(port->adapter) ||
	    bitmap_empty(port->adapter->af_xdp_zc_qps, IXGBE_MAX_XDP_QS))
		return false;

	rcu_barrier();
	for (qid = 0; qid < ARRAY_SIZE(port->xsk); qid++) {
		if (port->xsk[qid] && !refcount_read(&port->xsk[qid]->users)) {
			ixb_xsk_unbind(port, qid);
			reaped = true;
		}
	}
	return reaped;
}

/* Refuses @cfg if it conflicts with anything but a socket that is closed. The
 * reason goes to @extack, or to the log for requests that have none.
 */
int ixb_config_check(struct ixb_port *port, const struct ixb_config *cfg,
		     struct netlink_ext_ack *extack)
{
	const char *why = port->covered ? ixb_conflict(port, cfg) : NULL;

	if (why && ixb_xsk_reap(port))
		why = ixb_conflict(port, cfg);
	if (!why)
		return 0;

	/* NL_SET_ERR_MSG() takes literals only. These are as long-lived. */
	if (extack)
		extack->_msg = why;
	else
		netdev_warn(port->adapter->netdev, "refused: %s\n", why);

	return -EINVAL;
}

static int ixb_xsk_bind(struct ixb_port *port, struct xsk_buff_pool *xsk,
			u32 qid)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_config cfg = ixb_config_now(port);
	int err;

	if (qid >= adapter->num_rx_queues ||
	    qid >= adapter->netdev->real_num_rx_queues)
		return -EINVAL;

	/* Some kernels tell a chunk's true room only once it is mapped. */
	err = xsk_pool_dma_map(xsk, &adapter->pdev->dev, IXGBE_RX_DMA_ATTR);
	if (err)
		return err;

	cfg.xsk = xsk;
	cfg.xsk_queue = qid;
	err = ixb_config_check(port, &cfg, NULL);
	if (err) {
		xsk_pool_dma_unmap(xsk, IXGBE_RX_DMA_ATTR);
		return err;
	}

	WRITE_ONCE(port->xsk[qid], xsk);
	set_bit(qid, adapter->af_xdp_zc_qps);
	port->binding = xsk;
	ixb_xsk_switch(port, qid);
	port->binding = NULL;
	return 0;
}

/* A socket outlives changes of the page-pool flag, so both paths record it. */
int ixb_xsk_setup(struct ixb_port *port, struct xsk_buff_pool *xsk, u32 qid)
{
	int err;

	if (qid >= ARRAY_SIZE(port->xsk))
		return -EINVAL;
	/* ixb_xsk_reap() has been first. */
	if (!xsk && !port->xsk[qid])
		return 0;

	/* Busy polling follows this pointer, even if the socket only sends. */
	if (xsk)
		xsk_pool_set_rxq_info(xsk, &port->no_rxq);

	if (ixb_enabled(port->adapter)) {
		if (xsk)
			return ixb_xsk_bind(port, xsk, qid);

		ixb_xsk_unbind(port, qid);
		return 0;
	}

	err = ixgbe_xsk_pool_setup(port->adapter, xsk, qid);
	port->xsk[qid] = err ? NULL : xsk;
	return err;
}

/* The Rx rings, which the sockets point into, are about to be freed. */
void ixb_xsk_forget_rings(struct ixb_port *port)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(port->xsk); i++)
		if (port->xsk[i])
			xsk_pool_set_rxq_info(port->xsk[i], &port->no_rxq);
}

/* Each poll() asks for a Tx wakeup, even of a socket that has no Tx ring. */
static bool ixb_xsk_has_work(const struct xsk_buff_pool *xsk, u32 flags)
{
	return (flags & XDP_WAKEUP_RX) || ixb_xsk_can_send(xsk);
}

/* Rx queue N and XDP ring N share a vector, so one poll serves both. */
int ixb_xsk_wakeup(struct ixgbe_adapter *adapter, u32 qid, u32 flags)
{
	struct xsk_buff_pool *xsk;
	struct ixgbe_q_vector *vector;
	struct ixb_txq *txq;
	int err = 0;

	if (qid >= IXGBE_MAX_XDP_QS)
		return -EINVAL;

	/* While a ring can be found, the port has not begun to go down. */
	rcu_read_lock();
	txq = rcu_dereference(adapter->bulk->txq[qid]);
	xsk = READ_ONCE(adapter->bulk->xsk[qid]);
	if (!txq) {
		err = adapter->num_xdp_queues ? -ENETDOWN : -ENXIO;
	} else if (!xsk) {
		err = -EINVAL;
	} else if (ixb_xsk_has_work(xsk, flags)) {
		/* An interrupt polls on the queue's CPU, not the caller's. */
		vector = READ_ONCE(txq->ring)->q_vector;
		if (!napi_if_scheduled_mark_missed(&vector->napi))
			ixb_vector_kick(vector);
	}
	rcu_read_unlock();

	return err;
}
