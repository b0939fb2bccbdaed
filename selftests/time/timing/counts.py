# SPDX-License-Identifier: GPL-2.0
"""Check that the timed instructions are those that the VM counts."""

from collections.abc import Mapping

from bench import results as vm
from bench.tables import Table
from rig import kernels

# How many more instructions a frame takes in the VM, at least and at most. There
# it also pays for NAPI or testpmd's loop, and the JIT's rewrite is the longer.
PLAIN, REWRITTEN = (0, 35), (30, 70)
EXTRA = {
    "drop": PLAIN,
    "tx": PLAIN,
    "redirect": PLAIN,
    "tx-rewrite": REWRITTEN,
    "redirect-rewrite": REWRITTEN,
}


def compare(counted: Mapping[tuple[str, str], float]) -> tuple[Table, bool]:
    """Each count, by case and driver, beside the VM's, and whether all agree."""
    baseline = vm.load(vm.BASELINE)
    rows, passed = [], True
    for (case, driver), here in counted.items():
        there = baseline.get(vm.Run(kernels.DEFAULT, "none", case, driver))
        cells = ["-", "-", ""]
        # testpmd rewrites less than the programs do.
        if there and (driver, EXTRA[case]) != ("dpdk", REWRITTEN):
            low, high = (there - extra for extra in reversed(EXTRA[case]))
            agree = low <= here <= high
            passed &= agree
            bounds = f"{low:.0f} to {high:.0f}"
            cells = [f"{there:.0f}", bounds, "ok" if agree else "DIFFERENT"]
        rows.append([case, driver, f"{here:.0f}", *cells])
    head = ["case", "driver", "timed", "in the VM", "allowed", ""]
    return Table(head, rows, labels=2), passed
