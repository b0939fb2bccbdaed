// SPDX-License-Identifier: GPL-2.0
// Stock functions that we call; ixgbe/seams.h declares them.
//
// seam: ixgbe_main.c -1 static int ixgbe_xdp_xmit(
// seam: ixgbe_main.c -1 static void ixgbe_get_stats64(
// seam: ixgbe_main.c -1 static void ixgbe_set_rx_buffer_len(
// seam: ixgbe_main.c -1 static void ixgbe_pbthresh_setup(
// seam: ixgbe_main.c -1 static void ixgbe_fdir_filter_restore(
// seam: ixgbe_lib.c -1 static void ixgbe_add_ring(
// seam: ixgbe_main.c -1 static void ixgbe_clean_rx_ring(
// seam: ixgbe_ptp.c -1 static void ixgbe_ptp_convert_to_hwtstamp(

@@
identifier f = { ixgbe_xdp_xmit, ixgbe_get_stats64, ixgbe_clean_rx_ring,
		 ixgbe_set_rx_buffer_len, ixgbe_pbthresh_setup, ixgbe_add_ring,
		 ixgbe_fdir_filter_restore, ixgbe_ptp_convert_to_hwtstamp };
type T;
@@
-static
 T f(...) { ... }
