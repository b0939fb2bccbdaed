/* SPDX-License-Identifier: GPL-2.0 */
/* All that the stock driver and this one call of each other, beyond what the
 * stock headers declare. It is force-included into each stock source, and
 * patches/ adds the calls.
 */
#ifndef _IXB_SEAMS_H_
#define _IXB_SEAMS_H_

#include <linux/netdev_features.h>
#include <linux/types.h>

struct bpf_prog;
struct ixgbe_adapter;
struct ixgbe_q_vector;
struct ixgbe_ring;
struct ixgbe_ring_container;
struct ixgbe_tx_buffer;
struct net_device;
struct netdev_bpf;
struct rtnl_link_stats64;
struct skb_shared_hwtstamps;
struct xdp_buff;
struct xdp_frame;

/* hw/state.c, port/probe.c */
int ixb_probe(struct ixgbe_adapter *adapter);
bool ixb_covers(const struct ixgbe_adapter *adapter);
bool ixb_enabled(const struct ixgbe_adapter *adapter);
int ixb_count_xdp_rings(struct ixgbe_adapter *adapter, int possible);
int ixb_count_pool_xdp_rings(struct ixgbe_adapter *adapter);
void ixb_rings_created(struct ixgbe_adapter *adapter);
void ixb_rings_going(struct ixgbe_adapter *adapter);
int ixb_open_prepare(struct ixgbe_adapter *adapter);
void ixb_open_failed(struct ixgbe_adapter *adapter);
bool ixb_stores_bad_frames(const struct ixgbe_adapter *adapter);
void ixb_configure(struct ixgbe_adapter *adapter);
void ixb_up(struct ixgbe_adapter *adapter);
void ixb_down(struct ixgbe_adapter *adapter);
bool ixb_watchdog_begin(struct ixgbe_adapter *adapter);
void ixb_watchdog_end(struct ixgbe_adapter *adapter);

/* port/vfs.c */
void ixb_vfs_withdraw(struct ixgbe_adapter *adapter);
void ixb_vf_require_reset(struct ixgbe_adapter *adapter, u32 pool);

/* hw/tuning.c */
void ixb_tune_port(struct ixgbe_adapter *adapter);

/* port/guard.c */
int ixb_check_mtu(struct ixgbe_adapter *adapter, int mtu);
int ixb_check_tc(struct ixgbe_adapter *adapter, u8 tc);
int ixb_check_fcoe(struct ixgbe_adapter *adapter);
int ixb_check_vfs(struct ixgbe_adapter *adapter, u32 vfs);
netdev_features_t ixb_fix_features(struct ixgbe_adapter *adapter,
				   netdev_features_t features);

/* hw/steer.c, port/rules.c */
void ixb_rules_free(struct ixgbe_adapter *adapter);
bool ixb_keeps_reta(const struct ixgbe_adapter *adapter, u32 queues);

/* hw/state.c, hw/drop.c, hw/pause.c, port/change.c, port/channels.c */
bool ixb_is_live(const struct ixgbe_adapter *adapter);
int ixb_set_rings(struct ixgbe_adapter *adapter, u32 rx_count, u32 tx_count);
int ixb_set_mtu(struct ixgbe_adapter *adapter, u32 mtu);
bool ixb_set_features(struct ixgbe_adapter *adapter, netdev_features_t changed);
bool ixb_set_pause(struct ixgbe_adapter *adapter);
bool ixb_take_pause_request(struct ixgbe_adapter *adapter);
void ixb_set_wthresh(struct ixgbe_adapter *adapter);
void ixb_follow_irqs(struct ixgbe_adapter *adapter);
int ixb_set_channels(struct ixgbe_adapter *adapter);
u32 ixb_tx_queues(const struct ixgbe_adapter *adapter);
void ixb_rx_set_drop(struct ixgbe_adapter *adapter, struct ixgbe_ring *ring,
		     bool drop);

/* port/attach.c */
int ixb_bpf(struct ixgbe_adapter *adapter, struct netdev_bpf *bpf);

