#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run the driver's self-test: registers, EEPROM, interrupts, loopback and link.
# shellcheck source=selftests/upstream/guest/lib.sh
. "${0%/*}/lib.sh"

fresh_ports
quiet_ports
check online ethtool -t "$NETIF" online
check offline ethtool -t "$NETIF" offline
finish
