# SPDX-License-Identifier: GPL-2.0
"""Turn the user's choice of kernels, modes, cases and drivers into runs."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from rig import kernels, machine
from rig.errors import RigError

from . import cases
from .results import Run

Words = Sequence[str]


def _matching(patterns: Words) -> list[cases.Case]:
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in cases.ALL):
            names = " ".join(cases.ALL)
            raise RigError(f"no case matches '{pattern}'. The cases: {names}")
    return [
        case
        for case in cases.ALL.values()
        if not patterns or any(fnmatchcase(case.name, p) for p in patterns)
    ]


def _drivers(case: cases.Case, dma: str) -> list[str]:
    # DPDK maps its memory once, so all that matters is whether there is an IOMMU.
    return [d for d in case.drivers if d != "dpdk" or dma in ("none", "lazy")]


def _check(series: Words, modes: Words, drivers: Words) -> None:
    for name in series:
        kernels.check(name)
    for dma in modes:
        machine.check(dma, cpus=1)
    for driver in drivers:
        if driver not in cases.DRIVERS:
            known = ", ".join(cases.DRIVERS)
            raise RigError(f"unknown driver '{driver}': choose from {known}")


def in_order(runs: Iterable[Run]) -> list[Run]:
    """Each run once, in the order of the cases."""
    order = list(cases.ALL)
    return sorted(dict.fromkeys(runs), key=lambda run: order.index(run.case))


def narrow(
    runs: Iterable[Run], series: Words, modes: Words, patterns: Words, drivers: Words
) -> list[Run]:
    """The runs that fit each of the lists that is not empty."""
    _check(series, modes, drivers)
    wanted = (series, modes, [case.name for case in _matching(patterns)], drivers)
    chosen = [
        run
        for run in dict.fromkeys(runs)
        if all(not some or part in some for part, some in zip(run, wanted, strict=True))
    ]
    if not chosen:
        raise RigError("no run has that kernel, DMA mode, case and driver")
    return chosen


def select(
    series: Words = (), modes: Words = (), patterns: Words = (), drivers: Words = ()
) -> list[Run]:
    """An empty list means the default kernel, or all that a case asks for.

    Cases that are named run in any mode; otherwise modes only narrow the list.
    """
    runs = (
        Run(kernel, dma, case.name, driver)
        for kernel in series or [kernels.DEFAULT]
        for case in cases.ALL.values()
        if not case.kernels or kernel in case.kernels
        for dma in (modes if modes and patterns else case.dma)
        for driver in _drivers(case, dma)
    )
    return narrow(runs, series, modes, patterns, drivers)
