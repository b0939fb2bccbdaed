# SPDX-License-Identifier: GPL-2.0
"""Where a window's instructions went: by function, and by instruction."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rig import tools

from .symbols import USER_SPACE, Function, Symbols
from .window import Instruction, Window

LEAST_SHOWN = 0.3  # instructions per frame
BRANCH = re.compile(r"^((?:cs )?(?:call|j\w+) +)0x([0-9a-f]+)$")
WORD = 1 << 64


def _ranked(window: Window, frames: float) -> list[tuple[float, Function]]:
    costs = [
        (sum(insn.cost for insn in body) / frames, function)
        for function, body in window.functions.items()
    ]
    return sorted(costs, reverse=True)


def by_function(window: Window, frames: float) -> str:
    """Instructions and calls per frame, dearest function first."""
    ranked = _ranked(window, frames)
    lines = [f"{'insns':>8} {'calls':>7}  function"]
    modules: dict[str, float] = defaultdict(float)
    for cost, function in ranked:
        modules[function.module or "the rest"] += cost
        if cost >= LEAST_SHOWN:
            calls = window.functions[function][0].runs / frames
            lines.append(f"{cost:8.1f} {calls:7.3f}  {function}")
    shares = ", ".join(f"{name} {cost:.1f}" for name, cost in modules.items())
    return "\n".join([*lines, f"{sum(modules.values()):8.1f} in all: {shares}", ""])


def _disassemble(every: list[Instruction], scratch: Path) -> dict[int, str]:
    """The text of each instruction, by its offset when all are put end to end."""
    scratch.write_bytes(b"".join(insn.code for insn in every))
    options = ["-D", "-z", "-b", "binary", "-m", "i386:x86-64", "--no-show-raw-insn"]
    listing = tools.output(["objdump", *options, scratch])
    scratch.unlink()
    found = re.findall(r"^ *([0-9a-f]+):\t(.*?) *(?:#.*)?$", listing, re.MULTILINE)
    return {int(offset, 16): text for offset, text in found}


def _texts(every: list[Instruction], symbols: Symbols, scratch: Path) -> Iterator[str]:
    texts = _disassemble(every, scratch)
    offset = 0
    for insn in every:
        text = texts.get(offset, insn.code.hex())
        if branch := BRANCH.match(text):
            target = (int(branch[2], 16) - offset + insn.address) % WORD
            function = symbols.at(target)
            text = f"{branch[1]}{function.name}+{target - function.start:#x}"
        yield text
        offset += len(insn.code)


def write_listing(window: Window, frames: float, symbols: Symbols, path: Path) -> None:
    """Every kernel instruction that ran, with its count per frame."""
    shown = [
        (cost, function)
        for cost, function in _ranked(window, frames)
        if cost >= LEAST_SHOWN and function != USER_SPACE
    ]
    every = [insn for _, function in shown for insn in window.functions[function]]
    texts = _texts(every, symbols, path.with_suffix(".code"))
    lines = []
    for cost, function in shown:
        lines += ["", f"{function}: {cost:.1f}"]
        lines += [
            f"{insn.cost / frames:8.3f}  +{insn.address - function.start:<#6x} "
            + next(texts)
            for insn in window.functions[function]
        ]
    path.write_text("\n".join([*lines[1:], ""]))
