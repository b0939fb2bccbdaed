# SPDX-License-Identifier: GPL-2.0
"""Save the ports' settings, and give them to the ports of a newly loaded driver."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import system, tuning
from .port import Port
from .routing import Routing

# "ip link" shows each by the first name, and sets it by the second.
LINK_VALUES = {
    "address": "address",
    "broadcast": "broadcast",
    "mtu": "mtu",
    "txqlen": "txqueuelen",
    "group": "group",
    "ifalias": "alias",
    **{name: name for name in ("gso_max_size", "gso_max_segs", "gro_max_size")},
    **{name: name for name in ("gso_ipv4_max_size", "gro_ipv4_max_size")},
}
LINK_FLAGS = {
    "PROMISC": ("promisc", "on", "off"),
    "ALLMULTI": ("allmulticast", "on", "off"),
    "MULTICAST": ("multicast", "on", "off"),
    "DYNAMIC": ("dynamic", "on", "off"),
    "NOARP": ("arp", "off", "on"),
}
SYSFS = (
    "gro_flush_timeout",
    "napi_defer_hard_irqs",
    "threaded",
    "queues/rx-*/rps_*",
    "queues/tx-*/xps_*",
    "queues/tx-*/tx_maxrate",
    "queues/tx-*/byte_queue_limits/limit_m*",
)
# Each has a twin in milliseconds, and the kernel complains when it is read.
OBSOLETE_SYSCTLS = ("base_reachable_time", "retrans_time")
# 10GBASE-T takes several seconds to train.
LINK_SECONDS = 30
# A deleted namespace gives its ports back in the background.
RETURN_SECONDS = 5
AWAY = f"ixgbe-bulk-{os.getpid()}"

Commands = Iterator[list[str]]
Complain = Callable[[str], None]


def _sysctls(port: Port) -> Iterator[Path]:
    for folder in Path("/proc/sys/net").glob("*/*/"):
        files = sorted((folder / port.name).glob("*"))
        yield from (file for file in files if file.name not in OBSOLETE_SYSCTLS)


def _texts(paths: Iterable[Path]) -> dict[Path, str]:
    writable = (path for path in paths if path.stat().st_mode & 0o200)
    return {path: text for path in writable if (text := system.read(path))}


def _write(texts: Mapping[Path, str], complain: Complain) -> None:
    for path, text in texts.items():
        try:
            if system.read(path) != text:
                path.write_text(text)
        except OSError as error:
            complain(f"{path}: {error.strerror}")


def _filter_entries(port: Port) -> Commands:
    """The unicast and multicast addresses that were added by command."""
    dev = ("dev", port.name)
    for line in system.run("ip", "maddress", "show", *dev).split("\n"):
        if line.endswith(" static"):
            yield ["ip", "maddress", "add", line.split()[1], *dev]
    if any(port.path.glob("upper_*")):
        return
    for entry in system.listing("bridge", "fdb", "show", *dev):
        if not int(entry["mac"][:2], 16) & 1:
            yield ["bridge", "fdb", "add", entry["mac"], *dev, "self"]


def _token(port: Port) -> Commands:
    words = system.attempt("ip", "token", "get", "dev", port.name).stdout.split()
    if words and words[1] != "::":
        yield ["ip", "token", "set", words[1], "dev", port.name]


@dataclass(frozen=True)
class SavedPort:
    """All of one port but its routing."""

    port: Port
    home: Path  # the PCI device's "net" folder
    link: Mapping[str, Any]
    ethtool: tuning.Tuning
    sysctls: Mapping[Path, str]
    sysfs: Mapping[Path, str]
    affinity: Mapping[int, str]
    additions: Sequence[list[str]]

    @classmethod
    def of(cls, port: Port) -> "SavedPort":
        """Save it."""
        return cls(
            port,
            port.path.resolve().parent,
            port.link(),
            tuning.save(port),
            _texts(_sysctls(port)),
            _texts(path for pattern in SYSFS for path in port.path.glob(pattern)),
            {v: system.read(i / "smp_affinity_list") for v, i in port.irqs().items()},
            [*_filter_entries(port), *_token(port)],
        )

    def _set(self, *words: str) -> list[str]:
        return ["ip", "link", "set", "dev", self.port.name, *words]

    def _present(self) -> Port:
        if not system.wait_for(lambda: any(self.home.iterdir()), RETURN_SECONDS):
            raise system.Error(f"{self.port.name} is in another network namespace")
        return Port(next(self.home.iterdir()).name)

    def index_commands(self) -> Commands:
        """Saved routes, firewalls and devmaps know a port by its index. That
        can be chosen only as the port enters a network namespace.
        """
        name = self._present().name
        back = ["ip", "-n", AWAY, "link", "set", "dev", name, "netns", str(os.getpid())]
        yield ["ip", "link", "set", "dev", name, "netns", AWAY]
        yield [*back, "index", str(self.link["ifindex"])]
        # Another device has taken the index.
        if not any(self.home.iterdir()):
            yield back

    def aside_commands(self) -> Commands:
        """A new port may have got the name that belongs to another."""
        if (now := self._present().name) != self.port.name:
            aside = f"ixb{self.link['ifindex']}"
            yield ["ip", "link", "set", "dev", now, "down"]
            yield ["ip", "link", "set", "dev", now, "name", aside]

    def link_commands(self) -> Commands:
        """Those for a port that is still down."""
        name = self.port.name
        if (now := self._present().name) != name:
            yield ["ip", "link", "set", "dev", now, "name", name]
        link = self.port.link()
        for other in self.link.get("altnames", ()):
            if other not in link.get("altnames", ()):
                yield ["ip", "link", "property", "add", "dev", name, "altname", other]
        yield from tuning.commands(self.port, self.ethtool, tuning.WHILE_DOWN)
        for key, word in LINK_VALUES.items():
            # A bond gives its ports their address, and takes it back.
            lent = key == "address" and "master" in self.link
            if key in self.link and self.link[key] != link.get(key) and not lent:
                yield self._set(word, str(self.link[key]))
        for flag, (word, present, absent) in LINK_FLAGS.items():
            if (flag in self.link["flags"]) != (flag in link["flags"]):
                yield self._set(word, present if flag in self.link["flags"] else absent)

    def up_commands(self) -> Commands:
        """Those that follow."""
        yield from self.additions
        if "UP" in self.link["flags"]:
            yield self._set("up")
        yield from tuning.commands(self.port, self.ethtool, tuning.WHEN_UP)

    def is_ready(self) -> bool:
        """It has a carrier, if it had one."""
        return "LOWER_UP" not in self.link["flags"] or (
            self.port.read("operstate") in ("up", "dormant")
        )

    def files(self) -> dict[Path, str]:
        """Going up overwrites some. The other driver may have fewer vectors."""
        irqs = {
            irq / "smp_affinity_list": self.affinity[vector]
            for vector, irq in self.port.irqs().items()
            if vector in self.affinity
        }
        return {**self.sysctls, **self.sysfs, **irqs}


def _run(commands: Iterable[list[str]], complain: Complain) -> None:
    """No failure may keep the next port, or the routes, from their turn."""
    try:
        for command in commands:
            try:
                system.run(*command)
            except system.Error as error:
                complain(str(error))
    except (system.Error, OSError) as error:
        complain(str(error))


@contextmanager
def _namespace(complain: Complain) -> Iterator[None]:
    try:
        _run([["ip", "netns", "add", AWAY]], complain)
        yield
    finally:
        system.attempt("ip", "netns", "delete", AWAY)


def _let_udev_finish() -> None:
    if shutil.which("udevadm"):
        system.attempt("udevadm", "settle", "--timeout=20")


@dataclass(frozen=True)
class Snapshot:
    """The ports of this network namespace."""

    ports: Sequence[SavedPort]
    routing: Routing

    @classmethod
    def of(cls, ports: Sequence[Port]) -> "Snapshot":
        """Save them; nothing is changed."""
        return cls([SavedPort.of(port) for port in ports], Routing.of(ports))

    def restore_links(self, complain: Complain) -> None:
        """The first half, which leaves the ports down and without addresses."""
        ports = [saved for saved in self.ports if saved.home.is_dir()]
        _let_udev_finish()
        with _namespace(complain):
            for saved in ports:
                _run(saved.index_commands(), complain)
        _let_udev_finish()
        for saved in ports:
            _run(saved.aside_commands(), complain)
        for saved in ports:
            _run(saved.link_commands(), complain)
            # The second half writes them again, and complains then.
            _write(saved.sysctls, lambda _: None)

    def restore_rest(self, complain: Complain) -> None:
        """The second half. A nexthop needs a carrier."""
        for saved in self.ports:
            _run(saved.up_commands(), complain)
        system.wait_for(lambda: all(p.is_ready() for p in self.ports), LINK_SECONDS)
        for saved in self.ports:
            _write(saved.files(), complain)
        for refused in self.routing.restore():
            complain(refused)
