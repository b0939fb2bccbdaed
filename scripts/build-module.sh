#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: build-module.sh [KBUILD-OPTION...]
#
# Build build/<release>/ixgbe.ko. Reads KVER, KDIR, STOCK, DEBUG_INFO and
# VMLINUX.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/kernel.sh
. "$top/scripts/kernel.sh"
# shellcheck source=scripts/layout.sh
. "$top/scripts/layout.sh"
# shellcheck source=scripts/btf.sh
. "$top/scripts/btf.sh"

lay_out obj "$@"
choose_btf
options=("$@")
[ "$btf" = kbuild ] || options+=(CONFIG_DEBUG_INFO_BTF_MODULES=)
[[ $btf == none && ${DEBUG_INFO:-0} == 0 ]] || options+=(IXGBE_DWARF=1)

kbuild "$obj" "${options[@]}" modules ||
	die "the module does not build for Linux $release" \
	    "The compiler's messages are above. The stock source must match" \
	    "the kernel (STOCK=<kernel tree or tarball>)."

{
	echo "$btf ${DEBUG_INFO:-0}"
	[ "$btf" != own ] || cksum <"$base"
} | update_file "$obj/settings"
if [[ $obj/ixgbe.ko -nt $obj/finished || $obj/settings -nt $obj/finished ]]; then
	# shellcheck source=/dev/null
	. "$obj/tools.sh"
	cp "$obj/ixgbe.ko" "$obj/finishing"
	[ "$btf" != own ] || add_btf "$obj/finishing"
	[ "${DEBUG_INFO:-0}" = 1 ] || $STRIP --strip-debug "$obj/finishing"
	mv "$obj/finishing" "$obj/finished"
fi

# A reader of the module never sees half a file.
update_file "$out/ixgbe.ko" <"$obj/finished"
say MODULE "${out#"$top"/}/ixgbe.ko"
