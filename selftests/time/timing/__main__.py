# SPDX-License-Identifier: GPL-2.0
"""The command line behind scripts/mk/time.mk."""

import argparse
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

from rig import build as rig_build
from rig import cache, kernels
from rig.errors import RigError
from rig.kernels import Kernel

from . import build, cases, counts, cpu, docs, image, measure, report, results
from .measure import Driver

SERIES = "6.12"
ROUNDS = 7
# On a busy machine, so many rounds may be run for each quiet one that is wanted.
PATIENCE = 4
# Counting is slow, as each instruction traps.
QUICK_COUNTS = ("tx",)


def _chosen(variable: str, text: str, known: Collection[str]) -> list[str]:
    words = text.replace(",", " ").split() or ["*"]
    for word in words:
        if not any(fnmatchcase(name, word) for name in known):
            raise RigError(
                f"unknown {variable} '{word}': choose from {', '.join(known)}"
            )
    return [name for name in known if any(fnmatchcase(name, w) for w in words)]


def _rounds(args: argparse.Namespace) -> int:
    if args.quick not in ("0", "1"):
        raise RigError(f"QUICK must be 0 or 1, not '{args.quick}'")
    if args.rounds is None:
        return 1 if args.quick == "1" else ROUNDS
    if not args.rounds.isdecimal() or not int(args.rounds):
        raise RigError(f"ROUNDS must be a number from 1 up, not '{args.rounds}'")
    return int(args.rounds)


def _other_builds(text: str) -> dict[str, Path]:
    """MODULES, by the names of their files."""
    modules: dict[str, Path] = {}
    for path in map(Path, text.split()):
        if not path.is_file():
            raise RigError(f"MODULES names {path}, which is not a file")
        if path.stem in (*modules, *cases.DRIVERS):
            raise RigError(f"two drivers would be called '{path.stem}': rename {path}")
        modules[path.stem] = path
    return modules


def _drivers(
    kernel: Kernel, names: Sequence[str], others: dict[str, Path], folder: Path
) -> list[Driver]:
    modules: dict[str, Path] = {}
    if "stock" in names:
        modules["stock"] = next(kernel.modules.rglob("ixgbe.ko"))
    if "bulk" in names:
        modules["bulk"] = rig_build.module(kernel)
    build.harness(kernel)
    drivers = [
        Driver(name, image.make(kernel, module, build.GLUE, folder / name))
        for name, module in (modules | others).items()
    ]
    return drivers + [Driver("dpdk", None)] * ("dpdk" in names)


def _run(args: argparse.Namespace) -> None:
    if args.kernel != SERIES:
        raise RigError(
            f"only Linux {SERIES} can be timed, not {args.kernel}: the loader and "
            "the stand-ins depend on the kernel's internals"
        )
    chosen = [cases.ALL[name] for name in _chosen("CASE", args.case, cases.ALL)]
    names = _chosen("DRIVER", args.driver, cases.DRIVERS)
    others, rounds = _other_builds(args.modules), _rounds(args)
    quick = args.quick == "1"
    cpu.check_can_run()
    # A quick run claims no times, so it also works where they would be wrong.
    if not quick:
        cpu.check_can_time()

    kernel = kernels.get(SERIES)
    with cache.claim(build.OUT / "images") as folder:
        drivers = _drivers(kernel, names, others, folder)
        cache.say("counting instructions")
        counted = {
            (case.name, driver.name): measure.instructions(driver, case)
            for case, driver in product(chosen, drivers)
            if case.name in (QUICK_COUNTS if quick else counts.EXTRA)
        }
        timed = measure.times(
            drivers, chosen, rounds, rounds * (1 if quick else PATIENCE)
        )

    for result in timed:
        result.instructions = counted.get((result.case, result.driver))
    versions = {
        "ixgbe-bulk": (cache.REPO / "VERSION").read_text().strip(),
        "linux": kernel.release,
        "dpdk": build.dpdk_version(),
    }
    run = results.Results(cpu.name(), versions, timed)
    run.save()
    table, agree = counts.compare(counted)
    if counted:
        print(f"Instructions a frame:\n{table.text()}\n")
    print(report.text(run))
    print(f"Every frame that was sent left intact. The figures: {results.PATH}")
    if not agree:
        raise RigError(
            "the timed instructions differ from the VM's count. If the driver has "
            "changed, `make bench-docs` renews that count"
        )


def main() -> None:
    """Run the command that the arguments name."""
    parser = argparse.ArgumentParser(prog="timing")
    parser.add_argument("command", choices=("run", "docs"))
    for option in ("--case", "--driver", "--modules"):
        parser.add_argument(option, default="")
    parser.add_argument("--kernel", default=SERIES)
    parser.add_argument("--quick", default="0")
    parser.add_argument("--rounds")
    args = parser.parse_args()
    if args.command == "docs":
        docs.write(results.load())
    else:
        _run(args)


if __name__ == "__main__":
    main()
