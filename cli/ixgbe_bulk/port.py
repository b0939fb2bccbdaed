# SPDX-License-Identifier: GPL-2.0
"""What can be read of one ixgbe port."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import system

NET = Path("/sys/class/net")
# ethtool sets a feature by one name, and lists it by another.
FEATURES = {
    "loopback": "loopback",
    "lro": "large-receive-offload",
    "ntuple": "ntuple-filters",
    "rx-vlan-filter": "rx-vlan-filter",
    "rxvlan": "rx-vlan-offload",
}
# Private flags that are off by default, as each gives something up.
TRADES = ("dma-share-cards", "xdp-whole-pages")


def own_flags(flags: Mapping[str, bool]) -> list[str]:
    """The private flags that this driver adds: page-pool and all after it."""
    names = list(flags)
    return names[names.index("page-pool") :] if "page-pool" in names else []


def mechanisms(flags: Mapping[str, bool]) -> list[str]:
    """Those of them that switch a part of the fast path, and are on by default."""
    return [name for name in own_flags(flags) if name not in TRADES]


@dataclass(frozen=True)
class Port:
    """A network interface of the ixgbe driver, ours or stock."""

    name: str

    @property
    def path(self) -> Path:
        """Its folder in sysfs."""
        return NET / self.name

    @property
    def pci(self) -> str:
        """Its PCI address."""
        return (self.path / "device").resolve().name

    @property
    def index(self) -> int:
        """Its interface index."""
        return int((self.path / "ifindex").read_text())

    @property
    def word(self) -> str:
        """Its name, as it has to be typed into a shell."""
        if self.name.isprintable():
            return shlex.quote(self.name)
        return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(self.name)) + "'"

    @property
    def queues(self) -> int:
        """How many Rx queues it has."""
        return len(list(self.path.glob("queues/rx-*")))

    def need_plain_name(self) -> None:
        """Refuse a port that ethtool could not set up again."""
        if self.name == "*" or self.name.startswith("-"):
            raise system.Error(f"ethtool cannot name the port {self.word}: rename it")

    def read(self, attribute: str) -> str:
        """A file below its folder."""
        return system.read(self.path / attribute)

    def link(self) -> dict[str, Any]:
        """What "ip link" shows."""
        return system.listing("ip", "-details", "link", "show", "dev", self.name)[0]

    def ethtool(self, option: str, *arguments: str) -> dict[str, str]:
        """The "name: value" lines that ethtool prints."""
        # ethtool takes the name "*" for all ports. Netlink then heads each port's
        # part, and an ioctl passes over a colon after a name.
        name = "*:" if self.name == "*" and option in ("-i", "-S") else self.name
        text = system.run("ethtool", option, name, *arguments)
        if name == "*" and " for *:\n" in text:
            text = re.split(r" for [^ ]+:\n", text.partition(" for *:\n")[2])[0]
        return dict(re.findall(r"^\s*(\S[^:\n]*?) *:[ \t]+(.*)$", text, re.MULTILINE))

    def counters(self) -> dict[str, int]:
        """All of "ethtool -S"."""
        return {name: int(value) for name, value in self.ethtool("-S").items()}

    def flags(self) -> dict[str, bool]:
        """The private flags, stock's and ours."""
        return {k: v == "on" for k, v in self.ethtool("--show-priv-flags").items()}

    def features(self) -> dict[str, bool]:
        """Those of FEATURES."""
        listed = self.ethtool("-k")
        return {k: listed[name].startswith("on") for k, name in FEATURES.items()}

    def copybreak(self) -> int:
        """The longest frame that takes the copy tier."""
        return int(self.ethtool("--get-tunable", "tx-copybreak")["tx-copybreak"])

    def dma_mode(self) -> str | None:
        """The mode that the driver chose, if the port has our data path."""
        return self.read("bulk/dma_mode") or None

    def socket_queues(self) -> set[int]:
        """The queues that have an AF_XDP socket. Only root is told."""
        listed = system.attempt("ss", "--xdp", "--all").stdout
        return set(map(int, re.findall(rf" {re.escape(self.name)}:q(\d+)", listed)))

    def irqs(self) -> dict[int, Path]:
        """The /proc folder of each queue vector's interrupt, while it is up."""
        numbers = [irq.name for irq in self.path.glob("device/msi_irqs/*")]
        found = {}
        for folder in (Path("/proc/irq", number) for number in numbers):
            for handler in folder.glob("*/"):
                if vector := re.search(r"-(?:TxRx|rx|tx)-(\d+)$", handler.name):
                    found[int(vector[1])] = folder
        return dict(sorted(found.items()))


def every() -> list[Port]:
    """The ixgbe ports of this network namespace."""
    drivers = sorted(NET.glob("*/device/driver"))
    return [Port(d.parts[-3]) for d in drivers if d.resolve().name == "ixgbe"]


def named(name: str) -> Port:
    """The port that the user means, by its name, an altname or its PCI address."""
    ports = every()
    if Port(name) in ports:
        return Port(name)
    try:
        (link,) = system.listing("ip", "link", "show", "dev", name)
        found = [port for port in ports if port.name == link["ifname"]]
        cause = f"{name} is not an ixgbe port"
    except (system.Error, ValueError):
        found = [port for port in ports if port.pci in (name, f"0000:{name}")]
        cause = f"there is no port '{name}'"
    if not found:
        known = ", ".join(port.name for port in ports) or "none"
        raise system.Error(f"{cause} (ixgbe ports: {known})")
    return found[0]


def chosen(names: list[str]) -> list[Port]:
    """Those that are named, each once, or else all."""
    return list(dict.fromkeys(map(named, names))) or every()
