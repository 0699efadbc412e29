"""A background of columns that share one small lambda, integrated out of a regression."""

from typing import NamedTuple

import numpy as np

_LAMBDAS = np.geomspace(1e-7, 10, 41)
_PRICE = 2.0  # nats that the background must earn


class Absorbed(NamedTuple):
    gram: np.ndarray
    """What is left of the Gram matrix."""
    coef: np.ndarray
    """The background's coefficients for each column that is left, as (count, columns)."""
    size: float = 0.0
    """The best lambda, whatever the ceiling."""
    drop: float = 0.0
    price: float = 0.0
    """The background's share of 1/2 logdet A."""


def absorb(
    gram: np.ndarray, count: int, factors: np.ndarray, owners: np.ndarray, rows: float, ceiling: float
) -> Absorbed:
    """Fit the lambda of the last ``count`` columns of ``gram``, given some atoms, and integrate them out.

    The target is the column before them. The lambda is used up to the ``ceiling``.
    """
    kept, width = len(gram) - count, factors.shape[1]
    spread = np.zeros((len(factors), kept))
    spread[np.arange(len(factors))[:, None], owners[:, None] * width + np.arange(width)] = factors
    cross = spread @ gram[:kept]
    inner, outer = np.eye(len(factors)) + cross[:, :kept] @ spread.T, cross[:, kept - 1 :]
    block = gram[kept - 1 :, kept - 1 :] - outer.T @ np.linalg.solve(inner, outer)
    values, vectors = np.linalg.eigh(block[1:, 1:])
    growth = 1 + _LAMBDAS[:, None] * np.maximum(values, 0)
    explained = (
        _LAMBDAS * ((vectors.T @ block[1:, 0]) ** 2 / growth).sum(axis=1) / max(block[0, 0], 1e-12 * rows)
    )
    drops = -0.5 * (np.log(growth).sum(axis=1) + rows * np.log(np.maximum(1 - explained, 1e-12)))
    if drops.max() < _PRICE:
        return Absorbed(gram[:kept, :kept].copy(), np.zeros((count, kept)))
    best = float(_LAMBDAS[drops.argmax()])
    used = min(best, ceiling)
    inner = np.eye(count) + used * gram[kept:, kept:]
    coef = used * np.linalg.solve(inner, gram[kept:, :kept])
    left = gram[:kept, :kept] - gram[:kept, kept:] @ coef
    return Absorbed(left, coef, best, float(drops.max()), 0.5 * float(np.linalg.slogdet(inner)[1]))
