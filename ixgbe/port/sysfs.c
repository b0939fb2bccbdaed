// SPDX-License-Identifier: GPL-2.0
/* /sys/class/net/<port>/bulk: what the driver has decided for a port, and why.
 *
 * ethtool has no place for these words. They are read without RTNL, so one may
 * be out of date while a setting changes.
 */
#include <linux/sysfs.h>

#include "port/control.h"

static const char *ixb_why_stock(const struct ixb_port *port)
{
	struct ixb_config cfg = ixb_config_now(port);

	if (!port->covered)
		return "this adapter is not covered";
	if (!cfg.page_pool)
		return "page-pool is off";
	if (cfg.legacy_rx)
		return "legacy-rx is on";
	if (cfg.fcoe)
		return "FCoE offload is on";

	return cfg.features & NETIF_F_LRO ? "lro is on" : "";
}

static ssize_t why_stock_show(struct device *dev, struct device_attribute *attr,
			      char *buf)
{
	return sysfs_emit(buf, "%s\n",
			  ixb_why_stock(ixb_port(to_net_dev(dev))));
}

static ssize_t why_no_target_show(struct device *dev,
				  struct device_attribute *attr, char *buf)
{
	const struct ixb_port *port = ixb_port(to_net_dev(dev));

	if (READ_ONCE(port->adapter->num_xdp_queues))
		return sysfs_emit(buf, "\n");

	return sysfs_emit(buf, "%s\n", ixb_why_no_target(port));
}

static ssize_t dma_mode_show(struct device *dev, struct device_attribute *attr,
			     char *buf)
{
	const struct ixb_port *port = ixb_port(to_net_dev(dev));

	return sysfs_emit(buf, "%s\n",
			  port->covered ? bulk_dev_mode_name(&port->bdev) : "");
}

static DEVICE_ATTR_RO(why_stock);
static DEVICE_ATTR_RO(why_no_target);
static DEVICE_ATTR_RO(dma_mode);

static struct attribute *ixb_attrs[] = {
	&dev_attr_why_stock.attr,
	&dev_attr_why_no_target.attr,
	&dev_attr_dma_mode.attr,
	NULL
};

const struct attribute_group ixb_sysfs_group = {
	.name	= "bulk",
	.attrs	= ixb_attrs,
};
