// SPDX-License-Identifier: GPL-2.0
/* A port's life: probe, rings made and unmade, up and down. */
#include <linux/elfnote.h>
#include <linux/module.h>
#include <linux/rtnetlink.h>

#include "port/control.h"
#include "stock_origin.h"

MODULE_VERSION(IXB_VERSION);
MODULE_INFO(stock_source, STOCK_ORIGIN);
/* For "ixgbe-bulk status": sysfs shows the notes of the module that runs. */
ELFNOTE32("ixgbe-bulk", STOCK_IS_OLDER, STOCK_ORIGIN);

#define IXB_FLAGS_DEFAULT						\
	(IXB_F_PAGE_POOL | IXB_F_XDP_RINGS | BULK_F_RETAIN |		\
	 BULK_F_DIRECT | BULK_F_SG | BULK_F_TX_BULK |			\
	 BULK_F_RETURN_BULK | BULK_F_RECYCLE | IXB_F_DMA_HUGE |		\
	 IXB_F_REDIRECT_BULK)

/* Documentation/performance.md has the figures behind these. */
#define IXB_RX_COPYBREAK	256
#define IXB_TX_COPYBREAK	256

#ifdef IXGBE_DEV_ID_E610_SFP
#define ixb_is_e610(mac)	((mac) == ixgbe_mac_e610)
#else
#define ixb_is_e610(mac)	((void)(mac), false)
#endif

/* The 82598 has too few Tx queues, and an adapter after the E610 may have rules
 * of its own. Larger pages would waste most of each buffer.
 */
static bool ixb_can_cover(const struct ixgbe_adapter *adapter)
{
	enum ixgbe_mac_type mac = adapter->hw.mac.type;

	return IS_ENABLED(CONFIG_64BIT) && PAGE_SIZE == SZ_4K &&
	       (mac == ixgbe_mac_82599EB || mac == ixgbe_mac_X540 ||
		mac == ixgbe_mac_X550 || mac == ixgbe_mac_X550EM_x ||
		mac == ixgbe_mac_x550em_a || ixb_is_e610(mac));
}

/* Runs before the rings exist. Device-managed memory needs no call in remove,
 * nor in any of probe's error paths.
 */
int ixb_probe(struct ixgbe_adapter *adapter)
{
	struct device *dev = &adapter->pdev->dev;
	struct ixb_port *port;
	void *mem;

	mem = devm_kzalloc(dev, sizeof(*port) + SMP_CACHE_BYTES, GFP_KERNEL);
	if (!mem)
		return -ENOMEM;

	port = PTR_ALIGN(mem, SMP_CACHE_BYTES);
	adapter->bulk = port;
	port->adapter = adapter;
	port->covered = ixb_can_cover(adapter);
	spin_lock_init(&port->stats.lock);
	spin_lock_init(&port->ivar_lock);
	mutex_init(&port->watchdog_lock);
	xa_init(&port->rules.all);
	adapter->netdev->sysfs_groups[0] = &ixb_sysfs_group;

	dev_info_once(dev, "bulk: stock source: %s\n", STOCK_ORIGIN);
	if (STOCK_IS_OLDER)
		dev_warn_once(dev, "bulk: that source is older than the kernel\n");

	if (port->covered) {
		port->flags = IXB_FLAGS_DEFAULT;
		port->rx_copybreak = IXB_RX_COPYBREAK;
		bulk_dev_init(&port->bdev, adapter->pdev);
		bulk_dev_set_copybreak(&port->bdev, IXB_TX_COPYBREAK);
		bulk_dev_set_flags(&port->bdev, port->flags);
		adapter->netdev->hw_features |= NETIF_F_LOOPBACK;
		ixb_tuning_init(port);
		ixb_trace_init();
		ixb_hints_init(port);
		ixb_qstats_init(adapter->netdev);
		dev_info(dev, "bulk: DMA mode %s\n",
			 bulk_dev_mode_name(&port->bdev));
	} else {
		dev_info(dev, "bulk: not covered, using the stock data path\n");
	}

	return ixb_irq_init(port) ?: ixb_ethtool_init(port);
}

