# SPDX-License-Identifier: GPL-2.0
"""BPF object files, through libbpf. What is loaded lasts until the command ends."""

import ctypes
import os
import struct
from collections.abc import Iterator
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path

from . import bpf
from .bpf import libbpf, pointer
from .system import Error

PROG_TYPE_UNSPEC, PROG_TYPE_XDP = 0, 6
MAP_TYPE_PROG_ARRAY = 3
LOG_BYTES = 1 << 24
# A struct bpf_insn that calls bpf_redirect()
CALL_REDIRECT = struct.pack("BBhi", 0x85, 0, 0, 23)


def _text(function: str, thing: c_void_p) -> str:
    return os.fsdecode(ctypes.string_at(pointer(function, thing)))


def _strerror(code: int) -> str:
    text = ctypes.create_string_buffer(128)
    libbpf().libbpf_strerror(code, text, c_size_t(len(text)))
    return text.value.decode()


class Object:
    """An open file. It neither reuses nor leaves a pinned map."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._log = ctypes.create_string_buffer(LOG_BYTES)
        if not path.is_file():
            raise Error(f"there is no file {path}")
        self._object = pointer("bpf_object__open_file", bytes(path), None)
        if not self._object:
            raise Error(f"{path} is no BPF object: {_strerror(ctypes.get_errno())}")
        for each in self._all("map"):
            libbpf().bpf_map__set_pin_path(each, None)

    def _all(self, kind: str) -> Iterator[c_void_p]:
        each = c_void_p()
        while each := pointer(f"bpf_object__next_{kind}", self._object, each):
            yield each

    def _maps(self, *types: int) -> list[c_void_p]:
        return [m for m in self._all("map") if libbpf().bpf_map__type(m) in types]

    def map(self, name: str) -> c_void_p:
        """One that exists."""
        return pointer("bpf_object__find_map_by_name", self._object, name.encode())

    def choose(self, section: str | None) -> str:
        """Have one XDP program loaded, by its section or its name; return that."""
        offered = {}
        for program in self._all("program"):
            # An older loader took any section's name.
            if libbpf().bpf_program__type(program) == PROG_TYPE_UNSPEC:
                libbpf().bpf_program__set_type(program, PROG_TYPE_XDP)
                libbpf().bpf_program__set_expected_attach_type(program, bpf.ATTACH_XDP)
            if libbpf().bpf_program__type(program) == PROG_TYPE_XDP:
                name = _text("bpf_program__name", program)
                offered[name] = _text("bpf_program__section_name", program)
        fitting = [name for name in offered if section in (None, name, offered[name])]
        if len(fitting) != 1:
            count = "several XDP programs" if fitting else "no XDP program"
            where = f" in '{section}'" if section else ""
            choices = ", ".join(f"{name} in {its}" for name, its in offered.items())
            hint = f": give --section with one of {choices}" if choices else ""
            raise Error(f"{self.path} has {count}{where}{hint}")
        # Tail calls need the others.
        if not self._maps(MAP_TYPE_PROG_ARRAY):
            for program in self._all("program"):
                wanted = _text("bpf_program__name", program) == fitting[0]
                libbpf().bpf_program__set_autoload(program, wanted)
        return fitting[0]

    def load(self) -> None:
        """The verifier's last word names the cause of a refusal."""
        for program in self._all("program"):
            libbpf().bpf_program__set_log_buf(program, self._log, c_size_t(LOG_BYTES))
        if result := libbpf().bpf_object__load(self._object):
            lines = os.fsdecode(self._log.value).splitlines()
            said = [line for line in lines if not line.startswith("processed ")]
            cause = f"the verifier says: {said[-1]}" if said else _strerror(result)
            raise Error(f"cannot load {self.path}: {cause}")

    def program(self, name: str) -> int:
        """The file descriptor of one that is loaded."""
        found = pointer("bpf_object__find_program_by_name", self._object, name.encode())
        return bpf.checked(libbpf().bpf_program__fd(found), f"find {name}")

    def variables(self) -> tuple[int, int]:
        """The address and size of .bss, which the loaded programs share."""
        size = c_size_t()
        start = pointer("bpf_map__initial_value", self.map(".bss"), byref(size))
        return start.value or 0, size.value

    def redirects_freely(self) -> bool:
        """Whether a loaded program can send to a device that is in no devmap."""
        size = len(CALL_REDIRECT)
        for program in self._all("program"):
            if libbpf().bpf_program__fd(program) < 0:
                continue
            length = size * libbpf().bpf_program__insn_cnt(program)
            code = ctypes.string_at(pointer("bpf_program__insns", program), length)
            if CALL_REDIRECT in (code[i : i + size] for i in range(0, length, size)):
                return True
        return False

    def has_devmap(self) -> bool:
        """Whether it can be told where to redirect."""
        return bool(self._maps(*bpf.DEVMAPS))

    def lead_to(self, egress: int, ingress: int) -> None:
        """Put the egress into each devmap, under the keys that programs use."""
        for each in self._maps(*bpf.DEVMAPS):
            size = libbpf().bpf_map__max_entries(each)
            keys = list(dict.fromkeys((0, egress, ingress)))
            if libbpf().bpf_map__type(each) == bpf.MAP_TYPE_DEVMAP:
                keys = [key for key in keys if key < size]
            for key in keys[:size]:
                bpf.update(libbpf().bpf_map__fd(each), key, egress)
