# SPDX-License-Identifier: GPL-2.0
"""Other programs, files of /sys and /proc, the kernel log, and signals."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any, TextIO

ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
PACKAGES = {
    "bridge": "iproute2",
    "dmesg": "util-linux",
    "ethtool": "ethtool",
    "findmnt": "util-linux",
    "ip": "iproute2",
    "lsblk": "util-linux",
    "lspci": "pciutils",
    "modinfo": "kmod",
    "modprobe": "kmod",
    "nsenter": "util-linux",
    "ss": "iproute2",
    "tc": "iproute2",
}


class Error(Exception):
    """The command cannot go on. The text names the cause."""


class Interrupted(BaseException):
    """A signal asks the command to end."""


def plain(text: str) -> str:
    """Escape what is not text. A port's name may hold almost any byte."""
    text = os.fsencode(text).decode(errors="backslashreplace")
    return "".join(
        c if c.isprintable() or c in "\t\n" else ascii(c)[1:-1] for c in text
    )


def say(text: str, file: TextIO | None = None) -> None:
    """Print lines, and nothing that a terminal would act on."""
    print(plain(text), file=file, flush=True)


def attempt(*command: str, given: str = "") -> subprocess.CompletedProcess[str]:
    """Run a program that may fail, with the given text as its input."""
    if not shutil.which(command[0]):
        package = PACKAGES.get(command[0], command[0])
        raise Error(f"{command[0]} is not installed (Debian package: {package})")
    return subprocess.run(
        command,
        input=given,
        capture_output=True,
        errors="surrogateescape",
        check=False,
    )


def one_line(text: str) -> str:
    """Join its lines."""
    return " ".join(text.split())


def run(*command: str) -> str:
    """Run a program that must succeed, and return what it prints."""
    done = attempt(*command)
    if done.returncode:
        raise Error(f"'{shlex.join(command)}' failed: {one_line(done.stderr)}")
    return done.stdout


def listing(tool: str, *arguments: str) -> list[dict[str, Any]]:
    """What ip or tc lists. They leave control characters as they are."""
    return list(json.loads(run(tool, "-json", *arguments) or "[]", strict=False))


def read(path: Path | str) -> str:
    """A file's text. Attributes that do not apply are absent or refuse: ""."""
    try:
        return Path(path).read_text(errors="surrogateescape").strip()
    except OSError:
        return ""


def cpu_set(text: str) -> set[int]:
    """The CPUs of a list such as "0-3,8"."""
    ranges = re.findall(r"(\d+)(?:-(\d+))?", text)
    return {cpu for a, b in ranges for cpu in range(int(a), int(b or a) + 1)}


def kernel_log() -> list[str]:
    """Its messages, each with all its lines; none for a user who may not read."""
    return re.findall(r"^\[.*(?:\n[ \t].*)*", attempt("dmesg").stdout, re.MULTILINE)


def need_root(what: str) -> None:
    """Refuse any other user."""
    if os.geteuid():
        raise Error(f"only root can {what}")


def catch_signals(handler: Callable[[int, FrameType | None], None]) -> None:
    """Those that would end the command. Under nohup, a hangup stays ignored."""
    for number in ENDING_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


def ignore_signals() -> None:
    """From now on neither this process nor its children can be interrupted."""
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def wait_for(condition: Callable[[], object], seconds: float) -> bool:
    """Whether the condition came to hold in time."""
    deadline = time.monotonic() + seconds
    while True:
        late = time.monotonic() > deadline
        if condition():
            return True
        if late:
            return False
        time.sleep(0.05)
