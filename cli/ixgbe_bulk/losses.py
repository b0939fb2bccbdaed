# SPDX-License-Identifier: GPL-2.0
"""The counters of lost frames, and what each means."""

from collections.abc import Mapping

CAUSES = {
    "rx_missed_errors": "the NIC's buffer overflowed: PCIe or a queue is too slow",
    "rx_no_dma_resources": (
        "dropped by an ntuple rule (rx_rule_dropped), or at an Rx queue that was "
        "full, restarting or limited to shorter frames (rx_queue_N_ring_dropped)"
    ),
    "rx_crc_errors": "damaged on the wire",
    "rx_length_errors": "a length that does not fit the frame",
    "rx_long_length_errors": "longer than the MTU",
    "rx_bad_frame": "marked bad by the NIC",
    "rx_too_long": "more buffers than the program or the socket takes",
    "rx_no_skb": "no memory for an skb",
    "rx_purged": "in an Rx ring when it was restarted",
    "rx_xdp_aborted": "the program returned XDP_ABORTED",
    "rx_xdp_invalid": "the program returned no verdict",
    "rx_xdp_tx_failed": "XDP_TX was refused, for a cause counted as tx_xdp_*",
    "rx_xdp_redirect_failed": "no such target, too long for it, or a full socket",
    "tx_xdp_ring_full": "an XDP Tx ring was full: the link is paused or too slow",
    "tx_xdp_no_link": "sent while the port had no link",
    "tx_xdp_map_failed": "the DMA API failed: swiotlb or the IOMMU is out of room",
    "tx_xdp_bad_frame": "too long to send, or in too many fragments",
    "tx_xdp_purged": "in an XDP Tx ring when it was restarted",
}
# Our driver splits rx_no_dma_resources into these.
PARTS = {
    "rx_ring_dropped": "an Rx queue was full, restarting or limited to shorter frames",
    "rx_rule_dropped": "dropped by a rule of 'ethtool -N'",
}


def among(counters: Mapping[str, int]) -> dict[str, int]:
    """Those that are not 0."""
    return {name: counters[name] for name in CAUSES if counters.get(name)}


def finest(counters: Mapping[str, float]) -> dict[str, float]:
    """All that the port has, with the parts in place of their sum."""
    found = {name: counters[name] for name in CAUSES | PARTS if name in counters}
    if PARTS.keys() <= found.keys():
        del found["rx_no_dma_resources"]
    return found


def explain(losses: Mapping[str, object]) -> list[str]:
    """A line for each."""
    return [f"{n} {name} ({(CAUSES | PARTS)[name]})" for name, n in losses.items()]
