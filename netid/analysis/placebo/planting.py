"""Add a link of a known strength to real data: the mirror of a placebo."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.signal import lfilter

DELAYS = (1, 3)  # the least and the most, in rows: within every method's horizon
POLES = (0.5, 0.9)  # time constants from about 1.5 to 10 rows
STRENGTH = 100.0  # N ln(error without the source / with it): plain to least squares, so a miss is a fault
LAGS = 6  # of each channel in the regression that measures a link; twice the longest delay
HARMONICS = 3  # of each period of the clock: enough for a day that is not a sine
_GAINS = np.geomspace(1e-4, 1e2, 13)  # searched for a bracket, in deviations of the target


def plant(
    rng: Generator,
    source: np.ndarray,
    target: np.ndarray,
    periods: Iterable[float] = (),
    strength: float = STRENGTH,
) -> np.ndarray | None:
    """`target` plus a delayed, smoothed copy of `source`, scaled so that the link has `strength`.

    Both are [time], with NaN where missing; the target keeps its gaps. `periods` are those of the clock, in
    rows. Returns None if no scale gives that strength: the source is constant, too few rows are complete,
    or the pair looks as strongly linked already.
    """
    delay, pole = int(rng.integers(*DELAYS, endpoint=True)), rng.uniform(*POLES)
    baseline = trend_and_harmonics(len(target), periods)
    if not _complete(source, target).any() or np.nanmin(source) == np.nanmax(source):
        return None
    response = lagged_response(source, delay, pole)
    response *= np.nanstd(target) / response.std()

    def excess(gain: float) -> float:
        return link_strength(source, target + gain * response, baseline) - strength

    if excess(0.0) < 0:
        for low, high in zip([0.0, *_GAINS], _GAINS, strict=False):
            if excess(high) > 0:
                return target + brentq(excess, low, high, xtol=1e-4 * high) * response
    return None


def lagged_response(source: np.ndarray, delay: int, pole: float) -> np.ndarray:
    """A first-order lag of the source, `delay` rows late and centred. A gap holds the last value."""
    seen = np.flatnonzero(~np.isnan(source))
    latest = np.maximum(np.searchsorted(seen, np.arange(len(source)) - delay, side="right") - 1, 0)
    response = lfilter([1 - pole], [1, -pole], source[seen[latest]] - source[seen[0]])
    return response - response.mean()


def trend_and_harmonics(rows: int, periods: Iterable[float]) -> np.ndarray:
    """Columns [time, column]: a constant, a line, and the first harmonics of each period."""
    time = np.arange(rows)
    angles = [2 * np.pi * k * time / period for period in periods for k in range(1, HARMONICS + 1)]
    return np.column_stack([np.ones(rows), time / rows, *map(np.sin, angles), *map(np.cos, angles)])


def link_strength(source: np.ndarray, target: np.ndarray, baseline: np.ndarray) -> float:
    """N ln(squared error without the source's lags / with them), by least squares on the N complete rows.

    Both regressions have the target's own lags and the columns of `baseline`. NaN if they would fit exactly.
    """
    rows = _complete(source, target)
    own, other = (_windows((x - np.nanmean(x)) / (np.nanstd(x) or 1))[rows] for x in (target, source))
    reduced = np.hstack([baseline[LAGS:][rows], own[:, :-1]])
    full, present = np.hstack([reduced, other[:, :-1]]), own[:, -1]
    if len(full) <= full.shape[1]:
        return np.nan
    without, with_source = (
        np.sum((present - x @ np.linalg.lstsq(x, present)[0]) ** 2) for x in (reduced, full)
    )
    return float(len(full) * np.log(without / with_source))


def _windows(series: np.ndarray) -> np.ndarray:
    """[time - LAGS, the LAGS rows before and then the present]."""
    return sliding_window_view(series, LAGS + 1)


def _complete(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.isfinite(_windows(source + target)).all(axis=1)
