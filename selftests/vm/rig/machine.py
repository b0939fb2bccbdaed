# SPDX-License-Identifier: GPL-2.0
"""Describe a virtual machine, boot it, and judge the run."""

import argparse
import math
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import cache, disks, kmods, qemu, session, verdict
from .errors import RigError
from .kernels import Kernel
from .verdict import Result

DMA_MODES = {
    "none": (),
    "pt": ("intel_iommu=on", "iommu=pt"),
    "lazy": ("intel_iommu=on", "iommu.passthrough=0", "iommu.strict=0"),
    "strict": ("intel_iommu=on", "iommu.passthrough=0", "iommu.strict=1"),
    "swiotlb": ("swiotlb=65536,force",),
}
DRIVERS = ("bulk", "stock", "none")
MAX_CPUS = 255
# No more than DPDK needs, and RDRAND so that the guest never waits for entropy.
CPU = "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdrand"
# The kinds of card, and the PCI device ID of each
NICS = {
    "kx4": 0x10F7,
    "x520": 0x10FB,
    "x540": 0x1528,
    "x550": 0x1563,
    "x553": 0x15C2,
    "e610": 0x57B0,
}
DEFAULT_NIC = "kx4"
# The BIOS leaves no room for the BARs of VFs unless it is asked to.
ROOT_PORT = "pcie-root-port,hotplug=off,mem-reserve=8M"
# Both go by the number of cards.
SLOTS = {
    1: (
        f"{ROOT_PORT},id=nic,chassis=1",
        "ixgbe-82599,bus=nic,addr=0.0,multifunction=on",
        "ixgbe-82599,bus=nic,addr=0.1",
    ),
    2: (
        f"{ROOT_PORT},id=nic,chassis=1",
        "ixgbe-82599,bus=nic,addr=0.0",
        f"{ROOT_PORT},id=nic2,chassis=2",
        "ixgbe-82599,bus=nic2,addr=0.0",
    ),
}
ADDRESSES = {
    1: {"NETIF_PCI": "0000:01:00.0", "PEER_PCI": "0000:01:00.1"},
    2: {"NETIF_PCI": "0000:01:00.0", "PEER_PCI": "0000:02:00.0"},
}
PORTS = {"NETIF": "ixgbe0", "PEER": "ixgbe1"}
KERNEL_ARGS = (
    "console=ttyS0",
    "loglevel=5",
    "printk.time=1",
    "printk.devkmsg=on",
    "panic=-1",
    "oops=panic",
    "sysrq_always_enabled",
    # A busy host makes the kernel's checks of its clocks fail.
    "no_timer_check",
    "tsc=reliable",
    "cryptomgr.notests",
)
BOOT_MODULES = (
    "virtio_pci",
    "virtio_blk",
    "crc32c_generic",
    "ext4",
    "9pnet_virtio",
    "9p",
)


@dataclass(frozen=True)
class Machine:
    """One boot. Documentation/dev/testing.md describes the guest."""

    kernel: Kernel
    out: Path  # /out in the guest; also gets the logs
    command: str | None = None  # shell text; None for an interactive shell
    dma: str = "none"
    cpus: int = 2
    possible_cpus: int = 0
    nodes: int = 1  # NUMA nodes; CPU n is on node n % nodes
    cards: int = 1  # that the two ports are on
    nic: str = DEFAULT_NIC
    memory_mb: int = 1024
    driver: str = "bulk"  # the one loaded at the start
    module: Path | None = None  # our ixgbe.ko
    files: Mapping[str, Path] = field(default_factory=dict)  # at /rig/<name>
    env: Mapping[str, str] = field(default_factory=dict)
    icount: bool = False  # time advances by instructions, so runs repeat
    qemu_args: Sequence[str] = ()
    kernel_args: Sequence[str] = ()
    timeout: float = 300
    expected: Sequence[str] = ()  # patterns of reports that are no failure
    initramfs: Path | None = None  # instead of ours; gives the verdict itself
    root: Path | None = None  # a disk image instead of the tools root


