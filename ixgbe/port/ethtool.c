// SPDX-License-Identifier: GPL-2.0
/* Private flags, tunables and channels, on top of stock's operations. */
#include "port/control.h"

/* The stock driver's first private flag. */
#define IXB_STOCK_LEGACY_RX	BIT(0)

/* In the order of their bits, which follow the stock flags. */
static const struct {
	char name[ETH_GSTRING_LEN];
	u32 flag;
} ixb_flags[] = {
	{ "page-pool",		IXB_F_PAGE_POOL },
	{ "dma-retain",		BULK_F_RETAIN },
	{ "dma-direct",		BULK_F_DIRECT },
	{ "dma-sg",		BULK_F_SG },
	{ "xdp-tx-bulk",	BULK_F_TX_BULK },
	{ "xdp-return-bulk",	BULK_F_RETURN_BULK },
	{ "xdp-recycle",	BULK_F_RECYCLE },
	{ "xdp-rings",		IXB_F_XDP_RINGS },
	{ "dma-huge",		IXB_F_DMA_HUGE },
	{ "xdp-redirect-bulk",	IXB_F_REDIRECT_BULK },
	{ "dma-share-cards",	BULK_F_SHARE_CARDS },
	{ "xdp-whole-pages",	IXB_F_WHOLE_PAGES },
};

static int ixb_stock_count(struct net_device *netdev, int sset)
{
	return ixb_port(netdev)->stock_ethtool->get_sset_count(netdev, sset);
}

static int ixb_get_sset_count(struct net_device *netdev, int sset)
{
	int count = ixb_stock_count(netdev, sset);

	if (sset == ETH_SS_STATS)
		count += ixb_ethtool_stats_count(ixb_port(netdev));
	else if (sset == ETH_SS_PRIV_FLAGS)
		count += ARRAY_SIZE(ixb_flags);

	return count;
}

static void ixb_get_strings(struct net_device *netdev, u32 sset, u8 *names)
{
	const struct ixb_port *port = ixb_port(netdev);
	int i;

	port->stock_ethtool->get_strings(netdev, sset, names);
	if (sset != ETH_SS_STATS && sset != ETH_SS_PRIV_FLAGS)
		return;

	names += ixb_stock_count(netdev, sset) * ETH_GSTRING_LEN;
	if (sset == ETH_SS_STATS)
		ixb_ethtool_stats_names(port, names);
	else
		for (i = 0; i < ARRAY_SIZE(ixb_flags); i++)
			memcpy(names + i * ETH_GSTRING_LEN, ixb_flags[i].name,
			       ETH_GSTRING_LEN);
}

static void ixb_get_drvinfo(struct net_device *netdev,
			    struct ethtool_drvinfo *info)
{
	ixb_port(netdev)->stock_ethtool->get_drvinfo(netdev, info);
	strscpy(info->version, IXB_VERSION, sizeof(info->version));
}

static u32 ixb_get_priv_flags(struct net_device *netdev)
{
	u32 first = ixb_stock_count(netdev, ETH_SS_PRIV_FLAGS);
	const struct ixb_port *port = ixb_port(netdev);
	u32 i, bits = port->stock_ethtool->get_priv_flags(netdev);

	for (i = 0; i < ARRAY_SIZE(ixb_flags); i++)
		if (port->flags & ixb_flags[i].flag)
			bits |= BIT(first + i);

	return bits;
}

static void ixb_store_flags(struct ixb_port *port, u32 flags)
{
	WRITE_ONCE(port->flags, flags);
	bulk_dev_set_flags(&port->bdev, flags);
}

static int ixb_apply_flags(struct ixb_port *port, u32 flags)
{
	struct ixgbe_adapter *adapter = port->adapter;
	u32 before = port->flags;
	int err;

	ixb_store_flags(port, flags);
	if (((before ^ flags) & IXB_F_PAGE_POOL) ||
	    ixb_wants_xdp_rings(adapter) != !!adapter->num_xdp_queues)
		return ixb_rebuild(port);

	err = ixb_renew_buffers(port);
	if (err)
		ixb_store_flags(port, before);

	ixb_update_xdp_features(port);
	return err;
}

