"""``forecast``: the network run forward, corrected, and put back into the channels' own units."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.dynamics import MAX_STEPS, Dynamics
from netid.analysis.common.names import listed, require_step, with_channels
from netid.analysis.common.unknown import unknown_notes
from netid.analysis.forecast.calibration import MIN_ORIGINS, ErrorModel
from netid.analysis.forecast.history import History, recent_history
from netid.analysis.forecast.identities import keep_identities
from netid.analysis.forecast.wrapping import Circle
from netid.errors import InputError
from netid.network.result import Network
from netid.network.settings import check_share, whole_number
from netid.notebook import html_view
from netid.preparation.magnitude import without_units
from netid.records import Record, as_record, future_index

_LEARNED = 100  # horizons, or one cycle if that is longer; beyond them the last corrections repeat
_EXACT = 500  # horizons; beyond them the variance grows in a straight line
_PRIOR_ERRORS = 10  # the network's own variance counts as much as this many past errors


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """Frames of [time, channel] in the channels' own units, for the rows that follow the data."""

    mean: pd.DataFrame
    lower: pd.DataFrame
    upper: pd.DataFrame
    level: float
    """The probability that a value lies between ``lower`` and ``upper``."""
    past: pd.DataFrame
    """The last rows of the data, up to the origin."""
    notes: tuple[str, ...] = ()

    def table(self) -> pd.DataFrame:
        """A row for each time and channel: time, channel, step, mean, lower, upper."""
        steps, count = self.mean.shape
        table = {
            "time": self.mean.index.repeat(count),
            "channel": self.mean.columns[np.tile(np.arange(count), steps)],
            "step": np.arange(1, steps + 1).repeat(count),
        }
        parts = {name: getattr(self, name).to_numpy().ravel() for name in ("mean", "lower", "upper")}
        return pd.DataFrame(table | parts)

    def __repr__(self) -> str:
        return f"<Forecast: {len(self.mean)} steps of {self.mean.shape[1]} channels>"

    def _repr_html_(self) -> str:
        return html_view(repr(self), self.table(), self.notes)


def forecast(network: Network, data: Any = None, steps: int = 12, level: float = 0.9) -> Forecast:
    """Forecast all channels for the ``steps`` rows after the last row of ``data``.

    Parameters
    ----------
    network
        From :func:`netid.infer` or :func:`netid.load`.
    data
        The record up to the origin; by default the one that the network was fitted to. Give all that you
        have: the last 3,000 rows bring levels and cycles up to date, and calibrate the intervals.
    steps
        How many rows to forecast.
    level
        The probability that a value lies in its interval.

    Examples
    --------
    >>> import netid
    >>> frame = netid.simulate.building().frame
    >>> netid.forecast(netid.infer(frame), frame, steps=4).mean.shape
    (4, 15)
    """
    check_share("level", level, 0.9)
    steps = whole_number("steps", steps, 1, MAX_STEPS)
    dynamics, record, notes = Dynamics.of(network), _matching_record(network, data), []
    past = record.frame.iloc[record.runs[-1]]
    units = np.array([transform.unit for transform in network.transforms.values()])
    if (units != 1).any():
        network, record = _without_units(network), replace(record, frame=record.frame / units)
    if (growth := dynamics.growth()) > 1:
        dynamics = dynamics.damped(1 / growth)
        if growth > 1.001:
            notes.append(f"The network's responses grow by {growth - 1:.1%} a step; they were held level.")
    history = recent_history(network, dynamics, record)
    future = history.positions[-1] + np.arange(1, steps + 1)
    middle, half_width = _levels(dynamics, history, future, level)
    bands = _in_own_units(history, future, middle, half_width, level)
    _keep_on_circles(network, record, history, bands, level)
    keep_identities(network, dynamics, history, bands, level)

    names, index = record.frame.columns, future_index(record, steps)
    mean, lower, upper = (pd.DataFrame(band * units, index, names) for band in bands)
    past = past.iloc[-len(history.positions) :]
    return Forecast(mean, lower, upper, float(level), past, (*notes, *_notes(network, record, history)))


