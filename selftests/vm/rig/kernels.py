# SPDX-License-Identifier: GPL-2.0
"""Debian's kernels: image, modules, headers and source of a series."""

import importlib
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from . import apt, cache, host, kmods, tools
from .errors import RigError

SUITES = {"6.1": "bookworm", "6.12": "bookworm", "7.3": "trixie-backports"}
DEFAULT = "6.12"
# The stock driver, the kernel's linters, and its selftests with their needs.
SOURCE_PARTS = (
    "Makefile",
    "Documentation/netlink",
    "arch/x86/include",
    "drivers/net/ethernet/intel",
    "include",
    "kernel/bpf",
    "scripts",
    "tools",
)


@dataclass(frozen=True)
class Kernel:
    """What it takes to build for a kernel and to boot it."""

    name: str
    release: str
    image: Path  # a bzImage, or a vmlinux with a PVH entry point
    modules: Path  # lib/modules/<release>, indexed by depmod
    headers: Path  # the kbuild tree
    source: Path  # a tree that has the stock driver
    config: Path


def packages(series: str) -> tuple[str, list[str]]:
    """The newest release of a series, and the packages that make it up."""
    suite = SUITES[series]
    source = f"linux-source-{series}"
    headers = [
        name
        for name in apt.names(f"linux-headers-{series}.", suite)
        if re.fullmatch(r"linux-headers-[\d.]+(-\d+|\+\w+)-amd64", name)
    ]
    if not headers:
        raise RigError(f"Debian {suite} no longer has Linux {series}")
    version = apt.show([source], suite)[0]["Version"]
    for fields in apt.show(headers, suite):
        if fields["Version"] == version:
            break
    else:
        raise RigError(f"Debian {suite} has no headers for {source} {version}")
    release = fields["Package"].removeprefix("linux-headers-")
    names = [source, fields["Package"]]
    names += re.findall(r"linux-(?:headers|kbuild)-[^ ,]+", fields["Depends"])
    if apt.names(f"linux-modules-{release}", suite):
        parts = ("base", "binary-unsigned", "modules")
        return release, names + [f"linux-{part}-{release}" for part in parts]
    return release, [*names, f"linux-image-{release}-unsigned"]


def _extract_vmlinux(bzimage: Path, vmlinux: Path) -> None:
    """Decompress here what the guest would take seconds over at each boot."""
    data = bzimage.read_bytes()
    # The x86 boot protocol: setup_sects, payload_offset and payload_length.
    offset, length = struct.unpack_from("<II", data, 0x248)
    start = (data[0x1F1] + 1) * 512 + offset
    packed = vmlinux.with_suffix(".xz" if data[start] == 0xFD else ".zst")
    packed.write_bytes(data[start : start + length - 4])  # less its size
    tools.run(["unxz" if packed.suffix == ".xz" else "unzstd", packed])
    packed.unlink(missing_ok=True)


def _relocate(makefile: Path) -> None:
    """Make Debian's headers work outside /usr/src."""
    makefile.write_text(
        "usr_src := $(realpath $(dir $(lastword $(MAKEFILE_LIST)))/..)\n"
        + makefile.read_text().replace("/usr/src", "$(usr_src)")
    )


def _fetch(series: str, home: Path) -> None:
    tools.ensure()
    release, names = packages(series)
    cache.say(f"fetching and unpacking Linux {release}")
    debs, files = home / "debs", home / "files"
    for deb in apt.download(names, debs, SUITES[series]):
        host.run(["dpkg-deb", "--extract", deb, files])

    _extract_vmlinux(next(files.rglob("vmlinuz*")), home / "vmlinux")
    modules = next(files.rglob(f"lib/modules/{release}/kernel")).parent
    kmods.copy_subset(modules, home / "lib/modules" / release)
    tools.run(["depmod", "--basedir", home, release])

    (files / f"usr/src/linux-source-{series}.tar.xz").rename(archive(home))
    (home / "source").mkdir()
    parts = [f"linux-source-{series}/{part}" for part in SOURCE_PARTS]
    tar = ["tar", "--strip-components=1", "--no-same-owner", "-I", "xz -T0"]
    tools.run([*tar, "-xf", archive(home), *parts], cwd=home / "source")

    (home / "usr/lib").mkdir(parents=True)
    for pattern in ("usr/src/linux-headers-*", "usr/lib/linux-kbuild-*"):
        for path in files.glob(pattern):
            target = home / path.relative_to(files)
            target.parent.mkdir(exist_ok=True)
            path.rename(target)
    _relocate(home / f"usr/src/linux-headers-{release}/Makefile")
    cache.remove(debs)
    cache.remove(files)


def archive(home: Path) -> Path:
    """The whole source, given the folder that holds a kernel's image."""
    return home / "source.tar.xz"


def check(name: str) -> None:
    """Refuse a name that get() does not know."""
    if name not in (known := [*SUITES, "debug"]):
        raise RigError(f"unknown kernel '{name}': choose from {', '.join(known)}")


def get(name: str) -> Kernel:
    """A series' kernel, fetched on first use, or the debug kernel."""
    if name == "debug":
        # Not at the top: that module builds on this one.
        debug: Kernel = importlib.import_module("rig.debug_kernel").get()
        return debug
    check(name)
    home = cache.produce(
        cache.ROOT / "kernels" / name, lambda partial: _fetch(name, partial)
    )
    modules = next((home / "lib/modules").iterdir())
    headers = home / f"usr/src/linux-headers-{modules.name}"
    return Kernel(
        name=name,
        release=modules.name,
        image=home / "vmlinux",
        modules=modules,
        headers=headers,
        source=home / "source",
        config=headers / ".config",
    )
