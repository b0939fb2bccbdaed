# SPDX-License-Identifier: GPL-2.0
"""Choose and order the kernel modules that the guest gets."""

import lzma
import re
from collections.abc import Iterable
from pathlib import Path

# Kept from a Debian kernel, below kernel/, with all that they depend on.
KEPT = re.compile(
    r"""
    net/(8021q|9p|bridge|core|ipv4|ipv6|netfilter|netlink|packet|sched|xdp
         |xfrm|tls)/
    | crypto/ | lib/(lib)?crc
    | fs/(9p|configfs|ext4)/
    | drivers/(uio|vfio|virtio)/
    | drivers/block/virtio_blk | drivers/scsi/fcoe/
    | drivers/net/(bonding/|dummy|macvlan|netconsole|tun|veth|vxlan/)
    | drivers/net/ethernet/intel/ixgbe(vf)?/
    """,
    re.VERBOSE,
)


def _name(path: Path) -> str:
    return path.name.partition(".")[0].replace("-", "_")


def _add(path: Path, data: bytes) -> None:
    if not path.exists():
        partial = path.with_name(path.name + ".partial")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.rename(path)


def copy_subset(source: Path, target: Path) -> None:
    """Copy the modules of use here, decompressed: the guest is slow at it.

    Files that target has are left alone, as a machine may be reading them.
    """
    paths = {_name(path): path for path in source.glob("kernel/**/*.ko*")}
    pending = [
        name
        for name, path in paths.items()
        if KEPT.match(str(path.relative_to(source / "kernel")))
    ]
    while pending:
        if not (path := paths.pop(pending.pop(), None)):
            continue
        data = path.read_bytes()
        copy = target / path.relative_to(source)
        if path.suffix == ".xz":
            data, copy = lzma.decompress(data), copy.with_suffix("")
        _add(copy, data)
        if depends := re.search(rb"\0depends=([\w,-]+)\0", data):
            pending += depends[1].decode().replace("-", "_").split(",")
    for index in source.glob("modules.*"):
        _add(target / index.name, index.read_bytes())


def load_order(modules: Path, names: Iterable[str]) -> list[Path]:
    """The files to load for names, each after those that it needs.

    A name without a file is taken to be built in.
    """
    chains: dict[str, list[str]] = {}
    for line in (modules / "modules.dep").read_text().splitlines():
        file, _, needs = line.partition(":")
        chains[_name(Path(file))] = [*reversed(needs.split()), file]
    files = (file for name in names for file in chains.get(name, ()))
    return [modules / file for file in dict.fromkeys(files)]
