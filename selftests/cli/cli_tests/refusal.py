# SPDX-License-Identifier: GPL-2.0
"""check and bench leave a port alone that is in use, or is not one."""

import os
import socket
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from ixgbe_bulk import bpf, users
from ixgbe_bulk.objects import Object
from ixgbe_bulk.port import Port

from .guest import (
    NETIF,
    PEER,
    USERS_OBJECT,
    attach,
    bind_xdp_socket,
    both_up,
    change,
    fresh,
    redirect_to,
    says,
    sh,
    traffic,
    unchanged,
    wait_for_link,
)

PROG_TYPE_SCHED_CLS, TCX_EGRESS = 3, 47
VFS = "/sys/class/net/$NETIF/device/sriov_numvfs"
# How each user comes and goes.
USERS = {
    "the address 2001:db8::1/64": ("ip address {} 2001:db8::1/64 dev $NETIF",),
    "the route '198.19.0.0/24": ("ip route {} 198.19.0.0/24 dev $NETIF table 7",),
    "the route '2001:db8:1::/48": ("ip route {} 2001:db8:1::/48 dev $NETIF",),
    "the route '198.19.1.0/24": (
        "ip route {} 198.19.1.0/24 nexthop dev lo nexthop dev $NETIF",
    ),
    "the nexthop 7": ("ip nexthop add id 7 dev $NETIF", "ip nexthop del id 7"),
    "the permanent neighbour 192.0.2.9": (
        "ip neighbour {} 192.0.2.9 lladdr 02:00:00:00:00:09 dev $NETIF",
    ),
    "the device top": ("ip link add top link $NETIF type macvlan", "ip link del top"),
    "the device far of another": (
        "ip netns add box; ip link add far link $NETIF netns box type macvlan",
        "ip -n box link del far; ip netns del box",
    ),
    "an nftables chain": (
        "nft add table netdev t\n"
        'nft "add chain netdev t c {{ type filter hook ingress device $NETIF'
        ' priority 0; }}"',
        "nft delete table netdev t",
    ),
    "the clsact qdisc": ("tc qdisc {} dev $NETIF clsact",),
    "ntuple rules": (
        "ethtool -K $NETIF ntuple on\n"
        "ethtool -N $NETIF flow-type udp4 action -1 loc 0",
        "ethtool -N $NETIF delete 0; ethtool -K $NETIF ntuple off",
    ),
    "the devmap 'next'": (
        "bpftool map create /sys/fs/bpf/m type devmap_hash key 4 value 4 entries 9"
        " name next\ni=$(</sys/class/net/$NETIF/ifindex)\n"
        "bpftool map update pinned /sys/fs/bpf/m key 7 0 0 0"
        " value $((i % 256)) $((i / 256)) 0 0",
        "bpftool map delete pinned /sys/fs/bpf/m key 7 0 0 0; rm /sys/fs/bpf/m",
    ),
    "a tc mirred action": (
        "tc qdisc add dev lo clsact\n"
        "tc filter add dev lo ingress matchall action mirred egress mirror dev $NETIF",
        "tc qdisc del dev lo clsact\n"
        "while tc actions list action mirred | grep to.device; do sleep 0.1; done",
    ),
    "an nftables fwd or dup rule": (
        "nft add table netdev t; nft add chain netdev t c\n"
        "nft add rule netdev t c fwd to $NETIF",
        "nft delete table netdev t",
    ),
    "virtual functions": (f"echo 1 >{VFS}", f"echo 0 >{VFS}"),
}


def _attach_tcx(undo: ExitStack) -> None:
    found = Object(USERS_OBJECT)
    for each in found._all("program"):
        is_tc = bpf.libbpf().bpf_program__type(each) == PROG_TYPE_SCHED_CLS
        bpf.libbpf().bpf_program__set_autoload(each, is_tc)
    found.load()
    program, index = found.program("classify"), socket.if_nametoindex(NETIF)
    link = bpf.libbpf().bpf_link_create(program, index, TCX_EGRESS, None)
    undo.callback(os.close, link)


def _connect_link_local(undo: ExitStack) -> None:
    address = "ip address {} fe80::7/64 dev $NETIF nodad"
    change(undo, address.format("add"), address.format("del"))
    here = ("fe80::7", 7, 0, socket.if_nametoindex(NETIF))
    undo.enter_context(socket.create_server(here, family=socket.AF_INET6))
    undo.enter_context(socket.socket(socket.AF_INET6)).connect(here)


