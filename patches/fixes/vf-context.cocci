// SPDX-License-Identifier: GPL-2.0
// Fault: the card keeps its pools for 0.1 s after the VFs have gone, but the
// stack's frames name no context meanwhile, and can stop their queue. Each ring
// now knows what it was set up for. So the switch must not be turned on before
// the rings are set up, which turns it on anyway.
//
// seam: ixgbe_main.c 1 tx_ring->bulk_pools
// seam: ixgbe_sriov.c -1 IXGBE_PFDTXGSWC_VT_LBEN

@@
expression adapter, tx_flags;
@@
 if (
-    adapter->flags & IXGBE_FLAG_SRIOV_ENABLED
+    tx_ring->bulk_pools
    )
	tx_flags |= IXGBE_TX_FLAGS_CC;

@@
expression hw;
@@
 __ixgbe_enable_sriov(...) {
	<...
-	IXGBE_WRITE_REG(hw, IXGBE_PFDTXGSWC, IXGBE_PFDTXGSWC_VT_LBEN);
	...>
 }

@@
identifier hw;
expression find;
@@
 __ixgbe_enable_sriov(...) {
-	struct ixgbe_hw *hw = find;
	... when != hw
	    when any
 }
