#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run xdp-bench, xdp-monitor and xdp-trafficgen. They give no verdicts, so the
# NIC model supplies their frames and checks those that they send.
# shellcheck source=selftests/upstream/guest/lib.sh
. "${0%/*}/lib.sh"

FRAMES=2000
LONG=300

has_program() {
	ip link show "$1" | grep -q prog/xdp
}

# bench PORT COMMAND...: xdp-bench counts the frames; PORT, unless "-", sends
# them on intact.
bench() {
	local out=$1 status=1
	shift

	fresh_ports
	quiet_ports
	into_sinks
	env --default-signal=INT xdp-bench "$@" >/tmp/bench.log 2>&1 &
	if wait_for has_program "$NETIF" && wait_for grep -q rx/s /tmp/bench.log &&
		nicctl 0 start count="$FRAMES" && nicctl 0 wait; then
		[ "$out" = - ] || wait_for counter_reached "$out" sink_good "$FRAMES"
		status=$?
		# It sums up whole intervals only.
		sleep 3
	fi
	kill -INT $!
	wait $! || status=1
	cat /tmp/bench.log
	grep -Eq "Packets received +: $FRAMES\b" /tmp/bench.log && return "$status"
}

# start_tool NAME ARGUMENTS...: until it has made its first report.
start_tool() {
	: >"/tmp/$1.log"
	env --default-signal=INT "$@" --stats --interval 1 >"/tmp/$1.log" 2>&1 &
	tools+=($!)
	wait_for grep -q /s "/tmp/$1.log"
}

# offer COUNT LENGTH
offer() {
	nicctl 0 start count="$1" len="$2" burst=100 interval_us=1000 &&
		nicctl 0 wait
}

# has_totals NAME REDIRECTED ERRORS: a summary leaves out a total that is 0.
has_totals() {
	cat "/tmp/$1.log"
	[ "$(awk -F: '/Packets redirected/ { redirected = $2 }
		/Packets transmitted/ { sent = $2 }
		/Errors recorded/ { errors = $2 }
		END { print redirected + 0, sent + 0, errors + 0 }' \
		"/tmp/$1.log")" = "$2 $FRAMES $3" ]
}

# totals COMMAND FAILED: of FRAMES that are sent and LONG that are too long for
# the egress, so many redirects fail. xdp-monitor also counts their exceptions.
totals() {
	local redirected=$((FRAMES + LONG - $2)) status=0 tools=()

	into_sinks
	start_tool xdp-monitor &&
		start_tool xdp-bench "$1" "$NETIF" "$PEER" &&
		wait_for has_carrier "$NETIF" && wait_for has_carrier "$PEER" &&
		offer "$FRAMES" 60 && offer "$LONG" 1514 &&
		wait_for counter_reached "$PEER" sink_good "$FRAMES" || status=1
	sleep 2
	kill -INT "${tools[@]}"
	wait "${tools[@]}"
	has_totals xdp-monitor "$redirected" $((2 * $2)) || status=1
	has_totals xdp-bench "$redirected" "$2" && return "$status"
}

# has_taken BULK CORE: the frames that have gone each way.
has_taken() {
	[ "$(ethtool -S "$NETIF" | sed -En 's/^ *rx_redirect_(bulk|core): //p' |
		xargs)" = "$*" ]
}

# The totals are the same on stock, in bulk and through the core.
totals_each_way() {
	local redirected=$((FRAMES + LONG - $2))

	fresh_ports
	ip link set "$PEER" mtu 1400
	quiet_ports
	totals "$@" || return
	[ "$DRIVER" = bulk ] || return 0

	has_taken "$redirected" 0 &&
		ethtool --set-priv-flags "$NETIF" xdp-redirect-bulk off &&
		totals "$@" && has_taken "$redirected" "$redirected"
}

trafficgen() {
	fresh_ports
	quiet_ports
	into_sinks
	# With a count it exits with 1 even when it has sent them all.
	timeout 60 xdp-trafficgen udp -n 256 "$NETIF"
	max_wait=5 wait_for counter_reached "$NETIF" tx_frames 256
}

check "xdp-bench drop" bench - drop "$NETIF"
check "xdp-bench pass" bench - pass "$NETIF"
check "xdp-bench tx" bench "$NETIF" tx "$NETIF"
check "xdp-bench redirect" bench "$PEER" redirect "$NETIF" "$PEER"
check "xdp-bench redirect-map" bench "$PEER" redirect-map "$NETIF" "$PEER"
check "xdp-bench redirect-multi" bench "$PEER" redirect-multi "$NETIF" "$PEER"
check "xdp-bench redirect-cpu" bench - redirect-cpu -c 1 "$NETIF"
check "totals of redirect-map" totals_each_way redirect-map "$LONG"
# A broadcast skips a port that does not take the frame.
check "totals of redirect-multi" totals_each_way redirect-multi 0
check "xdp-trafficgen udp" trafficgen
finish
