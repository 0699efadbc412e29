"""A network as one sparse vector autoregression, which can be run forward."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from netid.analysis.common.unknown import modelled
from netid.errors import InputError
from netid.network.api import infer
from netid.network.result import Network
from netid.nodes.curves import Nonlinear
from netid.nodes.model import ONLY_TURBULENCE, NodeModel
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
    if network.settings.volatility:
        raise InputError(ONLY_TURBULENCE)
    return network


def network_from(given: Any) -> Network:
    """A network as it is; of data, the one that ``infer`` finds with its defaults."""
    return require_network(given) if isinstance(given, Network) else infer(given)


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
    alone: np.ndarray | None = None
    """With links at lag 0: what one deviation of a channel's own noise is in its row, as [target, source]."""
    curves: tuple[tuple[int, Nonlinear, tuple[int, ...]], ...] = ()
    """The nonlinear parts, each between the places of its target and sources. Responses leave them out."""
    limits: np.ndarray | None = None
    """If there are any: the size that each channel cannot pass in a run with its constant."""

    @classmethod
    def of(cls, network: Network) -> "Dynamics":
        nodes, count = list(require_network(network).nodes.values()), len(network)
        matrix = _stacked(nodes, [node.equation.coef[None] for node in nodes])
        deviations = np.sqrt([node.noise_variance for node in nodes])
        known = modelled(network)  # the others have no shocks to correlate
        correlation = np.where(np.outer(known, known), network.shock_correlation, np.eye(count))
        places = {name: place for place, name in enumerate(network)}
        curves = tuple(
            (target, part, tuple(places[name] for name in part.sources))
            for target, node in enumerate(nodes)
            for part in node.curves
        )
        dynamics = cls(
            matrix, np.array([node.intercept for node in nodes]), deviations, correlation, curves=curves
        )
        return dynamics._solved(spread_within_row(nodes)) if have_instant(nodes) else dynamics

    def _solved(self, spread: sparse.csr_array) -> "Dynamics":
        """The equal system of delayed links alone."""
        alone = spread.toarray() * self.deviations
        deviations = np.hypot.reduce(spread @ self.shock_factor(), axis=1)
        shares = alone / np.where(deviations > 0, deviations, 1)[:, None]
        correlation = shares @ self.correlation @ shares.T
        np.fill_diagonal(correlation, 1)
        return Dynamics(spread @ self.matrix, spread @ self.intercept, deviations, correlation, alone)

    @classmethod
    def side_by_side(cls, nodes: Sequence[NodeModel], filters: Sequence[np.ndarray]) -> "Dynamics":
        """Versions of these nodes as one system, version after version, without constants or shocks.

        ``filters`` has an array (versions, sources, lags) for each node, on its equation's first sources.
        Those that are not among the nodes stay at rest.
        """
        matrix = _stacked(nodes, filters)
        return cls(matrix, np.zeros(matrix.shape[0]), np.zeros(matrix.shape[0]), np.zeros((0, 0)))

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

    def holding(self, channels: Sequence[int]) -> "Dynamics":
        """The system in which these channels are set from outside: they have no equation and no shocks."""
        free = np.ones(self.matrix.shape[0])
        free[list(channels)] = 0
        matrix = self.matrix.copy()
        matrix.data *= free.repeat(np.diff(matrix.indptr))
        return replace(
            self, matrix=matrix, intercept=free * self.intercept, deviations=free * self.deviations
        )

    def complete(self, row: np.ndarray, past: np.ndarray, oldest: int = 0) -> None:
        """Add the constant and the curves to what the filters give. ``past`` starts at ``oldest``."""
        row += self.intercept[:, None]

        def earlier(sources: tuple[int, ...], k: int, lag: int) -> np.ndarray:
            return past[(oldest - lag) % len(past), sources[k]]

        for target, part, sources in self.curves:
            row[target] += part.from_past(partial(earlier, sources))
        if self.limits is not None:
            row.clip(-self.limits[:, None], self.limits[:, None], out=row)

    def run(self, past: np.ndarray, constant: bool = True) -> Iterator[np.ndarray]:
        """Yield the rows (channels, cases) that follow ``past`` (lags, channels, cases), without new shocks.

        ``past`` is oldest first, and is overwritten: it serves as a ring, so nothing is ever shifted.
        What the caller changes in a row, in place, counts for the rows after it.
        """
        count, width = self.matrix.shape
        past = np.ascontiguousarray(past)
        matrix, ring, oldest = self.matrix.copy(), past.reshape(width, -1), 0
        while True:
            row = matrix @ ring
            if constant:
                self.complete(row, past, oldest // count)
            yield row
            ring[oldest : oldest + count] = row
            oldest = (oldest + count) % width
            matrix.indices += count
            matrix.indices[matrix.indices >= width] -= width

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
            *_, latest = islice(rows, 20)
            sizes.append(np.hypot(np.linalg.norm(past / scales), np.linalg.norm(latest / scales)) + 1e-300)
            past /= sizes[-1]
            latest /= sizes[-1]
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


def _stacked(nodes: Sequence[NodeModel], filters: Sequence[np.ndarray]) -> sparse.csr_array:
    """The matrix of `Dynamics`, from each node's filters as (versions, sources, lags)."""
    places, versions = {node.name: place for place, node in enumerate(nodes)}, len(filters[0])
    count, lags = versions * len(nodes), max(each.shape[2] for each in filters)
    columns, values = [], []
    for node, each in zip(nodes, filters, strict=True):
        sources = np.array([places.get(name, -1) for name in node.equation.sources[: each.shape[1]]])
        delays = count * (lags - 1 - np.arange(each.shape[2]))
        columns.append(np.add.outer(sources[sources >= 0], delays).ravel())
        values.append(each[:, sources >= 0].reshape(versions, -1))
    matrix = sparse.csr_array(
        (
            np.hstack(values).ravel(),
            np.add.outer(len(nodes) * np.arange(versions), np.concatenate(columns)).ravel(),
            np.cumsum([0, *[part.size for part in columns] * versions]),
        ),
        shape=(count, lags * count),
    )
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def have_instant(nodes: Iterable[NodeModel]) -> bool:
    """Whether any has a tap at lag 0."""
    return any(tie.directed for node in nodes for tie in node.instant.values())


def spread_within_row(nodes: Sequence[NodeModel], held: int | None = None) -> sparse.csr_array:
    """What 1 in each node becomes in its own row, as [target, source]. Nothing moves the one ``held``."""
    places = {node.name: place for place, node in enumerate(nodes)}
    present = sparse.lil_array((len(nodes), len(nodes)))
    for target, node in enumerate(nodes):
        for name, tie in node.instant.items():
            if name in places and target != held:
                present[target, places[name]] = tie.coef
    spread = paths = sparse.eye_array(len(nodes), format="csr")
    while (paths := present.tocsr() @ paths).count_nonzero():  # the links form no cycle
        spread = spread + paths
    return spread


def impacts(dynamics: Dynamics, shock: str) -> np.ndarray:
    """What each kind of shock is in its own row, as [target, source]."""
    active = dynamics.deviations > 0
    if shock == "orthogonal":
        return dynamics.shock_factor()
    if shock == "generalized":
        return dynamics.deviations[:, None] * dynamics.correlation * active
    if (alone := dynamics.alone) is not None:
        return alone if shock == "own" else alone / np.where(alone.diagonal() > 0, alone.diagonal(), 1)
    return np.diag(dynamics.deviations if shock == "own" else 1.0 * active)


def growth_notes(dynamics: Dynamics, values: np.ndarray) -> tuple[str, ...]:
    """Warn of an unstable system, and refuse ``values`` that have overflowed."""
    growth = dynamics.growth()
    text = f"The system is unstable: its responses grow by {growth - 1:.1%} a step."
    if not np.isfinite(values).all():
        raise InputError(f"{text} Look fewer steps ahead, or fit it without raw.")
    return (text,) if growth > 1.001 else ()
