"""Making one channel stationary: logarithm, cycles, trend and level shifts, or differences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from netid.preparation.baseline.cycles import find_cycles
from netid.preparation.baseline.trend import Trend, find_trend
from netid.preparation.mask import is_discrete
from netid.preparation.persistence import WANDERING, has_unit_root, memory
from netid.preparation.redundancy import unusable
from netid.preparation.spikes import find_spikes
from netid.preparation.standards import FEW, MANY, MIN_VALUES
from netid.preparation.transform import Baseline, Transform

MIN_ROWS = 50  # a shorter stretch cannot tell a trend or a cycle from persistence
RUN_LEVELS = "each run's level"
_APART = 3.0  # the variance of the runs' means over what chance gives
_SHIFT_PRICE = 3.0  # in numbers: its size, and its place among all rows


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

    shifts: int = 0
    differences: bool | None = None
    """The user's choice, if there is one."""

    @property
    def fitted_by_calendar(self) -> int:
        """The part of ``fitted`` that the calendar's cycles took."""
        cycles = [cycle for baseline in self.transform.baselines for cycle in baseline.cycles]
        named = sum(cycle.harmonics for cycle in cycles if cycle.name)
        share = named / sum(cycle.harmonics for cycle in cycles) if named else 0
        return round(share * (self.fitted - self.degree - self.shifts))

    @property
    def price(self) -> float:
        """The nats that its baselines cost: Schwarz's price for a trend, and three times that for a shift.

        A cycle's many small harmonics pay only Akaike's.
        """
        return (
            2 * self.fitted
            - self.fitted_by_calendar
            + 0.5 * np.log(len(self.series)) * (self.degree + _SHIFT_PRICE * self.shifts)
        )

    def set_aside(self, reason: str | None) -> "Channel":
        """Without a reason, the channel stays as it is."""
        return replace(self, transform=Transform(set_aside=reason)) if reason else self


def make_stationary(
    channel: Channel, positions: np.ndarray, runs: Sequence[slice], calendar: Mapping[float, str]
) -> Channel:
    """Also find the spikes of what is left."""
    if channel.transform.set_aside:
        return channel
    channel = _stationary(channel, positions, runs, calendar)
    series = channel.series
    if len(spikes := find_spikes(series)) and not is_discrete(series[~np.isnan(series)]):
        channel = replace(channel, spikes=spikes)
    return channel.set_aside(channel.transform.set_aside or unusable(series, raw=True))


def as_measured(screened: Channel, cleaned: Channel, positions: np.ndarray, runs: Sequence[slice]) -> Channel:
    """The cleaned channel with its spikes, trend, shifts and all cycles but the calendar's put back."""
    transform = cleaned.transform
    calendar = [tuple(cycle for cycle in each.cycles if cycle.name) for each in transform.baselines]
    kept = {cycle.label for cycles in calendar for cycle in cycles} | ({RUN_LEVELS})
    removed = tuple(part for part in transform.removed if part in kept)
    if transform.set_aside or removed == transform.removed:
        return replace(cleaned, spikes=cleaned.spikes[:0]) if len(cleaned.spikes) else cleaned
    baselines = tuple(
        Baseline(each.start, np.zeros(1), each.levels.mean(keepdims=True), 0.0, cycles)
        for each, cycles in zip(transform.baselines, calendar, strict=True)
    )
    transform = replace(transform, baselines=baselines if removed else (), removed=removed)
    level = transform.level(screened.series, positions)
    channel = Channel(level, transform, fitted=cleaned.fitted_by_calendar)
    if transform.differenced:
        changes = np.where(np.isnan(cleaned.series), np.nan, np.diff(level, prepend=np.nan))
        return replace(channel, series=changes, level=None if cleaned.level is None else level)
    known = level[~np.isnan(level)]
    if (
        screened.differences is None
        and len(runs) == 1
        and _may_difference(screened.series)
        and has_unit_root(known, 0, transform.log)
    ):
        return _differenced(channel, runs)
    return channel


