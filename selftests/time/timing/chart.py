# SPDX-License-Identifier: GPL-2.0
"""The manual's chart of times."""

from collections.abc import Sequence
from html import escape
from itertools import product

from bench.chart import BARS

from . import cases
from .cases import DRIVERS, MEMORIES
from .results import Results

PORT_MPPS = 14.88
PORT_NS = 1000 / PORT_MPPS
NAMES = {"stock": "stock ixgbe", "bulk": "ixgbe-bulk", "dpdk": "DPDK"}
PANELS = {"warm": "Frames in the cache", "cold": "Frames in memory"}
WIDTH, LEFT, PANEL, CAPTION, TOP, ROW = 860, 200, 325, 125, 92, 17
BOLD = 'font-weight="bold"'


def _label(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def _bar(x: float, y: float, length: float, driver: str, caption: str) -> str:
    colour = BARS[driver][1]
    bar = f'<path d="M{x:.0f} {y:.0f}h{length:.1f}v14H{x:.0f}z" fill="{colour}"/>'
    # The white outline keeps the port's line out of the letters.
    outline = 'stroke="#fff" stroke-width="4" paint-order="stroke"'
    return bar + _label(x + length + 5, y + 12, caption, outline)


def svg(run: Results, names: Sequence[str]) -> str:
    """Those cases warm and cold on one scale, with a line for a port's rate."""
    longest = max(run.get(*key).ns for key in product(names, MEMORIES, DRIVERS))
    scale = (PANEL - CAPTION) / max(longest, PORT_NS)
    group = ROW * (len(DRIVERS) + 1)
    bottom = TOP + group * len(names) - ROW // 2
    height = bottom + 30
    parts = [
        _label(16, 26, "Time per 60-byte frame on one core", f'{BOLD} font-size="16"'),
        _label(16, 46, f"Less is better. A software NIC on {run.cpu}."),
    ]
    for n, driver in enumerate(DRIVERS):
        parts.append(_bar(WIDTH - 360 + 125 * n, 14, 14, driver, NAMES[driver]))
    for n, name in enumerate(names):
        parts.append(_label(16, TOP + n * group + ROW + 12, cases.ALL[name].title))

    for column, memory in enumerate(MEMORIES):
        x = LEFT + column * PANEL
        port = x + PORT_NS * scale
        limit = f"a full port: {PORT_NS:.0f} ns, {PORT_MPPS} Mpps"
        parts += [
            _label(x, TOP - 12, f"{PANELS[memory]} ({memory})", BOLD),
            f'<path d="M{port:.0f} {TOP - 4}V{bottom}" stroke="#cf222e" '
            'stroke-dasharray="4"/>',
            _label(port, bottom + 16, limit, 'fill="#cf222e" text-anchor="middle"'),
        ]
        for (n, name), (row, driver) in product(enumerate(names), enumerate(DRIVERS)):
            ns = run.get(name, memory, driver).ns
            caption = f"{ns:.1f} ns, {1000 / ns:.0f} Mpps"
            y = TOP + n * group + row * ROW
            parts.append(_bar(x, y, ns * scale, driver, caption))

    body = "\n".join(parts)
    return f"""<!-- SPDX-License-Identifier: GPL-2.0 -->
<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height}"
 fill="#1f2328" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
{body}
</svg>
"""
