// SPDX-License-Identifier: GPL-2.0
// Where the stock structures point at ours.
//
// seam: ixgbe.h 1 struct ixb_port *bulk;
// seam: ixgbe.h 1 struct ixb_rxq *bulk_rx;

@@
@@
 struct ixgbe_adapter {
	...
	struct pci_dev *pdev;
+	struct ixb_port *bulk;
	...
 };

@@
@@
 struct ixgbe_ring {
	...
	struct ixgbe_q_vector *q_vector;
+	struct ixb_rxq *bulk_rx;
+	struct ixb_txq *bulk_tx;
+	struct ixb_skbq *bulk_skb;
+	bool bulk_rx_on;
+	bool bulk_pools;
	...
 };
