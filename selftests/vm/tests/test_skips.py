# SPDX-License-Identifier: GPL-2.0
"""Which skips fail a run."""

import tempfile
import unittest
from pathlib import Path

from rig import skips, suite, verdict
from rig.errors import RigError
from rig.plan import Boot

LISTED = """[[skip]]
reason = "needs *"
programs = ["one"]
kernels = ["6.1"]
dma = ["none"]
"""


class Skips(unittest.TestCase):
    def load(self, text):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), "skips.toml")
        path.write_text(text)
        return skips.load(path)

    def case(self, listed, entry="one a*", why="needs x", kernel="6.1-rt", dma="none"):
        output = f"rig: begin 0\n1..1\nok 1 a # SKIP {why}\n\nrig: end 0 4\n"
        result = verdict.Result("", output, "", 0, 1, [], Path())
        judge = skips.Judge(self.load(listed), kernel, Boot("b", [], [], dma=dma))
        (case,) = suite.collect([entry], result, judge).cases
        return case

    def test_only_a_listed_skip_passes(self):
        self.assertEqual(self.case(LISTED).outcome, "skipped")
        for other in ({"entry": "two"}, {"why": "y"}, {"kernel": "7.3"}, {"dma": "pt"}):
            self.assertEqual(self.case(LISTED, **other).outcome, "failed", other)

    def test_the_advice_can_be_pasted(self):
        _, start, rest = self.case(LISTED, why='a "b"').log.partition("[[skip]]")
        self.assertEqual(self.case(start + rest, why='a "b"').outcome, "skipped")

    def test_bad_entries_name_the_cause(self):
        for text, cause in (
            (LISTED + "card = []", "unknown key 'card'"),
            (LISTED + 'nic = "x550"', "'nic' of 'needs .' is no list"),
            ("[[skip]]", "has no reason"),
        ):
            with self.assertRaisesRegex(RigError, cause):
                self.load(text)
