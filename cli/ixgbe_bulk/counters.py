# SPDX-License-Identifier: GPL-2.0
"""The driver's counters: their groups, and their rates over a sample."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .port import Port

# By the names of "ethtool -S": totals, or frames a second.
Figures = Mapping[str, float]


def _group(prefix: str, members: str) -> dict[str, str]:
    return {member: prefix + member for member in members.split()}


# Each has the port's counter for each of its members.
VERDICTS = _group("rx_xdp_", "pass drop tx redirect")
WAYS = _group("rx_redirect_", "bulk core")
REASONS = _group("rx_core_", "target memory flag broadcast order kernel")
TIERS = _group("tx_xdp_", "retained direct copy sg single")
BUFFERS = _group("rx_", "huge no_huge lent")
GROUPS = {
    "verdicts": VERDICTS,
    "tiers": TIERS,
    "redirects": WAYS,
    "core": REASONS,
    "buffers": BUFFERS,
}


def of_queue(counter: str, queue: int) -> str:
    """The name of one queue's share in a counter of the port."""
    if counter.startswith("tx_xdp_"):
        return f"xdp_queue_{queue}_{counter.removeprefix('tx_xdp_')}"
    return counter.replace("_", f"_queue_{queue}_", 1)


def grouped(figures: Figures) -> dict[str, dict[str, float]]:
    """The figures of GROUPS. The stock driver has none."""
    return {
        title: {member: figures[counter] for member, counter in group.items()}
        for title, group in GROUPS.items()
        if figures.keys() >= set(group.values())
    }


def short(rate: float) -> str:
    """At most five characters."""
    for unit, size in (("M", 1e6), ("k", 1e3)):
        if rate >= size * 0.9995:
            return f"{rate / size:.3g}{unit}"
    return f"{rate:.0f}" if rate >= 9.95 or not rate else f"{rate:.1f}"


def listed(rates: Figures) -> str:
    """Those that are not 0, in words."""
    return ", ".join(f"{short(rate)} {name}" for name, rate in rates.items() if rate)


@dataclass(frozen=True)
class Reading:
    """A port's counters at one moment."""

    totals: Mapping[str, int]
    queues: range  # the Rx queues
    moment: float

    @classmethod
    def of(cls, port: Port) -> "Reading":
        """Take it."""
        moment = time.monotonic()
        return cls(port.counters(), range(port.queues), moment)

    def queues_with(self, counter: str) -> Iterable[int]:
        """Those that have a share in it. Stock also lists queues that are unused."""
        queue = 0
        while of_queue(counter, queue) in self.totals and (
            counter.startswith("tx_xdp_") or queue in self.queues
        ):
            yield queue
            queue += 1

    def since(self, old: "Reading") -> dict[str, float]:
        """The rates. A counter that is new, or has started anew, has none yet."""
        seconds = self.moment - old.moment
        return {
            name: max(total - old.totals.get(name, total), 0) / seconds
            for name, total in self.totals.items()
        }
