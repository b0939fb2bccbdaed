# SPDX-License-Identifier: GPL-2.0
"""Find what depends on a port, and would suffer if it were restarted."""

import json
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from . import bpf, system
from .port import Port

# What IPv6 gives every port that is up.
AUTOMATIC_ROUTE = re.compile(r"(\w+ )?(fe80:|ff00:).* proto kernel")
PPPOE = "/proc/net/pppoe"
REDIRECTED = ("tx_xdp_bulks", "tx_xdp_no_link")
WATCH_SECONDS = 0.5
STACKED = ("ipvlan", "ipvtap", "macsec", "macvlan", "macvtap", "vlan")


def _ip_users(port: Port) -> Iterator[str]:
    dev = ("dev", port.name)
    for link in system.listing("ip", "address", "show", *dev):
        for address in link["addr_info"]:
            if not address["local"].startswith("fe80:"):
                yield f"the address {address['local']}/{address['prefixlen']}"
    # Not "dev PORT", which passes over routes with several next hops.
    for route in system.run("ip", "-o", "route", "show", "table", "all").split("\n"):
        if f" dev {port.name} " in route and not AUTOMATIC_ROUTE.match(route):
            yield f"the route '{' '.join(route.split())}'"
    for nexthop in system.listing("ip", "nexthop", "show", *dev):
        yield f"the nexthop {nexthop['id']}"
    for entry in system.listing("ip", "neighbour", "show", *dev, "nud", "permanent"):
        yield f"the permanent neighbour {entry['dst']}"


def _namespaces() -> Iterable[Path]:
    """A file for each other network namespace that has a process or a name."""
    found = {}
    for path in (*Path("/proc").glob("[0-9]*/ns/net"), *Path("/run/netns").glob("*")):
        with suppress(OSError):
            found[path.stat().st_ino] = path
    del found[Path("/proc/self/ns/net").stat().st_ino]
    return found.values()


def _devices(port: Port) -> Iterator[str]:
    for upper in port.path.glob("upper_*"):
        yield f"the device {upper.name.removeprefix('upper_')}"
    # sysfs has no such link to a container's.
    index = port.index
    for path in _namespaces():
        done = system.attempt("nsenter", f"--net={path}", "ip", "-d", "-j", "link")
        for link in json.loads(done.stdout or "[]", strict=False):
            kind = link.get("linkinfo", {}).get("info_kind")
            if kind in STACKED and link.get("link_index") == index:
                yield f"the device {link['ifname']} of another network namespace"


def _filters(port: Port) -> Iterator[str]:
    for qdisc in system.listing("tc", "qdisc", "show", "dev", port.name):
        # Those that the kernel attaches by itself have no handle.
        if qdisc["handle"] != "0:":
            yield f"the {qdisc['kind']} qdisc"
    if bpf.has_tcx(port.index):
        yield "a tcx program"
    if shutil.which("nft"):
        hooks = system.attempt("nft", "list chains; list flowtables").stdout
        bound = " ".join(re.findall(r"\bdevices? (.*)", hooks))
        if port.name in re.split(r'[\s",;]+', bound):
            yield "an nftables chain or flowtable"
    if port.features()["ntuple"] and "Filter" in port.ethtool("-n"):
        yield "ntuple rules"


def _senders(port: Port) -> Iterator[str]:
    """What sends through the port from elsewhere, and needs no address on it."""
    devmaps = list(bpf.devmaps_with(port.index))
    yield from (f"the devmap {name}" for name in devmaps)
    actions = system.attempt("tc", "actions", "list", "action", "mirred").stdout
    if f" to device {port.name})" in actions:
        yield "a tc mirred action"
    if shutil.which("nft"):
        rules = system.attempt("nft", "--terse", "list", "ruleset").stdout
        if re.search(rf'\b(fwd|dup) .*"{re.escape(port.name)}"', rules):
            yield "an nftables fwd or dup rule"
    # A program that calls bpf_redirect() shows only by its frames.
    if not devmaps and "xdp" not in port.link():
        before = port.counters()
        time.sleep(WATCH_SECONDS)
        after = port.counters()
        if any(after.get(name) != before.get(name) for name in REDIRECTED):
            yield "frames that XDP redirects to it"


def attached_to(port: Port) -> Iterator[str]:
    """The users that go with the port for good: nothing can save them."""
    yield from _devices(port)
    if "xdp" in port.link():
        yield "an XDP program"
    if port.socket_queues():
        yield "an AF_XDP socket"
    if port.name in system.read(PPPOE).split():
        yield "a PPPoE session"
    yield from _filters(port)
    yield from _senders(port)


def of(port: Port) -> Iterator[str]:
    """Each user, in words."""
    if port.read("device/sriov_numvfs") not in ("", "0"):
        yield "virtual functions"
    yield from _ip_users(port)
    # This needs no address or route beyond what every port has.
    if f"%{port.name}:" in system.run("ss", "-tn", "state", "established"):
        yield "a link-local TCP connection"
    yield from attached_to(port)
