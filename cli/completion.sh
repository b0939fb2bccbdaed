# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for ixgbe-bulk(8).

# Not through "compgen -W", which would run a port's name as shell text.
_ixgbe_bulk_ports()
{
	local port

	for port in /sys/class/net/"$1"*; do
		[[ ! $port/device/driver -ef /sys/bus/pci/drivers/ixgbe ]] ||
			COMPREPLY+=("$(printf %q "${port##*/}")")
	done
}

_ixgbe_bulk()
{
	local word=$2 previous=$3 words=--help ports=

	COMPREPLY=()
	case $COMP_CWORD:${COMP_WORDS[1]}:$previous in
	1:*) words+=" status top metrics check bench report switch" ;;
	*:--count | *:--duration | *:--interval | *:--run) return ;;
	*:--sample | *:--section | *:--timeout) return ;;
	*:--object | *:--output | 2:report:*) compopt -o default; return ;;
	*:--case) words="drop tx redirect" ;;
	*:--cores) words="one all" ;;
	*:--size) words="64 512 1518 imix" ;;
	*:status:*) words+=" --json --sample" ports=1 ;;
	*:top:*) words+=" --count --interval" ports=1 ;;
	*:metrics:*) words+=" --output" ports=1 ;;
	2:check:*) ports=1 ;;
	*:bench:*)
		words+=" --case --cores --duration --json --latency --no-loss"
		words+=" --object --section --size" ports=1
		;;
	*:switch:*)
		words+=" --run --timeout bulk confirm stock"
		[[ $word != */* ]] || compopt -o default
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
	[ -z "$ports" ] || _ixgbe_bulk_ports "$word"
}

complete -F _ixgbe_bulk ixgbe-bulk
