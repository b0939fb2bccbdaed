#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run the kernel's AF_XDP tests from one port to the other, in mode drv or zc.
# shellcheck source=selftests/upstream/guest/lib.sh
. "${0%/*}/lib.sh"

fresh_ports
# The tests bind queue 0, and those of unaligned chunks need huge pages.
ethtool -L "$NETIF" combined 1
ethtool -L "$PEER" combined 1
echo 64 >/proc/sys/vm/nr_hugepages
quiet_ports

# A result's name should not vary with its outcome.
set -o pipefail
stdbuf -oL /rig/kernel/bin/xskxceiver -i "$NETIF" -i "$PEER" -m "$1" 2>&1 |
	sed -uE '
	s/^(ok [0-9]+) # SKIP SKIP: \w+ (.*)/\1 \2 # SKIP/
	s/^((not )?ok [0-9]+) (PASS|FAIL): \w+ (\S+).*/\1 \4/'
