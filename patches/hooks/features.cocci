// SPDX-License-Identifier: GPL-2.0
// ntuple, rx-all and the pause settings change on a running port.
//
// seam: ixgbe_main.c 1 ixb_set_features(
// seam: ixgbe_main.c 1 ixb_configure(
// seam: ixgbe_main.c 1 ixb_stores_bad_frames(
// seam: ixgbe_main.c 1 ixgbe_update_rx_drop(
// seam: ixgbe_main.c 1 IXGBE_FLAG2_FDIR_REQUIRES_REINIT) && rtnl_trylock
// seam: ixgbe_main.c 1 ixb_take_pause_request(
// seam: ixgbe_ethtool.c 1 ixb_set_pause(

@@
statement S1, S2;
@@
 ixgbe_set_features(...) {
	<...
	if (need_reset
+	    && !ixb_set_features(adapter, changed)
	   ) S1 else S2
	...>
 }

@@
expression adapter;
@@
+ixb_configure(adapter);
 ixgbe_configure_pb(adapter);

// The feature is set before the buffers have grown.
@@
statement S;
@@
 ixgbe_set_rx_mode(...) {
	<...
	if (
+	    ixb_stores_bad_frames(adapter) &&
	    features & NETIF_F_RXALL
	   ) S
	...>
 }

// The table that has overflowed with ATR's flows may get rules meanwhile.
@@
expression adapter;
@@
+if ((adapter->flags2 & IXGBE_FLAG2_FDIR_REQUIRES_REINIT) && rtnl_trylock()) {
 ixgbe_fdir_reinit_subtask(adapter);
+rtnl_unlock();
+}

@@
expression hw, settings;
statement S1, S2;
@@
 hw->fc = settings;
+if (!ixb_set_pause(adapter)) {
 if (netif_running(...)) S1 else S2
+}

@@
@@
 ixgbe_configure_pb(...) { ... }
+
+void ixgbe_update_rx_drop(struct ixgbe_adapter *adapter)
+{
+	ixgbe_set_rx_drop_en(adapter);
+}

@@
identifier adapter;
@@
 ixgbe_watchdog_update_link(struct ixgbe_adapter *adapter) {
	<...
	if (
+	    !ixb_take_pause_request(adapter) &&
	    !(adapter->flags & IXGBE_FLAG_NEED_LINK_UPDATE)
	   )
		return;
	...>
 }
