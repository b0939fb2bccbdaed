# SPDX-License-Identifier: GPL-2.0
"""The command line behind scripts/mk/bench.mk."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from rig import cache, host, machine
from rig.errors import RigError

from . import cases, docs, gate, measure, results, selection, tables, targets
from .results import Run

DMA_WORDS = {"none": "no IOMMU", "lazy": "IOMMU"}


def _measure(
    runs: Sequence[Run], out: Path, args: argparse.Namespace
) -> measure.Outcome:
    outcome = measure.measure(runs, out, args.jobs, args.nic, listings=args.profile)
    outcome.results.save(out / "results.json")
    cache.say(f"results.json, logs and profiles are in {out}")
    return outcome


def _require_success(outcome: measure.Outcome) -> None:
    if outcome.failures:
        print(*outcome.failures, sep="\n", file=sys.stderr)
        raise RigError("not every case ran and passed its checks")


def _require_limits(measured: results.Results, out: Path) -> None:
    met, missed = targets.judge(measured)
    listing = out / "targets.txt"
    listing.write_text(f"Met:\n{met.text()}\n\nMissed:\n{missed.text()}\n")
    print(f"\nLimits: {len(met.rows)} met, {len(missed.rows)} missed ({listing})")
    if missed.rows:
        print(f"\nMissed:\n{missed.text()}")
        raise RigError("ours misses a limit of selftests/bench/bench/targets.py")


def _run(args: argparse.Namespace) -> None:
    runs = selection.select(args.kernel, args.dma, args.case, args.driver)
    with cache.claim(cache.BUILD / "bench") as out:
        outcome = _measure(runs, out, args)
        for run in runs:
            if args.profile and (profile := outcome.profiles.get(run)):
                print(f"{run}; by instruction: {profile.with_suffix('.s')}")
                print(profile.read_text())
        print(f"Per frame:\n{tables.everything(outcome.results, runs).text()}")
        try:
            _require_limits(outcome.results, out)
        finally:
            _require_success(outcome)


def _demo(args: argparse.Namespace) -> None:
    names = ["drop", "tx", "redirect", "forward"]
    runs = selection.select(args.kernel, list(DMA_WORDS), names, ["stock", "bulk"])
    with cache.claim(cache.BUILD / "bench-demo") as out:
        outcome = _measure(runs, out, args)
    _require_success(outcome)
    for kernel in dict.fromkeys(run.kernel for run in runs):
        labelled = [
            (f"{cases.ALL[run.case].title}, {DMA_WORDS[run.dma]}", run)
            for run in runs
            if (run.kernel, run.driver) == (kernel, "bulk")
        ]
        release = outcome.results.versions[f"linux-{kernel}"]
        print(f"\n60-byte frames on an emulated {args.nic} card, Linux {release}:\n")
        print(tables.side_by_side(outcome.results, labelled).text())
    print("\nEvery forwarded frame arrived intact. These are counts under emulation,")
    print("not packet rates: see Documentation/performance.md.")


def _gate(args: argparse.Namespace) -> None:
    baseline = results.load(results.BASELINE)
    with cache.claim(cache.BUILD / "bench-gate") as out:
        outcome = _measure(gate.runs(), out, args)
        _require_success(outcome)
        try:
            _require_baseline(baseline, outcome)
        finally:
            _require_limits(outcome.results, out)


def _require_baseline(baseline: results.Results, outcome: measure.Outcome) -> None:
    table, passed = gate.check_simulation(outcome.results)
    print(f"Misses per frame where the answer is known:\n{table.text()}\n")
    if not passed:
        raise RigError("the simulation of the caches or of the IOTLB is wrong")
    table, passed = gate.compare(baseline, outcome.results)
    print(f"Per frame, with instructions as a share of stock's:\n{table.text()}")
    if not passed:
        raise RigError(
            "a count is above its limit. Find out why with "
            "`make bench CASE=... PROFILE=1`; `make bench-docs` accepts the rise"
        )


def _docs(args: argparse.Namespace) -> None:
    runs = selection.narrow(docs.runs(), args.kernel, args.dma, args.case, args.driver)
    kept = [run for run in docs.runs() if run not in runs]
    baseline = results.load(results.BASELINE) if kept else results.Results()
    baseline.figures = {r: baseline.figures[r] for r in kept if r in baseline.figures}
    with cache.claim(cache.BUILD / "bench-docs") as out:
        outcome = _measure(runs, out, args)
        _require_success(outcome)
        baseline.update(outcome.results)
        baseline.save(results.BASELINE)
        docs.write(baseline)
        _require_limits(baseline, out)


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _jobs(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise RigError(f"JOBS must be a number from 1 up, not '{text}'")
    return int(text)


def _switch(text: str) -> bool:
    if text not in ("0", "1"):
        raise RigError(f"PROFILE must be 0 or 1, not '{text}'")
    return text == "1"


def main() -> None:
    """Run the command that the arguments name."""
    commands = {"run": _run, "demo": _demo, "gate": _gate, "docs": _docs}
    parser = argparse.ArgumentParser(prog="bench")
    parser.add_argument("command", choices=commands)
    for option in ("--kernel", "--dma", "--case", "--driver"):
        parser.add_argument(option, type=_words, default=[])
    parser.add_argument("--jobs", type=_jobs, default=host.JOBS)
    parser.add_argument("--profile", type=_switch, default=False)
    machine.add_nic_option(parser)
    args = parser.parse_args()
    if args.command in ("gate", "docs") and args.nic != machine.DEFAULT_NIC:
        raise RigError(f"the baseline is for NIC={machine.DEFAULT_NIC}, not {args.nic}")
    commands[args.command](args)


if __name__ == "__main__":
    main()
