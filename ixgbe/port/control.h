/* SPDX-License-Identifier: GPL-2.0 */
/* What the user asks of a port. All of it runs under RTNL. */
#ifndef _IXB_CONTROL_H_
#define _IXB_CONTROL_H_

#include "queue/queue.h"

/* change.c */
void ixb_fit_xdp_rings(struct ixb_port *port);
int ixb_renew_buffers(struct ixb_port *port);
void ixb_switch_sockets(struct ixb_port *port, unsigned long rings);

/* channels.c */
int ixb_channels_alloc(struct ixb_port *port, u32 count);
int ixb_channels_change(struct ixb_port *port, u32 count);
void ixb_channels_free(struct ixgbe_adapter *adapter, u32 i, u32 end);
void ixb_channels_place(struct ixb_port *port);
void ixb_channels_forget(struct ixb_port *port);

/* config.c */
const char *ixb_conflict(const struct ixb_port *port,
			 const struct ixb_config *cfg);
u32 ixb_xdp_ring_count(const struct ixgbe_adapter *adapter);
const char *ixb_why_no_target(const struct ixb_port *port);
void ixb_update_xdp_features(struct ixb_port *port);

/* ethtool.c */
int ixb_ethtool_init(struct ixb_port *port);

/* ethtool_stats.c */
int ixb_ethtool_stats_init(struct ixb_port *port);
u32 ixb_ethtool_stats_count(const struct ixb_port *port);
void ixb_ethtool_stats_names(const struct ixb_port *port, u8 *names);
void ixb_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats,
		       u64 *data);

/* probe.c */
void ixb_watchdog_wait(struct ixgbe_adapter *adapter);

/* qstats.c */
void ixb_qstats_init(struct net_device *netdev);

/* rules.c */
int ixb_get_rxnfc(struct net_device *netdev, struct ethtool_rxnfc *cmd,
		  u32 *locs);
int ixb_set_rxnfc(struct net_device *netdev, struct ethtool_rxnfc *cmd);
const char *ixb_rules_tc_conflict(struct ixb_port *port);

/* socket.c */
int ixb_config_check(struct ixb_port *port, const struct ixb_config *cfg,
		     struct netlink_ext_ack *extack);
int ixb_xsk_setup(struct ixb_port *port, struct xsk_buff_pool *xsk, u32 qid);
void ixb_xsk_forget_rings(struct ixb_port *port);

/* stats.c */
u64 ixb_rx_total(const struct ixb_port *port, u32 stat);
u64 ixb_xdp_total(const struct ixb_port *port, u32 stat);

/* sysfs.c */
extern const struct attribute_group ixb_sysfs_group;

#endif
