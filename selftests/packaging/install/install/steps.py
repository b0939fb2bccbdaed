# SPDX-License-Identifier: GPL-2.0
"""A host's life with the driver. Each step starts where the last one ended."""

from collections.abc import Callable
from pathlib import Path

from rig import cache
from rig.errors import RigError

from . import boot, released
from .roots import Root, Suite

VERSION = (cache.REPO / "VERSION").read_text().strip()
DEB = f"ixgbe-bulk-dkms_{VERSION}_all.deb"
NAME = f"ixgbe-bulk-{VERSION}"
HERE = Path(__file__).resolve().parents[1]
OVERLAY = HERE / "overlay"


def _said(output: str, text: str) -> None:
    if text not in output:
        raise RigError(f"{output}\nnothing above says '{text}'")


class Host:
    """One system, and what is done to it."""

    def __init__(self, root: Root, suite: Suite, nic: str) -> None:
        self.root = root
        self.nic = nic
        self.first = root.releases(suite.first)[-1]
        self.second = root.releases(suite.second)[-1]
        self.series = suite.first
        self.oldest = root.releases(suite.first)[0]
        self.pristine = ""

    def _run_with(self, folder: Path, script: str) -> str:
        return self.root.run(script, "--ro-bind", folder, "/mnt")

    def _boot(self, release: str, driver: str, *arguments: str) -> str:
        return boot.expect(self.root, self.nic, release, driver, *arguments)

    def _driver_files(self) -> str:
        """All of ixgbe that the first kernel could load, or be steered by."""
        return self.root.run(
            f"find /etc /lib/modules/{self.first} /usr/local /usr/sbin /usr/share "
            "-name '*ixgbe*' ! -type d -exec sha256sum {} + | sort"
        )

    def _on_disk(self, release: str, driver: str, version: str = VERSION) -> None:
        """modprobe's choice, and the initramfs's, are both that driver."""
        found = self.root.run(
            f"""
            unmkinitramfs /boot/initrd.img-{release} /tmp/initramfs
            for base in / /tmp/initramfs; do
                version=$(modinfo -b $base -k {release} -F version ixgbe)
                echo ${{version:-stock}}
            done
            """,
            "--tmpfs",
            "/tmp",
        ).split()
        wanted = f"bulk-{version}" if driver == "bulk" else "stock"
        if found != [wanted, wanted]:
            raise RigError(f"{release} and its initramfs have {found}, not {wanted}")

    def _remove_kernel(self, release: str) -> None:
        self.root.run(
            f"""
            apt-get -y purge '?name(^linux-.*{release.replace("+", ".")})'
            [ -z "$(find /lib/modules/{release} -name '*ixgbe*')" ]
            """
        )

    def _is_pristine(self) -> None:
        self._on_disk(self.first, "stock")
        self._has_its_first_files()

    def _has_its_first_files(self) -> None:
        if (now := self._driver_files()) != self.pristine:
            raise RigError(f"before:\n{self.pristine}\nafter:\n{now}")

    def package_comes_and_goes_without_a_kernel(self) -> None:
        self._run_with(
            cache.BUILD,
            f"""
            apt-get -y install /mnt/{DEB}
            dpkg --purge ixgbe-bulk-dkms
            [ ! -e /var/lib/dkms/ixgbe-bulk ]
            """,
        )

    def first_kernel_has_stock(self) -> None:
        self._run_with(OVERLAY, "cp -r /mnt/. /")
        self.root.add_kernel(self.first)
        self._on_disk(self.first, "stock")
        self.pristine = self._driver_files()

    def package_installs(self) -> None:
        self._run_with(cache.BUILD, f"apt-get -y install /mnt/{DEB}")
        self._on_disk(self.first, "bulk")

    def boots_forwards_and_switches(self) -> None:
        said = self._boot(self.first, "bulk", "check.switch", "check.all")
        _said(said, "# PASS: the data path")

    def unenrolled_key_boots_on_stock(self) -> None:
        console = self._boot(self.first, "stock", "module.sig_enforce=1")
        _said(console, "loading the stock ixgbe")
        _said(console, "Why: the kernel refused the module: under Secure Boot")

    def command_line_boots_on_stock(self) -> None:
        console = self._boot(self.first, "stock", "ixgbe-bulk=off")
        _said(console, "Why: the kernel command line")

    def failed_build_leaves_new_kernel_on_stock(self) -> None:
        self.root.run(f"echo '$(error broken)' >>/usr/src/{NAME}/Makefile")
        _said(self.root.add_kernel(self.second), "DKMS failed")
        self._on_disk(self.first, "bulk")
        self._on_disk(self.second, "stock")
        self._boot(self.second, "stock")

    def hook_says_why_a_kernel_stays_on_stock(self) -> None:
        source = f"/usr/src/{NAME}"
        hook = f"{source}/scripts/host/kernel-hook {self.second}"
        said = self.root.run(
            f"sed -i '$d' {source}/Makefile; rm -r {source}/stock; {hook}"
        )
        _said(said, "Install the package coccinelle")
        said = self.root.run(
            f"echo BUILD_EXCLUSIVE_KERNEL=^5 >>{source}/dkms.conf; {hook}"
        )
        _said(said, "this kernel is not supported")
        self._on_disk(self.second, "stock")

    def reinstalling_serves_both_kernels(self) -> None:
        self._run_with(cache.BUILD, f"dpkg -i /mnt/{DEB}")
        self._on_disk(self.first, "bulk")
        self._on_disk(self.second, "bulk")

    def removing_a_kernel_spares_the_other(self) -> None:
        self._remove_kernel(self.second)
        self.root.run("[ -f /etc/modprobe.d/ixgbe-bulk.conf ]")
        self._on_disk(self.first, "bulk")

    def new_kernel_gets_the_driver(self) -> None:
        self.root.add_kernel(self.second)
        self._on_disk(self.second, "bulk")
        self._boot(self.second, "bulk")

    def oldest_kernel_gets_the_carried_source(self) -> None:
        said = self.root.add_kernel(self.oldest)
        _said(said, "install coccinelle")
        self._on_disk(self.oldest, "bulk")
        _said(self._boot(self.oldest, "bulk"), ", carried by ixgbe-bulk")
        self._remove_kernel(self.oldest)

    def with_coccinelle_it_gets_its_own_source(self) -> None:
        self.root.run("apt-get -y install coccinelle")
        self.root.add_kernel(self.oldest)
        self._on_disk(self.oldest, "bulk")
        headers = f"linux-headers-{self.oldest}"
        version = self.root.run(f"dpkg-query -W -f '${{Version}}' {headers}")
        source = self.root.run(f"modinfo -k {self.oldest} -F stock_source ixgbe")
        _said(source, f"from linux-source-{self.series} {version}")
        self._remove_kernel(self.oldest)

    def purge_boots_on_stock(self) -> None:
        self.root.run("apt-get -y purge ixgbe-bulk-dkms")
        self._is_pristine()
        self._on_disk(self.second, "stock")
        self._boot(self.first, "stock")
        # Each later installation would build for it too.
        self._remove_kernel(self.second)

    def released_package_upgrades(self) -> None:
        self._run_with(
            released.package().parent, f"apt-get -y install /mnt/{released.DEB}"
        )
        self._on_disk(self.first, "bulk", released.VERSION)
        self._run_with(
            cache.BUILD,
            f"""
            apt-get -y install /mnt/{DEB}
            [ ! -e /var/lib/dkms/ixgbe-bulk/{released.VERSION} ]
            [ ! -e /usr/src/ixgbe-bulk-{released.VERSION} ]
            [ ! -L /usr/sbin/ixgbe-bulk-switch ]
            /usr/sbin/ixgbe-bulk switch --help
            """,
        )
        self._on_disk(self.first, "bulk")

    def upgraded_package_purges(self) -> None:
        self.root.run("apt-get -y purge ixgbe-bulk-dkms")
        self._is_pristine()

    def tarball_installs_with_dkms(self) -> None:
        self._run_with(
            cache.BUILD,
            f"""
            tar -C /usr/src -xf /mnt/{NAME}.tar.gz
            dkms install ixgbe-bulk/{VERSION} -k {self.first}
            """,
        )
        self._on_disk(self.first, "bulk")
        self.root.run(f"dkms remove ixgbe-bulk/{VERSION} --all; rm -r /usr/src/{NAME}")
        self._is_pristine()

    def clone_builds_installs_and_uninstalls(self) -> None:
        self.root.run("apt-get -y install git")
        make = f"make -C /root/clone KVER={self.first}"
        self._run_with(
            cache.REPO,
            f"""
            git config --global safe.directory '*'
            git clone file:///mnt /root/clone
            {make}
            {make} install SIGN_KEY=/var/lib/dkms/mok.key \\
                SIGN_CERT=/var/lib/dkms/mok.pub
            modinfo -k {self.first} -F signer ixgbe | grep DKMS
            """,
        )
        self._on_disk(self.first, "bulk")
        self._boot(self.first, "bulk")
        self.root.run(f"{make} uninstall")
        self._is_pristine()

    def pkgbuild_makes_a_package(self) -> None:
        self._run_with(
            cache.BUILD,
            f"""
            apt-get -y install makepkg libarchive-tools pacman-package-manager python3
            tar -C /srv -xf /mnt/{NAME}.tar.gz
            cd /srv/{NAME}/packaging
            chown nobody .
            setpriv --reuid=nobody makepkg --nodeps
            mkdir /srv/arch
            bsdtar -C /srv/arch -xf ixgbe-bulk-dkms-{VERSION}-1-any.pkg.tar*
            /srv/arch/usr/bin/ixgbe-bulk switch --help
            [ ! -e /srv/arch/usr/sbin ]
            dpkg-deb -x /mnt/{DEB} /srv/debian
            diff -r /srv/{{arch,debian}}/usr/src
            """,
        )

    def source_comes_from_dnf_or_from_usr_src(self) -> None:
        self.root.run("apt-get -y install createrepo-c dnf dnf-plugins-core rpm")
        self._run_with(HERE, f"/mnt/foreign-source.sh /srv/{NAME}")

    def rpm_installs_with_dracut(self) -> None:
        self._run_with(
            cache.BUILD,
            f"""
            apt-mark manual initramfs-tools-core
            apt-get -y install dracut
            rpmbuild -tb /mnt/{NAME}.tar.gz
            rpm --install --nodeps ~/rpmbuild/RPMS/noarch/ixgbe-bulk-dkms-*.rpm
            """,
        )
        self._boot(self.first, "bulk")

    def dracut_image_falls_back_on_stock(self) -> None:
        self.unenrolled_key_boots_on_stock()

    def rpm_is_erased(self) -> None:
        self.root.run(
            f"""
            rpm --erase ixgbe-bulk-dkms
            lsinitrd /boot/initrd.img-{self.first} >/srv/listed
            [ "$(grep -cE 'ixgbe(-bulk|.stock)|updates/' /srv/listed)" = 0 ]
            [ -z "$(find /usr/lib/dracut /usr/src -name '*ixgbe*')" ]
            """
        )
        self._has_its_first_files()


STEPS: tuple[Callable[[Host], None], ...] = (
    Host.package_comes_and_goes_without_a_kernel,
    Host.first_kernel_has_stock,
    Host.package_installs,
    Host.boots_forwards_and_switches,
    Host.unenrolled_key_boots_on_stock,
    Host.command_line_boots_on_stock,
    Host.failed_build_leaves_new_kernel_on_stock,
    Host.hook_says_why_a_kernel_stays_on_stock,
    Host.reinstalling_serves_both_kernels,
    Host.removing_a_kernel_spares_the_other,
    Host.new_kernel_gets_the_driver,
    Host.oldest_kernel_gets_the_carried_source,
    Host.with_coccinelle_it_gets_its_own_source,
    Host.purge_boots_on_stock,
    Host.released_package_upgrades,
    Host.upgraded_package_purges,
    Host.tarball_installs_with_dkms,
    Host.clone_builds_installs_and_uninstalls,
    Host.pkgbuild_makes_a_package,
    Host.source_comes_from_dnf_or_from_usr_src,
    Host.rpm_installs_with_dracut,
    Host.dracut_image_falls_back_on_stock,
    Host.rpm_is_erased,
)
