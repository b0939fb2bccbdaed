# SPDX-License-Identifier: GPL-2.0
"""Set the two drivers' results side by side, and judge them by the list."""

import fnmatch
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rig.errors import RigError
from rig.ktap import Case, Outcome

DRIVERS = ("stock", "bulk")
WORDS = {"passed": "pass", "failed": "fail", "skipped": "skip"}
NOT_RUN = "-"


@dataclass(frozen=True)
class Known:
    """A [[known]] table of expected.toml."""

    reason: str
    cases: Sequence[str]  # globs
    stock: str = "pass"
    bulk: str = "pass"
    kernel: str = "*"

    def covers(self, kernel: str, name: str, driver: str, word: str) -> bool:
        """Whether this explains a driver's result."""
        return (
            getattr(self, driver) == word
            and fnmatch.fnmatchcase(kernel, self.kernel)
            and any(fnmatch.fnmatchcase(name, glob) for glob in self.cases)
        )


@dataclass(frozen=True)
class Row:
    """One case on both drivers."""

    name: str
    words: Mapping[str, str]
    reasons: Sequence[str]
    faults: Sequence[str]

    @property
    def outcome(self) -> Outcome:
        """Skipped means that it does not pass, for a listed reason."""
        if self.faults:
            return "failed"
        ours = self.words.get("bulk") or self.words["stock"]
        return "passed" if ours == "pass" else "skipped"


def load(path: Path) -> list[Known]:
    """The list of known failures and skips."""
    try:
        return [Known(**t) for t in tomllib.loads(path.read_text())["known"]]
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise RigError(f"{path}: {error}") from None


def _row(
    kernel: str, name: str, words: Mapping[str, str], known: Sequence[Known]
) -> Row:
    reasons, faults = [], []
    for driver, word in words.items():
        if word in ("pass", NOT_RUN):
            continue
        found = [k.reason for k in known if k.covers(kernel, name, driver, word)]
        reasons += found[:1]
        if not found:
            faults.append(f"unlisted {word} on {driver}")
    if words.get("stock") == "pass" and words.get("bulk", "pass") != "pass":
        faults = ["passes on stock only"]
    return Row(name, words, list(dict.fromkeys(reasons)), faults)


def rows(
    kernel: str, results: Mapping[str, Sequence[Case]], known: Sequence[Known]
) -> list[Row]:
    """A row for each case that either driver reported."""
    words: dict[str, dict[str, str]] = {}
    for driver, cases in results.items():
        for case in cases:
            row = words.setdefault(case.name, dict.fromkeys(results, NOT_RUN))
            # Where cases share a name, no pass hides another result.
            if row[driver] in ("pass", NOT_RUN):
                row[driver] = WORDS[case.outcome]
    return [_row(kernel, name, row, known) for name, row in words.items()]


def table(kernel: str, all_rows: Sequence[Row]) -> str:
    """The rows as text, with the reasons as footnotes."""
    width = max(len(row.name) for row in all_rows)
    notes = list(dict.fromkeys(r for row in all_rows for r in row.reasons))
    lines = [f"{'Linux ' + kernel:{width}}  stock  ours"]
    for row in all_rows:
        stock, ours = (row.words.get(driver, NOT_RUN) for driver in DRIVERS)
        remarks = [f"[{notes.index(reason) + 1}]" for reason in row.reasons]
        remarks += [f"FAILED: {fault}" for fault in row.faults]
        line = f"{row.name:{width}}  {stock:5}  {ours:4}  {' '.join(remarks)}"
        lines.append(line.rstrip())
    lines += [f"[{number}] {note}" for number, note in enumerate(notes, 1)]
    return "\n".join(lines) + "\n"
