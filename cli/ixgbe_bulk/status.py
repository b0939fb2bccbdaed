# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk status: the driver, and each port's state and warnings."""

import argparse
import json
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from . import advice, counters, driver, losses, port, state, symptoms, system
from .arguments import seconds
from .counters import Reading
from .port import Port

SUMMARY = "show which driver runs, how frames travel now, and what to change"
SAMPLE_SECONDS = 0.5


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare them."""
    parser.add_argument("ports", metavar="PORT", nargs="*", help="default: all")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--sample",
        metavar="SECONDS",
        type=seconds,
        default=SAMPLE_SECONDS,
        help=f"how long to watch the counters (default: {SAMPLE_SECONDS})",
    )


def _port_rows(s: state.State) -> Iterator[tuple[str, str]]:
    yield "link", s.link + (f", {s.speed} Mb/s" if s.speed else "") + f", MTU {s.mtu}"
    yield "program", s.program or "none"
    yield "Rx path", f"stock, because {s.why_stock}" if s.why_stock else "ours"
    if s.dma_mode:
        yield "DMA mode", s.dma_mode
        for title, value in (("flags on", True), ("flags off", False)):
            names = [f for f in port.own_flags(s.flags) if s.flags[f] == value]
            yield title, " ".join(names) or "none"
    for title, rates in s.rates.items():
        if any(rates.values()):
            yield title, f"{counters.listed(rates)} a second"
    for line in losses.explain(s.losses) or ["nothing"]:
        yield "ever lost", line


@dataclass(frozen=True)
class Status:
    """All that is shown."""

    driver: driver.Driver
    ports: Sequence[tuple[state.State, Mapping[str, str]]]

    @classmethod
    def of(cls, ports: Sequence[Port], sample: float = SAMPLE_SECONDS) -> "Status":
        """Read it; nothing is changed. Any port's redirects can concern these."""
        end = time.monotonic() + sample
        first = {each: Reading.of(each) for each in {*ports, *port.every()}}
        found = driver.find()
        time.sleep(max(end - time.monotonic(), 0))
        last = {each: Reading.of(each) for each in first}
        rates = {each: last[each].since(first[each]) for each in first}
        shown = []
        for each in ports:
            now = state.of(each, last[each].totals, rates[each])
            shown.append((now, advice.on(each, now) | symptoms.of(each, now, rates)))
        return cls(found, shown)

    def as_json(self) -> str:
        """For programs."""
        ports = [
            {**asdict(s), "name": system.plain(s.name), "warnings": warnings}
            for s, warnings in self.ports
        ]
        return json.dumps({"driver": asdict(self.driver), "ports": ports}, indent=2)

    def as_text(self) -> str:
        """For people."""
        d = self.driver
        lines = [f"Driver: {d.version or d.running}, on Linux {d.kernel}"]
        if d.source:
            lines.append(f"Stock source: {d.source}")
        if d.source_is_older:
            lines.append(
                "Warning: that source is older than the kernel, and may lack its fixes"
                " to ixgbe. Install coccinelle and the kernel's source, and rebuild."
            )
        if d.why:
            lines.append(f"Why: {d.why}")
        if d.version and not d.installed:
            lines.append("It is not installed: the next boot loads stock.")
        if not self.ports:
            lines.append("This network namespace has no ixgbe port.")
        for s, warnings in self.ports:
            rows = [*_port_rows(s), *(("warning", w) for w in warnings.values())]
            lines += ["", f"{s.name}: {s.pci}, {s.card}"]
            lines += [f"  {title:<10} {text}" for title, text in rows]
        return "\n".join(lines)


def run(args: argparse.Namespace) -> int:
    """Warnings do not change the exit status."""
    status = Status.of(port.chosen(args.ports), args.sample)
    system.say(status.as_json() if args.json else status.as_text())
    return 0
