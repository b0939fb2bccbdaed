#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run one program of the kernel's selftests/drivers/net on the two ports.
# shellcheck source=selftests/upstream/guest/lib.sh
. "${0%/*}/lib.sh"

fresh_ports
# The test of the hash hint wants UDP ports to count.
ethtool -N "$NETIF" rx-flow-hash udp4 sdfn
ethtool -N "$NETIF" rx-flow-hash udp6 sdfn
remote_peer
cd /rig/kernel/tools/testing/selftests/drivers/net || bail_out "no tests"
exec python3 "./$1"
