// SPDX-License-Identifier: GPL-2.0
// Fault: a port stays marked as having pools when there was no memory for its
// VFs. And when its VFs go, the pools that macvlans once had stay reserved.
//
// seam: ixgbe_sriov.c 1 adapter->flags &= ~IXGBE_FLAG_SRIOV_ENABLED
// seam: ixgbe_sriov.c 1 !pci_vfs_assigned(
// seam: ixgbe_sriov.c 1 [RING_F_VMDQ].limit = 1

@@
expression adapter;
@@
 ixgbe_disable_sriov(...) {
	<...
	adapter->flags &= ~IXGBE_FLAG_VMDQ_ENABLED;
+	adapter->ring_feature[RING_F_VMDQ].limit = 1;
	...>
 }

@@
identifier adapter;
@@
 __ixgbe_enable_sriov(struct ixgbe_adapter *adapter, ...) {
	<...
	if (!adapter->vfinfo)
+	{
+		if (adapter->num_rx_pools <= 1) {
+			adapter->flags &= ~IXGBE_FLAG_VMDQ_ENABLED;
+			adapter->flags &= ~IXGBE_FLAG_SRIOV_ENABLED;
+		}
		return -ENOMEM;
+	}
	...>
 }

// A probe has already made the VFs, and without the mark nothing removes them.
@@
identifier adapter;
@@
 ixgbe_enable_sriov(struct ixgbe_adapter *adapter, ...) {
	<...
+	if (!pci_vfs_assigned(adapter->pdev))
+		pci_disable_sriov(adapter->pdev);
	ixgbe_disable_sriov(adapter);
	...>
 }
