// SPDX-License-Identifier: GPL-2.0
// Fault: when VFs or macvlan offload go, RSS spreads frames over a queue for
// each CPU, although the port may have fewer channels. Those frames are lost.
//
// seam: ixgbe_main.c 1 min_not_zero(rss,
// seam: ixgbe_sriov.c 1 min_not_zero(rss,

@@
identifier f = { ixgbe_disable_sriov, ixgbe_reset_l2fw_offload };
expression adapter;
@@
 f(...) {
	<...
+	rss = min_not_zero(rss, (int)adapter->ring_feature[RING_F_FDIR].limit);
	adapter->ring_feature[RING_F_RSS].limit = rss;
	...>
 }
