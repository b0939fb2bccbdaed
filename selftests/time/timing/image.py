# SPDX-License-Identifier: GPL-2.0
"""Make one image of the kernel, a module and the glue, for a user process."""

import json
import shutil
import struct
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rig import cache, tools
from rig.errors import RigError
from rig.kernels import Kernel

from . import kallsyms, patch
from .patch import START, Memory

HERE = Path(__file__).parent
TEXT = 0xFFFF_FFFF_8100_0000
SHIFT = START - TEXT
# After the kernel come its per-CPU data, the module's, and the module.
PERCPU = START + (48 << 20)
MODULE_PERCPU = 1 << 19
MODULE = PERCPU + (2 << 20)
# Where a function is that neither the kernel nor a stand-in supplies.
ABSENT = START - (1 << 20)
STANDIN = "standin_"
PT_LOAD = 1

Symbols = list[tuple[int, str, str]]


@dataclass(frozen=True)
class Image:
    """The file, and the address, nm's letter and name of each of its symbols."""

    path: Path
    symbols: Symbols

    def arguments(self) -> list[str]:
        """What the runner needs to start it."""
        entry = next(at for at, _, name in self.symbols if name == "glue_start")
        return [str(self.path), *map(hex, (START, PERCPU, entry))]

    def describe(self, address: int) -> str | None:
        """An address as a place in a function, if it is in one."""
        below = (symbol for symbol in self.symbols if symbol[0] <= address)
        at, letter, name = max(below, default=(0, "?", ""))
        if letter not in "tTwWU":
            return None
        return f"{name}+{address - at:#x}" + (" [module]" if at >= MODULE else "")


def _by_name(symbols: Symbols) -> dict[str, int]:
    """A global symbol hides the local ones of its name."""
    ranked = sorted(symbols, key=lambda symbol: symbol[1].isupper())
    return {name: at for at, _, name in ranked}


def _segments(elf: bytes) -> Iterator[tuple[int, bytes]]:
    (table,) = struct.unpack_from("<Q", elf, 0x20)
    size, count = struct.unpack_from("<HH", elf, 0x36)
    for at in range(table, table + size * count, size):
        kind, offset, address, stored, length = struct.unpack_from(
            "<I4xQQ8xQQ", elf, at
        )
        if kind == PT_LOAD:
            yield address, elf[offset : offset + stored].ljust(length, b"\0")


def _moved(address: int) -> int:
    return address + SHIFT if address >= TEXT else address


def _place_kernel(elf: bytes, percpu: int) -> Memory:
    """The relocations for KASLR end the file: three lists, to be read backwards."""
    memory = Memory()
    for address, data in _segments(elf):
        memory.write(_moved(address) or percpu, data)

    words = reversed(array("i", elf))
    for size, amount in ((4, SHIFT), (4, -SHIFT), (8, SHIFT)):
        for place in iter(words.__next__, 0):
            memory.add(_moved(place % (1 << 64)), size, amount)
    return memory


def _prepare_kernel(kernel: Kernel, have: set[int], folder: Path) -> None:
    cache.say(f"preparing Linux {kernel.release} to run in a process")
    elf = kernel.image.read_bytes()
    symbols = [
        (_moved(at), letter, name)
        for at, letter, name in kallsyms.read(elf, TEXT)
        if not name.startswith("__pfx_")
    ]
    names = _by_name(symbols)
    if names["_end"] > PERCPU or names["__per_cpu_end"] > MODULE_PERCPU:
        raise RigError(f"Linux {kernel.release} is larger than {__file__} allows")

    memory = _place_kernel(elf, names["__per_cpu_load"])
    patch.apply(memory, names, have)
    percpu = memory.read(names["__per_cpu_load"], names["__per_cpu_end"])
    del memory.data[names["_end"] - START :]
    memory.write(PERCPU, percpu)

    folder.mkdir()
    (folder / "memory").write_bytes(memory.data)
    (folder / "symbols.json").write_text(json.dumps(symbols))


def _kernel(kernel: Kernel, have: set[int]) -> tuple[Memory, Symbols]:
    code = (
        (HERE / f"{name}.py").read_bytes() for name in ("image", "kallsyms", "patch")
    )
    key = cache.digest([kernel.release, str(sorted(have)), *code])
    home = cache.ROOT / "time/kernels"
    folder = cache.produce(home / key, lambda new: _prepare_kernel(kernel, have, new))
    folder.touch()
    cache.prune(home, keep=3)
    symbols = json.loads((folder / "symbols.json").read_text())
    return Memory((folder / "memory").read_bytes()), list(map(tuple, symbols))


def _nm(*files: Path) -> Symbols:
    lines = tools.output(["nm", "--format=posix", *files]).splitlines()
    rows = ([*line.split(), "0"] for line in lines if not line.endswith(":"))
    return [(int(row[2], 16), row[1], row[0]) for row in rows if len(row) > 2]


def _link(module: Path, glue: Path, kernel: dict[str, int]) -> tuple[Path, Symbols]:
    """Also returns made-up symbols for what the module needs of other modules."""
    symbols = _nm(module, glue)
    defined = {name for _, letter, name in symbols if letter != "U"}
    lines = [f"PERCPU_START = {MODULE_PERCPU}; MODULE_START = {MODULE};"]
    absent: Symbols = []
    for name in sorted({name for _, _, name in symbols} - defined):
        if STANDIN + name in defined:
            lines.append(f"{name} = {STANDIN}{name};")
        elif name in kernel:
            lines.append(f"{name} = {kernel[name]:#x};")
        else:
            absent.append((ABSENT + 16 * len(absent), "U", name))
            lines.append(f"{name} = {absent[-1][0]:#x};")

    script, linked = module.with_suffix(".lds"), module.with_suffix(".elf")
    script.write_text("\n".join([*lines, (HERE.parent / "image.lds").read_text()]))
    tools.run(["ld", "-T", script, "-e", "glue_start", "-o", linked, module, glue])
    return linked, absent


def make(kernel: Kernel, module: Path, glue: Path, folder: Path) -> Image:
    """Write the image for a module into a new folder."""
    if f"\0vermagic={kernel.release} ".encode() not in module.read_bytes():
        raise RigError(f"{module} is not a module for Linux {kernel.release}")
    folder.mkdir()
    have = patch.features(kernel.source)
    memory, symbols = _kernel(kernel, have)
    theirs = _by_name(symbols)

    copy = Path(shutil.copy(module, folder / "ixgbe.ko"))
    linked, absent = _link(copy, glue, theirs)
    for address, data in _segments(linked.read_bytes()):
        memory.write(address if address >= MODULE else PERCPU + address, data)
    own = [s for s in _nm(linked) if s[0] >= MODULE and not s[2].startswith("__pfx_")]
    ours = _by_name(own)
    patch.apply(memory, ours, have)

    for name, standin in ours.items():
        if name.startswith(STANDIN):
            replaced = name.removeprefix(STANDIN)
            for at in {theirs.get(replaced), ours.get(replaced)} - {standin}:
                if at:
                    memory.jump(at, standin)

    (folder / "image").write_bytes(memory.data)
    return Image(folder / "image", [*symbols, *own, *absent])
