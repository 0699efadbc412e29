"""Several outputs of one low-order system: the nuclear norm of their block Hankel matrix.

With h[k] the outputs x groups coefficients at lag k, H[a, b] = h[a + b - 1] has the rank of the smallest
state-space model of the predictor. For outputs whose noise is white, and Theta = F V, this minimises

    |Y - X Theta|^2 / 2 + |V|^2 / 2 + mu * (sum of the singular values of H(Theta)).

`convex_program` states that in cvxpy. `path` reaches the same minima by ADMM, fast enough to choose mu.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import eigh

from netid.regression.classic.vector import JointGram, VectorFit

_STEPS = 500
_RELAXATION = 1.6
_RATE = 20.0  # ADMM's first step length, in units of mu / |H|
_BALANCING = 1.5  # by which a step changes that length, until the primal and dual residuals are alike
_ROUGH = 3e-3  # of |H|: the residuals of fits that only rank penalties; single precision is far finer
_PENALTIES = np.geomspace(0.1, 30, 11)  # times the root of the rows, as the noise in X'Y grows
_LOOSENING = 3.0


def layout(groups: int, width: int, outputs: int) -> np.ndarray:
    """For each cell of H, as square as it can be, its place in a flattened Theta of (columns, outputs)."""
    tall = int(np.clip(round((width + 1) * groups / (groups + outputs)), 1, width))
    a, output, b, group = np.ix_(range(tall), range(outputs), range(width + 1 - tall), range(groups))
    return ((group * width + a + b) * outputs + output).reshape(tall * outputs, -1)


def loosened(fit: VectorFit, width: int) -> np.ndarray:
    """F: the kernel's prior, widened and open to every group, so that the nuclear norm does the shrinking."""
    return _LOOSENING * replace(fit, lambdas=fit.lambdas + fit.lambdas.mean() + 1e-12).factor(width)


def validate(
    whole: JointGram,
    rests: Sequence[JointGram],
    factor: np.ndarray,
    cells: np.ndarray,
    report: Callable[[int, int], None] = lambda done, most: None,
) -> dict[float, float]:
    """The mean square error in the rows that each of ``rests`` lacks, by rising mu, until it has turned."""
    paths = [path(rest, factor, cells, _PENALTIES * np.sqrt(rest.rows)) for rest in rests]
    errors: dict[float, float] = {}
    for penalty, *coefs in zip((_PENALTIES * np.sqrt(whole.rows)).tolist(), *paths, strict=True):
        held = [whole.misfit(coef) - rest.misfit(coef) for rest, coef in zip(rests, coefs, strict=True)]
        errors[penalty] = sum(held) / (whole.rows * len(whole.yy))
        report(len(errors), len(_PENALTIES))
        if np.argmin(list(errors.values())) < len(errors) - 2:
            break
    return errors


def minimise(gram: JointGram, factor: np.ndarray, cells: np.ndarray, penalty: float) -> np.ndarray:
    """Theta, by ADMM."""
    return next(path(gram, factor, cells, [penalty], tolerance=3e-5))


def path(
    gram: JointGram,
    factor: np.ndarray,
    cells: np.ndarray,
    penalties: Sequence[float],
    tolerance: float = _ROUGH,
) -> Iterator[np.ndarray]:
    """Theta for each mu, each starting from the last."""
    shape = gram.xy.shape
    repeats = np.bincount(cells.ravel()).reshape(shape)[:, :1]
    # One generalised eigendecomposition solves the least-squares step at every step length.
    whiten = np.linalg.inv(np.linalg.cholesky(factor.T @ gram.xx @ factor + np.eye(factor.shape[1])))
    columns = factor @ whiten.T
    powers, rotation = np.linalg.eigh(columns.T @ (repeats * columns))
    columns = columns @ rotation
    pull = columns.T @ gram.xy
    coef = columns @ pull
    size, kind = (
        float(np.linalg.norm(coef.ravel()[cells])) or 1.0,
        np.float32 if tolerance >= _ROUGH else float,
    )
    low, force = coef.ravel()[cells].astype(kind), np.zeros(cells.shape, kind)  # the force is in units of mu
    pace = 1.0
    for penalty in map(float, penalties):
        for step in range(_STEPS):
            amount = size / (_RATE * pace)
            rate = penalty / amount
            wanted = rate * np.bincount(cells.ravel(), (low - amount * force).ravel()).reshape(shape)
            coef = columns @ ((pull + columns.T @ wanted) / (1 + rate * powers[:, None]))
            hankel, before = coef.astype(kind).ravel()[cells], low
            relaxed = _RELAXATION * hankel + (1 - _RELAXATION) * low
            low = _shrink(relaxed + amount * force, amount)
            force += (relaxed - low) / amount
            primal, dual = np.linalg.norm(hankel - low), np.linalg.norm(low - before)
            if max(primal, pace * dual) < tolerance * size or not penalty:
                break
            if step < _STEPS // 2:  # convergence is proven for a length that ends up fixed
                dual *= np.sqrt(2 * pace)
                pace *= _BALANCING if primal > dual else 1 / _BALANCING if dual > 2 * primal else 1
        yield coef


def _shrink(matrix: np.ndarray, amount: float) -> np.ndarray:
    """Lower each singular value, stopping at 0. Only large ones stay, so their squares are exact enough."""
    squares, left = eigh(matrix @ matrix.T, driver="evd", check_finite=False)  # in its own precision
    kept = squares > amount**2
    return left[:, kept] * (1 - amount / np.sqrt(squares[kept])) @ (left[:, kept].T @ matrix)


def convex_program(gram: JointGram, factor: np.ndarray, cells: np.ndarray, penalty: float) -> np.ndarray:
    """Theta, from cvxpy."""
    import cvxpy as cp

    root = np.linalg.cholesky(factor.T @ gram.xx @ factor + np.eye(factor.shape[1]))
    columns = np.linalg.solve(root, factor.T).T
    free = cp.Variable((columns.shape[1], gram.xy.shape[1]))
    hankel = cp.reshape(cp.vec(columns @ free, order="C")[cells.ravel()], cells.shape, order="C")
    misfit = cp.sum_squares(free - columns.T @ gram.xy) / 2
    cp.Problem(cp.Minimize(misfit + penalty * cp.normNuc(hankel))).solve(cp.SCS, eps_abs=1e-6, eps_rel=1e-6)
    return columns @ free.value
