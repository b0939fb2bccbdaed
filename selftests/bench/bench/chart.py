# SPDX-License-Identifier: GPL-2.0
"""The README's bar chart."""

from collections.abc import Iterator
from itertools import product

from rig import kernels

from . import cases
from .results import Results, Run

CASES = (cases.DROP, cases.TX, cases.REDIRECT, cases.FORWARD)
PANELS = {"none": "No IOMMU", "lazy": "Behind an IOMMU"}
BARS = {
    "stock": ("stock ixgbe", "#8c959f"),
    "bulk": ("ixgbe-bulk", "#0969da"),
    "dpdk": ("DPDK testpmd", "#d4a72c"),
}
WIDTH, MARGIN, LABELS, VALUE = 860, 16, 180, 44
TOP, BAR, GAP = 92, 17, 14
PANEL = (WIDTH - LABELS - MARGIN) // len(PANELS)


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{words}</text>'


def _box(x: float, y: float, width: float, driver: str) -> str:
    size = f'width="{width:.1f}" height="{BAR - 3}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{BARS[driver][1]}"/>'


def _heading(results: Results) -> Iterator[str]:
    bold = ' font-weight="bold"'
    release = results.versions[f"linux-{kernels.DEFAULT}"].partition("+")[0]
    yield _text(MARGIN, 26, "Instructions per 60-byte frame", f'{bold} font-size="16"')
    yield _text(MARGIN, 46, f"Fewer is better. Emulated 82599, Linux {release}.")
    for n, (driver, (name, _)) in enumerate(BARS.items()):
        x = WIDTH - 125 * (len(BARS) - n)
        yield _box(x, 14, BAR - 3, driver) + _text(x + 20, 26, name)
    for n, title in enumerate(PANELS.values()):
        yield _text(LABELS + n * PANEL, TOP - 12, title, bold)


def svg(results: Results) -> str:
    """The headline cases with and without an IOMMU, on one scale."""
    runs = (
        Run(kernels.DEFAULT, dma, case.name, driver)
        for dma, case, driver in product(PANELS, CASES, BARS)
    )
    costs = {run: cost for run in runs if (cost := results.get(run))}
    scale = (PANEL - VALUE) / max(costs.values())
    parts, y = list(_heading(results)), TOP
    for case in CASES:
        parts.append(_text(MARGIN, y + BAR + 3, case.title))
        for driver in case.drivers:
            for n, dma in enumerate(PANELS):
                if cost := costs.get(Run(kernels.DEFAULT, dma, case.name, driver)):
                    x, width = LABELS + n * PANEL, cost * scale
                    parts.append(_box(x, y, width, driver))
                    parts.append(_text(x + width + 5, y + BAR - 5, f"{cost:.0f}"))
            y += BAR
        y += GAP
    return "\n".join(
        [
            "<!-- SPDX-License-Identifier: GPL-2.0 -->",
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}" '
            f'width="{WIDTH}" font-family="sans-serif" font-size="13" fill="#1f2328">',
            f'<rect width="{WIDTH}" height="{y}" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )
