"""Group LARS (Yuan and Lin 2006), and the two identification methods built on it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.linalg import blas

from netid.regression.classic.gram import Gram, jittered_cholesky, whiten
from netid.regression.classic.plain import training_rows
from netid.regression.classic.shapes import Basis
from netid.regression.kernels import Kernel

MAX_ORDER = 30
_DECAYS = np.exp(-np.geomspace(0.01, 1, 11))
_RIDGES = np.geomspace(1e-8, 1, 5)  # times the mean diagonal of X'X


@dataclass(frozen=True)
class LarsFit:
    """``coef`` is (groups, lags); ``choices`` holds what validation chose."""

    coef: np.ndarray
    choices: dict[str, float]


def path(gram: Gram, ridge: float = 0.0) -> Iterator[np.ndarray]:
    """The coefficients with 0, 1, 2, ... active groups, all of one size.

    A ``ridge`` stands for the added rows ``sqrt(ridge) I`` with response 0. Without one the path ends before
    it has as many columns as rows. The Cholesky factor of the active columns grows by a block a step.
    """
    count, size, width = len(gram.sizes), int(gram.sizes[0]), len(gram.cross)
    lift = (ridge or 1e-11 * gram.matrix.diagonal().mean() or 1.0) * np.eye(size)
    blocks = [gram.matrix[part, part] + lift for part in gram.groups]
    whiteners = np.array([whiten(jittered_cholesky(block), np.eye(size)) for block in blocks])

    def project(cross: np.ndarray) -> np.ndarray:
        return (whiteners @ cross.reshape(count, size, 1))[..., 0]

    coef = np.zeros(width)
    yield coef
    lower, target = np.zeros((width, width)), np.zeros(width)  # X'X_a C^-T and C^-1 X_a'y, for the active a
    current = project(gram.cross)  # Q_j'r
    leftover = gram.cross.copy()  # X'r, were the active groups fitted by least squares
    waiting, active = np.ones(count, bool), np.zeros(0, int)
    strengths = np.sum(current**2, axis=1)
    entering, level = int(strengths.argmax()), float(strengths.max())
    while level > 0 and (ridge or len(active) + size < gram.rows):
        part, done = gram.groups[entering], len(active)
        waiting[entering] = False
        rest, new, known = np.flatnonzero(waiting.repeat(size)), slice(done, done + size), lower[part, :done]
        lower[part, new] = factor = jittered_cholesky(blocks[entering] - known @ known.T)
        panel = whiten(factor, gram.matrix[part].take(rest, 1) - known @ lower[rest, :done].T)
        lower[rest, new] = panel.T
        target[new] = blas.dtrsv(factor, leftover[part], lower=True)
        leftover[rest] -= target[new] @ panel
        active = np.append(active, np.arange(part.start, part.stop))

        least_squares = np.zeros(width)
        for group in range(done, -1, -size):  # back-substitution by blocks, with no copy of the factor
            rows, columns = active[group : group + size], slice(group, group + size)
            remainder = target[columns] - least_squares @ lower[:, columns]
            least_squares[rows] = blas.dtrsv(lower[rows, columns], remainder, lower=True, trans=True)
        move = current - project(leftover)
        steps = np.where(waiting, _catch_up(current, move, level), np.inf)
        entering, step = int(steps.argmin()), min(float(steps.min()), 1.0)
        coef = coef + step * (least_squares - coef)
        current, level = current - step * move, level * (1 - step) ** 2
        yield coef


def _catch_up(current: np.ndarray, move: np.ndarray, level: float) -> np.ndarray:
    """For each group, the least step in [0, 1] with ``|current - step move|^2 = (1 - step)^2 level``."""
    a = np.sum(move**2, axis=1) - level
    b = level - np.sum(current * move, axis=1)
    gap = np.maximum(level - np.sum(current**2, axis=1), 0.0)
    divisor = b + np.sqrt(np.maximum(b**2 + a * gap, 0.0))
    return np.divide(gap, divisor, out=np.ones(len(gap)), where=divisor > 1e-9 * level)


def _best_stop(models: np.ndarray, design: np.ndarray, y: np.ndarray) -> tuple[float, int]:
    """The least squared error among the columns of ``models``, and which column has it."""
    errors = np.sum((y[:, None] - design @ models) ** 2, axis=0)
    return float(errors.min()), int(errors.argmin())


def _stop_at(gram: Gram, groups: int, ridge: float = 0.0) -> np.ndarray:
    return list(islice(path(gram, ridge), groups + 1))[-1]


def glar(design: np.ndarray, y: np.ndarray, lags: int, order: int | None = None) -> LarsFit:
    """Group LARS on an ARX model. The last third of the rows picks the order and the number of groups."""
    count, cut = design.shape[1] // lags, training_rows(len(y))
    columns = np.arange(design.shape[1]).reshape(count, lags)
    early = Gram.of(design[:cut], y[:cut], np.full(count, lags))
    scores = {}
    for n in [order] if order else range(1, min(lags, MAX_ORDER) + 1):
        used = columns[:, :n].ravel()
        models = np.column_stack(list(path(early.select(used, np.full(count, n)))))
        scores[n] = _best_stop(models, design[cut:, used], y[cut:])
    n = min(scores, key=scores.__getitem__)
    coef = np.zeros((count, lags))
    whole = Gram.of(design[:, columns[:, :n].ravel()], y, np.full(count, n))
    coef[:, :n] = _stop_at(whole, scores[n][1]).reshape(count, n)
    return LarsFit(coef, {"order": n, "groups": scores[n][1]})


def ss_glar(design: np.ndarray, y: np.ndarray, lags: int, family: str = "ss2") -> LarsFit:
    """Group LARS under a kernel ridge. The last third of the rows picks rho, the ridge and the groups."""
    sizes, cut = np.full(design.shape[1] // lags, lags), training_rows(len(y))
    early = Gram.of(design[:cut], y[:cut], sizes)
    scores, kernel = {}, Kernel(family)
    for rho in _DECAYS:
        basis = Basis(sizes, [replace(kernel, rho=rho)])
        gram = basis.apply(early)
        for ridge in _RIDGES:
            models = np.column_stack(list(path(gram, ridge * gram.matrix.diagonal().mean())))
            scores[rho, ridge] = _best_stop(basis.expand(models), design[cut:], y[cut:])
    rho, ridge = min(scores, key=scores.__getitem__)
    groups = scores[rho, ridge][1]
    basis = Basis(sizes, [replace(kernel, rho=rho)])
    gram = basis.apply(Gram.of(design, y, sizes))
    coef = basis.expand(_stop_at(gram, groups, ridge * gram.matrix.diagonal().mean()))
    return LarsFit(coef.reshape(-1, lags), {"rho": float(rho), "ridge": float(ridge), "groups": groups})
