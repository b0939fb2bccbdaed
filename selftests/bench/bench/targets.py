# SPDX-License-Identifier: GPL-2.0
"""The limits on ours. A run of the benchmark that misses one fails."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from rig import kernels

from . import cases
from .results import Results, Run
from .tables import Table

DIRECT, IOMMU = ("none", "pt"), ("lazy", "strict")
LAZY, BOTH = ("lazy",), ("none", "lazy")
STOCK = "stock"
# A fixed limit is for the default kernel; the others get so many times as much.
OTHER_KERNELS = 1.15


class Limit(NamedTuple):
    """A row of the tables below."""

    cases: Sequence[str]
    dma: Sequence[str]
    most: float
    times: str | None = None  # `most` is a multiple of STOCK's or this case's figure
    metric: str = "instructions"
    floor: bool = False  # `most` is the least


def _sizes(*names: str) -> list[str]:
    return [name + size for name in names for size in ("", "-1514")]


_MIXED = _sizes("redirect-pass8", "redirect-pass2", "pass", "redirect-backlog")

# ---- Rx memory: what is passed, held or kept waiting. The gate runs these. ----
RX_MEMORY = (
    Limit(_sizes("redirect-pass8"), LAZY, 550),
    Limit(_sizes("redirect-pass2"), LAZY, 1380),
    Limit(_sizes("pass"), LAZY, 1.01, STOCK),
    Limit(_sizes("redirect-backlog"), LAZY, 300),
    Limit(_MIXED, LAZY, 0.1, metric="iotlb_misses"),
    Limit(["cpumap", "veth"], BOTH, 1.01, STOCK),
    Limit(_sizes("pass-receive"), LAZY, 0.9, STOCK, "datagrams_held", floor=True),
    Limit([case.name for case in cases.MEMORY], LAZY, 1.25, STOCK, "memory_kb"),
)

# ---- Redirects that stay in bulk, and short bulks. The gate runs these. ----
IN_BULK = (
    Limit(_sizes("redirect"), BOTH, 220),
    Limit(_sizes("redirect-traced"), BOTH, 240),
    Limit(_sizes("redirect-egress"), BOTH, 335),
    Limit(_sizes("redirect-bond"), BOTH, 600),
    # 1.25 times the plain cost for each buffer that is sent
    Limit(["redirect-9000"], BOTH, 1.25 * 3, "redirect"),
    Limit(_sizes("broadcast"), BOTH, 1.25 * 2, "redirect"),
    Limit(_sizes("tx-burst1"), BOTH, 3500),
    Limit(_sizes("foreign-single"), BOTH, 1, STOCK),
    Limit(_sizes("xsk-echo"), BOTH, 440),
    *(
        Limit([case.name], BOTH, 1.15, case.name.removesuffix("-vfs"))
        for case in cases.BESIDE_VFS
    ),
)

# ---- The fast paths' counts in version 0.2.0, which may rise by HELD_WITHIN ----
HELD_WITHIN = 1.05
HELD = {
    # Without an IOMMU, and behind one
    "6.1": {"drop": (66, 66), "tx": (120, 119), "redirect": (186, 200)},
    "6.12": {"drop": (66, 66), "tx": (126, 125), "redirect": (200, 215)},
    "7.3": {"drop": (74, 74), "tx": (132, 132), "redirect": (215, 238)},
}

_OTHER_REDIRECTS = ("redirect-mixed", "redirect-1514-shuffled", "redirect-ifindex")
_FAST = ("drop", "tx", "redirect")
_TWO_CARDS = [case.name for case in cases.TWO_CARDS]
_SHARING = [case.name for case in cases.SHARING_CARDS]
_IN_2MB = (*_FAST, "redirect-1514", *_OTHER_REDIRECTS, *_SHARING)
_ANY = DIRECT + IOMMU

# ---- The rest ----
OTHERS = (
    Limit(["drop"], _ANY, 0.5, STOCK),
    Limit(["tx"], _ANY, 0.33, STOCK),
    Limit(["redirect"], _ANY, 0.65, STOCK),
    Limit(_sizes("redirect"), ("pt", "strict"), 220),
    Limit(_OTHER_REDIRECTS, _ANY, 220),
    Limit(_TWO_CARDS, DIRECT, 220),
    Limit(_SHARING, LAZY, 220),
    Limit(["redirect-two-cards"], IOMMU, 270),
    Limit(["redirect-1514-two-cards"], IOMMU, 900),
    Limit(["foreign"], ["none"], 560),
    Limit(["forward"], IOMMU, 3700),
    Limit(["tx-ring4096"], _ANY, 1.05, "tx"),
    Limit(["redirect-ring4096"], _ANY, 1.05, "redirect"),
    Limit([f"tx-queues{n}" for n in cases.QUEUES[1:]], _ANY, 1.05, "tx-queues1"),
    Limit(_FAST, _ANY, 0.001, metric="page_allocs"),
    Limit(_FAST, DIRECT, 0.01, metric="dma_calls"),
    Limit(["drop", "tx"], _ANY, 0.1, metric="retpolines"),
    Limit(_IN_2MB, LAZY, 0.05, metric="iotlb_misses"),
    # The misses of version 0.2.0, and what boots of one build differ by
    Limit(["drop"], BOTH, 0.4 + 0.2, metric="l1_misses"),
    Limit(["tx"], BOTH, 0.8 + 0.2, metric="l1_misses"),
    Limit(["redirect"], BOTH, 1.2 + 0.2, metric="l1_misses"),
    Limit(["drop"], BOTH, 0.25 + 0.02, metric="l2_misses"),
    Limit(["tx", "redirect"], BOTH, 0.3 + 0.02, metric="l2_misses"),
    Limit(["redirect-rewrite"], BOTH, 2.5, metric="l1_misses"),
    Limit(["redirect-rewrite"], BOTH, 1.5, metric="l2_misses"),
    Limit([case.name for case in cases.MEMORY], DIRECT, 1.25, STOCK, "memory_kb"),
)
NO_WORSE, TCP_NO_WORSE = 1.03, 1.01


@dataclass(frozen=True)
class Target:
    """A bound on one figure of one run: fixed, or a multiple of that of `of`."""

    run: Run
    metric: str
    bound: float
    of: Run | None = None
    floor: bool = False

    def limit(self, results: Results) -> float | None:
        """None if what it depends on was not measured."""
        base = results.get(self.of, self.metric) if self.of else 1
        return None if base is None else self.bound * base

    def rule(self) -> str:
        """How the limit comes about."""
        words = f"{'at least' if self.floor else 'at most'} {self.bound:.4g}"
        if not self.of:
            return words
        return f"{words} x {STOCK if self.of.driver == STOCK else self.of.case}"


def expand(
    limits: Iterable[Limit], series: Iterable[str] = kernels.SUITES
) -> Iterator[Target]:
    """A target for each kernel, DMA mode and case of each limit."""
    for limit, kernel in product(limits, series):
        for dma, case in product(limit.dma, limit.cases):
            run, bound, of = Run(kernel, dma, case, "bulk"), limit.most, None
            if limit.times == STOCK:
                of = run.on(STOCK)
            elif limit.times:
                of = run._replace(case=limit.times)
            elif kernel != kernels.DEFAULT:
                bound *= OTHER_KERNELS
            yield Target(run, limit.metric, bound, of, limit.floor)


def runs(some: Iterable[Target]) -> list[Run]:
    """What has to be measured to judge them."""
    return [run for target in some for run in (target.run, target.of) if run]


def _held() -> Iterator[Target]:
    for kernel, counts in HELD.items():
        for case, dma in product(counts, _ANY):
            count = counts[case][dma in IOMMU]
            yield Target(
                Run(kernel, dma, case, "bulk"), "instructions", count * HELD_WITHIN
            )


def _never_worse() -> Iterator[Limit]:
    for case in (*cases.HEADLINE, *cases.OTHER_PATHS, *cases.LIGHT_LOAD):
        times = TCP_NO_WORSE if case.name == "tcp" else NO_WORSE
        yield Limit([case.name], case.dma, times, STOCK)
        yield Limit([case.name], case.dma, times, STOCK, "mmio_writes")
    yield Limit(["receive", "forward"], DIRECT, 1, STOCK)
    counted = [case.name for case in cases.ALL.values() if case.settings.lines]
    for metric in ("lines_read", "lines_written", "lines_shared"):
        yield Limit(counted, _ANY, 1, STOCK, metric)


ALL = (
    *expand((*RX_MEMORY, *IN_BULK, *OTHERS)),
    *_held(),
    *expand(_never_worse(), [kernels.DEFAULT]),
)


def _digits(value: float) -> str:
    return f"{value:.1f}" if value >= 20 else f"{value:.4g}"


def judge(results: Results) -> tuple[Table, Table]:
    """Of the limits whose runs were made, those that are met and those missed."""
    met: list[list[str]] = []
    missed: list[list[str]] = []
    for target in ALL:
        run, limit = target.run, target.limit(results)
        if run not in results.figures or limit is None:
            continue
        row = [run.kernel, run.dma, run.case, target.metric, target.rule()]
        value = results.get(run, target.metric)
        if value is None:
            missed.append([*row, _digits(limit), "no figure"])
        else:
            within = value >= limit if target.floor else value <= limit
            (met if within else missed).append([*row, _digits(limit), _digits(value)])
    head = ["Kernel", "DMA", "Case", "Figure", "Rule", "Limit", "Ours"]
    return Table(head, met, labels=5), Table(head, missed, labels=5)
