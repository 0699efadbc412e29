"""Many small ridge regressions at once, each shrunk as far as its marginal likelihood asks."""

import numpy as np

_SCALES = np.append(0, np.logspace(-4, 2, 13))[:, None, None]
_PRICE = 4.0  # twice the nats that a regression must earn, or it is exactly 0


def shrink(
    spread: np.ndarray, cross: np.ndarray, energy: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Posterior means (cases, columns) of uncorrelated columns under one lambda; degrees of freedom.

    ``spread``, ``cross`` and ``energy`` are the means of x * x, x * y and y * y; ``rows`` is the number of
    independent rows in each case. This is PARD's J for a single group, minimised over a grid.
    """
    prior = _SCALES * rows[:, None]
    gains = prior / (1 + prior * spread)
    left = np.maximum(1 - (gains * cross**2).sum(axis=2) / (energy + 1e-300), 1e-9)
    cost = np.log1p(prior * spread).sum(axis=2) + rows * np.log(left)
    cost[0] -= _PRICE
    best = gains[cost.argmin(axis=0), np.arange(len(cross))]
    return best * cross, (best * spread).sum(axis=1)


class OwnColumns:
    """Weighted regressions in which each case has columns of its own, given as (cases, columns, rows)."""

    def __init__(self, columns: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> None:
        self.columns, self.rows = columns, rows
        self.weights = weights / np.maximum(np.count_nonzero(weights, axis=1, keepdims=True), 1)
        gram = (columns * self.weights[:, None]) @ columns.transpose(0, 2, 1)
        sizes = np.sqrt(np.einsum("cii->ci", gram))[:, :, None]
        units = np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 1e-9)
        spread, vectors = np.linalg.eigh(gram * units * units.transpose(0, 2, 1))
        self.spread, self.basis = spread.clip(0), vectors * units

    def fit(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fitted values in every row, weighted or not, and the degrees of freedom of each case."""
        weighted = targets * self.weights
        cross = np.einsum("cij,ci->cj", self.basis, (self.columns @ weighted[:, :, None])[:, :, 0])
        coef, freedom = shrink(self.spread, cross, (weighted * targets).sum(axis=1), self.rows)
        return (np.einsum("cij,cj->ci", self.basis, coef)[:, None] @ self.columns)[:, 0], freedom


class SharedColumns:
    """Regressions of many cases on the ``most`` largest principal components of the same (columns, rows)."""

    def __init__(self, columns: np.ndarray, most: int) -> None:
        length = columns.shape[1]
        if len(columns) <= length:
            values, vectors = np.linalg.eigh(columns @ columns.T)
            self.scores = vectors[:, -most:].T @ columns
        else:
            values, vectors = np.linalg.eigh(columns.T @ columns)
            self.scores = (vectors * np.sqrt(values.clip(0)))[:, -most:].T
        self.spread = values[-most:].clip(0) / length

    def fit(self, targets: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As :meth:`OwnColumns.fit`. Targets are 0 in the rows that do not count."""
        cross = targets @ self.scores.T / targets.shape[1]
        coef, freedom = shrink(self.spread, cross, (targets**2).mean(axis=1), rows)
        return coef @ self.scores, freedom
