# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk report: what a bug report needs, as Markdown."""

import argparse
import os
import re
from pathlib import Path

from . import host, port, system
from .port import Port
from .redact import redact
from .status import Status

SUMMARY = "write Markdown for a bug report, without addresses or host names"
# Not -n, whose rules are made of addresses, nor -x, which shows the RSS key.
ETHTOOL = ("-i", "--show-priv-flags", "-g", "-l", "-c", "-a", "-k")
LOG_TOPICS = re.compile(
    r"\bixgbe\b|\bixb_|DMAR: .*fault|IO_PAGE_FAULT|swiotlb|page_pool|\bAER\b"
    r"|\] (WARNING|BUG):|NETDEV WATCHDOG"
)
# It may name the driver, and beside it a file server or a disk.
COMMAND_LINE = re.compile(r"command line", re.IGNORECASE)
LOG_MESSAGES = 200


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare them."""
    parser.add_argument(
        "file", metavar="FILE", nargs="?", type=Path, help="default: standard output"
    )


def _block(text: str) -> str:
    fence = max(re.findall("`+", text + "\n``"), key=len) + "`"
    return f"{fence}\n{text.strip()}\n{fence}"


def _folded(title: str, text: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{_block(text)}\n\n</details>"


def _port_section(each: Port) -> list[str]:
    parts = ["## " + re.sub(r"([!-,/:-@[-`{-~])", r"\\\1", system.plain(each.name))]
    for option in ETHTOOL:
        done = system.attempt("ethtool", option, each.name)
        parts.append(_folded(f"ethtool {option}", done.stdout or done.stderr))
    counters = [f"{name}: {n}" for name, n in each.counters().items() if n]
    irqs = [
        f"vector {vector}: CPUs {system.read(irq / 'effective_affinity_list')}"
        for vector, irq in each.irqs().items()
    ]
    irqs.append(f"near the card: CPUs {each.read('device/local_cpulist')}")
    return [
        *parts,
        _folded("Counters that are not 0", "\n".join(counters)),
        _folded("Interrupts", "\n".join(irqs)),
    ]


def _markdown() -> str:
    log, ports = system.kernel_log(), port.every()
    wanted = [m for m in log if LOG_TOPICS.search(m) and not COMMAND_LINE.search(m)]
    messages = wanted[-LOG_MESSAGES:]
    parts = [
        "# ixgbe-bulk report",
        "\n".join(host.describe()),
        "## Status",
        _block(Status.of(ports).as_text()),
        *(part for each in ports for part in _port_section(each)),
        "## Kernel log",
        _block("\n".join(messages)) if log else "It cannot be read: run this as root.",
    ]
    name = os.uname().nodename
    text = system.plain("\n\n".join(parts) + "\n")
    return redact(text, {name, name.partition(".")[0]})


def run(args: argparse.Namespace) -> int:
    """An existing file is not overwritten."""
    text = _markdown()
    if args.file:
        with args.file.open("x") as file:
            file.write(text)
        print(f"Wrote {args.file}. Read it before you publish it.")
    else:
        print(text, end="", flush=True)
    return 0
