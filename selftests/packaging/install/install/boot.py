# SPDX-License-Identifier: GPL-2.0
"""Boot a root's own kernel and initramfs in the VM."""

import dataclasses
import os
import tempfile
from pathlib import Path

from rig import cache, kernels, machine
from rig.errors import RigError

from .roots import Root

# Left out of the disk image, which is then made in seconds.
NOT_NEEDED = ("boot", "usr/src", "usr/include", "usr/lib/gcc", "var")


def _export(root: Root, release: str, folder: Path) -> None:
    options: list[str | Path] = ["--bind", folder, "/mnt"]
    options += ["--bind", root.path, "/media"]
    for name in NOT_NEEDED:
        options += ["--tmpfs", f"/media/{name}"]
    root.run(
        f"""
        cp /boot/vmlinuz-{release} /mnt/vmlinuz
        cp /boot/initrd.img-{release} /mnt/initrd
        mkdir /media/var/log
        mke2fs -q -t ext4 -O ^has_journal -d /media /mnt/disk 2G
        chown {os.geteuid()} /mnt/*
        """,
        *options,
    )


def expect(root: Root, nic: str, release: str, driver: str, *arguments: str) -> str:
    """Boot, and return what the console and the checks have said.

    That driver must come from the initramfs, and must forward.
    """
    with (
        tempfile.TemporaryDirectory(dir=root.path.parent) as name,
        cache.claim(root.log.parent / "boot") as out,
    ):
        folder = Path(name)
        _export(root, release, folder)
        kernel = dataclasses.replace(
            kernels.get(kernels.DEFAULT), image=folder / "vmlinuz"
        )
        start = ("root=/dev/vda", "rw", "fastboot", "systemd.unit=check.service")
        result = machine.run(
            machine.Machine(
                kernel=kernel,
                out=out,
                cpus=2,
                nic=nic,
                initramfs=folder / "initrd",
                root=folder / "disk",
                kernel_args=(*start, f"check.driver={driver}", *arguments),
                timeout=1200,
            )
        )
    with root.log.open("a") as log:
        log.write(f"$ boot {release} {' '.join(arguments)}\n{result.output}")
    if not result.ok:
        raise RigError(f"{result.report()}\n{result.output[-3000:]}")
    return result.console + result.output
