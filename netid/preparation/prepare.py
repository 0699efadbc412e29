"""From a record to prepared series, in steps that each take channels and return channels."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from netid.preparation.alike import treat_alike
from netid.preparation.channel import Channel, as_measured, make_stationary
from netid.preparation.choices import with_logarithms
from netid.preparation.clock import Clock, start_clock
from netid.preparation.fill import LONGEST_MEMORY, fill
from netid.preparation.magnitude import unit_of, with_units
from netid.preparation.mask import mask_unmeasured
from netid.preparation.persistence import memory
from netid.preparation.prepared import Prepared
from netid.preparation.redundancy import dependent, unusable
from netid.preparation.transform import Transform
from netid.records import Record

_GLITCH_DOUBT = 10.0  # a masked spike may have been real, so rows that lean on it are not to be trusted

_Item = TypeVar("_Item")
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@dataclass(frozen=True, eq=False)
class Proposal:
    """Every channel with all the parts taken out that it suggests by itself, and with only the calendar's."""

    record: Record
    clock: Clock
    positions: np.ndarray
    cleaned: Sequence[Channel]
    measured: Sequence[Channel]

    @cached_property
    def changed(self) -> set[int]:
        """The channels in which the two differ."""
        return {place for place, each in enumerate(self.cleaned) if each is not self.measured[place]}

    @cached_property
    def accepted(self) -> Prepared:
        """With every proposal."""
        frame = self.record.frame
        nothing = Prepared(
            names=tuple(frame.columns),
            values=np.broadcast_to(0.0, frame.shape[::-1]),
            doubts={},
            levels={},
            transforms=(Transform(),) * frame.shape[1],
            level_centers={},
            removed={},
            fitted=np.zeros(frame.shape[1], np.int64),
            tied=np.mean(np.diff(frame.to_numpy(), axis=0) == 0, axis=0) > 0.5,
            runs=self.record.runs,
            positions=self.positions,
            clock=self.clock,
        )
        prepared = _with_channels(nothing, dict(enumerate(self.cleaned)))
        return replace(prepared, transforms=with_units(prepared.transforms, self.record))

    def declined(self, channels: Collection[int]) -> Prepared:
        """With the proposals for these channels turned down, and all others accepted."""
        return _with_channels(self.accepted, {place: self.measured[place] for place in channels})


def propose(
    record: Record, raw: bool = False, mapper: Mapper = map, chosen: Mapping[int, str] | None = None
) -> Proposal:
    """If ``raw``, channels are only centred, scaled and filled. ``mapper`` may run them in parallel."""
    clock, positions = start_clock(record)
    channels = list(mapper(partial(_screened, raw=raw), record.frame.to_numpy().T))
    if raw:
        return Proposal(record, clock, positions, channels, channels)
    channels = _without_dependent(channels, list(record.frame.columns))
    channels = with_logarithms(channels, chosen or {}, list(map(str, record.frame.columns)))
    stationary = partial(make_stationary, positions=positions, runs=record.runs, calendar=clock.periods())
    cleaned = treat_alike(list(mapper(stationary, channels)), positions)
    measured = [as_measured(*both, positions, record.runs) for both in zip(channels, cleaned, strict=True)]
    return Proposal(record, clock, positions, cleaned, measured)


def prepare(record: Record, raw: bool = False) -> Prepared:
    """With every proposal accepted."""
    return propose(record, raw).accepted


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


def _with_channels(prepared: Prepared, channels: Mapping[int, Channel]) -> Prepared:
    """With these channels in place of those that it has, in the same units."""
    values, transforms, fitted = prepared.values.copy(), list(prepared.transforms), prepared.fitted.copy()

    def others(by_channel: Mapping[int, _Item]) -> dict[int, _Item]:
        return {place: each for place, each in by_channel.items() if place not in channels}

    doubts, levels, removed = map(others, (prepared.doubts, prepared.levels, prepared.removed))
    centers = others(prepared.level_centers)
    for place, given in channels.items():
        channel, doubt = _standardised(given, prepared.runs)
        values[place], fitted[place] = channel.series, given.fitted
        transforms[place] = replace(channel.transform, unit=transforms[place].unit)
        if channel.transform.baselines:
            baseline = channel.transform.baseline(prepared.positions)
            baseline = np.diff(baseline, prepend=baseline[0]) if channel.transform.differenced else baseline
            removed[place] = ((baseline - baseline.mean()) / (baseline.std() + 1e-300)).astype(np.float32)
        if doubt.any():
            doubts[place] = doubt
        if channel.level is not None:
            centers[place] = float(np.nanmean(channel.level))
            level = (channel.level - centers[place]) / channel.transform.scale
            levels[place] = _fill_runs(level, 1.0, prepared.runs)[0]
    return replace(
        prepared,
        values=values,
        doubts=doubts,
        levels=levels,
        transforms=tuple(transforms),
        level_centers=centers,
        removed=removed,
        fitted=fitted,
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
