// SPDX-License-Identifier: GPL-2.0
// MAC loopback as a netdev feature.
//
// seam: ixgbe_main.c 1 NETIF_F_LOOPBACK
// seam: ixgbe_main.c 1 ixb_loopback_start(
// seam: ixgbe_main.c 1 ixb_loopback_stop(
// seam: ixgbe_main.c 3 ixb_loopback_is_on(
// seam: ixgbe_main.c 1 ixb_loopback_speed(
// seam: ixgbe_main.c 1 (adapter->link_up) if ixgbe_process_link_status_event

// A change resets the port.
@@
expression changed;
@@
 ixgbe_set_features(...) {
	<...
	if (changed &
-	    NETIF_F_RXALL
+	    (NETIF_F_RXALL | NETIF_F_LOOPBACK)
	   )
		need_reset = true;
	...>
 }

@ exists @
expression adapter;
@@
 ixgbe_up_complete(...) {
	... when any
+	ixb_loopback_start(adapter);
	ixgbe_irq_enable(adapter, ...);
	... when any
 }

@ exists @
expression adapter;
@@
 ixgbe_down(...) {
	... when any
+	ixb_loopback_stop(adapter);
	ixgbe_clean_all_tx_rings(adapter);
	... when any
 }

// Some adapters' link check asks the PHY or the SFP cage, and not the MAC.
@ exists @
identifier adapter;
expression hw;
statement S1, S2;
@@
 ixgbe_watchdog_update_link(struct ixgbe_adapter *adapter) {
	... when any
+	if (ixb_loopback_is_on(adapter)) {
+		link_speed = ixb_loopback_speed(adapter);
+		link_up = true;
+	} else
	if (hw->mac.ops.check_link) S1 else S2
	... when any
 }

// The E610's firmware reports on the PHY too, by an event.
@@
statement S1, S2;
@@
 ixgbe_process_link_status_event(...) {
	<...
	if (
-	    link_up
+	    adapter->link_up
	   ) S1 else S2
	...>
 }

// Setting a module up would undo the forced link.
@@
expression adapter;
@@
+if (!ixb_loopback_is_on(adapter))
 ixgbe_sfp_detection_subtask(adapter);

@@
expression adapter;
@@
+if (!ixb_loopback_is_on(adapter))
 ixgbe_sfp_link_config_subtask(adapter);
