// SPDX-License-Identifier: GPL-2.0
// The XDP Tx rings, the watchdog, and the choice of the stack's Tx queue.
//
// seam: ixgbe_main.c 1 ixb_tx_setup(
// seam: ixgbe_main.c 1 ixb_tx_free(
// seam: ixgbe_main.c 1 ixb_tx_configure(
// seam: ixgbe_main.c 1 ixb_tx_purge(
// seam: ixgbe_main.c 1 ixb_tx_poll(
// seam: ixgbe_main.c 1 ixb_tx_watchdog(
// seam: ixgbe_main.c 1 ixb_follow_irqs(
// seam: ixgbe_main.c 1 ixb_xdp_xmit
// seam: ixgbe_main.c 1 compat_read_tc_txq( if netdev_tc_txq

@@
identifier ring;
@@
 ixgbe_setup_tx_resources(struct ixgbe_ring *ring) {
	<...
-	return 0;
+	return ixb_tx_setup(ring);
	...>
 }

@@
identifier ring;
@@
 ixgbe_free_tx_resources(struct ixgbe_ring *ring) {
	ixgbe_clean_tx_ring(ring);
+	ixb_tx_free(ring);
	...
 }

@ exists @
identifier adapter, ring;
@@
 ixgbe_configure_tx_ring(struct ixgbe_adapter *adapter,
			 struct ixgbe_ring *ring) {
	... when any
+	if (!ring->bulk_tx)
	memset(ring->tx_buffer_info, ...);
+	txdctl = ixb_tx_configure(ring, txdctl);
	... when any
 }

@ exists @
identifier ring;
statement S;
@@
 ixgbe_clean_tx_ring(struct ixgbe_ring *ring) {
	...
+	if (ring->bulk_tx)
+		return ixb_tx_purge(ring);
	if (ring->xsk_pool) S
	... when any
 }

@@
expression vector, ring, budget;
@@
+ring->bulk_tx ? ixb_tx_poll(ring, budget) :
 ring->xsk_pool ? ixgbe_clean_xdp_tx_irq(vector, ring, budget) :
		  ixgbe_clean_tx_irq(vector, ring, budget)

@@
expression state;
statement S;
@@
 ixgbe_service_task(...) {
	<...
+	ixb_tx_watchdog(adapter);
+	ixb_follow_irqs(adapter);
	if (test_bit(__IXGBE_PTP_RUNNING, state)) S
	...>
 }

@@
identifier ops;
@@
 struct net_device_ops ops = {
	.ndo_xdp_xmit =
-		ixgbe_xdp_xmit
+		ixb_xdp_xmit
	,
 };

// Older releases of the same series lack the member.
@@
expression to, from;
@@
-to.combined = READ_ONCE(from.combined);
+compat_read_tc_txq(to, from);
