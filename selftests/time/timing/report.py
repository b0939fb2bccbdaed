# SPDX-License-Identifier: GPL-2.0
"""The table for the terminal."""

from bench.tables import Table

from .cases import DRIVERS
from .results import Result, Results


def _cell(result: Result) -> str:
    note = {0: "!", 1: ""}.get(result.quiet_rounds, f"±{result.spread / 2:.0%}")
    return f"{result.ns:.1f} {note:4}"


def text(run: Results) -> str:
    """A line for each case and memory, and a column for each driver."""
    drivers = list(dict.fromkeys(result.driver for result in run.results))
    pairs = [("bulk", "stock"), ("bulk", "dpdk")]
    pairs += [(name, "bulk") for name in drivers if name not in DRIVERS]
    pairs = [pair for pair in pairs if set(pair) <= set(drivers)]
    rows = []
    for case, memory in dict.fromkeys((r.case, r.memory) for r in run.results):
        of = {driver: run.get(case, memory, driver) for driver in drivers}
        ratios = (f"{of[one].ns / of[other].ns:.2f}" for one, other in pairs)
        rows.append([case, memory, *map(_cell, of.values()), *ratios])

    head = ["case", "memory", *drivers, *map("/".join, pairs)]
    lines = [f"Nanoseconds a frame on {run.cpu}:", Table(head, rows, labels=2).text()]
    lines.append("± is half the distance between the quartiles of the quiet rounds.")
    if not all(result.quiet_rounds for result in run.results):
        lines.append("! never had the core to itself, so this time may be too high.")
    return "\n".join(lines)
