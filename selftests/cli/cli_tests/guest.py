# SPDX-License-Identifier: GPL-2.0
"""Run commands in the guest, and compare its network before and after."""

import ctypes
import difflib
import mmap
import os
import re
import socket
import struct
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ixgbe_bulk import bpf
from ixgbe_bulk.objects import Object

NETIF, PEER = os.environ.get("NETIF", ""), os.environ.get("PEER", "")
SECONDS = 600
HERE = Path(__file__).parent
USERS_OBJECT = HERE.parent / "bpf/users.bpf.o"
AF_XDP, SOL_XDP = 44, 283
XDP_RX_RING, XDP_UMEM_REG, XDP_UMEM_FILL_RING, XDP_UMEM_COMPLETION_RING = 2, 4, 5, 6

SHOW = """
ip -d link; ip address; ip nexthop; ip -4 rule; ip -6 rule; ip token; ip netns
ip -4 route show table all; ip -6 route show table all | grep -v 'proto kernel'
# These are in the order in which the links came up.
ip -6 route show table all proto kernel | sort
ip neighbour show nud permanent | sort; ip neighbour show proxy; tc qdisc | sort
ip maddress | grep static; bridge fdb | grep ^02
grep . /proc/sys/kernel/panic{,_on_oops}
for port in /sys/bus/pci/drivers/ixgbe/*/net/*; do
    port=${port##*/}
    for option in -k -g -l -c -a -n --show-priv-flags; do ethtool $option $port; done
    ethtool $port | grep -v Link.detected
    ethtool -n $port rx-flow-hash udp4
    ethtool --get-tunable $port tx-copybreak rx-copybreak
    cd /sys/class/net/$port
    grep -rs . gro_flush_timeout napi_defer_hard_irqs queues/*/[rx]ps_cpus
    if (($(<flags) & 1)); then
        ethtool -x $port
        for irq in $(ls -v device/msi_irqs); do
            grep -hs . /proc/irq/$irq/smp_affinity_list
        done
    fi
    cd /proc/sys/net
    grep -rs . ipv?/conf/$port ipv?/neigh/$port
done 2>&1
true
"""
# What changes unaided: lifetimes, carrier, duplicate address detection.
PASSING = re.compile(r"\d+(?=sec)|NO-CARRIER,|,LOWER_UP|state \w+| linkdown| tentative")


