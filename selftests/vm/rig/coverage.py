# SPDX-License-Identifier: GPL-2.0
"""Which lines of the driver ran, from the counts that debug boots saved."""

import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import cache, tools

FOLDERS = ("ixgbe", "common")
# For each source file, how often each line that has code ran.
Counts = dict[Path, dict[int, int]]


def _gcov(boot: Path, objects: Path) -> Iterator[str]:
    """gcov's JSON document for each object file that a boot has counts of."""
    with tempfile.TemporaryDirectory(dir=cache.BUILD) as name:
        for data in boot.glob("*.gcda"):
            notes = objects / f"{data.stem.replace('-', '/')}.gcno"
            shutil.copy(data, name)
            shutil.copy(notes, Path(name, f"{data.stem}.gcno"))
        if files := sorted(Path(name).glob("*.gcda")):
            command = ["gcov", "--json-format", "--stdout"]
            yield from tools.output([*command, *files]).splitlines()


def gather(boots: Iterable[Path], objects: Path) -> Counts:
    """Add up the boots' counts; objects is where the module was compiled."""
    counts: Counts = defaultdict(lambda: defaultdict(int))
    for text in (text for boot in boots for text in _gcov(boot, objects)):
        document = json.loads(text)
        for file in document["files"]:
            path = Path(document["current_working_directory"], file["file"])
            path = path.resolve()
            if not any(path.is_relative_to(cache.REPO / name) for name in FOLDERS):
                continue
            for line in file["lines"]:
                lines = counts[path.relative_to(cache.REPO)]
                lines[line["line_number"]] += line["count"]
    return counts


def _row(name: str, counts: list[int]) -> str:
    reached = sum(map(bool, counts))
    share = 100 * reached / len(counts)
    return f"{name:<28}{reached:>6} of{len(counts):>5}{share:>7.1f}%"


def every_line(counts: Counts) -> list[int]:
    """The count of each line of each file."""
    return [count for lines in counts.values() for count in lines.values()]


def table(counts: Counts) -> str:
    """Lines reached, by file and in all."""
    rows = [_row(str(path), [*counts[path].values()]) for path in sorted(counts)]
    return "\n".join([*rows, _row("lines reached", every_line(counts))])


def unreached(counts: Counts) -> str:
    """The lines that never ran, in a compiler's file:line: form."""
    rows = []
    for path in sorted(counts):
        source = (cache.REPO / path).read_text().splitlines()
        rows += [
            f"{path}:{number}: {source[number - 1].strip()}\n"
            for number, count in sorted(counts[path].items())
            if not count
        ]
    return "".join(rows)
