# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk check passes a sound port, and names what is broken in the model."""

import os
import re
import signal
from contextlib import ExitStack

from ixgbe_bulk import check, loop, system

from .guest import NETIF, change, fresh, interrupt, says, sh, unchanged, unusual


def _knob(undo: ExitStack, setting: str) -> None:
    change(undo, f"nicctl 0 set {setting}", "nicctl 0 restore")


def _failed(text: str) -> list[str]:
    return re.findall(r"^not ok \d+ (\w+)", text, re.MULTILINE)


def test_passes_without_a_cable(undo: ExitStack) -> None:
    fresh(undo)
    _knob(undo, "link_lost=1 tx_lag_us=100")
    sh("ethtool -G $NETIF rx 512 tx 64")
    # Until a port has been up, it shows no qdisc and no interrupts.
    sh("ip link set $NETIF up; ip link set $NETIF down; nicctl 1 clear")
    with unchanged():
        text = sh("ixgbe-bulk check $NETIF")
    results = re.findall(r"^ok \d+ (\w+)( # SKIP)?", text, re.MULTILINE)
    says(text, f"KTAP version 1\n1..{len(results)}\n")
    assert text.splitlines()[-1].startswith("# PASS"), text

    skipped = {name for name, skip in results if skip}
    direct = os.environ["DMA_MODE"] in ("none", "pt")
    lacking = {"huge_mappings"} if direct else {"tier_direct", "jumbo_tier_direct"}
    assert skipped == lacking, text
    assert sh("nicctl 1 counters rx_wire") == "0\n", "frames reached the wire"


def test_names_a_damaged_frame(undo: ExitStack) -> None:
    unusual(undo)
    _knob(undo, "tx_damage_len=5000")
    with unchanged():
        text = sh("ixgbe-bulk check $NETIF stock_path 'jumbo_xdp_*'", 1)
    assert _failed(text) == ["jumbo_xdp_tx"], text
    says(text.splitlines()[-1], "FAIL", "5000 bytes came back damaged: byte 4999 is")
    says(text, "page-pool off")


def test_names_a_stalled_transmitter(undo: ExitStack) -> None:
    fresh(undo)
    _knob(undo, "tx_stall_in=1000")
    text = sh("ixgbe-bulk check $NETIF", 1)
    says(text.splitlines()[-1], "FAIL: stock_path", "frames did not come back")
    says(text, "its transmitter stands still", "suspect the card", "cases have failed")


def test_names_an_iommu_fault_in_the_log(_: ExitStack) -> None:
    sh("echo 'AMD-Vi: Event logged [IO_PAGE_FAULT before]' >/dev/kmsg")
    before = system.kernel_log()
    check.log_is_quiet(before)
    sh("echo 'AMD-Vi: Event logged [IO_PAGE_FAULT during]' >/dev/kmsg")
    try:
        check.log_is_quiet(before)
    except loop.Fault as fault:
        says(str(fault), "during")
    else:
        raise AssertionError("the fault went unnoticed")


def test_restores_when_interrupted(undo: ExitStack) -> None:
    unusual(undo)
    with unchanged():
        interrupt(["check", NETIF], "ok 1 ", signal.SIGINT)


def test_restores_when_its_reader_goes(undo: ExitStack) -> None:
    unusual(undo)
    with unchanged():
        sh("set -o pipefail; ixgbe-bulk check $NETIF | head -n 5", 141)
