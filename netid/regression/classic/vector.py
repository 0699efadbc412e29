"""Vector kernels: one regression for several outputs, which share each group's lambda.

The filters from group i to all outputs have covariance ``lambda_i kron(W, K)``, and a row of the noise has
covariance ``Sigma``. In the basis of the outputs where Sigma = I and W is diagonal, the regression falls
apart into one for each output, and those share one eigendecomposition. The marginal likelihood is raised by
MacKay's fixed-point steps. A W of low rank says that the outputs move in few directions.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from netid.regression.classic.gram import jittered_cholesky
from netid.regression.kernels import Kernel

KERNELS = (
    *(Kernel("diagonal", rho) for rho in (0.1, 0.3, 0.5, 0.7, 0.85)),
    *(Kernel("dc", rho) for rho in (0.4, 0.6, 0.8)),
    *(Kernel("tc", rho) for rho in (0.7, 0.9)),
)
_TRIAL_STEPS, _STEPS = 10, 200
_TOLERANCE = 0.01  # nats in two steps
_IDLE = 0.05  # the degrees of freedom below which a shrinking group is set to 0
_PSEUDO_ROWS = 2.0  # of uncorrelated noise, which keep Sigma invertible
_PSEUDO_FILTERS = 0.5  # coefficients of average size, without which W loses directions that the outputs need


class JointGram(NamedTuple):
    """X'X, X'Y and Y'Y. The columns of X are groups of equal width."""

    xx: np.ndarray
    xy: np.ndarray
    yy: np.ndarray
    rows: float

    def mixed(self, matrix: np.ndarray) -> "JointGram":
        """The statistics of the outputs ``Y @ matrix``."""
        return JointGram(self.xx, self.xy @ matrix, matrix.T @ self.yy @ matrix, self.rows)

    def misfit(self, coef: np.ndarray) -> float:
        """``|Y - X coef|^2``."""
        return float(np.trace(self.yy) + np.sum(coef * (self.xx @ coef - 2 * self.xy)))


@dataclass(frozen=True, eq=False)
class VectorFit:
    kernel: Kernel
    lambdas: np.ndarray
    coupling: np.ndarray
    """W."""
    noise: np.ndarray
    """Sigma."""
    coef: np.ndarray
    """Posterior means, as (columns, outputs)."""
    objective: float = np.inf
    """J: minus the log marginal likelihood, less a constant."""

    def factor(self, width: int) -> np.ndarray:
        """F, such that F F' is the prior covariance of all groups at W = 1."""
        return np.kron(np.diag(np.sqrt(self.lambdas))[:, self.lambdas > 0], unit_factor(self.kernel, width))


def unit_factor(kernel: Kernel, width: int) -> np.ndarray:
    """A factor of the kernel at trace 1, without its negligible columns."""
    factor = kernel.factor(width)
    power = (factor**2).sum(axis=0)
    return factor[:, power > 1e-6 * power.sum()] / np.sqrt(power.sum())


def vector_kernels(
    gram: JointGram,
    width: int,
    coupled: bool = True,
    kernels: Sequence[Kernel] = KERNELS,
    mapper: Callable[..., Iterable[VectorFit]] = map,
) -> VectorFit:
    """Choose the kernel, the lambdas, Sigma and, if ``coupled``, W. Otherwise W is Sigma."""
    groups, noise = len(gram.xx) // width, np.diag(gram.yy.diagonal()) / (2 * gram.rows)
    starts = [VectorFit(kernel, np.full(groups, 1 / groups), noise, noise, gram.xy) for kernel in kernels]
    trials = mapper(lambda start: _improve(gram, width, start, coupled, _TRIAL_STEPS), starts)
    return _improve(gram, width, min(trials, key=lambda fit: fit.objective), coupled, _STEPS)


def _improve(gram: JointGram, width: int, start: VectorFit, coupled: bool, steps: int) -> VectorFit:
    proposal, objectives = start, [np.inf] * 3
    for _ in range(steps):
        fit, proposal = step(gram, width, proposal, coupled)
        objectives.append(fit.objective)
        if max(objectives[-3:]) - min(objectives[-3:]) < _TOLERANCE:
            break
    return fit


