// SPDX-License-Identifier: GPL-2.0
/* Which settings go together. */
#include <linux/bpf.h>

#include "port/control.h"

#define IXB_IDLE_XDP_DESCS	4096

/* Each reason names the cause, and then the cure. */
static const char ixb_why_lro[] = {
	"XDP and LRO exclude each other: turn lro off"
};

static const char ixb_why_cpus[] = {
	"the stock data path runs XDP on at most 128 possible CPUs: turn page-pool on"
};

static const char ixb_why_legacy_rx[] = {
	"with legacy-rx, XDP needs an MTU of at most 2026: lower the MTU, or turn legacy-rx off"
};

static const char ixb_why_plain_prog[] = {
	"an MTU above 3050 needs a program that handles frags: lower the MTU, or load it as xdp.frags"
};

static const char ixb_why_stock_frags[] = {
	"an MTU above 3050 needs frags, which the stock data path lacks: lower the MTU, or turn page-pool on"
};

static const char ixb_why_fcoe_frags[] = {
	"an MTU above 3050 needs frags, which FCoE offload lacks: lower the MTU, or stop FCoE"
};

static const char ixb_why_pool[] = {
	"with VFs, only queues 0 and 1 take a zero-copy socket: use those, or set sriov_numvfs to 0"
};

static const char ixb_why_small_pool[] = {
	"with 32 VFs or more, only queue 0 takes a zero-copy socket: use that, or at most 31 VFs"
};

/* A socket needs its queue's XDP ring, and those may have half of the pool. On
 * the stock data path, a socket beside VFs does nothing.
 */
static const char *ixb_socket_conflict(const struct ixb_port *port,
				       const struct ixb_config *cfg,
				       struct xsk_buff_pool *xsk, u32 queue)
{
	bool pool = cfg->vfs && cfg->page_pool;
	const char *why;

	if (!xsk)
		return NULL;

	why = cfg->xsk || pool ? ixb_mode_conflict(port, cfg) : NULL;
	if (!why && pool && queue >= ixb_pool_queues(cfg->vfs) / 2)
		why = queue > 1 ? ixb_why_pool : ixb_why_small_pool;

	return why ?: ixb_xsk_conflict(port, cfg, xsk);
}

static const char *ixb_prog_conflict(const struct ixb_config *cfg)
{
	u32 frame = cfg->mtu + IXB_FRAME_OVERHEAD;

	if (cfg->features & NETIF_F_LRO)
		return ixb_why_lro;
	if (!cfg->page_pool && nr_cpu_ids > 2 * IXGBE_MAX_XDP_QS)
		return ixb_why_cpus;
	if (cfg->legacy_rx && frame > IXGBE_RXBUFFER_2K)
		return ixb_why_legacy_rx;
	if (frame <= IXB_RX_BUF_LEN)
		return NULL;
	if (!cfg->prog->aux->xdp_has_frags)
		return ixb_why_plain_prog;
	if (!cfg->page_pool)
		return ixb_why_stock_frags;
	if (cfg->fcoe)
		return ixb_why_fcoe_frags;

	return NULL;
}

/* Returns why the port cannot have @cfg, or NULL. */
const char *ixb_conflict(const struct ixb_port *port,
			 const struct ixb_config *cfg)
{
	const char *why = NULL;
	int i;

	if (cfg->prog)
		why = ixb_mode_conflict(port, cfg) ?: ixb_prog_conflict(cfg);
	if (!why)
		why = ixb_socket_conflict(port, cfg, cfg->xsk, cfg->xsk_queue);
	for (i = 0; !why && i < ARRAY_SIZE(port->xsk); i++)
		why = ixb_socket_conflict(port, cfg, port->xsk[i], i);

	return why;
}

/* Without a program the stock driver has no XDP rings, so ours stay modest. */
u32 ixb_xdp_ring_count(const struct ixgbe_adapter *adapter)
{
	if (adapter->xdp_prog)
		return adapter->tx_ring_count;

	return min_t(u32, adapter->tx_ring_count, IXB_IDLE_XDP_DESCS);
}

/* For a port that has no XDP rings. */
const char *ixb_why_no_target(const struct ixb_port *port)
{
	struct ixb_config cfg = ixb_config_now(port);
	const char *why = ixb_mode_conflict(port, &cfg);

	if (why)
		return why;
	if (!port->covered)
		return "attach a program";
	if (!ixb_enabled(port->adapter))
		return "attach a program, or turn page-pool on";
	if (!(port->flags & IXB_F_XDP_RINGS))
		return "attach a program, or turn xdp-rings on";

	return "attach a program, or halve the channels";
}

/* Call when the rings have been made anew, or the Rx layout has changed. */
void ixb_update_xdp_features(struct ixb_port *port)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_config cfg = ixb_config_now(port);
	u32 features = NETDEV_XDP_ACT_BASIC | NETDEV_XDP_ACT_REDIRECT |
		       NETDEV_XDP_ACT_XSK_ZEROCOPY;

	if (adapter->num_xdp_queues)
		features |= NETDEV_XDP_ACT_NDO_XMIT |
			    NETDEV_XDP_ACT_NDO_XMIT_SG;
	if (cfg.page_pool && !cfg.legacy_rx && !cfg.fcoe)
		features |= NETDEV_XDP_ACT_RX_SG;
	if (cfg.page_pool && ixb_mode_conflict(port, &cfg))
		features = 0;

	compat_xsk_set_max_segs(adapter->netdev,
				cfg.page_pool ? IXB_XSK_SEGS : 1);
	ixb_xsk_offer_csum(adapter->netdev, cfg.page_pool);
	xdp_set_features_flag(adapter->netdev, features);
}
