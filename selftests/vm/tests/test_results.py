# SPDX-License-Identifier: GPL-2.0
"""What counts as a pass: in the kernel's log, in KTAP and beside stock."""

import unittest
from pathlib import Path

from rig import ktap, suite, verdict
from upstream import compare

SUCCESS = "[    9.000000] rig: exit 0\n"
REPORTS = (
    "WARNING: CPU: 1 PID: 7 at net/core/xdp.c:1 xdp_warn+0x1/0x2",
    "WARNING: net/core/xdp.c:1 at xdp_warn+0x1/0x2, CPU#0: x/7",
    "WARNING: possible circular locking dependency detected",
    "WARNING: suspicious RCU usage",
    "BUG: KASAN: slab-use-after-free in poll+0x1/0x2",
    "BUG: Bad page state in process x  pfn:1",
    "UBSAN: shift-out-of-bounds in x.c:1:2",
    "watchdog: BUG: soft lockup - CPU#0 stuck for 26s!",
    "rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:",
    "INFO: task x:7 blocked for more than 120 seconds.",
    "DMAR: [DMA Read NO_PASID] Request device [01:00.0] fault addr 0x1000",
    "kmemleak: 2 new suspected memory leaks (see /sys/kernel/debug/kmemleak)",
)


def judge(console, expected=()):
    return verdict.judge(verdict.Transcript(console, "", "", 0, 1), expected)


def outcomes(text, status):
    return "".join(case.outcome[0] for case in ktap.parse(text, status))


class Results(unittest.TestCase):
    def test_kernel_reports(self):
        self.assertEqual(judge("[    1.0] DMAR: IOMMU enabled\n" + SUCCESS), [])
        for line in REPORTS:
            for prefix in ("[    8.000000] ", "[    8.000000][    T7] "):
                self.assertEqual(len(judge(f"{prefix}{line}\n{SUCCESS}")), 1, line)

    def test_only_expected_reports_are_excused(self):
        console = f"[ 1.0] {REPORTS[0]}\n[ 2.0] {REPORTS[4]}\n{SUCCESS}"
        (problem,) = judge(console, ["xdp_warn"])
        self.assertIn("KASAN", problem)

    def test_ktap(self):
        for text, status, expected in (
            ("1..3\nok 1 a\nok 2 b # SKIP why\nnot ok 3 c\n", 1, "psf"),
            ("ok 1 a\n    not ok 1 nested\n1..1\n", 0, "p"),
            ("1..0 # SKIP no model\n", 4, "s"),
            ("1..2\nok 1 a\n", 0, "pf"),
            ("ok 1 a\n", 0, "pf"),
            ("1..1\nok 1 a\n", 1, "pf"),
            ("1..1\nok 1 a\n", 139, "pf"),
            ("1..1\nok 1 a\n", None, "pf"),
            ("1..0\n", 0, "f"),
            ("", 0, "f"),
        ):
            self.assertEqual(outcomes(text, status), expected, (text, status))

    def test_programs_after_a_hang_fail(self):
        output = "rig: begin 0\n1..1\nok 1 a\n\nrig: end 0 0\nrig: begin 1\n1..1\n"
        result = verdict.Result("", output, "", None, 1, ["hang"], Path())
        report = suite.collect(["one", "two", "three"], result)
        self.assertEqual(ktap.summary(report.cases), "1 passed, 3 failed")

    def test_beside_stock(self):
        known = [
            compare.Known("why", ["both*"], stock="fail", bulk="fail"),
            compare.Known("why", ["worse"], bulk="skip"),
            compare.Known("why", ["better"], stock="fail"),
        ]
        for name, stock, ours, expected in (
            ("both 1", "failed", "failed", "skipped"),
            ("both 1", "failed", "skipped", "failed"),
            ("unlisted", "skipped", "skipped", "failed"),
            ("worse", "passed", "skipped", "failed"),
            ("better", "failed", "passed", "passed"),
            ("better", "failed", "failed", "failed"),
            ("lost", "passed", None, "failed"),
        ):
            results = {
                "stock": [ktap.Case(name, stock)],
                "bulk": [ktap.Case(name, ours)] if ours else [],
            }
            (row,) = compare.rows("7.3", results, known)
            self.assertEqual(row.outcome, expected, (name, stock, ours))
