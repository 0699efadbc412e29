"""How much each row counts in one target's regression."""

from collections.abc import Sequence

import numpy as np

from netid.compiled import compiled, inner
from netid.nodes.task import Selection, Task
from netid.preparation.prepared import Prepared
from netid.preparation.standards import CLEAR, DECISIVE, ENOUGH, FEW, MIN_VALUES, OUTLYING
from netid.preparation.transform import phase
from netid.terms.term import Role, Term

MIN_ROWS = 8  # fewer cannot fit even one lag
_CAP = CLEAR**2  # an error counts as at most so many variances
_LOUDEST = 4  # times that cap: the most by which one error raises the variance
_SPENT = 0.6  # the largest share of a channel's rows that its baselines are taken to have used up
_FILL_ERROR = 4.0  # over the root of the rows: the error that filled values may add, in noise variances
_QUIETEST = 0.1  # of the mean variance: a floor for any time of day
_BEFORE_OVERFLOW = 32  # variances that can be multiplied
_RESTING = _QUIETEST**2  # below this a channel rests
_QUARTER = 0.25
_SHOCKS = _QUARTER * 0.5 ** np.arange(4)  # of the GARCH models that are tried
# Shock and carry: swells that fade a quarter as fast as they rise, and bursts that lose a quarter a row.
_SWELLS = [(shock, 1 - shock - _QUARTER * shock) for shock in _SHOCKS]
_BURSTS = [(shock, 1 - shock - _QUARTER) for shock in _SHOCKS[:2]]
_GARCH = np.array(_SWELLS + _BURSTS)


def row_precision(
    task: Task, target: int, lags: int, errors: np.ndarray, before: Selection | None
) -> np.ndarray:
    """The precision of each row, given errors to judge its variance by and the model found ``before``.

    Large errors count less only once a model has had the chance to explain them, and never in a channel
    whose events are all that it has.
    """
    prepared = task.prepared
    usable = usable_rows(prepared, target, lags, padded=before is not None and not task.raw)
    if task.raw or np.count_nonzero(usable) < MIN_ROWS:
        return usable.astype(np.float64)
    if before is not None and (noise := before.noise):
        usable = supported_rows(prepared, usable, [(term, coef / noise) for term, coef in before.filters])
    return precisions(
        prepared, target, errors, usable, np.inf if before is None or prepared.tied[target] else _CAP
    )


def unevenness(precision: np.ndarray) -> float:
    """The mean square distance of the rows' precisions from 1."""
    return float(precision @ precision - 2 * precision.sum()) / len(precision) + 1


def effective_rows(prepared: Prepared, target: int, precision: np.ndarray) -> float:
    """The rows used, less the share that preparation spent on the target's baseline."""
    spent = min(prepared.fitted[target] / (np.count_nonzero(prepared.measured(target)) or 1), _SPENT)
    return float(np.count_nonzero(precision) * (1 - spent) - 1)


def usable_rows(prepared: Prepared, target: int, lags: int, padded: bool = False) -> np.ndarray:
    """The rows where the target and its last value were measured, and no lag reaches into another run.

    For a slowly polled target, the last value is its last reading. If ``padded``, lags may reach before the
    record, where they count as missing.
    """
    measured = prepared.measured(target)
    usable = measured.copy()
    if target in prepared.intervals:
        readings = np.flatnonzero(measured)
        usable[readings] = np.diff(readings, prepend=-len(usable)) <= 2 * prepared.intervals[target]
    else:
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
    gaps = any(term.source in prepared.doubts for term, _ in filters)
    reach = max((term.lags.stop for term, _ in filters), default=0)
    # Without gaps, only the first rows lean on anything unknown.
    error = np.zeros(len(usable) if gaps else min(reach, len(usable)), np.float32)
    for term, coef in filters:
        power = np.append(np.zeros(term.first), coef**2).astype(np.float32)
        early = np.cumsum(power[:0:-1])[::-1][: len(error)]  # lags before the record are unknown too
        error[: len(early)] += early
        if term.source in prepared.doubts and not (
            term.role is Role.OWN and term.source in prepared.intervals
        ):
            error += np.convolve(prepared.doubts[term.source], power)[: len(error)]
    count = np.count_nonzero(usable)
    supported = usable.copy()
    supported[: len(error)] &= error < _FILL_ERROR / np.sqrt(count)
    return supported if np.count_nonzero(supported) >= max(ENOUGH, FEW * count) else usable


