# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk bench: rates and cycles of the stock data path and of ours."""

import argparse
import os
import re
import shutil
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass

from . import frames, host, port, programs, system, traffic
from .borrow import Borrowed, borrow
from .port import Port

SUMMARY = "measure stock's data path and ours, on one idle port or a cabled pair"
# Its XDP Tx ring belongs to a port's first vector.
SENDER_CPU = 0
# 10GBASE-T takes several seconds to train.
LINK_SECONDS = 30
WARM_UP_FRAMES = 10_000
EVENTS = ("cycles", "instructions")
ABOUT_RATES = (
    "page-pool off is the stock data path. Where two rates are equal, the sender\n"
    "or the wire is the limit: compare the cycles, which are per frame."
)
ABOUT_LOOPBACK = (
    "In loopback, XDP_DROP gets only what the same data path can send, so its\n"
    "rate may be the sender's."
)


@dataclass(frozen=True)
class Row:
    """A load, and the counter of the frames that were dealt with."""

    title: str
    action: programs.Action
    counter: str
    sends: bool = True
    retain: bool = True


DROP = programs.verdict(programs.XDP_DROP)
ROWS = (
    Row("XDP_DROP", DROP, "rx_packets", sends=False),
    Row("XDP_TX", programs.verdict(programs.XDP_TX), "tx_pkts_nic"),
    # Without dma-retain a port maps its own frames as it would another port's.
    Row("Redirect", programs.redirect_devmap, "tx_pkts_nic", retain=False),
)


