"""How much each row counts in one target's regression."""

from collections.abc import Sequence

import numpy as np

from netid.compiled import compiled
from netid.nodes.task import Selection, Task
from netid.preparation.persistence import autoregression
from netid.preparation.prepared import Prepared
from netid.terms.term import Term

MIN_ROWS = 8
_CAP = 9.0  # a residual counts as at most three deviations
_GARCH = np.array([(0.03, 0.96), (0.07, 0.91), (0.13, 0.84), (0.25, 0.7), (0.1, 0.7), (0.35, 0.4)])


def row_precision(
    task: Task, target: int, lags: int, residuals: np.ndarray, before: Selection | None
) -> np.ndarray:
    """The weight of each row, given residuals to judge its variance by and the model found ``before``."""
    usable = usable_rows(task.prepared, target, lags, padded=before is not None and not task.raw)
    if task.raw or np.count_nonzero(usable) < MIN_ROWS:
        return usable.astype(np.float64)
    if before is not None and (noise := before.noise):
        usable = supported_rows(
            task.prepared, usable, [(term, coef / noise) for term, coef in before.filters]
        )
    return precisions(task.prepared, target, residuals, usable)


def effective_rows(prepared: Prepared, target: int, precision: np.ndarray) -> float:
    """The rows used, less the share that preparation spent on the target's baseline."""
    spent = min(prepared.fitted[target] / np.count_nonzero(prepared.measured(target)), 0.6)
    return float(np.count_nonzero(precision) * (1 - spent) - 1)


def usable_rows(prepared: Prepared, target: int, lags: int, padded: bool = False) -> np.ndarray:
    """The rows where the target and its last value were measured, and no lag reaches into another run.

    If ``padded``, lags may reach before the record, where they count as missing.
    """
    measured = prepared.measured(target)
    usable = measured.copy()
    usable[1:] &= measured[:-1]
    for run in prepared.runs:
        usable[run][: 1 if run.start == 0 and padded else lags] = False
    return usable


def supported_rows(
    prepared: Prepared, usable: np.ndarray, filters: Sequence[tuple[Term, np.ndarray]]
) -> np.ndarray:
    """Leave out the rows whose prediction leans on filled values: another channel could stand in for those.

    The coefficients are in deviations of the residual. The error allowed shrinks as evidence grows.
    """
    error = np.zeros(len(usable), np.float32)
    for term, coef in filters:
        power = np.append(np.zeros(term.first), coef**2).astype(np.float32)
        early = np.cumsum(power[:0:-1])[::-1][: len(error)]  # lags before the record are unknown too
        error[: len(early)] += early
        if term.source in prepared.doubts:
            error += np.convolve(prepared.doubts[term.source], power)[: len(error)]
    count = np.count_nonzero(usable)
    supported = usable & (error < 4 / np.sqrt(count))
    return supported if np.count_nonzero(supported) >= max(5 * MIN_ROWS, 0.05 * count) else usable


def own_innovations(series: np.ndarray) -> np.ndarray:
    """What a short autoregression leaves of a centred series."""
    coef = autoregression(series, min(4, len(series) // 8 + 1)).coef
    return np.convolve(series, np.append(1, -coef))[: len(series)]


def precisions(prepared: Prepared, target: int, residuals: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """1 / the variance that the time of day and recent residuals predict; large residuals count less.

    The precision have mean 1 over the rows that they keep.
    """
    variance = _by_phase(prepared, target, residuals, usable)
    return _garch_precision(residuals.astype(np.float64, copy=False), usable, variance)


def _by_phase(prepared: Prepared, target: int, residuals: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The relative variance at each row's time of day, or phase of its cycle; empty if that is flat."""
    cycles = [
        cycle.period for baseline in prepared.transforms[target].baselines[:1] for cycle in baseline.cycles
    ]
    periods = [period for period, name in prepared.clock.periods().items() if name == "daily"] or cycles
    if not periods or usable.sum() < 5 * periods[0]:
        return np.zeros(0)
    bins = int(min(periods[0], 96, usable.sum() // 20 + 1))
    phase = (prepared.positions % periods[0] * (bins / periods[0]) + 1e-9).astype(np.int64) % bins
    counts = np.bincount(phase, usable, bins)
    squares = np.square(residuals, dtype=float) * usable
    clipped = np.minimum(squares * (usable.sum() / (squares.sum() + 1e-300)), 2 * _CAP)
    means = np.bincount(phase, clipped, bins) / np.maximum(counts, 1)
    overall = counts @ means / counts.sum()
    spread = counts @ (means - overall) ** 2 / max(clipped[usable].var(), 1e-12)
    if spread < bins + 5 * np.sqrt(2 * bins):
        return np.zeros(0)
    return (means / overall)[phase]


@compiled
def _garch_precision(residuals: np.ndarray, rows: np.ndarray, by_phase: np.ndarray) -> np.ndarray:
    """Weights from the likeliest of a few GARCH(1, 1) models, or from a constant variance."""
    usable, squares, scales = rows.copy(), np.zeros(len(rows)), np.ones(len(rows))
    total, count = 1e-300, 0
    for t in range(len(rows)):
        if len(by_phase):
            usable[t] &= by_phase[t] > 0.01  # or the channel rests, as a solar panel does at night
            scales[t] = max(by_phase[t], 0.1)
        squares[t] = residuals[t] ** 2 / scales[t] * usable[t]
        total += squares[t]
        count += usable[t]
    for t in range(len(rows)):
        squares[t] *= count / total
    level = 1.0
    for _ in range(2):  # a mean that outliers do not move
        total, count = 0.0, 0
        for t in range(len(squares)):
            total += min(squares[t], 2 * _CAP * level) * usable[t]
            count += usable[t]
        level = max(total / count, 0.02)
    models = len(_GARCH)
    variance, product, misfit, constant = np.ones(models), np.ones(models), np.zeros(models), 0.0
    for t in range(len(squares)):
        if usable[t]:
            square = squares[t] / level
            constant += min(square, 2 * _CAP)
            for k in range(models):
                misfit[k] += min(square / variance[k], 2 * _CAP)
                product[k] *= variance[k]
                variance[k] = _next_variance(variance[k], square, _GARCH[k, 0], _GARCH[k, 1])
        if t % 32 == 31 or t == len(squares) - 1:
            for k in range(models):
                misfit[k] += np.log(product[k])
                product[k] = 1.0
    shock = carry = 0.0
    lowest = constant - 10
    for k in range(models):
        if misfit[k] < lowest:
            lowest, shock, carry = misfit[k], _GARCH[k, 0], _GARCH[k, 1]
    precision, now, total = np.zeros(len(squares)), 1.0, 0.0
    for t in range(len(squares)):
        if usable[t]:
            precision[t] = 1 / (scales[t] * max(now, squares[t] / (level * _CAP)))
            total += precision[t]
            now = _next_variance(now, squares[t] / level, shock, carry)
    for t in range(len(rows)):
        precision[t] *= count / total
    return precision


@compiled
def _next_variance(variance: float, square: float, shock: float, carry: float) -> float:
    return 1 - shock - carry + shock * min(square, 4 * _CAP * variance) + carry * variance
