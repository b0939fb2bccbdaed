#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: lint-kbuild.sh FILE...
#
# Compile our part of the module with W=1 and sparse, and check the layers if
# that was all of it. Reads KDIR and STOCK.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/kernel.sh
. "$top/scripts/kernel.sh"
# shellcheck source=scripts/layout.sh
. "$top/scripts/layout.sh"

# A header is checked through all the files that may include it.
cd "$top"
all=(common/*.c {common,ixgbe}/*/*.c)
[[ "$* " != *.h\ * ]] || set -- "${all[@]}"
[ $# -gt 0 ] || exit 0

need sparse sparse
lay_out lint
status=0
kbuild "$obj" -s -k W=1 C=2 KCFLAGS=-Werror "${@/%.c/.o}" >"$obj/log" 2>&1 ||
	status=1
sed -i "s,$obj/,,g" "$obj/log"

# sparse's remarks about the kernel's and the stock driver's headers are not
# ours to mend. An error, wherever it is, makes sparse give up on our file.
if [ $status -ne 0 ]; then
	cat "$obj/log"
elif grep -E '^(ixgbe|common|include)/[^ ]* warning:| error:' "$obj/log"; then
	status=1
elif [ $# -eq ${#all[@]} ]; then
	scripts/lint-layers.sh "$obj" || status=1
fi
exit $status