def _list_pppoe_session(undo: ExitStack) -> None:
    """The guest has no PPP, so this is only the kernel's list."""
    listed = Path("/tmp/pppoe")
    listed.write_text(f"Id Address Device\n00000700 02:00:00:00:00:09 {NETIF:>8}\n")
    undo.enter_context(mock.patch.object(users, "PPPOE", listed))


def _first_user() -> str:
    return next(users.of(Port(NETIF)), "nobody")


def test_finds_each_user(undo: ExitStack) -> None:
    fresh(undo)
    sh("ip link set $NETIF up")
    for name, scripts in USERS.items():
        wait_for_link(NETIF)
        with ExitStack() as one:
            change(one, scripts[0].format("add"), scripts[-1].format("del"))
            says(_first_user(), name)
    says(_first_user(), "nobody")
    # These stay, so each must come earlier in users.of() than the last.
    if "tcx_prog_attach" in sh("grep -m1 tcx_prog_attach /proc/kallsyms || true"):
        _attach_tcx(undo)
        says(_first_user(), "a tcx program")
    _list_pppoe_session(undo)
    says(_first_user(), "a PPPoE session")
    bind_xdp_socket(undo)
    says(_first_user(), "an AF_XDP socket")
    attach(undo)
    says(_first_user(), "an XDP program")
    _connect_link_local(undo)
    says(_first_user(), "a link-local TCP connection")


def test_of_a_redirect_target(undo: ExitStack) -> None:
    both_up(undo)
    redirect_to(undo, PEER)
    sh("nicctl 1 clear")
    with traffic():
        says(sh("ixgbe-bulk check $PEER", 2), "frames that XDP redirects to it")
        says(sh("ixgbe-bulk switch stock", 2), f"{PEER}: frames that XDP redirects")
    assert sh("nicctl 1 counters mac_resets") == "0\n"


def test_of_bad_programs(undo: ExitStack) -> None:
    fresh(undo)
    sh("nicctl 0 clear")
    theirs = f"--object {USERS_OBJECT}"
    for arguments, reason in {
        "--object /tmp/none": "there is no file /tmp/none",
        "--object /etc/passwd": "/etc/passwd is no BPF object",
        theirs: "has several XDP programs: give --section with one of",
        f"{theirs} --section tc": "has no XDP program in 'tc'",
        f"{theirs} --section unsafe": "the verifier says: ",
        f"{theirs} --section by_index": "calls bpf_redirect(), which could flood",
        "--latency": "need a PEER",
        "$NETIF_PCI": "PEER must be another port",
    }.items():
        text = sh(f"ixgbe-bulk bench $NETIF {arguments}", 2)
        says(text, reason)
        assert text.count("\n") == 1, text
    assert sh("nicctl 0 counters mac_resets; ls /sys/fs/bpf/s* 2>&- || true") == "0\n"
    sh("ip link set $NETIF up; ip link set $NETIF down")
    with unchanged():
        text = sh(f"ixgbe-bulk bench $NETIF {theirs} --section egress", 2)
        says(text, "cannot replace the XDP program")


def test_changes_nothing(undo: ExitStack) -> None:
    change(undo, "ip address add 192.0.2.1/24 dev $PEER", "ip address flush $PEER")
    sh("nicctl 0 clear; nicctl 1 clear")
    with unchanged():
        for arguments, reason in {
            "check $PEER": "in use by the address 192.0.2.1/24",
            "bench $NETIF $PEER": "in use by the address 192.0.2.1/24",
            "check lo": f"lo is not an ixgbe port (ixgbe ports: {NETIF}",
            "check $NETIF tier_* none": "no case is called 'none': stock_path,",
            "status ../lo": "there is no port '../lo'",
        }.items():
            says(sh(f"ixgbe-bulk {arguments}", 2), reason)
        second = "flock /sys/class/net/$NETIF ixgbe-bulk check $NETIF"
        says(sh(second, 2), "in use by another ixgbe-bulk")
    assert sh("nicctl 0 counters mac_resets; nicctl 1 counters mac_resets") == "0\n0\n"
