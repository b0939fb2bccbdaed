# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk switch: check that a trial of another driver is safe, and start it."""

import argparse
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from . import driver, port, system, trial, tuning, users
from .arguments import whole
from .port import Port
from .snapshot import Snapshot

SUMMARY = "replace the running driver, and go back unless you confirm"
DEVICES = Path("/sys/bus/pci/drivers/ixgbe")
# File systems, block devices and their transports
REMOTE = re.compile(r"\b(nfs4?|cifs|smb3|ceph|[nr]bd\d+|iscsi|fcoe|tcp|rdma)\b")


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare them."""
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=whole("seconds", 999_999),
        default=120,
        help="when to go back, counted from the start (default: 120)",
    )
    parser.add_argument(
        "--run",
        metavar="COMMAND",
        dest="command",
        help="set up what cannot be saved, after each load",
    )
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("what", metavar="bulk|stock|FILE.ko|confirm", nargs="?")
    what.add_argument("--trial", action="store_true", help=argparse.SUPPRESS)


def _stock_module(release: str) -> Path:
    modules = Path("/lib/modules", release)
    packaged = modules.glob("kernel/drivers/net/ethernet/intel/ixgbe/ixgbe.ko*")
    for path in (*packaged, modules / "ixgbe.stock"):
        if path.exists():
            return path
    raise system.Error(f"found no stock ixgbe in {modules}")


def _module_file(name: str, release: str) -> Path:
    path = Path(name).resolve()
    if not path.is_file():
        raise system.Error(f"'{name}' is neither bulk, stock nor a module file")
    if driver.modinfo("name", str(path)) != "ixgbe":
        raise system.Error(f"{name} is not an ixgbe module")
    if not driver.modinfo("vermagic", str(path)).startswith(f"{release} "):
        raise system.Error(f"{name} was not built for Linux {release}")
    return path


def _modules(what: str) -> tuple[Path, Path]:
    """The one to try, and the way back."""
    release = os.uname().release
    stock = _stock_module(release)
    installed = driver.modinfo("version").startswith(driver.VERSION_PREFIX)
    bulk = Path(driver.modinfo("filename")) if installed else None
    if what == "stock":
        return stock, bulk or stock
    if what != "bulk":
        return _module_file(what, release), stock
    if not bulk:
        raise system.Error(f"ixgbe-bulk is not installed for Linux {release}")
    return bulk, stock


def _parameters() -> list[str]:
    """Those in modprobe's configuration, and those that the driver shows."""
    lines = re.findall(r"^options ixgbe (.*)", system.run("modprobe", "-c"), re.M)
    shown = driver.MODULE.glob("parameters/*")
    return [*" ".join(lines).split(), *(f"{p.name}={system.read(p)}" for p in shown)]


def _beyond_saving(ports: Sequence[Port], saved: Snapshot) -> Iterator[str]:
    yield from saved.routing.beyond_saving
    for each in ports:
        for thing in (*users.attached_to(each), *tuning.beyond_saving(each)):
            yield f"{each.name}: {thing}"
    # sysfs shows only this namespace's ports.
    for folder in DEVICES.glob("*/net"):
        if not any(folder.iterdir()):
            yield f"{folder.parent.name}: its place in another network namespace"


def _is_remote(path: str) -> bool:
    found = system.run("findmnt", "-nv", "-o", "FSTYPE,SOURCE", "-T", path)
    kind, source = found.splitlines()[-1].split(maxsplit=1)
    disks = system.attempt("lsblk", "-nrs", "-o", "KNAME,TRAN", "--", source).stdout
    return bool(REMOTE.search(f"{kind} {disks}"))


def _check_host() -> None:
    """The way back runs programs while the ports are down."""
    if not Path("/proc/self/ns/net").samefile("/proc/1/ns/net"):
        raise system.Error("a switch must start in the host's network namespace")
    for path in ("/", "/usr", __file__):
        if _is_remote(path):
            raise system.Error(f"{path} is on network storage: reboot instead")
    if driver.is_held():
        raise system.Error("ixgbe is held, perhaps by a tracing program: end it first")


def _check_ports(ports: Sequence[Port]) -> None:
    for each in ports:
        each.need_plain_name()
    if not driver.MODULE.is_dir():
        raise system.Error("ixgbe is not loaded: use modprobe")
    for path in DEVICES.glob("*/sriov_numvfs"):
        if system.read(path) != "0":
            raise system.Error(
                f"{path.parent.name} has virtual functions: reboot instead"
            )


def _check_saved(ports: Sequence[Port], saved: Snapshot, has_command: bool) -> None:
    lost = "".join(f"\n    {thing}" for thing in _beyond_saving(ports, saved))
    if lost and not has_command:
        raise system.Error(
            f"a switch cannot restore:{lost}\n"
            "Nothing was changed: give --run with a command that sets these up again."
        )
    if lost:
        system.say(f"The command of --run has to restore:{lost}")


def _start(args: argparse.Namespace) -> None:
    module, way_back = _modules(args.what)
    with ExitStack() as unless_started:
        try:
            trial.STATE.mkdir(mode=0o700)
        except FileExistsError:
            busy = f"another switch is under way: see {trial.LOG}"
            raise system.Error(busy) from None
        unless_started.callback(shutil.rmtree, trial.STATE)
        ports = port.every()
        _check_host()
        _check_ports(ports)
        saved = Snapshot.of(ports)
        _check_saved(ports, saved, bool(args.command))
        plan = trial.Trial(
            module,
            # A copy, so that removing the package cannot take the way back away.
            Path(shutil.copy(way_back, trial.STATE)),
            _parameters(),
            args.timeout,
            args.command,
            saved,
        )
        system.say(
            f"Loading {module}; the ports go down now.\n"
            f"Within {args.timeout} seconds, connect anew and run:\n"
            f"    {shlex.quote(os.path.abspath(sys.argv[0]))} switch confirm\n"
            f"Otherwise the driver is switched back. Log: {trial.LOG}"
        )
        system.catch_signals(lambda *_: None)
        plan.detach()
        unless_started.pop_all()


def run(args: argparse.Namespace) -> int:
    """Returns before the ports go down."""
    system.need_root("switch drivers")
    if args.trial:
        trial.run()
    elif args.what != "confirm":
        _start(args)
    elif trial.confirm():
        print("Confirmed: the running driver stays.")
    else:
        raise system.Error(f"no switch is waiting for confirmation: see {trial.LOG}")
    return 0
