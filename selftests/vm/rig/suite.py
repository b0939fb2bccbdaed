# SPDX-License-Identifier: GPL-2.0
"""Run boots of test programs side by side, and count their results."""

import dataclasses
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from . import cache, host, ktap, machine, skips
from .errors import RigError
from .kernels import Kernel
from .ktap import Case
from .plan import Boot
from .verdict import Result

# Two host CPUs a machine would do, but machines spend much time waiting.
MACHINES = max(2, host.JOBS // 2)
LOG_LINES = 40


@dataclass(frozen=True)
class Report:
    """The results of one job, and what to show for its failure."""

    cases: list[Case]
    detail: str = ""


Job = Callable[[], Report]


def script(entries: Sequence[str]) -> str:
    """Shell text that runs the entries and marks off their output."""
    return "\n".join(
        f"echo 'rig: begin {number}'; {shlex.join(entry.split())}; "
        f"printf '\\nrig: end {number} %d\\n' $?"
        for number, entry in enumerate(entries)
    )


def section(output: str, number: int) -> tuple[str, int | None] | None:
    """An entry's output and exit status, if it began."""
    _, began, rest = output.partition(f"rig: begin {number}\n")
    if not began:
        return None
    if end := re.search(rf"\nrig: end {number} (\d+)\n", rest):
        return rest[: end.start()], int(end[1])
    return rest, None


def named(program: str, cases: Sequence[Case]) -> list[Case]:
    """The cases, with their program's name in front."""
    return [
        dataclasses.replace(case, name=f"{program} {case.name}".strip())
        for case in cases
    ]


def collect(
    entries: Sequence[str], result: Result, judge: skips.Judge | None = None
) -> Report:
    """The results of script(entries). A failed boot counts as a failure."""
    cases: list[Case] = []
    for number, entry in enumerate(entries):
        if ran := section(result.output, number):
            own = [judge(entry, case) if judge else case for case in ktap.parse(*ran)]
            cases += named(entry.split()[0], own)
        else:
            cases.append(Case(entry, "failed", "did not start"))
    if result.ok:
        return Report(cases)
    cases.append(Case("the boot", "failed", result.problems[0]))
    return Report(cases, result.report())


def programs_in(folder: Path) -> list[str]:
    """The names of the programs that were built there."""
    return sorted(
        path.name
        for path in folder.iterdir()
        if path.is_file() and os.access(path, os.X_OK)
    )


def check_programs(boots: Sequence[Boot], programs: Path) -> None:
    """Refuse a name that is no test program, before anything boots."""
    known = programs_in(programs)
    for name in (entry.split()[0] for boot in boots for entry in boot.run):
        if name not in known:
            raise RigError(f"no test program '{name}': choose from {', '.join(known)}")


def boot_job(boot: Boot, kernel: Kernel, module: Path, programs: Path) -> Job:
    """The job that makes one boot of the plan."""
    judge = skips.Judge(skips.load(), kernel.name, boot)

    def job() -> Report:
        with cache.claim(cache.BUILD / "test" / kernel.name / boot.name) as out:
            cache.say(f"{boot.name}: running; see {out}/output.log")
            spec = machine.Machine(
                kernel=kernel,
                out=out,
                command=script(boot.run),
                dma=boot.dma,
                cpus=boot.cpus,
                possible_cpus=boot.possible_cpus,
                nodes=boot.nodes,
                cards=boot.cards,
                nic=boot.nic,
                memory_mb=boot.memory_mb,
                icount=boot.icount,
                driver=boot.driver,
                module=module if module.exists() else None,
                files={"selftests": programs},
                kernel_args=boot.append,
                expected=boot.expected,
                timeout=boot.timeout,
            )
            return collect(boot.run, machine.run(spec), judge)

    return job


def own_tests() -> Report:
    """The job that tests the rig itself."""
    done = subprocess.run(
        [sys.executable, cache.VM / "tests/run_all.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return Report(ktap.parse(done.stdout, done.returncode))


def _show(name: str, report: Report, seconds: float) -> None:
    lines = []
    for case in report.cases:
        if case.outcome == "failed":
            lines += case.log.splitlines()[-LOG_LINES:]
        if case.outcome != "passed":
            lines.append(_describe(name, case))
    if report.detail:
        lines.append(report.detail)
    lines.append(f"{name} ({seconds:.0f} s): {ktap.summary(report.cases)}")
    print("\n".join(lines) + "\n", end="", flush=True)


def _describe(job: str, case: Case) -> str:
    word = "FAIL" if case.outcome == "failed" else "skip"
    return f"{word} {job}: {case.name}" + (f" ({case.reason})" if case.reason else "")


def _timed(job: Job) -> tuple[Report, float]:
    started = time.monotonic()
    return job(), time.monotonic() - started


def run(jobs: Mapping[str, Job]) -> int:
    """Run the jobs, starting them in order; return the exit status."""
    cases: list[Case] = []
    failures: list[str] = []
    pool = ThreadPoolExecutor(MACHINES)
    try:
        names = {pool.submit(_timed, job): name for name, job in jobs.items()}
        for future in as_completed(names):
            report, seconds = future.result()
            _show(names[future], report, seconds)
            cases += report.cases
            failures += [
                _describe(names[future], case)
                for case in report.cases
                if case.outcome == "failed"
            ]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    print("", *failures, ktap.summary(cases), sep="\n")
    return 1 if failures or not cases else 0
