/* SPDX-License-Identifier: GPL-2.0 */
/* What this driver keeps for a port, beside the stock adapter.
 *
 * Section numbers in this driver are those of the X550 datasheet (333369-009).
 */
#ifndef _IXB_PORT_H_
#define _IXB_PORT_H_

#include <linux/ethtool.h>

#include <bulk/dev.h>

#include "ixgbe.h"
#include "ixgbe_txrx_common.h"

#include "seams.h"
#include "hw/rules.h"
#include "hw/stats.h"

#define IXB_VERSION		"bulk-" IXGBE_BULK_VERSION

/* Private flags, beside the BULK_F_ bits. The first two restart the port. */
#define IXB_F_PAGE_POOL		BIT(16)
#define IXB_F_XDP_RINGS		BIT(17)
#define IXB_F_DMA_HUGE		BIT(18)
#define IXB_F_REDIRECT_BULK	BIT(19)
#define IXB_F_WHOLE_PAGES	BIT(20)

/* What a frame adds to the MTU, as the stock driver counts it at attach. */
#define IXB_FRAME_OVERHEAD	(ETH_HLEN + VLAN_HLEN + ETH_FCS_LEN)

#define IXB_COPYBREAK_MAX	1024

/* The most chunks in a frame of a zero-copy socket: half the RS distance. */
#define IXB_XSK_SEGS		16

/* For the reads that a queue has begun: PCIe's default completion timeout. */
#define IXB_DISABLE_US		(50 * USEC_PER_MSEC)

/* The queues are divided into pools, for VFs or macvlans, or into classes. */
#define IXB_DIVIDED		(IXGBE_FLAG_SRIOV_ENABLED | \
				 IXGBE_FLAG_DCB_ENABLED)

enum ixb_tunable {
	IXB_PTHRESH,
	IXB_HTHRESH,
	IXB_DTXMXSZRQ,
	IXB_RDMTS,
	IXB_TUNABLES
};

/**
 * struct ixb_tuning - one of the card's own settings
 * @port: whose it is
 * @wanted: what its file in debugfs holds
 * @used: what that held when the port last came up
 */
struct ixb_tuning {
	struct ixb_port *port;
	u16 wanted;
	u16 used;
};

/**
 * struct ixb_port - one port; it lasts as long as the driver is bound
 * @adapter: the stock driver's state
 * @bdev: DMA mode and live mechanisms
 * @flags: the private flags as the user set them; 0 unless @covered
 * @rx_copybreak: longest frame that is copied into its skb
 * @covered: this data path can run on the adapter
 * @up: between ixb_up() and ixb_down()
 * @rx_all: the buffers are safe without the port's limit on a frame
 * @looped: the MAC has been put into loopback
 * @was_target: the last rings that were made included XDP rings
 * @ring_vfs: the number of VFs that the present rings were made for
 * @up_node: in the list of ports that are up
 * @txq_of_cpu: the index in @txq for each CPU, modulo the most there can be
 * @txq: our XDP Tx rings, while @up
 * @ivar_lock: for a change of an IVAR while the port is up
 * @watchdog_lock: held while the stock watchdog works on a port that is up
 * @xoff_frames: the pause frames that the watchdog has seen counted
 * @paused_until: until when, in jiffies, they explain a ring that is stuck
 * @pause_offer: the pause mode that the link was trained with
 * @pause_is_stale: the watchdog is to program flow control again
 * @xsk: the zero-copy socket bound to each queue
 * @no_rxq: stands in for the Rx queue of a socket that has none
 * @stand_in: receives in the place of a ring that is being swapped, or NULL
 * @binding: the socket that is being bound, which no frame can reach yet
 * @free_txq: a hardware Tx queue that no ring has
 * @added: memory for the two rings of a channel that was added while running
 * @hidden: the Rx ring whose registers only the holder of RTNL may write
 * @rx_drops: the stock driver wants full Rx queues to drop
 * @rx_flushing: they drop for a moment, whatever it wants
 * @affinity: IRQ affinity set for each vector, kept while IRQs are replaced
 * @stock_ethtool: the stock operations; the netdev has a copy with ours put in
 * @tuning: the card's own settings
 * @stats: counters, which outlive the rings
 * @rules: those of "ethtool -N", which do too
 *
 * RTNL protects all that changes, except @stats and what is the watchdog's. The
 * netdev's address lock protects @hidden, @rx_all, @rx_drops and @rx_flushing.
 */
