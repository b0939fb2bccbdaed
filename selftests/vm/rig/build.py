# SPDX-License-Identifier: GPL-2.0
"""Build our module and the test programs, in the tools root."""

import os
from collections.abc import Sequence
from pathlib import Path

from . import cache, host, tools
from .errors import RigError
from .kernels import Kernel

SELFTESTS = cache.BUILD / "selftests"


def variables(kernel: Kernel) -> list[str]:
    """What points the module's build at a kernel."""
    paths = {"KDIR": kernel.headers, "STOCK": kernel.source, "VMLINUX": kernel.image}
    return [f"{name}={path}" for name, path in paths.items()]


def module_path(kernel: Kernel) -> Path:
    """Where our module for a kernel is, once built."""
    return cache.BUILD / kernel.release / "ixgbe.ko"


def _make(what: str, arguments: list[str], mounts: Sequence[str | Path] = ()) -> None:
    tools.ensure()
    cache.say(f"building {what}")
    log = cache.BUILD / "logs" / f"{what.replace(' ', '-')}.log"
    with cache.lock(f"{what} {cache.digest([str(cache.REPO)])}"):
        command = ["make", f"-j{host.JOBS}", *arguments]
        host.run(tools.wrap(command, options=mounts), log=log)
        for line in log.read_text(errors="replace").splitlines():
            if "warning:" in line:
                cache.say(line)


def module(kernel: Kernel, options: Sequence[str] = ()) -> Path:
    """Bring our ixgbe.ko for a kernel up to date.

    $STOCK, if set, takes the place of that kernel's own source, and
    $DEBUG_INFO counts too. The options are further variables for make.
    """
    arguments = [*variables(kernel), *options]
    arguments.append(f"DEBUG_INFO={os.environ.get('DEBUG_INFO', '')}")
    mounts: list[str | Path] = []
    if given := os.environ.get("STOCK"):
        stock = Path(given).resolve()
        if not stock.exists():
            raise RigError(f"STOCK={given}: no such file or folder")
        mounts += ["--ro-bind", stock, f"/host{stock}"]
        arguments.append(f"STOCK=/host{stock}")
    _make(f"ixgbe.ko for {kernel.release}", arguments, mounts)
    return module_path(kernel)


def selftests() -> Path:
    """Bring the test programs up to date; return their folder."""
    _make("the selftests", ["-k", "-C", "selftests", f"O={SELFTESTS}"])
    return SELFTESTS
