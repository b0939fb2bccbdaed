#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Measure packet rates and cycles on a real card, with and without page-pool.
# PEER sends and NETIF receives; the two must be cabled together. The script
# needs no other file of the project. See Documentation/performance.md.
set -euo pipefail
shopt -s nullglob inherit_errexit
export LC_ALL=C

NETIF=${NETIF-} PEER=${PEER-} DURATION=${DURATION:-10}
# No port has this address, so PEER discards in hardware what comes back.
NOBODY=02:00:00:00:00:01
PATIENCE=60
children=()
undo=()

die()
{
	printf 'error: %s\n' "$*" >&2
	exit 1
}

net()
{
	cat "/sys/class/net/$1/$2"
}

flags()
{
	ethtool --show-priv-flags "$1" | awk 'NR > 1 { print $1, $NF }' |
		tr -d :
}

has_program()
{
	[[ $(ip link show dev "$1") == *prog/xdp* ]]
}

check_port()
{
	local port=$1 link used

	[ -e "/sys/class/net/$port" ] || die "there is no interface $port"
	[[ $(ethtool -i "$port" 2>&1) == *"version: bulk-"* ]] ||
		die "$port is not driven by ixgbe-bulk"
	# IPv6 gives every port that is up a link-local address and its routes.
	used=$(ip -o address show dev "$port" | awk '$4 !~ /^fe80:/ { print $4 }')
	[ -z "$used" ] || die "$port carries an address: ${used%%$'\n'*}"
	used=$({ ip -4 -o route show table all; ip -6 -o route show table all; } |
		grep -F " dev $port " |
		grep -Ev '^(\w+ )?(fe80:|ff00:).* proto kernel' || true)
	[ -z "$used" ] || die "$port carries a route: ${used%%$'\n'*}"
	for link in "/sys/class/net/$port"/upper_*; do
		die "$port is in use by ${link##*/upper_}"
	done
	! has_program "$port" || die "$port has an XDP program attached"
}

check()
{
	local need

	[[ $NETIF && $PEER && $NETIF != "$PEER" ]] ||
		die "name two cabled ports: NETIF=<port> PEER=<port>"
	[[ $DURATION =~ ^[1-9][0-9]*$ ]] ||
		die "DURATION must be a number of seconds, not '$DURATION'"
	[ "$EUID" = 0 ] || die "this needs root"
	for need in ip:iproute2 ethtool:ethtool perf:linux-perf \
		xdp-bench:xdp-tools xdp-trafficgen:xdp-tools; do
		command -v "${need%:*}" >/dev/null ||
			die "${need%:*} is missing (Debian package ${need#*:})"
	done
	check_port "$NETIF"
	check_port "$PEER"
}

# The sender runs on CPU 0. Take a CPU of another core, in the same package.
pick_cpu()
{
	lscpu --online --parse=CPU,CORE,SOCKET | awk -F, '
		/^#/ { next }
		$1 == 0 { core = $2; socket = $3 }
		$2 != core && $3 == socket && !found++ { print $1 }'
}

stop_children()
{
	local pid

	for pid in "${children[@]}"; do
		kill -TERM "$pid" 2>/dev/null || true
		wait "$pid" || true
	done
	children=()
}

irqs()
{
	local irq

	for irq in "/sys/class/net/$1/device/msi_irqs"/*; do
		[ ! -e "/proc/irq/${irq##*/}" ] || echo "${irq##*/}"
	done | sort -n
}

