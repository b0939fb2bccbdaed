# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk top and metrics, and ports with names that are not mere words."""

import json
import os
import pty
import re
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

from ixgbe_bulk import system
from ixgbe_bulk.port import Port
from prometheus_client.parser import text_string_to_metric_families

from .guest import HERE, NETIF, PEER, both_up, redirect_to, says, sh, traffic

# Each with the text that stands for it.
NAMES = {
    'a"\\$(>x)`|{\'#': 'a"\\$(>x)`|{\'#',
    os.fsdecode(b"\x1b[2J\xff\xc3\xa9"): "\\x1b[2J\\xff\u00e9",
    "*": "*",
    "-k": "-k",
}


def _samples(text: str) -> dict[tuple[str, ...], float]:
    """By the name, and the labels' values in the order of their names."""
    return {
        (each.name, *(value for _, value in sorted(each.labels.items()))): each.value
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }


def _number(cell: str) -> float:
    return float(cell.replace("k", "e3").replace("M", "e6"))


def test_top_in_a_pipe(undo: ExitStack) -> None:
    both_up(undo)
    redirect_to(undo, PEER)
    with traffic("flows=64 errors=1 error_every=4"):
        text = sh("ixgbe-bulk top --count 1 --interval 2")
    assert "\033" not in text and max(map(len, text.splitlines())) < 80, text
    near, far = text.split(f"{PEER}: up")
    heads, total, *queues = map(str.split, near[near.index("  queue") :].splitlines())
    assert [row[0] for row in queues] == ["0", "1"], text
    for name, rate in {"bulk": 1500, "lost": 500, "core": 0}.items():
        column = heads.index(name)
        shown = sum(_number(row[column]) for row in queues)
        assert rate / 2 <= shown <= rate * 2, text
        # The card's own counts of lost frames have no queue.
        assert shown * 0.98 <= _number(total[column]) <= shown * 2.1, text
    says(near, "rx_bad_frame")
    says(far, "tiers: ")


def test_top_on_a_terminal(undo: ExitStack) -> None:
    both_up(undo)
    ours, theirs = pty.openpty()
    undo.callback(os.close, ours)
    undo.callback(os.close, theirs)
    small = {**os.environ, "COLUMNS": "40", "LINES": "6"}
    with subprocess.Popen(["ixgbe-bulk", "top"], stdout=theirs, env=small) as top:
        text = b""
        while not text.endswith(b"\033[J"):
            text += os.read(ours, 1)
        # It outlives the driver.
        sh("use-driver stock; sleep 2")
        top.send_signal(signal.SIGINT)
    assert top.returncode == 0
    lines = re.sub(r"\033\[[HJK]", "", text.decode()).splitlines()
    assert len(lines) == 5 and max(map(len, lines)) < 40, lines
    says(lines[-1], "3 more lines")


def test_metrics(undo: ExitStack) -> None:
    both_up(undo)
    redirect_to(undo, PEER)
    sh("nicctl 0 start count=400 flows=64 errors=1 error_every=4; nicctl 0 wait")
    assert system.wait_for(lambda: Port(PEER).counters()["tx_xdp_packets"] == 300, 30)
    sh("ixgbe-bulk metrics --output /tmp/m.prom; promtool check metrics </tmp/m.prom")
    text = Path("/tmp/m.prom").read_text()
    found = _samples(text)
    assert found["ixgbe_bulk_redirects_total", NETIF, "bulk"] == 300, text
    assert found["ixgbe_bulk_frames_total", "xdp_tx", PEER] == 300, text
    lost = "ixgbe_bulk_queue_lost_frames_total", "rx_bad_frame", NETIF
    assert sum(found[*lost, queue] for queue in "01") == 100, text
    assert "rx_no_dma_resources" not in text and 'queue="2"' not in text, text

    alerts = HERE / "alerts.yml"
    sh(f"promtool check rules {alerts}")
    for name, label, value in re.findall(
        r'(ixgbe_bulk_\w+)(?:{(\w+)!?="(\w+)")?', alerts.read_text()
    ):
        wanted = f'{label}="{value}"' if label else ""
        assert re.search(rf"^{name}{{.*{wanted}", text, re.MULTILINE), name

    sh("use-driver stock")
    says(sh("ixgbe-bulk metrics $PEER"), 'path="stock"', "rx_no_dma_resources")


def test_any_name_stays_text(undo: ExitStack) -> None:
    both_up(undo)
    sh("ip link set $NETIF down; ethtool --set-priv-flags $NETIF dma-sg off")
    now, everything = NETIF, ""
    for name, shown in NAMES.items():
        system.run("ip", "link", "set", "dev", now, "name", name)
        now = name
        status = json.loads(system.run("ixgbe-bulk", "status", "--json", "--", name))
        (port,) = status["ports"]
        assert port["name"] == shown and not port["flags"]["dma-sg"], port
        cure = port["warnings"]["flags"].partition(": ")[2]
        sh(f'ethtool() {{ [ -e "/sys/class/net/$2/device" ]; }}; {cure}')
        text = sh("ixgbe-bulk metrics")
        assert ("ixgbe_bulk_link_up", shown) in _samples(text), text
        everything += text
        if len(name) > 2:
            everything += sh("ixgbe-bulk top --count 1; ixgbe-bulk report")
            says(everything, f"\n{shown}: down", f"\n{shown}: 0000:")
    assert "\033" not in everything
    says(everything, "## a\\\"\\\\\\$\\(\\>x\\)\\`")
    says(sh("ixgbe-bulk check -- -k", 2), "rename it")
