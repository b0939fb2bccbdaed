# SPDX-License-Identifier: GPL-2.0
"""ixgbe-bulk switch. "make test-install" adds systemd, udev and a bad module."""

import array
import fcntl
import re
import socket
import struct
from contextlib import ExitStack
from datetime import datetime

from ixgbe_bulk import driver, system, trial

from .guest import (
    NETIF,
    PEER,
    SECONDS,
    USERS_OBJECT,
    attach,
    change,
    fresh,
    says,
    sh,
    unchanged,
    unusual,
    wait_for_link,
)

SIOCSHWTSTAMP = 0x89B0
MANY_ROUTES = 2000
ROUTER = USERS_OBJECT.with_name("router.bpf.o")
TUNE = """
ip link set $NETIF address 02:00:00:00:00:07 mtu 1400 txqueuelen 77 alias 'to a b' \
    promisc on allmulticast on gso_max_segs 9 group 3
ip link property add dev $NETIF altname uplink
ethtool -K $NETIF rx-checksumming off rxvlan off tx-tcp6-segmentation off
ethtool --set-priv-flags $NETIF legacy-rx on
ethtool -G $NETIF rx 256 tx 128
ethtool -C $NETIF rx-usecs 50
ethtool -A $NETIF autoneg off rx off
ethtool -N $NETIF rx-flow-hash udp4 sdfn
ethtool -s $NETIF msglvl 3
ethtool -L $PEER combined 1
ip token set ::7 dev $PEER
sysctl net.ipv4.conf.$NETIF.forwarding=1 net.ipv6.conf.$NETIF.accept_ra=0 \
    net.ipv4.neigh.$NETIF.retrans_time_ms=2000
ip link set $NETIF up
ethtool -X $NETIF weight 3 1 hkey $(printf '6d:5a:%.0s' {1..19})6d:5a
echo 3 >/sys/class/net/$NETIF/queues/rx-1/rps_cpus
for handler in /proc/irq/*/$NETIF-TxRx-0; do echo 2 >${handler%/*}/smp_affinity; done
bridge fdb add 02:00:00:00:00:08 dev $NETIF self
"""
ROUTE = """
sysctl net.ipv6.conf.$NETIF.mtu=1300
xargs -L 1 ip <<END
address add 192.0.2.1/24 brd + dev $NETIF
address add 192.0.2.2/24 dev $NETIF label $NETIF:b valid_lft 9000 preferred_lft 9000
address add 2001:db8::1/64 dev $NETIF
address add 2001:db8::2/64 dev $NETIF nodad
address add 192.0.3.1 peer 192.0.3.2/31 dev $NETIF metric 7
address add 198.18.0.1/24 dev $PEER
address add 198.19.0.1/24 dev other
address add 2001:db8:9::1/64 dev other nodad
maddress add 01:00:5e:00:00:63 dev $NETIF
neighbour add 192.0.2.9 lladdr 02:00:00:00:00:09 dev $NETIF
neighbour add 2001:db8::9 lladdr 02:00:00:00:00:09 dev $NETIF router
neighbour add proxy 192.0.2.77 dev $NETIF
route add 198.51.100.1 dev $NETIF
nexthop add id 7 via 198.51.100.1 dev $NETIF
nexthop add id 8 via 198.19.0.9 dev other
nexthop add id 9 group 7,3/8
nexthop add id 10 via 2001:db8::9 dev $NETIF
route add default nhid 7
route add 10.1.0.0/16 nhid 9
route add 10.2.0.0/16 via 192.0.2.9 table 1000 metric 5 mtu lock 1200
route add 10.3.0.0/16 nexthop via 192.0.2.9 weight 2 nexthop via 198.19.0.9
route add 10.4.0.0/16 via 198.19.0.9 src 192.0.2.1
route add 10.5.0.0/16 via 203.0.113.1 dev $NETIF onlink
route add 10.6.0.0/16 via inet6 2001:db8::9 dev $NETIF
route add 10.7.0.0/16 dev $NETIF scope global proto 77 advmss 1000 rtt 20ms
route add 10.8.0.0/16 encap ip id 7 dst 198.19.0.9 ttl 9 dev $NETIF
route add 10.9.0.0/16 encap seg6 mode encap segs 2001:db8::7,2001:db8::8 dev $NETIF
route add local 10.10.0.0/16 dev $NETIF table 7
route add ::/0 nhid 10
route add 2001:db8:1::/48 via 2001:db8::9 expires 9000 table 7
route add 2001:db8:2::/48 nexthop via 2001:db8:9::9 nexthop via 2001:db8::9
route add 2001:db8:3::/48 via 2001:db8:9::9 src 2001:db8::2
rule add pref 77 iif $NETIF table 1000
END
"""


