// SPDX-License-Identifier: GPL-2.0
// Counters that never fall.
//
// seam: ixgbe_main.c 1 ixb_get_stats64
// seam: ixgbe_main.c -3 ixgbe_reset_txr_stats(
// seam: ixgbe_main.c -2 ixgbe_reset_rxr_stats(

@@
identifier ops;
@@
 struct net_device_ops ops = {
	.ndo_get_stats64 =
-		ixgbe_get_stats64
+		ixb_get_stats64
	,
 };

// The stock data path clears a queue's counters when a socket binds to it.
@@
expression ring;
@@
-if (ring)
-	ixgbe_reset_txr_stats(ring);

@@
identifier reset = { ixgbe_reset_rxr_stats, ixgbe_reset_txr_stats };
@@
-reset(...);

@@
identifier reset = { ixgbe_reset_rxr_stats, ixgbe_reset_txr_stats };
@@
-reset(...) { ... }
