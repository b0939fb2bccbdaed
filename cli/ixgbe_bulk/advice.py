# SPDX-License-Identifier: GPL-2.0
"""Settings that cost speed or frames, each with its cure."""

from collections.abc import Iterator, Mapping

from . import system
from .port import Port, mechanisms
from .state import State

# A name that stays the same, and a sentence.
Advice = Iterator[tuple[str, str]]
# Mb/s that a lane carries, by GT/s, after its line code.
LANE = {"2.5": 2000, "5.0": 4000, "8.0": 7877}


def _settings(state: State) -> Advice:
    name = state.name
    if state.features["loopback"]:
        yield "loopback", f"the port is off the wire: ethtool -K {name} loopback off"
    if state.program and state.features["rxvlan"]:
        yield (
            "rxvlan",
            "VLAN tags are stripped before the program runs, and are lost with "
            f"XDP_TX or a redirect: ethtool -K {name} rxvlan off",
        )
    if state.program == "generic":
        yield "generic-xdp", "the program runs on skbs: attach it with xdpdrv"
    if not state.dma_mode:
        return
    cures = [f"{flag} on" for flag in mechanisms(state.flags) if not state.flags[flag]]
    if state.flags["legacy-rx"]:
        cures.append("legacy-rx off")
    if cures:
        yield (
            "flags",
            "part of the fast path is off: "
            f"ethtool --set-priv-flags {name} {' '.join(cures)}",
        )
    if state.features["lro"]:
        yield "lro", f"LRO rules out XDP and our Rx path: ethtool -K {name} lro off"
    if state.dma_mode == "bounce":
        yield "bounce", "swiotlb copies every frame: boot without swiotlb=force"


def _interrupts(port: Port) -> Advice:
    irqs = port.irqs().values()
    cpus = {
        irq.name: system.cpu_set(system.read(irq / "effective_affinity_list"))
        for irq in irqs
    }
    near = port.read("device/local_cpulist")
    # Vectors beyond the Rx queues have only an XDP Tx ring, of their own CPU.
    receiving = list(cpus)[: len(list(port.path.glob("queues/rx-*")))]
    remote = [irq for irq in receiving if cpus[irq] - system.cpu_set(near)]
    if remote and near:
        yield (
            "remote-irq",
            f"interrupts {', '.join(remote)} go to another NUMA node than the "
            f"card's: write one of the CPUs {near} to /proc/irq/N/smp_affinity_list",
        )
    used = {cpu for irq in receiving for cpu in cpus[irq]}
    if len(receiving) > 1 and len(used) == 1:
        yield (
            "one-cpu",
            f"all {len(receiving)} Rx queues interrupt CPU {used.pop()}: "
            "spread them with /proc/irq/N/smp_affinity_list",
        )


def _slot(port: Port) -> Advice:
    def capacity(which: str) -> int:
        speed = port.read(f"device/{which}_link_speed").partition(" ")[0]
        return LANE.get(speed, 0) * int(port.read(f"device/{which}_link_width") or 0)

    if 0 < capacity("current") < capacity("max"):
        yield (
            "pcie",
            f"the slot carries {capacity('current') // 1000} Gb/s of the card's "
            f"{capacity('max') // 1000}: use a wider or faster one",
        )


def _history(state: State, counters: Mapping[str, int]) -> Advice:
    if paused := counters["rx_flow_control_xoff"]:
        yield (
            "paused",
            f"the link partner has sent {paused} pause frames, which stop all "
            f"sending: relieve it, or ethtool -A {state.name} autoneg off rx off",
        )
    hangs, resets = counters.get("tx_xdp_hangs", 0), counters["tx_timeout_count"]
    if hangs or resets:
        yield (
            "hang",
            f"XDP Tx rings have hung {hangs} times, and stuck frames have led to "
            f"{resets} resets: see dmesg",
        )
    if counters.get("rx_no_huge", 0) > counters.get("rx_huge", 0):
        yield (
            "no-huge",
            "most frames came in 4 KB mappings: give the Rx ring 512 descriptors or "
            "more (ethtool -G), or free some memory and take the port down and up",
        )


def on(port: Port, state: State, counters: Mapping[str, int]) -> dict[str, str]:
    """All that applies to a port."""
    found = (_settings(state), _interrupts(port), _slot(port))
    return dict(item for part in (*found, _history(state, counters)) for item in part)