struct ixb_port {
	struct ixgbe_adapter *adapter;
	struct bulk_dev bdev;
	u32 flags;
	u32 rx_copybreak;
	bool covered;
	bool up;
	bool rx_all;
	bool looped;
	bool was_target;
	u8 ring_vfs;
	struct list_head up_node;
	u8 txq_of_cpu[IXGBE_MAX_XDP_QS];
	struct ixb_txq __rcu *txq[IXGBE_MAX_XDP_QS];
	spinlock_t ivar_lock; /* see above */
	struct mutex watchdog_lock; /* see above */
	u64 xoff_frames;
	u64 paused_until;
	enum ixgbe_fc_mode pause_offer;
	atomic_t pause_is_stale;
	struct xsk_buff_pool *xsk[MAX_RX_QUEUES];
	struct xdp_rxq_info no_rxq;
	struct ixgbe_ring *stand_in;
	struct xsk_buff_pool *binding;
	u32 free_txq;
	void *added[MAX_RX_QUEUES];
	const struct ixgbe_ring *hidden;
	bool rx_drops;
	bool rx_flushing;
	void *affinity;
	const struct ethtool_ops *stock_ethtool;
	struct ixb_tuning tuning[IXB_TUNABLES];
	struct ixb_stats stats;
	struct ixb_rules rules;
};

/* Kernels differ in what netdev_priv() holds; the driver data does not. */
static inline struct ixb_port *ixb_port(const struct net_device *netdev)
{
	struct ixgbe_adapter *adapter = dev_get_drvdata(netdev->dev.parent);

	return adapter->bulk;
}

/* RXDCTL.RLPML does not work on the 82599, says the stock driver. */
static inline bool ixb_has_rlpml(const struct ixb_port *port)
{
	return port->adapter->hw.mac.type != ixgbe_mac_82599EB;
}

/* The E610 comes after the X550's family. Its datasheet was not at hand, so it
 * gets only what the stock driver or DPDK does there.
 */
static inline bool ixb_has_datasheet(const struct ixb_port *port)
{
	return port->adapter->hw.mac.type <= ixgbe_mac_x550em_a;
}

/* The stock driver removes VFs without RTNL, and only then makes new rings. */
static inline u32 ixb_vfs(const struct ixb_port *port)
{
	return READ_ONCE(port->adapter->ring_feature[RING_F_VMDQ].offset) ?:
	       port->ring_vfs;
}

/* The PF's pool follows the VFs'. There are 32 pools of 4 queues, or else 64 of
 * 2 (7.2.1.2.1).
 */
static inline u32 ixb_pool_queues(u32 vfs)
{
	return vfs < 32 ? 4 : 2;
}

/* What an X550 adds to each frame once timestamps are on, which takes no reset
 * (7.1.6.2).
 */
static inline u32 ixb_stamp_room(const struct ixb_port *port)
{
	return port->adapter->hw.mac.type >= ixgbe_mac_X550 ?
	       IXGBE_TS_HDR_LEN : 0;
}

/**
 * struct ixb_config - the settings that can conflict with each other
 * @prog: the XDP program, or NULL
 * @mtu: the MTU
 * @features: netdev features
 * @tcs: DCB traffic classes being asked for, or 0
 * @vfs: the number of VFs
 * @page_pool: the private flag
 * @legacy_rx: the private flag
 * @fcoe: FCoE offload is on
 * @xsk: a zero-copy socket about to be bound, or NULL
 * @xsk_queue: its queue
 */
struct ixb_config {
	const struct bpf_prog *prog;
	u32 mtu;
	netdev_features_t features;
	u8 tcs;
	u8 vfs;
	bool page_pool;
	bool legacy_rx;
	bool fcoe;
	struct xsk_buff_pool *xsk;
	u32 xsk_queue;
};

