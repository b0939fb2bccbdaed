// SPDX-License-Identifier: GPL-2.0
/* Keeps the stock driver from using the state of a VF that does not exist */
#include "port/control.h"

/* Readers check the number of VFs, and then use their state. They hold RTNL,
 * the watchdog's lock or the VFs' own. Once this returns, none is left.
 */
void ixb_vfs_withdraw(struct ixgbe_adapter *adapter)
{
	u32 vfs;

	rtnl_lock();
	spin_lock_irq(&adapter->vfs_lock);
	vfs = adapter->num_vfs;
	adapter->num_vfs = 0;
	spin_unlock_irq(&adapter->vfs_lock);
	ixb_watchdog_wait(adapter);
	rtnl_unlock();

	/* The stock driver will find no VF whose reference it could drop. */
	while (vfs--)
		pci_dev_put(adapter->vfinfo[vfs].vfdev);
}

/* Malicious driver detection names a pool, which may be the PF's own. */
void ixb_vf_require_reset(struct ixgbe_adapter *adapter, u32 pool)
{
	unsigned long flags;

	spin_lock_irqsave(&adapter->vfs_lock, flags);
	if (pool < adapter->num_vfs)
		adapter->vfinfo[pool].clear_to_send = false;
	spin_unlock_irqrestore(&adapter->vfs_lock, flags);
}
