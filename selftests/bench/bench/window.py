# SPDX-License-Identifier: GPL-2.0
"""Turn the plugin's record of a window into counts."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from . import misses
from .symbols import KERNEL_SPACE, Function, Symbols

BYTES_PER_REP_INSTRUCTION = 32
LEGACY_PREFIXES = b"\xf0\xf2\xf3\x2e\x36\x3e\x26\x64\x65\x66\x67"
LOCK, DS, REPNE, REP, OPERAND_SIZE = 0xF0, 0x3E, 0xF2, 0xF3, 0x66
STRING_OPCODES = b"\xa4\xa5\xa6\xa7\xaa\xab\xac\xad\xae\xaf"
XCHG_OPCODES = b"\x86\x87"

# Counted by how often they are entered. No function here calls another.
CALLS = {
    "retpolines": re.compile(r"__x86_indirect_\w*thunk_\w+"),
    "dma_calls": re.compile(
        r"(__)?dma_((un)?map_(page|sg)_attrs|map_sgtable"
        r"|sync_(single|sg)_for_(cpu|device))"
    ),
    "page_allocs": re.compile(
        r"get_page_from_freelist|(__)?alloc_pages_bulk(_noprof)?"
    ),
}
# A tracepoint's BPF program and the kernel's way into it. They are not counted.
PROBE = re.compile(r"bpf_prog_probe|bpf_trace_run\d+|__bpf_trace_xdp_\w+")
LINES = ("lines_read", "lines_written", "lines_shared")
# The figures in each kind of record, apart from an instruction's
RECORDS = {"lines": LINES, "misses": misses.RECORD}


class Instruction(NamedTuple):
    """An instruction, and how often QEMU started it inside the window."""

    address: int
    code: bytes
    runs: int

    def _parts(self) -> tuple[bytes, int, bytes]:
        """The legacy prefixes, the REX prefix or 0, and the rest."""
        rest = self.code.lstrip(LEGACY_PREFIXES)
        prefixes = self.code[: len(self.code) - len(rest)]
        if rest[0] & 0xF0 == 0x40:
            return prefixes, rest[0], rest[1:]
        return prefixes, 0, rest

    @property
    def cost(self) -> float:
        """QEMU starts a `rep` instruction again for each element."""
        prefixes, rex, (opcode, *_) = self._parts()
        if opcode not in STRING_OPCODES or not {REP, REPNE} & set(prefixes):
            return self.runs
        wide = 8 if rex & 8 else 2 if OPERAND_SIZE in prefixes else 4
        size = wide if opcode & 1 else 1
        return self.runs * size / BYTES_PER_REP_INSTRUCTION

    @property
    def locked(self) -> bool:
        """On one CPU the kernel turns `lock` into `ds`; `xchg` needs neither."""
        prefixes, _, (opcode, *operands) = self._parts()
        if opcode in XCHG_OPCODES:
            return operands[0] >> 6 != 3
        return LOCK in prefixes or (DS in prefixes and self.address >= KERNEL_SPACE)


@dataclass(frozen=True)
class Window:
    """What ran, by function and then by address."""

    functions: dict[Function, list[Instruction]]
    memory: dict[str, int]

    def totals(self) -> dict[str, float]:
        """The counts for the whole window."""
        every = [insn for body in self.functions.values() for insn in body]
        totals = {
            "instructions": sum(insn.cost for insn in every),
            "locked": sum(insn.runs for insn in every if insn.locked),
        }
        for metric, names in CALLS.items():
            totals[metric] = sum(
                body[0].runs
                for function, body in self.functions.items()
                if names.fullmatch(function.name)
            )
        return totals | self.memory


def read(path: Path, symbols: Symbols) -> Window:
    """Read a file that plugin/plugin.c wrote."""
    runs: Counter[tuple[int, bytes]] = Counter()
    memory: dict[str, int] = {}
    for line in path.read_text().splitlines():
        kind, *fields = line.split()
        if kind in RECORDS:
            memory.update(zip(RECORDS[kind], map(int, fields), strict=True))
        else:
            runs[int(fields[0], 16), bytes.fromhex(fields[2])] += int(fields[1])
    functions = defaultdict(list)
    for (address, code), count in sorted(runs.items()):
        function = symbols.at(address)
        if not PROBE.fullmatch(function.name):
            functions[function].append(Instruction(address, code, count))
    return Window(dict(functions), memory)
