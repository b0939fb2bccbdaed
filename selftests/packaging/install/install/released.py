# SPDX-License-Identifier: GPL-2.0
"""The package of the last release, which hosts upgrade from."""

import tempfile
from pathlib import Path

from rig import cache, host, kernels

from .roots import HOME

COMMIT = "90fe220"
VERSION = "0.2.0"
DEB = f"ixgbe-bulk-dkms_{VERSION}_all.deb"


def _build(deb: Path) -> None:
    cache.say(f"building the package of release {VERSION}")
    # That release's rig shares the cache, and would unpack less of each kernel.
    for series in kernels.SUITES:
        kernels.get(series)
    with tempfile.TemporaryDirectory(dir=HOME) as name:
        tree = Path(name)
        host.run(["git", "clone", "--no-checkout", cache.REPO, tree])
        host.run(["git", "checkout", COMMIT], cwd=tree)
        host.run(["make", "deb"], cwd=tree, log=cache.ROOT / "logs" / "released.log")
        (tree / "build" / DEB).rename(deb)


def package() -> Path:
    """Built from the history on first use."""
    return cache.produce(HOME / DEB, _build)
