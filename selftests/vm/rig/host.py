# SPDX-License-Identifier: GPL-2.0
"""Run programs on the host, and install the few that the rig needs there."""

import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from . import cache
from .errors import RigError

Command = Sequence[str | Path]

JOBS = len(os.sched_getaffinity(0))
TAIL_LINES = 40
HEARTBEAT_SECONDS = 30


def _start(
    command: Command, cwd: Path | None, stdout: int, stderr: int
) -> "subprocess.Popen[str]":
    try:
        return subprocess.Popen(
            command,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise RigError(f"cannot run {command[0]}: {error.strerror}") from None


def _failure(command: Command, status: int, text: str) -> RigError:
    words = [str(word) for word in command]
    if "bwrap" in words:
        words = words[words.index("--") + 1 :]
    tail = "\n".join(text.splitlines()[-TAIL_LINES:])
    return RigError(f"`{shlex.join(words)[:200]}` failed with status {status}:\n{tail}")


def output(command: Command, cwd: Path | None = None) -> str:
    """Run a short command and return its standard output."""
    with _start(command, cwd, subprocess.PIPE, subprocess.PIPE) as process:
        stdout, stderr = process.communicate()
    if process.returncode:
        raise _failure(command, process.returncode, stdout + stderr)
    return stdout


def _wait(process: "subprocess.Popen[str]", log: Path) -> None:
    started = time.monotonic()
    while process.returncode is None:
        try:
            process.wait(HEARTBEAT_SECONDS)
        except subprocess.TimeoutExpired:
            last = log.read_text(errors="replace").strip().rpartition("\n")[2]
            cache.say(f"  {time.monotonic() - started:.0f} s: {last[:64]}")


def run(command: Command, cwd: Path | None = None, log: Path | None = None) -> None:
    """Run a command quietly; an error shows the end of its output.

    Give a long command a log: it then shows signs of life.
    """
    if log is None:
        output(command, cwd)
        return
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w") as file:
        process = _start(command, cwd, file.fileno(), subprocess.STDOUT)
    try:
        _wait(process, log)
    finally:
        process.terminate()
        process.wait()
    if process.returncode:
        text = log.read_text(errors="replace")
        raise _failure(command, process.returncode, f"{text}(all of it: {log})")


def as_root(command: Command) -> Command:
    """The command, behind sudo unless we are root."""
    if os.geteuid() == 0:
        return command
    if not shutil.which("sudo"):
        raise RigError(
            "setting up the rig needs root once, and sudo is not installed: "
            "install sudo, or run this as root"
        )
    return ["sudo", *command]


def update_package_lists() -> None:
    """Refresh the host's apt lists, as far as its sources answer."""
    if not shutil.which("apt-get"):
        raise RigError("the rig needs a Debian host: apt-get was not found")
    # An unreachable third-party source is no reason to stop.
    subprocess.run(
        as_root(["apt-get", "-qq", "update"]), capture_output=True, check=False
    )


def require(program: str, package: str) -> None:
    """Install a package on the host unless its program is there."""
    if shutil.which(program):
        return
    with cache.lock("the host's packages"):
        cache.say(f"installing {package} on this machine")
        update_package_lists()
        install = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-y"]
        install += ["-o", "DPkg::Lock::Timeout=300", "--no-install-recommends"]
        run(as_root([*install, "install", package]))
