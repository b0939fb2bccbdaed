# SPDX-License-Identifier: GPL-2.0
"""In the guest: read one port's register while the other's BARs come and go."""

import ctypes
import mmap
import os
import sys
from pathlib import Path

COMMAND, MEMORY_ON = 4, b"\2"
RDBAL, PATTERN = 0x1000, 0x12345600

moving, steady = sorted(
    (Path("/sys/bus/pci/devices", os.environ[n]) for n in ("NETIF_PCI", "PEER_PCI")),
    key=lambda device: (device / "resource").read_text(),
)
os.pwrite(os.open(steady / "config", os.O_WRONLY), MEMORY_ON, COMMAND)
bar = mmap.mmap(os.open(steady / "resource0", os.O_RDWR), 0)
register = ctypes.c_uint32.from_buffer(bar, RDBAL)
register.value = PATTERN

if not os.fork():
    os.sched_setaffinity(0, {0})
    config = os.open(moving / "config", os.O_WRONLY)
    for _ in range(1000):
        os.pwrite(config, MEMORY_ON, COMMAND)
        os.pwrite(config, b"\0", COMMAND)
    sys.exit()

os.sched_setaffinity(0, {1})
wrong = 0
while not os.waitpid(-1, os.WNOHANG)[0]:
    wrong += sum(register.value != PATTERN for _ in range(1000))
print(wrong, "wrong")
