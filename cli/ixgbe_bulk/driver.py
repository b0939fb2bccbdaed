# SPDX-License-Identifier: GPL-2.0
"""Which ixgbe is running, and why, if it is not ours."""

import os
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from . import system

MODULE = Path("/sys/module/ixgbe")
DKMS = Path("/var/lib/dkms/ixgbe-bulk")
SOURCE_NOTE = MODULE / "notes/.note.ixgbe-bulk"
VERSION_PREFIX = "bulk-"
TRY = "reboot, or run 'ixgbe-bulk switch bulk'"


@dataclass(frozen=True)
class Driver:
    """Its fields are the keys of "status --json"."""

    running: str  # "bulk", "stock" or "none"
    version: str | None  # of ours, if that is running
    installed: str | None  # of ours, if modprobe would load it
    kernel: str
    why: str | None  # it is not ours, or not the one installed
    source: str | None  # of the stock code in ours, if that is running
    source_is_older: bool  # than the kernel


def _ours(version: str) -> str | None:
    return version if version.startswith(VERSION_PREFIX) else None


def modinfo(field: str, module: str = "ixgbe") -> str:
    """A field of a file, or of the module that modprobe would load."""
    return system.attempt("modinfo", "-F", field, module).stdout.strip()


def _source() -> tuple[str | None, bool]:
    """From an ELF note: two sizes, the type, a padded name and the text."""
    if not SOURCE_NOTE.exists():
        return None, False
    note = SOURCE_NOTE.read_bytes()
    name_size, _, is_older = struct.unpack_from("III", note)
    return note[12 + name_size :].strip(b"\0").decode(), bool(is_older)


def _why_not_installed(release: str) -> str:
    if modinfo("filename") == "(builtin)":
        return "this kernel has ixgbe built in, and no module can replace that"
    versions = sorted(source.parent for source in DKMS.glob("*/source"))
    if not versions:
        return f"ixgbe-bulk is not installed for Linux {release}"
    home = versions[-1]
    conf = system.read(home / "source/dkms.conf")
    supported = re.search(r'^BUILD_EXCLUSIVE_KERNEL="(.*)"', conf, re.MULTILINE)
    if supported and not re.search(supported[1], release):
        return f"the package does not support Linux {release}"
    build = f"run 'dkms install ixgbe-bulk/{home.name}'"
    if not Path("/lib/modules", release, "build/include").is_dir():
        return f"the kernel's headers are missing: install linux-headers-{release}"
    if release in (log := system.read(home / "build/make.log")):
        error = re.search(r"^error: (.*)\n +(.*?)\.?$", log, re.MULTILINE)
        cause = f" ({error[1]}. {error[2]})" if error else ""
        return f"the build failed{cause}: see {home}/build/make.log, then {build}"
    return f"DKMS has not built it for Linux {release}: {build}"


def _why_not_loaded() -> str:
    if "ixgbe-bulk=off" in system.read("/proc/cmdline").split():
        return "the kernel command line says ixgbe-bulk=off"
    lockdown = system.read("/sys/kernel/security/lockdown")
    signed_only = system.read("/sys/module/module/parameters/sig_enforce") == "Y" or (
        lockdown and "[none]" not in lockdown
    )
    enrol = "enrol its signing key with mokutil"
    if any("ixgbe-bulk: not accepted" in message for message in system.kernel_log()):
        cure = f"under Secure Boot, {enrol}" if signed_only else "dmesg has the reason"
        return f"the kernel refused the module: {cure}"
    return (
        f"it was installed after stock was loaded, or the initramfs is stale: {TRY}"
        + (f"; under Secure Boot, first {enrol}" if signed_only else "")
    )


def find() -> Driver:
    """Look at the running system."""
    release = os.uname().release
    version = _ours(system.read(MODULE / "version"))
    installed = _ours(modinfo("version"))
    why = None
    if version:
        running = "bulk"
        if installed and installed != version:
            why = f"{installed} is installed, but not yet loaded: {TRY}"
    elif not Path("/sys/bus/pci/drivers/ixgbe").exists():
        running = "none"
        why = "no ixgbe is loaded: there is no such card, or run 'modprobe ixgbe'"
    else:
        running = "stock"
        why = _why_not_loaded() if installed else _why_not_installed(release)
    return Driver(running, version, installed, release, why, *_source())


def is_held() -> bool:
    """Whether rmmod would fail. A tracing program holds what it is attached to."""
    return system.read(MODULE / "refcnt") not in ("", "0")
