# SPDX-License-Identifier: GPL-2.0
"""Fail when a headline count has risen since the baseline."""

from rig import kernels
from rig.errors import RigError

from . import cases, misses, selection, targets
from .results import Results, Run
from .tables import Table

TOLERANCE = 1.05
# Misses per frame that may come on top, as some figures are close to 0. Caches
# with sets would not do: through the stack, their misses move by up to 3 a frame
# with the addresses that a boot hands out.
ALLOWANCE = {"l1_full_misses": 0.5, "l2_full_misses": 0.25, "iotlb_misses": 0.03}


def _in_caches(l1: int, l2: int) -> dict[str, int]:
    return dict(zip(misses.RECORD, (l1, l2, l1, l2), strict=False))


# What the simulation must give: DMA mode, case, driver, and misses per frame.
KNOWN = (
    ("none", "walk-l1", "stock", _in_caches(0, 0)),
    ("none", "walk-l2", "stock", _in_caches(1, 0)),
    ("none", "walk-memory", "stock", _in_caches(1, 1)),
    ("none", "walk-shared", "stock", _in_caches(1, 1)),
    ("none", "drop", "stock", {"iotlb_misses": 0}),
    # A 4 KB page for each frame, in a ring that is larger than the IOTLB
    ("lazy", "drop", "stock", {"iotlb_misses": 1}),
    # A few 2 MB pages for everything
    ("lazy", "tx", "dpdk", {"iotlb_misses": 0}),
)
KNOWN_WITHIN = 0.1


def compared() -> list[Run]:
    """The runs that are held against the baseline."""
    names = [case.name for case in (*cases.HEADLINE, cases.REWRITE)]
    return selection.select((), ("none", "lazy"), names, ("stock", "bulk"))


def _known() -> dict[Run, dict[str, int]]:
    return {
        Run(kernels.DEFAULT, dma, case, driver): answers
        for dma, case, driver, answers in KNOWN
    }


def _limited() -> list[Run]:
    limits = (*targets.RX_MEMORY, *targets.IN_BULK)
    return targets.runs(targets.expand(limits, [kernels.DEFAULT]))


def runs() -> list[Run]:
    """The headline cases, the cases of two tables of limits, and the known answers."""
    return selection.in_order([*compared(), *_limited(), *_known()])


def _figure(results: Results, run: Run, metric: str) -> float | None:
    """Instructions are taken as a share of stock's, as kernels differ in them."""
    return results.get(run, metric) if metric in ALLOWANCE else results.ratio(run)


def check_simulation(now: Results) -> tuple[Table, bool]:
    """Each known answer beside the simulated one, and whether all agree."""
    rows, passed = [], True
    for run, answers in _known().items():
        for metric, answer in answers.items():
            got = now.get(run, metric)
            if got is None:
                raise RigError(f"there is no result for {run}")
            right = abs(got - answer) <= KNOWN_WITHIN
            passed &= right
            figures = [str(answer), f"{got:.3f}", "ok" if right else "WRONG"]
            rows.append([run.dma, run.case, run.driver, metric, *figures])
    head = ["DMA", "case", "driver", "figure", "known", "simulated", ""]
    return Table(head, rows, labels=4), passed


def compare(baseline: Results, now: Results) -> tuple[Table, bool]:
    """Each figure of ours then and now, and whether all are within bounds."""
    rows, passed = [], True
    for metric in ("instructions", *ALLOWANCE):
        for run in (run for run in compared() if run.driver == "bulk"):
            old, new = _figure(baseline, run, metric), _figure(now, run, metric)
            if old is None:
                raise RigError(
                    f"the baseline lacks {metric} of {run}: run `make bench-docs`"
                )
            if new is None:
                raise RigError(f"there is no result for {run}")
            limit = old * TOLERANCE + ALLOWANCE.get(metric, 0)
            passed &= new <= limit
            figures = [f"{figure:.3f}" for figure in (old, new, limit)]
            verdict = "ok" if new <= limit else "TOO HIGH"
            rows.append([metric, run.dma, run.case, *figures, verdict])
    head = ["figure", "DMA", "case", "baseline", "now", "limit", ""]
    return Table(head, rows, labels=3), passed
