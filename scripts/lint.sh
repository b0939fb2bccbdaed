#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: lint.sh [FILE-OR-DIRECTORY...]
#
# Run every linter, also after one has failed.

# shellcheck disable=SC2317,SC2329 # check() calls the linters by name

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/rig.sh
. "$top/scripts/rig.sh"

series=6.12
failed=()

# check NAME FILE...: run lint_NAME, unless there is no file for it.
check()
{
	[ $# -gt 1 ] || return 0
	say LINT "$1, $(($# - 1)) files"
	("lint_$1" "${@:2}") || failed+=("$1")
}

lint_spdx()
{
	local file status=0

	for file; do
		head -n 2 "$file" | grep -q 'SPDX-License-Identifier: GPL-2.0' &&
			continue
		echo "$file:1: no SPDX-License-Identifier: GPL-2.0"
		status=1
	done
	return $status
}

checkpatch()
{
	in_tools_root xargs -r -n 8 -P "$(nproc)" \
		perl "$source/scripts/checkpatch.pl" \
		--no-tree --file --strict --max-line-length=80 --terse \
		--no-summary --show-types "$@"
}

# User space has neither u32 nor __packed, and code that runs inside QEMU must
# spell QEMU's and GLib's names as they do.
lint_checkpatch()
{
	local user=PREFER_KERNEL_TYPES,PREFER_DEFINED_ATTRIBUTE_MACRO
	local file kernel=() qemu=() tests=() status=0

	for file; do
		case $file in
		selftests/nic/qemu/* | selftests/bench/plugin/*) qemu+=("$file") ;;
		selftests/* | cli/* | Documentation/*) tests+=("$file") ;;
		*) kernel+=("$file") ;;
		esac
	done
	checkpatch <<<"${kernel[*]}" || status=1
	checkpatch --ignore $user <<<"${tests[*]}" || status=1
	checkpatch --ignore $user,CAMELCASE <<<"${qemu[*]}" || status=1
	return $status
}

lint_kbuild()
{
	in_tools_root env KDIR="$headers" STOCK="$source" \
		scripts/lint-kbuild.sh "$@"
}

lint_kerneldoc()
{
	in_tools_root perl "$source/scripts/kernel-doc" \
		-none -Wall -Werror "$@"
}

lint_compiled()
{
	scripts/cli-bpf.sh build/lint/programs.bpf.o || return
	cmp -s build/lint/programs.bpf.o "$1" && return
	echo "$1 is not what its source compiles to: run \"make cli-bpf\""
	return 1
}

lint_shellcheck()
{
	in_tools_root shellcheck --external-sources --format=gcc "$@"
}

# Debian has no ruff, so it is the one linter from outside the tools root.
lint_ruff()
{
	local home

	home=$(cache_dir)/ruff
	PATH+=:$home/bin
	if ! command -v ruff >/dev/null; then
		command -v micromamba >/dev/null ||
			die "ruff is not installed, and Debian does not package it" \
			    "Run \"pipx install ruff\", or put micromamba on PATH."
		say FETCH ruff
		rm -rf "$home"
		micromamba create -qy -p "$home" -c conda-forge ruff >&2
	fi
	ruff check --quiet --output-format=concise "$@"
}

lint_mypy()
{
	in_tools_root mypy --no-error-summary "$@"
}

cd "$top"
need git git
for path; do
	[ -e "$path" ] || die "FILES names $path, which does not exist"
done
listing=$(git ls-files --cached --others --exclude-standard -- "$@")
[ -n "$listing" ] || die "FILES names no file of this project: $*"

licensed=() c=() module=() shell=() python=() typed=() compiled=()
while read -r file; do
	[ -s "$file" ] || continue
	case $file in
	LICENSE | VERSION | debian/* | *.md | *.json | *.o | *.svg | */settings) ;;
	*) licensed+=("$file") ;;
	esac
	case $file in
	include/probes/*) c+=("$file") ;;
	ixgbe/*.[ch] | common/*.[ch] | include/*.h)
		c+=("$file") module+=("$file") ;;
	cli/*.bpf.o) compiled+=("$file") ;;
	*.[ch]) c+=("$file") ;;
	*/test_*.py | */conftest.py) python+=("$file") ;;
	*.py) python+=("$file") typed+=("$file") ;;
	*.sh) shell+=("$file") ;;
	*)
		read -r first <"$file" || true
		[[ ! $first =~ ^#!.*[/\ ](ba)?sh$ ]] || shell+=("$file")
		;;
	esac
done <<<"$listing"

if [ ${#c[@]} -gt 0 ]; then
	source=$(debian_kernel $series source)
	headers=$(debian_kernel $series headers)
fi

check spdx "${licensed[@]}"
check checkpatch "${c[@]}"
check kerneldoc "${module[@]}"
check kbuild "${module[@]}"
check compiled "${compiled[@]}"
check shellcheck "${shell[@]}"
check ruff "${python[@]}"
check mypy "${typed[@]}"
[ ${#failed[@]} -eq 0 ] || die "lint failed: ${failed[*]}"