def precisions(
    prepared: Prepared, target: int, errors: np.ndarray, usable: np.ndarray, cap: float
) -> np.ndarray:
    """1 / the variance that the time of day and recent errors predict, with mean 1 over the rows kept.

    An error counts as at most ``cap`` variances.
    """
    variance = _by_phase(prepared, target, errors, usable)
    if len(variance):  # a solar panel rests at night, and at dawn its own past tells nothing
        awake = variance > _RESTING
        usable, variance = usable & awake & np.roll(awake, 1), np.maximum(variance, _QUIETEST)
    return _garch_precision(errors.astype(np.float64, copy=False), usable, variance, cap)


def _by_phase(prepared: Prepared, target: int, errors: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The relative variance at each row's time of day, or phase of its cycle; empty if that is flat."""
    if not (period := prepared.once(Prepared.period, target)):
        return np.zeros(0)
    bins = int(min(period, usable.sum() // (2 * MIN_VALUES) + 1))
    cells = np.minimum((phase(prepared.positions, period, bins) + 1e-9).astype(np.int64), bins - 1)
    counts = np.bincount(cells, usable, bins)
    squares = np.square(errors, dtype=float) * usable
    clipped = np.minimum(squares * (usable.sum() / (squares.sum() + 1e-300)), 2 * _CAP)
    means = np.bincount(cells, clipped, bins) / np.maximum(counts, 1)
    overall = counts @ means / counts.sum()
    spread = counts @ (means - overall) ** 2 / max(clipped[usable].var(), 1e-12)
    if spread < bins + OUTLYING * np.sqrt(2 * bins):
        return np.zeros(0)
    return np.where(counts, means / overall, 1)[cells]


@compiled
def _garch_precision(errors: np.ndarray, usable: np.ndarray, by_phase: np.ndarray, cap: float) -> np.ndarray:
    """From the likeliest of a few GARCH(1, 1) models, or from a constant variance."""
    squares, total, count = np.zeros(len(usable)), 1e-300, 0
    for t in range(len(usable)):
        squares[t] = errors[t] ** 2 / (by_phase[t] if len(by_phase) else 1.0) * usable[t]
        total += squares[t]
        count += usable[t]
    level = total / max(count, 1)
    floor = 2 * _RESTING * level
    for _ in range(2):  # a mean that outliers do not move
        total = 0.0
        for t in range(len(squares)):
            total += min(squares[t], 2 * cap * level)
        level = max(total / max(count, 1), floor)
    models = len(_GARCH)
    variance, product, misfit, constant = np.ones(models), np.ones(models), np.zeros(models), 0.0
    for t in range(len(squares)):
        if usable[t]:
            square = squares[t] / level
            constant += min(square, 2 * cap)
            for k in range(models):
                misfit[k] += min(square / variance[k], 2 * cap)
                product[k] *= variance[k]
                variance[k] = _next_variance(variance[k], square, _GARCH[k, 0], _GARCH[k, 1], cap)
        if (t + 1) % _BEFORE_OVERFLOW == 0 or t == len(squares) - 1:
            for k in range(models):
                misfit[k] += np.log(product[k])
                product[k] = 1.0
    shock = carry = 0.0
    lowest = constant - DECISIVE  # in units of half a nat
    for k in range(models):
        if misfit[k] < lowest:
            lowest, shock, carry = misfit[k], _GARCH[k, 0], _GARCH[k, 1]
    precision, now, total = np.zeros(len(squares)), 1.0, 1e-300
    for t in range(len(squares)):
        if usable[t]:
            precision[t] = 1 / (
                (by_phase[t] if len(by_phase) else 1.0) * max(now, squares[t] / (level * cap))
            )
            total += precision[t]
            now = _next_variance(now, squares[t] / level, shock, carry, cap)
    for t in range(len(squares)):
        precision[t] *= count / total
    return precision


@inner
def _next_variance(variance: float, square: float, shock: float, carry: float, cap: float) -> float:
    return 1 - shock - carry + shock * min(square, _LOUDEST * cap * variance) + carry * variance
