# SPDX-License-Identifier: GPL-2.0
"""Run one case of "check" on a port in loopback, and name what goes wrong."""

import itertools
from collections.abc import Mapping, Sequence

from . import frames, losses, system
from .borrow import Borrowed
from .cases import JUMBO_MTU, RUNT, Case
from .port import mechanisms
from .programs import Programs

LINK_SECONDS = 10
PATIENCE_SECONDS = 5
# Frames under way at once. The smallest rings hold them.
BURST, JUMBO_BURST = 32, 8
GATHER_NS = 200_000


class Fault(Exception):
    """The data path did something wrong."""


class Skip(Exception):
    """The case does not apply to this port."""


def _difference(got: bytes, want: bytes, intact: int | None) -> str | None:
    if len(got) != len(want):
        return f"a frame of {len(want)} bytes came back with {len(got)}"
    if got[:intact] == want[:intact]:
        return None
    at = next(i for i, byte in enumerate(got) if byte != want[i])
    return (
        f"a frame of {len(want)} bytes came back damaged: "
        f"byte {at} is {got[at]:#04x}, not {want[at]:#04x}"
    )


def _unwanted(frame: bytes) -> Fault:
    return Fault(f"a frame of {len(frame)} bytes came twice, or against its verdict")


class Loop:
    """Numbers its frames on from case to case, so that a late one is known."""

    def __init__(self, port: Borrowed, programs: Programs) -> None:
        self._port = port
        self._programs = programs
        self._numbers = itertools.count()
        self._first = 0
        self._before: Mapping[str, int] = {}

    def _moved(self) -> dict[str, int]:
        now = self._port.port.counters()
        return {name: now[name] - self._before.get(name, 0) for name in now}

    def _lost(self, what: str) -> Fault:
        moved = self._moved()
        sent, received = moved["tx_pkts_nic"], moved["rx_pkts_nic"]
        if sent or received:
            notes = [f"the NIC sent {sent} frames and received {received}"]
        else:
            notes = ["the NIC sent nothing: its transmitter stands still"]
        return Fault("; ".join([what, *notes, *losses.explain(losses.among(moved))]))

    def _prepare(self, case: Case) -> None:
        port = self._port
        flags = {name: name not in case.off for name in mechanisms(port.found.flags)}
        port.configure(flags, loopback=True, mtu=case.mtu, copybreak=case.copybreak)
        port.write("gro_flush_timeout", GATHER_NS if case.in_bulks else 0)
        port.write("napi_defer_hard_irqs", 2 if case.in_bulks else 0)
        if case.action:
            cut = frames.SHORTEST - RUNT
            port.attach(self._programs.checker(case.action, port.index, cut))
        else:
            port.attach(None)

    def _wait_until_closed(self, socket: frames.Socket) -> None:
        def probe_returns() -> bool:
            socket.offer(frames.build(next(self._numbers), frames.SHORTEST, 0, 0))
            return socket.take(0.05) is not None

        self._before = self._port.port.counters()
        if not system.wait_for(probe_returns, LINK_SECONDS):
            raise self._lost(f"no frame came back in {LINK_SECONDS} s")
        self._first = next(self._numbers)

    def _next_frame(self, socket: frames.Socket, seconds: float) -> bytes | None:
        """Passes over earlier cases' frames, and those that the host sends."""
        while frame := socket.take(seconds):
            ours = frame.startswith(frames.NOBODY)
            if ours and frames.number_of(frame) >= self._first:
                break
        return frame

    def _collect(
        self, socket: frames.Socket, case: Case, awaited: dict[int, bytes]
    ) -> None:
        while awaited:
            got = self._next_frame(socket, PATIENCE_SECONDS)
            if not got:
                shortest = min(map(len, awaited.values()))
                raise self._lost(
                    f"{len(awaited)} frames did not come back, "
                    f"the shortest of {shortest} bytes"
                )
            want = awaited.pop(frames.number_of(got), None)
            if not want:
                raise _unwanted(got)
            if difference := _difference(got, want, case.intact):
                raise Fault(difference)

    def _burst(self, socket: frames.Socket, case: Case, lengths: Sequence[int]) -> None:
        """A burst that is discarded ends with a frame that is not, to wait for."""
        awaited = {}
        plan = [(length, case.laps) for length in lengths]
        if not case.arrives:
            plan.append((frames.SHORTEST, 0))
        for length, laps in plan:
            number = next(self._numbers)
            flow = number % frames.FLOWS if case.arrives and not case.in_bulks else 0
            frame = frames.build(number, length, flow, laps)
            if not socket.put(frame):
                raise self._lost("the port takes no more frames to send")
            if case.arrives or not laps:
                awaited[number] = frames.spent(frame)
        self._collect(socket, case, awaited)

    def _check_counts(self, case: Case, acts: int) -> None:
        """The host's own frames may add to a count. Completions come late."""

        def short() -> list[str]:
            moved = self._moved()
            return [f"{n} by {moved[n]}" for n in case.counts if moved[n] < acts]

        if case.counts and not system.wait_for(lambda: not short(), PATIENCE_SECONDS):
            raise self._lost(f"{acts} frames moved {', '.join(short())}")

    def _exercise(self, socket: frames.Socket, case: Case) -> bool:
        """Returns whether the way that the case is about has been taken."""
        self._before = self._port.port.counters()
        step = JUMBO_BURST if case.mtu == JUMBO_MTU else BURST
        for start in range(0, len(case.lengths), step):
            self._burst(socket, case, case.lengths[start : start + step])
        self._check_counts(case, len(case.lengths) * case.laps)
        if extra := self._next_frame(socket, 0):
            raise _unwanted(extra)
        return not case.shows or self._moved()[case.shows] > 0

    def run(self, case: Case) -> None:
        """Raises Fault or Skip unless the case passes."""
        if case.dma_mode and (mode := self._port.port.dma_mode()) != case.dma_mode:
            raise Skip(f"needs DMA mode {case.dma_mode}, not {mode}")
        self._prepare(case)
        with frames.Socket(self._port.port) as socket:
            self._wait_until_closed(socket)
            if system.wait_for(lambda: self._exercise(socket, case), PATIENCE_SECONDS):
                return
        if case.lacks and (lack := case.lacks(self._port.port)):
            raise Skip(lack)
        raise Fault(f"{case.shows} never moved")