/* Ours are locked, so a CPU that comes online later can share one and an absent
 * CPU need cost no memory. A socket needs its Rx queue's. Returns how many XDP
 * rings that takes, but at @most.
 */
static int ixb_plan_xdp_rings(struct ixb_port *port, int most)
{
	DECLARE_BITMAP(online, IXGBE_MAX_XDP_QS) = {};
	int cpu, rings, next = 0;

	for_each_online_cpu(cpu)
		__set_bit(cpu % IXGBE_MAX_XDP_QS, online);
	rings = max_t(int, bitmap_weight(online, IXGBE_MAX_XDP_QS),
		      port->adapter->num_rx_queues);
	rings = min(rings, most);

	for (cpu = 0; cpu < IXGBE_MAX_XDP_QS; cpu++)
		WRITE_ONCE(port->txq_of_cpu[cpu],
			   (test_bit(cpu, online) ? next++ : cpu) % rings);

	return rings;
}

/* Returns how many XDP rings to make, given the stock driver's one for each
 * possible CPU.
 */
int ixb_count_xdp_rings(struct ixgbe_adapter *adapter, int possible)
{
	if (!ixb_wants_xdp_rings(adapter))
		return 0;
	if (!ixb_enabled(adapter))
		return possible;

	return ixb_plan_xdp_rings(adapter->bulk, IXGBE_MAX_XDP_QS);
}

/* The same with pools. The card's switch spares only the pool that a frame is
 * from (7.8.3.4.1), so what any other pool sent could come back to the program,
 * and circle. The XDP rings therefore share the PF's pool with the stack, which
 * keeps half of it at most.
 */
int ixb_count_pool_xdp_rings(struct ixgbe_adapter *adapter)
{
	int queues = ixb_pool_queues(ixb_vfs(adapter->bulk));

	if (!ixb_enabled(adapter) || adapter->num_rx_pools > 1 ||
	    !ixb_wants_xdp_rings(adapter))
		return 0;

	adapter->num_tx_queues = min(adapter->num_tx_queues, queues / 2);
	return ixb_plan_xdp_rings(adapter->bulk,
				  queues - adapter->num_tx_queues);
}

/* The stock driver has made its vectors and rings anew. */
void ixb_rings_created(struct ixgbe_adapter *adapter)
{
	struct ixb_port *port = adapter->bulk;

	if (!port->covered)
		return;

	port->ring_vfs = ixb_vfs(port);
	ixb_channels_place(port);
	ixb_stats_restore(port);
	ixb_irq_restore_affinity(port);
	ixb_update_xdp_features(port);

	/* The kernel drops such frames without telling the port. */
	if (port->was_target && !adapter->num_xdp_queues &&
	    adapter->netdev->reg_state == NETREG_REGISTERED)
		netdev_notice(adapter->netdev,
			      "redirected frames are dropped from now on: %s\n",
			      ixb_why_no_target(port));
	port->was_target = adapter->num_xdp_queues;
}

/* The port is down, and its vectors and rings are about to be freed. */
void ixb_rings_going(struct ixgbe_adapter *adapter)
{
	struct ixb_port *port = adapter->bulk;

	if (!port->covered)
		return;

	ixb_stats_save(port);
	ixb_irq_save_affinity(port);
	ixb_xsk_forget_rings(port);
	ixb_channels_forget(port);
	port->ring_vfs = 0;
}

/* A reconfiguration that ran out of memory may have left no rings at all. An
 * open that got no IRQs has left its vectors but turned MSI-X off, so that only
 * the first would be polled.
 */
