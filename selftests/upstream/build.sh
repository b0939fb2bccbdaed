#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build the kernel's networking selftests, unchanged, for the guest.
# Usage, in the tools root: build.sh <kernel source archive> <new folder>
set -euo pipefail

archive=$1
out=$2
tree=$out/tree
tests=$tree/tools/testing/selftests
jobs=-j$(nproc)

mkdir -p "$tree" "$out/bin"
tar -C "$tree" -I 'xz -T0' -xf "$archive" --strip-components=1 \
	--no-same-owner --wildcards --no-wildcards-match-slash \
	'*/'{Makefile,Documentation/netlink,arch/x86,include,kernel/bpf} \
	'*/'{scripts,tools,usr}
make -C "$tree" "$jobs" ARCH=x86 headers
make -C "$tests/net/lib" "$jobs"
if [ -e "$tests/drivers/net/napi_id_helper.c" ]; then
	make -C "$tests/drivers/net" "$tests/drivers/net/napi_id_helper"
fi

# The Makefile of selftests/bpf would first build bpftool, a test module and
# more. These two programs need only libbpf, which net/lib has just built.
build_bpf_tools() {
	local libbpf=$tests/net/lib/tools name
	local flags=(-O2 -I. -I"$libbpf/include")

	cd "$tests/bpf"
	for name in xsk_xdp_progs xdp_features; do
		clang "${flags[@]}" -g --target=bpf -D__TARGET_ARCH_x86 \
			-I"$tree/usr/include" -I/usr/include/x86_64-linux-gnu \
			-c "progs/$name.c" -o "$name.bpf.o"
		bpftool gen skeleton "$name.bpf.o" name "$name" >"$name.skel.h"
	done
	flags+=(-D_GNU_SOURCE= -fno-strict-aliasing -I.. -I"$tree/tools/include")
	flags+=(-I"$tree/tools/lib" -I"$tree/tools/arch/x86/include")
	flags+=(-I"$tree/tools/include/uapi")
	set -- network_helpers.c "$libbpf/build/libbpf/libbpf.a" -lelf -lz
	# Unoptimised, as upstream builds it: it reads a variable before setting it.
	gcc "${flags[@]}" -O0 -o "$out/bin/xdp_features" xdp_features.c "$@"
	gcc "${flags[@]}" -o "$out/bin/xskxceiver" xskxceiver.c xsk.c \
		prog_tests/test_xsk.c "$tree/tools/lib/find_bit.c" "$@"
}
[ ! -e "$tests/bpf/prog_tests/test_xsk.c" ] || build_bpf_tools

cd "$tree"
rm -rf "$tests/net/lib/tools"
cp -a --parents Documentation/netlink tools/net/ynl \
	tools/testing/selftests/{drivers/net,net/lib,net/lib.sh} "$out"
cd "$out"
rm -rf "$tree"
python3 -m compileall -q --invalidation-mode unchecked-hash .
