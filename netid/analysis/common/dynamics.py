"""A network as one sparse vector autoregression, which can be run forward."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from netid.analysis.common.unknown import modelled
from netid.errors import InputError
from netid.network.result import Network
from netid.preparation.magnitude import require_ordinary
from netid.preparation.redundancy import unusable
from netid.records import Record
from netid.regression.classic.gram import check_columns
from netid.regression.lags import Design

MAX_STEPS = 10_000
_PROBE_STEPS = 400
_BATCH_CELLS = 1 << 21


def require_network(network: Any) -> Network:
    if not isinstance(network, Network):
        raise InputError(
            f"Give a network first, from netid.infer or netid.load; got {type(network).__name__}."
        )
    return network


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
        nodes, count = list(require_network(network).nodes.values()), len(network)
        places, lags = {name: place for place, name in enumerate(network)}, max(node.lags for node in nodes)
        columns = [
            np.add.outer(
                [places[name] for name in node.equation.sources], count * (lags - 1 - np.arange(node.lags))
            )
            for node in nodes
        ]
        matrix = sparse.csr_array(
            (
                np.concatenate([node.equation.coef.ravel() for node in nodes]),
                np.concatenate([part.ravel() for part in columns]),
                np.cumsum([0, *(part.size for part in columns)]),
            ),
            shape=(count, lags * count),
        )
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        deviations = np.sqrt([node.noise_variance for node in nodes])
        known = modelled(network)  # the others have no shocks to correlate
        correlation = np.where(np.outer(known, known), network.shock_correlation, np.eye(count))
        return cls(matrix, np.array([node.intercept for node in nodes]), deviations, correlation)

    @classmethod
    def least_squares(cls, record: Record, lags: int) -> "Dynamics":
        """The dense VAR of a record's centred channels, from the rows with no gap in their history."""
        values, count = record.frame.to_numpy().T, record.frame.shape[1]
        require_ordinary(values, record.frame.columns, "a dense VAR")
        used = np.flatnonzero([not unusable(series, raw=True) for series in values])
        check_columns(len(used) * lags)
        gaps = np.convolve(np.isnan(values[used]).any(axis=0), np.ones(lags + 1))[: values.shape[1]]
        for run in record.runs:
            gaps[run][:lags] = 1
        if not len(used) or (rows := np.count_nonzero(gaps == 0)) < len(used) * (lags + 1) + 2:
            raise InputError(
                f"Too few complete rows for a VAR of {len(used)} channels and {lags} lags. "
                "Use fewer of either, or leave var out."
            )
        scales = np.nanstd(values[used], axis=1, keepdims=True)
        series = np.nan_to_num(values[used] - np.nanmean(values[used], axis=1, keepdims=True)) / scales
        gram = np.zeros((len(used) * (lags + 1) + 1,) * 2)
        for part, block in Design(list(series), lags).stretches(spare=len(used) + 1):
            block[-len(used) - 1], block[-len(used) :] = 1, series[:, part]
            block *= gaps[part] == 0
            gram += block @ block.T
        past, now = slice(-len(used)), slice(-len(used), None)
        coef = np.linalg.lstsq(gram[past, past], gram[past, now])[0]
        covariance = (gram[now, now] - gram[now, past] @ coef) / (rows - len(coef))
        sizes = np.sqrt(np.maximum(covariance.diagonal(), 1e-12))
        matrix, (intercept, deviations) = np.zeros((count, lags, count)), np.zeros((2, count))
        filters = coef[:-1].reshape(len(used), lags, -1)[:, ::-1].T * scales[:, :, None] / scales[:, 0]
        matrix[np.ix_(used, np.arange(lags), used)], correlation = filters, np.eye(count)
        intercept[used], deviations[used] = coef[-1] * scales[:, 0], sizes * scales[:, 0]
        correlation[np.ix_(used, used)] = (covariance / np.outer(sizes, sizes)).clip(-1, 1)
        np.fill_diagonal(correlation, 1)
        return cls(sparse.csr_array(matrix.reshape(count, -1)), intercept, deviations, correlation)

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
        """Yield ``shocks`` (channels, cases), then their effect in each later row: ``steps`` in all."""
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
            factor = np.linalg.cholesky(self.correlation + 1e-9 * np.eye(len(self.correlation)))
        except np.linalg.LinAlgError:
            values, vectors = np.linalg.eigh(self.correlation)
            factor = vectors * np.sqrt(np.maximum(values, 0))
        return self.deviations[:, None] * factor / np.linalg.norm(factor, axis=1, keepdims=True)


def impacts(dynamics: Dynamics, shock: str) -> np.ndarray:
    """What each kind of shock is in its own row, as [target, source]."""
    active = dynamics.deviations > 0
    if shock == "orthogonal":
        return dynamics.shock_factor()
    if shock == "generalized":
        return dynamics.deviations[:, None] * dynamics.correlation * active
    return np.diag(dynamics.deviations if shock == "own" else 1.0 * active)


def growth_notes(dynamics: Dynamics, values: np.ndarray) -> tuple[str, ...]:
    """Warn of an unstable system, and refuse ``values`` that have overflowed."""
    growth = dynamics.growth()
    text = f"The system is unstable: its responses grow by {growth - 1:.1%} a step."
    if not np.isfinite(values).all():
        raise InputError(f"{text} Look fewer steps ahead, or fit it without raw.")
    return (text,) if growth > 1.001 else ()