/* Kernels differ in whether the state is a long or a bitmap. */
static inline unsigned long *ixb_ring_state(struct ixgbe_ring *ring)
{
	return (unsigned long *)&ring->state;
}

static inline int ixb_vector_irq(const struct ixgbe_adapter *adapter,
				 int vector)
{
	if (adapter->msix_entries)
		return adapter->msix_entries[vector].vector;

	return adapter->pdev->irq;
}

/* state.c */
const char *ixb_mode_conflict(const struct ixb_port *port,
			      const struct ixb_config *cfg);
bool ixb_wants_xdp_rings(const struct ixgbe_adapter *adapter);
struct ixb_config ixb_config_now(const struct ixb_port *port);

/* regs.c */
void ixb_rx_edit_srrctl(struct ixgbe_ring *ring, u32 mask, u32 value);
void ixb_rx_set_buf_len(struct ixgbe_ring *ring, u32 len);
bool ixb_queue_disable(struct ixb_port *port, u32 control);

/* pause.c */
void ixb_refresh_flow_control(struct ixb_port *port);

/* drop.c */
void ixb_rx_hide(struct ixgbe_ring *ring);
void ixb_rx_show(struct ixgbe_ring *ring);
void ixb_rx_flush_fifo(struct ixb_port *port);

/* irq.c */
int ixb_irq_init(struct ixb_port *port);
void ixb_irq_save_affinity(struct ixb_port *port);
void ixb_irq_restore_affinity(struct ixb_port *port);
void ixb_irq_link_queues(struct ixb_port *port, bool link);
void ixb_irq_spread(struct ixb_port *port);
void ixb_irq_rename(struct ixb_port *port);

/* reset.c */
void ixb_reset_begin(struct ixb_port *port, const char *why);
void ixb_reset_end(struct ixb_port *port);
int ixb_rebuild(struct ixb_port *port);

/* ethertype.c */
const char *ixb_type_place(struct ixb_port *port, struct ixb_rule *new);
void ixb_types_write(struct ixb_port *port, bool on);
void ixb_types_steer(struct ixb_port *port, u32 from, u32 to);

/* tuple.c */
bool ixb_has_tuples(const struct ixb_port *port);
bool ixb_match_equal(const struct ixb_match *a, const struct ixb_match *b);
const char *ixb_tuples_plan(struct ixb_port *port);
void ixb_tuples_write(struct ixb_port *port, bool on);
void ixb_tuples_steer(struct ixb_port *port, u32 from, u32 to);

/* fdir.c */
bool ixb_fdir_has_table(struct ixb_port *port);
void ixb_fdir_switch(struct ixb_port *port);
u8 ixb_atr_rate(struct ixb_port *port);
void ixb_atr_suspend(struct ixb_port *port);
void ixb_atr_resume(struct ixb_port *port);

/* steer.c */
void ixb_rules_write(struct ixb_port *port);
void ixb_rules_restore(struct ixb_port *port);
void ixb_steer(struct ixb_port *port, u32 from, u32 to);
bool ixb_steer_fits(struct ixb_port *port, u32 queues);

/* tuning.c */
void ixb_tuning_init(struct ixb_port *port);
void ixb_tuning_add_files(struct ixb_port *port, struct dentry *folder);
u32 ixb_tune_tx(const struct ixgbe_ring *ring, u32 txdctl);
void ixb_tune_rx(struct ixgbe_ring *ring);

/* vector.c */
void ixb_vector_map_rx(const struct ixgbe_ring *ring);
void ixb_vector_map_tx(const struct ixgbe_ring *ring, bool on);
int ixb_vector_node(const struct ixgbe_q_vector *vector);
void ixb_vector_kick(struct ixgbe_q_vector *vector);
void ixb_vector_pause(struct ixgbe_q_vector *vector);
void ixb_vector_schedule(struct ixgbe_q_vector *vector);
void ixb_vector_poll(struct ixgbe_q_vector *vector);
void ixb_vector_resume(struct ixgbe_q_vector *vector);
void ixb_vector_remove(struct ixgbe_ring *ring,
		       struct ixgbe_ring_container *from);

#endif
