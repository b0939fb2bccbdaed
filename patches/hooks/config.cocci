// SPDX-License-Identifier: GPL-2.0
// Attaching, and each setting that can conflict with a program or a socket.
//
// seam: ixgbe_main.c 1 ixb_bpf(
// seam: ixgbe_main.c 1 ixb_check_mtu(
// seam: ixgbe_main.c 3 ixb_covers(
// seam: ixgbe_main.c 1 ixb_check_tc(
// seam: ixgbe_main.c 1 ixb_fix_features(
// seam: ixgbe_fcoe.c 1 ixb_check_fcoe(

@@
identifier dev, bpf, adapter;
expression find;
@@
 ixgbe_xdp(struct net_device *dev, struct netdev_bpf *bpf) {
	struct ixgbe_adapter *adapter = find;
+	if (ixb_covers(adapter))
+		return ixb_bpf(adapter, bpf);
	...
 }

@ exists @
identifier dev, mtu;
expression adapter;
statement S;
@@
 ixgbe_change_mtu(struct net_device *dev, int mtu) {
	...
+	if (ixb_check_mtu(adapter, mtu))
+		return -EINVAL;
	if (
-	    ixgbe_enabled_xdp_adapter(adapter)
+	    !ixb_covers(adapter) && ixgbe_enabled_xdp_adapter(adapter)
	   ) S
	... when any
 }

// The stock driver refuses too, but only after it has restarted the port.
@ exists @
identifier dev, tc;
expression adapter;
@@
 ixgbe_setup_tc(struct net_device *dev, u8 tc) {
	... when any
+	if (ixb_check_tc(adapter, tc))
+		return -EINVAL;
	if (netif_running(dev))
		ixgbe_close(dev);
	else
		ixgbe_reset(adapter);
	... when any
 }

@@
identifier adapter, features;
expression find;
@@
 ixgbe_fix_features(...) {
	struct ixgbe_adapter *adapter = find;
	...
-	return features;
+	return ixb_fix_features(adapter, features);
 }

@ exists @
identifier adapter;
expression find;
@@
 ixgbe_fcoe_enable(...) {
	struct ixgbe_adapter *adapter = find;
	... when any
	atomic_inc(...);
+	if (ixb_check_fcoe(adapter))
+		return -EINVAL;
	... when any
 }
