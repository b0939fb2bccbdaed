# SPDX-License-Identifier: GPL-2.0
"""What was measured, and its JSON form."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rig import cache
from rig.errors import RigError

BASELINE = cache.REPO / "selftests/bench/baseline.json"
FORMAT = 1

Figures = dict[str, float]


class Run(NamedTuple):
    """One case on one driver."""

    kernel: str
    dma: str
    case: str
    driver: str

    def on(self, driver: str) -> "Run":
        """The same case on another driver."""
        return self._replace(driver=driver)

    def __str__(self) -> str:
        return f"{self.case} on {self.driver} (Linux {self.kernel}, DMA {self.dma})"


@dataclass
class Results:
    """The figures of each run, and the versions of what ran."""

    figures: dict[Run, Figures] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    def get(self, run: Run, metric: str = "instructions") -> float | None:
        """One figure, if it was measured."""
        return self.figures.get(run, {}).get(metric)

    def ratio(self, run: Run, metric: str = "instructions") -> float | None:
        """A figure as a multiple of stock's."""
        own, stock = self.get(run, metric), self.get(run.on("stock"), metric)
        return own / stock if own is not None and stock else None

    def update(self, newer: "Results") -> None:
        """Add newer results, replacing those of the same runs."""
        self.figures |= newer.figures
        self.versions |= newer.versions

    def save(self, path: Path) -> None:
        """Write one run a line, so that two files compare well."""
        rows = ",\n".join(
            json.dumps(run._asdict() | figures)
            for run, figures in sorted(self.figures.items())
        )
        versions = json.dumps(self.versions, sort_keys=True)
        path.write_text(
            f'{{"format": {FORMAT},\n"versions": {versions},\n'
            f'"results": [\n{rows}\n]}}\n'
        )


def load(path: Path) -> Results:
    """Read what Results.save() wrote."""
    try:
        data = json.loads(path.read_text())
        if data["format"] != FORMAT:
            raise ValueError(f"its format is {data['format']}, not {FORMAT}")
        results = Results(versions=data["versions"])
        for row in data["results"]:
            run = Run(*(row.pop(name) for name in Run._fields))
            results.figures[run] = row
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise RigError(f"cannot read the results in {path}: {error}") from None
    return results
