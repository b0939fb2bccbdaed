// SPDX-License-Identifier: GPL-2.0
// A port's life: probe, rings made and unmade, open, up and down.
//
// seam: ixgbe_main.c 1 ixb_probe(
// seam: ixgbe_main.c 1 ixb_debugfs_init(
// seam: ixgbe_main.c 1 ixb_tune_port(
// seam: ixgbe_main.c 1 ixb_up(
// seam: ixgbe_main.c 1 ixb_down(
// seam: ixgbe_lib.c 1 ixb_count_xdp_rings(
// seam: ixgbe_lib.c 1 ixb_rings_created(
// seam: ixgbe_lib.c 1 ixb_rings_going(

@@
expression err, adapter, info;
@@
 err =
	ixgbe_sw_init(adapter, info)
+	?: ixb_probe(adapter)
 ;

@@
expression adapter;
@@
 ixgbe_dbg_adapter_init(adapter);
+ixb_debugfs_init(adapter);

@@
expression adapter;
@@
 ixgbe_setup_mtqc(adapter);
+ixb_tune_port(adapter);

@@
expression adapter;
@@
+ixb_up(adapter);
 ixgbe_napi_enable_all(adapter);

@ exists @
identifier adapter;
@@
 ixgbe_down(struct ixgbe_adapter *adapter) {
	... when any
+	ixb_down(adapter);
	netif_tx_stop_all_queues(...);
	... when any
 }

@@
identifier adapter;
expression possible;
@@
 ixgbe_xdp_queues(struct ixgbe_adapter *adapter) {
	<...
-	adapter->xdp_prog ? possible : 0
+	ixb_count_xdp_rings(adapter, possible)
	...>
 }

@@
expression adapter;
@@
 ixgbe_cache_ring_register(adapter);
+ixb_rings_created(adapter);

@@
identifier adapter;
@@
 ixgbe_clear_interrupt_scheme(struct ixgbe_adapter *adapter) {
+	ixb_rings_going(adapter);
	...
 }
