# SPDX-License-Identifier: GPL-2.0
"""Save and restore the addresses, nexthops, routes and neighbours of ports.

The ports must have their names and indexes again. Policy rules need no saving:
they stay, and find their port by its name.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import batch, routes, system
from .port import Port

# "ip address" shows each by the first name, and sets it by the second.
ADDRESS_VALUES = {
    "broadcast": "broadcast",
    "scope": "scope",
    "metric": "metric",
    "protocol": "proto",
    "valid_life_time": "valid_lft",
    "preferred_life_time": "preferred_lft",
}
ADDRESS_FLAGS = ("autojoin", "home", "mngtmpaddr", "nodad", "noprefixroute")
# An IPv6 address can be a route's source only after duplicate detection.
PATIENCE_SECONDS = 10
MOST_NAMED = 20


def _addresses(port: Port) -> list[dict[str, Any]]:
    """IPv6 lists its newest first, and makes new temporary ones by itself."""
    links = system.listing("ip", "address", "show", "dev", port.name)
    shown = [a for link in links for a in link["addr_info"] if "temporary" not in a]
    return [
        *(address for address in shown if address["family"] == "inet"),
        *(address for address in reversed(shown) if address["family"] == "inet6"),
    ]


def _add_address(port: Port, address: Mapping[str, Any]) -> str:
    peer = f" peer {address['address']}" if "address" in address else ""
    words = [f"{address['local']}{peer}/{address['prefixlen']}"]
    for key, word in ADDRESS_VALUES.items():
        if key in address:
            words += [word, str(address[key])]
    words += [flag for flag in ADDRESS_FLAGS if flag in address]
    if address.get("label", port.name) != port.name:
        words += ["label", address["label"]]
    return f"address add {' '.join(words)} dev {batch.device(port.name, port.index)}"


def _neighbours(port: Port) -> Iterator[str]:
    dev = f"dev {batch.device(port.name, port.index)}"
    shown = system.run("ip", "neigh", "show", "dev", port.name, "nud", "all")
    for words in map(str.split, shown.splitlines()):
        if "PERMANENT" in words:
            kept = " ".join(words).replace("PERMANENT", "nud permanent")
            yield f"neigh replace {kept} {dev}"
        elif "managed" in words:
            yield f"neigh replace {words[0]} {dev} managed"
        elif "extern_learn" in words:
            yield f"neigh replace {' '.join(words[:3])} {dev} extern_learn"
    for entry in system.listing("ip", "neigh", "show", "proxy", "dev", port.name):
        yield f"neigh replace proxy {entry['dst']} {dev}"


@dataclass(frozen=True)
class Routing:
    """Batches of commands, each with its option for the address family."""

    batches: Sequence[tuple[str, list[str]]]
    beyond_saving: Sequence[str]

    @classmethod
    def of(cls, ports: Sequence[Port]) -> "Routing":
        """Save it."""
        addresses = [(port, each) for port in ports for each in _addresses(port)]
        table = routes.Table(
            {port.index for port in ports}, {each["local"] for _, each in addresses}
        )
        batches = [
            ("", [_add_address(port, each) for port, each in addresses]),
            ("", [command for port in ports for command in _neighbours(port)]),
            *((family, list(table.nexthops(family))) for family in ("-4", "-6")),
            ("", list(table.groups())),
            *((family, list(table.routes(family))) for family in routes.FAMILIES),
        ]
        return cls(batches, sorted(table.beyond_saving))

    def restore(self) -> list[str]:
        """Returns what stays refused.

        A nexthop can need a route, and a route a nexthop, so this goes round.
        """
        left, deadline = self.batches, time.monotonic() + PATIENCE_SECONDS
        while size := sum(len(commands) for _, commands in left):
            late = time.monotonic() > deadline
            left = [(family, batch.refused(family, each)) for family, each in left]
            if sum(len(commands) for _, commands in left) == size:
                if late:
                    break
                time.sleep(0.5)
        refused = [f"ip {command}" for _, commands in left for command in commands]
        more = len(refused) - MOST_NAMED
        return refused[:MOST_NAMED] + [f"{more} more like these"] * (more > 0)
