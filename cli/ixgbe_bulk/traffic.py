# SPDX-License-Identifier: GPL-2.0
"""The generator of "bench": an XDP program that the kernel runs on chosen CPUs."""

import ctypes
import itertools
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager

from . import bpf, frames, system
from .programs import FRACTION_BITS, SAMPLES, SENDERS, Pattern, Programs, Sender

ENDLESS = 2**63
START_SECONDS = 30
NS = 10**9


class Generator:
    """Sends the frames of some flows and lengths in turn, through one port."""

    def __init__(self, programs: Programs) -> None:
        self._program = programs.program("generate")
        self._shared = programs.shared
        self._longest = frames.SHORTEST
        self._senders: list[Sender] = []
        signal.signal(signal.SIGUSR1, lambda *_: None)

    def aim(self, ifindex: int, flows: Sequence[int], lengths: Sequence[int]) -> None:
        """Choose the port and the frames."""
        for i, (flow, length) in enumerate(itertools.product(flows, lengths)):
            self._shared.pattern[i] = Pattern.of(frames.datagram(length, flow))
        self._shared.patterns = len(flows) * len(lengths)
        self._shared.ifindex = ifindex
        self._longest = max(lengths)

    def aim_probes(self, flow: int, address: bytes) -> None:
        """A card that is not promiscuous takes these, and drops the load."""
        self._shared.probe = Pattern.of(frames.datagram(frames.SHORTEST, flow, address))

    @contextmanager
    def _thread(self, cpu: int) -> Iterator[None]:
        stop = threading.Event()

        def send() -> None:
            os.sched_setaffinity(0, {cpu})
            while not stop.is_set():
                bpf.run_live(self._program, bytes(self._longest))

        sender = self._shared.sender[cpu % SENDERS]
        ctypes.memset(ctypes.addressof(sender), 0, ctypes.sizeof(sender))
        self._senders.append(sender)
        with ThreadPoolExecutor(1) as pool:
            thread = pool.submit(threading.get_ident).result()
            sending = pool.submit(send)
            try:
                system.wait_for(lambda: sender.runs or sending.done(), START_SECONDS)
                yield
            finally:
                stop.set()
                # A signal that comes just before the system call does not end it.
                while not sending.done():
                    signal.pthread_kill(thread, signal.SIGUSR1)
                    wait([sending], 0.1)
                sending.result()

    @contextmanager
    def _sending(self, cpus: Sequence[int], limit: int) -> Iterator[None]:
        self._senders = []
        with ExitStack() as threads:
            for cpu in cpus:
                threads.enter_context(self._thread(cpu))
            self._shared.limit = limit
            threads.callback(setattr, self._shared, "limit", 0)
            yield

    @property
    def offered(self) -> int:
        """The frames of the last flood or burst."""
        return sum(sender.sent for sender in self._senders)

    @property
    def trips_ns(self) -> list[int]:
        """What the last flood's probes took to come back."""
        return list(self._shared.trip_ns[: self._shared.trips])

    def burst(self, cpu: int, count: int, rate: float) -> None:
        """Send so many frames."""
        self._shared.gap = int((NS << FRACTION_BITS) / rate)
        self._shared.probe_gap_ns = 0
        with self._sending([cpu], count):
            system.wait_for(lambda: self.offered == count, START_SECONDS)

    @contextmanager
    def flood(
        self, cpus: Sequence[int], rate: float | None, probe_for: int = 0
    ) -> Iterator[None]:
        """Send at a rate or flat out, with probes enough for so many seconds."""
        shared = self._shared
        shared.gap = int((NS << FRACTION_BITS) * len(cpus) / rate) if rate else 0
        # Few enough not to change the load, and to fit into the samples.
        probes = min(SAMPLES / 2 / probe_for, rate / 16) if probe_for and rate else 0
        shared.probe_gap_ns = int(NS * len(cpus) / probes) if probes else 0
        shared.trips = 0
        with self._sending(cpus, ENDLESS):
            yield
