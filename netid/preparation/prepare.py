"""From a record to the arrays that the nodes are fitted to."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netid.preparation.alike import common_cycles, common_degree, remove_cycle, remove_trend
from netid.preparation.channel import MIN_ROWS, make_stationary
from netid.preparation.clock import Clock, start_clock
from netid.preparation.fill import fill
from netid.preparation.mask import is_discrete, mask_unmeasured
from netid.preparation.persistence import memory
from netid.preparation.redundancy import dependent, unusable
from netid.preparation.spikes import find_spikes, glitches
from netid.preparation.transform import Transform
from netid.records import Record
from netid.wording import first_few

_GLITCH_DOUBT = 10.0  # a masked spike may have been real, so rows that lean on it are not to be trusted

Mapper = Callable[[Callable[[int], Any], Iterable[int]], Iterator[Any]]


@dataclass(frozen=True, eq=False)
class Prepared:
    """Stationary series of mean 0 and variance 1, as (channels, rows). A channel set aside is all 0."""

    names: tuple[Hashable, ...]
    values: np.ndarray
    """With gaps filled from the past."""
    doubts: dict[int, np.ndarray]
    """For the channels with gaps, the error variance of each value; 0 for a measured one."""
    levels: dict[int, np.ndarray]
    """For differenced channels, the series before differencing, on the scale of ``values``."""
    transforms: tuple[Transform, ...]
    level_centers: dict[int, float]
    fitted: np.ndarray
    """How many numbers each channel's baselines took from the data."""
    runs: tuple[slice, ...]
    positions: np.ndarray
    clock: Clock

    @property
    def usable(self) -> np.ndarray:
        return np.array([transform.set_aside is None for transform in self.transforms])

    def measured(self, channel: int) -> np.ndarray:
        """The rows where a channel has a value of its own."""
        doubt = self.doubts.get(channel)
        return np.ones(self.values.shape[1], bool) if doubt is None else doubt == 0


def prepare(record: Record, raw: bool = False, mapper: Mapper = map) -> Prepared:
    """Prepare every channel; if ``raw``, only centre, scale and fill. ``mapper`` may run them in parallel."""
    names = tuple(record.frame.columns)
    values = np.array(record.frame.to_numpy().T, np.float64, order="C")
    clock, positions = start_clock(record)
    calendar, channels = clock.periods(), range(len(names))
    levels: dict[int, np.ndarray] = {}
    doubts: dict[int, np.ndarray] = {}
    spikes: dict[int, np.ndarray] = {}
    centers: dict[int, float] = {}
    fitted, degrees = np.zeros((2, len(names)), np.int64)

    def screen(channel: int) -> Transform:
        if (reason := unusable(values[channel], raw)) or raw:
            return Transform(set_aside=reason)
        codes, masked = mask_unmeasured(values[channel])
        return Transform(
            codes=codes, masked=masked, set_aside=unusable(values[channel], raw) if masked else None
        )

    def steady(channel: int) -> Transform:
        if transforms[channel].set_aside:
            return transforms[channel]
        result = make_stationary(values[channel], transforms[channel], positions, record.runs, calendar)
        series = values[channel]
        series[:], fitted[channel], degrees[channel] = result.series, result.fitted, result.degree
        if result.level is not None:
            levels[channel] = result.level
        if len(rows := find_spikes(series)) and not is_discrete(series[~np.isnan(series)]):
            spikes[channel] = rows
        return replace(result.transform, set_aside=result.transform.set_aside or unusable(series, raw=True))

    def align(channel: int) -> Transform:
        transform = transforms[channel]
        if transform.set_aside or (transform.differenced and channel not in levels):
            return transform
        series = levels.get(channel, values[channel])
        known = ~np.isnan(series)
        known[spikes.get(channel, positions[:0])] = False
        for common in cycles:
            transform, cycle, count = remove_cycle(series[known], positions[known], transform, *common)
            if cycle is not None:
                series -= (profile := cycle(positions))
                values[channel, 1:] -= np.diff(profile) if transform.differenced else 0
                fitted[channel] += count
        smooth = not transform.differenced and len(transform.baselines) < 2 and known.sum() >= MIN_ROWS
        if smooth and degrees[channel] < degree and not is_discrete(series[known]):
            transform, trend = remove_trend(series[known], positions[known], transform, degree)
            series -= trend(positions)
            fitted[channel] += degree - degrees[channel]
        return transform

    def finish(channel: int) -> Transform:
        transform, series, masked = transforms[channel], values[channel], spikes.get(channel, positions[:0])
        series[masked] = np.nan
        if reason := transform.set_aside or (unusable(series, raw=True) if len(masked) else None):
            series[:] = 0
            levels.pop(channel, None)
            return Transform(set_aside=reason)
        known = series[~np.isnan(series)]
        center, scale, decay = float(known.mean()), float(known.std()), memory(known)
        series[:], doubt = _fill_runs((series - center) / scale, min(decay, 0.9999), record.runs)
        doubt[masked] = _GLITCH_DOUBT
        if len(known) < len(series):
            doubts[channel] = doubt
        if channel in levels:
            centers[channel] = float(np.nanmean(levels[channel]))
            levels[channel] = _fill_runs((levels[channel] - centers[channel]) / scale, 1.0, record.runs)[0]
        counts = transform.masked | (
            {"jumps" if transform.differenced else "glitches": len(masked)} if len(masked) else {}
        )
        return replace(transform, center=center, scale=scale, memory=min(decay, 0.9999), masked=counts)

    transforms = list(mapper(screen, channels))
    if not raw:
        usable = [channel for channel in channels if not transforms[channel].set_aside]
        for channel, reason in (dependent(values, usable, list(map(str, names))) if usable else {}).items():
            transforms[channel] = Transform(set_aside=reason)
        transforms = list(mapper(steady, channels))
        cycles, degree = common_cycles(transforms), common_degree(degrees)
        if cycles or degree:
            transforms = list(mapper(align, channels))
        for channel in channels:
            if transforms[channel].set_aside:
                values[channel] = np.nan
        spikes = glitches(values, spikes)
    finished = tuple(mapper(finish, channels))
    return Prepared(names, values, doubts, levels, finished, centers, fitted, record.runs, positions, clock)


def _fill_runs(series: np.ndarray, decay: float, runs: Sequence[slice]) -> tuple[np.ndarray, np.ndarray]:
    if len(runs) == 1 or not np.isnan(series).any():
        return fill(series, decay)
    filled, doubts = zip(*(fill(series[run], decay) for run in runs), strict=True)
    return np.concatenate(filled), np.concatenate(doubts)


def describe_preparation(names: Sequence[Hashable], transforms: Sequence[Transform]) -> list[str]:
    """A line for each step: what was done, and to which channels."""
    channels: dict[str, list[str]] = defaultdict(list)
    for name, transform in zip(names, transforms, strict=True):
        for action in transform.actions:
            found = channels[re.sub(r"^[\d.e+]+-sample", "another", action)]
            found += [] if found and found[-1] == str(name) else [str(name)]
    lines = []
    for action, found in channels.items():
        shown = len(found) if action.startswith("set aside") or len(found) <= 6 else 5
        listed = first_few(found, shown)
        lines.append(
            f"{action[0].upper()}{action[1:]}: {'all channels' if len(found) == len(names) > 1 else listed}."
        )
    return lines
