"""Taking a trend or a cycle out of all channels alike.

Fitting either also removes some of a channel's own movement. If a source keeps what its
target has lost, the link between them no longer fits, and other channels make up the difference.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netid.preparation.baseline.cycles import ROWS_PER_HARMONIC, fit_cycle
from netid.preparation.baseline.trend import smooth_trend
from netid.preparation.channel import MIN_ROWS, RUN_LEVELS, Channel
from netid.preparation.mask import is_discrete
from netid.preparation.persistence import memory
from netid.preparation.standards import MANY
from netid.preparation.transform import Baseline, Cycle, Transform

_FLEXIBLE = 4  # the degree of a trend


def treat_alike(channels: Sequence[Channel], positions: np.ndarray) -> list[Channel]:
    """Take the cycles and the trend that many channels have out of the others too."""
    stepped = [
        RUN_LEVELS in each.transform.removed and len(each.transform.baselines) == 1 for each in channels
    ]
    if 0 < sum(stepped) < MANY * len(channels):  # in short runs, a few slow channels only look so
        channels = [
            _with_run_levels(each, positions) if mark else each
            for each, mark in zip(channels, stepped, strict=True)
        ]
    cycles = common_cycles([channel.transform for channel in channels])
    degree = common_degree(np.array([channel.degree for channel in channels]))
    return [_aligned(each, positions, cycles, degree) if cycles or degree else each for each in channels]


def _with_run_levels(channel: Channel, positions: np.ndarray) -> Channel:
    transform = replace(channel.transform, baselines=(), removed=())
    return Channel(channel.series + channel.transform.baseline(positions), transform, spikes=channel.spikes)


def _aligned(
    channel: Channel, positions: np.ndarray, cycles: Sequence[tuple[float, str, int]], degree: int
) -> Channel:
    transform, fitted = channel.transform, channel.fitted
    if transform.set_aside or (transform.differenced and channel.level is None):
        return channel
    before = series = channel.series if channel.level is None else channel.level
    known = ~np.isnan(series)
    known[channel.spikes] = False
    for common in cycles:
        transform, cycle, count = remove_cycle(series[known], positions[known], transform, *common)
        if cycle is not None:
            series, fitted = series - cycle(positions), fitted + count
    smooth = not transform.differenced and len(transform.baselines) < 2 and known.sum() >= MIN_ROWS
    if smooth and channel.degree < degree and not is_discrete(series[known]):
        transform, trend = remove_trend(series[known], positions[known], transform, degree)
        series, fitted = series - trend(positions), fitted + degree - channel.degree
    if not transform.differenced:
        return replace(
            channel,
            series=series,
            transform=transform,
            fitted=fitted,
            degree=max(degree * smooth, channel.degree),
        )
    changes = channel.series + np.diff(series - before, prepend=np.nan)
    return replace(channel, series=changes, level=series, transform=transform, fitted=fitted)


def common_cycles(transforms: Sequence[Transform]) -> list[tuple[float, str, int]]:
    """Period, name and usual count of harmonics of the cycles that many channels have."""
    found = defaultdict(list)
    for transform in transforms:
        for cycle in transform.baselines[0].cycles if len(transform.baselines) == 1 else ():
            found[cycle.period, cycle.name].append(cycle.harmonics)
    usual = {
        key: int(np.median(counts))
        for key, counts in found.items()
        if len(counts) >= max(MANY * len(transforms), 2)
    }
    return sorted((*key, count) for key, count in usual.items())


def remove_cycle(
    series: np.ndarray, positions: np.ndarray, transform: Transform, period: float, name: str, harmonics: int
) -> tuple[Transform, Cycle | None, int]:
    """Fit a common cycle to a channel that has less of it. Also give the count of further numbers."""
    baseline = _baseline(transform)
    had = max((cycle.harmonics for cycle in baseline.cycles if cycle.period == period), default=0)
    if had >= harmonics or len(transform.baselines) > 1 or len(series) < ROWS_PER_HARMONIC * harmonics:
        return transform, None, 0
    cycle = fit_cycle(series, positions, period, name, harmonics, 1, memory(series))
    baselines = (replace(baseline, cycles=(*baseline.cycles, cycle)),)
    removed = tuple(dict.fromkeys([cycle.label, *transform.removed]))
    return replace(transform, baselines=baselines, removed=removed), cycle, 2 * (harmonics - had)


def common_degree(degrees: np.ndarray) -> int:
    """The degree of the flexible trends that many channels have; 1 if many have any trend; or 0."""
    flexible, many = np.sort(degrees[degrees >= _FLEXIBLE]), max(MANY * len(degrees), 2)
    return int(
        flexible[int((1 - MANY) * len(flexible))]
        if len(flexible) >= many
        else np.count_nonzero(degrees) >= many
    )


def remove_trend(
    series: np.ndarray, positions: np.ndarray, transform: Transform, degree: int
) -> tuple[Transform, Baseline]:
    """Fit a trend of the common degree to what is left of a channel."""
    baseline, further = _baseline(transform), smooth_trend(series, positions, degree)
    knots = np.union1d(baseline.knots, further.knots)
    levels = replace(baseline, cycles=())(knots) + further(knots)
    baselines = (replace(baseline, knots=knots, levels=levels, slope=baseline.slope + further.slope),)
    removed = tuple(dict.fromkeys([*transform.removed, "trend"]))
    return replace(transform, baselines=baselines, removed=removed), further


def _baseline(transform: Transform) -> Baseline:
    return transform.baselines[0] if transform.baselines else Baseline(0, np.zeros(1), np.zeros(1))
