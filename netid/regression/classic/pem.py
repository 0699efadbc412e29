"""ARMAX models by prediction-error minimisation.

The model of order n is ``C eps = A y - sum_i B_i u_i``, with A and C monic. With the target's own past as
source 0, this is ``C eps = y - X b``, where X holds lags 1 to n of every source.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve

from netid.compiled import compiled, compiled_sums
from netid.errors import InputError
from netid.regression.classic.gram import jittered_cholesky
from netid.regression.classic.lars import MAX_ORDER
from netid.regression.classic.plain import training_rows
from netid.regression.lags import Design

CRITERIA = ("aic", "bic", "fpe", "validate")
MAX_PARAMETERS = 1000
_RADIUS = 0.98  # of the roots of C, so that the predictor's response dies within some hundred lags
_PATIENCE = 4
_STEPS = 30
_TOLERANCE = 1e-4


@compiled_sums
def _divide(series: np.ndarray, c: np.ndarray, age: np.ndarray) -> np.ndarray:
    """The columns of ``series`` filtered by 1/C. Row t looks back over at most ``age[t]`` rows."""
    out = series.copy()
    for t in range(len(out)):
        row = out[t]
        for lag in range(min(len(c), age[t])):
            earlier, weight = out[t - lag - 1], c[lag]
            for column in range(len(row)):
                row[column] -= weight * earlier[column]
    return out


@compiled
def _stable(c: np.ndarray) -> bool:
    """Whether all roots of C lie within `_RADIUS`, by the Schur-Cohn recursion."""
    a = np.empty(len(c))
    for j in range(len(c)):
        a[j] = c[j] / _RADIUS ** (j + 1)
    for n in range(len(c) - 1, -1, -1):
        k, before = a[n], a.copy()
        if not abs(k) < 1:
            return False
        for j in range(n):
            a[j] = (before[j] - k * before[n - 1 - j]) / (1 - k * k)
    return True


@dataclass(frozen=True)
class Rows:
    """Usable rows: ``past`` is (rows, sources, lags), and ``age`` counts the earlier rows of the same run."""

    past: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    age: np.ndarray

    @classmethod
    def of(cls, design: np.ndarray, y: np.ndarray, weights: np.ndarray, lags: int) -> "Rows":
        """Rows of weight 0 are dropped, and end a run."""
        index, usable = np.arange(len(y)), weights > 0
        age = index - np.maximum.accumulate(np.where(usable, -1, index)) - 1
        past = design[usable].reshape(-1, design.shape[1] // lags, lags)
        return cls(past, y[usable], weights[usable], age[usable])

    def head(self, count: int) -> "Rows":
        return Rows(self.past[:count], self.y[:count], self.weights[:count], self.age[:count])

    def regressors(self, order: int) -> np.ndarray:
        return self.past[:, :, :order].reshape(len(self.y), -1)

    def lagged(self, series: np.ndarray, order: int) -> np.ndarray:
        """Lags 1 to ``order`` of a series, 0 before the start of each run."""
        return Design([series], order).matrix().T * (np.arange(order) < self.age[:, None])

    def orders(self) -> range:
        """The orders with fewer parameters than rows, up to the limits."""
        rows, sources, lags = self.past.shape
        return range(1, min(lags, min(rows - 1, MAX_PARAMETERS) // (sources + 1)) + 1)


@dataclass(frozen=True)
class Armax:
    """``b`` is (sources, order); ``c`` leaves out C's leading 1; ``loss`` is the mean of weight x eps^2."""

    b: np.ndarray
    c: np.ndarray
    loss: float
    converged: bool

    def residuals(self, rows: Rows) -> np.ndarray:
        return _errors(rows, rows.regressors(len(self.c)), np.append(self.b, self.c), len(self.c))

    def criterion(self, name: str, rows: int) -> float:
        count, fit = self.b.size + self.c.size, rows * math.log(max(self.loss, 1e-300))
        prices = {"aic": 2 * count, "bic": count * math.log(rows)}
        return fit + prices.get(name, rows * math.log((rows + count) / (rows - count)))

    def filters(self, at_least: int) -> np.ndarray:
        """The predictor's impulse responses, b/C, plus (C - 1)/C for the target's own past.

        They are cut where the energy of the tail is under 1e-5 of the loss.
        """
        impulse = np.zeros((max(1000, at_least), len(self.b)))
        impulse[: len(self.c)] = self.b.T
        impulse[: len(self.c), 0] += self.c
        response = _divide(impulse, self.c, np.arange(len(impulse)))
        tail = np.cumsum(np.sum(response**2, axis=1)[::-1])
        return response[: max(at_least, np.count_nonzero(tail > 1e-5 * max(self.loss, 1e-10)))].T.copy()


