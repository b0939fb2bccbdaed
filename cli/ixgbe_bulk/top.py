# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk top: frames a second, by port and queue."""

import argparse
import itertools
import shutil
import signal
import sys
import textwrap
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from . import counters, losses, port, system
from .arguments import seconds, whole
from .counters import Figures, Reading, of_queue, short
from .port import Port

SUMMARY = "show frames, verdicts, paths and losses a second, by port and queue"
WIDTH = 79
# A rule's drops are wanted, and the Tx ring counts what it refuses.
LOST = [
    name
    for name in losses.CAUSES | losses.PARTS
    if name not in ("rx_rule_dropped", "rx_xdp_tx_failed")
]
# Each is the sum of these counters. Queue n has Rx queue n and XDP Tx ring n.
COLUMNS: Mapping[str, Sequence[str]] = {
    "rx": ["rx_packets"],
    "pass": ["rx_xdp_pass"],
    "drop": ["rx_xdp_drop"],
    "xdp_tx": ["rx_xdp_tx"],
    "bulk": ["rx_redirect_bulk"],
    "core": ["rx_redirect_core"],
    "sent": ["tx_xdp_packets"],
    "lost": LOST,
    "xoff": ["rx_ring_xoff"],
}
HOME, ERASE_LINE, ERASE_BELOW = "\033[H", "\033[K", "\033[J"


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare them."""
    add = parser.add_argument
    add("ports", metavar="PORT", nargs="*", help="default: all")
    add("--interval", metavar="SECONDS", type=seconds, default=1, help="default: 1")
    add("--count", metavar="N", type=whole("views", 10**9), help="default: no end")


def _row(title: object, cells: Sequence[str]) -> str:
    return f"{title:>7}" + "".join(f"{cell:>8}" for cell in cells)


def _table(reading: Reading, rates: Figures) -> Iterator[str]:
    """Idle queues are left out."""
    yield _row("queue", list(COLUMNS))
    total = {name: rate for name, rate in rates.items() if name not in LOST}
    total |= losses.finest(rates)
    sums = [sum(total.get(name, 0) for name in column) for column in COLUMNS.values()]
    yield _row("all", list(map(short, sums)))
    for queue in sorted({*reading.queues, *reading.queues_with("tx_xdp_packets")}):
        sums = [
            sum(rates.get(of_queue(name, queue), 0) for name in column)
            for column in COLUMNS.values()
        ]
        if any(sums):
            yield _row(queue, list(map(short, sums)))


def _view(each: Port, reading: Reading, rates: Figures) -> Iterator[str]:
    yield f"{system.plain(each.name)}: {each.read('operstate')}"
    groups = counters.grouped(rates)
    notes = {title: groups.get(title, {}) for title in ("tiers", "core", "buffers")}
    for title, figures in {**notes, "lost": losses.finest(rates)}.items():
        if text := counters.listed(figures):
            yield from textwrap.wrap(
                text, WIDTH, initial_indent=f"  {title}: ", subsequent_indent="    "
            )
    yield from _table(reading, rates)


def _draw(lines: Sequence[str]) -> None:
    if not sys.stdout.isatty():
        print(*lines, "", sep="\n", flush=True)
        return
    columns, rows = shutil.get_terminal_size()
    if len(lines) >= rows:
        hidden = len(lines) - rows + 2
        lines = [*lines[:-hidden], f"{hidden} more lines: name a port, or use a pipe"]
    shown = "".join(f"{line[: columns - 1]}{ERASE_LINE}\n" for line in lines)
    print(HOME + shown + ERASE_BELOW, end="", flush=True)


def _readings(slots: Sequence[str]) -> dict[Port, Reading]:
    """Ports may be renamed, and may come and go with their driver."""
    found = {}
    for each in port.every():
        with suppress(system.Error, OSError):
            if not slots or each.pci in slots:
                found[each] = Reading.of(each)
    return found


def _watch(slots: Sequence[str], interval: float, count: int | None) -> None:
    old = _readings(slots)
    for _ in range(count) if count else itertools.count():
        time.sleep(interval)
        new = _readings(slots)
        lines = [time.strftime("%F %T, frames a second")]
        for each, reading in new.items():
            if each in old:
                lines += _view(each, reading, reading.since(old[each]))
        _draw(lines)
        old = new


def run(args: argparse.Namespace) -> int:
    """Ctrl-C is its ordinary end."""
    ports = port.chosen(args.ports)
    if not ports:
        raise system.Error("this network namespace has no ixgbe port")
    Reading.of(ports[0])  # Later errors are taken for a port that has gone.
    try:
        _watch([each.pci for each in ports if args.ports], args.interval, args.count)
    except system.Interrupted as interrupt:
        if interrupt.args[0] != signal.SIGINT:
            raise
    return 0
