#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench-hw.sh refuses a port that is in use, reports, and restores the ports.
set -u

script=$(dirname "$0")/bench-hw.sh
number=0 status=0
export DURATION=1

verdict()
{
	local result=$?

	number=$((number + 1))
	if [ "$result" = 0 ]; then
		echo "ok $number $1"
	else
		echo "# ${said//$'\n'/$'\n'# }"
		echo "not ok $number $1"
		status=1
	fi
}

refuses()
{
	! said=$("$script" 2>&1) && [[ $said == *"$1"* ]]
}

state()
{
	local port irq

	for port in "$NETIF" "$PEER"; do
		ip link show dev "$port" | grep -Eo '[<,]UP|prog/xdp'
		ethtool --show-priv-flags "$port"
	done
	for irq in "/sys/class/net/$NETIF/device/msi_irqs"/*; do
		cat "/proc/irq/${irq##*/}/smp_affinity_list"
	done
}

if [[ -z ${NETIF-} || -z ${PEER-} || $(nproc) = 1 ]]; then
	echo "1..0 # SKIP needs NETIF, PEER and two CPUs"
	exit 4
fi
printf 'KTAP version 1\n1..5\n'
ip link set dev "$NETIF" up
ip link set dev "$PEER" down

PEER=$NETIF refuses "two cabled ports"
verdict refuses_one_port

ip address add 198.18.0.1/24 dev "$PEER"
refuses "$PEER carries an address"
verdict refuses_an_address
ip address del 198.18.0.1/24 dev "$PEER"

ip route add 198.19.0.0/24 dev "$NETIF" table 7
refuses "$NETIF carries a route"
verdict refuses_a_route
ip route del 198.19.0.0/24 dev "$NETIF" table 7

ethtool --set-priv-flags "$NETIF" dma-sg off
before=$(state)
said=$("$script" 2>&1) && [[ $said == *"DMA mode"* ]] &&
	[ "$(grep -Ec '^\| \w+ \| (on|off) \| [0-9.]+ \|' <<<"$said")" = 6 ]
verdict reports_each_row

said=$(diff <(echo "$before") <(state))
verdict restores_the_ports
ethtool --set-priv-flags "$NETIF" dma-sg on
exit $status
