# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk bench. The VM's rates mean nothing, but must be those of the model."""

import json
import re
import signal
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from ixgbe_bulk import cpus, figures
from ixgbe_bulk.port import Port
from ixgbe_bulk.stage import Trial

from .guest import (
    NETIF,
    PEER,
    USERS_OBJECT,
    change,
    fresh,
    interrupt,
    says,
    sh,
    unchanged,
    unusual,
)

RATES = re.compile(r"^\| (\w+) \| 64 \| Mpps \| ([\d.]+) \| ([\d.]+) \|$", re.MULTILINE)
TRIAL = Trial(1, 1000, 1000, 1000, False, {}, {}, [])


def _measures(ports: str) -> None:
    sh("nicctl 0 clear")
    with unchanged():
        text = sh(f"ixgbe-bulk bench --duration 1 {ports}")
    rows = RATES.findall(text)
    assert [row[0] for row in rows] == ["drop", "tx", "redirect"], text
    says(text, "DMA mode", "Flags that were off: dma-sg xdp-rings", "| Limit |")
    assert re.search(r"- Card: .*10.*, 8086:[0-9a-f]{4}, PCIe", text), text

    # Each trial ran for at least its second, and only ours counts verdicts.
    frames = [[float(mpps) * 1e6 - 500 for mpps in row[1:]] for row in rows]
    delivered = int(sh("nicctl 0 counters rx_delivered"))
    assert 0 < sum(map(sum, frames)) <= delivered, text
    counters = Port(NETIF).counters()
    names = ("rx_xdp_drop", "rx_xdp_tx", "rx_redirect_bulk")
    for name, (_, ours) in zip(names, frames, strict=True):
        assert counters[name] >= max(ours, 1), (name, text)
    assert not counters["rx_redirect_core"], counters


def _results(arguments: str) -> list[dict[str, Any]]:
    text = sh(f"ixgbe-bulk bench --json --duration 1 {arguments} 2>/tmp/progress ||"
              " { cat /tmp/progress; false; }")  # fmt: skip
    found = json.loads(text)
    assert found["host"]["cpu"] and found["setup"]["card"], found
    results = list(found["results"])
    assert [each["driver"] for each in results[:2]] == ["stock", "bulk"], found
    return results


def test_in_loopback(undo: ExitStack) -> None:
    unusual(undo)
    sh("nicctl 1 clear")
    _measures("$NETIF")
    assert sh("nicctl 1 counters rx_wire") == "0\n", "frames reached the wire"


def test_on_a_pair(undo: ExitStack) -> None:
    unusual(undo)
    sh("ip link set $PEER up; ip link set $PEER down")
    _measures("$NETIF $PEER")
    # The redirect went to the other port, with the mapping that it had.
    redirected = Port(NETIF).counters()["rx_redirect_bulk"]
    assert Port(PEER).counters()["tx_xdp_retained"] >= redirected / 2


def test_of_a_users_program(undo: ExitStack) -> None:
    fresh(undo)
    theirs = f"--object {USERS_OBJECT} --section half"
    results = _results(f"$NETIF $PEER {theirs} --size IMIX")
    shares = results[1]["verdicts"]
    assert results[1]["case"] == "halve()" and shares.keys() == {"drop", "tx"}, results
    assert 0.4 < shares["tx"] < 0.6, results
    counters = Port(NETIF).counters()
    # The simple IMIX has 362 bytes on average, and the first frames are short.
    assert 300 < counters["rx_bytes"] / counters["rx_packets"] < 362, counters

    router = USERS_OBJECT.with_name("router.bpf.o")
    results = _results(f"$NETIF $PEER --object {router} --cores all --latency")
    assert results[1]["verdicts"]["redirect"] > 0.9, results
    for timed in (each["latency"] for each in results):
        assert 0 < timed["median_us"] <= timed["p99_us"] <= timed["max_us"], results


def test_of_a_slow_port(undo: ExitStack) -> None:
    fresh(undo)
    slow = f"--object {USERS_OBJECT} --section slow"
    for result in _results(f"$NETIF $PEER {slow} --no-loss"):
        assert result["limit"] == "port", result
        assert result["pps"] / 4 < result["no_loss_pps"] <= result["pps"] * 1.1, result


def test_of_a_slow_wire(undo: ExitStack) -> None:
    fresh(undo)
    knobs = "nicctl $NETIF set {0}; nicctl $PEER set {0}"
    change(undo, knobs.format("link_mbps=100"), "nicctl 0 restore; nicctl 1 restore")
    for result in _results("$NETIF $PEER --case tx --size 1518"):
        assert result["limit"] == "wire" and result["pps"] < 8127 * 1.1, result


def test_times_a_known_delay(undo: ExitStack) -> None:
    fresh(undo)
    change(undo, "nicctl 0 set tx_lag_us=50000", "nicctl 0 restore")
    for result in _results("$NETIF $PEER --case tx --latency"):
        assert 50_000 <= result["latency"]["median_us"] < 500_000, result


def test_draws_its_conclusions(_: ExitStack) -> None:
    assert round(figures.wire_rate(10_000, [60])) == 14_880_952
    for trial, wire, limit in (
        (TRIAL, 1010, "wire"),
        (TRIAL, 2000, "generator"),
        (replace(TRIAL, offered=5000), 2000, "generator"),
        (replace(TRIAL, offered=5000, paused=True), 2000, "port"),
        (replace(TRIAL, offered=5000, sent=5000), 2000, "port"),
    ):
        assert figures.limit(trial, wire) == limit, trial

    def up_to_700(rate: float) -> Trial:
        return replace(
            TRIAL, offered=int(rate), sent=int(rate), handled=min(int(rate), 700)
        )

    assert 700 - 1000 / 64 <= (figures.no_loss_rate(up_to_700, 1000) or 0) <= 700
    assert figures.no_loss_rate(lambda _: replace(TRIAL, sent=2000), 1000) is None
    # 64 CPUs that do not exist share no core, so any may send.
    usable = range(1000, 1064)
    layout = cpus.Layout.of(usable, {1002, 1003}, range(4), every=False)
    assert (layout.queues, layout.measured) == ([2], [1002]), layout
    assert 1002 not in layout.senders and len(layout.senders) == 4, layout
    layout = cpus.Layout.of(usable, set(), range(16), every=True)
    assert layout.measured == list(usable[4:16]), layout


def test_restores_when_interrupted(undo: ExitStack) -> None:
    unusual(undo)
    sh("ip link set $PEER up; ip link set $PEER down")
    with unchanged():
        arguments = ["bench", "--duration=1", NETIF, PEER]
        interrupt(arguments, "Measuring tx", signal.SIGTERM)


def test_reads_perf(_: ExitStack) -> None:
    said = (
        "6000,,cpu_core/cycles/,2000,100.00,,\n"
        "<not counted>,,cpu_atom/cycles/,0,0.00,,\n"
        "9000,,instructions,2000,100.00,1.50,insn per cycle\n"
    )
    assert cpus.events_in(said) == {"cycles": 6000, "instructions": 9000}
    assert not cpus.events_in("\n<not supported>,,cycles,0,100.00,,\n")
