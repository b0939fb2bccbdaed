# SPDX-License-Identifier: GPL-2.0
"""Turn the user's choice of kernels, modes, cases and drivers into runs."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from rig import kernels, machine
from rig.errors import RigError

from . import cases
from .results import Run


def _matching(patterns: Sequence[str]) -> list[cases.Case]:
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
    # DPDK maps its memory once, so one mode is enough for it.
    return [d for d in case.drivers if d != "dpdk" or dma == "none"]


def select(
    series: Sequence[str] = (),
    modes: Sequence[str] = (),
    patterns: Sequence[str] = (),
    drivers: Sequence[str] = (),
) -> list[Run]:
    """An empty list means the default kernel, or all that a case asks for.

    Cases that are named run in any mode; otherwise modes only narrow the list.
    """
    for name in series:
        kernels.check(name)
    for dma in modes:
        machine.check(dma, cpus=1)
    for driver in drivers:
        if driver not in cases.DRIVERS:
            known = ", ".join(cases.DRIVERS)
            raise RigError(f"unknown driver '{driver}': choose from {known}")
    runs = [
        Run(kernel, dma, case.name, driver)
        for kernel in series or [kernels.DEFAULT]
        for case in _matching(patterns)
        for dma in modes or case.dma
        if patterns or dma in case.dma
        for driver in _drivers(case, dma)
        if not drivers or driver in drivers
    ]
    if not runs:
        raise RigError("none of these cases runs on that driver in that DMA mode")
    return list(dict.fromkeys(runs))
