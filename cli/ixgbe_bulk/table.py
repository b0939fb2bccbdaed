# SPDX-License-Identifier: GPL-2.0
"""The results of "bench", as Markdown."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

from . import host
from .figures import Result

LIMITS = {
    "wire": "Where the wire is the limit, compare the cycles, or take shorter frames.",
    "generator": "Where the generator is the limit, compare the cycles.",
}


def _mpps(pps: float) -> str:
    return f"{pps / 1e6:.3f}"


def _shares(verdicts: Mapping[str, float]) -> str:
    return ", ".join(f"{share:.0%} {name}" for name, share in verdicts.items())


# A row's title, where a result has its figure, and how that is shown.
ROWS: Sequence[tuple[str, str, Callable[[Any], str]]] = (
    ("Mpps", "pps", _mpps),
    ("Limit", "limit", str),
    ("Cycles a frame", "cycles", "{:.0f}".format),
    ("Instructions a frame", "instructions", "{:.0f}".format),
    ("Verdicts", "verdicts", _shares),
    ("Mpps with no loss", "no_loss_pps", _mpps),
    ("Mpps while timed", "latency", lambda timed: _mpps(timed.load_pps)),
    ("Median latency, us", "latency", lambda timed: f"{timed.median_us:.1f}"),
    ("99th percentile, us", "latency", lambda timed: f"{timed.p99_us:.1f}"),
)


def _rows(pair: Sequence[Result]) -> Iterator[str]:
    labels = [pair[0].case, pair[0].size]
    for title, name, show in ROWS:
        figures = list(map(attrgetter(name), pair))
        cells = ["n/a" if each in (None, {}) else show(each) for each in figures]
        if set(cells) != {"n/a"}:
            yield f"| {' | '.join([*labels, title, *cells])} |"
            labels = ["", ""]


def markdown(setup: Mapping[str, Any], results: Sequence[Result]) -> str:
    """The results come in pairs, stock's first."""
    measured = sorted({cpu for result in results for cpu in result.cpus})
    lines = [
        *host.describe(),
        f"- Card: {setup['card']}, {setup['slot']}",
        f"- Driver: {setup['driver']}",
        f"- Flags that were off: {' '.join(setup['flags_off']) or 'none'}",
        f"- DMA mode: {setup['dma_mode']}, IOMMU domain {setup['iommu_domain']}",
        f"- Ports: {setup['ports']}; measured CPUs: {' '.join(map(str, measured))}",
        "",
        "| Case | Bytes | Figure | Stock | Ours |",
        "|---|--:|---|--:|--:|",
    ]
    for pair in zip(results[::2], results[1::2], strict=True):
        lines += _rows(pair)
    limits = {result.limit for result in results}
    lines += ["", "Stock is this driver with page-pool off."]
    return "\n".join(lines + [note for name, note in LIMITS.items() if name in limits])
