"""Group LARS (Yuan and Lin 2006), and the two identification methods built on it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import product

import numpy as np
from scipy.linalg import blas

from netid.compiled import compiled_sums
from netid.regression.classic.gram import Gram, jittered_cholesky, whiten
from netid.regression.classic.plain import training_rows
from netid.regression.classic.shapes import Basis
from netid.regression.kernels import Kernel

MAX_ORDER = 30
_DECAYS = np.exp(-np.geomspace(0.01, 1, 11))
_RIDGES = np.geomspace(1e-8, 1, 5)  # times the mean diagonal of X'X
_COARSE = tuple(product((1, 4, 7, 10), (0, 2, 3, 4)))  # places among those where their search starts
_ONWARD = 8  # groups for which a path is followed beyond its best model, at least


@dataclass(frozen=True)
class LarsFit:
    """``coef`` is (groups, lags); ``choices`` holds what validation chose."""

    coef: np.ndarray
    choices: dict[str, float]


def path(gram: Gram, ridge: float = 0.0, most: int | None = None) -> np.ndarray:
    """The coefficients with 0, 1, ... ``most`` active groups, all of one size, as (columns, models).

    A ``ridge`` stands for the added rows ``sqrt(ridge) I`` with response 0. Without one the path ends before
    it has as many columns as rows. The Cholesky factor C of X'X grows by a block a step, with the groups in
    their order of entry. The path is followed in C' coef, so that one solve at the end gives every model.
    """
    count, size, width = len(gram.sizes), int(gram.sizes[0]), len(gram.cross)
    most = min(count if most is None else most, count if ridge else (gram.rows - 1) // size)
    lift = (ridge or 1e-11 * gram.matrix.diagonal().mean() or 1.0) * np.eye(size)
    blocks = np.einsum("gigj->gij", gram.matrix.reshape(count, size, count, size)) + lift
    whiteners = np.linalg.inv(np.linalg.cholesky(blocks))
    current = (whiteners @ gram.cross.reshape(count, size, 1))[..., 0]  # Q_j'r
    leftover = gram.cross.copy()  # X'r, were the active groups fitted by least squares
    lower, order, target = np.empty((width, most * size)), np.arange(width), np.zeros(most * size)
    models = [np.zeros(most * size)]
    strengths = np.sum(current**2, axis=1)
    entering, level = int(strengths.argmax()), float(strengths.max())
    while level > 0 and len(models) <= most:
        done = (len(models) - 1) * size
        new, end = slice(done, done + size), done + size
        _swap(lower, order, done, entering * size, size)
        part = slice(order[done], order[done] + size)
        panel = gram.matrix[part].take(order[done:], 1) - lower[new, :done] @ lower[done:, :done].T
        lower[new, new] = factor = jittered_cholesky(panel[:, :size] + lift)
        lower[end:, new] = below = whiten(factor, panel[:, size:]).T
        target[new] = blas.dtrsv(factor, leftover[part], lower=True)
        leftover[order[end:]] -= below @ target[new]
        waiting, step = _advance(current, leftover, whiteners, order[end:], level)
        entering, level = len(models) + waiting, level * (1 - step) ** 2
        models.append(models[-1] + step * (target - models[-1]))
    coef, used = np.zeros((width, len(models))), (len(models) - 1) * size
    if used:
        turned = np.array(models)[:, :used]
        coef[order[:used]] = blas.dtrsm(1.0, lower[:used, :used].T, turned.T)
    return coef


@compiled_sums
def _swap(lower: np.ndarray, order: np.ndarray, done: int, other: int, size: int) -> None:
    """Bring the columns from place ``other`` on to the place after the ``done`` active ones."""
    for i in range(size):
        order[done + i], order[other + i] = order[other + i], order[done + i]
        first, second = lower[done + i], lower[other + i]
        for k in range(done):
            first[k], second[k] = second[k], first[k]


@compiled_sums
def _advance(
    current: np.ndarray, leftover: np.ndarray, whiteners: np.ndarray, waiting: np.ndarray, level: float
) -> tuple[int, float]:
    """Move ``current`` on until a group of the ``waiting`` columns catches up. Returns which, and the step.

    That is the least step in [0, 1] with ``|current - step move|^2 = (1 - step)^2 level``.
    """
    size, moves = current.shape[1], np.zeros(current.shape)
    entering, least = 0, np.inf
    for place in range(len(waiting) // size):
        group = waiting[place * size] // size
        a, b, gap = -level, level, level
        for i in range(size):
            move = now = current[group, i]
            for j in range(size):
                move -= whiteners[group, i, j] * leftover[group * size + j]
            moves[group, i] = move
            a, b, gap = a + move * move, b - now * move, gap - now * now
        gap = max(gap, 0.0)
        divisor = b + np.sqrt(max(b * b + a * gap, 0.0))
        step = gap / divisor if divisor > 1e-9 * level else 1.0
        if step < least:
            entering, least = place, step
    least = min(least, 1.0)
    for group in range(len(current)):
        for i in range(size):
            current[group, i] -= least * moves[group, i]
    return entering, least


def _best_stop(
    gram: Gram, ridge: float, errors: Callable[[np.ndarray], np.ndarray], rivals: Iterable[tuple[float, int]]
) -> tuple[float, int]:
    """The least of the ``errors`` of the models on a path, and the number of groups that has it.

    Most of a path's cost lies in its overfitted end. So it is followed only well past the best stop of the
    ``rivals``, and again in full if its own best comes near that limit.
    """
    most = min(rivals, default=(0, len(gram.sizes)))[1] + 2 * _ONWARD
    found = errors(path(gram, ridge, most))
    if most < len(gram.sizes) and found.argmin() + _ONWARD > most:
        found = errors(path(gram, ridge))
    return float(found.min()), int(found.argmin())


def _errors(design: np.ndarray, y: np.ndarray, models: np.ndarray) -> np.ndarray:
    return np.sum((y[:, None] - design @ models) ** 2, axis=0)


def glar(design: np.ndarray, y: np.ndarray, lags: int, order: int | None = None) -> LarsFit:
    """Group LARS on an ARX model. The last third of the rows picks the order and the number of groups."""
    count, cut = design.shape[1] // lags, training_rows(len(y))
    columns = np.arange(design.shape[1]).reshape(count, lags)
    early = Gram.of(design[:cut], y[:cut], np.full(count, lags))
    scores: dict[int, tuple[float, int]] = {}
    for n in [order] if order else range(1, min(lags, MAX_ORDER) + 1):
        used = columns[:, :n].ravel()
        errors = partial(_errors, design[cut:, used], y[cut:])
        scores[n] = _best_stop(early.select(used, np.full(count, n)), 0.0, errors, scores.values())
    n = min(scores, key=scores.__getitem__)
    coef = np.zeros((count, lags))
    whole = Gram.of(design[:, columns[:, :n].ravel()], y, np.full(count, n))
    coef[:, :n] = path(whole, most=scores[n][1])[:, -1].reshape(count, n)
    return LarsFit(coef, {"order": n, "groups": scores[n][1]})


def ss_glar(design: np.ndarray, y: np.ndarray, lags: int, family: str = "ss2") -> LarsFit:
    """Group LARS under a kernel ridge. The last third of the rows picks rho, the ridge and the groups."""
    sizes, cut = np.full(design.shape[1] // lags, lags), training_rows(len(y))
    early = Gram.of(design[:cut], y[:cut], sizes)

    @lru_cache(maxsize=4)  # the decays of the coarse grid
    def shaped(decay: int) -> tuple[Basis, Gram]:
        basis = Basis(sizes, [Kernel(family, _DECAYS[decay])])
        return basis, basis.apply(early)

    def score(decay: int, ridge: int) -> tuple[float, int]:
        basis, gram = shaped(decay)
        return _best_stop(
            gram,
            _RIDGES[ridge] * gram.matrix.diagonal().mean(),
            lambda models: _errors(design[cut:], y[cut:], basis.expand(models)),
            scores.values(),
        )

    # From the best of a coarse grid, on to a decay and a ridge that no neighbour beats.
    scores: dict[tuple[int, int], tuple[float, int]] = {}
    places = set(_COARSE)
    while places := places - set(scores):
        for place in sorted(places):
            scores[place] = score(*place)
        decay, ridge = min(scores, key=scores.__getitem__)
        places = {(decay - 1, ridge), (decay + 1, ridge), (decay, ridge - 1), (decay, ridge + 1)}
        places &= set(np.ndindex(len(_DECAYS), len(_RIDGES)))
    groups = scores[decay, ridge][1]
    basis = shaped(decay)[0]
    gram = basis.apply(Gram.of(design, y, sizes))
    coef = basis.expand(path(gram, _RIDGES[ridge] * gram.matrix.diagonal().mean(), groups)[:, -1])
    choices = {"rho": float(_DECAYS[decay]), "ridge": float(_RIDGES[ridge]), "groups": groups}
    return LarsFit(coef.reshape(-1, lags), choices)
