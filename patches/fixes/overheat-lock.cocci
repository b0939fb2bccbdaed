// SPDX-License-Identifier: GPL-2.0
// Fault: an E610 that overheats is taken down without RTNL.
//
// seam: ixgbe_main.c 1 rtnl_lock() if ixgbe_aci_opc_temp_tca_event

@@
expression adapter;
@@
 ixgbe_handle_fw_event(...) {
	<...
+	rtnl_lock();
	ixgbe_down(adapter);
+	rtnl_unlock();
	...>
 }
