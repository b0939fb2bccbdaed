#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run the kernel's xdp_features between the ports. Its own wrapper only knows
# veth, and its exit status does not say whether a feature was found.
# shellcheck source=selftests/upstream/guest/lib.sh
. "${0%/*}/lib.sh"

listening() {
	ss -Htlp | grep -q xdp_features
}

works_and_is_advertised() {
	local run=(/rig/kernel/bin/xdp_features -f "$1" -D "$LOCAL_V6" -T "$REMOTE_V6")
	local verdict

	"${run[@]}" "$NETIF" &
	wait_for listening &&
		verdict=$(in_peer timeout 60 "${run[@]}" -t -C "$LOCAL_V6" "$PEER")
	kill -KILL $! 2>/dev/null
	wait
	echo "$verdict"
	[[ $verdict == *DETECTED*ADVERTISED* && $verdict != *NOT* ]]
}

for feature in PASS DROP ABORTED TX REDIRECT NDO_XMIT; do
	fresh_ports
	remote_peer
	# The program that echoes frames does not compute checksums.
	ethtool -K "$NETIF" tx-checksumming off >/dev/null
	in_peer ethtool -K "$PEER" tx-checksumming off >/dev/null
	check "XDP_$feature" works_and_is_advertised "XDP_$feature"
done
finish
