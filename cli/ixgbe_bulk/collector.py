# SPDX-License-Identifier: GPL-2.0
"""The families of metrics, made from the driver's counters."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from prometheus_client.core import (
    CollectorRegistry,
    CounterMetricFamily,
    GaugeMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from . import counters, losses, state, system
from .counters import Reading
from .port import Port

PREFIX = "ixgbe_bulk_"


@dataclass(frozen=True)
class Family:
    """Counters that differ in one label."""

    name: str
    about: str
    label: str
    members: Mapping[str, str]  # the port's counter for each value of the label


FAMILIES = (
    Family(
        "frames",
        "Frames received, and frames sent by XDP",
        "direction",
        {"rx": "rx_packets", "xdp_tx": "tx_xdp_packets"},
    ),
    Family(
        "bytes",
        "Bytes received, and bytes sent by XDP",
        "direction",
        {"rx": "rx_bytes", "xdp_tx": "tx_xdp_bytes"},
    ),
    Family("verdicts", "Verdicts that were carried out", "verdict", counters.VERDICTS),
    Family("redirects", "Redirects, by the way taken", "way", counters.WAYS),
    Family("core_redirects", "Redirects not in bulk", "reason", counters.REASONS),
    Family("queued_frames", "XDP frames queued for sending", "tier", counters.TIERS),
    Family(
        "mapped_frames",
        "Frames received behind an IOMMU, by the size of their mapping",
        "mapping",
        {"2M": "rx_huge", "4K": "rx_no_huge"},
    ),
    Family(
        "lost_frames",
        "Frames lost, by their counter in ethtool -S",
        "cause",
        {name: name for name in losses.CAUSES | losses.PARTS},
    ),
    Family(
        "pause_frames",
        "XOFF frames",
        "direction",
        {"sent": "rx_ring_xoff", "received": "rx_flow_control_xoff"},
    ),
    Family(
        "hangs",
        "Tx rings that hung",
        "cure",
        {"restart": "tx_xdp_hangs", "reset": "tx_timeout_count"},
    ),
)


class Ports(Collector):
    """Each family comes twice, as a port's total outlives its queues."""

    def __init__(self, ports: Sequence[Port]) -> None:
        self._ports = {system.plain(port.name): port for port in ports}
        self._readings = {name: Reading.of(p) for name, p in self._ports.items()}

    def _states(self) -> Iterator[Metric]:
        labels = ["port", "pci", "path", "dma_mode"]
        info = GaugeMetricFamily(f"{PREFIX}port_info", "Always 1.", labels=labels)
        up = GaugeMetricFamily(f"{PREFIX}link_up", "1 with a link.", labels=["port"])
        for name, port in self._ports.items():
            path = "stock" if state.why_stock(port) else "bulk"
            info.add_metric([name, port.pci, path, port.dma_mode() or ""], 1)
            up.add_metric([name], int(port.read("carrier") == "1"))
        yield from (info, up)

    def _counters(self, family: Family) -> Iterator[Metric]:
        of_ports = CounterMetricFamily(
            PREFIX + family.name, f"{family.about}.", labels=["port", family.label]
        )
        of_queues = CounterMetricFamily(
            f"{PREFIX}queue_{family.name}",
            f"{family.about}, for each queue.",
            labels=["port", "queue", family.label],
        )
        for name, reading in self._readings.items():
            totals = reading.totals
            sums = losses.CAUSES.keys() - losses.finest(totals).keys()
            for value, counter in family.members.items():
                if counter in totals and counter not in sums:
                    of_ports.add_metric([name, value], totals[counter])
                for queue in reading.queues_with(counter):
                    share = totals[counters.of_queue(counter, queue)]
                    of_queues.add_metric([name, str(queue), value], share)
        yield from (each for each in (of_ports, of_queues) if each.samples)

    def collect(self) -> Iterator[Metric]:
        """What the registry asks for."""
        yield from self._states()
        for family in FAMILIES:
            yield from self._counters(family)


def registry(ports: Sequence[Port]) -> CollectorRegistry:
    """Read the ports now."""
    found = CollectorRegistry()
    found.register(Ports(ports))
    return found
