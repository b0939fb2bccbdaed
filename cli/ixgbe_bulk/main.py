# SPDX-License-Identifier: GPL-2.0
"""The command line. Each subcommand is a module with arguments() and run()."""

import argparse
import os
import signal
import sys
from types import FrameType

from . import bench, check, metrics, report, status, switch, system, top

COMMANDS = {
    "status": status,
    "top": top,
    "metrics": metrics,
    "check": check,
    "bench": bench,
    "report": report,
    "switch": switch,
}
EXIT_ERROR = 2


def _interrupt(number: int, _: FrameType | None) -> None:
    system.ignore_signals()
    raise system.Interrupted(number)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ixgbe-bulk",
        description="Inspect, test and measure the ports of the ixgbe-bulk driver.",
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        command = commands.add_parser(
            name, help=module.SUMMARY, description=module.SUMMARY
        )
        module.arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main() -> int:
    """Run the command line's subcommand; return the exit status."""
    args = _parser().parse_args()
    os.environ["LC_ALL"] = "C"
    os.environ["PATH"] = os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin"
    system.catch_signals(_interrupt)
    try:
        return int(args.run(args))
    except BrokenPipeError:
        # Python would try to write the rest once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (system.Error, OSError) as error:
        system.say(f"ixgbe-bulk: {error}", sys.stderr)
        return EXIT_ERROR
    except system.Interrupted as interrupt:
        print("ixgbe-bulk: interrupted; nothing stays changed", file=sys.stderr)
        return 128 + int(interrupt.args[0])
