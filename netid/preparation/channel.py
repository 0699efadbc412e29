"""Making one channel stationary: logarithm, cycles, trend and level shifts, or differences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from netid.preparation.cycles import find_cycles
from netid.preparation.mask import MIN_VALUES, is_discrete
from netid.preparation.persistence import has_unit_root, log_helps, memory
from netid.preparation.redundancy import unusable
from netid.preparation.spikes import find_spikes
from netid.preparation.transform import Baseline, Transform
from netid.preparation.trend import Trend, find_trend

MIN_ROWS = 50  # a shorter stretch cannot tell a trend or a cycle from persistence


@dataclass(frozen=True, eq=False)
class Channel:
    """One channel between two steps of preparation."""

    series: np.ndarray
    """NaN where it is unknown."""
    transform: Transform
    level: np.ndarray | None = None
    """Of a differenced channel, unless it is a meter: the series before differencing."""
    fitted: int = 0
    """How many numbers its baselines took from the data."""
    degree: int = 0
    """Of its trend."""
    spikes: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    """The rows that are to be masked."""

    def set_aside(self, reason: str | None) -> "Channel":
        """Without a reason, the channel stays as it is."""
        return replace(self, transform=Transform(set_aside=reason)) if reason else self


def make_stationary(
    channel: Channel, positions: np.ndarray, runs: Sequence[slice], calendar: Mapping[float, str]
) -> Channel:
    """Also find the spikes of what is left."""
    if channel.transform.set_aside:
        return channel
    channel = _stationary(channel.series, channel.transform, positions, runs, calendar)
    series = channel.series
    if len(spikes := find_spikes(series)) and not is_discrete(series[~np.isnan(series)]):
        channel = replace(channel, spikes=spikes)
    reason = channel.transform.set_aside or unusable(series, raw=True)
    if reason and channel.transform.differenced and np.isfinite(series).sum() < MIN_VALUES:
        reason = "wandering, and hardly ever measured in two rows running"
    return channel.set_aside(reason)


def _stationary(
    series: np.ndarray,
    transform: Transform,
    positions: np.ndarray,
    runs: Sequence[slice],
    calendar: Mapping[float, str],
) -> Channel:
    known = ~np.isnan(series)
    discrete = is_discrete(series[known])
    if not discrete:
        known[find_spikes(series)] = False
    calm, at = series[known], positions[known]
    stretches = [slice(*np.searchsorted(at, ends)) for ends in _stretches(positions, runs)]
    if max(part.stop - part.start for part in stretches) < MIN_ROWS:
        return Channel(series, transform)

    steps = np.diff(calm)
    meter = not discrete and _is_meter(steps)
    log = not (meter or discrete) and np.nanmin(series) > 0 and log_helps(calm)
    if meter:
        calm = np.cumsum(np.append(0, np.where(_resets(steps), np.median(steps), steps)))
    elif log:
        calm = np.log(calm)

    stretches = [part for part in stretches if part.stop > part.start]
    fits = [_fit_baseline(calm[part], at[part], calendar, not (discrete or meter)) for part in stretches]
    rest = np.concatenate(
        [calm[part] - fit.baseline(at[part]) for part, (fit, _) in zip(stretches, fits, strict=True)]
    )
    if np.ptp(rest) < 1e-5 * (size := np.ptp(calm)) or np.ptp(np.diff(rest)) < 1e-10 * size:
        return Channel(series, Transform(set_aside="a function of the clock"))
    shifts = sum(fit.shifts for fit, _ in fits)
    slow = shifts + sum(fit.degree for fit, _ in fits)
    differenced = meter or (not discrete and has_unit_root(rest, slow + shifts + len(fits) - 1))

    baselines = [fit.baseline for fit, _ in fits]
    removed = list(dict.fromkeys(cycle.label for baseline in baselines for cycle in baseline.cycles))
    if differenced or not (slow or (len(fits) > 1 and _levels_differ(baselines, rest))):
        baselines = [Baseline(b.start, np.zeros(1), np.zeros(1), 0.0, b.cycles) for b in baselines if removed]
        slow = 0
    else:
        parts = {"trend": slow > shifts, "level shifts": shifts > 0, "each run's level": len(fits) > 1}
        removed += [part for part, present in parts.items() if present]
    transform = replace(
        transform, log=log, differenced=differenced, baselines=tuple(baselines), removed=tuple(removed)
    )
    level, fitted = transform.level(series, positions), slow + sum(count for _, count in fits)
    if not differenced:
        return Channel(level, transform, None, fitted, max(fit.degree for fit, _ in fits))

    changes = np.diff(level, prepend=np.nan)
    changes[[run.start for run in runs]] = np.nan
    if meter and (resets := _resets(np.diff(series, prepend=np.nan))).any():
        changes[resets] = np.nan
        transform = replace(transform, masked=transform.masked | {"counter resets": int(resets.sum())})
    return Channel(changes, transform, None if meter else level, fitted)


def _stretches(positions: np.ndarray, runs: Sequence[slice]) -> list[tuple[int, int]]:
    """The ranges of position that share a baseline: runs do, if only an outage parts them."""
    firsts = [run.start for run in runs[1:]]
    cuts = [
        positions[row] for row in firsts if not 1 < positions[row] - positions[row - 1] <= len(positions) / 2
    ]
    return list(zip([positions[0], *cuts], [*cuts, positions[-1] + 1], strict=True))


def _fit_baseline(
    series: np.ndarray, positions: np.ndarray, calendar: Mapping[float, str], slow: bool
) -> tuple[Trend, int]:
    """One stretch's trend, with its cycles in its baseline, and the count of numbers in those."""
    cycles, count = find_cycles(series, positions, calendar) if len(series) >= MIN_ROWS else ([], 0)
    for cycle in cycles:
        series = series - cycle(positions)
    if slow and len(series) >= MIN_ROWS:
        trend = find_trend(series, positions)
    else:
        trend = Trend(Baseline(int(positions[0]), positions[-1:], np.array([series.mean()])), 0, 0)
    return replace(trend, baseline=replace(trend.baseline, cycles=tuple(cycles))), count


def _levels_differ(baselines: Sequence[Baseline], rest: np.ndarray) -> bool:
    """Whether the means of independent runs are further apart than their persistence explains."""
    decay = min(memory(rest), 0.95)
    chance = rest.var() * (1 + decay) / (1 - decay) * len(baselines) / len(rest)
    return bool(np.var([baseline.levels[0] for baseline in baselines]) > 3 * chance)


def _is_meter(steps: np.ndarray) -> bool:
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if rises < 20 or falls > 0.1 * rises:
        return False
    return bool(falls == 0 or np.count_nonzero(_resets(steps)) > 0.7 * falls)


def _resets(steps: np.ndarray) -> np.ndarray:
    return steps < -2 * np.median(steps[steps > 0])
