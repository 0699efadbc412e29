"""Unmeasured drivers as a result: which channels show each one first, and which follow."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from netid.network.unmeasured.components import unit_rows
from netid.network.unmeasured.factors import Factors
from netid.preparation.persistence import agreement
from netid.preparation.standards import SURE

_CLEAR = 0.25  # the correlation of a channel's errors with a driver that is worth stating
_SAME = 0.5  # a factor that correlates so much with the past of another is that driver, seen later


@dataclass(frozen=True)
class Showing:
    """One channel's part in one driver."""

    channel: int
    lag: int
    weight: float
    """-ln(1 - r**2) for the correlation r of the channel's errors with the driver, so a Geweke measure."""


def find_drivers(
    factors: Factors, residuals: Mapping[int, np.ndarray], lags: int
) -> dict[int, list[Showing]]:
    """For each factor that is a driver, the channels that show it, at the lag where they do so most.

    ``residuals`` are what the edges leave, so a channel that follows a measured one is not among them.
    """
    if not len(factors.series):
        return {}
    channels, rows = np.array(list(residuals)), factors.series.shape[1]
    errors, series = unit_rows(list(residuals.values())), factors.series / np.sqrt(rows)
    echoes = np.abs(_cross_correlation(series, series, lags)[1:]).max(axis=0) * (1 - np.eye(len(series)))
    correlation = _cross_correlation(series, errors, lags)
    # A channel is part of the factor, and must not be counted as following itself.
    shocks, weights = unit_rows(list(factors.innovations[channels])), factors.weights[:, channels]
    own = np.vecdot(shocks, errors)
    rest = 1 - 2 * weights * factors.loadings[:, channels] + weights**2
    correlation[0] = (correlation[0] - weights * own) / np.sqrt(np.maximum(rest, 1e-6))
    sizes, least, drivers = np.abs(correlation), max(_CLEAR, SURE / np.sqrt(rows)), {}
    for factor in np.flatnonzero(echoes.max(axis=0) < _SAME).tolist():
        delays, peaks = sizes[:, factor].argmax(axis=0), sizes[:, factor].max(axis=0)
        shown = np.flatnonzero(peaks > least)
        rests = (series[factor] - (not delays[k]) * weights[factor, k] * shocks[k] for k in shown)
        shown = shown[[_recurs(rest, errors[k], delays[k]) for k, rest in zip(shown, rests, strict=True)]]
        first = shown[delays[shown] == 0]
        if len(first) > 1 and not _made_by_gaps(series, factor, errors[first[peaks[first].argmax()]] != 0):
            drivers[factor] = [
                Showing(int(channels[k]), int(delays[k]), float(-np.log(max(1 - peaks[k] ** 2, 1e-6))))
                for k in shown[np.lexsort((-peaks[shown], delays[shown]))]
            ]
    following = {each.channel for showings in drivers.values() for each in showings if each.lag}
    distinct = [item for item in drivers.items() if not _seen_later(item[1], following)]
    return dict(sorted(distinct, key=lambda item: -sum(each.weight for each in item[1])))


def _seen_later(showings: Sequence[Showing], following: Collection[int]) -> bool:
    """Whether a factor leads no channel, and most of its own follow other drivers: it is a mix of those."""
    late = sum(each.channel in following for each in showings)
    return 2 * late > len(showings) and not any(each.lag for each in showings)


def _made_by_gaps(series: np.ndarray, factor: int, measured: np.ndarray) -> bool:
    """Channels with the same gaps make a factor. In the rows where they are measured, it is the others."""
    own, others = series[factor, measured], np.delete(series[:, measured], factor, axis=0).T
    return bool(np.linalg.norm(others @ np.linalg.lstsq(others, own)[0]) > _SAME * np.linalg.norm(own))


def _recurs(factor: np.ndarray, errors: np.ndarray, lag: int) -> bool:
    """Whether a correlation is beyond chance by its own scatter. That of a few large events is not."""
    return abs(agreement(factor[: len(factor) - lag] * errors[lag:])) > SURE


def _cross_correlation(earlier: np.ndarray, later: np.ndarray, lags: int) -> np.ndarray:
    """Of rows of norm 1, as (lags + 1, earlier, later)."""
    rows = earlier.shape[1]
    return np.array([earlier[:, : rows - lag] @ later[:, lag:].T for lag in range(lags + 1)], float)


def driver_weights(
    factors: Factors,
    drivers: Mapping[int, Sequence[Showing]],
    target: int,
    left_out: Collection[int],
    allowed: np.ndarray,
) -> np.ndarray:
    """As (drivers, channels): for each driver that a target follows, the sum of the channels that lead."""
    rows = []
    for factor, showings in drivers.items():
        first = [each.channel for each in showings if not each.lag and each.channel not in left_out]
        first = [channel for channel in first if allowed[channel, target]]
        if first and any(each.lag and each.channel == target for each in showings):
            rows.append(np.zeros(len(allowed)))
            rows[-1][first] = factors.weights[factor, first] / factors.innovations[first].std(axis=1)
    return np.reshape(rows, (-1, len(allowed)))
