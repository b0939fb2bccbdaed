// SPDX-License-Identifier: GPL-2.0
// XDP beside VFs.
//
// seam: ixgbe_lib.c 1 ixb_count_pool_xdp_rings(
// seam: ixgbe_sriov.c 1 ixb_check_vfs(
// seam: ixgbe_sriov.c 1 ixb_covers(

@@
identifier adapter;
@@
 ixgbe_set_sriov_queues(struct ixgbe_adapter *adapter) {
	<...
-	adapter->num_xdp_queues = 0;
+	adapter->num_xdp_queues = ixb_count_pool_xdp_rings(adapter);
	...>
 }

// No other setting may change between the check and the new number of VFs.
@@
expression err, adapter, count;
@@
 ixgbe_pci_sriov_enable(...) {
	<...
-	err = __ixgbe_enable_sriov(adapter, count);
+	rtnl_lock();
+	err = ixb_check_vfs(adapter, count) ?:
+	      __ixgbe_enable_sriov(adapter, count);
+	rtnl_unlock();
	...>
 }

@@
expression adapter;
statement S;
@@
 __ixgbe_enable_sriov(...) {
	<...
	if (
+	    !ixb_covers(adapter) &&
	    adapter->xdp_prog
	   ) S
	...>
 }
