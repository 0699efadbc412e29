"""From a record to prepared series, in steps that each take channels and return channels."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from netid.preparation.alike import treat_alike
from netid.preparation.channel import Channel, make_stationary
from netid.preparation.clock import Clock, start_clock
from netid.preparation.fill import LONGEST_MEMORY, fill
from netid.preparation.magnitude import unit_of, with_units
from netid.preparation.mask import mask_unmeasured
from netid.preparation.persistence import memory
from netid.preparation.prepared import Prepared
from netid.preparation.redundancy import dependent, unusable
from netid.preparation.spikes import glitches
from netid.preparation.transform import Transform
from netid.records import Record

_GLITCH_DOUBT = 10.0  # a masked spike may have been real, so rows that lean on it are not to be trusted

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def prepare(record: Record, raw: bool = False, mapper: Mapper = map) -> Prepared:
    """Prepare every channel; if ``raw``, only centre, scale and fill. ``mapper`` may run them in parallel."""
    clock, positions = start_clock(record)
    channels = list(mapper(partial(_screened, raw=raw), record.frame.to_numpy().T))
    if not raw:
        channels = _without_dependent(channels, list(record.frame.columns))
        stationary = partial(make_stationary, positions=positions, runs=record.runs, calendar=clock.periods())
        channels = list(mapper(stationary, channels))
        channels = treat_alike(channels, positions)
        channels = _without_real_bursts(channels)
    return _assembled(record, channels, clock, positions, mapper)


def _screened(measured: np.ndarray, raw: bool) -> Channel:
    """With all that is no measurement masked; set aside if nothing of use is left."""
    series = np.array(measured, np.float64)
    reason = unusable(series, raw)
    codes, masked = ((), {}) if reason or raw else mask_unmeasured(series)
    series /= unit_of(measured[~np.isin(measured, codes)] if codes else measured)
    reason = unusable(series, raw) if masked else reason
    return Channel(series, Transform(codes=codes, masked=masked, set_aside=reason))


def _without_dependent(channels: Sequence[Channel], names: Sequence[Hashable]) -> list[Channel]:
    usable = [place for place, channel in enumerate(channels) if not channel.transform.set_aside]
    made = dependent(np.array([channel.series for channel in channels]), usable, names) if usable else {}
    return [
        Channel(each.series, replace(made[place], codes=each.transform.codes)) if place in made else each
        for place, each in enumerate(channels)
    ]


def _without_real_bursts(channels: Sequence[Channel]) -> list[Channel]:
    """Keep as spikes only those that no other channel answers."""
    spikes = {place: channel.spikes for place, channel in enumerate(channels) if len(channel.spikes)}
    if not spikes:
        return list(channels)
    series = np.array([each.series * (np.nan if each.transform.set_aside else 1) for each in channels])
    spikes = glitches(series, spikes)
    return [
        replace(channel, spikes=spikes.get(place, channel.spikes)) for place, channel in enumerate(channels)
    ]


def _assembled(
    record: Record, channels: Sequence[Channel], clock: Clock, positions: np.ndarray, mapper: Mapper
) -> Prepared:
    values, transforms = np.zeros((len(channels), len(positions))), []
    doubts, levels, centers = {}, {}, {}
    for place, (channel, doubt) in enumerate(mapper(partial(_standardised, runs=record.runs), channels)):
        values[place] = channel.series
        transforms.append(channel.transform)
        if doubt.any():
            doubts[place] = doubt
        if channel.level is not None:
            centers[place] = float(np.nanmean(channel.level))
            level = (channel.level - centers[place]) / channel.transform.scale
            levels[place] = _fill_runs(level, 1.0, record.runs)[0]
    names, fitted = tuple(record.frame.columns), np.array([channel.fitted for channel in channels])
    return Prepared(
        names,
        values,
        doubts,
        levels,
        with_units(transforms, record),
        centers,
        fitted,
        record.runs,
        positions,
        clock,
    )


def _standardised(channel: Channel, runs: Sequence[slice]) -> tuple[Channel, np.ndarray]:
    """With its spikes masked, mean 0, variance 1 and no gap; and the error variance of each value."""
    transform, series, spikes = channel.transform, channel.series.copy(), channel.spikes
    series[spikes] = np.nan
    if reason := transform.set_aside or (unusable(series, raw=True) if len(spikes) else None):
        aside = Transform(codes=transform.codes, set_aside=reason, equals=transform.equals)
        return Channel(np.zeros(len(series)), aside), np.zeros(0)
    known = series[~np.isnan(series)]
    center, scale, decay = float(known.mean()), float(known.std()), min(memory(known), LONGEST_MEMORY)
    series, doubt = _fill_runs((series - center) / scale, decay, runs)
    doubt[spikes] = _GLITCH_DOUBT
    masked = {"jumps" if transform.differenced else "glitches": len(spikes)} if len(spikes) else {}
    transform = replace(transform, center=center, scale=scale, memory=decay, masked=transform.masked | masked)
    return replace(channel, series=series, transform=transform), doubt


def _fill_runs(series: np.ndarray, decay: float, runs: Sequence[slice]) -> tuple[np.ndarray, np.ndarray]:
    if len(runs) == 1 or not np.isnan(series).any():
        return fill(series, decay)
    filled, doubts = zip(*(fill(series[run], decay) for run in runs), strict=True)
    return np.concatenate(filled), np.concatenate(doubts)
