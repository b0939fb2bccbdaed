# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk check: run the cases, and print KTAP and a verdict."""

import argparse
import functools
import re
import time
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase

from . import cases, port, system
from .borrow import borrow
from .loop import Fault, Loop, Skip
from .port import Port
from .programs import Programs
from .system import say

SUMMARY = "test the data path of one idle port, with no cable"
# Each failure may have waited long, and further ones tell little more.
MOST_FAILURES = 3
# An IOMMU fault, a report of the kernel's, or a ring that hung.
ALARM = re.compile(
    r"DMAR: .*fault|IO_PAGE_FAULT|\] (WARNING|BUG):|NETDEV WATCHDOG"
    r"|ixgbe.*\b([Hh]ang|hung|cannot force)\b"
)


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare them."""
    parser.add_argument("port", metavar="PORT")
    parser.add_argument(
        "globs",
        metavar="CASE",
        nargs="*",
        default=[],
        help="a name or a glob; default: all",
    )


def _chosen(globs: Sequence[str]) -> list[cases.Case]:
    names = [case.name for case in cases.CASES]
    for glob in globs:
        if not any(fnmatchcase(name, glob) for name in names):
            raise system.Error(f"no case is called '{glob}': {', '.join(names)}")
    return [
        case
        for case in cases.CASES
        if any(fnmatchcase(case.name, glob) for glob in globs or ["*"])
    ]


def log_is_quiet(before: Sequence[str]) -> None:
    """Raises Fault at an alarming message that is new."""
    old = set(before)
    for message in system.kernel_log():
        if message not in old and ALARM.search(message):
            raise Fault(f"the kernel log says: {' '.join(message.split())}")


class Results:
    """Prints each as it comes."""

    def __init__(self) -> None:
        self.passed: list[str] = []
        self.skipped = 0
        self.faults: dict[str, str] = {}

    def add(self, name: str, test: Callable[[], None]) -> None:
        """Run a test."""
        title = f"{len(self.passed) + self.skipped + len(self.faults) + 1} {name}"
        try:
            test()
        except Skip as reason:
            self.skipped += 1
            say(f"ok {title} # SKIP {reason}")
        except Fault as fault:
            self.faults[name] = str(fault)
            say(f"# {fault}\nnot ok {title}")
        else:
            self.passed.append(name)
            say(f"ok {title}")

    def verdict(self, target: Port, complete: bool) -> Iterator[str]:
        """What they come to."""
        if not self.faults:
            if complete:
                yield f"PASS: the data path of {target.name} works."
            else:
                yield f"PASS: the chosen cases found no fault on {target.name}."
            return
        if cases.STOCK.name in self.faults:
            yield "The stock data path fails: suspect the card, slot or loopback."
        elif cases.STOCK.name in self.passed:
            yield (
                "The stock data path passed with standard frames. To use it: "
                f"ethtool --set-priv-flags {target.word} page-pool off"
            )
        yield "Please send this output, with that of 'ixgbe-bulk report'."
        case, fault = next(iter(self.faults.items()))
        yield f"FAIL: {case}: {fault}"


def _give_up() -> None:
    raise Skip(f"{MOST_FAILURES} cases have failed")


def run(args: argparse.Namespace) -> int:
    """Returns 1 if the data path is faulty."""
    chosen = _chosen(args.globs)
    target = port.named(args.port)
    results = Results()
    began = time.monotonic()
    with borrow(target) as (borrowed,):
        log = system.kernel_log()
        mode = target.dma_mode()
        say(f"KTAP version 1\n1..{len(chosen) + 1}")
        say(f"# Checking {target.name} ({target.pci}, DMA mode {mode}) in loopback.")
        say("# It is off the wire meanwhile, and gets its settings back at the end.")
        loop = Loop(borrowed, Programs())
        for case in chosen:
            hopeless = len(results.faults) >= MOST_FAILURES
            test = _give_up if hopeless else functools.partial(loop.run, case)
            results.add(case.name, test)
    results.add("kernel_log", lambda: log_is_quiet(log))
    say(
        f"# {len(results.passed)} passed, {len(results.faults)} failed, "
        f"{results.skipped} skipped in {time.monotonic() - began:.0f} s; "
        f"{target.name} is restored."
    )
    for line in results.verdict(target, len(chosen) == len(cases.CASES)):
        say(f"# {line}")
    return 1 if results.faults else 0
