# SPDX-License-Identifier: GPL-2.0
"""The tools root: a Debian trixie tree in which everything is built and run.

It makes the compilers, QEMU and the guest's programs the same on every host.
Installing packages into it needs root; using it does not.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from . import apt, cache, host

SUITE = "trixie"
ROOT = cache.ROOT / "tools"
# The packages asked for so far, written once they are all installed.
STAMP = ROOT / "installed.txt"
LOG = cache.ROOT / "logs" / "tools.log"

DPKG_OPTIONS = (
    "force-unsafe-io",
    "path-exclude=/usr/share/man/*",
    "path-exclude=/usr/share/locale/*",
)
APT_OPTIONS = (
    'APT::Install-Recommends "false";',
    'APT::Sandbox::User "root";',
    'Acquire::Languages "none";',
    'Acquire::Retries "3";',
)
# dpkg's journal lets the first two lines finish an interrupted installation.
INSTALL = """
    dpkg --configure -a || true
    apt-get --error-on=any update && apt-get -y --fix-broken install
    apt-get -y install "$@"
    apt-get clean
"""


def _wanted() -> set[str]:
    lines = (cache.VM / "packages.txt").read_text().splitlines()
    return {name for line in lines for name in line.partition("#")[0].split()}


def installed() -> set[str]:
    """The packages that the root was asked for and has."""
    return set(STAMP.read_text().split()) if STAMP.exists() else set()


def _bootstrap(root: Path) -> None:
    host.require("mmdebstrap", "mmdebstrap")
    cache.say(f"creating a Debian {SUITE} root in {ROOT}")
    # By way of an archive, so that no mount is ever made below the cache.
    archive = ROOT.with_suffix(".tar")
    command = ["mmdebstrap", "--mode=root", "--variant=apt", "--format=tar"]
    command += ["--include=ca-certificates"]
    command += [f"--dpkgopt={option}" for option in DPKG_OPTIONS]
    command += [f"--aptopt={o}" for o in (*APT_OPTIONS, *apt.network_settings())]
    command += [SUITE, str(archive), f"deb {apt.mirror()} {SUITE} main"]
    host.run(host.as_root(command), log=LOG)
    root.mkdir()
    host.run(["tar", "-C", root, "--exclude=./dev/*", "-xf", archive])
    archive.unlink()
    no_daemons = root / "usr/sbin/policy-rc.d"
    no_daemons.write_text("#!/bin/sh\nexit 101\n")
    no_daemons.chmod(0o755)


def sandbox() -> list[str | Path]:
    """bubblewrap's options for any use of the root, after those for /."""
    options: list[str | Path] = ["--dev", "/dev", "--proc", "/proc"]
    options += ["--unshare-pid", "--die-with-parent", "--clearenv"]
    for file in ("/etc/resolv.conf", "/etc/hosts"):
        if (ROOT / file[1:]).exists():
            options += ["--ro-bind-try", file, file]
    environment = {
        name: value
        for name, value in os.environ.items()
        if name == "TERM" or name.lower().endswith("_proxy")
    }
    environment |= {"PATH": "/usr/sbin:/usr/bin", "LC_ALL": "C.UTF-8"}
    environment |= {"HOME": "/tmp", "IXGBE_BULK_CACHE": str(cache.ROOT)}
    for name, value in environment.items():
        options += ["--setenv", name, value]
    return options


def _install(packages: set[str]) -> None:
    cache.say(f"installing {len(packages)} packages into the tools root")
    (ROOT / "etc/hosts").touch()
    enter: list[str | Path] = ["bwrap", "--bind", ROOT, "/", *sandbox()]
    enter += ["--chdir", "/"]
    enter += ["--setenv", "DEBIAN_FRONTEND", "noninteractive", "--"]
    script = ["sh", "-ec", INSTALL, "sh", *sorted(packages)]
    try:
        host.run(host.as_root([*enter, *script]), log=LOG)
    finally:
        if os.geteuid():
            owner = f"{os.geteuid()}:{os.getegid()}"
            host.run(host.as_root(["chown", "-hR", owner, ROOT]))
    partial = STAMP.with_suffix(".partial")
    partial.write_text("\n".join(sorted(installed() | packages)) + "\n")
    partial.rename(STAMP)


def ensure() -> Path:
    """Create the root, or add what packages.txt has gained."""
    host.require("bwrap", "bubblewrap")
    if _wanted() - installed():
        cache.produce(ROOT, _bootstrap)
        with cache.lock("the tools root"):
            if missing := _wanted() - installed():
                _install(missing)
    return ROOT


def wrap(
    command: host.Command,
    cwd: Path | None = None,
    options: Sequence[str | Path] = (),
) -> list[str | Path]:
    """The host command that runs command in the root, which is read-only.

    The checkout, the cache and /tmp are writable under their own names.
    options go to bubblewrap.
    """
    ensure()
    line: list[str | Path] = ["bwrap"]
    for name in ("usr", "etc", "var"):
        line += ["--ro-bind", ROOT / name, f"/{name}"]
    for name in ("bin", "sbin", "lib", "lib64"):
        line += ["--symlink", f"usr/{name}", f"/{name}"]
    shared = (Path("/tmp"), cache.REPO, cache.ROOT)
    # A mount point cannot be made in the read-only part: cover its parent.
    for parent in {Path(*path.parts[:3]) for path in shared}:
        if parent.parts[1] in ("usr", "var"):
            line += ["--tmpfs", parent]
    line += sandbox()
    for path in shared:
        line += ["--bind", path, path]
    return [*line, "--chdir", cwd or cache.REPO, *options, "--", *command]


def run(
    command: host.Command, cwd: Path | None = None, log: Path | None = None
) -> None:
    """host.run(), in the root."""
    host.run(wrap(command, cwd), log=log)


def output(command: host.Command, cwd: Path | None = None) -> str:
    """host.output(), in the root."""
    return host.output(wrap(command, cwd))
