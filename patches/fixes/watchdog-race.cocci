// SPDX-License-Identifier: GPL-2.0
// Fault: going down does not wait for the watchdog. That can then report the
// link and wake the Tx queues of a port whose rings have been freed. Removing
// the VFs does not wait either, and frees what the watchdog reads of them.
//
// seam: ixgbe_sriov.c 1 ixb_watchdog_wait(
// seam: ixgbe_main.c 2 ixb_watchdog_begin( unless ixgbe_handle_link_status_event
// seam: ixgbe_main.c 3 ixb_watchdog_begin( if ixgbe_handle_link_status_event

@@
identifier task = { ixgbe_watchdog_subtask, ixgbe_check_hang_subtask,
		    ixgbe_handle_link_status_event };
expression adapter;
@@
+if (ixb_watchdog_begin(adapter)) {
 task(adapter, ...);
+ixb_watchdog_end(adapter);
+}

@@
identifier adapter;
@@
 ixgbe_disable_sriov(struct ixgbe_adapter *adapter) {
	<...
	spin_unlock_irqrestore(&adapter->vfs_lock, ...);
+	if (num_vfs)
+		ixb_watchdog_wait(adapter);
	...>
 }