def _stationary(
    channel: Channel, positions: np.ndarray, runs: Sequence[slice], calendar: Mapping[float, str]
) -> Channel:
    series, transform, chosen = channel.series, channel.transform, channel.differences
    known = ~np.isnan(series)
    discrete = is_discrete(series[known])
    if not discrete:
        known[find_spikes(series)] = False
    calm, at = np.log(series[known]) if transform.log else series[known], positions[known]
    stretches = [slice(*np.searchsorted(at, ends)) for ends in _stretches(positions, runs)]
    stretches = [part for part in stretches if part.stop > part.start]
    if max(part.stop - part.start for part in stretches) < MIN_ROWS:
        plain = Channel(transform.level(series, positions), transform)
        return (
            replace(_differenced(plain, runs), level=None)
            if chosen
            else _without_run_levels(plain, positions, runs)
        )

    steps, free = np.diff(calm), chosen is None and _may_difference(series)
    if meter := free and is_meter(steps):
        calm = np.cumsum(np.append(0, np.where(_resets(steps), np.median(steps), steps)))
    fits = [
        _fit_baseline(calm[part], at[part], calendar, not (discrete or meter or chosen)) for part in stretches
    ]
    baselines = [fit.baseline for fit, _ in fits]
    rest = np.concatenate(
        [calm[part] - line(at[part]) for part, line in zip(stretches, baselines, strict=True)]
    )
    cycles = [cycle for baseline in baselines for cycle in baseline.cycles]
    if np.ptp(rest) < 1e-5 * (size := np.ptp(calm)) or np.ptp(np.diff(rest)) < 1e-10 * size:
        if meter or any(cycle.name for cycle in cycles):
            return channel.set_aside("a function of the clock")
        return Channel(transform.level(series, positions), transform)  # a test signal, or a set point
    shifts = sum(fit.shifts for fit, _ in fits)
    slow = shifts + sum(fit.degree for fit, _ in fits)
    differenced = (
        chosen or meter or (free and has_unit_root(rest, slow + shifts + len(fits) - 1, transform.log))
    )

    removed = list(dict.fromkeys(cycle.label for cycle in cycles))
    means = np.array([baseline.levels[0] for baseline in baselines])
    if differenced or not (slow or _levels_differ(means, rest)):
        baselines = [Baseline(b.start, np.zeros(1), np.zeros(1), 0.0, b.cycles) for b in baselines if removed]
        slow = 0
    else:
        parts = {"trend": slow > shifts, "level shifts": shifts > 0, RUN_LEVELS: len(fits) > 1}
        removed += [part for part, present in parts.items() if present]
    transform = replace(transform, baselines=tuple(baselines), removed=tuple(removed))
    channel = Channel(
        transform.level(series, positions), transform, fitted=slow + sum(count for _, count in fits)
    )
    if not differenced:
        return replace(channel, degree=max(fit.degree for fit, _ in fits), shifts=shifts)
    channel = _differenced(channel, runs)
    if meter and (resets := _resets(np.diff(series, prepend=np.nan))).any():
        channel.series[resets] = np.nan
        masked = transform.masked | {"counter resets": int(resets.sum())}
        channel = replace(channel, transform=replace(channel.transform, masked=masked))
    return replace(channel, level=None) if meter or chosen else channel


def _may_difference(series: np.ndarray) -> bool:
    """Not a switch, nor a channel that is seldom measured twice running."""
    known = ~np.isnan(series)
    return not is_discrete(series[known]) and np.count_nonzero(known[1:] & known[:-1]) > 0.5 * known.sum()


def _differenced(channel: Channel, runs: Sequence[slice]) -> Channel:
    changes = np.diff(channel.series, prepend=np.nan)
    changes[[run.start for run in runs]] = np.nan
    transform = replace(channel.transform, differenced=True)
    return replace(channel, series=changes, level=channel.series, transform=transform)


def _without_run_levels(channel: Channel, positions: np.ndarray, runs: Sequence[slice]) -> Channel:
    """Runs that are too short for baselines of their own share one that steps from mean to mean."""
    series, starts = channel.series, [run.start for run in runs]
    known = ~np.isnan(series)
    counts = np.add.reduceat(known, starts)
    means = np.where(
        counts, np.add.reduceat(np.nan_to_num(series), starts) / np.maximum(counts, 1), np.nanmean(series)
    )
    knots = positions[[row for run in runs for row in (run.start, run.stop - 1)]]
    baseline = Baseline(int(positions[0]), knots, means.repeat(2))
    rest = series - baseline(positions)
    if not _levels_differ(means, rest[known]):
        return channel
    transform = replace(channel.transform, baselines=(baseline,), removed=(RUN_LEVELS,))
    return Channel(rest, transform, fitted=len(runs))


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


def _levels_differ(means: np.ndarray, rest: np.ndarray) -> bool:
    """Whether the means of independent runs are further apart than their persistence explains."""
    decay = min(memory(rest), WANDERING)
    chance = rest.var() * (1 + decay) / (1 - decay) * len(means) / len(rest)
    return len(means) > 1 and bool(means.var() > _APART * chance)


def is_meter(steps: np.ndarray) -> bool:
    """Whether a series only rises, but for resets."""
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if rises < 2 * MIN_VALUES or falls > 2 * FEW * rises:
        return False
    return bool(falls == 0 or np.count_nonzero(_resets(steps)) > (1 - MANY) * falls)


def _resets(steps: np.ndarray) -> np.ndarray:
    return steps < -2 * np.median(steps[steps > 0])
