// SPDX-License-Identifier: GPL-2.0
// The watchdog leaves the vectors of unused channels alone.
//
// seam: ixgbe_main.c 1 ixb_irq_is_spare(

@@
identifier adapter;
expression vector;
statement S;
@@
 ixgbe_check_hang_subtask(struct ixgbe_adapter *adapter) {
	<...
+	if (ixb_irq_is_spare(vector))
+		continue;
	if (vector->rx.ring || vector->tx.ring) S
	...>
 }
