# SPDX-License-Identifier: GPL-2.0
"""Which CPUs "bench" measures, which send, and what perf counts on them."""

import re
import shutil
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from . import system

MOST_SENDERS = 4
THREADS = "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list"
EVENTS = ("cycles", "instructions")


def _cores(cpus: Sequence[int]) -> set[int]:
    """Those CPUs, and all that share a core with one."""
    return set(cpus).union(*(system.cpu_set(system.read(THREADS % n)) for n in cpus))


def of_vector(usable: Sequence[int], vector: int) -> int:
    """That CPU's XDP Tx ring belongs to the vector, as does its Rx queue."""
    return usable[vector % len(usable)]


@dataclass(frozen=True)
class Layout:
    """No core both sends and is measured."""

    queues: Sequence[int]
    measured: Sequence[int]
    senders: Sequence[int]

    @classmethod
    def of(
        cls, usable: Sequence[int], near: set[int], queues: Collection[int], every: bool
    ) -> "Layout":
        """One of the queues, near the card if it can be, or all that can be had."""
        cpu = {queue: of_vector(usable, queue) for queue in sorted(queues)}
        if every:
            senders = list(usable[: min(max(len(usable) // 4, 1), MOST_SENDERS)])
            chosen = [queue for queue in cpu if cpu[queue] not in _cores(senders)]
        else:
            chosen = [min(cpu, key=lambda q: (cpu[q] not in near, cpu[q] == usable[0]))]
            busy = _cores([cpu[chosen[0]]])
            senders = [each for each in usable if each not in busy][:MOST_SENDERS]
        if not chosen or not senders:
            raise system.Error("this needs one core to send, and another with a queue")
        return cls(chosen, sorted({cpu[queue] for queue in chosen}), senders)


def events_in(report: str) -> dict[str, int]:
    """What "perf stat -x," has counted. A hybrid CPU has cpu_core/cycles/."""
    pattern = rf"^(\d+),,(?:\w+/)?({'|'.join(EVENTS)})"
    found: dict[str, int] = {}
    for count, name in re.findall(pattern, report, re.MULTILINE):
        found[name] = found.get(name, 0) + int(count)
    return found


def count_events(cpus: Sequence[int], seconds: int) -> dict[str, int]:
    """Takes that long, also without perf."""
    if not shutil.which("perf"):
        time.sleep(seconds)
        return {}
    stat = ["perf", "stat", "-x,", "--log-fd=1", "-C", ",".join(map(str, cpus))]
    return events_in(system.run(*stat, "-e", ",".join(EVENTS), "sleep", str(seconds)))
