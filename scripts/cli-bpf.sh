#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: cli-bpf.sh OBJECT
#
# Compile the command's XDP programs, to the same bytes on every host.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/rig.sh
. "$top/scripts/rig.sh"

cd "$top"
mkdir -p "$(dirname "$1")"
in_tools_root clang -target bpf -mcpu=v3 -O2 -g -Wall -Werror -fno-ident \
	-fdebug-compilation-dir=. -idirafter /usr/include/x86_64-linux-gnu \
	-c -o "$1" cli/programs.bpf.c
in_tools_root llvm-strip --strip-debug "$1"
