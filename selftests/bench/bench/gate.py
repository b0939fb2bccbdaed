# SPDX-License-Identifier: GPL-2.0
"""Fail when a headline count has risen, relative to stock, since the baseline."""

from rig.errors import RigError

from . import cases, selection
from .results import Results, Run
from .tables import Table

TOLERANCE = 1.05


def runs() -> list[Run]:
    """The headline cases, with and without an IOMMU."""
    names = [case.name for case in cases.HEADLINE]
    return selection.select((), ("none", "lazy"), names, ("stock", "bulk"))


def compare(baseline: Results, now: Results) -> tuple[Table, bool]:
    """Each ratio to stock then and now, and whether all are within bounds."""
    rows, passed = [], True
    for run in runs():
        if run.driver != "bulk":
            continue
        old, new = baseline.ratio(run), now.ratio(run)
        if old is None:
            raise RigError(f"the baseline lacks {run}: run `make bench-docs`")
        if new is None:
            raise RigError(f"there is no result for {run}")
        within = new <= old * TOLERANCE
        passed &= within
        change = [f"{new / old - 1:+.1%}", "ok" if within else "TOO HIGH"]
        rows.append([run.dma, run.case, f"{old:.3f}", f"{new:.3f}", *change])
    head = ["DMA", "case", "baseline", "now", "change", ""]
    return Table(head, rows, labels=2), passed
