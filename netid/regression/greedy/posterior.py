"""The posterior of a set of groups, from the Gram matrix of all groups and the target.

``gram`` has the groups' columns and then the target; group g has those from ``columns[g]`` to
``columns[g + 1]``. The coefficients are ``loadings' z``, where the *latents* z are standard normal.
With Phi the regressors of the latents, A = I + Phi'Phi.
"""

from typing import NamedTuple

import numpy as np

from netid.compiled import compiled
from netid.regression.greedy.linalg import cholesky_in_place, solve_lower


class Prior(NamedTuple):
    """The latents are sorted by group."""

    loadings: np.ndarray
    """As (latents, columns)."""
    latents: np.ndarray
    """Group g has the latents from ``latents[g]`` to ``latents[g + 1]``."""


class Posterior(NamedTuple):
    columns: np.ndarray
    blocks: np.ndarray
    """For each group, the Gram matrix of its columns and the target after what the model explains; padded."""
    solved: np.ndarray
    """``A^-1 Phi'[X, y]``; the last column is the posterior mean of the latents."""
    inverse: np.ndarray
    """``A^-1``: the posterior covariance of the latents, in noise variances."""
    residual: float
    """R, what the model leaves of the target's sum of squares."""


@compiled
def posterior(gram: np.ndarray, columns: np.ndarray, prior: Prior) -> Posterior:
    size, last, groups = len(prior.loadings), len(gram) - 1, len(columns) - 1
    cross, lower, root = np.zeros((size, last + 1)), np.empty((size, size)), np.zeros((size, size))
    widest = 0
    for group in range(groups):
        widest = max(widest, columns[group + 1] - columns[group])
        for a in range(prior.latents[group], prior.latents[group + 1]):
            root[a, a] = 1.0
            for i in range(columns[group], columns[group + 1]):
                loading = prior.loadings[a, i]
                if loading != 0:
                    for k in range(last + 1):
                        cross[a, k] += loading * gram[i, k]
    for group in range(groups):
        for b in range(prior.latents[group], prior.latents[group + 1]):
            for a in range(b, size):
                total = root[a, b]
                for i in range(columns[group], columns[group + 1]):
                    total += cross[a, i] * prior.loadings[b, i]
                lower[a, b] = total
    cholesky_in_place(lower, 1.0)
    solve_lower(lower, root)
    cross = np.dot(root, cross)

    blocks, width = np.empty((groups, widest + 1, widest + 1)), 0
    for group in range(groups):
        first, width = columns[group], columns[group + 1] - columns[group]
        for i in range(width + 1):
            row = first + i if i < width else last
            for j in range(width):
                blocks[group, i, j] = gram[row, first + j]
            blocks[group, i, width] = gram[row, last]
        _shift_block(blocks[group], width, cross, first, -1.0)
    return Posterior(columns, blocks, np.dot(root.T, cross), np.dot(root.T, root), blocks[-1, width, width])


@compiled
def _shift_block(block: np.ndarray, width: int, rows: np.ndarray, first: int, sign: float) -> None:
    """Add ``sign * V'V`` to a group's block; V is the columns of ``rows`` for that group and the target."""
    last, before = rows.shape[1] - 1, block[width, width]
    for a in range(len(rows)):
        part = rows[a, first:]
        for i in range(width + 1):
            weight = sign * (part[i] if i < width else rows[a, last])
            for j in range(width):
                block[i, j] += weight * part[j]
            block[i, width] += weight * rows[a, last]
    block[width, width] = max(block[width, width], 1e-12 * before, 1e-300)


@compiled
def whitened(model: Posterior, start: int, stop: int, rows: np.ndarray) -> np.ndarray:
    """These latents' part of ``rows``, over the Cholesky factor of their posterior covariance."""
    lower, part = model.inverse[start:stop, start:stop].copy(), rows[start:stop].copy()
    cholesky_in_place(lower, 1e-30)
    solve_lower(lower, part)
    return part


@compiled
def released(model: Posterior, start: int, stop: int) -> np.ndarray:
    """V such that taking these latents out of the model adds V'V to what is left of the Gram matrix."""
    return whitened(model, start, stop, model.solved)


@compiled
def block_without(model: Posterior, freed: np.ndarray, group: int) -> np.ndarray:
    """A group's block once the latents that gave ``freed`` are taken out."""
    first, width = model.columns[group], model.columns[group + 1] - model.columns[group]
    block = model.blocks[group, : width + 1, : width + 1].copy()
    _shift_block(block, width, freed, first, 1.0)
    return block


@compiled
def combine(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """``weights @ rows``, for the coefficients that values of the latents stand for."""
    total = np.zeros(rows.shape[1])
    for a in range(len(rows)):
        for i in range(len(total)):
            total[i] += weights[a] * rows[a, i]
    return total


@compiled
def half_logdet(covariance: np.ndarray) -> float:
    lower, total = covariance.copy(), 0.0
    cholesky_in_place(lower, 1e-30)
    for a in range(len(lower)):
        total += np.log(lower[a, a])
    return total
