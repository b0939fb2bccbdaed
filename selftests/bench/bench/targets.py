# SPDX-License-Identifier: GPL-2.0
"""The figures that the driver is meant to stay within."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from rig import kernels

from . import cases
from .results import Results, Run
from .tables import Table, number

DIRECT, IOMMU = ("none", "pt"), ("lazy", "strict")
NO_WORSE = 1.03
FLAT = 1.05
NONE_PER_FRAME = 0.01
XDP_RING_KB = 256
SHARES_OF_STOCK = {"drop": 0.5, "tx": 0.33, "redirect": 0.65}
CEILINGS = (
    ("drop", DIRECT + IOMMU, 72),
    ("tx", DIRECT + IOMMU, 130),
    ("redirect", DIRECT, 375),
    ("redirect", IOMMU, 410),
    ("redirect-1514", DIRECT, 375),
    ("redirect-1514", ("lazy",), 1200),
    ("redirect-1514", ("strict",), 1350),
    ("forward", IOMMU, 3700),
)


@dataclass(frozen=True)
class Target:
    """A figure of ours is at most `plus`, plus `times` that of the run `of`."""

    run: Run
    metric: str
    plus: float = 0
    times: float = 1
    of: Run | None = None

    def limit(self, results: Results) -> float | None:
        """None if what it depends on was not measured."""
        base = results.get(self.of, self.metric) if self.of else 0
        return None if base is None else self.plus + self.times * base

    def rule(self) -> str:
        """How the limit comes about."""
        if not self.of:
            return "fixed"
        base = "stock" if self.of.driver == "stock" else self.of.case
        return f"{base} + {self.plus:g}" if self.plus else f"{self.times:g} x {base}"


def _ours(case: str, dma: str, kernel: str = kernels.DEFAULT) -> Run:
    return Run(kernel, dma, case, "bulk")


def _of_stock(run: Run, times: float, metric: str = "instructions") -> Target:
    return Target(run, metric, times=times, of=run.on("stock"))


def _fast_paths() -> Iterator[Target]:
    for case, modes, ceiling in CEILINGS:
        for dma in modes:
            yield Target(_ours(case, dma), "instructions", ceiling)
    for kernel, dma, case in product(kernels.SUITES, DIRECT + IOMMU, SHARES_OF_STOCK):
        run = _ours(case, dma, kernel)
        yield _of_stock(run, SHARES_OF_STOCK[case])
        yield Target(run, "page_allocs", NONE_PER_FRAME / 10)
        if case != "redirect":
            yield Target(run, "retpolines", 0.1)
        if dma in DIRECT:
            yield Target(run, "dma_calls", NONE_PER_FRAME)


def _never_worse() -> Iterator[Target]:
    for case in (*cases.HEADLINE, *cases.OTHER_PATHS, *cases.LIGHT_LOAD):
        for dma in case.dma:
            run = _ours(case.name, dma)
            exact = case in (cases.RECEIVE, cases.FORWARD) and dma in DIRECT
            yield _of_stock(run, 1 if exact else NO_WORSE)
            yield _of_stock(run, NO_WORSE, "mmio_writes")


def _cache_lines() -> Iterator[Target]:
    for case, dma in product(cases.ALL.values(), DIRECT + IOMMU):
        if case.settings.lines:
            for metric in ("lines_read", "lines_written", "lines_shared"):
                yield _of_stock(_ours(case.name, dma), 1, metric)


def _scaling() -> Iterator[Target]:
    pairs = [("tx-ring4096", "tx"), ("redirect-ring4096", "redirect")]
    pairs += [(f"tx-queues{queues}", "tx-queues1") for queues in cases.QUEUES[1:]]
    for (large, small), dma in product(pairs, DIRECT + IOMMU):
        yield Target(_ours(large, dma), "instructions", 0, FLAT, _ours(small, dma))
    # With a program attached, stock has the same rings and as many Rx pages.
    run = _ours("drop-memory", "none")
    yield Target(run, "memory_kb", XDP_RING_KB, of=run.on("stock"))


def judge(results: Results) -> tuple[Table, Table]:
    """The targets that the results meet, and those that they miss."""
    met: list[list[str]] = []
    missed: list[list[str]] = []
    for target in (*_fast_paths(), *_never_worse(), *_cache_lines(), *_scaling()):
        run, limit = target.run, target.limit(results)
        value = results.get(run, target.metric)
        if value is not None and limit is not None:
            row = [run.kernel, run.dma, run.case, target.metric, target.rule()]
            (met if value <= limit else missed).append(
                [*row, number(limit), number(value)]
            )
    head = ["Kernel", "DMA", "Case", "Figure", "Rule", "Limit", "Ours"]
    return Table(head, met, labels=5), Table(head, missed, labels=5)
