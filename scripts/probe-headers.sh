#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: probe-headers.sh HEADERS-DIRECTORY WORK-DIRECTORY [KBUILD-OPTION...]
#
# Compile each include/probes/<name>.c against the headers, and write
# WORK-DIRECTORY/probes.h with HAVE_<NAME> for each one that compiles.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/kernel.sh
. "$top/scripts/kernel.sh"

kdir=$1
work=$2
options=("${@:3}")
log=$work/log

# A probe's answer stands for as long as the copy it was made from is current.
answered()
{
	[ -f "$work/$1.answer" ] &&
		cmp -s "$top/include/probes/$1.c" "$work/$1.c"
}

compile()
{
	local name

	for name; do
		rm -f "$work/$name".{answer,o}
		cp "$top/include/probes/$name.c" "$work"
	done
	# If this one fails, so does the toolchain, and no answer means anything.
	echo '#include <linux/module.h>' >"$work/toolchain-check.c"
	rm -f "$work/toolchain-check.o"
	set -- toolchain-check "$@"

	cat >"$work/Kbuild" <<-EOF
	obj-m := ${*/%/.o}
	OBJECT_FILES_NON_STANDARD := y
	ccflags-y := -g0 -Wno-error -Wno-missing-prototypes -Wno-unused
	ccflags-y += -Werror=implicit-function-declaration
	ccflags-y += -Werror=incompatible-pointer-types -Werror=int-conversion
	EOF
	kbuild "$work" "${options[@]}" -k "${@/%/.o}" >"$log" 2>&1 || true

	if [ ! -f "$work/toolchain-check.o" ] ||
	   grep -qE 'internal compiler error|Killed|No space left' "$log"; then
		tail -n 20 "$log" >&2
		die "cannot compile against the headers in $kdir" \
		    "Install the compiler that this kernel was built with:" \
		    "$(kernel_config CC_VERSION_TEXT)"
	fi
	for name in "${@:2}"; do
		if [ -f "$work/$name.o" ]; then
			echo "#define HAVE_${name^^} 1"
		else
			echo "/* HAVE_${name^^} is not set */"
		fi | update_file "$work/$name.answer"
	done
}

mkdir -p "$work"
answers=()
open=()
for probe in "$top"/include/probes/*.c; do
	name=$(basename "$probe" .c)
	[[ $name =~ ^[a-z0-9_]+$ ]] ||
		die "include/probes/$name.c: HAVE_${name^^} is no macro name" \
		    "Use lower-case letters, digits and underscores."
	answers+=("$work/$name.answer")
	answered "$name" || open+=("$name")
done

if [ ${#open[@]} -gt 0 ]; then
	say PROBE "${#open[@]} kernel features"
	compile "${open[@]}"
fi
cat /dev/null "${answers[@]}" >"$work/probes.h"
