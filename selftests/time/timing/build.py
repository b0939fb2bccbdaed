# SPDX-License-Identifier: GPL-2.0
"""Build the runners and the glue, in the tools root."""

from pathlib import Path

from rig import apt, cache, host, tools
from rig.kernels import Kernel

OUT = cache.BUILD / "time"
RUN_MODULE = OUT / "run-module"
RUN_DPDK = OUT / "run-dpdk"
GLUE = OUT / "kernel/glue.o"


def dpdk_version() -> str:
    """That of the libraries in the tools root."""
    return tools.output(["pkg-config", "--modversion", "libdpdk"]).strip()


def _fetch_dpdk_headers(folder: Path) -> None:
    """Debian's binary packages lack those that a driver is built with."""
    cache.say("fetching DPDK's source")
    download = apt.download_source("dpdk", folder / "download").parent
    archive = next(download.glob("*.orig.tar.xz"))
    tar = ["tar", "--strip-components=1", "--no-same-owner", "--wildcards"]
    parts = ("drivers/net/ixgbe", "drivers/bus/pci", "lib/eal", "lib/ethdev")
    tools.run([*tar, "-xf", archive, *(f"*/{part}/*.h" for part in parts)], folder)
    cache.remove(download)


def harness(kernel: Kernel) -> None:
    """Bring RUN_MODULE, RUN_DPDK and GLUE up to date."""
    dpdk = cache.produce(
        cache.ROOT / f"time/dpdk-{dpdk_version()}", _fetch_dpdk_headers
    )
    OUT.mkdir(parents=True, exist_ok=True)
    variables = [f"OUT={OUT}", f"KDIR={kernel.headers}", f"DPDK={dpdk}"]
    with cache.lock(f"the timing harness {cache.digest([str(cache.REPO)])}"):
        tools.run(
            ["make", "-k", f"-j{host.JOBS}", "-C", "selftests/time", *variables],
            log=cache.BUILD / "logs/time.log",
        )