def check_nic(nic: str) -> str:
    """The name, if it is a kind of card."""
    if nic not in NICS:
        raise RigError(f"unknown NIC '{nic}': choose from {', '.join(NICS)}")
    return nic


def add_nic_option(parser: argparse.ArgumentParser) -> None:
    """Give a command line --nic, which refuses a wrong name as it is parsed."""
    parser.add_argument(
        "--nic", type=check_nic, default=DEFAULT_NIC, help=", ".join(NICS)
    )


def check(
    dma: str, cpus: int, possible_cpus: int = 0, nodes: int = 1, cards: int = 1
) -> None:
    """Refuse a machine that cannot be had, before anything is built for it."""
    if dma not in DMA_MODES:
        known = ", ".join(DMA_MODES)
        raise RigError(f"unknown DMA mode '{dma}': choose from {known}")
    if not 1 <= cpus <= MAX_CPUS:
        raise RigError(f"a machine has 1 to {MAX_CPUS} CPUs, not {cpus}")
    if possible_cpus and not cpus <= possible_cpus <= MAX_CPUS:
        raise RigError(
            f"possible CPUs must be {cpus} to {MAX_CPUS}, not {possible_cpus}"
        )
    if not 1 <= nodes <= cpus:
        raise RigError(f"{cpus} CPUs make 1 to {cpus} NUMA nodes, not {nodes}")
    if cards not in SLOTS:
        raise RigError(f"the two ports are on 1 or 2 cards, not {cards}")


def _environment(machine: Machine, stock: Path) -> str:
    kernel = machine.kernel
    modules = Path("/lib/modules", kernel.release)
    variables = {
        "PATH": "/rig/bin:/rig/selftests:/usr/sbin:/usr/bin",
        "HOME": "/root",
        **PORTS,
        **ADDRESSES[machine.cards],
        "DMA_MODE": machine.dma,
        "NIC": machine.nic,
        "DRIVER": machine.driver,
        "IXGBE_KO": "/rig/ixgbe.ko",
        "IXGBE_STOCK_KO": str(modules / stock.relative_to(kernel.modules)),
        **machine.env,
    }
    return "".join(
        f"export {name}={shlex.quote(value)}\n" for name, value in variables.items()
    )


def _boot_files(machine: Machine, scratch: Path) -> list[str | Path]:
    """Snapshot all that the guest reads; return QEMU's options for it."""
    kernel = machine.kernel
    files = {"bin": disks.GUEST, **machine.files}
    if machine.module:
        files["ixgbe.ko"] = machine.module
    if machine.command is not None:
        files["job"] = scratch / "job"
        files["job"].write_text(machine.command + "\n")
    initramfs = machine.initramfs or scratch / "initramfs"
    if not machine.initramfs:
        *needed, stock = kmods.load_order(kernel.modules, [*BOOT_MODULES, "ixgbe"])
        disks.initramfs(needed, initramfs)
        files[f"modules/{kernel.release}"] = kernel.modules
        files["environment"] = scratch / "environment"
        files["environment"].write_text(_environment(machine, stock))
    disks.payload(files, scratch / "payload")

    options: list[str | Path] = ["-kernel", kernel.image, "-initrd", initramfs]
    for image in (machine.root or disks.root(), scratch / "payload"):
        drive = "if=virtio,format=raw,snapshot=on,file.locking=off"
        options += ["-drive", f"{drive},file.filename={_escape(image)}"]
    share = "local,mount_tag=out,security_model=none"
    return [*options, "-virtfs", f"{share},path={_escape(machine.out)}"]


def _escape(path: Path) -> str:
    return str(path.resolve()).replace(",", ",,")


