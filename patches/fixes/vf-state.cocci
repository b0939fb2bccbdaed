// SPDX-License-Identifier: GPL-2.0
// Fault: removing the VFs frees their state while the watchdog, "ethtool -S" or
// "ip link" may be using it. Malicious driver detection can write to it then
// too, or past its end.
//
// seam: ixgbe_sriov.c 2 ixb_vfs_withdraw(
// seam: ixgbe_main.c 1 ixb_vfs_withdraw(
// seam: ixgbe_sriov.c 1 ixb_vf_require_reset( if ixgbe_check_mdd_event

@@
identifier remover = { ixgbe_pci_sriov_enable, ixgbe_pci_sriov_disable };
expression adapter, err;
@@
 remover(...) {
	<...
+	ixb_vfs_withdraw(adapter);
	err = ixgbe_disable_sriov(adapter);
	...>
 }

@@
expression adapter;
@@
 ixgbe_remove(...) {
	<...
+	ixb_vfs_withdraw(adapter);
	ixgbe_disable_sriov(adapter);
	...>
 }

@@
expression adapter, pool;
@@
 ixgbe_check_mdd_event(...) {
	<...
-	adapter->vfinfo[pool].clear_to_send = 0;
+	ixb_vf_require_reset(adapter, pool);
	...>
 }
