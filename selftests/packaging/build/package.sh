# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # run sets the variables
#
# Packaging, in a project that has no test rig. A toy takes the archive's place.

toy_package()
{
	cp -r "$repo"/{Documentation,LICENSE,README.md,debian,dkms.conf,packaging} .
	toy_source_deb source.deb linux 99.1.7-1
	echo '99.1 toy toy' >scripts/series.txt
	printf '#!/bin/sh\necho %s\n' "$PWD/source.deb" >scripts/debian-source.sh
}

test_package_is_the_same_from_make_and_dpkg_buildpackage()
{
	local deb source

	deb=ixgbe-bulk-dkms_$(<VERSION)_all.deb
	source=usr/src/ixgbe-bulk-$(<VERSION)
	toy_package
	make deb
	dpkg-deb -x "build/$deb" made
	grep -F 'Linux 99.1.7-1' "made/$source/stock/99.1/ORIGIN"
	grep -F 'ours()' "made/$source/stock/99.1/ixgbe_main.c"
	grep -x 99.1.7 "made/$source/stock/99.1/version"
	grep -Fx "PACKAGE_VERSION=\"$(<VERSION)\"" "made/$source/dkms.conf"
	made/usr/sbin/ixgbe-bulk switch --help | grep -e --timeout
	[ -s made/usr/share/ixgbe-bulk/ixgbe_bulk/programs.bpf.o ]

	dpkg-buildpackage --build=binary --no-sign --ignore-builtin-builddeps
	dpkg-deb -x "../$deb" built
	diff -r --no-dereference --exclude=ORIGIN made built
}

test_package_names_what_is_missing()
{
	toy_package
	sed -i 's/^Build-Depends:/& no-such-tool,/' debian/control
	mkdir bin
	ln -s /bin/false bin/apt-get
	ln -s /bin/false bin/sudo
	PATH=$PWD/bin:$PATH refused no-such-tool make deb
	says 'apt build-dep'
	[ ! -e build ]
}

test_dkms_takes_the_supported_kernels()
{
	local pattern name

	pattern=$(sed -n 's/^BUILD_EXCLUSIVE_KERNEL="\(.*\)"/\1/p' "$repo/dkms.conf")
	for name in 6.1.0-47-amd64 6.8.12-4-pve 6.19.3-arch1-1 7.0.1 7.3.8+deb13-amd64 \
		    5.14.0-570.el9.x86_64; do
		[[ $name =~ $pattern ]]
	done
	for name in 5.14.0-1-amd64 5.15.0-91-generic 6.0.12 7.4.0 7.30.1; do
		[[ ! $name =~ $pattern ]]
	done
}
