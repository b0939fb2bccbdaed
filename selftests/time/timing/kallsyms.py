# SPDX-License-Identifier: GPL-2.0
"""Read the symbols of a stripped Linux 6.12 from the tables that it carries."""

import struct
from collections.abc import Iterator

from rig.errors import RigError

TOKENS = 256
# A digit's token is the digit itself, which gives the token table away.
DIGITS = b"".join(b"%d\0" % digit for digit in range(10))


def _aligned(offset: int) -> int:
    return offset + -offset % 8


def _tokens(data: bytes) -> tuple[list[bytes], int, int]:
    """The tokens, where their table starts, and where their index ends."""
    digits = data.find(DIGITS)
    while digits >= 0:
        rest = data[digits : digits + 4096].split(b"\0")[: TOKENS - ord("0")]
        index = _aligned(digits + sum(len(token) + 1 for token in rest))
        offsets = struct.unpack_from(f"<{TOKENS}H", data, index)
        start = digits - offsets[ord("0")]
        if offsets[0] == 0 and start + offsets[ord("9")] == digits + 18:
            table = data[start:index].split(b"\0")[:TOKENS]
            return table, start, index + 2 * TOKENS
        digits = data.find(DIGITS, digits + 1)
    raise RigError("the kernel's image has no kallsyms tables")


def _names(data: bytes, at: int, count: int, tokens: list[bytes]) -> Iterator[str]:
    for _ in range(count):
        length, at = data[at], at + 1
        if length & 0x80:
            length, at = length & 0x7F | data[at] << 7, at + 1
        yield b"".join(tokens[code] for code in data[at : at + length]).decode()
        at += length


def read(data: bytes, text: int) -> Iterator[tuple[int, str, str]]:
    """Each symbol's address, nm's letter and name. The code starts at text."""
    tokens, table, offsets = _tokens(data)
    # The addresses end with their base, and perhaps with padding before it.
    end = data.index(struct.pack("<Q", text), offsets)
    count = (end - offsets) // 4 - (data[end - 4 : end] == bytes(4))
    # The names follow their count. A marker for every 256 follows them.
    markers = table - _aligned(4 * -(-count // 256))
    (last,) = struct.unpack_from("<I", data, markers + 4 * ((count - 1) // 256))
    names = data.rindex(struct.pack("<Q", count), 0, markers - last) + 8

    values = struct.unpack_from(f"<{count}i", data, offsets)
    for value, name in zip(values, _names(data, names, count, tokens), strict=True):
        # A per-CPU symbol is an offset, and is stored as it is.
        yield (value if value >= 0 else text - 1 - value), name[0], name[1:]
