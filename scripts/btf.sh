# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # shared with build-module.sh
#
# Sourced after layout.sh: gives the module BTF, if the kernel's own have it.
#
# A module's BTF refers to the kernel's, and kbuild takes that from the vmlinux
# among the headers. Where they have none, it is looked for here.

no_btf()
{
	say NOTE "the module gets no BTF: $1"
	btf=none
}

# unpack_image IMAGE: the payload of an x86 bzImage, by its boot protocol.
unpack_image()
{
	local sectors offset length tool=gzip

	[ "$(kernel_config KERNEL_XZ)" != y ] || tool=xz
	[ "$(kernel_config KERNEL_ZSTD)" != y ] || tool=zstd
	read -r sectors < <(od -An -tu1 -j $((0x1f1)) -N 1 "$1")
	read -r offset length < <(od -An -tu4 -j $((0x248)) -N 8 "$1")
	# Its last four bytes are its size, which only gzip expects.
	[ $tool = gzip ] || length=$((length - 4))
	dd if="$1" iflag=skip_bytes,count_bytes bs=1M status=none \
		skip=$(((sectors + 1) * 512 + offset)) count="$length" | $tool -dc
}

# Set $base. With another build's BTF, a kernel may refuse the module.
find_base()
{
	local build image

	build=$(sed -n 's/^#define UTS_VERSION "\(.*\)"/\1/p' \
		"$kdir"/include/generated/{utsversion,compile}.[h] /dev/null)
	base=${VMLINUX:-/sys/kernel/btf/vmlinux}
	[[ -z ${VMLINUX:-} && $(uname -rv) != "$release $build" ]] || return 0

	base=$out/vmlinux
	for image in "/boot/vmlinuz-$release" "/lib/modules/$release/vmlinuz"; do
		[ -r "$image" ] && unpack_image "$image" >"$base" &&
			grep -qaF "$build" "$base" && return
	done
	rm -f "$base"
	return 1
}

# Set $btf to who makes it: kbuild, own or none.
choose_btf()
{
	[[ -z ${VMLINUX:-} || -f $VMLINUX ]] || die "VMLINUX=$VMLINUX is not a file"
	btf=own
	if [ "$(kernel_config DEBUG_INFO_BTF_MODULES)" != y ]; then
		btf=none
	elif ! command -v pahole >/dev/null; then
		no_btf "pahole is not installed (Debian package: pahole)"
	elif [[ -f $kdir/vmlinux &&
		-x $kdir/tools/bpf/resolve_btfids/resolve_btfids ]]; then
		btf=kbuild
	elif ! find_base; then
		no_btf "found no image of Linux $release; give VMLINUX=<file>"
	fi
}

# add_btf MODULE
add_btf()
{
	say BTF ixgbe.ko
	export LLVM_OBJCOPY
	# shellcheck disable=SC2086 # the flags are several words
	pahole -J $PAHOLE_FLAGS --btf_base "$base" "$1" && return
	cp "$obj/ixgbe.ko" "$1"
	no_btf "pahole has failed"
}
