# SPDX-License-Identifier: GPL-2.0
"""What is measured."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from . import misses

DRIVERS = ("stock", "bulk", "dpdk")
# These bypass much of what the others switch, so those are measured without them.
TOP_FLAGS = ("dma-huge", "xdp-redirect-bulk")
FLAGS = (
    "dma-retain",
    "dma-direct",
    "dma-sg",
    "xdp-tx-bulk",
    "xdp-return-bulk",
    "xdp-recycle",
    "xdp-rings",
    "page-pool",
)
BURSTS = (1, 4, 16)
QUEUES = (1, 2, 4, 16)
SIZES = (60, 128, 256, 512, 1024)
MAX_COPYBREAK = 1024
# As a warm-up, this opens the window when the first frames are in the ring.
COLD = 1


@dataclass(frozen=True)
class Settings:
    """The part of a case that the guest program gets."""

    path: str  # where the frames go: see guest/main.c
    frames: int = 8192  # in the window
    warmup: int = 4096  # before it
    len: int = 60
    len_max: int | None = None  # mix the lengths from len to this
    burst: int | None = None  # frames every interval_us; None is overload
    interval_us: int | None = None
    ring: int = 512
    queues: int = 1
    vfs: int | None = None  # on each port, with no driver
    flags_off: tuple[str, ...] = ()
    flags_on: tuple[str, ...] = ()
    pass_every: int | None = None  # the last of so many frames; a power of 2
    backlog: int | None = None  # frames that wait in the Tx ring
    batch: int | None = None  # frames that a test run flushes at a time
    tx_copybreak: int | None = None
    rx_copybreak: int | None = None
    crossed: bool = False  # Tx completes on another CPU
    shuffled: bool = False  # free pages are not adjacent
    misses: bool = False  # simulate the caches and the IOTLB
    lines: bool = False  # that, and count each poll's cache lines
    memory: bool = False  # then see how much memory the port holds


@dataclass(frozen=True)
class Case:
    """A row of the benchmark, and where it runs unless told otherwise."""

    name: str
    title: str
    settings: Settings
    dma: tuple[str, ...] = ("none", "lazy")
    drivers: tuple[str, ...] = ("stock", "bulk")
    cpus: int = 1
    cards: int = 1
    kernels: tuple[str, ...] = ()  # the only ones that it runs on, if any


def _long(path: str, length: int = 60) -> Settings:
    return Settings(path, frames=32768, warmup=8192, len=length, lines=True)


def _short(path: str) -> Settings:
    return Settings(path, misses=True)


def _polls(path: str) -> Settings:
    """Full polls, with time between them for a second task or CPU to run."""
    return Settings(path, frames=4096, warmup=2048, burst=64, interval_us=1000)


_MODES = ("none", "lazy", "strict", "swiotlb")
_WITH_PT = (*_MODES, "pt")
_OURS = ("bulk",)

DROP = Case("drop", "XDP_DROP", _long("drop"), _MODES)
TX = Case("tx", "XDP_TX", _long("tx"), _MODES, DRIVERS)
REDIRECT = Case("redirect", "Redirect", _long("redirect"), _WITH_PT, DRIVERS)
LARGE = Case("redirect-1514", "Redirect, 1514 bytes", _long("redirect", 1514), _WITH_PT)
RECEIVE = Case("receive", "Stack: UDP receive", _short("receive"), _MODES)
FORWARD = Case("forward", "Stack: IPv4 forwarding", _short("forward"), _MODES)

HEADLINE = (DROP, TX, REDIRECT, LARGE, RECEIVE, FORWARD)

OTHER_PATHS = (
    Case("cpumap", "Redirect to a cpumap", _polls("cpumap")),
    Case("veth", "Redirect to a veth", _polls("veth")),
    Case("xsk-copy", "AF_XDP, copy mode", _polls("xsk-copy")),
    Case("xsk-zero-copy", "AF_XDP, zero-copy", _polls("xsk-zero-copy")),
    Case("tcp", "TCP stream, both ends", Settings("tcp"), ("none", "lazy", "swiotlb")),
)

LIGHT_LOAD = tuple(
    Case(
        f"{case.name}-burst{burst}",
        f"{case.title}, {burst} a poll",
        Settings(case.settings.path, 4096, 1024, burst=burst, interval_us=200),
    )
    for case in (DROP, TX, REDIRECT, RECEIVE, FORWARD)
    for burst in BURSTS
)

_TX = Settings("tx", lines=True)
_REDIRECT = Settings("redirect", lines=True)
_LARGE = replace(_REDIRECT, len=1514)
_FOREIGN = Settings("foreign", frames=32768, misses=True)

REWRITE = Case(
    "redirect-rewrite",
    "Redirect, rewriting headers",
    _long("redirect-rewrite"),
    drivers=DRIVERS,
)

UNFLATTERING = (
    Case("tx-rewrite", "XDP_TX, rewriting headers", replace(_TX, path="rewrite")),
    REWRITE,
    Case(
        "redirect-ifindex",
        "Redirect without a map",
        replace(_REDIRECT, path="redirect-ifindex"),
    ),
    Case("tx-mixed", "XDP_TX, 60 to 1514 bytes", replace(_TX, len_max=1514)),
    Case(
        "redirect-mixed", "Redirect, 60 to 1514 bytes", replace(_REDIRECT, len_max=1514)
    ),
    Case("foreign", "Redirect from another driver", _FOREIGN),
    Case(
        "foreign-1514",
        "Redirect from another driver, 1514 bytes",
        replace(_FOREIGN, len=1514),
    ),
    Case(
        "redirect-1514-shuffled",
        "Redirect, 1514 bytes, shuffled pages",
        replace(_LARGE, shuffled=True),
    ),
    *(
        Case(
            f"{case.name}-ring4096",
            f"{case.title}, 4096-entry rings",
            Settings(case.settings.path, warmup=16384, ring=4096, lines=True),
        )
        for case in (TX, REDIRECT)
    ),
)


def _both_sizes(case: Case) -> tuple[Case, Case]:
    large = replace(case.settings, len=1514)
    name, title = f"{case.name}-1514", f"{case.title}, 1514 bytes"
    return case, replace(case, name=name, title=title, settings=large)


def _passing(name: str, title: str, every: int) -> Case:
    settings = Settings("pass-some", warmup=COLD, pass_every=every, misses=True)
    return Case(name, title, settings)


_CONGESTED = Settings(
    "congested", 16384, COLD, burst=64, interval_us=250, backlog=350, misses=True
)

# Each of these two has a case at 60 bytes and one at 1514 in a row.
MIXED_TRAFFIC = tuple(
    _both_sizes(case)
    for case in (
        _passing("redirect-pass8", "Redirect, 1 in 8 passed", 8),
        _passing("redirect-pass2", "Redirect, 1 in 2 passed", 2),
        _passing("pass", "All passed", 1),
        Case("redirect-backlog", "Redirect, 350 frames waiting", _CONGESTED),
    )
)
DETOURS = tuple(
    _both_sizes(case)
    for case in (
        Case("redirect-traced", "Redirect, traced", Settings("traced")),
        Case("redirect-egress", "Redirect, egress program", Settings("egress")),
        Case("redirect-bond", "Redirect to a bond", Settings("bond")),
        Case("broadcast", "Broadcast to two ports", Settings("broadcast")),
        Case(
            "foreign-single",
            "Another driver's frames, one at a time",
            # A short window would see adaptive moderation still settling.
            Settings("foreign", 32768, 1024, batch=1),
        ),
        Case("xsk-echo", "AF_XDP echo, busy polling", Settings("xsk-echo", 16384)),
    )
)
# Debian's xdp-tools need a tracepoint that 7.3 no longer has.
XDP_TOOLS = tuple(
    _both_sizes(Case(path, f"`{command}`", Settings(path), kernels=("6.12",)))
    for path, command in (
        ("xdp-bench-map", "xdp-bench redirect-map"),
        ("xdp-bench-multi", "xdp-bench redirect-multi"),
        ("xdp-forward", "xdp-forward"),
    )
)
# Stock refuses a program at this MTU.
JUMBO = Case(
    "redirect-9000", "Redirect, 9000 bytes", Settings("jumbo", len=9000), drivers=_OURS
)
LONE_TX = _both_sizes(next(case for case in LIGHT_LOAD if case.name == "tx-burst1"))
HELD = _both_sizes(
    Case("pass-receive", "UDP under a program", Settings("pass-receive", 1024, 1024))
)

TWO_CARDS = tuple(
    Case(
        f"{case.name}-two-cards",
        f"{case.title}, two cards",
        replace(case.settings, lines=False, misses=True),
        ("none", "lazy", "strict"),
        cards=2,
    )
    for case in (REDIRECT, LARGE)
)

SHARING_CARDS = tuple(
    Case(
        f"{case.name}-shared",
        f"{case.title}, `dma-share-cards` on",
        replace(case.settings, flags_on=("dma-share-cards",)),
        ("lazy",),
        _OURS,
        cards=2,
    )
    for case in TWO_CARDS
)

MANY_CPUS = (
    *(
        Case(
            f"{case.name}-{place}-cpu",
            f"{case.title}, completed on {words} CPU",
            replace(
                _polls(case.settings.path),
                frames=16384,  # so that a run of the watchdog hardly shows
                warmup=8192,
                crossed=place == "other",
                lines=True,
            ),
            cpus=max(QUEUES),
        )
        for case in (TX, REDIRECT)
        for place, words in (("same", "the same"), ("other", "another"))
    ),
    *(
        Case(
            f"tx-queues{queues}",
            f"XDP_TX, queues: {queues}",
            Settings("tx", frames=32768, warmup=4096 * max(queues, 4), queues=queues),
            cpus=max(QUEUES),
        )
        for queues in QUEUES
    ),
)

BESIDE_VFS = tuple(
    Case(
        f"{case.name}-vfs",
        f"{case.title}, with 7 VFs",
        replace(case.settings, lines=False, vfs=7),
        drivers=_OURS,
    )
    for case in (TX, REDIRECT, LARGE)
)

FLAG_BASES = (TX, REDIRECT, LARGE)


def without(case: Case, *flags: str) -> Case:
    """A case on ours with some flags off. Any of FLAGS takes TOP_FLAGS with it."""
    top_only = set(flags) <= set(TOP_FLAGS)
    settings = Settings(
        case.settings.path,
        len=case.settings.len,
        flags_off=flags if top_only else (*TOP_FLAGS, *flags),
        misses=top_only,
    )
    name = "-no-".join([case.name, *flags])
    title = f"{case.title}, {' and '.join(flags)} off"
    return Case(name, title, settings, drivers=_OURS)


TOP_FLAG_SETS = (*((flag,) for flag in TOP_FLAGS), TOP_FLAGS)
FLAGS_OFF = tuple(
    without(case, *flags)
    for flags in (*TOP_FLAG_SETS, *((flag,) for flag in FLAGS))
    for case in FLAG_BASES
)


def _sweep(case: Case, dma: str) -> Iterator[Case]:
    """Each size on stock, and on ours with the copy forced off and on."""
    for size in SIZES:
        name, title = f"{case.name}-size{size}", f"{case.title}, {size} bytes"
        base = Settings(case.settings.path, frames=4096, warmup=2048, len=size)
        yield Case(name, title, base, (dma,), ("stock",))
        for word, limit in (("uncopied", 0), ("copied", MAX_COPYBREAK)):
            settings = (
                replace(base, rx_copybreak=limit)
                if case is RECEIVE
                else replace(base, tx_copybreak=limit, flags_off=("dma-huge",))
            )
            yield Case(f"{name}-{word}", f"{title}, {word}", settings, (dma,), _OURS)


SWEEPS = (*_sweep(REDIRECT, "lazy"), *_sweep(FORWARD, "lazy"), *_sweep(RECEIVE, "none"))

MEMORY = tuple(
    Case(
        f"{name}-memory",
        title,
        replace(settings, frames=2048, warmup=2048, misses=False, memory=True),
    )
    for name, title, settings in (
        ("idle", "Idle, with no program", Settings("idle")),
        ("drop", "After XDP_DROP", Settings("drop")),
        ("tx", "After XDP_TX", Settings("tx")),
        ("receive", "After UDP receive", Settings("receive")),
        ("pass2", "After passing half", Settings("pass-some", len=1514, pass_every=2)),
        ("backlog", "After a Tx backlog", replace(_CONGESTED, len=1514)),
    )
)
NO_XDP_RINGS = Case(
    "idle-memory-no-xdp-rings",
    "Idle, xdp-rings off",
    replace(MEMORY[0].settings, flags_off=("xdp-rings",)),
    ("none",),
    _OURS,
)


def _walk(name: str, title: str, kb: int, cpus: int = 1) -> Case:
    """Whole laps of the largest buffer, and so of each."""
    lap = 2 * misses.L2.kb * 1024 // misses.LINE_BYTES
    settings = Settings("walk", 4 * lap, lap, kb * 1024, crossed=cpus > 1, misses=True)
    return Case(name, title, settings, ("none",), ("stock",), cpus)


WALKS = (
    _walk("walk-l1", "A buffer of half the L1", misses.L1.kb // 2),
    _walk("walk-l2", "A buffer of half the L2", misses.L2.kb // 2),
    _walk("walk-memory", "A buffer of twice the L2", misses.L2.kb * 2),
    _walk("walk-shared", "Half the L2, two CPUs in turn", misses.L2.kb // 2, 2),
)

# Cases run in this order. What dma_map_sg costs depends on the order of the free
# pages, so the flags directly follow the headline, and shuffling comes late. VFs
# come last, as a port that has had some is not as it was.
ALL = {
    case.name: case
    for group in (
        HEADLINE,
        FLAGS_OFF,
        *MIXED_TRAFFIC,
        HELD,
        *DETOURS,
        [JUMBO],
        *XDP_TOOLS,
        OTHER_PATHS,
        LIGHT_LOAD,
        LONE_TX,
        SWEEPS,
        UNFLATTERING,
        TWO_CARDS,
        SHARING_CARDS,
        MANY_CPUS,
        MEMORY,
        [NO_XDP_RINGS],
        WALKS,
        BESIDE_VFS,
    )
    for case in group
}
