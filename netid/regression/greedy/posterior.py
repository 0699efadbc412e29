"""The posterior of a set of groups, from the Gram matrix of all groups and the target.

``gram`` has the groups' columns, ``width`` for each, and then the target. The prior is a stack of
``factors``, one row for each standard normal weight, and ``owners`` says which group a row belongs to.
With Phi the regressors of those weights, A = I + Phi'Phi.
"""

from typing import NamedTuple

import numpy as np

from netid.compiled import compiled
from netid.regression.greedy.linalg import cholesky, solve_lower


class Posterior(NamedTuple):
    blocks: np.ndarray
    """For each group, the Gram matrix of its columns and the target after what the model explains."""
    solved: np.ndarray
    """``A^-1 Phi'[X, y]``; the last column is the posterior mean of the weights."""
    inverse: np.ndarray
    """``A^-1``: the posterior covariance of the weights, in noise variances."""


@compiled
def posterior(gram: np.ndarray, factors: np.ndarray, owners: np.ndarray) -> Posterior:
    size, width = factors.shape
    columns = len(gram)
    cross, lower, root = np.zeros((size, columns)), np.empty((size, size)), np.zeros((size, size))
    for a in range(size):
        for i in range(width):
            weight, row = factors[a, i], owners[a] * width + i
            if weight != 0:
                for k in range(columns):
                    cross[a, k] += weight * gram[row, k]
        for b in range(a + 1):
            total = 1.0 if a == b else 0.0
            for i in range(width):
                total += cross[a, owners[b] * width + i] * factors[b, i]
            lower[a, b] = total
        root[a, a] = 1.0
    cholesky(lower, 1.0)
    solve_lower(lower, root)
    cross = np.dot(root, cross)

    blocks = np.empty(((columns - 1) // width, width + 1, width + 1))
    for group in range(len(blocks)):
        for i in range(width + 1):
            row = group * width + i if i < width else columns - 1
            for j in range(width):
                blocks[group, i, j] = gram[row, group * width + j]
            blocks[group, i, width] = gram[row, columns - 1]
        shift_block(blocks[group], cross, group, -1.0)
    return Posterior(blocks, np.dot(root.T, cross), np.dot(root.T, root))


@compiled
def shift_block(block: np.ndarray, rows: np.ndarray, group: int, sign: float) -> None:
    """Add ``sign * V'V`` to a group's block; V is the columns of ``rows`` for that group and the target."""
    width, last = len(block) - 1, rows.shape[1] - 1
    before = block[width, width]
    for a in range(len(rows)):
        part = rows[a, group * width :]
        for i in range(width + 1):
            weight = sign * (part[i] if i < width else rows[a, last])
            for j in range(width):
                block[i, j] += weight * part[j]
            block[i, width] += weight * rows[a, last]
    block[width, width] = max(block[width, width], 1e-12 * before, 1e-300)


@compiled
def released(model: Posterior, start: int, stop: int) -> np.ndarray:
    """V such that taking these weights out of the model adds V'V to what is left of the Gram matrix."""
    lower, rows = model.inverse[start:stop, start:stop].copy(), model.solved[start:stop].copy()
    cholesky(lower, 1e-30)
    solve_lower(lower, rows)
    return rows


@compiled
def block_without(model: Posterior, freed: np.ndarray, group: int) -> np.ndarray:
    """A group's block once the weights that gave ``freed`` are taken out."""
    block = model.blocks[group].copy()
    shift_block(block, freed, group, 1.0)
    return block


@compiled
def filters(factors: np.ndarray, owners: np.ndarray, weights: np.ndarray, groups: int) -> np.ndarray:
    """The coefficients, as (groups, width), that these weights stand for."""
    coef = np.zeros((groups, factors.shape[1]))
    for a in range(len(factors)):
        for i in range(factors.shape[1]):
            coef[owners[a], i] += weights[a] * factors[a, i]
    return coef
