# SPDX-License-Identifier: GPL-2.0
#
# "make dist" fills in the version; "rpmbuild -tb" takes its tarball.

%if 0%{?rhel} == 9
%global python python3.11
%else
%global python python3
%endif
%global dkms_source /usr/src/ixgbe-bulk-%{version}

Name:           ixgbe-bulk-dkms
Version:        @VERSION@
Release:        1%{?dist}
Summary:        ixgbe driver with a page_pool and bulking XDP data path (DKMS)
License:        GPL-2.0-only
Source0:        ixgbe-bulk-%{version}.tar.gz
BuildArch:      noarch
Requires:       dkms >= 3.0.10
Requires:       %{python} >= 3.11
Requires:       cpio diffutils ethtool iproute iproute-tc kmod libbpf pciutils
Requires:       util-linux xz
Recommends:     coccinelle dnf-plugins-core dwarves %{python}-prometheus_client

%description
A drop-in replacement for the kernel's driver for Intel 10 Gigabit Ethernet
adapters. It has been tested on emulated cards only, not on a real card.

%prep
%setup -q -n ixgbe-bulk-%{version}
sed -i '1s/python3$/%{python}/' cli/ixgbe-bulk

%install
scripts/install-dkms.sh %{buildroot}
[ %{_sbindir} = /usr/sbin ] || mv %{buildroot}/usr/sbin %{buildroot}%{_sbindir}
install -D scripts/host/kernel-hook \
        %{buildroot}/usr/lib/kernel/install.d/41-ixgbe-bulk.install

# Not earlier: in an upgrade, the old package's removal comes after "post".
%posttrans
[ -d /var/lib/dkms/ixgbe-bulk/%{version} ] || dkms add -m ixgbe-bulk -v %{version}
for modules in /lib/modules/*; do
        %{dkms_source}/scripts/host/kernel-hook "${modules##*/}"
done

%preun
dkms remove -m ixgbe-bulk -v %{version} --all || :

%files
%license LICENSE
%doc README.md Documentation
%{dkms_source}
%{_sbindir}/ixgbe-bulk
/usr/lib/kernel/install.d/41-ixgbe-bulk.install
/usr/share/bash-completion/completions/ixgbe-bulk
/usr/share/ixgbe-bulk
/usr/share/man/man8/ixgbe-bulk*
