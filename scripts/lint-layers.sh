#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: lint-layers.sh OBJECT-DIRECTORY
#
# Fail if a file of the module includes or calls a folder above its own, or if
# files call each other in a cycle. Run it in the top directory.

set -euo pipefail

layers='common common/mem common/tx ixgbe/hw ixgbe/tx ixgbe/rx ixgbe/xsk'
layers+=' ixgbe/queue ixgbe/port'

# Each of these two prints lines of: a file, the file that it uses, and how.
includes()
{
	grep -rE '^#include "[a-z]+/' ixgbe |
		sed -E 's,:#include "(.*)", ixgbe/\1 includes,'
}

calls()
{
	(cd "$1" && printf '%s\n' "${@:2}" | xargs nm -A -g -P) | tr -d : | awk '
		$3 == "U" { uses[$1, $2]; next }
		{ home[$2] = $1 }
		END {
			for (use in uses) {
				split(use, part, SUBSEP)
				if (part[2] in home)
					print part[1], home[part[2]], "calls " part[2] " in"
			}
		}' | sed 's/\.o /.c /g'
}

sources=(common/*.c {common,ixgbe}/*/*.c)
uses=$(includes && calls "$1" "${sources[@]/%.c/.o}")

awk -v layers="$layers" '
	function level(file) { sub("/[^/]*$", "", file); return rank[file] }
	BEGIN { for (n = split(layers, name); n; n--) rank[name[n]] = n }
	!level($1) || !level($2) || level($1) < level($2) {
		user = $1; used = $2; $1 = $2 = ""
		print user ":" substr($0, 2), used ", which is not below it"
		bad = 1
	}
	END { exit bad }' <<<"$uses"
cut -d ' ' -f 1,2 <<<"$uses" | tsort >/dev/null
