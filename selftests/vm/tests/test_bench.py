# SPDX-License-Identifier: GPL-2.0
"""How the benchmark's gate and targets judge made-up figures."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path

from bench import cases, docs, gate, misses, results, selection, targets
from bench.__main__ import _require_limits
from bench.results import Results, Run
from rig import kernels
from rig.errors import RigError

REDIRECT = Run("6.12", "lazy", "redirect", "bulk")
WITHOUT_MISSES = """{"format": 1, "versions": {}, "results": [
{"kernel": "6.12", "dma": "lazy", "case": "redirect", "driver": "bulk",
 "instructions": 400}]}"""


def gate_figures(run=REDIRECT, **of_run):
    flat = {"instructions": 100} | dict.fromkeys(misses.RECORD, 0)
    figures = dict.fromkeys(gate.runs(), flat)
    return Results(figures | {run: flat | of_run})


def missed(figures):
    _, table = targets.judge(Results(figures))
    return [row[3] for row in table.rows]


class Bench(unittest.TestCase):
    def test_gate(self):
        for change, passes in (
            ({"instructions": 104}, True),
            ({"instructions": 106}, False),
            (dict.fromkeys(gate.ALLOWANCE, 0.01), True),
            *(({metric: 1}, False) for metric in gate.ALLOWANCE),
        ):
            _, passed = gate.compare(gate_figures(), gate_figures(**change))
            self.assertEqual(passed, passes, change)

    def test_gate_is_as_strict_with_the_stack(self):
        receive = Run("6.12", "lazy", "receive", "bulk")
        for more, passes in ((0.4, True), (0.6, False)):
            now = gate_figures(receive, l1_full_misses=more)
            _, passed = gate.compare(gate_figures(), now)
            self.assertEqual(passed, passes, more)

    def test_gate_notices_a_simulation_that_counts_nothing(self):
        _, passed = gate.check_simulation(gate_figures())
        self.assertFalse(passed)

    def test_results_without_misses(self):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), "results.json")
        path.write_text(WITHOUT_MISSES)
        old = results.load(path)
        self.assertEqual(old.get(REDIRECT), 400)
        self.assertIn("| - |", docs.SLOTS["peers"](old).markdown())
        with self.assertRaisesRegex(RigError, "make bench-docs"):
            gate.compare(old, gate_figures())

    def test_other_kernels_have_more_room(self):
        run = Run("6.12", "lazy", "redirect-bond", "bulk")
        self.assertEqual(missed({run: {"instructions": 650}}), ["instructions"])
        older = run._replace(kernel="6.1")
        self.assertEqual(missed({older: {"instructions": 650}}), [])

    def test_a_floor(self):
        run = Run("6.12", "lazy", "pass-receive", "bulk")
        stock = {run.on("stock"): {"datagrams_held": 100}}
        self.assertEqual(missed(stock | {run: {"datagrams_held": 90}}), [])
        for figures in ({"datagrams_held": 89}, {}):
            self.assertEqual(missed(stock | {run: figures}), ["datagrams_held"])

    def test_a_missed_limit_fails_the_run(self):
        out = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(contextlib.redirect_stdout(io.StringIO()))
        run = Run("6.12", "lazy", "tx-burst1-1514", "bulk")
        _require_limits(Results({run: {"instructions": 3500}}), out)
        with self.assertRaisesRegex(RigError, "misses a limit"):
            _require_limits(Results({run: {"instructions": 3501}}), out)

    def test_make_bench_runs_the_case_of_each_limit(self):
        made = {(run.case, run.driver) for run in selection.select()}
        needed = {(run.case, run.driver) for run in targets.runs(targets.ALL)}
        self.assertEqual(needed - made, set())

    def test_the_manual_has_each_table(self):
        pages = "".join(page.read_text() for page in docs.PAGES)
        self.assertEqual({slot[1] for slot in docs.SLOT.findall(pages)}, {*docs.SLOTS})
        self.assertLessEqual(set(docs.runs()), set(selection.select(kernels.SUITES)))

    def test_flags_of_a_case(self):
        off = cases.ALL["tx-no-dma-retain"].settings.flags_off
        self.assertEqual(set(off), {"dma-retain", "dma-huge", "xdp-redirect-bulk"})
        self.assertEqual(cases.ALL["tx-no-dma-huge"].settings.flags_off, ("dma-huge",))
