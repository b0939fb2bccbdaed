# SPDX-License-Identifier: GPL-2.0
"""check and bench leave a port alone that is in use, or is not one."""

import ctypes
import mmap
import os
import socket
import struct
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from ixgbe_bulk import bpf, programs, users
from ixgbe_bulk.port import Port

from .guest import NETIF, attach, change, fresh, says, sh, unchanged, wait_for_link

AF_XDP, SOL_XDP = 44, 283
XDP_TX_RING, XDP_UMEM_REG, XDP_UMEM_FILL_RING, XDP_UMEM_COMPLETION_RING = 3, 4, 5, 6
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
    "virtual functions": (f"echo 1 >{VFS}", f"echo 0 >{VFS}"),
}


def _bind_xdp_socket(undo: ExitStack) -> None:
    memory = undo.enter_context(mmap.mmap(-1, 1 << 16))
    xsk = undo.enter_context(socket.socket(AF_XDP, socket.SOCK_RAW))
    start = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    xsk.setsockopt(SOL_XDP, XDP_UMEM_REG, struct.pack("QQII", start, 1 << 16, 4096, 0))
    for ring in (XDP_UMEM_FILL_RING, XDP_UMEM_COMPLETION_RING, XDP_TX_RING):
        xsk.setsockopt(SOL_XDP, ring, 16)
    address = struct.pack("HHIII", AF_XDP, 0, socket.if_nametoindex(NETIF), 0, 0)
    assert ctypes.CDLL(None).bind(xsk.fileno(), address, len(address)) == 0


def _attach_tcx(undo: ExitStack) -> None:
    code = (bpf.Insn * 2)(*programs.verdict(0)(0))
    libbpf, index = bpf.libbpf(), socket.if_nametoindex(NETIF)
    program = libbpf.bpf_prog_load(PROG_TYPE_SCHED_CLS, None, b"GPL", code, 2, None)
    undo.callback(os.close, libbpf.bpf_link_create(program, index, TCX_EGRESS, None))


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
    _bind_xdp_socket(undo)
    says(_first_user(), "an AF_XDP socket")
    attach(undo)
    says(_first_user(), "an XDP program")
    _connect_link_local(undo)
    says(_first_user(), "a link-local TCP connection")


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
