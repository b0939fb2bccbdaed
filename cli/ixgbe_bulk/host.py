# SPDX-License-Identifier: GPL-2.0
"""Describe the machine and a card, as Markdown that names no host or address."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

from . import system
from .port import Port

# Only these, because others hold names, addresses and UUIDs.
BOOT_OPTIONS = re.compile(
    r"(\w+_)?iommu\b|swiotlb|mitigations|spectre|retbleed|isolcpus|nohz_full|ixgbe"
)


def facts() -> dict[str, Any]:
    """The CPU and the kernel."""
    cpu = re.search(r"^model name\s*: (.*)", system.read("/proc/cpuinfo"), re.MULTILINE)
    kernel = os.uname()
    options = filter(BOOT_OPTIONS.match, system.read("/proc/cmdline").split())
    flaws = sorted(Path("/sys/devices/system/cpu/vulnerabilities").glob("*"))
    states = {flaw.name: system.read(flaw) for flaw in flaws}
    return {
        "cpu": cpu[1] if cpu else kernel.machine,
        "cpus": os.cpu_count(),
        "kernel": f"{kernel.release} {kernel.version}",
        "options": list(options),
        "mitigations": {k: v for k, v in states.items() if v != "Not affected"},
    }


def describe() -> list[str]:
    """The same, as list items."""
    found = facts()
    return [
        f"- CPU: {found['cpu']}, {found['cpus']} online",
        f"- Kernel: {found['kernel']}",
        f"- Boot options: {' '.join(found['options']) or 'none that matter'}",
        "- Mitigations:",
        *(f"  - {flaw}: {state}" for flaw, state in found["mitigations"].items()),
    ]


def model(port: Port) -> str:
    """The card's name."""
    return shlex.split(system.run("lspci", "-mm", "-s", port.pci))[3]


def card(port: Port) -> str:
    """Its PCI IDs and its PCIe link."""
    ids = [port.read(f"device/{id}").removeprefix("0x") for id in ("vendor", "device")]
    speed = port.read("device/current_link_speed").removesuffix(" PCIe")
    return f"{':'.join(ids)}, PCIe {speed} x{port.read('device/current_link_width')}"
