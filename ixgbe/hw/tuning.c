// SPDX-License-Identifier: GPL-2.0
/* Settings of the card that only real hardware can judge, and their files. */
#include <linux/bitfield.h>
#include <linux/debugfs.h>
#include <linux/rtnetlink.h>

#include "hw/port.h"

#define IXB_TXDCTL_PTHRESH	GENMASK(6, 0)
#define IXB_TXDCTL_HTHRESH	GENMASK(14, 8)

/* A queue holds 40 descriptors. 7.2.3.4.1 advises a PTHRESH of 36, but the
 * stock driver says that 32 avoids a hang. It also advises an HTHRESH of 4, but
 * does not say that a frame's last descriptors are fetched if no more follow.
 */
static const struct {
	const char *name;
	u16 min, max, preset;
} ixb_tunables[IXB_TUNABLES] = {
	[IXB_PTHRESH]	= { "pthresh", 0, 40, 32 },
	[IXB_HTHRESH]	= { "hthresh", 1, 40, 1 },
	[IXB_DTXMXSZRQ]	= { "dtxmxszrq", 0x10, 0xfff, 0xfff },
	[IXB_RDMTS]	= { "rdmts", 0, 7, 0 },
};

void ixb_tuning_init(struct ixb_port *port)
{
	int i;

	for (i = 0; i < IXB_TUNABLES; i++) {
		port->tuning[i].port = port;
		port->tuning[i].wanted = ixb_tunables[i].preset;
	}
}

/* A ring that is replaced while the port runs gets what the others have. */
static u32 ixb_tuned(const struct ixgbe_ring *ring, enum ixb_tunable which)
{
	return ring->q_vector->adapter->bulk->tuning[which].used;
}

u32 ixb_tune_tx(const struct ixgbe_ring *ring, u32 txdctl)
{
	return (txdctl & ~(IXB_TXDCTL_PTHRESH | IXB_TXDCTL_HTHRESH)) |
	       FIELD_PREP(IXB_TXDCTL_PTHRESH, ixb_tuned(ring, IXB_PTHRESH)) |
	       FIELD_PREP(IXB_TXDCTL_HTHRESH, ixb_tuned(ring, IXB_HTHRESH));
}

/* The stock driver has just written SRRCTL, with an RDMTS of 0. */
void ixb_tune_rx(struct ixgbe_ring *ring)
{
	u32 rdmts = ixb_tuned(ring, IXB_RDMTS);

	if (rdmts)
		ixb_rx_edit_srrctl(ring, 0, rdmts << IXGBE_SRRCTL_RDMTS_SHIFT);
}

/* The port is coming up, and has no ring yet. DTXMXSZRQ is written with the
 * arbiter off, before Tx is enabled (4.6.8). It stays as it is with pools or
 * traffic classes, which have rules of their own (4.6.11.3). Only MTQC tells of
 * the classes that the stock driver turns on for 64 Tx queues or more.
 */
void ixb_tune_port(struct ixgbe_adapter *adapter)
{
	struct ixb_port *port = adapter->bulk;
	struct ixgbe_hw *hw = &adapter->hw;
	u32 rttdcs;
	int i;

	for (i = 0; i < IXB_TUNABLES; i++)
		port->tuning[i].used = port->tuning[i].wanted;

	if (!ixb_enabled(adapter) || !ixb_has_datasheet(port) ||
	    (adapter->flags & IXB_DIVIDED) ||
	    (IXGBE_READ_REG(hw, IXGBE_MTQC) & IXGBE_MTQC_RT_ENA))
		return;

	rttdcs = IXGBE_READ_REG(hw, IXGBE_RTTDCS);
	IXGBE_WRITE_REG(hw, IXGBE_RTTDCS, rttdcs | IXGBE_RTTDCS_ARBDIS);
	IXGBE_WRITE_REG(hw, IXGBE_DTXMXSZRQ, port->tuning[IXB_DTXMXSZRQ].used);
	IXGBE_WRITE_REG(hw, IXGBE_RTTDCS, rttdcs);
}

static ssize_t ixb_tuning_read(struct file *file, char __user *buf,
			       size_t count, loff_t *pos)
{
	const struct ixb_tuning *tuning = file->private_data;
	char text[8];
	int len;

	len = scnprintf(text, sizeof(text), "%u\n", READ_ONCE(tuning->wanted));
	return simple_read_from_buffer(buf, count, pos, text, len);
}

static ssize_t ixb_tuning_write(struct file *file, const char __user *buf,
				size_t count, loff_t *pos)
{
	struct ixb_tuning *tuning = file->private_data;
	int i = tuning - tuning->port->tuning;
	u16 value;

	if (kstrtou16_from_user(buf, count, 10, &value) ||
	    value < ixb_tunables[i].min || value > ixb_tunables[i].max) {
		netdev_err(tuning->port->adapter->netdev,
			   "%s must be a decimal number from %u to %u\n",
			   ixb_tunables[i].name, ixb_tunables[i].min,
			   ixb_tunables[i].max);
		return -EINVAL;
	}

	rtnl_lock();
	WRITE_ONCE(tuning->wanted, value);
	rtnl_unlock();
	return count;
}

static const struct file_operations ixb_tuning_fops = {
	.owner	= THIS_MODULE,
	.open	= simple_open,
	.read	= ixb_tuning_read,
	.write	= ixb_tuning_write,
};

void ixb_tuning_add_files(struct ixb_port *port, struct dentry *folder)
{
	int i;

	for (i = 0; i < IXB_TUNABLES; i++)
		debugfs_create_file(ixb_tunables[i].name, 0600, folder,
				    &port->tuning[i], &ixb_tuning_fops);
}
