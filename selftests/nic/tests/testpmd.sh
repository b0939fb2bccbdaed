#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# DPDK's 82599 driver, written without regard to ours, forwards on the model.
# Its flow rules must steer as it expects, too.
set -u

FRAMES=10000
PATIENCE=${WAIT_SECONDS:-120}
FIRST_X550_ID=0x1563 # It has no five-tuple filters.
PCI=/sys/bus/pci/devices

skip() {
	echo "ok 1 testpmd.forwards # SKIP $1"
	exit 4
}

fail() {
	echo "# $1"
	sed 's/^/# /' "$work/log"
	echo "not ok 1 testpmd.forwards"
	exit 1
}

wait_until() {
	local deadline=$((SECONDS + PATIENCE))

	until "$@"; do
		((SECONDS < deadline)) || fail "timed out waiting for: $*"
		sleep 0.3
	done
}

# bind ADDRESS DRIVER; with no driver, the default one
bind() {
	echo "${2-}" >"$PCI/$1/driver_override"
	echo "$1" >"$PCI/$1/driver/unbind"
	echo "$1" >/sys/bus/pci/drivers_probe
}

give_back() {
	local found=("$PCI/$1/net/"*)

	ip link set "${found[0]##*/}" name "$2"
}

clean_up() {
	exec 3>&- # testpmd ends with its input
	wait
	for port in 0 1; do
		nicctl "$port" restore
	done
	bind "$NETIF_PCI"
	give_back "$NETIF_PCI" "$NETIF"
	bind "$PEER_PCI"
	give_back "$PEER_PCI" "$PEER"
	echo "$huge_pages" >/proc/sys/vm/nr_hugepages
	rm -r "$work"
}

all_sent() {
	(($(nicctl "$1" counters tx_wire) >= FRAMES))
}

# tell COMMAND...: have testpmd run each, and wait until it has.
tell() {
	mark=$((${mark:-0} + 1))
	printf '%s\n' "$@" "set burst $((32 + mark))" >&3
	wait_until grep -aq "per burst set to $((32 + mark))" "$work/log"
}

# steered QUEUE SOURCE...: port 0 must put 100 such frames on that queue.
steered() {
	local before

	before=$(wc -l <"$work/log")
	nicctl 0 clear
	nicctl 0 start count=100 pace=timed burst=100 interval_us=1000 "${@:2}"
	wait_until sent_by_other 100
	tell "show fwd stats all" "clear fwd stats all"
	nicctl 1 clear
	tail -n "+$before" "$work/log" | grep -aA 1 "RX Port= 0/Queue= $1" |
		grep -Eq "RX-packets: 100 " || fail "${*:2}: not on queue $1"
}

sent_by_other() {
	(($(nicctl 1 counters tx_wire) >= $1))
}

echo "KTAP version 1"
echo "1..1"
nicctl 0 counters >/dev/null 2>&1 || skip "needs the model"
[ -e "$PCI/$NETIF_PCI/iommu_group" ] || skip "needs an IOMMU"
modprobe vfio-pci || skip "needs vfio-pci"

work=$(mktemp -d)
huge_pages=$(</proc/sys/vm/nr_hugepages)
trap clean_up EXIT
echo 32 >/proc/sys/vm/nr_hugepages
bind "$NETIF_PCI" vfio-pci
bind "$PEER_PCI" vfio-pci

touch "$work/log"
mkfifo "$work/input"
stdbuf -oL dpdk-testpmd --lcores 0@0,1@0 -m 48 --in-memory --no-telemetry -- \
	--total-num-mbufs 4096 --forward-mode io --rxq 2 --txq 2 \
	--no-mlockall -i -a <"$work/input" >"$work/log" 2>&1 &
exec 3>"$work/input"
tell

for port in 0 1; do
	nicctl "$port" set wire=sink
	nicctl "$port" clear
done
for port in 0 1; do
	nicctl "$port" start count=$FRAMES len_max=1514 flows=16 vary_ip=1
done
for port in 0 1; do
	wait_until all_sent "$port"
	good=$(nicctl "$port" counters sink_good)
	((good == FRAMES)) || fail "port $port sent $good good frames"
done

# It prints what it reads from the statistics registers.
tell "show fwd stats all" "clear fwd stats all"
grep -Eq "RX-packets: $((2 * FRAMES)) +RX-dropped: 0 " "$work/log" ||
	fail "testpmd's own counts differ"
nicctl 1 clear

rule="flow create 0 ingress"
tell "$rule pattern eth type is 0x8864 / end actions queue index 1 / end"
steered 1 ether_type=0x8864
if (($(<"$PCI/$NETIF_PCI/device") < FIRST_X550_ID)); then
	ip="pattern eth / ipv4 dst is 198.19.0.2 proto is 17"
	tell "$rule priority 1 $ip / udp dst is 9 / end actions queue index 1 / end" \
		"$rule priority 2 $ip src is 198.18.0.2 / udp src is 7 dst is 9 / end actions queue index 0 / end"
	# RSS hashes these two alike.
	steered 1 src_port=8
	steered 0 src_port=7
fi
echo "ok 1 testpmd.forwards"
