# SPDX-License-Identifier: GPL-2.0
"""Which boots the variables of `make test` select."""

import tempfile
import unittest
from pathlib import Path

from rig import plan
from rig.errors import RigError
from rig.plan import Boot, Choice

BOOTS = [
    Boot("a", ["6.12", "6.1"], ["x"], dma="strict"),
    Boot("b", ["6.12"], ["y"], cpus=1, cards=2, nic="x540"),
    Boot("o", ["6.1", "7.3"], ["z"], optional=["6.1"], dma="pt"),
]


class Plan(unittest.TestCase):
    def test_filters(self):
        for choice, names in (
            (Choice("6.12"), "ab"),
            (Choice("6.1"), "a"),
            (Choice("6.1", everything=True), "ao"),
            (Choice("6.1", dma="pt"), "o"),
            (Choice("7.3"), "o"),
            (Choice("6.12", dma="strict"), "a"),
            (Choice("6.12", cpus=1), "b"),
            (Choice("6.12", cards=2), "b"),
            (Choice("6.12", nic="x540"), "b"),
            (Choice("7.3", boot="b"), "b"),
        ):
            chosen = plan.select(BOOTS, choice)
            self.assertEqual("".join(boot.name for boot in chosen), names)

    def test_own_tests(self):
        (boot,) = plan.select(BOOTS, Choice("7.3", dma="pt", tests="x a*, y"))
        self.assertEqual((boot.dma, boot.run), ("pt", ["x a*", "y"]))

    def test_each_node_needs_a_cpu(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        path = Path(folder, "plan.toml")
        table = '[[boot]]\nname = "a"\nkernels = []\nrun = []\ncpus = 2\n'
        path.write_text(table + "nodes = 2")
        self.assertEqual(plan.load(path)[0].nodes, 2)
        path.write_text(table + "nodes = 3")
        with self.assertRaisesRegex(RigError, "NUMA nodes, not 3"):
            plan.load(path)

    def test_bad_choices_name_the_cause(self):
        for choice, cause in (
            (Choice("6.12", dma="fast"), "unknown DMA mode 'fast'"),
            (Choice("6.12", cpus=0), "not 0"),
            (Choice("6.12", cards=3), "1 or 2 cards, not 3"),
            (Choice("6.12", nic="x710"), "unknown NIC 'x710': choose from kx4, "),
            (Choice("6.12", boot="c"), "it has: a, b"),
            (Choice("6.12", tests="x,,y"), "empty entry"),
        ):
            with self.assertRaisesRegex(RigError, cause):
                plan.select(BOOTS, choice)