def _settle() -> None:
    sh('while [ "$(ip -6 address show tentative up)" ]; do sleep 0.2; done')


def _finish(said: str, ours: bool) -> str:
    assert system.wait_for(lambda: not trial.STATE.exists(), SECONDS)
    log = trial.LOG.read_text()
    trial.LOG.unlink()
    says(log.splitlines()[-1], said)
    assert "not restored" not in log and "Traceback" not in log, log
    assert (driver.find().running == "bulk") == ours, log
    _settle()
    return log


def test_goes_back_with_everything(undo: ExitStack) -> None:
    change(undo, "use-driver stock", "use-driver bulk")
    change(undo, "ip link add other up type dummy", "ip link del other")
    sh(TUNE)
    wait_for_link(NETIF)
    change(undo, ROUTE, "ip rule del pref 77")
    _settle()
    with unchanged():
        sh("ixgbe-bulk switch --timeout 1 $IXGBE_KO")
        _finish("went back", ours=False)


def test_goes_back_on_time(undo: ExitStack) -> None:
    """The tried driver gets no link, and the command of --run never ends."""
    change(undo, "use-driver stock; ip link set $NETIF up", "use-driver bulk")
    wait_for_link(NETIF)
    sh(
        f"""
        ip address add 192.0.2.1/24 dev $NETIF
        ip nexthop add id 7 via 192.0.2.9 dev $NETIF
        for i in {{1..{MANY_ROUTES}}}; do
            echo route add 10.$((i / 256)).$((i % 256)).0/24 nhid 7
        done | ip -batch -
        """
    )
    _settle()
    undo.callback(sh, "nicctl 0 restore")
    ours = "[ -e /sys/class/net/$NETIF/bulk ]"
    for forward in ("nicctl 0 set link_lost=1", "sleep 999"):
        with unchanged():
            run = f"if {ours}; then {forward}; else nicctl 0 restore; fi"
            sh(f"ixgbe-bulk switch --timeout 20 --run '{run}' $IXGBE_KO")
            log = _finish("went back", ours=False)
        loads = re.findall(r"^(\S+ \S+) loading", log, re.MULTILINE)
        tried, back = map(datetime.fromisoformat, loads)
        assert 19 <= (back - tried).total_seconds() <= 22, log
    sh("! pgrep -f '^sleep 999'")


def test_gives_each_port_its_name(undo: ExitStack) -> None:
    """A new driver's ports are eth0 and eth1."""
    fresh(undo)
    for first, second in (("eth1", "eth2"), ("dead", "a#b")):
        sh(
            f"""
            use-driver stock
            ip link set $NETIF name {first} mtu 1300 up
            ip link set $PEER name {second} mtu 1400 up
            ip address add 192.0.2.1/24 dev {first}
            ip address add 198.18.0.1/24 dev {second}
            ip route add 10.1.0.0/16 nexthop via 192.0.2.9 nexthop via 198.18.0.9
            """
        )
        wait_for_link(first)
        wait_for_link(second)
        _settle()
        with unchanged():
            sh("ixgbe-bulk switch --timeout 1 $IXGBE_KO")
            _finish("went back", ours=False)