/* hw/loopback.c */
bool ixb_loopback_is_on(const struct ixgbe_adapter *adapter);
int ixb_loopback_check(struct ixgbe_adapter *adapter, bool on, u32 vfs);
u32 ixb_loopback_speed(struct ixgbe_adapter *adapter);
void ixb_loopback_start(struct ixgbe_adapter *adapter);
void ixb_loopback_stop(struct ixgbe_adapter *adapter);

/* hw/irq.c */
void ixb_napi_add(struct ixgbe_q_vector *vector, u32 index,
		  struct ixgbe_adapter *adapter);
bool ixb_irq_is_spare(const struct ixgbe_q_vector *vector);

/* hw/regs.c */
bool ixb_rx_await_enable(struct ixgbe_ring *ring);

/* queue/rx.c, queue/napi.c */
int ixb_rx_setup(struct ixgbe_adapter *adapter, struct ixgbe_ring *ring);
void ixb_rx_free(struct ixgbe_ring *ring);
void ixb_rx_clean_test_ring(struct ixgbe_ring *ring);
u32 ixb_rx_configure(struct ixgbe_ring *ring, u32 rxdctl);
void ixb_rx_start(struct ixgbe_ring *ring);
void ixb_rx_purge(struct ixgbe_ring *ring);
int ixb_rx_poll(struct ixgbe_ring *ring, int budget);

/* tx/ring.c, tx/hang.c, tx/xmit.c, queue/napi.c */
int ixb_tx_setup(struct ixgbe_ring *ring);
void ixb_tx_free(struct ixgbe_ring *ring);
u32 ixb_tx_configure(struct ixgbe_ring *ring, u32 txdctl);
void ixb_tx_purge(struct ixgbe_ring *ring);
void ixb_tx_watchdog(struct ixgbe_adapter *adapter);
bool ixb_tx_poll(struct ixgbe_ring *ring, int budget);
int ixb_xdp_xmit(struct net_device *netdev, int n, struct xdp_frame **frames,
		 u32 flags);

/* rx/stock.c */
void ixb_stock_flush(struct ixgbe_ring *ring);
int ixb_stock_verdict(struct ixgbe_ring *ring, struct bpf_prog *prog,
		      struct xdp_buff *xdp, u32 act);

/* tx/skb.c */
dma_addr_t ixb_skb_map(struct ixgbe_ring *ring, struct ixgbe_tx_buffer *first,
		       u32 len);
bool ixb_skb_unmap(struct ixgbe_ring *ring, struct ixgbe_tx_buffer *first);
void ixb_skb_cancel(struct ixgbe_ring *ring, struct ixgbe_tx_buffer *first);

/* port/socket.c */
int ixb_xsk_wakeup(struct ixgbe_adapter *adapter, u32 qid, u32 flags);

/* port/debugfs.c */
void ixb_debugfs_init(struct ixgbe_adapter *adapter);

/* port/losses.c, port/stats.c */
void ixb_losses_map_queues(struct ixgbe_adapter *adapter);
u32 ixb_losses_read_drops(struct ixgbe_adapter *adapter, u32 set);
void ixb_losses_count_xoff(struct ixgbe_adapter *adapter, u32 xoff);
void ixb_get_stats64(struct net_device *netdev,
		     struct rtnl_link_stats64 *stats);

/* Stock functions that lose their "static". */
int ixgbe_xdp_xmit(struct net_device *dev, int n, struct xdp_frame **frames,
		   u32 flags);
void ixgbe_get_stats64(struct net_device *netdev,
		       struct rtnl_link_stats64 *stats);
void ixgbe_set_rx_buffer_len(struct ixgbe_adapter *adapter);
void ixgbe_fdir_filter_restore(struct ixgbe_adapter *adapter);
void ixgbe_pbthresh_setup(struct ixgbe_adapter *adapter);
void ixgbe_add_ring(struct ixgbe_ring *ring, struct ixgbe_ring_container *head);
void ixgbe_clean_rx_ring(struct ixgbe_ring *ring);
void ixgbe_ptp_convert_to_hwtstamp(struct ixgbe_adapter *adapter,
				   struct skb_shared_hwtstamps *hwtstamp,
				   u64 timestamp);

/* For ixgbe_set_rx_drop_en(), which is static in a kernel without DCB. */
void ixgbe_update_rx_drop(struct ixgbe_adapter *adapter);

#endif
