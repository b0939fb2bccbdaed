# SPDX-License-Identifier: GPL-2.0
"""Debian's kernels: image, modules, headers and source of each."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path

from . import apt, cache, host, kmods, tools
from .errors import RigError

_SERIES = (cache.REPO / "scripts/series.txt").read_text()
# By series, the suites that have its oldest and its newest release.
ARCHIVE = {
    series: suites
    for series, *suites in map(str.split, re.findall(r"(?m)^\d.*", _SERIES))
}
# What may follow a series in a kernel's name.
VARIANTS = ("", "-oldest", "-rt")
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


def _suite(name: str) -> str:
    series, _, variant = name.partition("-")
    return ARCHIVE[series][0 if variant == "oldest" else -1]


def _packages(name: str) -> tuple[str, list[str]]:
    """A kernel's release, and the packages that make it up."""
    series, _, variant = name.partition("-")
    suite, source = _suite(name), f"linux-source-{series}"
    flavour = "rt-amd64" if variant == "rt" else "amd64"
    headers = [
        package
        for package in apt.names(f"linux-headers-{series}.", suite)
        if re.fullmatch(rf"linux-headers-[\d.]+(-\d+|\+\w+)-{flavour}", package)
    ]
    if not headers:
        raise RigError(f"Debian {suite} no longer has Linux {name}")
    version = apt.versions(source, suite)[-1 if variant == "oldest" else 0]
    for fields in apt.show(headers, suite):
        if fields["Version"] == version:
            break
    else:
        raise RigError(f"Debian {suite} has no headers for {source} {version}")
    release = fields["Package"].removeprefix("linux-headers-")
    names = [f"{source}={version}", fields["Package"]]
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


def _choice_stamp(home: Path) -> Path:
    """Exists once home has the modules that this checkout keeps."""
    return home / f"modules-{cache.digest([kmods.KEPT.pattern])}"


def _keep_modules(files: Path, home: Path, release: str) -> None:
    modules = next(files.rglob(f"lib/modules/{release}/kernel")).parent
    kmods.copy_subset(modules, home / "lib/modules" / release)
    tools.run(["depmod", "--basedir", home, release])
    _choice_stamp(home).touch()


def _add_modules(name: str, home: Path) -> None:
    """Complete a kernel that was fetched with another choice of modules."""
    release, names = _packages(name)
    if not (home / "lib/modules" / release).exists():
        raise RigError(f"{home} lacks modules that Debian has replaced: delete it")
    cache.say(f"fetching further modules of Linux {release}")
    wanted = [n for n in names if n.startswith(("linux-image-", "linux-modules-"))]
    scratch = home / "adding"
    cache.remove(scratch)
    for deb in apt.download(wanted, scratch, _suite(name)):
        host.run(["dpkg-deb", "--extract", deb, scratch / "files"])
    _keep_modules(scratch / "files", home, release)
    cache.remove(scratch)


def _fetch(name: str, home: Path) -> None:
    tools.ensure()
    series = name.partition("-")[0]
    release, names = _packages(name)
    cache.say(f"fetching and unpacking Linux {release}")
    debs, files = home / "debs", home / "files"
    for deb in apt.download(names, debs, _suite(name)):
        host.run(["dpkg-deb", "--extract", deb, files])

    _extract_vmlinux(next(files.rglob("vmlinuz*")), home / "vmlinux")
    _keep_modules(files, home, release)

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


def get(name: str) -> Kernel:
    """A kernel such as 6.1 or 6.1-rt, fetched on first use."""
    home = cache.produce(
        cache.ROOT / "kernels" / name, lambda partial: _fetch(name, partial)
    )
    with cache.lock(f"kernels/{name}"):
        if not _choice_stamp(home).exists():
            _add_modules(name, home)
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
