# SPDX-License-Identifier: GPL-2.0
"""What was timed, and its JSON form."""

import json
from dataclasses import asdict, dataclass

from rig import cache
from rig.errors import RigError

PATH = cache.BUILD / "bench/time.json"
FORMAT = 1


@dataclass
class Result:
    """The figures for one frame."""

    case: str
    memory: str
    driver: str
    ns: float
    spread: float  # between the rounds' quartiles, as a share of ns
    quiet_rounds: int
    instructions: float | None = None


@dataclass
class Results:
    """One run."""

    cpu: str
    versions: dict[str, str]
    results: list[Result]

    def get(self, case: str, memory: str, driver: str) -> Result:
        """One result, which must be there."""
        for result in self.results:
            if (result.case, result.memory, result.driver) == (case, memory, driver):
                return result
        raise RigError(f"{PATH} lacks {case} on {driver}: run all of `make bench-time`")

    def save(self) -> None:
        """Write PATH."""
        PATH.parent.mkdir(parents=True, exist_ok=True)
        PATH.write_text(json.dumps({"format": FORMAT} | asdict(self), indent=1) + "\n")


def load() -> Results:
    """Read PATH."""
    try:
        data = json.loads(PATH.read_text())
        if data.pop("format") != FORMAT:
            raise ValueError(f"its format is not {FORMAT}")
        return Results(**data | {"results": [Result(**r) for r in data["results"]]})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise RigError(f"cannot read {PATH} ({error}): run `make bench-time`") from None
