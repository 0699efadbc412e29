"""The k-step predictor of one channel."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from netid.nodes.curves import Nonlinear
from netid.preparation.fill import fill
from netid.preparation.transform import Transform


def predict_run(
    coef: np.ndarray,
    intercept: float,
    transforms: Sequence[Transform],
    values: np.ndarray,
    positions: np.ndarray,
    steps: int,
    curves: Sequence[tuple[Nonlinear, Sequence[int]]] = (),
) -> np.ndarray:
    """Predict one run of source 0 from itself up to t - steps and the other sources up to t - 1.

    ``coef`` is (sources, lags) and ``values`` is (sources, rows), in the channels' own units. Each of
    the ``curves`` comes with the places of its sources.
    """
    lags, rows, own = coef.shape[1], values.shape[1], transforms[0]
    unknown = lags + steps - 1 + any(transform.differenced for transform in transforms)
    if unknown >= rows:
        return np.full(rows, np.nan)
    series = [fill(t.apply(x, positions), t.memory)[0] for t, x in zip(transforms, values, strict=True)]
    driven = np.full(rows, intercept)
    for response, source in zip(coef[1:], series[1:], strict=True):
        driven[1:] += np.convolve(source, response)[: rows - 1]

    # recent[j][t] is the target at t - j - 1: measured, or predicted where that is after the origin.
    recent = [_delay(series[0], lag + 1) for lag in range(lags)]
    change = np.zeros(rows)
    for _ in range(steps):
        predicted = driven + sum(weight * past for weight, past in zip(coef[0], recent, strict=True))
        for part, places in curves:
            predicted += part.from_past(partial(_past, series, recent, places))
        change = _delay(change, 1) + predicted + own.center
        recent = [_delay(past, 1) for past in [predicted, *recent[:-1]]]

    if own.differenced:
        known = own.level(values[0], positions)
        last = np.maximum.accumulate(np.where(np.isnan(known), 0, np.arange(rows)))
        level = _delay(known[last], steps) + change
    else:
        level = predicted + own.center
    level[:unknown] = np.nan
    return own.restore(level, positions)


def _past(
    series: Sequence[np.ndarray], recent: Sequence[np.ndarray], places: Sequence[int], k: int, lag: int
) -> np.ndarray:
    return _delay(series[places[k]], lag) if places[k] else recent[lag - 1]


def _delay(series: np.ndarray, lag: int) -> np.ndarray:
    return np.concatenate([np.zeros(lag), series[:-lag]])
