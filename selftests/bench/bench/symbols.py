# SPDX-License-Identifier: GPL-2.0
"""Name guest addresses by the guest's own /proc/kallsyms."""

import re
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

KERNEL_SPACE = 1 << 63
BPF_TAG = re.compile(r"(?<=^bpf_prog_)[0-9a-f]{16}_")


class Function(NamedTuple):
    """A symbol of code. The module is empty for the kernel proper."""

    start: int
    name: str
    module: str = ""

    def __str__(self) -> str:
        return f"{self.name} [{self.module}]" if self.module else self.name


USER_SPACE = Function(0, "(user space)")


class Symbols:
    """The text symbols of one boot, while one driver was loaded."""

    def __init__(self, kallsyms: Path) -> None:
        self._lines: dict[int, list[str]] = {}
        for line in kallsyms.read_text().splitlines():
            address, kind, *names = line.split()
            # Of the names for one address, the last is the most specific.
            if kind in "tTwW" and not names[0].startswith("__pfx_"):
                self._lines[int(address, 16)] = names
        self._starts = sorted(self._lines)

    def at(self, address: int) -> Function:
        """The function that holds an address."""
        if address < KERNEL_SPACE:
            return USER_SPACE
        start = self._starts[bisect_right(self._starts, address) - 1]
        name, *module = self._lines[start]
        return Function(start, BPF_TAG.sub("", name), "".join(module).strip("[]"))
