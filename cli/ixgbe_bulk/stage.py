# SPDX-License-Identifier: GPL-2.0
"""Wire the ports of "bench" up for one load, and run trials on them.

    two ports               peer -- cable -> port -- cable -> peer
    two ports, redirect     port -- loopback -> port, peer -- loopback -> peer
    one port                port -- loopback -> port, round and round

Two ports on one cable cannot show a redirect, whose frames would come back.
"""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from . import counters, cpus, frames, system
from .borrow import Borrowed
from .objects import Object
from .programs import Programs
from .traffic import Generator

# 10GBASE-T takes several seconds to train.
LINK_SECONDS = 30
DRAIN_SECONDS = 5
# For each queue: enough for full polls, and half of a ring of the default size.
CIRCLING = 256
# Frames a second that any port takes without loss.
GENTLE = 5000


@dataclass(frozen=True)
class Load:
    """A program to measure."""

    name: str
    source: Object
    program: int
    sends: bool | None  # every frame, or none; None: it is the user's
    redirects: bool


@dataclass(frozen=True)
class Trial:
    """What became of the frames."""

    seconds: float
    offered: int | None  # None: they circled
    sent: int  # by the generator's card
    handled: int
    paused: bool  # the measured port has held its sender back
    verdicts: Mapping[str, float]
    events: Mapping[str, int]
    trips_ns: Sequence[int]

    @property
    def rate(self) -> float:
        """Frames a second that were dealt with."""
        return self.handled / self.seconds


def _from_stack(totals: Mapping[str, int]) -> int:
    """The host sends a few frames of its own."""
    return sum(
        count
        for name, count in totals.items()
        if name.startswith("tx_queue_") and name.endswith("_packets")
    )


