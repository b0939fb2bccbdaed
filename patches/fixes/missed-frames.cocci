// SPDX-License-Identifier: GPL-2.0
// Fault: frames that the card drops for a full ring are in no counter of the
// link. "ethtool -S" has them as rx_no_dma_resources, so its rx_missed_errors
// stays the packet buffer's alone.
//
// seam: ixgbe_main.c 1 ixb_losses_map_queues(
// seam: ixgbe_main.c 1 ixb_losses_read_drops(
// seam: ixgbe_main.c 1 ixb_losses_count_xoff(
// seam: ixgbe_ethtool.c 1 temp.rx_missed_errors =

@@
expression adapter;
@@
+ixb_losses_map_queues(adapter);
 ixgbe_configure_rx(adapter);

@@
expression hw, set;
@@
-IXGBE_READ_REG(hw, IXGBE_QPRDC(set))
+ixb_losses_read_drops(adapter, set)

@@
expression netdev, totals;
@@
 totals = dev_get_stats(netdev, &temp);
+temp.rx_missed_errors = netdev->stats.rx_missed_errors;

@@
expression hwstats, frames;
@@
 hwstats->lxofftxc += frames;
+ixb_losses_count_xoff(adapter, frames);
