# SPDX-License-Identifier: GPL-2.0
"""This machine's CPU."""

import platform
from functools import cache
from pathlib import Path

from rig.errors import RigError

HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")


@cache
def _fields() -> dict[str, str]:
    first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    pairs = (line.partition(":") for line in first.splitlines())
    return {name.strip(): value.strip() for name, _, value in pairs}


def flags() -> list[str]:
    """Its features."""
    return _fields()["flags"].split()


def name() -> str:
    """With its numbers, because a hypervisor may hide the full name."""
    text = "{model name} (family {cpu family}, model {model})".format_map(_fields())
    return f"{text} in a VM" if "hypervisor" in flags() else text


def check_can_run() -> None:
    """Refuse a machine that cannot run the drivers."""
    if platform.machine() != "x86_64":
        raise RigError(f"the drivers are x86-64 code, and this is {platform.machine()}")
    if "sse4_2" not in flags():
        raise RigError("this CPU lacks SSE 4.2, which DPDK needs")


def check_can_time() -> None:
    """Refuse a machine on which the times would be wrong."""
    if "constant_tsc" not in flags():
        raise RigError("this CPU's TSC does not tick at a constant rate")
    if not HUGE_PAGES.exists() or "[never]" in HUGE_PAGES.read_text():
        raise RigError(
            "transparent huge pages are off, so the times would include TLB misses "
            f"that a kernel does not have: write madvise to {HUGE_PAGES}"
        )
