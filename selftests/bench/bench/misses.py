# SPDX-License-Identifier: GPL-2.0
"""The caches and the IOTLB that the plugin simulates."""

from typing import NamedTuple

LINE_BYTES = 64


class Cache(NamedTuple):
    """One level of each CPU's data cache."""

    kb: int
    ways: int


L1 = Cache(32, 8)
L2 = Cache(1024, 16)
IOTLB_ENTRIES = 64

METRICS = {"l1_misses": "L1", "l2_misses": "L2", "iotlb_misses": "IOTLB"}
# Of fully associative caches, to which it is all the same where a line lies
FULL = ("l1_full_misses", "l2_full_misses")
# In the order in which the plugin writes them
RECORD = ("l1_misses", "l2_misses", *FULL, "iotlb_misses")


def plugin_argument() -> str:
    """The sizes, as plugin/plugin.c takes them."""
    caches = ":".join(f"{cache.kb * 1024}/{cache.ways}" for cache in (L1, L2))
    return f"sizes={caches}:{IOTLB_ENTRIES}"
