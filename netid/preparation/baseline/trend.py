"""The slow part of a series: a smooth trend and level shifts, as far as they beat plain persistence."""

from dataclasses import dataclass

import numpy as np

from netid.preparation.persistence import (
    LEAST_PULL,
    PERSISTENT,
    WANDERING,
    autoregression,
    memory,
    misfit,
    typical_step,
)
from netid.preparation.standards import CLEAR, HABIT, LIKELY, MIN_VALUES, ORDER
from netid.preparation.transform import Baseline

_MOST_TERMS = 16  # of a curve; with more, a trend would take over the channel's own movement
# 2, 4, 7, 11 and 16.
_DEGREES = [degree for k in range(1, _MOST_TERMS) if (degree := 1 + k * (k + 1) // 2) <= _MOST_TERMS]
_BLOCKS = _MOST_TERMS**2  # means that a trend is fitted to
_ROWS_PER_SQUARE = 5.8  # rows for each square of the degree, so that a longer record has longer waves
_WANDER = 1.5  # the CUSUM statistic that a level series stays under in 98 % of records; it saves the search
_LEAST_PULL = 2 * LEAST_PULL  # a slower return may be the trend itself, and must not excuse it
_WINDOWS = (1, 5, 20, 80)  # rows on each side of a shift; a small one shows only in a long window
_ABRUPT = CLEAR  # typical changes of the mean, or 3.8 deviations: once in 8,000 rows by chance
# Nats beyond Schwarz's price for a shift's place and size, since the best place is taken.
_SHIFT_PRICE = 2 * LIKELY
_TREND_PRICE = 4.0  # nats for having a trend at all; a persistent series pays it for each early term
_LOOKAHEAD = 3  # shifts that are tried beyond the best count so far
_MAX_SHIFTS = 2 * HABIT  # a channel that shifts more often than this does so by nature


@dataclass(frozen=True)
class Trend:
    baseline: Baseline
    degree: int
    shifts: int


def find_trend(series: np.ndarray, positions: np.ndarray) -> Trend:
    """The trend and level shifts of a series without NaN; just its mean if it has none."""
    rows, mean = len(series), series.mean()
    flat = Trend(Baseline(int(positions[0]), positions[-1:], np.array([mean])), 0, 0)
    fit = autoregression(series, 2)
    wander = (
        np.abs(np.cumsum(series - mean)).max() * max(-fit.pull, _LEAST_PULL) / np.sqrt(fit.variance * rows)
    )
    if wander < _WANDER:
        return flat

    fitter = _Fitter(series, positions)
    plain = best = latest = fitter.fits([])
    shifts: list[int] = []
    while len(shifts) < _lowest(best)[1].shifts + _LOOKAHEAD:
        # A flexible trend half hides a shift, and a stiff one suggests false ones: ask both.
        lines = {trend.degree: trend.baseline for _, trend in (latest[1], _lowest(latest))}
        places = {_likeliest_shift(series - line(positions)) for line in lines.values()} - set(shifts)
        places = {row for row in places if _is_abrupt(series - latest[0][1].baseline(positions), row)}
        if not places:
            break
        tried = {row: fitter.fits(sorted([*shifts, row])) for row in sorted(places)}
        shifts.append(min(tried, key=lambda row: _lowest(tried[row])[0] + tried[row][1][0]))
        latest = tried[shifts[-1]]
        best = latest if _lowest(latest)[0] < _lowest(best)[0] else best
        if _lowest(best)[1].shifts > _MAX_SHIFTS:
            return _lowest(plain)[1]
    return _lowest(best)[1]


def smooth_trend(series: np.ndarray, positions: np.ndarray, degree: int) -> Baseline:
    """The trend of this degree, or of the highest that the series is long enough for."""
    return [trend.baseline for _, trend in _Fitter(series, positions).fits([]) if trend.degree <= degree][-1]


def _lowest(fits: list[tuple[float, Trend]]) -> tuple[float, Trend]:
    return min(fits, key=lambda fit: fit[0])


def _likeliest_shift(series: np.ndarray) -> int:
    """The first row after the likeliest step, by generalised least squares under an AR(1) model."""
    decay = min(memory(series), WANDERING)  # a random walk would explain any step
    white = series[1:] - decay * series[:-1]
    white -= white.mean()
    later, leak = np.arange(len(white) - 1, -1, -1), 1 - decay
    along = white - leak * np.cumsum(white)
    power = 1 + leak**2 * later - (1 + leak * later) ** 2 / len(white)
    rows = np.arange(1, len(series))[2:-2]  # nearer to an end, a step is a spike
    return int(rows[(along[2:-2] ** 2 / power[2:-2]).argmax()])


def _is_abrupt(series: np.ndarray, row: int) -> bool:
    """Whether the mean changes more at this row, over some window, than a wandering series explains."""
    sums = np.append(0, np.cumsum(series))
    for window in _WINDOWS:
        if window <= min(row, len(series) - row, len(series) // MIN_VALUES):
            changes = sums[2 * window :] - 2 * sums[window:-window] + sums[: -2 * window]
            if abs(changes[row - window]) > _ABRUPT * typical_step(changes):
                return True
    return False


class _Fitter:
    """Least squares on block means, so that the length of the series costs little."""

    def __init__(self, series: np.ndarray, positions: np.ndarray) -> None:
        self.series, self.positions = series, positions
        self.edges = np.linspace(0, len(series), min(_BLOCKS, len(series)) + 1).astype(np.int64)
        self.sizes = np.diff(self.edges)
        self.means = np.add.reduceat(series, self.edges[:-1]) / self.sizes
        centres = np.add.reduceat(positions, self.edges[:-1]) / self.sizes
        self.degrees = [0, 1, *(degree for degree in _DEGREES if degree**2 * _ROWS_PER_SQUARE <= len(series))]
        self.persistent = memory(series) > PERSISTENT  # then what it wanders by may drive other channels
        self.smooth = self._basis(centres)
        self.knots = np.unique(np.rint(np.concatenate([positions[:1], centres, positions[-1:]])))

    def _basis(self, positions: np.ndarray) -> np.ndarray:
        """A constant, a line, and cosines, which unlike polynomials stay calm at the ends."""
        time = (positions - self.positions[0]) / (self.positions[-1] - self.positions[0])
        waves = np.cos(np.pi * np.outer(time, [2, 1, *range(3, self.degrees[-1])]))
        return np.column_stack([np.ones(len(time)), time, waves])

    def fits(self, shifts: list[int]) -> list[tuple[float, Trend]]:
        """For each degree, the penalised misfit and the trend with shifts at these rows."""
        count, price = len(shifts), 0.5 * np.log(len(self.series))
        steps = np.clip((self.edges[1:, None] - np.array(shifts)) / self.sizes[:, None], 0, 1)
        design = np.hstack([steps, self.smooth])
        gram, cross = design.T @ design + 1e-9 * np.eye(design.shape[1]), design.T @ self.means
        knots = np.unique(np.concatenate([self.knots, self.positions[shifts], self.positions[shifts] - 1]))
        at_knots = np.hstack([knots[:, None] >= self.positions[shifts], self._basis(knots)])
        options = []
        for degree in self.degrees:
            used = count + degree + 1
            coef = np.linalg.solve(gram[:used, :used], cross[:used])
            slope = coef[-1] / (knots[-1] - knots[0]) if degree == 1 else 0.0
            levels, jumps = at_knots[:, :used] @ coef, tuple(self.positions[shifts].tolist())
            baseline = Baseline(int(self.positions[0]), knots, levels, float(slope), shifts=jumps)
            cost = (
                misfit(self.series - baseline(self.positions), 2 * ORDER)
                + price * degree
                + (2 * price + _SHIFT_PRICE) * count
            )
            cost += _TREND_PRICE * (min(degree, ORDER) if self.persistent else degree > 0)
            options.append((cost, Trend(baseline, degree, count)))
        return options