# pin PORT CPUS...: one list for each vector; the last serves for the rest.
pin()
{
	local irq port=$1

	shift
	for irq in $(irqs "$port"); do
		echo "$1" >"/proc/irq/$irq/smp_affinity_list"
		[ $# = 1 ] || shift
	done
}

restore()
{
	local i

	trap '' INT TERM HUP
	stop_children
	for ((i = ${#undo[@]} - 1; i >= 0; i--)); do
		eval "${undo[i]}" || echo "error: failed to: ${undo[i]}" >&2
	done
	rm -rf "$logs"
}

on_exit()
{
	undo+=("$(printf '%q ' "$@")")
}

wait_for()
{
	local deadline=$((SECONDS + PATIENCE)) problem=$1

	shift
	until "$@"; do
		if ((SECONDS > deadline)); then
			cat "$logs"/* /dev/null >&2
			die "$problem"
		fi
		sleep 0.5
	done
}

linked()
{
	[ "$(net "$NETIF" carrier)$(net "$PEER" carrier)" = 11 ]
}

take_port()
{
	local port=$1 irq now=()

	if ! (($(net "$port" flags) & 1)); then
		on_exit ip link set dev "$port" down
		ip link set dev "$port" up
	fi
	for irq in $(irqs "$port"); do
		now+=("$(<"/proc/irq/$irq/smp_affinity_list")")
	done
	on_exit pin "$port" "${now[@]}"
	read -ra now < <(flags "$port" | xargs)
	on_exit ethtool --set-priv-flags "$port" "${now[@]}"
}

counter()
{
	ethtool -S "$NETIF" | awk -v name="$1:" '$1 == name { print $2 }'
}

moved()
{
	(($(counter "$1") > $2))
}

start()
{
	"$@" >"$logs/$1" 2>&1 &
	children=("$!" "${children[@]}")
}

# measure COUNTER XDP-BENCH-ARGUMENTS...: print Mpps, cycles and instructions.
measure()
{
	local name=$1 before began

	shift
	start xdp-bench "$@"
	wait_for "xdp-bench did not attach" has_program "$NETIF"
	wait_for "no link: are the ports cabled together?" linked
	pin "$NETIF" "$cpu"
	pin "$PEER" 0
	before=$(counter "$name")
	start xdp-trafficgen udp -m "$(net "$NETIF" address)" -M "$NOBODY" "$PEER"
	wait_for "no frames arrive: are the ports cabled together?" \
		moved "$name" $((before + 1000))

	before=$(counter "$name") began=$EPOCHREALTIME
	perf stat -x, -o "$logs/perf" -C "$cpu" -e cycles,instructions \
		-- sleep "$DURATION"
	awk -F, -v frames=$(($(counter "$name") - before)) \
		-v from="$began" -v to="$EPOCHREALTIME" '
		function each(n) { return n > 0 ? sprintf("%.0f", n / frames) : "n/a" }
		$3 ~ /cycles/ { cycles += $1 }
		$3 ~ /instructions/ { insns += $1 }
		END { printf " %.3f | %s | %s |\n", frames / (to - from) / 1e6,
			each(cycles), each(insns) }' "$logs/perf"
	stop_children
}

# row TITLE DMA-RETAIN COUNTER XDP-BENCH-ARGUMENTS...
row()
{
	local state

	for state in off on; do
		ethtool --set-priv-flags "$NETIF" page-pool $state dma-retain "$2"
		printf '| %s | %s |' "$1" $state
		measure "${@:3}"
	done
}

describe_host()
{
	local device=/sys/class/net/$NETIF/device mode="no IOMMU"

	[ ! -e "$device/iommu_group/type" ] ||
		mode="IOMMU domain $(<"$device/iommu_group/type")"
	cat <<-EOF
		- CPU: $(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo), measured on CPU $cpu
		- Kernel: $(uname -rv)
		- Boot options: $(grep -Eo '\S*(iommu|swiotlb|mitigations|spectre|retbleed)\S*' /proc/cmdline | xargs)
		- Card: $(<"$device/vendor"):$(<"$device/device"), PCIe $(<"$device/current_link_speed") x$(<"$device/current_link_width")
		- Driver: $(ethtool -i "$NETIF" | sed -n 's/^version: //p')
		- Flags: $(flags "$NETIF" | xargs -n2 printf '%s=%s ')
		- DMA mode: $mode
		- Mitigations:
	EOF
	(cd /sys/devices/system/cpu/vulnerabilities &&
		grep -v '^Not affected' -- * | sed 's/^/  - /') || true
}

check
cpu=$(pick_cpu)
[ -n "$cpu" ] || die "this needs two CPU cores: one sends and one is measured"
logs=$(mktemp -d)
trap restore EXIT
trap 'exit 130' INT TERM HUP

take_port "$NETIF"
take_port "$PEER"
ethtool --set-priv-flags "$PEER" page-pool on xdp-rings on
wait_for "no link: are the ports cabled together?" linked

describe_host
echo
echo '| 64-byte frames | page-pool | Mpps | Cycles | Instructions |'
echo '|---|---|--:|--:|--:|'
row XDP_DROP on rx_packets drop "$NETIF"
row XDP_TX on tx_pkts_nic tx "$NETIF"
# Without dma-retain a port maps its own frames as it would another port's.
row Redirect off tx_pkts_nic redirect-map "$NETIF" "$NETIF"
