"""A background of columns that share one small lambda, integrated out of a regression."""

from typing import NamedTuple

import numpy as np

_LAMBDAS = np.geomspace(1e-7, 10, 41)
_PRICE = 2.0  # nats that the background must earn


class Integrated(NamedTuple):
    gram: np.ndarray
    """What is left of the Gram matrix."""
    coef: np.ndarray
    """The background's coefficients for each column that is left, as (count, columns)."""
    size: float = 0.0
    """The best lambda, whatever the ceiling."""
    log_ratio: float = 0.0
    """Of the likelihoods with the background at that lambda, and without."""
    price: float = 0.0
    """The background's share of 1/2 logdet A."""


def integrate_out(
    gram: np.ndarray, count: int, loadings: np.ndarray, rows: float, ceiling: float
) -> Integrated:
    """Fit the lambda of the last ``count`` columns of ``gram``, given some atoms, and integrate them out.

    The target is the column before them. ``loadings`` is the atoms' prior factor over the columns before
    that, as (latents, columns). The lambda is used up to the ``ceiling``.
    """
    kept, spread = len(gram) - count, np.pad(loadings, ((0, 0), (0, 1)))
    cross = spread @ gram[:kept]
    inner, outer = np.eye(len(spread)) + cross[:, :kept] @ spread.T, cross[:, kept - 1 :]
    block = gram[kept - 1 :, kept - 1 :] - outer.T @ np.linalg.solve(inner, outer)
    values, vectors = np.linalg.eigh(block[1:, 1:])
    growth = 1 + _LAMBDAS[:, None] * np.maximum(values, 0)
    explained = (
        _LAMBDAS * ((vectors.T @ block[1:, 0]) ** 2 / growth).sum(axis=1) / max(block[0, 0], 1e-12 * rows)
    )
    ratios = -0.5 * (np.log(growth).sum(axis=1) + rows * np.log(np.maximum(1 - explained, 1e-12)))
    if ratios.max() < _PRICE:
        return Integrated(gram[:kept, :kept].copy(), np.zeros((count, kept)))
    best = float(_LAMBDAS[ratios.argmax()])
    used = min(best, ceiling)
    inner = np.eye(count) + used * gram[kept:, kept:]
    coef = used * np.linalg.solve(inner, gram[kept:, :kept])
    left = gram[:kept, :kept] - gram[:kept, kept:] @ coef
    return Integrated(left, coef, best, float(ratios.max()), 0.5 * float(np.linalg.slogdet(inner)[1]))
