# SPDX-License-Identifier: GPL-2.0
"""Judge a run by what the kernel and QEMU said."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

KERNEL_REPORT = re.compile(
    r"""
    ^(\[[^]]*\]\ ?)*
    ( WARNING: | BUG: | UBSAN: | Oops | kernel\ BUG\ at | Kernel\ panic
    | (watchdog|rcu):\ (BUG|INFO):
    | INFO:\ (task\ .*\ blocked|trying\ to\ register|rcu_)
    | DMA-API:\ .*(device\ driver|cacheline|exceeded)
    | DMAR:\ .*fault
    | kmemleak:\ \d+\ new\ suspected
    | rig:\ tainted
    )
    """,
    re.VERBOSE,
)
QEMU_REPORT = re.compile(r"ixgbe-model: VIOLATION|vtd_.*(fail|error|fault)")
EXIT = re.compile(r"\] rig: exit (\d+)$", re.MULTILINE)
PROBLEMS_SHOWN = 8
CONSOLE_LINES = 150
LINES_BEFORE_REPORT = 20


@dataclass(frozen=True)
class Transcript:
    """All that a machine said, and how it ended."""

    console: str
    output: str
    qemu: str
    status: int | None  # QEMU's exit status; None if its time ran out
    seconds: float


def _reports(text: str, pattern: re.Pattern[str], expected: Sequence[str]) -> list[str]:
    return [
        line
        for line in text.splitlines()
        if pattern.search(line)
        and not any(re.search(allowed, line) for allowed in expected)
    ]


def judge(run: Transcript, expected: Sequence[str] = ()) -> list[str]:
    """Why the run failed: nothing only if the guest reported success."""
    if expected:
        expected = [*expected, "rig: tainted"]
    problems = [
        f"kernel: {line}" for line in _reports(run.console, KERNEL_REPORT, expected)
    ][:PROBLEMS_SHOWN]
    problems += _reports(run.qemu, QEMU_REPORT, expected)[:PROBLEMS_SHOWN]
    exits = EXIT.findall(run.console)
    if run.status is None:
        problems.append(f"hang: still running after {run.seconds:.0f} s")
    elif run.status:
        problems.append(f"QEMU ended with status {run.status}")
    elif not exits:
        problems.append("the guest stopped without a verdict")
    problems += [f"the command ended with status {n}" for n in exits if int(n)]
    return problems


@dataclass(frozen=True)
class Result(Transcript):
    """A transcript with its verdict."""

    problems: list[str]
    out: Path

    @property
    def ok(self) -> bool:
        """Whether the guest reported success and nothing else went wrong."""
        return not self.problems

    def report(self) -> str:
        """The console around the first report, or its end, and the causes."""
        lines = self.console.splitlines()
        start = len(lines) - CONSOLE_LINES
        for number, line in enumerate(lines):
            if KERNEL_REPORT.search(line) or "sysrq: " in line:
                start = number - LINES_BEFORE_REPORT
                break
        text = [f"---- console (all of it: {self.out / 'console.log'})"]
        text += lines[max(start, 0) :][:CONSOLE_LINES]
        if self.qemu:
            text += ["---- QEMU", *self.qemu.splitlines()[:CONSOLE_LINES]]
        return "\n".join(text + [f"FAILED: {why}" for why in self.problems])
