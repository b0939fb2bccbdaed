# SPDX-License-Identifier: GPL-2.0
"""Run the drivers in turns, and reduce their samples to one time each."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import median, quantiles
from typing import NamedTuple

from rig import cache, tools
from rig.errors import RigError

from . import build
from .cases import MEMORIES, Case
from .image import Image
from .results import Result

MILLISECONDS = 40
# A sample is quiet if its probes took at most so many times the best 1%.
QUIET = 1.15
# A round counts if so many of its samples were quiet.
ENOUGH = 5
TRACE_LINES = 12
# DPDK must find its CPU, an empty list of modules, and a place for its files.
CPUS = "/sys/devices/system"
MOUNTS = ("--ro-bind", CPUS, CPUS, "--dir", "/sys/module", "--dir", "/run")


@dataclass(frozen=True)
class Driver:
    """A module's image, or DPDK if there is none."""

    name: str
    image: Image | None


class Sample(NamedTuple):
    """Nanoseconds for a poll, for reading the clock, and for a probe."""

    poll: float
    clock: float
    probe: float


Rounds = list[list[Sample]]


def _explain(image: Image, text: str) -> str:
    """The runner's report of a fault, with names for its addresses."""
    fault = re.search(r"(?m)^(.*) at @(\w+)(.*)", text)
    if not fault:
        return text
    stack = re.findall(r"@(\w+)", text[fault.end() :])
    callers = list(filter(None, (image.describe(int(at, 16)) for at in stack)))
    return "\n".join(
        [
            f"{text[: fault.start()]}{fault[1]} in "
            f"{image.describe(int(fault[2], 16)) or fault[2]}{fault[3]}",
            *(f"  on the stack: {caller}" for caller in callers[:TRACE_LINES]),
            "Unless the driver is at fault, one of these functions needs a booted "
            "kernel or a card, and has no stand-in in selftests/time/kernel/.",
        ]
    )


def _run(driver: Driver, case: Case, milliseconds: int) -> list[list[str]]:
    runner = build.RUN_MODULE if driver.image else build.RUN_DPDK
    command = [str(runner), case.program, str(case.burst), str(milliseconds)]
    command += driver.image.arguments() if driver.image else []
    wrapped = tools.wrap(command, options=MOUNTS)
    done = subprocess.run(wrapped, capture_output=True, text=True)
    if done.returncode:
        text = _explain(driver.image, done.stderr) if driver.image else done.stderr
        raise RigError(
            f"{case.name} on {driver.name} failed with status {done.returncode}:\n"
            + text.rstrip()
        )
    return [line.split() for line in done.stdout.splitlines()]


def instructions(driver: Driver, case: Case) -> float:
    """Those that are timed, for each frame."""
    return float(_run(driver, case, 0)[0][1])


def _time(samples: Sequence[Sample], burst: int) -> float:
    return (median(s.poll for s in samples) - median(s.clock for s in samples)) / burst


def _quiet(rounds: Rounds, limit: float) -> Rounds:
    quiet = ([s for s in samples if s.probe <= limit] for samples in rounds)
    return [samples for samples in quiet if len(samples) >= ENOUGH]


def _reduce(rounds: Rounds, limit: float, burst: int) -> tuple[float, float, int]:
    """The median of the quiet rounds, their spread, and how many they were.

    If there was none, each round's least disturbed samples have to do.
    """
    quiet = _quiet(rounds, limit)
    chosen = quiet or [sorted(r, key=lambda s: s.probe)[:ENOUGH] for r in rounds]
    times = [_time(samples, burst) for samples in chosen]
    # Each twice, because quantiles() refuses a single value.
    low, middle, high = quantiles(times * 2, method="inclusive")
    return round(middle, 2), round((high - low) / middle, 3), len(quiet)


def times(
    drivers: Sequence[Driver], cases: Sequence[Case], wanted: int, most: int
) -> list[Result]:
    """Run each case until all drivers had the wanted quiet rounds, or the most.

    Each round starts each driver anew, so that it gets other memory.
    """
    taken: dict[tuple[Case, str, str], Rounds] = defaultdict(list)
    pending = list(cases)
    for number in range(most):
        cache.say(f"round {number + 1}: {len(pending)} of {len(cases)} cases")
        for case, driver in product(pending, drivers[:: -1 if number % 2 else 1]):
            lines = _run(driver, case, MILLISECONDS)
            for memory in MEMORIES:
                taken[case, memory, driver.name].append(
                    [Sample(*map(float, s)) for kind, *s in lines if kind == memory]
                )

        probes = [s.probe for rounds in taken.values() for r in rounds for s in r]
        limit = quantiles(probes, n=100, method="inclusive")[0] * QUIET
        short = {key[0] for key in taken if len(_quiet(taken[key], limit)) < wanted}
        pending = [case for case in cases if case in short]
        if not pending:
            break

    return [
        Result(
            case.name,
            memory,
            driver.name,
            *_reduce(taken[case, memory, driver.name], limit, case.burst),
        )
        for case, memory, driver in product(cases, MEMORIES, drivers)
    ]
