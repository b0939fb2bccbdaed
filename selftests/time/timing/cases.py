# SPDX-License-Identifier: GPL-2.0
"""What is timed."""

from dataclasses import dataclass

DRIVERS = ("stock", "bulk", "dpdk")
MEMORIES = ("warm", "cold")
FULL_POLL = 64


@dataclass(frozen=True)
class Case:
    """One of the runner's programs, with so many frames in each poll."""

    name: str
    title: str
    program: str
    burst: int = FULL_POLL


ALL = {
    case.name: case
    for case in (
        Case("drop", "XDP_DROP", "drop"),
        Case("drop-read", "XDP_DROP, headers read", "drop-read"),
        Case("tx", "XDP_TX", "tx"),
        Case("tx-rewrite", "XDP_TX, headers rewritten", "tx-rewrite"),
        Case("redirect", "Redirect", "redirect"),
        Case("redirect-rewrite", "Redirect, headers rewritten", "redirect-rewrite"),
        Case("mixed", "Half dropped, half XDP_TX", "mixed"),
        Case("tx-burst16", "XDP_TX, rewritten, 16 a poll", "tx-rewrite", burst=16),
        Case("tx-burst1", "XDP_TX, one frame a poll", "tx", burst=1),
        Case("xsk-drop", "AF_XDP zero-copy, dropped", "xsk-drop"),
        Case("xsk-read", "AF_XDP zero-copy, headers read", "xsk-read"),
        Case("xsk-echo", "AF_XDP zero-copy, echoed", "xsk-echo"),
    )
}
