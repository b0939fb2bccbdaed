#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Write build/ixgbe-bulk-<version>.tar.gz. It carries the seamed stock source of
# each series in series.txt, so that it builds without Coccinelle or a download.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/unpack.sh
. "$top/scripts/unpack.sh"

version=$(project_version)
name=ixgbe-bulk-$version
work=$top/build/dist
tree=$work/$name

contents=(
	Kbuild LICENSE Makefile README.md VERSION dkms.conf
	Documentation cli common debian include ixgbe packaging patches
	scripts/{apply-seams,btf,build-module,fetch-source,kernel,layout,lib}.sh
	scripts/{install,install-cli,install-dkms,probe-headers}.sh
	scripts/{stock-source,unpack}.sh scripts/host scripts/mk/install.mk
)

install_build_dependencies()
{
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)

	need apt-get apt
	[ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
	say INSTALL "the Build-Depends of debian/control"
	# An unreachable third-party source is no reason to stop.
	"${apt[@]}" update >&2 || true
	"${apt[@]}" --no-install-recommends build-dep ./ >&2 ||
		die "cannot install what packaging needs" \
		    "Have root run \"apt build-dep .\" here."
}

# add_stock SUITE: that of $series.
add_stock()
{
	local deb source

	deb=$(scripts/debian-source.sh "$series" "$1")
	source=$(tree_of_archive "$deb")
	scripts/apply-seams.sh "$source/$driver" "$work/seams"
	mv "$work/seams/seamed" "$tree/stock/$series"
	tree_version "$source" >"$tree/stock/$series/version"
	cat >"$tree/stock/$series/ORIGIN" <<-EOF
	$driver of Debian's Linux $(dpkg-deb -f "$deb" Version),
	changed by patches/*/*.cocci of ixgbe-bulk $version on $(date -u +%F).
	EOF
}

cd "$top"
[ -z "${STOCK:-}" ] ||
	die "STOCK= does not apply to a package" \
	    "A package carries Debian's source of every series in scripts/series.txt."
dpkg-checkbuilddeps -I || install_build_dependencies
mkdir -p "$work"
lock "$work/lock"
rm -rf "$tree"
mkdir -p "$tree/stock"
tar -c --exclude=__pycache__ --exclude-ignore=.gitignore "${contents[@]}" |
	tar -x -C "$tree"

while read -r -u 3 series _ suite; do
	add_stock "$suite"
done 3< <(grep -v '^#' scripts/series.txt)
sed -i "s/@VERSION@/$version/" "$tree"/{dkms.conf,packaging/*}

tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner \
	--mode=u+w,go=rX -czf "$work/$name.tar.gz" "$name"
mv "$work/$name.tar.gz" build
say DIST "build/$name.tar.gz"