def step(gram: JointGram, width: int, given: VectorFit, coupled: bool) -> tuple[VectorFit, VectorFit]:
    """The coefficients and J at the given hyperparameters, and the next hyperparameters."""
    root = np.linalg.cholesky(given.noise)
    whiten = np.linalg.inv(root)
    ratios, rotation = np.linalg.eigh(whiten @ given.coupling @ whiten.T)
    if given.coupling is given.noise:
        ratios = np.ones(len(ratios))  # without the rounding
    ratios, into, back = ratios.clip(0), whiten.T @ rotation, root @ rotation
    unit, active = unit_factor(given.kernel, width), np.flatnonzero(given.lambdas)
    roots = np.sqrt(given.lambdas[active]).repeat(unit.shape[1])[:, None]

    def turn(columns: np.ndarray) -> np.ndarray:
        """``given.factor(width).T @ columns``, a block at a time."""
        blocks = unit.T @ columns.reshape(-1, width, columns.shape[1])[active]
        return roots * blocks.reshape(len(roots), columns.shape[1])

    cross, energy = turn(gram.xy @ into), into.T @ gram.yy @ into
    inner = turn(turn(gram.xx).T) if len(active) else np.zeros((0, 0))
    solved, leverage, freedom, logdet = _ridges(inner, cross, ratios)
    mean, coef = solved * ratios, np.zeros((len(given.lambdas), width, len(ratios)))
    coef[active] = unit @ (roots * mean @ back.T).reshape(len(active), unit.shape[1], len(ratios))
    misfit = np.trace(energy) - np.sum(cross * mean) + logdet
    objective = gram.rows * np.log(root.diagonal()).sum() + misfit / 2
    fit = replace(given, coef=coef.reshape(gram.xy.shape), objective=float(objective))

    def spread(products: np.ndarray, counts: np.ndarray) -> np.ndarray:
        scaled = back / np.sqrt(np.maximum(counts, 1e-12))
        return scaled @ products @ scaled.T

    errors = energy - cross.T @ mean - mean.T @ solved
    noise = spread((errors + errors.T) / 2, np.maximum(gram.rows - freedom, 1))
    floor = noise.diagonal().clip(0) * _PSEUDO_ROWS / gram.rows + 1e-9 * gram.yy.diagonal() / gram.rows
    noise = noise * (1 - _PSEUDO_ROWS / gram.rows) + np.diag(floor)
    lambdas = given.lambdas.copy()
    if len(active):
        used = leverage.reshape(len(active), -1).sum(axis=1)
        earned = (solved**2 @ ratios).reshape(len(active), -1).sum(axis=1)
        growth = np.where((used < _IDLE) & (earned <= used), 0, earned / np.maximum(used, 1e-300))
        # W takes up the common part of the growth.
        lambdas[active] *= growth * (used.sum() / max(earned.sum(), 1e-300) if coupled else 1)
    products = mean.T @ mean + _PSEUDO_FILTERS * np.eye(len(ratios)) * np.sum(mean**2) / max(
        freedom.sum(), 1e-12
    )
    coupling = spread(products, freedom + _PSEUDO_FILTERS) if coupled else noise
    return fit, replace(fit, lambdas=lambdas, coupling=coupling, noise=noise)


def _ridges(
    inner: np.ndarray, cross: np.ndarray, ratios: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """B^-1 cross, the degrees of freedom by column and by output, and the sum of logdet B.

    Each output has its own B = I + ratio * inner.
    """
    outputs = cross.shape[1]
    if len(inner) and np.all(ratios == 1):  # one Cholesky factor then serves all outputs
        factor = jittered_cholesky(inner + np.eye(len(inner)))
        inverse = lapack.dtrtri(factor, lower=True)[0]
        leverage, logdet = 1 - np.einsum("ij,ij->j", inverse, inverse), 2 * np.log(factor.diagonal()).sum()
        freedom = np.full(outputs, leverage.sum())
        return inverse.T @ (inverse @ cross), outputs * leverage, freedom, outputs * logdet
    powers, basis = np.linalg.eigh(inner)
    shrink = 1 / (1 + powers.clip(0)[:, None] * ratios)
    leverage = basis**2 @ (1 - shrink).sum(axis=1)
    return basis @ (basis.T @ cross * shrink), leverage, (1 - shrink).sum(axis=0), -np.log(shrink).sum()
