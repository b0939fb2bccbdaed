# SPDX-License-Identifier: GPL-2.0
"""The command's own XDP programs. programs.bpf.c explains the constants."""

import ctypes
import enum
import os
from ctypes import c_uint8, c_uint32, c_uint64
from pathlib import Path

from . import bpf
from .frames import SHORTEST
from .objects import Object

PATTERNS, SENDERS, FLOWS, SAMPLES = 4096, 1024, 256, 65536
FRACTION_BITS = 8
CPUMAP_QUEUE = 512


class Action(enum.Enum):
    """What the program "check" does with a frame."""

    ABORT, DROP, PASS, TX, REDIRECT, NOWHERE, DEVMAP, CPUMAP, SHORTEN = range(9)


class Pattern(ctypes.Structure):
    """struct pattern."""

    _fields_ = (("head", c_uint8 * SHORTEST), ("len", c_uint32))

    @classmethod
    def of(cls, frame: bytes) -> "Pattern":
        """For a frame that has only zeros after its head."""
        return cls((c_uint8 * SHORTEST).from_buffer_copy(frame), len(frame))


class Sender(ctypes.Structure):
    """struct sender."""

    _fields_ = (("runs", c_uint64), ("sent", c_uint64), ("own", c_uint64 * 6))


class Shared(ctypes.Structure):
    """struct shared."""

    _fields_ = (
        ("limit", c_uint64),
        ("gap", c_uint64),
        ("probe_gap_ns", c_uint64),
        ("patterns", c_uint32),
        ("ifindex", c_uint32),
        ("action", c_uint32),
        ("argument", c_uint32),
        ("padding", c_uint64 * 3),
        ("probe", Pattern),
        ("pattern", Pattern * PATTERNS),
        ("sender", Sender * SENDERS),
        ("queue_of_flow", c_uint32 * FLOWS),
        ("trip_ns", c_uint32 * SAMPLES),
        ("trips", c_uint32),
        ("end", c_uint32 * 15),
    )


class Programs(Object):
    """All of them, loaded."""

    def __init__(self) -> None:
        super().__init__(Path(__file__).with_name("programs.bpf.o"))
        self._last_cpu = max(os.sched_getaffinity(0))
        bpf.libbpf().bpf_map__set_max_entries(self.map("cpus"), self._last_cpu + 1)
        self.load()
        address, size = self.variables()
        assert size == ctypes.sizeof(Shared)
        self.shared = Shared.from_address(address)

    def checker(self, action: Action, ifindex: int, cut: int) -> int:
        """The program "check", set up for a port that redirects to itself."""
        self.shared.ifindex, self.shared.argument = ifindex, cut
        if action == Action.DEVMAP:
            self.lead_to(ifindex, ifindex)
        elif action == Action.CPUMAP:
            cpus = bpf.libbpf().bpf_map__fd(self.map("cpus"))
            bpf.update(cpus, self._last_cpu, CPUMAP_QUEUE)
            self.shared.argument = self._last_cpu
        self.shared.action = action.value
        return self.program("check")
