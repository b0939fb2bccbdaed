#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run one program of the kernel's selftests/drivers/net on the two ports.
# shellcheck source=selftests/upstream/guest/lib.sh
. "${0%/*}/lib.sh"

fresh_ports
# The test of the hash hint wants UDP ports to count.
ethtool -N "$NETIF" rx-flow-hash udp4 sdfn
ethtool -N "$NETIF" rx-flow-hash udp6 sdfn
# reconfig_tx_stall holds back queue 1's interrupt, which works only while that
# queue receives. With a random RSS key the peer's ICMP errors may land on any.
# This key hashes every frame from 2001::/16 to the table's entry 1.
if [ "$1" = ring_reconfig.py ]; then
	ethtool -X "$NETIF" hkey "00:00:00:00:40$(printf ':00%.0s' {1..35})" ||
		bail_out "cannot set the RSS key"
fi
remote_peer
cd /rig/kernel/tools/testing/selftests/drivers/net || bail_out "no tests"
exec python3 "./$1"
