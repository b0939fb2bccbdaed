#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run the kernel's xdp_features between the ports. Its own wrapper only knows
# veth, and its exit status does not say whether a feature was found.
# shellcheck source=selftests/upstream/guest/lib.sh
. "${0%/*}/lib.sh"

CONTROL=2001:db8:1::

# The two ends talk over a link of their own, which no reset of a port breaks.
control_link() {
	ip -batch - <<-END
		link add control type veth peer name control netns $REMOTE_ARGS
		address add ${CONTROL}1/64 dev control nodad
		link set control up
	END
	in_peer ip address add ${CONTROL}2/64 dev control nodad
	in_peer ip link set control up
	wait_for ping -q -c 1 -W 1 ${CONTROL}2 >/dev/null
}

listening() {
	ss -Htlp | grep -q xdp_features
}

works_and_is_advertised() {
	local run=(/rig/kernel/bin/xdp_features -f "$1" -D "$LOCAL_V6" -T "$REMOTE_V6")
	local verdict

	"${run[@]}" "$NETIF" &
	wait_for listening &&
		verdict=$(in_peer timeout 60 "${run[@]}" -t -C ${CONTROL}1 "$PEER")
	kill -KILL $! 2>/dev/null
	wait 2>/dev/null
	echo "$verdict"
	[[ $verdict == *DETECTED*ADVERTISED* && $verdict != *NOT* ]]
}

for feature in PASS DROP ABORTED TX REDIRECT NDO_XMIT; do
	fresh_ports
	remote_peer
	control_link
	# The program that echoes frames does not compute checksums.
	ethtool -K "$NETIF" tx-checksumming off >/dev/null
	in_peer ethtool -K "$PEER" tx-checksumming off >/dev/null
	check "XDP_$feature" works_and_is_advertised "XDP_$feature"
	ip link delete control
done
finish
