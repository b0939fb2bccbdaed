// SPDX-License-Identifier: GPL-2.0
// Fault: going down does not wait for the watchdog. That can then report the
// link and wake the Tx queues of a port whose rings have been freed.
//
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
