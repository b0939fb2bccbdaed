# SPDX-License-Identifier: GPL-2.0
"""The cases of "check", in an order that restarts the port least often."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from . import system
from .borrow import STANDARD_MTU
from .frames import ETH_HLEN, SHORTEST
from .port import Port
from .programs import Action

JUMBO_MTU = 9710
RX_BUFFER = 3072
COPYBREAK = 256
# Under the 17 bytes that the hardware can send.
RUNT = 16
# The shortest Rx ring that gets 2 MB mappings, and their order as an allocation.
HUGE_RING, HUGE_ORDER = 456, 9

STANDARD = range(SHORTEST, STANDARD_MTU + ETH_HLEN + 1)
JUMBO = range(STANDARD.stop, JUMBO_MTU + ETH_HLEN + 1)
# Those that end close to either side of a buffer's end, and the longest.
EDGES = [n for n in JUMBO if (n + 16) % RX_BUFFER <= 32 or n > JUMBO.stop - 16]


@dataclass(frozen=True)
class Case:
    """Frames of each length go round the loop, and the program acts on them."""

    name: str
    action: Action | None  # None: no program
    counts: Sequence[str] = ()  # counters that each act must move
    lengths: Sequence[int] = STANDARD
    laps: int = 1
    arrives: bool = True
    intact: int | None = None  # bytes that are to arrive; None: all
    off: Sequence[str] = ()  # private flags; the others are on
    copybreak: int = COPYBREAK
    in_bulks: bool = False  # one flow, whose frames gather before each poll
    dma_mode: str | None = None  # the only one in which the case applies
    shows: str | None = None  # the case repeats until this counter moves
    lacks: Callable[[Port], str | None] | None = None  # why the host rules that out

    @property
    def mtu(self) -> int:
        """What its frames need."""
        return JUMBO_MTU if max(self.lengths) in JUMBO else STANDARD_MTU


SENT = ("rx_xdp_tx", "tx_xdp_packets")
REDIRECTED = ("rx_xdp_redirect", "tx_xdp_packets")
MAPPED = ("dma-retain", "dma-direct")

STOCK = Case("stock_path", Action.TX, off=["page-pool"])
STACK = Case("stack", None, laps=0)
RETAINED = Case("xdp_tx", Action.TX, [*SENT, "tx_xdp_retained"])
REDIRECT = Case("xdp_redirect", Action.REDIRECT, REDIRECTED)
DIRECT = Case(
    "tier_direct",
    Action.TX,
    SENT,
    off=["dma-retain"],
    dma_mode="direct",
    shows="tx_xdp_direct",
)
SG = Case(
    "tier_sg",
    Action.TX,
    SENT,
    off=MAPPED,
    copybreak=0,
    in_bulks=True,
    shows="tx_xdp_sg",
)
SINGLE = Case(
    "tier_single",
    Action.TX,
    [*SENT, "tx_xdp_single"],
    off=[*MAPPED, "dma-sg"],
    copybreak=0,
)


def _jumbo(case: Case, lengths: Sequence[int] = EDGES) -> Case:
    return replace(case, name=f"jumbo_{case.name}", lengths=lengths)


def _lacks_huge(port: Port) -> str | None:
    if int(port.ethtool("-g")["RX"]) < HUGE_RING:
        return f"needs an Rx ring of {HUGE_RING} descriptors"
    if port.read("device/removable") == "removable":
        return "the card is on an external port"
    zones = system.read(Path("/proc/buddyinfo")).splitlines()
    free = (int(count) for zone in zones for count in zone.split()[4 + HUGE_ORDER :])
    return None if any(free) else "the host has no free 2 MB page"


def _discarding(name: str, action: Action) -> Case:
    return Case(name, action, [f"rx_{name}"], arrives=False)


CASES = (
    STOCK,
    STACK,
    Case("xdp_pass", Action.PASS, ["rx_xdp_pass"]),
    _discarding("xdp_drop", Action.DROP),
    _discarding("xdp_aborted", Action.ABORT),
    RETAINED,
    Case(
        "xdp_tx_runt",
        Action.SHORTEN,
        [*SENT, "tx_xdp_padded"],
        lengths=[SHORTEST] * 64,
        intact=RUNT,
    ),
    Case(
        "xdp_tx_one_by_one",
        Action.TX,
        SENT,
        off=["xdp-tx-bulk", "xdp-return-bulk", "xdp-recycle"],
    ),
    REDIRECT,
    Case(
        "xdp_redirect_devmap",
        Action.DEVMAP,
        REDIRECTED,
        shows="rx_redirect_bulk",
    ),
    Case(
        "xdp_redirect_core",
        Action.DEVMAP,
        [*REDIRECTED, "rx_redirect_core"],
        off=["xdp-redirect-bulk"],
    ),
    Case("xdp_redirect_cpumap", Action.CPUMAP, ["rx_xdp_redirect"]),
    _discarding("xdp_redirect_failed", Action.NOWHERE),
    DIRECT,
    Case(
        "tier_copy",
        Action.TX,
        [*SENT, "tx_xdp_copy"],
        lengths=range(SHORTEST, COPYBREAK + 1),
        off=MAPPED,
    ),
    SG,
    SINGLE,
    Case("sustained", Action.TX, SENT, lengths=STANDARD[::23], laps=255, in_bulks=True),
    Case(
        "huge_mappings",
        Action.TX,
        SENT,
        lengths=STANDARD[::23],
        laps=255,
        in_bulks=True,
        dma_mode="iommu",
        shows="rx_huge",
        lacks=_lacks_huge,
    ),
    _jumbo(STACK),
    _jumbo(RETAINED, JUMBO),
    _jumbo(REDIRECT),
    _jumbo(DIRECT),
    _jumbo(SG),
    _jumbo(SINGLE),
)
