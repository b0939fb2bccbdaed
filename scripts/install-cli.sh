#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: install-cli.sh check|install|uninstall
#
# The ixgbe-bulk command, its man page and its completion. Reads PREFIX and
# DESTDIR; "check" only refuses what the others would.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

: "${DESTDIR:=}" "${PREFIX:=/usr/local}"
[[ $PREFIX == /* ]] || die "PREFIX=$PREFIX is not an absolute path"
[[ $DESTDIR || -w $PREFIX || ! -e $PREFIX ]] ||
	die "cannot write to $PREFIX" "Use sudo."
[ "$1" != check ] || exit 0

root=$DESTDIR$PREFIX
home=$root/share/ixgbe-bulk
command=$root/sbin/ixgbe-bulk
manual=$root/share/man/man8/ixgbe-bulk.8
completion=$root/share/bash-completion/completions/ixgbe-bulk

# An earlier release may have left its second name.
rm -rf "$home" "$command"{,-switch} "${manual%.8}"{,-switch}.8 "$completion"
if [ "$1" = uninstall ]; then
	say REMOVE "$command"
	exit
fi

install -D -m 644 -t "$home/ixgbe_bulk" "$top"/cli/ixgbe_bulk/*.{py,o}
install -m 755 "$top/cli/ixgbe-bulk" "$home"
install -D -m 644 "$top/cli/ixgbe-bulk.8" "$manual"
install -D -m 644 "$top/cli/completion.sh" "$completion"
install -d "${command%/*}"
ln -s ../share/ixgbe-bulk/ixgbe-bulk "$command"
say INSTALL "$command"
