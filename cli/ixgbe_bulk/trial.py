# SPDX-License-Identifier: GPL-2.0
"""The detached half of "switch": load a module, and go back unless confirmed.

Nothing may stop it before the ports are back.
"""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from . import driver, system
from .snapshot import Snapshot

STATE = Path("/run/ixgbe-bulk-switch")
PLAN = STATE / "plan"
WAITING = STATE / "waiting"
CONFIRMED = STATE / "confirmed"
LOG = Path("/var/log/ixgbe-bulk-switch.log")
PANIC = Path("/proc/sys/kernel/panic")
PANIC_ON_OOPS = Path("/proc/sys/kernel/panic_on_oops")
REBOOT_SECONDS = 10
UNLOAD_SECONDS = 30


class Overdue(BaseException):
    """The time is up, whatever the trial was doing."""


def _report(text: str) -> None:
    with suppress(OSError), LOG.open("a") as log:
        print(time.strftime("%F %T"), system.plain(text), file=log)


def _complain(text: str) -> None:
    _report(f"not restored: {text}")


def _survive(step: Callable[[], object]) -> bool:
    """Whether the step ended without an error, which is logged."""
    try:
        step()
    except (system.Error, OSError) as error:
        _report(str(error))
    except Exception:
        _report(traceback.format_exc())
    else:
        return True
    return False


def confirm() -> bool:
    """This and the timeout race for one file, and exactly one of them wins."""
    try:
        WAITING.rename(CONFIRMED)
    except FileNotFoundError:
        return False
    return True


def _time_is_up(*_: object) -> None:
    WAITING.unlink(missing_ok=True)
    if not CONFIRMED.exists():
        raise Overdue


@dataclass(frozen=True)
class Trial:
    """All that the detached process needs to know."""

    module: Path
    way_back: Path
    parameters: Sequence[str]
    timeout: int
    command: str | None
    snapshot: Snapshot

    def detach(self) -> None:
        """Start it, in a process that outlives the caller's login."""
        PLAN.write_bytes(pickle.dumps(self))
        worker = [sys.executable, os.path.realpath(sys.argv[0]), "switch", "--trial"]
        # systemd may end a login's processes with the login, even detached ones.
        if Path("/run/systemd/system").is_dir():
            unit = ["--collect", "--property=KillMode=process", "--setenv=PATH"]
            system.run("systemd-run", *unit, *worker)
        else:
            null = subprocess.DEVNULL
            subprocess.Popen(
                worker, stdin=null, stdout=null, stderr=null, start_new_session=True
            )

    def _run_command(self) -> None:
        """Into the log and not a pipe, which a daemon would keep open."""
        with ExitStack() as stack:
            log = None
            with suppress(OSError):
                log = stack.enter_context(LOG.open("a"))
            line = ["sh", "-c", str(self.command)]
            shell = subprocess.Popen(line, stdout=log, stderr=log, process_group=0)
        try:
            shell.wait(self.timeout)
        except subprocess.TimeoutExpired:
            _report("the command of --run took too long")
        finally:
            if shell.poll() is None:
                os.killpg(shell.pid, signal.SIGKILL)
        if status := shell.wait():
            _report(f"the command of --run ended with status {status}")

    def _restore(self) -> None:
        _survive(lambda: self.snapshot.restore_links(_complain))
        if self.command:
            _survive(self._run_command)
        _survive(lambda: self.snapshot.restore_rest(_complain))

    def _load(self, module: Path) -> None:
        """Fails unless the module takes every port that its predecessor had."""
        _report(f"loading {module}")
        if driver.MODULE.is_dir():
            system.wait_for(lambda: not driver.is_held(), UNLOAD_SECONDS)
            system.run("rmmod", "ixgbe")
        system.run("insmod", str(module), *self.parameters)
        for saved in self.snapshot.ports:
            if not saved.home.is_dir():
                raise system.Error(f"no port at {saved.home.parent.name}")

    def _try(self) -> None:
        """The time runs from before the ports go down."""
        signal.signal(signal.SIGALRM, _time_is_up)
        try:
            signal.alarm(self.timeout)
            try:
                self._load(self.module)
                WAITING.touch()
                _report("waiting for 'ixgbe-bulk switch confirm'")
                self._restore()
                while WAITING.exists():
                    time.sleep(0.05)
                _time_is_up()
            finally:
                signal.alarm(0)
                WAITING.unlink(missing_ok=True)
        except Overdue:
            raise system.Error(f"nobody has confirmed in {self.timeout} s") from None

    def carry_out(self) -> None:
        """Ends with the new module, or with the best that could be had."""
        if _survive(self._try):
            _report(f"confirmed: keeping {self.module}")
            return
        end = f"went back to {self.way_back}"
        if not _survive(lambda: self._load(self.way_back)):
            _survive(lambda: system.run("modprobe", "ixgbe"))
            end = f"could not go back to {self.way_back}; left it to modprobe"
        self._restore()
        _report(end)


def run() -> None:
    """Carry out the trial that detach() has left in STATE."""
    # Caught, not ignored: what --run starts must not inherit that.
    system.catch_signals(lambda *_: None)
    trial: Trial = pickle.loads(PLAN.read_bytes())
    PLAN.unlink()
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, STATE)
        # A crash during the trial must end in a reboot, not in a silent host.
        for path in (PANIC, PANIC_ON_OOPS):
            stack.callback(path.write_text, path.read_text())
        if system.read(PANIC) == "0":
            PANIC.write_text(str(REBOOT_SECONDS))
        PANIC_ON_OOPS.write_text("1")
        os.sync()
        trial.carry_out()
