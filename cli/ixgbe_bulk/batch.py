# SPDX-License-Identifier: GPL-2.0
"""Run many commands of "ip" in one process."""

import re
from collections.abc import Sequence

from . import system

# ip stops dead at some errors. Only the last command prints, and shows that it ran.
LAST = "link show dev lo"
FAILURE = re.compile(r"(.*?)Command failed -:(\d+)\n", re.DOTALL)
EXISTS = re.compile("File exists|already assigned")


def device(name: str, index: int) -> str:
    """A batch has no way to quote every name."""
    return f"if{index}" if re.search(r"""[#"'\\]""", name) else name


def refused(family: str, commands: Sequence[str]) -> list[str]:
    """Returns those that have failed. What exists already is no failure."""
    if not commands:
        return []
    given = "\n".join([*commands, LAST, ""])
    done = system.attempt("ip", *family.split(), "-force", "-batch", "-", given=given)
    if done.stdout:
        failures = (found.groups() for found in FAILURE.finditer(done.stderr))
        return [commands[int(n) - 1] for why, n in failures if not EXISTS.search(why)]
    if len(commands) == 1:
        return list(commands)
    half = len(commands) // 2
    return refused(family, commands[:half]) + refused(family, commands[half:])
