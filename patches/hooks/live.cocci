// SPDX-License-Identifier: GPL-2.0
// Changes that keep the link.
//
// seam: ixgbe_ethtool.c 1 ixb_set_rings(
// seam: ixgbe_ethtool.c 1 ixb_set_wthresh(
// seam: ixgbe_ethtool.c 1 ixb_set_channels(
// seam: ixgbe_main.c 1 ixb_set_mtu(
// seam: ixgbe_main.c 1 ixb_tx_queues(
// seam: ixgbe_main.c 2 ixb_rx_set_drop(
// seam: ixgbe_main.c 1 ixb_rx_await_enable(
// seam: ixgbe_main.c 1 if (tx_ring->netdev)
// seam: ixgbe_main.c 1 adapter->num_vfs && if enable_mdd

@ exists @
expression adapter;
statement S;
@@
 ixgbe_set_ringparam(...) {
	... when any
+	if (ixb_is_live(adapter))
+		return ixb_set_rings(adapter, new_rx_count, new_tx_count);
	while (test_and_set_bit(__IXGBE_RESETTING, &adapter->state)) S
	... when any
 }

@ exists @
@@
 ixgbe_set_coalesce(...) {
	... when any
+	if (need_reset && ixb_is_live(adapter))
+		ixb_set_wthresh(adapter);
+	else
	if (need_reset)
		ixgbe_do_reset(...);
	... when any
 }

@ exists @
expression dev, adapter;
@@
 ixgbe_set_channels(...) {
	... when any
+	if (ixb_covers(adapter))
+		return ixb_set_channels(adapter);
	return ixgbe_setup_tc(dev, adapter->hw_tcs);
 }

@ exists @
identifier dev, mtu;
@@
 ixgbe_change_mtu(struct net_device *dev, int mtu) {
	... when any
	netdev_dbg(...);
+	if (ixb_is_live(adapter))
+		return ixb_set_mtu(adapter, mtu);
	... when any
 }

@@
identifier adapter;
@@
 ixgbe_setup_mtqc(struct ixgbe_adapter *adapter) {
	<...
-	adapter->num_tx_queues + adapter->num_xdp_queues
+	ixb_tx_queues(adapter)
	...>
 }

@@
expression adapter, ring;
@@
(
-ixgbe_enable_rx_drop(adapter, ring)
+ixb_rx_set_drop(adapter, ring, true)
|
-ixgbe_disable_rx_drop(adapter, ring)
+ixb_rx_set_drop(adapter, ring, false)
)

@@
identifier set = { ixgbe_enable_rx_drop, ixgbe_disable_rx_drop };
@@
-set(...) { ... }

// Malicious driver detection guards against VFs. It would stop a queue whose
// SRRCTL a live change writes; a port with VFs has no live changes.
@@
expression hw;
statement S;
@@
 ixgbe_set_rx_drop_en(...) {
	<...
	if (
+	    adapter->num_vfs &&
	    hw->mac.ops.enable_mdd
	   ) S
	...>
 }

@@
identifier adapter, ring;
@@
 ixgbe_rx_desc_queue_enable(struct ixgbe_adapter *adapter,
			    struct ixgbe_ring *ring) {
	<...
	if (
+	    ixb_rx_await_enable(ring) ||
	    ixgbe_removed(...)
	   )
		return;
	...>
 }

// A spare ring has no queue of the stack's.
@@
identifier ring;
@@
 ixgbe_clean_tx_ring(struct ixgbe_ring *ring) {
	<...
+	if (ring->netdev)
	netdev_tx_reset_queue(...);
	...>
 }
