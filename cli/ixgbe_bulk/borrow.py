# SPDX-License-Identifier: GPL-2.0
"""Take an idle port for a while, and give it back as it was."""

import fcntl
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import bpf, system, users
from .port import Port, own_flags

STANDARD_MTU = 1500


@dataclass(frozen=True)
class Settings:
    """What ethtool and ip change on a borrowed port."""

    mtu: int
    flags: Mapping[str, bool]
    features: Mapping[str, bool]
    copybreak: int

    @classmethod
    def of(cls, port: Port) -> "Settings":
        """The present ones."""
        mtu = int(port.read("mtu"))
        return cls(mtu, port.flags(), port.features(), port.copybreak())


def _changes(old: Mapping[str, bool], new: Mapping[str, bool]) -> list[str]:
    changed = [name for name in new if new[name] != old[name]]
    return [word for name in changed for word in (name, "on" if new[name] else "off")]


def _commands(name: str, old: Settings, new: Settings) -> Iterator[list[str]]:
    if words := _changes(old.features, new.features):
        yield ["ethtool", "-K", name, *words]
    if words := _changes(old.flags, new.flags):
        yield ["ethtool", "--set-priv-flags", name, *words]
    if new.copybreak != old.copybreak:
        yield ["ethtool", "--set-tunable", name, "tx-copybreak", str(new.copybreak)]
    if new.mtu != old.mtu:
        yield ["ip", "link", "set", "dev", name, "mtu", str(new.mtu)]


def _put_back(path: Path, text: str) -> None:
    if system.read(path) not in (text, ""):
        path.write_text(text)


class Borrowed:
    """A port whose every change is undone when the stack unwinds."""

    def __init__(self, port: Port, stack: ExitStack) -> None:
        self.port = port
        self.index = port.index
        self.found = self._now = Settings.of(port)
        self._stack = stack
        self._link: int | None = None
        self._kept: set[Path] = set()
        self._affinity: dict[int, str] = {}
        self._was_up = "UP" in port.link()["flags"]
        # The kernel overwrites these at a change of the MTU or of the rings.
        self._keep(Path("/proc/sys/net/ipv6/conf", port.name, "mtu"))
        for path in port.path.glob("queues/tx-*/xps_cpus"):
            self._keep(path)
        stack.callback(self._restore)

    def _keep(self, path: Path) -> None:
        if path not in self._kept and (text := system.read(path)):
            self._kept.add(path)
            self._stack.callback(_put_back, path, text)

    def _restore(self) -> None:
        """Each step is taken even if one before it fails."""
        commands = list(_commands(self.port.name, Settings.of(self.port), self.found))
        if not self._was_up:
            commands.insert(0, ["ip", "link", "set", "dev", self.port.name, "down"])
        with ExitStack() as steps:
            for command in reversed(commands):
                steps.callback(system.run, *command)
            steps.callback(self._set_affinity, self._affinity)
            steps.callback(self.attach, None)

    def configure(
        self,
        flags: Mapping[str, bool],
        loopback: bool,
        mtu: int = STANDARD_MTU,
        copybreak: int | None = None,
    ) -> None:
        """Have the port up and fit for XDP. What is not named is as found."""
        new = Settings(
            mtu,
            {**self.found.flags, "legacy-rx": False, **flags},
            {**self.found.features, "lro": False, "loopback": loopback},
            self.found.copybreak if copybreak is None else copybreak,
        )
        for command in _commands(self.port.name, self._now, new):
            system.run(*command)
        self._now = new
        if self.port.read("operstate") != "up":
            system.run("ip", "link", "set", "dev", self.port.name, "up")

    def write(self, attribute: str, value: int) -> None:
        """Set a file in the port's sysfs folder."""
        self._keep(self.port.path / attribute)
        (self.port.path / attribute).write_text(str(value))

    def attach(self, program: int | None) -> None:
        """Attach, replace or detach. No program outlives this process."""
        if self._link is None and program is not None:
            self._link = bpf.link_xdp(program, self.index)
        elif self._link is not None and program is not None:
            bpf.relink(self._link, program)
        elif self._link is not None:
            link, self._link = self._link, None
            os.close(link)

    def _set_affinity(self, cpus: Mapping[int, str]) -> None:
        for vector, irq in self.port.irqs().items():
            if vector in cpus:
                (irq / "smp_affinity_list").write_text(cpus[vector])

    def pin(self, cpu_of: Callable[[int], int]) -> None:
        """Send each vector's interrupts to one CPU."""
        irqs = self.port.irqs()
        if not irqs:
            raise system.Error(f"{self.port.name} has no MSI-X interrupts to place")
        for vector, irq in irqs.items():
            self._affinity.setdefault(vector, system.read(irq / "smp_affinity_list"))
        self._set_affinity({vector: str(cpu_of(vector)) for vector in irqs})


def _claim(port: Port, stack: ExitStack) -> None:
    port.need_plain_name()
    if not own_flags(port.flags()):
        raise system.Error(
            f"{port.name} does not have ixgbe-bulk's data path: "
            "'ixgbe-bulk status' says why"
        )
    folder = os.open(port.path, os.O_RDONLY)
    stack.callback(os.close, folder)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise system.Error(f"{port.name} is in use by another ixgbe-bulk") from None
    if user := next(users.of(port), None):
        raise system.Error(f"{port.name} is in use by {user}; nothing was changed")


@contextmanager
def borrow(*ports: Port) -> Iterator[list[Borrowed]]:
    """Refuse unless all are idle. Restoring them cannot be interrupted."""
    system.need_root("take over a port")
    bpf.libbpf()
    with ExitStack() as stack:
        for port in ports:
            _claim(port, stack)
        try:
            yield [Borrowed(port, stack) for port in ports]
        finally:
            system.ignore_signals()
