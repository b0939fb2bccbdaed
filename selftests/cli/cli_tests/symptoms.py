# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk status warns of what happens now, and no longer once it has ended."""

import json
from contextlib import ExitStack
from typing import Any

from ixgbe_bulk import bpf

from .guest import (
    NETIF,
    PEER,
    attach,
    bind_xdp_socket,
    both_up,
    change,
    redirect_to,
    says,
    sh,
    traffic,
)

# These come from settings, and status.py tests them.
SETTINGS = {"bounce", "flags", "one-cpu", "rxvlan"}
FLOOD = "burst=400 flows=64 obeys_pause=1"


def _status(port: str) -> dict[str, Any]:
    (found,) = json.loads(sh(f"ixgbe-bulk status --json --sample 2 {port}"))["ports"]
    return dict(found)


def _warns(*names: str, port: str = NETIF) -> dict[str, Any]:
    """Of these and nothing else."""
    status = _status(port)
    assert status["warnings"].keys() - SETTINGS == set(names), (
        status["warnings"],
        status["rates"],
    )
    return status


def test_of_redirects(undo: ExitStack) -> None:
    both_up(undo)
    redirect_to(undo, PEER)
    with traffic():
        rates = _warns()["rates"]
        assert 1000 < rates["redirects"]["bulk"] < 4000, rates
        assert not rates["redirects"]["core"], rates
        tiers = _status(PEER)["rates"]["tiers"]
        assert tiers["retained"] + tiers["direct"] > 1000 and not tiers["copy"], tiers

        sh("ethtool --set-priv-flags $NETIF xdp-redirect-bulk off")
        says(_warns("core-redirect")["warnings"]["core-redirect"], "is off here")
        sh("ethtool --set-priv-flags $NETIF xdp-redirect-bulk on")

        sh("ethtool --set-priv-flags $PEER xdp-rings off")
        says(_status(PEER)["warnings"]["no-target"], "turn xdp-rings on")
    assert _warns(port=PEER)["why_no_target"]
    assert _warns()["counts"]["redirects"]["core"]


def test_of_a_bond(undo: ExitStack) -> None:
    both_up(undo)
    change(
        undo,
        """
        ip link add bond7 type bond mode active-backup miimon 100
        ip link add near type veth peer name far
        ip link set $PEER down; ip link set $PEER master bond7; ip link set bond7 up
        until grep -qx up /sys/class/net/bond7/operstate; do sleep 0.1; done
        """,
        "ip link del bond7; ip link del near",
    )
    redirect_to(undo, "bond7")
    with traffic():
        assert _warns()["rates"]["redirects"]["bulk"]
        sh("ethtool -K far gro on; ip link set far up; ip link set near master bond7")
        says(_warns("core-redirect")["warnings"]["core-redirect"], "a bond with")
        sh("ip link set bond7 down")
        says(_warns("redirect-failed")["warnings"]["redirect-failed"], "is down")


def test_of_memory_and_spread(undo: ExitStack) -> None:
    both_up(undo)
    sh("ethtool -G $NETIF rx 256; ethtool -X $NETIF weight 1 0")
    attach(undo)
    small = ["no-huge"] * (_warns()["dma_mode"] == "iommu")
    with traffic():
        says(_warns("one-queue", *small)["warnings"]["one-queue"], "queue 0", "QinQ")


def test_of_an_overload(undo: ExitStack) -> None:
    both_up(undo)
    sh("ethtool -X $NETIF weight 0 1; ethtool -A $NETIF autoneg off rx on tx on")
    attach(undo, "slow")
    with traffic(FLOOD):
        warnings = _warns("one-queue", "pausing")["warnings"]
        says(warnings["pausing"], "for queue 1,", "under a flood")
        sh("ethtool -A $NETIF autoneg off rx off tx off")
        warnings = _warns("one-queue", "overflow")["warnings"]
        says(warnings["overflow"], "at full queue 1:", "under a flood")
    sh("sleep 1")
    status = _warns()
    assert status["losses"] and not status["rates"]["losses"], status


def test_of_a_socket(undo: ExitStack) -> None:
    both_up(undo)
    sockets = attach(undo, "to_socket").map("sockets")
    bpf.update(bpf.libbpf().bpf_map__fd(sockets), 0, bind_xdp_socket(undo).fileno())
    with traffic():
        says(_warns("socket")["warnings"]["socket"], "on queue 0:")
