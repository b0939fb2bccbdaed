# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk metrics: the counters, in Prometheus's text format."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from . import port, system

SUMMARY = "print the counters for Prometheus"


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare them."""
    parser.add_argument("ports", metavar="PORT", nargs="*", help="default: all")
    parser.add_argument(
        "--output", metavar="FILE", type=Path, help="replace this file in one step"
    )


def run(args: argparse.Namespace) -> int:
    """Only this subcommand needs the library, and takes the time to load it."""
    if not find_spec("prometheus_client"):
        raise system.Error(
            "prometheus_client is not installed "
            "(Debian package: python3-prometheus-client)"
        )
    from prometheus_client import generate_latest, write_to_textfile

    from .collector import registry

    found = registry(port.chosen(args.ports))
    if not args.output:
        sys.stdout.buffer.write(generate_latest(found))
        sys.stdout.flush()
    elif args.output.exists() and not args.output.is_file():
        raise system.Error(f"{args.output} is not a plain file")
    else:
        write_to_textfile(str(args.output), found)
    return 0
