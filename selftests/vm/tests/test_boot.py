# SPDX-License-Identifier: GPL-2.0
"""Each way in which a real guest can go wrong fails the run."""

import shutil
import tempfile
import unittest
from pathlib import Path

from rig import kernels, machine, tools

# With no driver, point Tx queue 0 at memory that the IOMMU does not map.
STRAY_DMA = """
    bar=$(head -n 1 /sys/bus/pci/devices/$NETIF_PCI/resource | cut -d' ' -f1)
    poke() { busybox devmem $((bar + $1)) 32 $2; }
    setpci -s $NETIF_PCI COMMAND=6
    poke 0x4a80 1; poke 0x6000 0x100000; poke 0x6008 1024
    poke 0x6028 0x2000000; poke 0x6018 1
    until dmesg | grep -q 'DMAR.*fault'; do sleep 1; done
"""


class Boot(unittest.TestCase):
    def setUp(self):
        self.kernel = kernels.get(kernels.DEFAULT)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/tmp")))

    def boot(self, command, **settings):
        out = self.folder / "out"
        settings = {"driver": "none", "cpus": 1} | settings
        return machine.run(machine.Machine(self.kernel, out, command, **settings))

    def fails(self, result, *causes):
        self.assertFalse(result.ok)
        for cause in causes:
            self.assertRegex("\n".join(result.problems), cause)

    def test_reports_fail_a_guest_that_claims_success(self):
        warn = shutil.copytree(Path(__file__).parent / "warn", self.folder / "w")
        tools.run(["make", "-C", self.kernel.headers, f"M={warn}"])
        result = self.boot(
            f"insmod /rig/warn.ko; {STRAY_DMA}",
            dma="strict",
            files={"warn.ko": warn / "warn.ko"},
        )
        self.assertIn("rig: exit 0", result.console)
        self.fails(result, "WARNING:", "tainted", "DMAR:", "VIOLATION")
        self.assertIn("warn_init", result.report())

    def test_panic(self):
        result = self.boot("echo c >/proc/sysrq-trigger")
        self.fails(result, "Kernel panic", "without a verdict")

    def test_power_off_is_no_success(self):
        self.fails(self.boot("busybox poweroff -f"), "without a verdict")

    def test_hang(self):
        self.fails(self.boot("sleep infinity", timeout=10), "hang")

    def test_status_output_and_shared_folder(self):
        result = self.boot("echo kept >/out/file; seq 2000; exit 3")
        self.assertEqual(result.problems, ["the command ended with status 3"])
        self.assertEqual(result.output.split(), [str(n + 1) for n in range(2000)])
        self.assertEqual((result.out / "file").read_text(), "kept\n")

    def test_numa_nodes(self):
        command = "cat /sys/devices/system/node/has_memory"
        command += " /sys/devices/system/node/node*/cpulist"
        result = self.boot(command, cpus=3, nodes=2)
        self.assertEqual(result.problems, [])
        self.assertEqual(result.output.split(), ["0-1", "0,2", "1"])

    def test_delays_have_the_right_length_on_every_cpu(self):
        result = self.boot("awk '/^bogomips/ { print $3 }' /proc/cpuinfo", cpus=3)
        self.assertEqual(result.problems, [])
        first, *others = map(float, result.output.split())
        self.assertEqual(others, [first, first])
        self.assertAlmostEqual(first * 500 / machine.tsc_khz(), 1, places=3)

    def test_two_cards_are_two_iommu_groups(self):
        command = "cd /sys/bus/pci/devices; ls $NETIF_PCI/iommu_group/devices"
        command += "; ls $PEER_PCI/iommu_group/devices"
        result = self.boot(command, dma="lazy", cards=2)
        self.assertEqual(result.problems, [])
        self.assertEqual(result.output.split(), [*machine.ADDRESSES[2].values()])

    def test_mmio_survives_a_change_of_the_memory_map(self):
        files = {"remap.py": Path(__file__).with_name("remap.py")}
        result = self.boot("python3 /rig/remap.py", cpus=2, files=files)
        self.assertEqual((result.problems, result.output.strip()), ([], "0 wrong"))

    def test_removed_breakpoint_does_not_trap(self):
        source, program = Path(__file__).with_name("repatch.c"), self.folder / "p"
        tools.run(["gcc", "-O2", "-Wall", "-Werror", "-o", program, source])
        result = self.boot("/rig/repatch", cpus=2, files={"repatch": program})
        self.assertEqual((result.problems, result.output.strip()), ([], "0 stale"))