def _errors(rows: Rows, regressors: np.ndarray, parameters: np.ndarray, order: int) -> np.ndarray:
    equation = rows.y - regressors @ parameters[:-order]
    return _divide(equation.reshape(-1, 1), parameters[-order:], rows.age)[:, 0]


def _normal(columns: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    roots = np.sqrt(weights)
    scaled = columns * roots[:, None]
    return scaled.T @ scaled, (y * roots) @ scaled


def _solve(matrix: np.ndarray, cross: np.ndarray, damping: float = 1e-10) -> np.ndarray:
    damped = matrix.copy()
    damped.flat[:: len(matrix) + 1] += damping * (matrix.diagonal().mean() or 1.0)
    return cho_solve((jittered_cholesky(damped), True), cross, check_finite=False)


def _given_c(rows: Rows, regressors: np.ndarray, c: np.ndarray) -> np.ndarray:
    """The parameters (b, c) with the best b for this C, which is a least-squares problem."""
    filtered = _divide(np.column_stack([regressors, rows.y]), c, rows.age)
    return np.append(_solve(*_normal(filtered[:, :-1], filtered[:, -1], rows.weights)), c)


def _long_arx(rows: Rows) -> tuple[np.ndarray, float]:
    """The residuals of an ARX fit with as many lags as the rows allow, and the noise variance they imply."""
    count, sources, lags = rows.past.shape
    long = rows.regressors(max(1, min(lags, min(count // 2, MAX_PARAMETERS) // sources)))
    shocks = rows.y - long @ _solve(*_normal(long, rows.y, rows.weights))
    return shocks, float(rows.weights @ shocks**2) / (count - long.shape[1])


def _minimise(rows: Rows, order: int, shocks: np.ndarray) -> Armax:
    """Levenberg-Marquardt, refusing steps that make C unstable, from a regression on estimated shocks."""
    regressors = rows.regressors(order)
    parameters = _solve(*_normal(np.hstack([regressors, rows.lagged(shocks, order)]), rows.y, rows.weights))
    while not _stable(parameters[-order:]):
        parameters[-order:] *= 0.95 ** np.arange(1, order + 1)
    parameters = _given_c(rows, regressors, parameters[-order:])
    errors = _errors(rows, regressors, parameters, order)
    loss, damping, converged = float(np.mean(rows.weights * errors**2)), 1e-6, False
    for _ in range(_STEPS):
        slopes = _divide(np.hstack([regressors, rows.lagged(errors, order)]), parameters[-order:], rows.age)
        normal, before = _normal(slopes, errors, rows.weights), loss
        while damping < 1e3:
            trial = parameters + _solve(*normal, damping)
            if _stable(trial[-order:]):
                trial_errors = _errors(rows, regressors, trial, order)
                trial_loss = float(np.mean(rows.weights * trial_errors**2))
                if trial_loss < loss:
                    parameters, errors, loss, damping = trial, trial_errors, trial_loss, damping / 3
                    break
            damping *= 10
        if converged := before - loss <= _TOLERANCE * loss:
            break
    # Refused steps hold b back too, when C has reached the edge of the stable region.
    parameters = _given_c(rows, regressors, parameters[-order:])
    loss = float(np.mean(rows.weights * _errors(rows, regressors, parameters, order) ** 2))
    return Armax(parameters[:-order].reshape(-1, order), parameters[-order:], loss, converged)


def select(rows: Rows, order: int | str) -> Armax:
    """The model of a given order, or of the one that a name in `CRITERIA` picks.

    The scan of orders ends early once a model explains all that a long ARX fit does, and the last
    `_PATIENCE` orders have not improved the score.
    """
    count, sources, lags = rows.past.shape
    fitted = rows.head(training_rows(count)) if order == "validate" else rows
    allowed = fitted.orders()
    if not allowed or (not isinstance(order, str) and order not in allowed):
        raise InputError(
            f"PEM needs an order of at most lags ({lags}), and order x (channels + 1) below both the number "
            f"of rows ({len(fitted.y)}) and {MAX_PARAMETERS + 1}. With {sources} channels that allows "
            f"{f'orders up to {allowed[-1]}' if allowed else 'no order'}; got order={order!r}. "
            "Lower the order, raise lags, or use the default method."
        )
    shocks, floor = _long_arx(fitted)
    if not isinstance(order, str):
        return _minimise(rows, order, shocks)
    models, scores, late = [], [], slice(len(fitted.y), None)
    for n in allowed[:MAX_ORDER]:
        models.append(model := _minimise(fitted, n, shocks))
        if order == "validate":
            scores.append(rows.weights[late] @ model.residuals(rows)[late] ** 2)
        else:
            scores.append(model.criterion(order, count))
        best = models[int(np.argmin(scores))]
        if model.loss <= floor and n - len(best.c) >= _PATIENCE:
            break
    return select(rows, len(best.c)) if order == "validate" else best
