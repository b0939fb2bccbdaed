# SPDX-License-Identifier: GPL-2.0
"""What a sample of the counters says is slow or lost now, each with its cure."""

from collections.abc import Iterable, Mapping

from .advice import Advice
from .counters import REASONS, Figures, of_queue, short
from .port import Port
from .state import State

CORE_REASONS = {
    "target": "they go to a cpumap, another driver, or a bond with its port",
    "memory": "their queue has a zero-copy socket, or the stock Rx routines",
    "flag": "xdp-redirect-bulk is off here, or xdp-tx-bulk on the target",
    "broadcast": "a broadcast has an egress program, a port twice or over 8 targets",
    "order": "they follow a frame that took the core's way",
    "kernel": "the module was built without this kernel's devmap.c",
}
# Frames a second below which it does not matter how they are spread.
BUSY = 1000
NEARLY_ALL = 0.95
# A queue fills in with 4 KB mappings now and then.
NOTABLE_SHARE = 0.1
FLOOD_RECIPE = "'Keep BGP, BFD and LACP alive under a flood' in recipes.md"


def _by_queue(port: Port, rates: Figures, *counters: str) -> dict[int, float]:
    """The sum of the counters, for each Rx queue at which it is not 0."""
    sums = {
        queue: sum(rates.get(of_queue(counter, queue), 0) for counter in counters)
        for queue in range(port.queues)
    }
    return {queue: rate for queue, rate in sums.items() if rate}


def _queues(numbers: Iterable[int]) -> str:
    names = list(map(str, numbers))
    return f"queue{'s' * (len(names) > 1)} {', '.join(names)}"


def _paths(port: Port, state: State, rates: Figures, sockets: set[int]) -> Advice:
    core = {reason: rates.get(counter, 0) for reason, counter in REASONS.items()}
    # A socket has no other way.
    core["target"] = sum(
        rate
        for queue, rate in _by_queue(port, rates, REASONS["target"]).items()
        if queue not in sockets
    )
    if total := sum(core.values()):
        why = "; ".join(CORE_REASONS[reason] for reason in core if core[reason])
        rate = f"{short(total)} redirects a second"
        yield "core-redirect", f"{rate} are not in bulk: {why}"
    small, huge = rates.get("rx_no_huge", 0), rates.get("rx_huge", 0)
    if small > NOTABLE_SHARE * (small + huge):
        yield (
            "no-huge",
            f"{small / (small + huge):.0%} of the frames come in 4 KB mappings: give "
            "the Rx ring 512 descriptors or more (ethtool -G), or free some memory "
            "and take the port down and up",
        )
    mapped = sum(rates.get(f"tx_xdp_{tier}", 0) for tier in ("copy", "sg", "single"))
    if mapped >= BUSY and state.dma_mode == "iommu":
        yield (
            "mapped",
            f"{short(mapped)} frames a second are copied or mapped for sending: if "
            "they come from another ixgbe card that you trust with this one, turn "
            "dma-share-cards on for the receiving port",
        )


def _spread(port: Port, rates: Figures) -> Advice:
    frames = _by_queue(port, rates, "rx_packets")
    total = sum(frames.values())
    if port.queues == 1 or total < BUSY or max(frames.values()) < NEARLY_ALL * total:
        return
    queue = max(frames, key=frames.__getitem__)
    cure = f"RSS sees one flow; for UDP, ethtool -N {port.word} rx-flow-hash udp4 sdfn"
    if not queue:
        cure = (
            "RSS cannot hash QinQ, PPPoE or MPLS: see 'Spread PPPoE or QinQ through "
            f"a cpumap' in recipes.md. Or else {cure}"
        )
    yield "one-queue", f"nearly all frames land on queue {queue}. {cure}"


def _overload(port: Port, rates: Figures, sockets: set[int]) -> Advice:
    dropped = _by_queue(port, rates, "rx_ring_dropped")
    pausing = _by_queue(port, rates, "rx_ring_xoff")
    refused = _by_queue(port, rates, "rx_xdp_redirect_failed")
    if losing := sorted(sockets & {*dropped, *pausing, *refused}):
        yield (
            "socket",
            f"the AF_XDP socket does not keep up on {_queues(losing)}: its program "
            "has to read its Rx ring, and supply its fill ring, sooner",
        )
    if failed := sum(n for queue, n in refused.items() if queue not in sockets):
        yield (
            "redirect-failed",
            f"the kernel refuses {short(failed)} redirects a second: the target does "
            "not exist, is down, has a smaller MTU, or takes no XDP frames",
        )
    if full := {queue: n for queue, n in dropped.items() if queue not in sockets}:
        yield (
            "overflow",
            f"{short(sum(full.values()))} frames a second are lost at full "
            f"{_queues(full)}: spread the load, or see {FLOOD_RECIPE}",
        )
    elif (missed := rates["rx_missed_errors"]) and not pausing:
        yield (
            "overflow",
            f"{short(missed)} frames a second are lost in the card's buffer, as a "
            f"queue or PCIe is too slow: see {FLOOD_RECIPE}",
        )
    if pausing:
        yield (
            "pausing",
            f"the port sends pause frames for {_queues(pausing)}, which holds up "
            f"all its queues: see {FLOOD_RECIPE}",
        )


def _sending(port: Port, state: State, all_rates: Mapping[Port, Figures]) -> Advice:
    rates = all_rates[port]
    if paused := rates["rx_flow_control_xoff"]:
        yield (
            "paused",
            f"the link partner sends {short(paused)} pause frames a second, which stop "
            f"all sending: relieve it, or ethtool -A {port.word} autoneg off rx off",
        )
    if rates.get("tx_xdp_hangs") or rates["tx_timeout_count"]:
        yield "hang", "a Tx ring has just hung: see dmesg"
    # An old kernel drops such frames after the driver has counted them as sent on.
    astray = ("rx_xdp_redirect_failed", REASONS["target"])
    failing = any(each.get(name) for each in all_rates.values() for name in astray)
    if rates.get("tx_xdp_no_link"):
        yield "no-target", "frames that XDP sends here are lost, as there is no link"
    elif failing and state.why_no_target and state.link != "down":
        yield (
            "no-target",
            "some redirects reach no port of this driver, and this port takes none: "
            f"{state.why_no_target}",
        )


def of(port: Port, state: State, rates: Mapping[Port, Figures]) -> dict[str, str]:
    """All that applies to a port, given the rates of every port."""
    own, sockets = rates[port], port.socket_queues()
    return dict(
        (
            *_paths(port, state, own, sockets),
            *_spread(port, own),
            *_overload(port, own, sockets),
            *_sending(port, state, rates),
        )
    )
