# SPDX-License-Identifier: GPL-2.0
"""Boot the VM for a list of runs, and collect their figures."""

import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from rig import build, cache, host, kernels, machine, qemu, tools

from . import cases, misses, profiles, window
from .results import Figures, Results, Run
from .symbols import Symbols

PROGRAMS = cache.BUILD / "bench-programs"
PLUGIN = PROGRAMS / "bench-plugin.so"
KERNEL_ARGS = (
    "nokaslr",
    "spectre_v2=retpoline",
    # Less housekeeping falls into a window.
    "transparent_hugepage=never",
    "sysctl.vm.stat_interval=3600",
    # Shortens the busy waits of a port's reset, which take seconds to emulate.
    "lpj=4000",
    # These save a fifth of the boot, and no frame comes near them.
    "initcall_blacklist=jent_mod_init,trace_eval_init",
    "rodata=off",
    # An idle guest's clock jumps ahead, so a wait for the disk can take minutes.
    "sysctl.kernel.hung_task_timeout_secs=0",
)
# Host time, in seconds. Only a hang comes near it.
BOOT_TIMEOUT, RUN_TIMEOUT = 600, 60
RESULT = re.compile(r"^# result (\d+) (\w+) (-?\d+)\r?$", re.MULTILINE)
PER_FRAME = ("mmio_writes", "writebacks")
# Loaded first, so that their symbols are known.
MODULES = {"veth": "veth", "bond": "bonding max_bonds=0"}

USE_DPDK = """use-driver none
pci=/sys/bus/pci
driver=uio_pci_generic
[ ! -e $pci/devices/$NETIF_PCI/iommu_group ] || driver=vfio-pci
modprobe $driver
for port in $NETIF_PCI $PEER_PCI; do
    echo $driver >$pci/devices/$port/driver_override
    echo $port >$pci/drivers_probe
done
echo 32 >/proc/sys/vm/nr_hugepages"""


class Boot(NamedTuple):
    """What a run needs of its machine."""

    kernel: str
    dma: str
    cpus: int
    cards: int
    nic: str

    def __str__(self) -> str:
        cards = f"-{self.cards}cards" if self.cards > 1 else ""
        return f"{self.kernel}-{self.dma}-{self.cpus}cpu{cards}"


@dataclass
class Outcome:
    """Results, the profile of each, and what went wrong."""

    results: Results = field(default_factory=Results)
    profiles: dict[Run, Path] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)


def _build_programs() -> None:
    cache.say("building the benchmark")
    targets = [PLUGIN, PROGRAMS / "bench-guest", PROGRAMS / "bpf/bench.bpf.o"]
    variables = [f"O={PROGRAMS}", f"QEMU_SOURCE={qemu.source()}"]
    with cache.lock(f"the benchmark {cache.digest([str(cache.REPO)])}"):
        tools.run(["make", f"-j{host.JOBS}", "-C", "selftests", *variables, *targets])


def _versions(runs: Sequence[Run]) -> dict[str, str]:
    query = ["dpkg-query", "-W", "-f", "${source:Upstream-Version}", "dpdk-dev"]
    return {
        "ixgbe-bulk": (cache.REPO / "VERSION").read_text().strip(),
        "qemu": (qemu.source() / "VERSION").read_text().strip(),
        "dpdk": tools.output(query),
    } | {f"linux-{k}": kernels.get(k).release for k in {run.kernel for run in runs}}


def _argument(number: int, run: Run) -> str:
    settings = asdict(cases.ALL[run.case].settings)
    for flags in ("flags_off", "flags_on"):
        settings[flags] = "+".join(settings[flags])
    if run.driver == "dpdk":
        settings |= {"testpmd": True, "lines": False, "misses": True}
    return ",".join(
        f"{key}={int(value) if isinstance(value, bool) else value}"
        for key, value in {"name": run.case, "id": number, **settings}.items()
        if value is not None
    )


def _script(runs: Sequence[Run]) -> str:
    """A failed case is reported by the guest program, and the rest go on."""
    lines = ["set -e", "status=0"]
    paths = {cases.ALL[run.case].settings.path for run in runs}
    lines += [f"modprobe {module}" for path, module in MODULES.items() if path in paths]
    # Ours first: it alone is sensitive to what earlier cases did to the free pages.
    for driver in sorted(cases.DRIVERS, key=lambda name: name != "bulk"):
        arguments = [_argument(n, r) for n, r in enumerate(runs) if r.driver == driver]
        if arguments:
            guest = ["/rig/bench/bench-guest", f"/out/symbols-{driver}", *arguments]
            lines.append(USE_DPDK if driver == "dpdk" else f"use-driver {driver}")
            lines += [f"echo '# driver {driver}'", f"{shlex.join(guest)} || status=1"]
    return "\n".join([*lines, "exit $status"])


def _module_name(series: str) -> str:
    return f"ixgbe-{series}.ko"


