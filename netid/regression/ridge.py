"""A background of columns that share one small lambda, integrated out of a regression."""

import numpy as np

_LAMBDAS = np.geomspace(1e-7, 10, 41)
_PRICE = 2.0  # nats that the background must earn


def absorb(
    gram: np.ndarray, count: int, factors: np.ndarray, owners: np.ndarray, rows: float, ceiling: float
) -> tuple[np.ndarray, np.ndarray, float, float]:
    """Fit the lambda of the last ``count`` columns of ``gram``, given some atoms, and integrate them out.

    The target is the column before them. Returns the Gram matrix that is left; the background's
    coefficients for each column that is left, as (count, columns); and the best lambda,
    which is used up to the ``ceiling``, with its drop.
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
        return gram[:kept, :kept].copy(), np.zeros((count, kept)), 0.0, 0.0
    best = float(_LAMBDAS[drops.argmax()])
    coef = np.linalg.solve(gram[kept:, kept:] + np.eye(count) / min(best, ceiling), gram[kept:, :kept])
    return gram[:kept, :kept] - gram[:kept, kept:] @ coef, coef, best, float(drops.max())
