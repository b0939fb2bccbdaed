# SPDX-License-Identifier: GPL-2.0
"""Save and restore what ethtool sets. Only what differs is ever set."""

import array
import fcntl
import functools
import re
import socket
import struct
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from . import system
from .port import Port

# By a setting's name, the words that give it its present value.
Values = dict[str, list[str]]
# By ethtool's option for setting them.
Tuning = Mapping[str, Values]
Readers = Mapping[str, Callable[[Port], Values]]

# The 82599's and X540's RSS table cannot name more.
RSS_QUEUES = 16
# These stand for the features that are listed below them.
FEATURE_GROUPS = ("scatter-gather", "tcp-segmentation-offload", "tx-checksumming")
SIOCGHWTSTAMP = 0x89B1


def _shown(option: str, port: Port, *arguments: str) -> str:
    """Nothing, if this driver or adapter lacks the setting."""
    return system.attempt("ethtool", *option.split(), port.name, *arguments).stdout


def _fields(option: str, keywords: Mapping[str, str], port: Port) -> Values:
    """Of two lines with one label, the first is a limit."""
    line = r"^\s*(.+?):[ \t]+(\S+)"
    shown = dict(re.findall(line, _shown(option, port), re.MULTILINE))
    return {
        word: [word, shown[label]]
        for label, word in keywords.items()
        if shown.get(label, "n/a") != "n/a"
    }


def _flags(port: Port) -> Values:
    return {name: [name, "on" if on else "off"] for name, on in port.flags().items()}


def _features(port: Port) -> Values:
    return {
        name: [name, value.rstrip("]").split()[-1]]
        for name, value in port.ethtool("-k").items()
        if "[fixed]" not in value and name not in FEATURE_GROUPS
    }


def _pause(port: Port) -> Values:
    """With negotiation on, the directions are a result and not a setting."""
    shown = _fields("-a", {"Autonegotiate": "autoneg", "RX": "rx", "TX": "tx"}, port)
    words = [word for value in shown.values() for word in value]
    return {"pause": words[:2] if words[:2] == ["autoneg", "on"] else words}


def _tunables(port: Port) -> Values:
    shown = _shown("--get-tunable", port, "rx-copybreak", "tx-copybreak")
    return {name: [name, n] for name, n in re.findall(r"(\S+): (\d+)", shown)}


def _flow_hash(flow: str, port: Port) -> Values:
    with_ports = "L4" in _shown("-n", port, "rx-flow-hash", flow)
    return {flow: ["sdfn" if with_ports else "sd"]}


def _advertised(port: Port) -> Values:
    shown = _shown("", port)

    def modes(title: str) -> list[str]:
        listed = re.search(rf"{title} link modes:((?:\s+\d+base\S+)*)", shown)
        return listed[1].split() if listed else []

    if not (advertised := modes("Advertised")):
        return {}
    states = {m: "on" if m in advertised else "off" for m in modes("Supported")}
    return {"modes": [word for pair in states.items() for word in pair]}


def _table(port: Port, shown: str) -> list[str] | None:
    """None for a table that ethtool cannot write."""
    rows = re.findall(r"^ *\d+: +([\d ]+)$", shown, re.MULTILINE)
    table = [int(queue) for row in rows for queue in row.split()]
    # The stock driver fills it as the port goes up.
    if not any(table) and "UP" not in port.link()["flags"]:
        return []
    first, count = min(table), len(set(table))
    if table == [first + i % count for i in range(len(table))]:
        default = not first and count in (port.queues, min(port.queues, RSS_QUEUES))
        return [] if default else ["start", str(first), "equal", str(count)]
    if table == sorted(table):
        entries = Counter(table)
        return ["weight", *(str(entries[queue]) for queue in range(table[-1] + 1))]
    return None


def _rss(port: Port) -> Values:
    shown = _shown("-x", port)
    key = re.search(r"hash key:\n((?:\w\w:)+\w\w)", shown)
    return {
        "key": ["hkey", key[1]] if key else [],
        "table": _table(port, shown) or [],
    }


def _plain(option: str, keywords: Mapping[str, str]) -> Callable[[Port], Values]:
    return functools.partial(_fields, option, keywords)


WHILE_DOWN: Readers = {
    "--set-priv-flags": _flags,
    "-K": _features,
    "-L": _plain("-l", {"Combined": "combined"}),
    "-G": _plain("-g", {"RX": "rx", "TX": "tx"}),
    "-C": _plain("-c", {w: w for w in ("rx-usecs", "tx-usecs", "tx-frames-irq")}),
    "-A": _pause,
    "-s": _plain("", {"Wake-on": "wol", "Current message level": "msglvl"}),
    "--set-tunable": _tunables,
    "-N rx-flow-hash udp4": functools.partial(_flow_hash, "udp4"),
    "-N rx-flow-hash udp6": functools.partial(_flow_hash, "udp6"),
}
# Going up would overwrite these.
WHEN_UP: Readers = {"-s advertise": _advertised, "-X": _rss}


def save(port: Port) -> Tuning:
    """Read it all."""
    return {option: read(port) for option, read in {**WHILE_DOWN, **WHEN_UP}.items()}


def _takes_timestamps(port: Port) -> bool:
    """Few versions of ethtool can tell."""
    config = array.array("i", [0, 0, 0])  # flags, Tx type and Rx filter
    request = struct.pack("16sP16x", port.name.encode(), config.buffer_info()[0])
    with socket.socket(type=socket.SOCK_DGRAM) as any_socket, suppress(OSError):
        fcntl.ioctl(any_socket, SIOCGHWTSTAMP, request)
    return any(config)


def beyond_saving(port: Port) -> Iterator[str]:
    """What is set, and would not come back."""
    if _table(port, _shown("-x", port)) is None:
        yield "an irregular RSS table"
    if "EEE status: disabled" in _shown("--show-eee", port):
        yield "EEE turned off"
    if _takes_timestamps(port):
        yield "hardware timestamping"
    classes = map(system.read, port.path.glob("queues/tx-*/traffic_class"))
    if set(classes) - {"", "0"}:
        yield "traffic classes (DCB)"
    states = system.attempt("ip", "xfrm", "state", "list", "nokeys").stdout
    if f"offload parameters: dev {port.name} " in states:
        yield "an offloaded IPsec state"


def commands(port: Port, saved: Tuning, readers: Readers) -> Iterator[list[str]]:
    """Run each before taking the next. Stock lacks some of our settings."""
    for option, read in readers.items():
        now = read(port)
        changed = [v for name, v in saved[option].items() if now.get(name, v) != v]
        if words := [word for value in changed for word in value]:
            first, *rest = option.split()
            yield ["ethtool", first, port.name, *rest, *words]
