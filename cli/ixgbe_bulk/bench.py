# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk bench: rates, cycles and latency of the stock data path and of ours."""

import argparse
import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from . import figures, host, port, system, table
from .arguments import whole, words
from .borrow import borrow
from .figures import CRC, Result
from .objects import Object
from .port import Port
from .programs import Programs
from .stage import Load, Stage

SUMMARY = "measure stock's data path and ours, on one idle port or a pair"
CASES = ("drop", "tx", "redirect")
# With the CRC. The simple IMIX is 7 short frames, 4 of middle size and 1 long one.
SIZES = range(64, 1519)
IMIX = (64, 594, 64, 64, 594, 64, 1518, 64, 594, 64, 64, 594)
# Both paths are timed under this share of what the stock path can take.
LATENCY_LOAD = 0.8
FULL_MBPS = 10_000


def _cases(text: str) -> list[str]:
    names = [word.removeprefix("xdp_") for word in words(text)]
    if not set(names) <= set(CASES):
        raise argparse.ArgumentTypeError(f"needs {', '.join(CASES)}, not '{text}'")
    return names


def _sizes(text: str) -> list[str]:
    sizes = [str(int(word)) if word.isdecimal() else word for word in words(text)]
    if not set(sizes) <= {"imix", *map(str, SIZES)}:
        raise argparse.ArgumentTypeError(f"needs 64 to 1518 or imix, not '{text}'")
    return sizes


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare them."""
    add = parser.add_argument
    add("port", metavar="PORT", help="the port to measure")
    add("peer", metavar="PEER", nargs="?", help="a port that is cabled to it")
    add("--case", type=_cases, action="extend", help="drop, tx, redirect; default: all")
    add("--object", metavar="FILE", type=Path, help="measure your own program")
    add("--section", metavar="NAME", help="its section or function, if it has several")
    add("--size", type=_sizes, action="extend", help="such as 64,imix; default: 64")
    add("--cores", type=str.lower, choices=("1", "one", "all"), help="default: one")
    add("--no-loss", action="store_true", help="find the highest rate with no loss")
    add("--latency", action="store_true", help="time frames under load")
    add(
        "--duration",
        metavar="SECONDS",
        type=whole("seconds", 3600),
        default=10,
        help="of each trial (default: 10)",
    )
    add("--json", action="store_true", help="print JSON")


def _note(text: str) -> None:
    system.say(text, sys.stderr)


def _ports(args: argparse.Namespace) -> list[Port]:
    if args.section and not args.object:
        raise system.Error("--section needs --object")
    if args.peer is None and (args.no_loss or args.latency):
        raise system.Error("--no-loss and --latency need a PEER")
    ports = [port.named(name) for name in (args.port, args.peer) if name is not None]
    if len(set(ports)) < len(ports):
        raise system.Error("PEER must be another port; leave it out for loopback")
    if len(ports) == 1 and ports[0].queues < 2:
        hint = f"see ethtool -l {ports[0].word}"
        raise system.Error(f"loopback needs two queues: {hint}")
    return ports


def _loads(args: argparse.Namespace, own: Programs) -> Iterator[Load]:
    for name in dict.fromkeys(args.case or (() if args.object else CASES)):
        yield Load(name, own, own.program(name), name != "drop", name == "redirect")
    if args.object:
        theirs = Object(args.object)
        name = theirs.choose(args.section)
        theirs.load()
        if theirs.redirects_freely():
            raise system.Error(
                f"{args.object} calls bpf_redirect(), which could flood a port that "
                "is in use: use bpf_redirect_map() with a devmap"
            )
        yield Load(f"{name}()", theirs, theirs.program(name), None, theirs.has_devmap())


def _setup(ports: Sequence[Port]) -> dict[str, Any]:
    first, flags = ports[0], ports[0].flags()
    cards = {each.pci.rpartition(".")[0] for each in ports}
    pair = "two of one card" if len(cards) == 1 else "two, of two cards"
    return {
        "card": host.model(first),
        "slot": host.card(first),
        "driver": first.ethtool("-i")["version"],
        "flags_off": [name for name in port.own_flags(flags) if not flags[name]],
        "dma_mode": first.dma_mode(),
        "iommu_domain": first.read("device/iommu_group/type") or "none",
        "ports": pair if len(ports) > 1 else "one, in loopback",
    }


def _measure(
    args: argparse.Namespace, stage: Stage, load: Load, size: str, stock: Result | None
) -> Result:
    """On the stock path, or on ours once there is a result for that."""
    lengths = [each - CRC for each in (IMIX if size == "imix" else [int(size)])]
    seconds, measured = args.duration, stage.port.port
    trial = stage.trial(lengths, seconds)
    if trial.handled <= 0:
        raise system.Error(f"no frames pass {measured.name} with {load.name}")
    speed = measured.read("speed")
    wire = figures.wire_rate(int(speed) if speed.isdecimal() else FULL_MBPS, lengths)
    costs = {name: n / (trial.rate * seconds) for name, n in trial.events.items()}
    result = Result(
        case=load.name,
        size=size,
        driver="bulk" if stock else "stock",
        cpus=stage.layout.measured,
        pps=trial.rate,
        limit=figures.limit(trial, wire),
        cycles=costs.get("cycles"),
        instructions=costs.get("instructions"),
    )
    if load.sends is None and stock:
        verdicts = trial.verdicts
        result.verdicts = {k: n / trial.handled for k, n in verdicts.items() if n}
    if args.no_loss:
        result.no_loss_pps = figures.no_loss_rate(
            lambda rate: stage.trial(lengths, seconds, rate), trial.rate
        )
    if args.latency and load.sends is not False:
        rate = LATENCY_LOAD * (stock or result).pps
        result.latency = figures.latency(stage.trial(lengths, seconds, rate, True))
    return result


def run(args: argparse.Namespace) -> int:
    """Prints Markdown or JSON, and its progress on standard error."""
    ports = _ports(args)
    system.need_root("take over a port")
    own = Programs()
    loads = list(_loads(args, own))
    sizes = list(dict.fromkeys(args.size or ["64"]))
    setup = _setup(ports)
    results: dict[tuple[str, str], list[Result]] = {}
    with borrow(*ports) as borrowed:
        _note(f"Taking over {' and '.join(each.name for each in ports)} meanwhile.")
        if not shutil.which("perf"):
            _note("Cycles need perf, which is missing (Debian package: linux-perf).")
        stage = Stage(borrowed, own, args.cores == "all")
        for ours in (False, True):
            for load in loads:
                _note(f"Measuring {load.name} on {'our' if ours else 'the stock'} path")
                with stage.set_for(load, ours):
                    for size in sizes:
                        pair = results.setdefault((load.name, size), [])
                        stock = pair[0] if ours else None
                        pair.append(_measure(args, stage, load, size, stock))
    flat = [result for pair in results.values() for result in pair]
    if args.json:
        found = {"host": host.facts(), "setup": setup, "results": [*map(asdict, flat)]}
        system.say(json.dumps(found, indent=2))
    else:
        system.say(table.markdown(setup, flat))
    return 0