def test_stays_when_confirmed(undo: ExitStack) -> None:
    """With a command, and with routes that have no carrier."""
    unusual(undo)
    change(undo, "nicctl 1 set link_lost=1", "nicctl 1 restore")
    shape = "tc qdisc add dev $NETIF root handle 1: pfifo limit 7"
    sh(
        f"""
        {shape}
        ip link set $PEER up
        ip address add 198.18.0.1/24 dev $PEER
        ip route add 10.1.0.0/16 via 198.18.0.9
        ip route add 10.2.0.0/16 nexthop via 198.18.0.8 nexthop via 198.18.0.9
        """
    )
    with unchanged():
        text = sh(f'ixgbe-bulk switch --timeout {SECONDS} --run "{shape}" $IXGBE_KO')
        says(text, "the pfifo qdisc", "/ixgbe-bulk switch confirm")
        assert system.wait_for(trial.WAITING.exists, SECONDS)
        assert system.read(trial.PANIC_ON_OOPS) == "1"
        says(sh("ixgbe-bulk switch stock", 2), "another switch is under way")
        sh("ixgbe-bulk switch confirm")
        _finish("confirmed: keeping", ours=True)


def test_names_what_it_cannot_restore(undo: ExitStack) -> None:
    fresh(undo)
    change(undo, "ip netns add box; ip link set $PEER netns box", "ip netns del box")
    sh("ip link add top link $NETIF type macvlan; tc qdisc add dev $NETIF clsact")
    sh(
        f"""
        ip link set $NETIF up
        ip route add 10.1.0.0/16 encap bpf xmit obj {ROUTER} section lwt_xmit dev $NETIF
        """
    )
    attach(undo)
    sh("nicctl 0 clear")
    text = sh("ixgbe-bulk switch stock", 2)
    says(text, "the device top", "an XDP program", "the clsact qdisc", "give --run")
    says(text, "its place in another network namespace", "encapsulation bpf")
    inside = sh("nsenter --net=/run/netns/box ixgbe-bulk switch stock", 2)
    says(inside, "the host's network namespace")
    sh(f"ip -n box link set {PEER} netns 1")
    sh("mkdir -p /tmp/nfs; echo 'echo nfs4 server:/' >/tmp/nfs/findmnt")
    sh("sed -i '1i #!/bin/sh' /tmp/nfs/findmnt; chmod +x /tmp/nfs/findmnt")
    says(sh("PATH=/tmp/nfs:$PATH ixgbe-bulk switch stock", 2), "on network storage")
    says(sh("ixgbe-bulk switch /etc/passwd", 2), "is not an ixgbe module")
    says(sh("ixgbe-bulk switch confirm", 2), "no switch is waiting")
    assert not trial.STATE.exists() and sh("nicctl 0 counters mac_resets") == "0\n"


def test_names_offloads_that_it_cannot_restore(undo: ExitStack) -> None:
    change(undo, "use-driver stock", "use-driver bulk")
    stamp_tx = array.array("i", [0, 1, 0])
    with socket.socket(type=socket.SOCK_DGRAM) as any_socket:
        request = struct.pack("16sP16x", NETIF.encode(), stamp_tx.buffer_info()[0])
        fcntl.ioctl(any_socket, SIOCSHWTSTAMP, request)
    change(
        undo,
        """
        dcb dcbx set dev $PEER host ieee
        dcb ets set dev $PEER prio-tc all:0 7:1 tc-tsa all:ets tc-bw 0:50 1:50
        ip xfrm state add src 192.0.2.1 dst 192.0.2.9 proto esp spi 7 \
            aead 'rfc4106(gcm(aes))' 0x$(printf %040d 1) 128 offload dev $NETIF dir out
        """,
        "ip xfrm state flush",
    )
    text = sh("ixgbe-bulk switch stock", 2)
    says(text, f"{NETIF}: hardware timestamping", f"{PEER}: traffic classes")
    says(text, f"{NETIF}: an offloaded IPsec state")
    assert text.count(f"{NETIF}: ") + text.count(f"{PEER}: ") == 3, text
