"""A grouped regression reduced to X'X, X'y and y'y, and the Gaussian posterior that follows from them.

Scales here are *ratios*, lambda divided by the noise variance: with them S = s2 (I + sum ratio_i X_i X_i').
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from netid.errors import InputError

MAX_COLUMNS = 4000


def check_columns(columns: int) -> None:
    """Refuse a regression whose Gram matrix would take minutes to factor over and over."""
    if columns > MAX_COLUMNS:
        raise InputError(
            f"This method takes at most {MAX_COLUMNS} coefficients (channels x lags x kernels), and the job "
            f"has {columns}. Use fewer of them, or the default method."
        )


def jittered_cholesky(matrix: np.ndarray) -> np.ndarray:
    """The lower factor of a matrix that is positive definite but for rounding."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True)
    for lift in (1e-14, 1e-11, 1e-8, 1e-5, 1e-2, len(matrix)):
        if not failed:
            break
        lifted = matrix + lift * np.abs(matrix).max() * np.eye(len(matrix))
        factor, failed = lapack.dpotrf(lifted, lower=True)
    return factor


def whiten(factor: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """``factor^-1 @ columns`` for a lower triangle, without scipy's checks, which outweigh small solves."""
    return blas.dtrsm(1.0, factor, columns.T, side=1, lower=True, trans_a=True).T


@dataclass(frozen=True)
class Gram:
    """The statistics of ``y = X w + noise``. Groups are consecutive columns, ``sizes`` wide."""

    matrix: np.ndarray
    cross: np.ndarray
    energy: float
    rows: int
    sizes: np.ndarray

    @classmethod
    def of(cls, design: np.ndarray, y: np.ndarray, sizes: Sequence[int] | np.ndarray) -> "Gram":
        check_columns(design.shape[1])
        return cls(design.T @ design, design.T @ y, float(y @ y), len(y), np.asarray(sizes))

    @cached_property
    def groups(self) -> list[slice]:
        ends = np.cumsum(self.sizes).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def select(self, columns: np.ndarray, sizes: np.ndarray) -> "Gram":
        matrix = self.matrix.take(columns, 0).take(columns, 1)
        return Gram(matrix, self.cross[columns], self.energy, self.rows, sizes)


def marginalise(
    matrix: np.ndarray, cross: np.ndarray, columns: np.ndarray, roots: np.ndarray, keep: slice
) -> tuple[np.ndarray, np.ndarray, float]:
    """Move ``columns``, with prior deviations ``roots``, into the noise.

    Returns X'S^-1 X and X'S^-1 y for the columns ``keep``, and by how much y'S^-1 y falls.
    """
    if not len(columns):
        return matrix[keep, keep], cross[keep], 0.0
    rows = matrix.take(columns, 0)
    inner = rows.take(columns, 1)
    inner.flat[:: len(columns) + 1] += roots**-2.0
    factor = jittered_cholesky(inner)
    shared = whiten(factor, rows[:, keep])
    target = blas.dtrsv(factor, cross[columns], lower=True)
    return matrix[keep, keep] - shared.T @ shared, cross[keep] - target @ shared, float(target @ target)


class RidgePosterior:
    """The posterior of w under the prior ``w_i ~ N(0, ratio_i s2 I)``, in a form that allows zero ratios.

    With Z the columns scaled by the roots of their ratios, B = I + Z'Z and v = B^-1 Z'y.

    Attributes
    ----------
    mean : (columns,) exactly zero in the groups whose ratio is zero
    logdet : logdet B
    penalty : |v|^2
    misfit : s2 y'S^-1 y, which equals |y - X mean|^2 + penalty
    """

    def __init__(self, gram: Gram, ratios: np.ndarray, columns: np.ndarray | None = None) -> None:
        """If ``columns`` are given, all others count as having the ratio 0."""
        roots = np.repeat(np.sqrt(ratios), gram.sizes)
        self.active = np.flatnonzero(roots) if columns is None else columns
        self.mean = np.zeros(len(roots))
        self.logdet, self.penalty, self.misfit = 0.0, 0.0, gram.energy
        self._roots = roots = roots[self.active]
        if not len(roots):
            return
        whole = len(roots) == len(self.mean)
        inner = gram.matrix.copy() if whole else gram.matrix.take(self.active, 0).take(self.active, 1)
        inner.flat[:: len(roots) + 1] += roots**-2.0
        self._factor = jittered_cholesky(inner)
        target = blas.dtrsv(self._factor, gram.cross[self.active], lower=True)
        self.mean[self.active] = blas.dtrsv(self._factor, target, lower=True, trans=True)
        self.logdet = 2 * float(np.log(self._factor.diagonal() * roots).sum())
        self.penalty = float(np.sum((self.mean[self.active] / roots) ** 2))
        self.misfit = max(gram.energy - float(target @ target), self.penalty)

    def covariance_factor(self) -> np.ndarray:
        """F, of shape (columns, active columns), where the posterior covariance is s2 F F'."""
        spread = np.zeros((len(self.mean), len(self.active)))
        if len(self.active):
            spread[self.active] = whiten(self._factor, np.eye(len(self.active))).T
        return spread
