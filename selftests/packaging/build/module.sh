# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # run sets the variables
#
# kbuild, against real headers: probes, rebuilding, and staged installation.

toy_module()
{
	local series

	series=$(sed -n 's/.*RELEASE "\([0-9]*\.[0-9]*\).*/\1/p' \
		"$real_headers/include/generated/utsrelease.h")
	toy_stock linux "$series"
	echo 'void ours(void); void f(void);' >ixgbe/seams.h
	mkdir include/compat
	touch include/compat{,/stock}.h
	cat >ixgbe/toy.c <<-EOF
	#include <linux/module.h>
	#include "seams.h"
	void ours(void) {}
	MODULE_LICENSE("GPL");
	MODULE_VERSION("bulk-" IXGBE_BULK_VERSION);
	EOF
	export KDIR=$real_headers STOCK=linux
}

test_probes()
{
	echo 'void f(void) {}' >include/probes/present.c
	echo 'void f(void) { g(); }' >include/probes/undeclared.c
	echo 'void f(int *p) { long *q = p; }' >include/probes/mistyped.c
	scripts/probe-headers.sh "$real_headers" "$PWD/work"
	[ "$(grep define work/probes.h)" = '#define HAVE_PRESENT 1' ]

	cp include/probes/{undeclared,present}.c
	echo 'void f(void) {}' >include/probes/mistyped.c
	scripts/probe-headers.sh "$real_headers" "$PWD/work"
	[ "$(grep define work/probes.h)" = '#define HAVE_MISTYPED 1' ]
}

test_broken_compiler_answers_no_probe()
{
	echo 'void f(void) {}' >include/probes/present.c
	refused 'cannot compile against' \
		scripts/probe-headers.sh "$real_headers" "$PWD/work" CC=false
	[ ! -e work/present.answer ]
}

has_section()
{
	readelf --section-headers --wide build/*/ixgbe.ko | grep -qF " $1 "
}

test_module_has_btf_or_the_build_says_why()
{
	local tool

	toy_module
	make
	has_section .BTF
	has_section .debug_info && false
	make DEBUG_INFO=1
	has_section .debug_info
	refused 'VMLINUX=none is not a file' make VMLINUX=none

	mkdir bin
	for tool in /usr/bin/*; do
		[[ $tool == */pahole ]] || echo "$tool"
	done | xargs -d '\n' ln -s -t bin
	PATH=$PWD/bin make >said 2>&1
	says 'no BTF: pahole is not installed'
	has_section .BTF && false
	has_section .text
}

test_rebuilds_only_what_changed()
{
	toy_module
	make
	[ "$(modinfo -F version build/*/ixgbe.ko)" = "bulk-$(cat VERSION)" ]
	echo '#error broken' >>ixgbe/toy.c
	refused 'does not build' make
	sed -i '$d' ixgbe/toy.c
	make >said
	says ixgbe/toy.o
	[ "$(grep -c ixgbe_main.o said)" = 0 ]
}

test_module_knows_of_an_older_source()
{
	toy_module
	make >said 2>&1
	says 'given in STOCK'
	says 'warning: the stock source is older'
	grep -x '#define STOCK_IS_OLDER 1' build/*/obj/stock_origin.h

	cp "$real_source/Makefile" linux
	make >said 2>&1
	[ "$(grep -c older said)" = 0 ]
	grep -x '#define STOCK_IS_OLDER 0' build/*/obj/stock_origin.h
}

test_install_is_signed_and_undone()
{
	toy_module
	openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=toy -keyout key -out cert
	refused 'cannot sign' make install DESTDIR=root SIGN_KEY=cert SIGN_CERT=cert
	[ -z "$(find root -type f)" ]
	refused 'STOCK=nowhere does not exist' make install DESTDIR=root STOCK=nowhere
	make install DESTDIR=root SIGN_KEY=key SIGN_CERT=cert STOCK=
	[ "$(modinfo -F signer root/lib/modules/*/updates/ixgbe.ko)" = toy ]
	make uninstall DESTDIR=root
	[ -z "$(find root -type f)" ]
}

test_install_refusals()
{
	local updates=root/lib/modules/$release/updates

	export KDIR=headers DESTDIR=root
	refused 'both SIGN_KEY and SIGN_CERT' make install SIGN_KEY=VERSION
	refused 'cannot read SIGN_KEY=x' make install SIGN_KEY=x SIGN_CERT=VERSION
	refused 'Use DESTDIR=x' make install INSTALL_MOD_PATH=x
	refused 'nothing to uninstall' make uninstall
	[ ! -e root ]

	mkdir -p "$updates"
	echo "another vendor's" >"$updates/ixgbe.ko"
	refused 'is not from "make install"' make install
	refused 'is not from "make install"' make uninstall
	grep vendor "$updates/ixgbe.ko"
}

test_switch_arguments()
{
	local switch=(cli/ixgbe-bulk switch)

	refused usage: "${switch[@]}"
	refused 'unrecognized arguments: --fast' "${switch[@]}" --fast bulk
	refused 'expected one argument' "${switch[@]}" --timeout
	refused "not '0'" "${switch[@]}" --timeout 0 bulk
}