static int ixb_set_priv_flags(struct net_device *netdev, u32 bits)
{
	u32 first = ixb_stock_count(netdev, ETH_SS_PRIV_FLAGS);
	struct ixb_port *port = ixb_port(netdev);
	struct ixb_config cfg = ixb_config_now(port);
	u32 i, flags = 0;
	int err;

	if (bits >> (first + ARRAY_SIZE(ixb_flags))) {
		netdev_warn(netdev, "refused: unknown private flags in %#x\n",
			    bits);
		return -EINVAL;
	}

	for (i = 0; i < ARRAY_SIZE(ixb_flags); i++)
		if (bits & BIT(first + i))
			flags |= ixb_flags[i].flag;

	cfg.page_pool = flags & IXB_F_PAGE_POOL;
	cfg.legacy_rx = bits & IXB_STOCK_LEGACY_RX;
	err = ixb_config_check(port, &cfg, NULL);
	if (err)
		return err;

	err = port->stock_ethtool->set_priv_flags(netdev,
						  bits & (BIT(first) - 1));
	return err ?: ixb_apply_flags(port, flags);
}

static int ixb_get_tunable(struct net_device *netdev,
			   const struct ethtool_tunable *tunable, void *data)
{
	const struct ixb_port *port = ixb_port(netdev);

	if (tunable->id == ETHTOOL_RX_COPYBREAK)
		*(u32 *)data = port->rx_copybreak;
	else if (tunable->id == ETHTOOL_TX_COPYBREAK)
		*(u32 *)data = bulk_dev_copybreak(&port->bdev);
	else
		return -EOPNOTSUPP;

	return 0;
}

static int ixb_set_tunable(struct net_device *netdev,
			   const struct ethtool_tunable *tunable,
			   const void *data)
{
	struct ixb_port *port = ixb_port(netdev);
	const u32 *wanted = data;

	if (tunable->id != ETHTOOL_RX_COPYBREAK &&
	    tunable->id != ETHTOOL_TX_COPYBREAK)
		return -EOPNOTSUPP;

	if (*wanted > IXB_COPYBREAK_MAX) {
		netdev_warn(netdev, "refused: copybreak %u is above %u bytes\n",
			    *wanted, IXB_COPYBREAK_MAX);
		return -EINVAL;
	}

	if (tunable->id == ETHTOOL_RX_COPYBREAK)
		WRITE_ONCE(port->rx_copybreak, *wanted);
	else
		bulk_dev_set_copybreak(&port->bdev, *wanted);

	return 0;
}

/* The stock driver sets its limits first, and a later restart would obey. */
static int ixb_try_channels(struct net_device *netdev,
			    struct ethtool_channels *channels)
{
	struct ixb_port *port = ixb_port(netdev);
	struct ixgbe_ring_feature *feature = port->adapter->ring_feature;
	u16 limits[RING_F_ARRAY_SIZE];
	int i, err;

	for (i = 0; i < RING_F_ARRAY_SIZE; i++)
		limits[i] = feature[i].limit;

	err = port->stock_ethtool->set_channels(netdev, channels);
	for (i = 0; err && i < RING_F_ARRAY_SIZE; i++)
		feature[i].limit = limits[i];

	return err;
}

/* A port that is not covered only says which driver it has. */
static void ixb_put_ops(struct ethtool_ops *ops, const struct ixb_port *port)
{
	ops->get_drvinfo = ixb_get_drvinfo;
	if (!port->covered)
		return;

	ops->get_sset_count = ixb_get_sset_count;
	ops->get_strings = ixb_get_strings;
	ops->get_ethtool_stats = ixb_ethtool_stats;
	ops->get_priv_flags = ixb_get_priv_flags;
	ops->set_priv_flags = ixb_set_priv_flags;
	ops->set_channels = ixb_try_channels;
	ops->get_rxnfc = ixb_get_rxnfc;
	ops->set_rxnfc = ixb_set_rxnfc;
	ops->get_tunable = ixb_get_tunable;
	ops->set_tunable = ixb_set_tunable;
}

int ixb_ethtool_init(struct ixb_port *port)
{
	struct net_device *netdev = port->adapter->netdev;
	void *ops;

	port->stock_ethtool = netdev->ethtool_ops;
	ops = devm_kmemdup(&port->adapter->pdev->dev, port->stock_ethtool,
			   sizeof(*port->stock_ethtool), GFP_KERNEL);
	if (!ops)
		return -ENOMEM;

	ixb_put_ops(ops, port);
	netdev->ethtool_ops = ops;

	return port->covered ? ixb_ethtool_stats_init(port) : 0;
}
