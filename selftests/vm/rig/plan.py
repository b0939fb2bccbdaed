# SPDX-License-Identifier: GPL-2.0
"""Read selftests/plan.toml: which programs run in which boot."""

import dataclasses
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import cache, machine
from .errors import RigError

PLAN = cache.REPO / "selftests" / "plan.toml"


@dataclass(frozen=True)
class Boot:
    """A [[boot]] table."""

    name: str
    kernels: Sequence[str]
    run: Sequence[str]  # each a program and its arguments
    optional: Sequence[str] = ()  # those kernels where it runs only on request
    dma: str = "none"
    cpus: int = 2
    possible_cpus: int = 0
    nodes: int = 1
    cards: int = 1
    nic: str = machine.DEFAULT_NIC
    memory_mb: int = 1024
    icount: bool = False
    driver: str = "bulk"
    append: Sequence[str] = ()  # kernel arguments
    expected: Sequence[str] = ()  # patterns of reports that are no failure
    timeout: float = 1200


@dataclass(frozen=True)
class Choice:
    """What the user asked for; None leaves the matter to the plan."""

    kernel: str
    boot: str | None = None
    dma: str | None = None
    cpus: int | None = None
    tests: str | None = None
    cards: int | None = None
    nic: str | None = None
    everything: bool = False


def load(path: Path = PLAN) -> list[Boot]:
    """The plan's boots, checked."""
    try:
        boots = [Boot(**t) for t in tomllib.loads(path.read_text())["boot"]]
        for boot in boots:
            machine.check(
                boot.dma, boot.cpus, boot.possible_cpus, boot.nodes, boot.cards
            )
            machine.check_nic(boot.nic)
    except (OSError, KeyError, TypeError, ValueError, RigError) as error:
        raise RigError(f"{path}: {error}") from None
    return boots


def select(boots: Sequence[Boot], choice: Choice) -> list[Boot]:
    """The boots to make.

    A DMA mode, a NIC or a count of CPUs or cards alone picks among the plan's
    boots. With tests or a boot's name there is one boot, and they set up its
    machine. Optional boots are left out if nothing but a kernel is chosen.
    """
    cpus = Boot.cpus if choice.cpus is None else choice.cpus
    cards = Boot.cards if choice.cards is None else choice.cards
    machine.check(choice.dma or Boot.dma, cpus, cards=cards)
    machine.check_nic(choice.nic or Boot.nic)
    ours = [boot for boot in boots if choice.kernel in boot.kernels]
    if choice.boot:
        found = [boot for boot in (*ours, *boots) if boot.name == choice.boot]
    elif choice.tests:
        found = [Boot("custom", [choice.kernel], [])]
    elif choice == Choice(choice.kernel):
        found = [boot for boot in ours if choice.kernel not in boot.optional]
    else:
        found = [
            boot
            for boot in ours
            if choice.dma in (None, boot.dma)
            and choice.cpus in (None, boot.cpus)
            and choice.cards in (None, boot.cards)
            and choice.nic in (None, boot.nic)
        ]
    if not found:
        known = ", ".join(boot.name for boot in ours) or "none"
        raise RigError(
            f"no boot of the plan matches; for {choice.kernel} it has: {known}."
            " With TESTS, any kernel, DMA mode, NIC and CPU count can be used"
        )
    if not (choice.boot or choice.tests):
        return found
    boot = found[0]
    run = [entry.strip() for entry in (choice.tests or "").split(",")]
    if choice.tests and not all(run):
        raise RigError(f"'{choice.tests}' has an empty entry between commas")
    return [
        dataclasses.replace(
            boot,
            run=run if choice.tests else boot.run,
            dma=choice.dma or boot.dma,
            cpus=choice.cpus or boot.cpus,
            cards=choice.cards or boot.cards,
            nic=choice.nic or boot.nic,
        )
    ]
