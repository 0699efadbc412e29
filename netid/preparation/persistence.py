"""How much of a series its own past explains: the yardstick for every step of preparation."""

from typing import NamedTuple

import numpy as np

from netid.compiled import compiled_sums
from netid.preparation.standards import FEW, LIKELY, ORDER, SURE

LEAST_PULL = 0.1  # a series that loses this share of a departure in each row needs no differences
_DICKEY_FULLER = SURE  # standard errors, beyond the 1 % point: to difference in doubt makes no false edge
_PER_TERM = 0.25  # more of them for each fitted term, which makes any series look as if it came back
PERSISTENT = 0.75  # the memory from which a series moves by itself, and its steps are more than noise
WANDERING = 0.95  # the memory from which a series wanders, so that a run cannot measure it
_WHITE = 0.25  # the most that the changes of a price correlate from one row to the next
_WALK = 0.99  # the memory of a price
_LOG_GAINS = (FEW, 0.002)  # nats a row that a logarithm must gain, on other series and on such a walk
TYPICAL = 0.8  # the quantile of the steps: high enough to be above the rounding, and below the jumps


class Autoregression(NamedTuple):
    coef: np.ndarray
    variance: float
    """Of the innovations."""
    pull: float
    """The sum of the coefficients, less 1: the coefficient of the augmented Dickey-Fuller regression."""
    pull_error: float


@compiled_sums
def autoregression(series: np.ndarray, order: int) -> Autoregression:
    """Least squares on a series without gaps, with a constant."""
    rows, size = len(series) - order, order + 1
    centred = series - series.mean()
    gram = np.empty((size, size))
    for a in range(size):
        for b in range(a + 1):
            left, right = centred[order - a : order - a + rows], centred[order - b : order - b + rows]
            product = left_sum = right_sum = 0.0
            for t in range(rows):
                product += left[t] * right[t]
                left_sum += left[t]
                right_sum += right[t]
            gram[a, b] = gram[b, a] = product - left_sum * right_sum / rows
    floor, least_pivot = 1e-12 * gram[0, 0] + 1e-300, 1e-10 * gram[0, 0] + 1e-298
    for k in range(1, size):  # sweep the lags out
        pivot = gram[k, k] if gram[k, k] > least_pivot else np.inf  # a lag that adds nothing gets 0
        for a in range(size):
            for b in range(size):
                if a != k and b != k:
                    gram[a, b] -= gram[a, k] * gram[k, b] / pivot
        for a in range(size):
            gram[a, k] = gram[k, a] = gram[a, k] / pivot
        gram[k, k] = -1 / pivot
    variance, pull, spread = max(gram[0, 0], floor) / rows, -1.0, 0.0
    for a in range(1, size):
        pull += gram[0, a]
        for b in range(1, size):
            spread -= gram[a, b]
    return Autoregression(gram[0, 1:].copy(), variance, pull, np.sqrt(variance * abs(spread)))


def misfit(series: np.ndarray, order: int = ORDER) -> float:
    """Minus the log-likelihood, up to a constant, once the series' own past has explained what it can.

    A trend or a cycle is removed only if it lowers this: a wandering series is no reason to.
    The errors are taken as Laplace, so that a few large ones do not decide.
    """
    errors = np.convolve(series, np.append(1, -autoregression(series, order).coef), "valid")
    return len(series) * float(np.log(np.abs(errors - errors.mean()).mean() + 1e-300))


def own_innovations(series: np.ndarray) -> np.ndarray:
    """What a short autoregression leaves of a centred series."""
    coef = autoregression(series, min(ORDER, len(series) // (2 * ORDER) + 1)).coef
    return np.convolve(series, np.append(1, -coef))[: len(series)]


def memory(series: np.ndarray) -> float:
    """The lag-one autocorrelation of a series without gaps, from 0 to 1."""
    return min(max(float(autoregression(series, 1).coef[0]), 0.0), 1.0) if len(series) >= ORDER else 0.0


def has_unit_root(series: np.ndarray, fitted: int, log: bool = False) -> bool:
    """The augmented Dickey-Fuller test, stricter for each term that was ``fitted`` and taken out before."""
    fit = autoregression(series, ORDER + 1)
    if fit.pull <= -LEAST_PULL:
        return False
    error, changes = fit.pull_error, np.diff(series)
    if log and is_white(changes):  # a price, whose turbulence would pass for a pull: use White's error
        squares, distances = changes**2, (series[:-1] - series.mean()) ** 2
        error *= np.sqrt(max(len(changes) * (squares @ distances) / (squares.sum() * distances.sum()), 1))
    return fit.pull > -(_DICKEY_FULLER + _PER_TERM * fitted) * error


def is_white(changes: np.ndarray) -> bool:
    """Whether changes hardly correlate from one row to the next."""
    changes = changes - changes.mean()
    return bool(abs(changes[1:] @ changes[:-1]) < _WHITE * (changes @ changes))


def log_helps(series: np.ndarray) -> bool:
    """Whether a positive, persistent series has likelier (Laplace) steps after a logarithm."""
    if series.min() <= 0 or (decay := memory(series)) < PERSISTENT:
        return False
    logs = np.log(series)
    gain = np.log(np.abs(np.diff(series)).mean() / np.abs(np.diff(logs)).mean()) - logs.mean()
    return bool(gain * np.count_nonzero(np.diff(series)) > LIKELY and gain > _LOG_GAINS[decay > _WALK])


def quantile(values: np.ndarray, share: float) -> float:
    """The order statistic nearest to a quantile; far quicker than ``np.quantile`` on short arrays."""
    place = int(share * (len(values) - 1))
    return float(np.partition(values, place)[place])


def agreement(products: np.ndarray) -> float:
    """Their sum over the deviation that they themselves show, so that a few large ones count little."""
    return float(products.sum()) / (float(np.linalg.norm(products)) + 1e-300)


def typical_step(steps: np.ndarray) -> float:
    """The 80 % quantile of the sizes of the steps that are not 0 or NaN; infinite if there is none."""
    sizes = np.abs(steps)
    sizes = sizes[sizes > 0]
    return quantile(sizes, TYPICAL) if len(sizes) else np.inf
