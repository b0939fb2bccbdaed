// SPDX-License-Identifier: GPL-2.0
// Fault: going down forgets the ntuple rules and the user's RSS table. Rules
// that are added while the port is down leak when it is removed.
//
// seam: ixgbe_main.c 1 ixgbe_fdir_filter_exit(
// seam: ixgbe_main.c 1 ixb_rules_free(
// seam: ixgbe_main.c 1 ixb_keeps_reta(

@@
expression adapter;
@@
+if (!ixb_covers(adapter))
 ixgbe_fdir_filter_exit(adapter);

@@
expression adapter;
@@
 ixgbe_remove(...) {
	<...
	ixgbe_clear_interrupt_scheme(adapter);
+	ixgbe_fdir_filter_exit(adapter);
+	ixb_rules_free(adapter);
	...>
 }

@@
identifier adapter;
@@
 ixgbe_setup_reta(struct ixgbe_adapter *adapter) {
	...
	ixgbe_store_key(adapter);
+	if (ixb_keeps_reta(adapter, rss_i))
+		return ixgbe_store_reta(adapter);
	...
 }