def _kernel_args(cpus: int) -> list[str]:
    # Whether a tick sets off the balancing of many idle CPUs is a matter of chance,
    # and it costs as much as hundreds of frames.
    return [*KERNEL_ARGS, *([f"isolcpus=domain,1-{cpus - 1}"] if cpus > 1 else [])]


def _machine(boot: Boot, runs: Sequence[Run], out: Path) -> machine.Machine:
    kernel = kernels.get(boot.kernel)
    ours = any(run.driver == "bulk" for run in runs)
    arguments = (f"file={PLUGIN}", f"out={out}", misses.plugin_argument())
    plugin = ",".join(part.replace(",", ",,") for part in arguments)
    return machine.Machine(
        kernel=kernel,
        out=out,
        command=_script(runs),
        dma=boot.dma,
        cpus=boot.cpus,
        cards=boot.cards,
        nic=boot.nic,
        driver="none",
        module=out.parent / _module_name(boot.kernel) if ours else None,
        files={"bench": PROGRAMS},
        icount=True,
        qemu_args=["-plugin", plugin, "-global", f"ixgbe-ctl.probe={PLUGIN}"],
        kernel_args=_kernel_args(boot.cpus),
        timeout=BOOT_TIMEOUT + RUN_TIMEOUT * len(runs),
    )


def _figures(reported: dict[str, int], counted: window.Window) -> Figures:
    frames = reported["frames"]
    totals = counted.totals() | {name: reported[name] for name in PER_FRAME}
    per_frame = {name: round(total / frames, 4) for name, total in totals.items()}
    return per_frame | {
        name: value
        for name, value in reported.items()
        if name not in PER_FRAME and value
    }


def _reported(output: str) -> dict[int, dict[str, int]]:
    """What the guest said of each run that passed its checks."""
    reported: dict[int, dict[str, int]] = defaultdict(dict)
    start = 0
    for verdict in re.finditer(r"^(not )?ok \d+ ", output, re.MULTILINE):
        if not verdict[1]:
            for number, name, value in RESULT.findall(output, start, verdict.start()):
                reported[int(number)][name] = int(value)
        start = verdict.end()
    return reported


def _collect(
    runs: Sequence[Run], output: str, out: Path, listings: bool, outcome: Outcome
) -> None:
    symbols: dict[str, Symbols] = {}
    for number, reported in _reported(output).items():
        run, frames = runs[number], reported.get("frames")
        if not frames:
            outcome.results.figures[run] = {"memory_kb": reported["memory_kb"]}
            continue
        if run.driver not in symbols:
            symbols[run.driver] = Symbols(out / f"symbols-{run.driver}")
        counted = window.read(out / f"window-{number}", symbols[run.driver])
        outcome.results.figures[run] = _figures(reported, counted)
        profile = outcome.profiles[run] = out / f"{run.case}-{run.driver}.txt"
        profile.write_text(profiles.by_function(counted, frames))
        if listings:
            listing = profile.with_suffix(".s")
            profiles.write_listing(counted, frames, symbols[run.driver], listing)
    for raw in [*out.glob("window-*"), *out.glob("symbols-*")]:
        raw.unlink()


def _run_boot(
    boot: Boot, runs: Sequence[Run], out: Path, listings: bool, outcome: Outcome
) -> None:
    cache.say(f"booting {boot} for {len(runs)} runs")
    result = machine.run(_machine(boot, runs, out))
    _collect(runs, result.output, out, listings, outcome)
    cache.say(f"{boot} took {result.seconds:.0f} s")
    missing = [f"no result for {r}" for r in runs if r not in outcome.results.figures]
    if missing or not result.ok:
        said = [
            line
            for line in result.output.splitlines()
            if not line.startswith(("ok ", "# result "))
        ]
        outcome.failures.append("\n".join([result.report(), *said, *missing]))


def measure(
    runs: Sequence[Run], out: Path, jobs: int, nic: str, listings: bool = False
) -> Outcome:
    """Make the runs, with logs and profiles in a folder of out for each boot."""
    outcome = Outcome(Results(versions=_versions(runs)))
    for series in sorted({run.kernel for run in runs if run.driver == "bulk"}):
        # A copy, so that a build during a long run does not change what it measures.
        shutil.copy(build.module(kernels.get(series)), out / _module_name(series))
    qemu.binary()
    _build_programs()

    boots: dict[Boot, list[Run]] = defaultdict(list)
    for run in runs:
        case = cases.ALL[run.case]
        boots[Boot(run.kernel, run.dma, case.cpus, case.cards, nic)].append(run)
    pool = ThreadPoolExecutor(jobs)
    pending = [
        pool.submit(_run_boot, boot, its, out / str(boot), listings, outcome)
        for boot, its in boots.items()
    ]
    for boot_done in pending:
        boot_done.result()
    return outcome
