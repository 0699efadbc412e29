"""A network as one sparse vector autoregression, which can be run forward."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy import sparse

from netid.network.result import Network

_PROBE_STEPS = 400
_BATCH_CELLS = 1 << 21


@dataclass(frozen=True)
class Dynamics:
    """``z(t) = intercept + matrix @ [z(t - lags), ..., z(t - 1)] + shock``, for the prepared series ``z``."""

    matrix: sparse.csr_array
    """Of shape (channels, lags * channels); a row for each target."""
    intercept: np.ndarray
    deviations: np.ndarray
    """Of the shocks."""
    correlation: np.ndarray
    """Of the shocks."""

    @classmethod
    def of(cls, network: Network) -> "Dynamics":
        nodes, count = list(network.nodes.values()), len(network)
        places, lags = {name: place for place, name in enumerate(network)}, max(node.lags for node in nodes)
        columns = [
            np.add.outer([places[name] for name in node.sources], count * (lags - 1 - np.arange(node.lags)))
            for node in nodes
        ]
        matrix = sparse.csr_array(
            (
                np.concatenate([node.coef.ravel() for node in nodes]),
                np.concatenate([part.ravel() for part in columns]),
                np.cumsum([0, *(part.size for part in columns)]),
            ),
            shape=(count, lags * count),
        )
        matrix.eliminate_zeros()
        deviations = np.sqrt([node.noise_variance for node in nodes])
        correlation = np.asarray(network.shock_correlation, float)
        return cls(matrix, np.array([node.intercept for node in nodes]), deviations, correlation)

    @property
    def lags(self) -> int:
        return self.matrix.shape[1] // self.matrix.shape[0]

    @property
    def delays(self) -> np.ndarray:
        """The lag of each stored coefficient."""
        return self.lags - self.matrix.indices // self.matrix.shape[0]

    def run(self, past: np.ndarray, constant: bool = True) -> Iterator[np.ndarray]:
        """Yield the rows (channels, cases) that follow ``past`` (lags, channels, cases), without new shocks.

        ``past`` is oldest first, and is overwritten: it serves as a ring, so nothing is ever shifted.
        """
        count, width = self.matrix.shape
        matrix, ring, oldest = self.matrix.copy(), past.reshape(width, -1), 0
        while True:
            row = matrix @ ring
            if constant:
                row += self.intercept[:, None]
            ring[oldest : oldest + count] = row
            oldest = (oldest + count) % width
            matrix.indices += count
            matrix.indices[matrix.indices >= width] -= width
            yield row

    def respond(self, shocks: np.ndarray, steps: int) -> Iterator[np.ndarray]:
        """Yield ``shocks`` (channels, cases), then what is left of them in each of ``steps`` - 1 later rows."""
        past = np.zeros((self.lags, *shocks.shape))
        past[-1] = shocks
        yield shocks
        yield from islice(self.run(past, constant=False), steps - 1)

    def batches(self, shocks: np.ndarray) -> list[np.ndarray]:
        """``shocks`` in groups of columns whose responses take little memory."""
        size = max(_BATCH_CELLS // self.matrix.shape[1], 1)
        return [shocks[:, start : start + size] for start in range(0, shocks.shape[1], size)]

    def growth(self) -> float:
        """The factor by which the most lasting response changes in a step, by the power method."""
        scales = np.where(self.deviations > 0, self.deviations, 1)[:, None]
        past = np.random.default_rng(0).standard_normal((self.lags, len(scales), 1)) * scales
        rows, steps, sizes = self.run(past, constant=False), max(_PROBE_STEPS, 4 * self.lags), []
        for _ in range(0, steps, 20):
            list(islice(rows, 20))
            sizes.append(np.linalg.norm(past / scales) + 1e-300)
            past /= sizes[-1]
        return float(np.exp(np.log(sizes[len(sizes) // 2 :]).mean() / 20))

    def damped(self, factor: float) -> "Dynamics":
        """The same system with every pole multiplied by ``factor``."""
        matrix = self.matrix.copy()
        matrix.data *= factor**self.delays
        return replace(self, matrix=matrix)

    def shock_factor(self) -> np.ndarray:
        """F, where F F' is the covariance of the shocks."""
        try:
            factor = np.linalg.cholesky(self.correlation + 1e-5 * np.eye(len(self.correlation)))
        except np.linalg.LinAlgError:
            values, vectors = np.linalg.eigh(self.correlation)
            factor = vectors * np.sqrt(np.maximum(values, 0))
        return self.deviations[:, None] * factor / np.linalg.norm(factor, axis=1, keepdims=True)
