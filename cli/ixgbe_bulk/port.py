# SPDX-License-Identifier: GPL-2.0
"""What can be read of one ixgbe port."""

import re
from collections.abc import Mapping, Sequence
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
    "rxvlan": "rx-vlan-offload",
}
UNKNOWN = "unknown"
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

    def read(self, attribute: str) -> str:
        """A file below its folder."""
        return system.read(self.path / attribute)

    def link(self) -> dict[str, Any]:
        """What "ip link" shows."""
        return system.listing("ip", "-details", "link", "show", "dev", self.name)[0]

    def ethtool(self, option: str, *arguments: str) -> dict[str, str]:
        """The "name: value" lines that ethtool prints."""
        text = system.run("ethtool", option, self.name, *arguments)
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

    def dma_mode(self, log: Sequence[str]) -> str:
        """The mode that the driver chose. Only the log has it, except for one."""
        said = re.findall(rf"{self.pci}: bulk: DMA mode (\w+)", "\n".join(log))
        if said:
            return str(said[-1])
        translates = self.read("device/iommu_group/type").startswith("DMA")
        return "iommu" if translates else UNKNOWN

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
    """The port that the user means."""
    ports = every()
    if Port(name) in ports:
        return Port(name)
    known = ", ".join(port.name for port in ports) or "none"
    exists = name in (path.name for path in NET.glob("*"))
    cause = f"{name} is not an ixgbe port" if exists else f"there is no port '{name}'"
    raise system.Error(f"{cause} (ixgbe ports: {known})")
