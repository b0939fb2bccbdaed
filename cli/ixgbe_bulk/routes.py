# SPDX-License-Identifier: GPL-2.0
"""Turn the routes and nexthops that "ip" shows into commands that add them.

A full table has a million routes, but few that differ in more than their prefix.
"""

import functools
import re
import socket
from collections.abc import Iterator, Set

from . import batch, system

FAMILIES = ("-4", "-6", "-M")
TYPES = {"anycast", "blackhole", "broadcast", "local", "multicast", "nat"}
TYPES |= {"prohibit", "throw", "unreachable"}
DEVICE = re.compile(r" (dev|oif|iif) ([^ ]+)")
# What ip shows, and does not take.
STATE = re.compile(
    r" (linkdown|dead|(rt_)?offload(_failed)?|(rt_)?trap|notify|unresolved"
    r"|error -?\d+|unbalanced_time \S+)(?= |$)"
)
SEGMENTS = re.compile(r"segs \d+ \[ (.*?) \]")
# A route that names a nexthop object is shown with what that object holds.
OF_THE_NEXTHOP = re.compile(
    r" nexthop .*| encap .*?(?= via | dev )| via (inet6? )?\S+| dev \S+| onlink"
)
# Those that ip takes as it shows them.
ENCAPSULATIONS = ("ip", "ip6", "mpls", "seg6", "seg6local")


class Table:
    """What leads through some ports, or starts from one of their addresses."""

    def __init__(self, indexes: Set[int], sources: Set[str]) -> None:
        self.beyond_saving: set[str] = set()
        self._indexes = indexes
        self._sources = sources
        self._nexthops: set[str] = set()
        self._index_of = {name: index for index, name in socket.if_nameindex()}

    def _devices(self, words: str) -> set[int]:
        return {self._index_of.get(name, 0) for _, name in DEVICE.findall(words)}

    def _as_input(self, words: str) -> str:
        """Devices go by number meanwhile, as one could be called "dead"."""
        names = {}

        def number(found: re.Match[str]) -> str:
            index = self._index_of.get(found[2], 0)
            names[f"if{index}"] = batch.device(found[2], index)
            return f" {found[1]} if{index}"

        words = " " + " ".join(STATE.sub("", DEVICE.sub(number, words)).split())
        if " nhid " in words:
            words = OF_THE_NEXTHOP.sub("", words)
        for kind in re.findall(r"(?<! mode) encap (\S+)", words):
            if kind not in ENCAPSULATIONS:
                self.beyond_saving.add(f"a route with the encapsulation {kind}")
        words = SEGMENTS.sub(lambda found: f"segs {found[1].replace(' ', ',')}", words)
        words = re.sub(r"( expires \d+)sec", r"\1", words)
        return DEVICE.sub(lambda found: f" {found[1]} {names[found[2]]}", words)

    def _nexthop(self, line: str) -> str:
        self._nexthops.add(line.split(" ")[1])
        return "nexthop replace" + re.sub(r" scope \w+", "", self._as_input(f" {line}"))

    def nexthops(self, family: str) -> Iterator[str]:
        """Call this before groups() and routes()."""
        for line in system.run("ip", family, "nexthop", "show").split("\n"):
            if self._devices(line) & self._indexes:
                yield self._nexthop(line)

    def groups(self) -> Iterator[str]:
        """Each that has one of the nexthops."""
        for line in system.run("ip", "nexthop", "show", "groups").splitlines():
            members = line.split()[3].split("/")
            if {member.partition(",")[0] for member in members} & self._nexthops:
                yield self._nexthop(line)

    def _route(self, family: str, typed: bool, words: str) -> tuple[str, str] | None:
        """The verb and the words after the prefix, if the route has to be saved."""
        words = " " + words.replace("\\\t", " ")
        plain = DEVICE.sub("", words)
        values = dict(re.findall(r" (nhid|src|proto|scope) (\S+)", plain))
        if not (
            self._devices(words) & self._indexes
            or values.get("nhid") in self._nexthops
            or values.get("src") in self._sources
        ):
            return None
        # These come back unaided, and a copy would stand in the way.
        if values.get("proto") == "ra" or (values.get("proto") == "kernel" and typed):
            return None
        # IPv6 keeps what is left of a route: its other hops, or all but its source.
        remains = family == "-6" and (" nexthop " in plain or "src" in values)
        # Without a word, ip would choose the scope by the route's kind.
        scope = "" if "scope" in values else " scope global"
        verb = "replace" if remains or family == "-M" else "append"
        return verb, scope + self._as_input(words)

    def routes(self, family: str) -> Iterator[str]:
        """Those of every table. A kernel may lack IPv6 or MPLS."""
        convert = functools.lru_cache(maxsize=4096)(self._route)
        shown = system.attempt("ip", family, "-o", "route", "show", "table", "all")
        if shown.returncode and family == "-4":
            raise system.Error(f"cannot list the routes: {shown.stderr.strip()}")
        for line in shown.stdout.split("\n"):
            prefix, _, words = line.partition(" ")
            if typed := prefix in TYPES:
                address, _, words = words.partition(" ")
                prefix += f" {address}"
            if line and (saved := convert(family, typed, words)):
                yield f"route {saved[0]} {prefix}{saved[1]}"