def _seconds(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 3600:
        raise argparse.ArgumentTypeError(f"needs 1 to 3600 seconds, not '{text}'")
    return int(text)


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare them."""
    add = parser.add_argument
    add("port", metavar="PORT", help="the port to measure")
    add("peer", metavar="PEER", nargs="?", help="a port cabled to it, which sends")
    add(
        "--duration",
        metavar="SECONDS",
        type=_seconds,
        default=10,
        help="for each of the six rows (default: 10)",
    )


def _pick_cpu(target: Port) -> int:
    """One that shares no core with the sender, near the card if there is one."""
    topology = f"/sys/devices/system/cpu/cpu{SENDER_CPU}/topology"
    usable = os.sched_getaffinity(0)
    others = usable - system.cpu_set(system.read(f"{topology}/thread_siblings_list"))
    if SENDER_CPU not in usable or not others:
        raise system.Error(f"this needs CPU {SENDER_CPU} to send, and another core")
    return min(others & system.cpu_set(target.read("device/local_cpulist")) or others)


def events_in(report: str) -> dict[str, int]:
    """What "perf stat -x," has counted. A hybrid CPU has cpu_core/cycles/."""
    pattern = rf"^(\d+),,(?:\w+/)?({'|'.join(EVENTS)})"
    return {name: int(n) for n, name in re.findall(pattern, report, re.MULTILINE)}


def _count_events(cpu: int, seconds: int) -> dict[str, int]:
    """Takes that long, also without perf."""
    if not shutil.which("perf"):
        time.sleep(seconds)
        return {}
    stat = ["perf", "stat", "-x,", "--log-fd=1", f"-C{cpu}", f"-e{','.join(EVENTS)}"]
    return events_in(system.run(*stat, "sleep", str(seconds)))


@dataclass
class Bench:
    """In loopback, the sender is the measured port itself."""

    measured: Borrowed
    sender: Borrowed
    cpu: int
    seconds: int

    @property
    def looped(self) -> bool:
        """Whether there is no cable."""
        return self.sender is self.measured

    def _sample(self, counter: str) -> tuple[int, float]:
        return self.measured.port.counters()[counter], time.monotonic()

    def _prepare(self, row: Row, ours: bool) -> None:
        flags = {"page-pool": ours, "dma-retain": row.retain}
        self.measured.configure(flags, loopback=self.looped)
        self.measured.attach(programs.receiver(DROP(0)))
        ports = (self.measured.port, self.sender.port)
        if not system.wait_for(
            lambda: all(p.read("operstate") == "up" for p in ports), LINK_SECONDS
        ):
            raise system.Error(f"{ports[0].name} has no link{self._cable_hint()}")
        self.sender.pin(SENDER_CPU, SENDER_CPU)
        self.measured.pin(SENDER_CPU if self.looped else self.cpu, self.cpu)

    def _cable_hint(self) -> str:
        return "" if self.looped else f": is it cabled to {self.sender.port.name}?"

    def _start_load(self, row: Row, stack: ExitStack) -> None:
        socket = stack.enter_context(frames.Socket(self.measured.port))
        flow = 0
        if self.looped:
            flow = traffic.flow_past_first_queue(self.measured, socket)
        program = programs.receiver(row.action(self.measured.index), endless=True)
        self.measured.attach(program)
        # Circling frames must be gone before the next row looks for its flow.
        stack.callback(self.measured.attach, programs.receiver(DROP(0), endless=True))
        if self.looped and row.sends:
            traffic.circle(socket, flow)
        else:
            stack.enter_context(traffic.flood(self.sender, SENDER_CPU, flow))

    def measure(self, row: Row, ours: bool) -> str:
        """A line of the table."""
        self._prepare(row, ours)
        with ExitStack() as stack:
            warm = self._sample(row.counter)[0] + WARM_UP_FRAMES
            self._start_load(row, stack)
            if not system.wait_for(
                lambda: self._sample(row.counter)[0] > warm, LINK_SECONDS
            ):
                name = self.measured.port.name
                raise system.Error(f"no frames pass {name}{self._cable_hint()}")
            first, began = self._sample(row.counter)
            events = _count_events(self.cpu, self.seconds)
            last, ended = self._sample(row.counter)
        rate = (last - first) / (ended - began)
        if not rate:
            raise system.Error(f"frames stopped passing {self.measured.port.name}")
        counted = rate * self.seconds
        costs = [f"{events[e] / counted:.0f}" if e in events else "n/a" for e in EVENTS]
        cells = [row.title, "on" if ours else "off", f"{rate / 1e6:.3f}", *costs]
        return f"| {' | '.join(cells)} |"

    def describe(self) -> list[str]:
        """List items on what is measured."""
        target, flags = self.measured.port, self.measured.found.flags
        source = "loopback" if self.looped else "another port, by cable"
        off = [name for name in port.mechanisms(flags) if not flags[name]]
        return [
            *host.describe(),
            f"- Card: {host.card(target)}",
            f"- Driver: {target.ethtool('-i')['version']}",
            f"- Flags that were off: {' '.join(off) or 'none'}",
            f"- DMA mode: {target.dma_mode(system.kernel_log())}, "
            f"IOMMU domain {target.read('device/iommu_group/type') or 'none'}",
            f"- Measured on CPU {self.cpu}; frames from {source}",
        ]


def _note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(args: argparse.Namespace) -> int:
    """Prints Markdown, and its progress on standard error."""
    if args.peer == args.port:
        raise system.Error("PEER must be another port; leave it out for loopback")
    ports = [port.named(name) for name in (args.port, args.peer) if name is not None]
    if len(ports) == 1 and len(list(ports[0].path.glob("queues/rx-*"))) < 2:
        raise system.Error(f"loopback needs two queues: see 'ethtool -l {args.port}'")
    cpu = _pick_cpu(ports[0])
    names = " and ".join(p.name for p in ports)
    lines = {}
    with borrow(*ports) as borrowed:
        _note(f"Taking over {names} for six rows of {args.duration} s, then restoring.")
        if not shutil.which("perf"):
            _note("Cycles need perf, which is missing (Debian package: linux-perf).")
        # The measured CPU is to do nothing else.
        os.sched_setaffinity(0, os.sched_getaffinity(0) - {cpu})
        bench = Bench(borrowed[0], borrowed[-1], cpu, args.duration)
        heading = bench.describe()
        if not bench.looped:
            bench.sender.configure({"page-pool": True, "xdp-rings": True}, False)
        for ours in (False, True):
            for number, row in enumerate(ROWS):
                _note(f"Measuring {row.title} on {'our' if ours else 'the stock'} path")
                lines[number, ours] = bench.measure(row, ours)
    print(*heading, "", sep="\n")
    print("| 64-byte frames | page-pool | Mpps | Cycles | Instructions |")
    print("|---|---|--:|--:|--:|")
    print(*(lines[key] for key in sorted(lines)), sep="\n")
    notes = [ABOUT_RATES, ABOUT_LOOPBACK] if bench.looped else [ABOUT_RATES]
    print("", *notes, sep="\n", flush=True)
    return 0
