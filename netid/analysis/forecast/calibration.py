"""What the network's errors from earlier origins say about its error from the last one.

A network is fitted once, but levels and cycles move on, and weak links are left out of it. So at each
horizon its past errors are regressed on what was known at their origins. Where that explains nothing,
the correction is exactly 0. What is left of the errors gives the intervals.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from netid.analysis.forecast.history import History
from netid.compiled import compiled
from netid.regression.classic.ridge import OwnColumns, SharedColumns

MIN_ORIGINS = 16
_COMPONENTS = 64
_MEMORY = 1500  # rows over which the weight of an error falls by e
_OUTLIER = 3.0  # a larger error, in deviations, counts in proportion to its size and not to its square
_CLIP = 8.0  # the most that a recent error can say, in deviations


class Calibration(NamedTuple):
    """For each channel, at one horizon from the last origin."""

    correction: np.ndarray
    half_width: np.ndarray
    """Half the width of the interval."""
    support: np.ndarray
    """The number of independent errors behind it."""


class ErrorModel:
    """Learns from the origins in rows ``first`` and later, one horizon after another."""

    def __init__(self, history: History, first: int, baseline: np.ndarray, predicted: np.ndarray) -> None:
        """``baseline`` runs from row ``first`` into the future; ``predicted`` are the one-step forecasts."""
        self.measured, self.levels = history.measured[:, first:], history.levels[:, first:]
        self.baseline, self.count = baseline, self.levels.shape[1]
        self.period = leading_period(history, self.count)
        self.optimism = np.where(history.fitted[first:], history.optimism[:, None], 1)
        fading = np.exp(np.arange(self.count) / _MEMORY)
        self.recency = fading / fading.mean()
        errors = self._errors(predicted, 1)[0]
        latest = _later(errors.clip(-_CLIP, _CLIP), 1)
        start = self.levels[:, :20].mean(axis=1, keepdims=True)
        self.means = [start + _smooth(self.levels - start, rate, 1) for rate in (1 / 16, 1 / 128)]
        whole = self.levels + baseline[:, : self.count]
        changes = _standardised(np.diff(whole, prepend=whole[:, :1]))
        self.recent = [np.ones_like(latest), changes, latest, _later(latest, 1)]
        self.recent += [_smooth(latest, rate, 1) for rate in (1 / 4, 1 / 16, 1 / 128)]
        excess = np.abs(latest) - np.abs(latest).mean(axis=1, keepdims=True)
        self.volatility = [_smooth(excess * np.isfinite(self.measured), rate, 1) for rate in (1 / 5, 1 / 30)]
        shared = np.vstack([_standardised(self.levels - self.means[1]), changes, latest])
        self.background = SharedColumns(shared, min(_COMPONENTS, self.count // 4))

    def calibrate(self, predicted: np.ndarray, horizon: int, level: float) -> Calibration:
        """``predicted`` are the network's forecasts of the levels, as (channels, origins)."""
        errors, known, unit = self._errors(predicted, horizon)
        overlap = ((errors[:, 1:] * errors[:, :-1]).sum(axis=1) / (known.sum(axis=1) + 1)).clip(0, 0.999)
        rows = known.sum(axis=1) / np.minimum(horizon, (1 + overlap) / (1 - overlap))
        rows[known.sum(axis=1) < MIN_ORIGINS / 2] = 0

        seasonal_change = self.baseline[:, horizon : horizon + self.count] - self.baseline[:, : self.count]
        departures = [(simple - predicted) / unit for simple in (self.levels, *self.means)]
        clipped = errors.clip(-_CLIP, _CLIP)
        repeats = self._in_earlier_cycles(clipped, horizon, (1, 1 / 3, 1 / 12))
        for shift in (-1, 1):  # and a row before and after that point of the cycle
            repeats += self._in_earlier_cycles(clipped, horizon + 1, (1 / 4,), shift)
        columns = np.stack([*self.recent, *departures, seasonal_change / unit, *repeats], axis=1)
        weights = known * self.recency / np.maximum(np.abs(errors) / _OUTLIER, 1)
        regression = OwnColumns(columns, weights, rows / np.mean(self.recency**2))
        shared, shared_freedom = self.background.fit(known * (errors - regression.fit(errors)[0]), rows)
        own, freedom = regression.fit(errors - shared)
        bound = np.abs(errors).max(axis=1)

        freedom = np.minimum((freedom + shared_freedom) / np.maximum(rows, 1), 0.5)
        sizes = np.abs(errors - own - shared) * known / (1 - freedom[:, None])
        sizes[:, :-horizon] *= self.optimism[:, horizon:]
        half_width = self._half_width(sizes, known, rows, horizon, level)
        return Calibration(
            unit[:, 0] * (own + shared)[:, -1].clip(-bound, bound), unit[:, 0] * half_width, rows
        )

    def _errors(self, predicted: np.ndarray, horizon: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Errors by origin, in deviations and 0 where unknown; where they are known; that deviation."""
        errors = np.full_like(predicted, np.nan)
        errors[:, :-horizon] = self.measured[:, horizon:] - predicted[:, :-horizon]
        known = np.isfinite(errors)
        errors[~known] = 0
        unit = np.sqrt((errors**2).sum(axis=1) / np.maximum(known.sum(axis=1), 1))[:, None]
        return errors / (unit + (unit == 0)), known, unit + (unit == 0)

    def _in_earlier_cycles(
        self, by_origin: np.ndarray, horizon: int, rates: tuple[float, ...], shift: int = 0
    ) -> list[np.ndarray]:
        """Running means over the origins at this point of earlier cycles whose outcome is in."""
        if not self.period:
            return []
        waited = _later(by_origin, -(-horizon // self.period) * self.period + shift)
        return [_smooth(waited, rate, self.period) for rate in rates]

    def _half_width(
        self, sizes: np.ndarray, known: np.ndarray, rows: np.ndarray, horizon: int, level: float
    ) -> np.ndarray:
        """The quantile of the errors' sizes, scaled to how volatile the channel is now and at this hour."""
        counts = known.sum(axis=1)
        usual = sizes.sum(axis=1, keepdims=True) / np.maximum(counts, 1)[:, None]
        excess = known * (np.minimum(sizes / (usual + 1e-300), _CLIP) - 1)
        usual_value = self.baseline[:, horizon : horizon + self.count]
        height = _standardised(usual_value - usual_value.mean(axis=1, keepdims=True))
        columns = np.stack(
            [*self.volatility, height, *self._in_earlier_cycles(excess, horizon, (1 / 8,))], axis=1
        )
        expected = np.maximum(1 + OwnColumns(columns, 1.0 * known, rows).fit(excess)[0], 0.25)
        ordered = np.sort(np.where(known, sizes / expected, -0.0), axis=1)
        rank = self.count - counts + np.minimum(np.ceil(level * (counts + 1)).astype(int), counts) - 1
        return ordered[np.arange(len(rank)), rank] * expected[:, -1]


def leading_period(history: History, rows: int) -> int:
    """The whole period that most channels follow, if these rows hold it three times; otherwise 0."""
    periods = Counter(
        int(cycle.period)
        for transform in history.transforms
        for baseline in transform.baselines
        for cycle in baseline.cycles
        if cycle.period == int(cycle.period) and 3 * cycle.period < rows
    )
    return max(periods, key=lambda period: (periods[period], period), default=0)


def _later(series: np.ndarray, rows: int) -> np.ndarray:
    moved = np.zeros_like(series)
    moved[:, rows:] = series[:, :-rows]
    return moved


def _standardised(series: np.ndarray) -> np.ndarray:
    sizes = np.sqrt((series**2).mean(axis=1, keepdims=True))
    return (series / (sizes + (sizes == 0))).clip(-_CLIP, _CLIP)


@compiled
def _smooth(series: np.ndarray, rate: float, stride: int) -> np.ndarray:
    """Exponentially weighted means of each row and those a multiple of ``stride`` before it."""
    means = rate * series
    for channel in range(len(series)):
        for t in range(stride, series.shape[1]):
            means[channel, t] += (1 - rate) * means[channel, t - stride]
    return means
