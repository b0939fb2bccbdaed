# SPDX-License-Identifier: GPL-2.0
"""Read selftests/skips.toml, and fail each skip that it does not expect."""

import dataclasses
import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from . import cache
from .errors import RigError
from .ktap import Case
from .plan import Boot

SKIPS = cache.REPO / "selftests" / "skips.toml"
# The keys of a boot that an entry may depend on
MACHINE = ("dma", "nic", "cpus", "possible_cpus", "nodes", "cards", "append")


@dataclass(frozen=True)
class Expected:
    """A [[skip]] table."""

    reason: str  # a glob
    programs: Sequence[str]  # globs for a program, or for it and its arguments
    where: Mapping[str, Sequence[object]]  # the values that each key may have

    def covers(self, entry: str, reason: str, place: Mapping[str, object]) -> bool:
        """Whether that entry of a boot may skip a case for that reason."""
        names = (entry.split()[0], entry)
        return (
            fnmatchcase(reason, self.reason)
            and any(fnmatchcase(n, glob) for n in names for glob in self.programs)
            and all(place[key] in values for key, values in self.where.items())
        )


def load(path: Path = SKIPS) -> list[Expected]:
    """The entries, checked."""
    expected = []
    try:
        for table in tomllib.loads(path.read_text())["skip"]:
            if "reason" not in table:
                raise ValueError("a [[skip]] has no reason")
            reason = table.pop("reason")
            for key, values in table.items():
                if key not in ("programs", "kernels", *MACHINE):
                    raise ValueError(f"'{reason}' has the unknown key '{key}'")
                if not isinstance(values, list):
                    raise TypeError(f"'{key}' of '{reason}' is no list")
            expected.append(Expected(reason, table.pop("programs", ["*"]), table))
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise RigError(f"{path}: {error}") from None
    return expected


def _advice(entry: str, reason: str, place: Mapping[str, object]) -> str:
    keys = {"reason": reason, "programs": entry.split()[:1]}
    keys |= {key: [str(place[key])] for key in ("kernels", "dma", "nic")}
    return "\n".join(
        [
            "If this kernel or machine is the cause, add this to selftests/skips.toml,",
            "less the keys that do not matter:",
            "[[skip]]",
            *(f"{key} = {json.dumps(value)}" for key, value in keys.items()),
            f"cpus = [{place['cpus']}]",
        ]
    )


@dataclass(frozen=True)
class Judge:
    """The expected skips, for one boot of one kernel."""

    expected: Sequence[Expected]
    kernel: str
    boot: Boot

    def __call__(self, entry: str, case: Case) -> Case:
        """A case of that entry of the boot, failed if it should not have skipped."""
        place = {key: getattr(self.boot, key) for key in MACHINE}
        place["append"] = list(self.boot.append)
        place["kernels"] = self.kernel.partition("-")[0]
        if case.outcome != "skipped" or any(
            skip.covers(entry, case.reason, place) for skip in self.expected
        ):
            return case
        return dataclasses.replace(
            case,
            outcome="failed",
            note=f"an unexpected skip: {case.reason}",
            log=_advice(entry, case.reason, place),
        )
