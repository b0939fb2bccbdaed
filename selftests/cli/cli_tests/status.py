# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk status."""

import json
import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ixgbe_bulk import driver, system

from .guest import NETIF, PEER, attach, change, cover, fresh, says, sh, wait_for_link

MODES = {"none": "direct", "pt": "direct", "swiotlb": "bounce"}


def _port() -> dict[str, Any]:
    (port,) = json.loads(sh("ixgbe-bulk status --json $NETIF"))["ports"]
    return dict(port)


def test_of_a_healthy_port(undo: ExitStack) -> None:
    fresh(undo)
    status = json.loads(sh("ixgbe-bulk status --json"))
    assert status["driver"]["running"] == "bulk", status
    assert [port["name"] for port in status["ports"]] == [NETIF, PEER]
    port = status["ports"][0]
    mode = MODES.get(os.environ["DMA_MODE"], "iommu")
    assert (port["dma_mode"], port["path"], port["link"]) == (mode, "bulk", "down")
    assert set(port["warnings"]) <= {"bounce"} and not port["losses"], port


def test_of_a_port_by_any_of_its_names(undo: ExitStack) -> None:
    fresh(undo)
    other = "an-altname-of-more-than-15"
    sh(f"ip link property add dev $NETIF altname {other}; dmesg --clear")
    status = json.loads(sh(f"ixgbe-bulk status --json {other} $NETIF_PCI"))
    assert [port["name"] for port in status["ports"]] == [NETIF], status
    assert status["ports"][0]["dma_mode"] == MODES.get(os.environ["DMA_MODE"], "iommu")


def test_of_the_module_for_tracers(undo: ExitStack) -> None:
    fresh(undo)
    sh("bpftool btf dump file /sys/kernel/btf/ixgbe | grep \"FUNC 'ixb_probe'\"")


def _sublevel(text: str) -> int:
    return int(re.findall(r"\d+\.\d+\.(\d+)", text)[0])


def test_of_the_stock_source(undo: ExitStack) -> None:
    """The running module, its file and the log agree."""
    fresh(undo)
    source = sh("modinfo -F stock_source $IXGBE_KO").strip()
    says(source, "Linux " + ".".join(os.uname().release.split(".")[:2]))
    text = sh("ixgbe-bulk status")
    says(text, f"Stock source: {source}\n")
    log = sh("dmesg")
    says(log, f"bulk: stock source: {source}\n")
    older = _sublevel(source) < _sublevel(os.uname().version)
    assert ("older than the kernel" in text) == older, text
    assert ("older than the kernel" in log) == older, log

    note = driver.SOURCE_NOTE.read_bytes()
    Path("/tmp/note").write_bytes(note[:8] + b"\1" + note[9:])
    path = driver.SOURCE_NOTE
    change(undo, f"mount --bind /tmp/note {path}", f"umount {path}")
    says(sh("ixgbe-bulk status"), "older than the kernel")


def test_names_losses_and_costly_settings(undo: ExitStack) -> None:
    fresh(undo)
    sh("ip link set $NETIF up")
    wait_for_link(NETIF)
    attach(undo)
    undo.callback(sh, "nicctl 0 restore")
    sh("nicctl 0 start count=30 errors=1 error_every=3; nicctl 0 wait")
    sh("ethtool -K $NETIF loopback on; ethtool --set-priv-flags $NETIF dma-sg off")
    sh("for n in $(ls /sys/class/net/$NETIF/device/msi_irqs); do\n"
       "echo 1 >/proc/irq/$n/smp_affinity_list; done; sleep 3")  # fmt: skip
    device = f"/sys/class/net/{NETIF}/device"
    with ExitStack() as covers:
        cover(covers, f"{device}/local_cpulist", "0")
        cover(covers, f"{device}/current_link_width", "1")
        port = _port()
    assert port["counts"]["verdicts"]["pass"] >= 20, port
    assert port["losses"]["rx_bad_frame"] == 10, port
    wanted = {"loopback", "rxvlan", "flags", "remote-irq", "one-cpu", "pcie"}
    assert set(port["warnings"]) - {"bounce"} == wanted, port

    # A cure is a command that works.
    for name in ("loopback", "rxvlan", "flags"):
        sh(port["warnings"][name].partition(": ")[2])
    sh(_port()["warnings"]["vlan-filter"].partition(": ")[2])
    text = sh("ixgbe-bulk status $NETIF")
    says(text, "10 rx_bad_frame (marked bad", "native")
    assert "ethtool" not in text and "NUMA" not in text, text


def test_says_why_a_port_takes_the_stock_path(undo: ExitStack) -> None:
    fresh(undo)
    sh("ethtool --set-priv-flags $NETIF page-pool off; ethtool -K $PEER lro on")
    says(sh("ixgbe-bulk status"), "because page-pool is off", "because lro is on")


def test_says_why_stock_is_running(undo: ExitStack) -> None:
    def why() -> str:
        return driver.find().why or ""

    release = os.uname().release
    change(undo, "use-driver none", "use-driver bulk")
    says(why(), "no ixgbe is loaded")
    sh("use-driver stock")
    says(sh("ixgbe-bulk status"), "Driver: stock", f"not installed for Linux {release}")
    says(sh("ixgbe-bulk check $NETIF", 2), "does not have ixgbe-bulk's data path")

    home, modules = "/var/lib/dkms/ixgbe-bulk/1.0", f"/lib/modules/{release}"
    change(
        undo,
        f"mkdir -p {home}/build {home}/source",
        f"rm -rf /var/lib/dkms {modules}/build",
    )
    conf = Path(home, "source/dkms.conf")
    conf.write_text('BUILD_EXCLUSIVE_KERNEL="^5[.]4"\n')
    says(why(), f"does not support Linux {release}")
    conf.write_text('BUILD_EXCLUSIVE_KERNEL="^[67][.]"\n')
    says(why(), f"install linux-headers-{release}")
    sh(f"rm -f {modules}/build; mkdir -p {modules}/build/include")
    says(why(), "dkms install ixgbe-bulk/1.0")
    log = f"DKMS make.log for kernel {release}\nerror: no source\n   Install it.\n"
    Path(home, "build/make.log").write_text(log)
    says(why(), "the build failed (no source. Install it)")

    installed = system.run("modinfo", "-n", "ixgbe").strip()
    change(undo, f"mount --bind $IXGBE_KO {installed}", f"umount {installed}")
    says(why(), "installed after stock was loaded")
    refused = "ixgbe-bulk: not accepted, loading the stock ixgbe"
    change(undo, f"echo '{refused}' >/dev/kmsg", "dmesg --clear")
    says(why(), "refused the module: dmesg")
    cover(undo, "/sys/module/module/parameters/sig_enforce", "Y")
    says(why(), "mokutil")
    cover(undo, "/proc/cmdline", "quiet ixgbe-bulk=off")
    says(why(), "ixgbe-bulk=off")


def test_needs_no_root(_: ExitStack) -> None:
    nobody = "setpriv --reuid=65534 ixgbe-bulk"
    says(sh(f"{nobody} status"), "Driver: bulk-", PEER)
    says(sh(f"{nobody} check $NETIF", 2), "only root can")
