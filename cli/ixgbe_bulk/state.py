# SPDX-License-Identifier: GPL-2.0
"""A port's state: its settings, the way that frames take, and where they are lost."""

from collections.abc import Mapping
from dataclasses import dataclass

from . import counters, host, losses
from .counters import Figures
from .port import Port

# IFLA_XDP_ATTACHED; the last stands for several at once.
XDP_MODES = {1: "native", 2: "generic", 3: "offloaded", 4: "several"}


@dataclass(frozen=True)
class State:
    """Its fields are the keys of a port in "status --json"."""

    name: str
    pci: str
    card: str
    link: str  # "up", "no carrier" or "down"
    speed: int | None  # Mb/s
    mtu: int
    promiscuous: bool
    program: str | None  # one of XDP_MODES
    path: str  # "bulk" or "stock", for received frames
    why_stock: str | None
    why_no_target: str | None  # of redirects
    dma_mode: str | None
    flags: Mapping[str, bool]
    features: Mapping[str, bool]
    counts: Mapping[str, Figures]  # since the driver was loaded
    losses: Mapping[str, int]  # likewise
    rates: Mapping[str, Figures]  # frames a second, over the sample


def why_stock(port: Port) -> str | None:
    """Why received frames do not take our path."""
    if not (port.path / "bulk").is_dir():
        return None if port.flags().get("page-pool") else "the stock driver is running"
    return port.read("bulk/why_stock") or None


def _why_no_target(port: Port, has_program: bool) -> str | None:
    if not (port.path / "bulk").is_dir():
        return None if has_program else "attach a program"
    return port.read("bulk/why_no_target") or None


def of(port: Port, totals: Mapping[str, int], rates: Figures) -> State:
    """Read it."""
    link = port.link()
    running = "LOWER_UP" in link["flags"]
    speed = port.read("speed")
    program = XDP_MODES[link["xdp"]["mode"]] if "xdp" in link else None
    why = why_stock(port)
    return State(
        name=port.name,
        pci=port.pci,
        card=host.card(port),
        link="up" if running else "no carrier" if "UP" in link["flags"] else "down",
        speed=int(speed) if running and speed.isdecimal() else None,
        mtu=link["mtu"],
        promiscuous=link["promiscuity"] > 0,
        program=program,
        path="stock" if why else "bulk",
        why_stock=why,
        why_no_target=_why_no_target(port, program in ("native", "several")),
        dma_mode=port.dma_mode(),
        flags=port.flags(),
        features=port.features(),
        counts=counters.grouped(totals),
        losses=losses.among(totals),
        rates={
            "frames": {"received": rates["rx_packets"], "sent": rates["tx_pkts_nic"]},
            **counters.grouped(rates),
            "losses": {name: n for name, n in losses.finest(rates).items() if n},
        },
    )
