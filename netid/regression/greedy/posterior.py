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
    explained: np.ndarray
    """``[X, y]'Phi root'``, as (columns + 1, latents): its Gram matrix is what the model explains."""
    root: np.ndarray
    """The inverse of the Cholesky factor of A."""
    mean: np.ndarray
    """The posterior mean of the latents."""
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
        own = range(np.uint32(columns[group]), np.uint32(columns[group + 1]))
        widest = max(widest, columns[group + 1] - columns[group])
        for a in range(prior.latents[group], prior.latents[group + 1]):
            root[a, a] = 1.0
            for i in own:
                loading = prior.loadings[a, i]
                if loading != 0:
                    for k in range(last + 1):
                        cross[a, k] += loading * gram[i, k]
            for b in range(a + 1):
                lower[a, b] = root[a, b]
            for i in own:
                loading = prior.loadings[a, i]
                if loading != 0:
                    for b in range(a + 1):
                        lower[a, b] += loading * cross[b, i]
    cholesky_in_place(lower, 1.0)
    solve_lower(lower, root)
    explained = np.dot(cross.T, root.T)

    blocks, along = np.empty((groups, widest + 1, widest + 1)), np.dot(explained, explained[last:].T)
    residual = max(gram[last, last] - along[last, 0], 1e-12 * gram[last, last], 1e-300)
    for group in range(groups):
        start, width = columns[group], columns[group + 1] - columns[group]
        within = np.dot(explained[start : start + width], explained[start : start + width].T)
        for i in range(width):
            for j in range(width):
                blocks[group, i, j] = gram[start + i, start + j] - within[i, j]
            blocks[group, i, width] = blocks[group, width, i] = gram[start + i, last] - along[start + i, 0]
        blocks[group, width, width] = residual
    return Posterior(
        columns, blocks, explained, root, combine(explained[last], root), np.dot(root.T, root), residual
    )


@compiled
def whitened(model: Posterior, start: int, stop: int) -> np.ndarray:
    """These latents' columns of ``root``, over the Cholesky factor of their posterior covariance."""
    lower, part = np.empty((stop - start, stop - start)), np.empty((stop - start, len(model.root)))
    for a in range(len(part)):
        for b in range(len(part)):
            lower[a, b] = model.inverse[start + a, start + b]
        for b in range(len(model.root)):
            part[a, b] = model.root[b, start + a]
    cholesky_in_place(lower, 1e-30)
    solve_lower(lower, part)
    return part


@compiled
def released(model: Posterior, start: int, stop: int) -> np.ndarray:
    """V such that taking these latents out of the model adds V'V to what is left of the Gram matrix."""
    return np.dot(whitened(model, start, stop), model.explained.T)


@compiled
def block_without(model: Posterior, freed: np.ndarray, group: int) -> np.ndarray:
    """A group's block once the latents that gave ``freed`` are taken out."""
    first, width = np.uint32(model.columns[group]), model.columns[group + 1] - model.columns[group]
    block, part = np.empty((width + 1, width + 1)), np.empty(width + 1)
    for i in range(width + 1):
        for j in range(width + 1):
            block[i, j] = model.blocks[group, i, j]
    for a in range(len(freed)):
        for i in range(width):
            part[i] = freed[a, first + i]
        part[width] = freed[a, -1]
        for i in range(width + 1):
            weight = part[i]
            for j in range(width + 1):
                block[i, j] += weight * part[j]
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