def _topology(machine: Machine) -> list[str]:
    cpus, nodes = machine.possible_cpus or machine.cpus, machine.nodes
    if nodes == 1:
        return ["-smp", str(cpus)]
    # Linux warns if CPUs of different nodes share a socket's cache.
    options = ["-smp", f"{cpus},sockets={cpus}"]
    for node in range(nodes):
        size = len(range(node, machine.memory_mb, nodes))
        members = ",".join(f"cpus={cpu}" for cpu in range(node, cpus, nodes))
        options += ["-object", f"memory-backend-ram,id=node{node},size={size}M"]
        options += ["-numa", f"node,nodeid={node},memdev=node{node},{members}"]
    return options


def _hardware(machine: Machine) -> list[str]:
    options = ["-nodefaults", "-no-user-config", "-no-reboot"]
    options += ["-display", "none", "-m", str(machine.memory_mb), "-cpu", CPU]
    options += ["-L", "/usr/share/seabios", "-L", "/usr/share/qemu"]
    options += ["-machine", "q35,sata=off,smbus=off,smm=off,i8042=off"]
    options += _topology(machine)
    if machine.icount:
        options += ["-icount", "shift=0,sleep=off"]
    options += ["-accel", f"tcg,thread={'single' if machine.icount else 'multi'}"]
    if "intel_iommu=on" in DMA_MODES[machine.dma]:
        options += ["-device", "intel-iommu,aw-bits=48"]
    options += ["-global", f"ixgbe-82599.card={check_nic(machine.nic)}"]
    for device in (*SLOTS[machine.cards], "ixgbe-ctl"):
        options += ["-device", device]
    return options


def tsc_khz() -> int:
    """The rate of the host's time stamp counter, which the guest's follows."""
    # On x86, BogoMIPS is twice that rate, whatever the cores' present clock.
    found = re.findall(r"bogomips\s*: ([\d.]+)", Path("/proc/cpuinfo").read_text())
    if not found:
        raise RigError("the rig needs an x86-64 host")
    return round(float(found[0]) * 500)


def _clock_args(kernel: Kernel) -> list[str]:
    """The rates that a guest on a busy host would measure wrongly."""
    khz = tsc_khz()
    (hz,) = re.findall(r"(?m)^CONFIG_HZ=(\d+)$", kernel.config.read_text())
    return [
        # Or it is left with a clock of timer ticks, which can hang the boot.
        f"tsc_early_khz={khz}",
        # Or udelay() on any CPU but the first can be a thousand times too
        # short, and so can the timeouts of drivers that poll.
        f"lpj={khz * 1000 // int(hz)}",
    ]


def _kernel_args(machine: Machine) -> list[str]:
    arguments = [*KERNEL_ARGS, *DMA_MODES[machine.dma]]
    if not machine.icount:
        arguments += _clock_args(machine.kernel)
    if machine.possible_cpus:
        # Linux does not count CPUs that are absent: they must be there, unused.
        arguments.append(f"maxcpus={machine.cpus}")
    return [*arguments, *machine.kernel_args]


def run(machine: Machine, echo: bool = False) -> Result:
    """Boot the machine; with echo, show the command's output as it comes."""
    check(
        machine.dma, machine.cpus, machine.possible_cpus, machine.nodes, machine.cards
    )
    out = machine.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    interactive = machine.command is None and not machine.initramfs
    with cache.claim(cache.BUILD / "scratch" / "boot") as scratch:
        # TMPDIR is where QEMU keeps what the guest writes to its disks.
        command: list[str | Path] = ["env", f"TMPDIR={scratch}", qemu.binary()]
        command += [*_hardware(machine), *_boot_files(machine, scratch)]
        command += ["-append", " ".join(_kernel_args(machine)), *machine.qemu_args]
        timeout = math.inf if interactive else machine.timeout
        said = session.run(command, out, timeout, echo, interactive)
        cache.empty(scratch)
    problems = verdict.judge(said, machine.expected)
    return Result(**vars(said), problems=problems, out=out)
