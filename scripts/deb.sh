#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Turn the tarball of "make dist" into build/ixgbe-bulk-dkms_<version>_all.deb.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/rig.sh
. "$top/scripts/rig.sh"

version=$(project_version)
work=$top/build/deb
tree=$work/ixgbe-bulk-$version
deb=ixgbe-bulk-dkms_${version}_all.deb

cd "$top"
[[ $(head -n 1 debian/changelog) == "ixgbe-bulk ($version) "* ]] ||
	die "debian/changelog does not start with version $version" \
	    "Add an entry for what VERSION says."

lock build/deb.lock
rm -rf "$work"
mkdir "$work"
tar -C "$work" --no-same-owner -xf "build/ixgbe-bulk-$version.tar.gz"
cp -r debian "$tree"
if ! in_tools_root env -C "$tree" dpkg-buildpackage --build=binary --no-sign \
	--ignore-builtin-builddeps >"$work/log" 2>&1; then
	cat "$work/log" >&2
	die "dpkg-buildpackage failed"
fi
cp "$work/$deb" build
say DEB "build/$deb"
