# SPDX-License-Identifier: GPL-2.0
"""Settings that cost speed or frames, each with its cure."""

from collections.abc import Iterator
from pathlib import Path

from . import system
from .port import Port, mechanisms
from .state import State

# A name that stays the same, and a sentence.
Advice = Iterator[tuple[str, str]]
# Mb/s that a lane carries, by GT/s, after its line code.
LANE = {"2.5": 2000, "5.0": 4000, "8.0": 7877}


def _has_vlans(device: Path) -> bool:
    return "DEVTYPE=vlan" in system.read(device / "uevent") or any(
        map(_has_vlans, device.glob("upper_*"))
    )


def _settings(port: Port, state: State) -> Advice:
    name = port.word
    if state.features["loopback"]:
        yield "loopback", f"the port is off the wire: ethtool -K {name} loopback off"
    if state.program and state.features["rxvlan"]:
        yield (
            "rxvlan",
            "VLAN tags are stripped before the program runs, and are lost with "
            f"XDP_TX or a redirect: ethtool -K {name} rxvlan off",
        )
    wants_tags = state.program and not state.features["rxvlan"]
    filters = state.features["rx-vlan-filter"] and not state.promiscuous
    if wants_tags and filters and not _has_vlans(port.path):
        yield (
            "vlan-filter",
            "if this is a trunk, the card drops its tagged frames before the "
            f"program runs: ethtool -K {name} rx-vlan-filter off",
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
    receiving = list(cpus)[: port.queues]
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


def on(port: Port, state: State) -> dict[str, str]:
    """All that applies to a port."""
    return dict((*_settings(port, state), *_interrupts(port), *_slot(port)))
