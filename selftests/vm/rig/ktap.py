# SPDX-License-Identifier: GPL-2.0
"""Read a test program's KTAP output."""

import re
from dataclasses import dataclass
from typing import Literal

Outcome = Literal["passed", "failed", "skipped"]

EXIT_SKIP = 4
PLAN = re.compile(r"1\.\.(\d+)")
RESULT = re.compile(r"(ok|not ok) \d+ ?(?:- )?([^#]*)(?:#\s*(.*))?")


@dataclass(frozen=True)
class Case:
    """One result, with the lines printed since the one before."""

    name: str
    outcome: Outcome
    note: str = ""
    log: str = ""

    @property
    def reason(self) -> str:
        """The note, without the word that marks a skip."""
        return self.note.removeprefix("SKIP").strip()


def _outcome(word: str, note: str) -> Outcome:
    if word != "ok":
        return "failed"
    return "skipped" if note.upper().startswith(("SKIP", "XFAIL")) else "passed"


def parse(text: str, status: int | None) -> list[Case]:
    """A program's top-level results; status is None if it never ended.

    A program that breaks its plan, or whose status belies its results, gets
    one more case: a failed one with an empty name.
    """
    cases: list[Case] = []
    planned: int | None = None
    log: list[str] = []
    for line in text.splitlines():
        if result := RESULT.fullmatch(line):
            word, name, note = result.groups("")
            outcome = _outcome(word, note)
            cases.append(Case(name.strip(), outcome, note, "\n".join(log)))
            log = []
        elif planned is None and (plan := PLAN.match(line)):
            planned = int(plan[1])
        elif not re.match("K?TAP version", line):
            log.append(line)

    rest = "\n".join(log)
    failed = any(case.outcome == "failed" for case in cases)
    if status is None:
        fault = "did not finish"
    elif status == EXIT_SKIP and not cases:
        return [Case("", "skipped", rest.strip("# \n"))]
    elif status not in (0, EXIT_SKIP) and not (failed and status == 1):
        fault = f"ended with status {status}"
    elif not cases:
        fault = "reported no result"
    elif planned != len(cases):
        fault = f"planned {planned} results and reported {len(cases)}"
    else:
        return cases
    return [*cases, Case("", "failed", fault, rest)]


def summary(cases: list[Case]) -> str:
    """The line "N passed, N failed", with the skips if there are any."""
    outcomes = [case.outcome for case in cases]
    text = f"{outcomes.count('passed')} passed, {outcomes.count('failed')} failed"
    skipped = outcomes.count("skipped")
    return f"{text}, {skipped} skipped" if skipped else text