int ixb_open_prepare(struct ixgbe_adapter *adapter)
{
	int i;

	if (adapter->num_q_vectors > 1 &&
	    !(adapter->flags & IXGBE_FLAG_MSIX_ENABLED))
		ixgbe_clear_interrupt_scheme(adapter);

	if (!adapter->num_q_vectors && ixgbe_init_interrupt_scheme(adapter)) {
		ixb_open_failed(adapter);
		return -ENOMEM;
	}

	for (i = 0; i < adapter->num_xdp_queues; i++)
		adapter->xdp_ring[i]->count = ixb_xdp_ring_count(adapter);

	return 0;
}

/* When the open was the second half of a restart, the stack still takes the
 * port to be up, and its next request would use rings that were freed. Close
 * it; ixgbe_close() frees nothing while the device is marked absent.
 */
void ixb_open_failed(struct ixgbe_adapter *adapter)
{
	struct net_device *netdev = adapter->netdev;
	bool present = netif_device_present(netdev);

	if (!(netdev->flags & IFF_UP))
		return;

	netdev_err(netdev, "restart failed, so the port is now down\n");
	netif_device_detach(netdev);
	dev_close(netdev);
	if (present)
		netif_device_attach(netdev);
}

/* The card has been reset, and receives nothing until its rings are set up. */
void ixb_configure(struct ixgbe_adapter *adapter)
{
	struct ixb_port *port = adapter->bulk;

	netif_addr_lock_bh(adapter->netdev);
	port->rx_all = adapter->netdev->features & NETIF_F_RXALL;
	netif_addr_unlock_bh(adapter->netdev);

	port->pause_offer = adapter->hw.fc.requested_mode;
	if (port->covered)
		ixb_rules_restore(port);
}

/* The rings are configured, and NAPI is about to be enabled. */
void ixb_up(struct ixgbe_adapter *adapter)
{
	struct ixb_port *port = adapter->bulk;
	int i;

	if (!port->covered)
		return;

	for (i = 0; i < adapter->num_xdp_queues; i++) {
		struct ixb_txq *txq = adapter->xdp_ring[i]->bulk_tx;

		if (txq) {
			ixb_txq_start(txq, port->xsk[i]);
			rcu_assign_pointer(port->txq[i], txq);
		}
	}

	ixb_irq_link_queues(port, true);
	list_add(&port->up_node, &ixb_ports);
	port->up = true;
}

/* Returns true, and keeps the port from going down, unless it has begun to. The
 * watchdog must not take RTNL before ixb_watchdog_end().
 */
bool ixb_watchdog_begin(struct ixgbe_adapter *adapter)
{
	mutex_lock(&adapter->bulk->watchdog_lock);
	if (!test_bit(__IXGBE_DOWN, &adapter->state))
		return true;

	ixb_watchdog_end(adapter);
	return false;
}

void ixb_watchdog_end(struct ixgbe_adapter *adapter)
{
	mutex_unlock(&adapter->bulk->watchdog_lock);
}

/* A watchdog that begins after this sees what the caller has changed. */
void ixb_watchdog_wait(struct ixgbe_adapter *adapter)
{
	mutex_lock(&adapter->bulk->watchdog_lock);
	ixb_watchdog_end(adapter);
}

/* The first step down. Once it returns, no other port can send through this
 * one. The stock driver goes on to stop NAPI and the hardware and to purge
 * every Tx ring, all before any pool is destroyed.
 */
void ixb_down(struct ixgbe_adapter *adapter)
{
	struct ixb_port *port = adapter->bulk;
	int i;

	ixb_watchdog_wait(adapter);
	if (!port->up)
		return;

	port->up = false;
	list_del(&port->up_node);
	ixb_irq_link_queues(port, false);

	for (i = 0; i < adapter->num_xdp_queues; i++) {
		RCU_INIT_POINTER(port->txq[i], NULL);
		if (adapter->xdp_ring[i]->bulk_tx)
			ixb_txq_stop(adapter->xdp_ring[i]->bulk_tx);
	}

	synchronize_net();
	/* The stock driver, if it comes next, does not clear these. */
	ixb_tuples_write(port, false);
}
