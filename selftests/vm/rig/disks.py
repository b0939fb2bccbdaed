# SPDX-License-Identifier: GPL-2.0
"""The guest's initramfs and disks."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from . import cache, host, tools

GUEST = cache.VM / "guest"
# Parts of the tools root that are of no use in the guest.
HIDDEN = (
    "usr/include",
    "usr/lib/gcc",
    "usr/lib/llvm-19",
    "usr/lib/ocaml",
    "usr/libexec/gcc",
    "usr/share/doc",
    "usr/share/qemu",
    "var/cache",
    "var/lib/apt",
)
ROOTS_KEPT = 3


def _make_ext4(image: Path, mounts: list[str | Path], size: str) -> None:
    """Make a sparse image of the tree that mounts put together at /tree."""
    if os.geteuid():
        mounts = ["--unshare-user", "--uid", "0", "--gid", "0", *mounts]
    features = "^has_journal,^metadata_csum,^resize_inode,^orphan_file"
    command = ["mke2fs", "-q", "-t", "ext4", "-O", features, "-d", "/tree"]
    host.run(tools.wrap([*command, image, size], options=mounts))


def image_of(tree: Path, image: Path, size: str = "4G") -> None:
    """Make a disk image of a directory."""
    _make_ext4(image, ["--ro-bind", tree, "/tree"], size)


def _make_root(image: Path) -> None:
    cache.say("making the guest's root disk")
    mounts: list[str | Path] = ["--ro-bind", tools.ROOT, "/tree"]
    for folder in HIDDEN:
        if (tools.ROOT / folder).is_dir():
            mounts += ["--tmpfs", f"/tree/{folder}"]
    with cache.lock("the tools root"):
        _make_ext4(image, mounts, "4G")


def root() -> Path:
    """The root disk, which machines share and never change."""
    tools.ensure()
    name = cache.digest([*sorted(tools.installed()), *HIDDEN])
    image = cache.ROOT / "roots" / name
    if not image.exists():
        cache.produce(image, _make_root)
        cache.prune(image.parent, ROOTS_KEPT)
    return image


def payload(files: Mapping[str, Path], image: Path) -> None:
    """Make the disk at /rig: a snapshot of files, by their names there."""
    mounts: list[str | Path] = []
    for name, path in files.items():
        mounts += ["--ro-bind", path.resolve(), f"/tree/{name}"]
    _make_ext4(image, mounts, "2G")


def initramfs(modules: Iterable[Path], archive: Path) -> None:
    """Make an initramfs that loads modules, in order, and mounts the disks."""
    tree = archive.with_suffix(".tree")
    for folder in ("bin", "dev", "modules", "proc", "root"):
        (tree / folder).mkdir(parents=True)
    shutil.copy(tools.ensure() / "usr/bin/busybox", tree / "bin")
    shutil.copy(GUEST / "initramfs-init", tree / "init")
    for number, module in enumerate(modules):
        shutil.copy(module, tree / "modules" / f"{number:02}-{module.name}")
    pack = 'find . | cpio --quiet -o -H newc -R 0:0 >"$0"'
    tools.run(["sh", "-c", pack, archive], cwd=tree)
