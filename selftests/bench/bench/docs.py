# SPDX-License-Identifier: GPL-2.0
"""Write the manual's tables and the chart from a set of results.

A page asks for a table with the lines `<!-- bench: NAME -->` and
`<!-- end -->`; whatever stands between them is replaced.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from rig import cache, kernels
from rig.errors import RigError

from . import cases, chart, gate, misses, selection
from .cases import Case
from .results import Results, Run
from .tables import Table, number, tiers

PAGES = (*sorted(cache.REPO.glob("Documentation/**/*.md")), cache.REPO / "README.md")
CHART = cache.REPO / "Documentation/performance.svg"
SLOT = re.compile(r"(<!-- bench: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
MODES = {
    "none": "No IOMMU",
    "lazy": "Lazy IOMMU",
    "strict": "Strict IOMMU",
    "swiotlb": "swiotlb",
}
BOTH = ("none", "lazy")
ON_EVERY_KERNEL = (
    *("drop", "tx", "redirect", "redirect-traced", "redirect-egress"),
    *("redirect-bond", "cpumap", "veth"),
)
OTHER_CASES = (
    *("cpumap", "veth", "xsk-copy", "xsk-zero-copy", "tcp", "redirect-ifindex"),
    *("foreign", "foreign-1514", "drop-burst1", "tx-burst1", "redirect-burst1"),
    *("redirect-burst16", "forward-burst1"),
)
# For each flag, a case in which it matters
FLAG_CASES = {
    "dma-huge": (cases.LARGE, "lazy"),
    "xdp-redirect-bulk": (cases.REDIRECT, "none"),
    "dma-retain": (cases.TX, "lazy"),
    "dma-direct": (cases.LARGE, "none"),
    "dma-sg": (cases.LARGE, "lazy"),
    "xdp-tx-bulk": (cases.TX, "none"),
    "xdp-return-bulk": (cases.TX, "none"),
    "xdp-recycle": (cases.TX, "none"),
    "page-pool": (cases.TX, "lazy"),
}
COPYBREAK_SIZES = (60, 256, 1024)

Column = tuple[str, str, str]  # heading, DMA mode, metric


def _ours(case: str, dma: str, kernel: str = kernels.DEFAULT) -> Run:
    return Run(kernel, dma, case, "bulk")


def _pair(results: Results, run: Run, metric: str = "instructions") -> str:
    stock, ours = results.get(run.on("stock"), metric), results.get(run, metric)
    if ours is None:
        return ""
    return number(ours) if stock is None else f"{number(stock)} → {number(ours)}"


def _compare(results: Results, rows: Iterable[Case], columns: list[Column]) -> Table:
    return Table(
        ["Case", *(heading for heading, _, _ in columns)],
        [
            [case.title]
            + [_pair(results, _ours(case.name, dma), m) for _, dma, m in columns]
            for case in rows
        ],
    )


def _instructions(*modes: str) -> list[Column]:
    return [(MODES[dma], dma, "instructions") for dma in modes]


def _versions(results: Results) -> str:
    names = {"qemu": "QEMU", "dpdk": "DPDK"}
    listed = ", ".join(
        f"{'Linux' if key.startswith('linux-') else names.get(key, key)} {version}"
        for key, version in sorted(results.versions.items())
    )
    return f"Measured with {listed}."


def _peers(results: Results) -> Table:
    def row(case: Case, driver: str) -> list[str]:
        direct, mapped = (_ours(case.name, dma).on(driver) for dma in BOTH)
        figures = [results.get(direct), *(results.get(mapped, m) for m in metrics)]
        return [case.title, chart.BARS[driver][0], *map(number, figures)]

    metrics = {
        "instructions": MODES["lazy"],
        **{metric: f"{name} misses" for metric, name in misses.METRICS.items()},
        "mmio_writes": "MMIO writes",
        "writebacks": "Tx write-backs",
    }
    compared = [case for case in cases.ALL.values() if "dpdk" in case.drivers]
    rows = [row(case, driver) for case in compared for driver in case.drivers]
    return Table(["Case", "Driver", MODES["none"], *metrics.values()], rows, labels=2)


def _named(names: Iterable[str]) -> list[Case]:
    return [cases.ALL[name] for name in names]


def _by_size(
    results: Results, rows: Iterable[Sequence[Case]], columns: list[Column]
) -> Table:
    """Each row is a case at 60 bytes and the same at 1514."""
    sizes = (60, 1514)
    return Table(
        ["Case", *(f"{heading}, {n} bytes" for heading, *_ in columns for n in sizes)],
        [
            [row[0].title]
            + [
                _pair(results, _ours(case.name, dma), metric)
                for _, dma, metric in columns
                for case in row
            ]
            for row in rows
        ],
    )


def _kernels(results: Results) -> Table:
    rows = [
        [case.title]
        + [_pair(results, _ours(case.name, "lazy", k)) for k in kernels.SUITES]
        for case in _named(ON_EVERY_KERNEL)
    ]
    return Table(["Case", *(f"Linux {series}" for series in kernels.SUITES)], rows)


def _flags(results: Results) -> Table:
    def cell(case: Case, dma: str) -> str:
        run = _ours(case.name, dma)
        tier = tiers(results.figures.get(run, {}))
        return f"{number(results.get(run))} {tier}".strip()

    rows = []
    for flag, (case, dma) in FLAG_CASES.items():
        on = case if flag in cases.TOP_FLAGS else cases.without(case, *cases.TOP_FLAGS)
        cells = [cell(on, dma), cell(cases.without(case, flag), dma)]
        rows.append([f"`{flag}`", case.title, MODES[dma], *cells])
    idle = [_ours(case.name, "none") for case in (cases.MEMORY[0], cases.NO_XDP_RINGS)]
    cells = [f"{number(results.get(run, 'memory_kb'))} KB" for run in idle]
    rows.append(["`xdp-rings`", "Memory of an idle port", MODES["none"], *cells])
    return Table(["Flag", "Case", "DMA mode", "On", "Off"], rows, labels=3)


def _copybreaks(results: Results) -> Table:
    def cell(size: int, case: Case, dma: str) -> str:
        name = f"{case.name}-size{size}"
        stock = _ours(name, dma).on("stock")
        three = [stock, _ours(f"{name}-uncopied", dma), _ours(f"{name}-copied", dma)]
        return " / ".join(number(results.get(run)) for run in three)

    columns = {
        "`tx-copybreak`: redirect, lazy IOMMU": (cases.REDIRECT, "lazy"),
        "`rx-copybreak`: UDP receive, no IOMMU": (cases.RECEIVE, "none"),
    }
    rows = [[str(n), *(cell(n, *c) for c in columns.values())] for n in COPYBREAK_SIZES]
    return Table(["Bytes", *columns], rows)


_LAZY = ("Instructions", "lazy", "instructions")
_IOTLB = ("IOTLB misses", "lazy", "iotlb_misses")

SLOTS: dict[str, Callable[[Results], Table | str]] = {
    "versions": _versions,
    "summary": lambda r: _compare(r, chart.CASES, _instructions(*BOTH)),
    "headline": lambda r: _compare(r, cases.HEADLINE, _instructions(*MODES)),
    "peers": _peers,
    "mixed": lambda r: _by_size(r, cases.MIXED_TRAFFIC, [_LAZY, _IOTLB]),
    "detours": lambda r: _by_size(r, cases.DETOURS, _instructions(*BOTH)),
    "xdp-tools": lambda r: _by_size(r, cases.XDP_TOOLS, _instructions(*BOTH)),
    "two-cards": lambda r: _compare(
        r, cases.TWO_CARDS + cases.SHARING_CARDS, [_LAZY, _IOTLB]
    ),
    "other-cases": lambda r: _compare(
        r, [cases.JUMBO, *cases.BESIDE_VFS, *_named(OTHER_CASES)], _instructions(*BOTH)
    ),
    "kernels": _kernels,
    "flags": _flags,
    "copybreaks": _copybreaks,
    "memory": lambda r: _compare(
        r, cases.MEMORY, [(f"KB, {MODES['lazy']}", "lazy", "memory_kb")]
    ),
    "held": lambda r: _by_size(
        r, [cases.HELD], [("Datagrams", "lazy", "datagrams_held")]
    ),
}


class _Asked(Results):
    """Has no figures, and notes the runs whose figures are asked for."""

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[Run] = []

    def get(self, run: Run, metric: str = "instructions") -> None:
        self.runs.append(run)


def runs() -> list[Run]:
    """All that the tables show, and that the gate compares with."""
    asked = _Asked()
    for table in SLOTS.values():
        table(asked)
    shown = (run for run in asked.runs if run.driver in cases.ALL[run.case].drivers)
    return selection.in_order([*shown, *gate.compared()])


def _fill(slot: re.Match[str], results: Results) -> str:
    if slot[2] not in SLOTS:
        raise RigError(f"a page asks for the unknown table '{slot[2]}'")
    content = SLOTS[slot[2]](results)
    text = content.markdown() if isinstance(content, Table) else content
    return f"{slot[1]}\n{text}\n\n{slot[3]}"


def write(results: Results) -> None:
    """Bring every page and the chart up to date."""
    for page in PAGES:
        page.write_text(SLOT.sub(lambda slot: _fill(slot, results), page.read_text()))
    CHART.write_text(chart.svg(results))
