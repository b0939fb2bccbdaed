# SPDX-License-Identifier: GPL-2.0
"""The figures of "bench", each from one or more trials."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from .stage import Trial

# The CRC, which sizes include and lengths do not; the preamble and the gap.
CRC, BETWEEN_FRAMES = 4, 20
# Two rates are taken for equal within this share.
CLOSE = 0.98
SEARCH_STEPS = 6
FEWEST_PROBES = 10


@dataclass(frozen=True)
class Latency:
    """From the generator through the port to the sink, in microseconds."""

    load_pps: float
    probes: int
    median_us: float
    p99_us: float
    max_us: float


@dataclass
class Result:
    """Its fields are the keys of a result in "bench --json"."""

    case: str
    size: str
    driver: str  # "stock" or "bulk"
    cpus: Sequence[int]
    pps: float
    limit: str  # "wire", "generator" or "port"
    cycles: float | None  # for each frame
    instructions: float | None
    verdicts: Mapping[str, float] = field(default_factory=dict)  # shares
    no_loss_pps: float | None = None
    latency: Latency | None = None


def wire_rate(mbps: int, lengths: Sequence[int]) -> float:
    """The most frames a second that a link carries."""
    return mbps * 1e6 / 8 / (statistics.fmean(lengths) + CRC + BETWEEN_FRAMES)


def limit(trial: Trial, wire: float) -> str:
    """What kept a trial at full speed from going faster."""
    if trial.rate >= CLOSE * wire:
        return "wire"
    if trial.offered is None:
        return "port"
    # What the sender's own ring refuses is the port's doing only if that paused it.
    reached = trial.offered if trial.paused else trial.sent
    return "generator" if trial.handled >= CLOSE * reached else "port"


def no_loss_rate(at: Callable[[float], Trial], highest: float) -> float | None:
    """A binary search, as in RFC 2544. Returns a rate that a trial has reached,
    or None if frames circle and so hide the losses.
    """
    low, high, rate, best = 0.0, highest, highest, 0.0
    for _ in range(1 + SEARCH_STEPS):
        trial = at(rate)
        if trial.offered is None or CLOSE * trial.sent > trial.offered:
            return None
        if trial.handled >= trial.offered:
            low, best = rate, max(best, trial.rate)
        else:
            high = rate
        if low == high:
            break
        rate = (low + high) / 2
    return best


def latency(trial: Trial) -> Latency | None:
    """None if the program does not send the probes on."""
    if len(trial.trips_ns) < FEWEST_PROBES:
        return None
    trips = [ns / 1000 for ns in trial.trips_ns]
    percentiles = statistics.quantiles(trips, n=100, method="inclusive")
    return Latency(trial.rate, len(trips), percentiles[49], percentiles[98], max(trips))
