# SPDX-License-Identifier: GPL-2.0
"""Test frames, and a socket that sends and receives them.

A frame is IPv4, so that RSS spreads it, but addressed to no port, so that no
stack routes or answers it. Its source MAC address holds its number, and the
laps that it has left: the times that a program is still to act on it.
"""

import errno
import os
import select
import socket
import struct
from contextlib import suppress

from . import system
from .port import Port

NOBODY = bytes.fromhex("026978620001")
ETH_HLEN, ETH_P_IP = 14, 0x0800
LAPS, NUMBER = 7, slice(8, 12)
SHORTEST = 60
# RFC 2544's addresses for benchmarks, and RFC 3692's protocol for experiments.
SOURCES, DESTINATION, PROTOCOL = 0xC6120000, 0xC6130001, 253
DISCARD_PORT = 9
FLOWS = 251

ETHERNET = struct.Struct("!6sBBIH")
IP = struct.Struct("!BxH4xBBHII")
UDP = struct.Struct("!HHH2x")
# Without zeros, which is what memory that was never written holds.
NOISE = os.urandom(1 << 15).replace(b"\0", b"\1")
NOISE_STARTS = 16381

SOL_PACKET, PACKET_ADD_MEMBERSHIP, PACKET_QDISC_BYPASS = 263, 1, 20
PACKET_MR_PROMISC = 1
SO_SNDBUFFORCE, SO_RCVBUFFORCE = 32, 33
SOCKET_BUFFER = 4 << 20
SEND_SECONDS = 5


def _ip(length: int, flow: int, protocol: int) -> bytes:
    """With a TTL of 1, no router sends it on."""
    fields = [0x45, length - ETH_HLEN, 1, protocol, 0, SOURCES + flow, DESTINATION]
    # Modulo 0xFFFF, a number equals the ones' complement sum of its words.
    fields[4] = -int.from_bytes(IP.pack(*fields), "big") % 0xFFFF
    return IP.pack(*fields)


def build(number: int, length: int, flow: int, laps: int) -> bytes:
    """A frame whose payload differs from its neighbours'. No length has the CRC."""
    head = ETHERNET.pack(NOBODY, 2, laps, number, ETH_P_IP)
    head += _ip(length, flow, PROTOCOL)
    start = number % NOISE_STARTS
    return head + NOISE[start : start + length - len(head)]


def datagram(length: int, flow: int, address: bytes = NOBODY) -> bytes:
    """A UDP frame for "bench", from and to that MAC address, filled with zeros."""
    head = 2 * address + ETH_P_IP.to_bytes(2, "big")
    head += _ip(length, flow, socket.IPPROTO_UDP)
    head += UDP.pack(DISCARD_PORT, DISCARD_PORT, length - len(head))
    return head.ljust(length, b"\0")


def spent(frame: bytes) -> bytes:
    """The frame as it is after its last lap."""
    return frame[:LAPS] + b"\0" + frame[LAPS + 1 :]


def number_of(frame: bytes) -> int:
    """The number that a frame was built with."""
    return int.from_bytes(frame[NUMBER], "big")


class Socket(socket.socket):
    """A packet socket on a port, which is promiscuous while this is open."""

    def __init__(self, port: Port, protocol: int = ETH_P_IP) -> None:
        super().__init__(socket.AF_PACKET, socket.SOCK_RAW, 0)
        self.bind((port.name, protocol))
        request = struct.pack("iHH8x", port.index, PACKET_MR_PROMISC, 0)
        self.setsockopt(SOL_PACKET, PACKET_ADD_MEMBERSHIP, request)
        self.setsockopt(SOL_PACKET, PACKET_QDISC_BYPASS, 1)
        self.setsockopt(socket.SOL_SOCKET, SO_SNDBUFFORCE, SOCKET_BUFFER)
        self.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, SOCKET_BUFFER)
        self.setblocking(False)

    def offer(self, frame: bytes) -> bool:
        """Send a frame, unless the port's queue is stopped or full."""
        try:
            self.send(frame)
        except OSError as error:
            if error.errno not in (errno.ENOBUFS, errno.EAGAIN):
                raise
            return False
        return True

    def put(self, frame: bytes) -> bool:
        """The same, but wait a while for the queue."""
        return self.offer(frame) or system.wait_for(
            lambda: self.offer(frame), SEND_SECONDS
        )

    def take(self, seconds: float) -> bytes | None:
        """The next IPv4 frame that reaches the stack, if one does in time."""
        while True:
            with suppress(BlockingIOError):
                return self.recv(1 << 14)
            if not select.select([self], [], [], seconds)[0]:
                return None