class Stage:
    """The measured port, and perhaps a peer."""

    def __init__(self, ports: Sequence[Borrowed], own: Programs, every: bool) -> None:
        self.port = self._sender = self._egress = ports[0]
        self.peer = ports[1] if len(ports) > 1 else None
        self._own = own
        self._every = every
        self._usable = sorted(os.sched_getaffinity(0))
        self._generator = Generator(own)
        self._load: Load
        self._flows: list[int] = []
        self.layout: cpus.Layout

    @property
    def _circles(self) -> bool:
        return not self.peer and bool(self._load.sends)

    def _wire(self, load: Load, ours: bool) -> None:
        cabled = bool(self.peer) and not load.redirects
        self.port.configure({"page-pool": ours}, loopback=not cabled)
        self.port.attach(self._own.program("locate"))
        # A thread would poll on any CPU, not on the measured one.
        self.port.write("threaded", 0)
        self._sender = self._egress = self.port
        if self.peer:
            self.peer.configure({"page-pool": ours or cabled}, loopback=not cabled)
            self.peer.attach(self._own.program("sink"))
            self._sender = self.peer if cabled else self.port
            self._egress = self.port if cabled else self.peer
        if load.redirects:
            load.source.lead_to(self._egress.index, self.port.index)

    def _locate(self) -> dict[int, list[int]]:
        """The flows that each queue gets."""
        found = self._own.shared.queue_of_flow
        found[:] = [0] * len(found)
        self._generator.aim(self._sender.index, range(frames.FLOWS), [frames.SHORTEST])

        def all_arrive() -> bool:
            ports = (self.port.port, self._sender.port, self._egress.port)
            if all(each.read("operstate") == "up" for each in ports):
                self._generator.burst(self._usable[0], frames.FLOWS, GENTLE)
            return system.wait_for(lambda: all(found[: frames.FLOWS]), 0.2)

        if not system.wait_for(all_arrive, LINK_SECONDS):
            hint = "see 'ixgbe-bulk check'"
            if self._sender is not self.port:
                hint = f"is it cabled to {self._sender.port.name}?"
            raise system.Error(f"no frames reach {self.port.port.name}: {hint}")
        queues: dict[int, list[int]] = {}
        for flow in range(frames.FLOWS):
            queues.setdefault(found[flow] - 1, []).append(flow)
        return queues

    def _place(self) -> None:
        """Only the measured work runs on the measured CPUs."""
        others = [cpu for cpu in self._usable if cpu not in self.layout.measured]
        idle = [cpu for cpu in others if cpu not in self.layout.senders] or others
        os.sched_setaffinity(0, idle)

        def own_cpu(vector: int) -> int:
            return cpus.of_vector(self._usable, vector)

        self.port.pin(own_cpu)
        if self.peer is self._egress:
            self.peer.pin(own_cpu)
        elif self.peer:
            self.peer.pin(lambda v: own_cpu(v) if own_cpu(v) in others else idle[-1])

    @contextmanager
    def set_for(self, load: Load, ours: bool) -> Iterator[None]:
        """Have the port on that data path, with frames proved to arrive."""
        self._load = load
        self._wire(load, ours)
        with frames.Socket(self.port.port, protocol=0):
            queues = self._locate()
            near = system.cpu_set(self.port.port.read("device/local_cpulist"))
            self.layout = cpus.Layout.of(self._usable, near, queues, self._every)
            share = min(len(queues[queue]) for queue in self.layout.queues)
            self._flows = [
                queues[queue][i] for i in range(share) for queue in self.layout.queues
            ]
            self._place()
            if self.peer:
                address = bytes.fromhex(self.peer.port.read("address").replace(":", ""))
                self._generator.aim_probes(self._flows[0], address)
            yield

    def _read(self) -> dict[str, int]:
        roles = (self.port, self._sender, self._egress)
        totals = {each: each.port.counters() for each in set(roles)}
        mine, sender, egress = (totals[each] for each in roles)
        handled = mine["rx_packets"] - _from_stack(sender)
        if self._load.sends:
            handled = egress["tx_pkts_nic"] - _from_stack(egress)
        sent = sender["tx_pkts_nic"] - _from_stack(sender)
        return {**mine, "handled": handled, "sent": sent}

    def _read_when_drained(self) -> dict[str, int]:
        readings = [self._read()]

        def still() -> bool:
            readings.append(self._read())
            return readings[-1]["handled"] == readings[-2]["handled"]

        time.sleep(0.1)
        system.wait_for(still, DRAIN_SECONDS)
        return readings[-1]

    def trial(
        self,
        lengths: Sequence[int],
        seconds: int,
        rate: float | None = None,
        probes: bool = False,
    ) -> Trial:
        """Offer frames at that rate, or as fast as the generator can."""
        generator, layout = self._generator, self.layout
        generator.aim(self._sender.index, self._flows, lengths)
        self.port.attach(self._load.program)
        if self._circles:
            generator.burst(layout.senders[0], CIRCLING * len(layout.queues), GENTLE)
            began, before = time.monotonic(), self._read()
            events = cpus.count_events(layout.measured, seconds)
            ended, after = time.monotonic(), self._read()
        else:
            before = self._read()
            with generator.flood(layout.senders, rate, seconds if probes else 0):
                began = time.monotonic()
                events = cpus.count_events(layout.measured, seconds)
                ended = time.monotonic()
            # In loopback, what a user's program sends back would never drain.
            if self._load.sends is None and self._sender is self.port:
                self.port.attach(self._own.program("drop"))
            after = self._read_when_drained()
        # No frame may go on circling.
        self.port.attach(self._own.program("drop"))
        moved = {name: after[name] - before.get(name, 0) for name in after}
        return Trial(
            seconds=ended - began,
            offered=None if self._circles else generator.offered,
            sent=moved["sent"],
            handled=moved["handled"],
            paused=moved["tx_flow_control_xoff"] > 0,
            verdicts=counters.grouped(moved)["verdicts"],
            events=events,
            trips_ns=generator.trips_ns if probes else [],
        )
