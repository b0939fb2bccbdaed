# SPDX-License-Identifier: GPL-2.0
"""Patch code as a kernel does that boots with mitigations=off."""

import re
import struct
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path

from . import cpu

# Where the image is in the process: the kernel's code needs the lowest 2 GB.
START = 0x4100_0000

CALL, JUMP, RETURN, TRAP = b"\xe8", b"\xe9", b"\xc3", b"\xcc"
NOPS = (
    b"",
    b"\x90",
    b"\x66\x90",
    b"\x0f\x1f\0",
    b"\x0f\x1f\x40\0",
    b"\x0f\x1f\x44\0\0",
)
CLI_AND_STI = (b"\xfa", b"\xfb")
ALTERNATIVE = struct.Struct("<iiHHBB")
UNLESS, DIRECT_CALL = 1, 2
# The features that choose among ordinary instructions, as /proc/cpuinfo has them.
FEATURES = {
    "XMM": "sse",
    "XMM2": "sse2",
    "CX16": "cx16",
    "POPCNT": "popcnt",
    "REP_GOOD": "rep_good",
    "ERMS": "erms",
    "FSRM": "fsrm",
    "3DNOWPREFETCH": "3dnowprefetch",
}


class Memory:
    """The bytes of an image, by their address in the process."""

    def __init__(self, data: bytes = b"") -> None:
        self.data = bytearray(data)

    def read(self, address: int, size: int) -> bytes:
        """Some of the bytes."""
        return bytes(self.data[address - START : address - START + size])

    def write(self, address: int, data: bytes) -> None:
        """Replace bytes, growing as needed."""
        end = address - START + len(data)
        self.data.extend(bytes(max(0, end - len(self.data))))
        self.data[address - START : end] = data

    def add(self, address: int, size: int, amount: int) -> None:
        """Add to an integer of size bytes."""
        value = int.from_bytes(self.read(address, size), "little") + amount
        self.write(address, (value % (1 << 8 * size)).to_bytes(size, "little"))

    def jump(self, address: int, target: int) -> None:
        """Write a jump."""
        self.write(address, JUMP + struct.pack("<i", target - address - 5))

    def table(self, start: int, end: int, layout: str) -> Iterator[tuple[int, ...]]:
        """Each entry's address and fields."""
        size = struct.calcsize(layout)
        entries = struct.iter_unpack(layout, self.read(start, end - start))
        return ((start + n * size, *entry) for n, entry in enumerate(entries))


def features(source: Path) -> set[int]:
    """The kernel's numbers for those of FEATURES that this CPU has."""
    header = (source / "arch/x86/include/asm/cpufeatures.h").read_text()
    names = {name for name, flag in FEATURES.items() if flag in cpu.flags()}
    defined = re.findall(r"X86_FEATURE_(\w+)\s+\( *(\d+)\*32\+ *(\d+)\)", header)
    return {
        int(word) * 32 + int(bit)
        for name, word, bit in defined
        if name in (*names, "ALWAYS")
    }


def _padded(code: bytes, size: int) -> bytes:
    fives, rest = divmod(size - len(code), 5)
    return code + NOPS[5] * fives + NOPS[rest]


def _alternatives(memory: Memory, start: int, end: int, have: set[int]) -> None:
    entries = memory.table(start, end, ALTERNATIVE.format)
    for site, group in groupby(entries, lambda entry: entry[0] + entry[1]):
        choices = list(group)
        room = max(choice[5] for choice in choices)
        for at, _, offset, feature, flags, _, size in choices:
            # A paravirtual call that stays indirect works too.
            if (feature in have) == bool(flags & UNLESS) or flags & DIRECT_CALL:
                continue
            source = at + 4 + offset
            code = memory.read(source, size)
            # A process may not mask interrupts, and gets none to mask.
            memory.write(site, _padded(b"" if code in CLI_AND_STI else code, room))
            if size >= 5 and code[:1] in (CALL, JUMP):
                memory.add(site + 1, 4, source - site)


def apply(memory: Memory, symbols: Mapping[str, int], have: set[int]) -> None:
    """Patch the kernel or a module, whichever the symbols are of."""
    calls = symbols["__start_mcount_loc"], symbols["__stop_mcount_loc"]
    for _, site in memory.table(*calls, "<Q"):
        if site and memory.read(site, 1) == CALL:
            memory.write(site, NOPS[5])

    returns = symbols["__return_sites"], symbols["__return_sites_end"]
    for at, offset in memory.table(*returns, "<i"):
        if memory.read(at + offset, 1) == JUMP:
            memory.write(at + offset, RETURN + TRAP * 4)

    choices = symbols["__alt_instructions"], symbols["__alt_instructions_end"]
    _alternatives(memory, *choices, have)