def _matching_record(network: Network, data: Any) -> Record:
    if data is None and network.record is None:
        raise InputError("A network that was loaded from a file has no data. Give the record to go on from.")
    record = as_record(network.record if data is None else data, all_fields=True)
    require_step(record, network.step)
    aside = [name for name, transform in network.transforms.items() if transform.set_aside]
    frame = with_channels(record, network.channels, aside)
    dated = isinstance(frame.index, pd.DatetimeIndex)
    return Record(frame, record.runs, network.step if dated and network.clock.dated else record.step)


def _without_units(network: Network) -> Network:
    """The network of the same channels, each divided by its unit."""
    plain = dict(zip(network, without_units(network.transforms), strict=True))
    nodes = {
        name: replace(node, transforms=tuple(plain[source] for source in node.sources))
        for name, node in network.nodes.items()
    }
    return replace(network, nodes=nodes)


def _levels(
    dynamics: Dynamics, history: History, future: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """The forecast of each level and half the width of its interval, as (steps, channels)."""
    steps, (count, rows) = len(future), history.levels.shape
    middle = np.array(
        [row[:, 0] for _, row in zip(future, _paths(dynamics, history, rows - 1), strict=False)]
    )
    staleness = history.staleness
    variances = _variances(dynamics, history, steps + int(staleness.max()))
    half_width = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(variances) * history.optimism
    factors = np.ones((steps, count))

    first = min(dynamics.lags, rows // 4)
    if rows - first >= MIN_ORIGINS:
        positions = np.append(history.positions[first:], future)
        baseline = np.array([transform.baseline(positions) for transform in history.transforms])
        corrections, past_errors = np.zeros((steps, count)), None
        for index, predicted in zip(range(steps), _paths(dynamics, history, first), strict=False):
            past_errors = past_errors or ErrorModel(history, first, baseline, predicted)
            if index >= min(max(_LEARNED, past_errors.period), past_errors.count // 3):
                period = past_errors.period or 1
                later = index - period + np.arange(steps - index) % period
                corrections[index:], factors[index:] = corrections[later], factors[later]
                break
            calibration = past_errors.calibrate(predicted, index + 1, level)
            credibility = np.where(
                half_width[index] > 0, calibration.support / (calibration.support + _PRIOR_ERRORS), 1
            )
            corrections[index] = calibration.correction
            factors[index] = (
                calibration.half_width / np.where(half_width[index] > 0, half_width[index], 1)
            ) ** credibility
        middle += corrections * ~history.jumps.unprecedented
    return middle, factors * np.take_along_axis(half_width, np.arange(steps)[:, None] + staleness, axis=0)


def _paths(dynamics: Dynamics, history: History, first: int) -> Iterator[np.ndarray]:
    """Forecasts of the levels (channels, origins) from row ``first`` on, at horizons 1, 2, ..."""
    origins = history.levels.shape[1] - first
    past = np.array([history.prepared[:, first + 1 + lag :][:, :origins] for lag in range(dynamics.lags)])
    kept = np.array([[transform.differenced] for transform in history.transforms])
    centers = np.array([[transform.center] for transform in history.transforms])
    levels = history.levels[:, first:]
    for row in dynamics.run(past):
        levels = kept * levels + row + centers
        yield levels


def _variances(dynamics: Dynamics, history: History, steps: int) -> np.ndarray:
    """The variances (steps, channels) of the errors of the levels, if the network is right."""
    kept = np.array([[transform.differenced] for transform in history.transforms])
    gained = np.zeros((steps, len(kept)))
    for shocks in dynamics.batches(dynamics.shock_factor()):
        total = np.zeros_like(shocks)
        for index, response in enumerate(dynamics.respond(shocks, min(steps, _EXACT))):
            total = kept * total + response
            gained[index] += np.einsum("ij,ij->i", total, total)
    gained[_EXACT:] = gained[min(steps, _EXACT) - 1]
    for channel, transform in enumerate(history.transforms):
        if transform.set_aside and len(rows := np.flatnonzero(np.isfinite(history.measured[channel]))) > 1:
            changes = np.diff(history.measured[channel, rows]) - transform.center * np.diff(rows)
            gained[:, channel] = np.mean(changes**2 / np.diff(rows))
    return gained.cumsum(axis=0)


def _in_own_units(
    history: History, future: np.ndarray, middle: np.ndarray, half_width: np.ndarray, level: float
) -> np.ndarray:
    """The mean, lower and upper bounds, as (3, steps, channels)."""
    bands = np.array([middle, *history.jumps.cover(middle, half_width)])
    bands += np.column_stack([transform.baseline(future) for transform in history.transforms])
    logs = np.array([transform.log for transform in history.transforms])
    skew = (
        0.5 * (half_width / NormalDist().inv_cdf((1 + level) / 2)) ** 2
    )  # the mean of exp(x) exceeds exp(mean)
    bands[0] += logs * np.minimum(skew, np.minimum(0.5, half_width))
    bands[:, :, logs] = np.exp(bands[:, :, logs].clip(max=700))
    for channel, last in enumerate(history.values[:, -1]):
        if logs[channel] and last <= 0 and last not in history.transforms[channel].codes:
            bands[1, :, channel] = last  # it has no logarithm, and so was ignored, but it may be real
    zeros = np.count_nonzero(history.values == 0, axis=1)
    resting = (zeros >= max(10, 0.05 * len(history.positions))) & ~(history.values < 0).any(axis=1)
    bands[:, :, resting] = bands[:, :, resting].clip(0)  # as rain, sunlight and counts do
    unanchored = np.isnan(history.measured).all(axis=1) & [t.differenced for t in history.transforms]
    bands[:, :, unanchored] = np.nan
    once = (np.isfinite(history.measured).sum(axis=1) == 1) & (half_width[0] == 0)
    bands[1:, :, once] = np.nan  # one value shows no spread
    return bands


def _keep_on_circles(
    network: Network, record: Record, history: History, bands: np.ndarray, level: float
) -> None:
    """Keep a channel that wraps in its range. It walks round, unless a model of its level errs less."""
    for channel, node in enumerate(network.nodes.values()):
        own, whole = node.transforms[0], record.frame.iloc[:, channel].to_numpy()
        if circle := Circle.of(np.where(np.isin(whole, own.codes), np.nan, whole) if own.codes else whole):
            recent = np.where(np.isin(history.values[channel], own.codes), np.nan, history.values[channel])
            if np.isfinite(recent).sum() > 1:
                walk, deviation = circle.walk(recent, bands.shape[1], level)
                of_level = node.diagnostics.rows and not (own.differenced or own.log)
                if not of_level or deviation**2 <= node.noise_variance:
                    bands[:, :, channel] = walk
            bands[:, :, channel] = circle.confine(bands[:, :, channel])


def _notes(network: Network, record: Record, history: History) -> Iterator[str]:
    names, staleness, rows = network.channels, history.staleness, len(history.positions)
    dated = isinstance(record.frame.index, pd.DatetimeIndex)
    if dated != network.clock.dated and any(transform.baselines for transform in history.transforms):
        yield "Only one of the data and the network has dates, so the data was taken to start as the fit did."
    elif dated and history.positions[-1] < network.clock.anchors[-1]:
        yield "The network was fitted to rows after this origin, so this is no test of its accuracy."
    shared, ignored = ([*compress(names, each)] for each in (history.jumps.shared, history.jumps.ignored))
    if shared:
        yield f"Jumped together, so forecast from the new level, with a wider interval: {listed(shared)}."
    if ignored:
        yield (
            f"Taken for a glitch in the last rows, and ignored: {listed(ignored)}. "
            "Where it has not gone again, the interval covers a real jump too."
        )
    yield from unknown_notes(network, "These forecasts rest on past errors where links are unknown.")
    if late := [
        name for name, gap in zip(names, staleness, strict=True) if 0 < gap < rows and name not in ignored
    ]:
        yield f"Without a value in the last row, so forecast from an earlier one: {listed(late)}."
    if empty := [name for name, gap in zip(names, staleness, strict=True) if gap == rows]:
        yield f"Without any recent value, so forecast from the others or left empty: {listed(empty)}."
    if rows < 100:
        yield f"Only {rows} rows of data: levels and cycles may be out of date, and intervals too narrow."
