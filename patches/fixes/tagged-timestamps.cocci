// SPDX-License-Identifier: GPL-2.0
// Fault: an X550 that is to timestamp all frames leaves out those with a VLAN
// tag. Each priority has a bit of its own in TSYNCRXCTL (8.2.2.21.3).
//
// seam: ixgbe_ptp.c 1 GENMASK(31, 24)

@@
@@
 IXGBE_TSYNCRXCTL_TSIP_UT_EN
+| GENMASK(31, 24)