def sh(script: str, status: int = 0) -> str:
    """Run shell text that must end with that status; return all that it prints."""
    done = subprocess.run(
        ["bash", "-ec", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="backslashreplace",
        timeout=SECONDS,
        check=False,
    )
    assert done.returncode == status, f"{script}: {done.returncode}\n{done.stdout}"
    return done.stdout


def change(undo: ExitStack, script: str, back: str) -> None:
    """Run the first now, and the second when the case ends."""
    undo.callback(sh, back)
    sh(script)


def says(text: str, *parts: str) -> None:
    """Each part is in the text."""
    for part in parts:
        assert part in text, f"{text}\nnothing above says '{part}'"


def fresh(undo: ExitStack) -> None:
    """Have a newly loaded driver when the case ends, and now."""
    change(undo, "use-driver bulk", "use-driver bulk")


def cover(undo: ExitStack, path: str, text: str) -> None:
    """Have a file of /proc or /sys show other text."""
    fake = Path("/tmp", path.replace("/", "_"))
    fake.write_text(text + "\n")
    change(undo, f"mount --bind {fake} {path}", f"umount {path}")


def attach(undo: ExitStack, name: str = "pass", port: str = NETIF) -> Object:
    """Give a port one of the programs of users.bpf.c."""
    found = Object(USERS_OBJECT)
    found.choose(name)
    found.load()
    link = bpf.link_xdp(found.program(name), socket.if_nametoindex(port))
    undo.callback(os.close, link)
    return found


def redirect_to(undo: ExitStack, target: str) -> None:
    """Give $NETIF a program that calls bpf_redirect()."""
    address, _ = attach(undo, "by_index").variables()
    ctypes.c_uint32.from_address(address).value = socket.if_nametoindex(target)


def bind_xdp_socket(undo: ExitStack) -> socket.socket:
    """On queue 0 of $NETIF. Nobody fills or reads its rings."""
    memory = undo.enter_context(mmap.mmap(-1, 1 << 16))
    xsk = undo.enter_context(socket.socket(AF_XDP, socket.SOCK_RAW))
    start = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    xsk.setsockopt(SOL_XDP, XDP_UMEM_REG, struct.pack("QQII", start, 1 << 16, 4096, 0))
    for ring in (XDP_UMEM_FILL_RING, XDP_UMEM_COMPLETION_RING, XDP_RX_RING):
        xsk.setsockopt(SOL_XDP, ring, 16)
    address = struct.pack("HHIII", AF_XDP, 0, socket.if_nametoindex(NETIF), 0, 0)
    assert ctypes.CDLL(None).bind(xsk.fileno(), address, len(address)) == 0
    return xsk


def both_up(undo: ExitStack) -> None:
    """A new driver, whose ports have a link and send nothing of their own."""
    fresh(undo)
    undo.callback(sh, "nicctl 0 restore; nicctl 1 restore")
    sh(
        """
        for port in $NETIF $PEER; do
            echo 1 >/proc/sys/net/ipv6/conf/$port/disable_ipv6
            ip link set $port up
            ethtool -N $port rx-flow-hash udp4 sdfn
            nicctl $port set wire=sink
        done
        """
    )
    wait_for_link(NETIF)
    wait_for_link(PEER)


@contextmanager
def traffic(source: str = "flows=64") -> Iterator[None]:
    """$NETIF is offered 2000 frames a second, unless the source says otherwise."""
    sh(f"nicctl 0 start pace=timed burst=20 interval_us=10000 {source}")
    try:
        yield
    finally:
        sh("nicctl 0 stop")


def network() -> list[str]:
    """All settings of the network."""
    return PASSING.sub("", sh(f"set +e\n{SHOW}")).splitlines()


def same(before: list[str], after: list[str]) -> None:
    """Fail with the difference, if there is one."""
    assert before == after, "\n".join(difflib.unified_diff(before, after, lineterm=""))


@contextmanager
def unchanged() -> Iterator[None]:
    """The network is the same afterwards."""
    before = network()
    yield
    same(before, network())


def unusual(undo: ExitStack) -> None:
    """$NETIF is up, with settings that a careless command would lose."""
    fresh(undo)
    sh(
        """
        echo 1 >/proc/sys/net/ipv6/conf/$NETIF/addr_gen_mode
        ip link set $NETIF mtu 4000 up
        ethtool -K $NETIF lro on
        ethtool --set-priv-flags $NETIF dma-sg off xdp-rings off
        ethtool --set-tunable $NETIF tx-copybreak 100
        echo 1400 >/proc/sys/net/ipv6/conf/$NETIF/mtu
        echo 77 >/sys/class/net/$NETIF/gro_flush_timeout
        echo 2 >/sys/class/net/$NETIF/queues/tx-0/xps_cpus
        """
    )
    wait_for_link(NETIF)


def wait_for_link(port: str) -> None:
    """Until the stack knows of the carrier."""
    sh(f"until grep -qx up /sys/class/net/{port}/operstate; do sleep 0.1; done")


def interrupt(arguments: list[str], after: str, number: int) -> None:
    """Signal the command's process group, as a terminal would, once it says so."""
    with subprocess.Popen(
        ["ixgbe-bulk", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        assert process.stdout
        assert any(after in line for line in process.stdout), f"never said '{after}'"
        # An impatient user: later ones come while the port is being restored.
        while process.poll() is None:
            os.killpg(process.pid, number)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        says(process.stdout.read(), "interrupted")
    assert process.returncode == 128 + number, process.returncode
