# SPDX-License-Identifier: GPL-2.0
"""Write the times into the manual.

A page asks for a table with the lines `<!-- time: NAME -->` and `<!-- end -->`.
"""

import re
import textwrap
from collections.abc import Callable

from bench.docs import PAGES
from bench.tables import Table
from rig import cache
from rig.errors import RigError

from . import cases, chart
from .cases import DRIVERS, MEMORIES
from .results import Results

CHART = cache.REPO / "Documentation/time.svg"
SLOT = re.compile(r"(?ms)^(<!-- time: ([\w-]+) -->\n).*?(<!--.*?-->|\Z)")
END = "<!-- end -->"
NAMES = ("Stock", "ixgbe-bulk", "DPDK")
HEADLINE = ("drop-read", "tx-rewrite", "redirect-rewrite")
LEAST_QUIET_ROUNDS = 5
COLUMNS = 92


def _headline(run: Results) -> str:
    rows = []
    for name in HEADLINE:
        times = (run.get(name, "cold", driver).ns for driver in DRIVERS)
        cells = (f"{ns:.1f} ns, {1000 / ns:.0f} Mpps" for ns in times)
        rows.append([cases.ALL[name].title, *cells])
    return Table(["A frame and a core, cold", *NAMES], rows).markdown()


def _both(run: Results, corner: str, show: Callable[[float], str]) -> str:
    rows = [
        [case.title]
        + [
            " / ".join(show(run.get(name, memory, driver).ns) for memory in MEMORIES)
            for driver in DRIVERS
        ]
        for name, case in cases.ALL.items()
    ]
    return Table([f"{corner}, warm / cold", *NAMES], rows).markdown()


def _machine(run: Results) -> str:
    text = (
        f"`make bench-time` measured these times on {run.cpu}, with Linux "
        f"{run.versions['linux']} and DPDK {run.versions['dpdk']}. A port brings at "
        f"most {chart.PORT_MPPS} Mpps, which is a frame every {chart.PORT_NS:.0f} ns."
    )
    return textwrap.fill(text, COLUMNS, break_on_hyphens=False)


SLOTS: dict[str, Callable[[Results], str]] = {
    "headline": _headline,
    "ns": lambda run: _both(run, "ns a frame", lambda ns: f"{ns:.1f}"),
    "mpps": lambda run: _both(run, "Mpps a core", lambda ns: f"{1000 / ns:.0f}"),
    "machine": _machine,
}


def write(run: Results) -> None:
    """Bring every page and the chart up to date, or change nothing."""
    texts = {name: make(run) for name, make in SLOTS.items()}
    for result in run.results:
        if result.quiet_rounds < LEAST_QUIET_ROUNDS:
            raise RigError(
                f"{result.case} on {result.driver} had {result.quiet_rounds} quiet "
                f"rounds, and the manual needs {LEAST_QUIET_ROUNDS}: run "
                "`make bench-time` on a quieter machine, or with more ROUNDS"
            )

    def fill(slot: re.Match[str]) -> str:
        if slot[2] not in texts:
            raise RigError(f"a page asks for the unknown table 'time: {slot[2]}'")
        if slot[3] != END:
            raise RigError(f"a page has no '{END}' after 'time: {slot[2]}'")
        return f"{slot[1]}\n{texts[slot[2]]}\n\n{slot[3]}"

    files = {page: SLOT.sub(fill, page.read_text()) for page in PAGES}
    for path, text in (files | {CHART: chart.svg(run, HEADLINE)}).items():
        path.write_text(text)
