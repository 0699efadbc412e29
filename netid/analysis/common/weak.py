"""The posterior mean of the links that are too weak to be edges.

A graph counts them as 0, but their sum can matter. Each pair that is no edge gets a prior that is 0 or one of
a few small kernels, with weights that are learnt from all such pairs; where there are no weak links, all the
weight goes to 0. A target's likely sources are then fitted together, and its other filters give way to them
as far as their posterior allows.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import sparse
from scipy.special import expit, logsumexp, softmax

from netid.analysis.common.dynamics import Dynamics
from netid.network.result import Network
from netid.nodes.model import NodeModel
from netid.preparation.fill import fill
from netid.preparation.spikes import find_spikes
from netid.records import Record
from netid.regression.kernels import Kernel
from netid.regression.lags import Design

_LAGS = 10  # the horizon that the search starts with
_KERNELS = (Kernel("diagonal", 0.5), Kernel("diagonal", 0.85), Kernel("tc", 0.8))
_ENERGIES = (4.0, 16.0, 64.0)  # of a link in noise variances, from what chance gives to that of a clear edge
_CANDIDATES = 12  # sources of a target that are looked at; where there are more, they also need
_FAINT = -5.0  # log-odds of at least this
_NEGLIGIBLE = 0.01  # a source with a lower probability is left out
_WEIGHTS_PRICE = 3.0  # nats that learnt weights must gain over no weak link at all, since they fit chance too
_EM_STEPS = 100
_NULL_PAIRS = 1.0  # that the weight of 0 starts with, beside one pair that the kernels share

Filters = tuple[np.ndarray, np.ndarray]
"""The places of some sources, and what is to be added to the filters (sources, lags) on them."""


@dataclass(frozen=True, eq=False)
class _Candidates:
    """One target's regression on standardised sources, in deviations of its noise."""

    sources: np.ndarray
    gram: np.ndarray
    cross: np.ndarray
    priors: np.ndarray
    """The covariance of a filter under each kernel and energy."""
    giving_way: np.ndarray
    """From the sources' coefficients to the change in the latents of ``NodeModel.spread``."""
    noise: float

    def log_ratios(self) -> np.ndarray:
        """As (sources, priors), against no link."""
        count, lags = len(self.sources), self.priors.shape[1]
        grams = np.einsum("iaib->iab", self.gram.reshape(count, lags, count, lags))[:, None]
        cross, inner = self.cross.reshape(count, 1, lags, 1), np.eye(lags) + self.priors @ grams
        explained = (cross * np.linalg.solve(inner, self.priors @ cross)).sum(axis=(2, 3))
        return (explained - np.linalg.slogdet(inner)[1]) / 2

    def mean(self, chances: np.ndarray) -> np.ndarray:
        """Of all their filters together, with each source's prior averaged by its ``chances``."""
        prior = sparse.block_diag(list(np.tensordot(chances, self.priors, 1))).toarray()
        return np.linalg.solve(np.eye(len(prior)) + prior @ self.gram, prior @ self.cross)


def with_weak_links(network: Network, dynamics: Dynamics, weak: tuple[Filters, ...]) -> Dynamics:
    """The network's ``dynamics`` with its :func:`weak_links` added."""
    count, lags = len(network), dynamics.lags
    rows = np.repeat(np.arange(count), [coef.size for _, coef in weak])
    columns = [np.add.outer(places, count * (lags - 1 - np.arange(coef.shape[1]))) for places, coef in weak]
    values = np.concatenate([coef.ravel() for _, coef in weak])
    added = sparse.csr_array((values, (rows, np.concatenate(columns, axis=None))), dynamics.matrix.shape)
    return replace(dynamics, matrix=dynamics.matrix + added)


def weak_links(network: Network) -> tuple[Filters, ...] | None:
    """For each node; what a model file keeps. None without that, or without a record and a posterior."""
    if network.record is None or not network.settings.pooled:
        return network.weak_links
    series, known = _prepared(network, network.record)
    scales = np.array([transform.scale for transform in network.transforms.values()])
    places, found, unlisted = {name: place for place, name in enumerate(network)}, {}, 0
    for target, node in enumerate(network.nodes.values()):
        own, odds = [places[name] for name in node.equation.sources], network.log_odds[:, target].copy()
        odds[own[: len(node.sources)]] = np.nan
        others = np.flatnonzero(~np.isnan(odds))
        listed = others[np.argsort(-odds[others])[:_CANDIDATES]]
        listed = listed[odds[listed] > _FAINT] if len(others) > _CANDIDATES else listed
        unlisted += len(others) - len(listed)
        rows = known[target] & np.roll(known[target], 1)
        for run in network.record.runs:
            rows[run][: node.lags] = False
        if len(listed) and node.spread is not None and rows.sum() > node.lags:
            found[target] = _candidates(
                node, series[own], listed, series[listed] / scales[listed, None], rows
            )

    weak = [(np.zeros(0, np.int64), np.zeros((0, 0)))] * len(network)
    ratios = [np.pad(each.log_ratios(), ((0, 0), (1, 0))) for each in found.values()]
    log_prior, belief = _learn(np.concatenate(ratios), unlisted) if found else (np.zeros(0), 0.0)
    for (target, each), ratio in zip(found.items(), ratios, strict=True):
        node, chances = network[network.channels[target]], belief * softmax(ratio + log_prior, axis=1)[:, 1:]
        if not (kept := chances.sum(axis=1) >= _NEGLIGIBLE).any():
            continue
        assert node.spread is not None
        mean = each.mean(chances * kept[:, None])
        filters = mean.reshape(len(kept), -1)[kept] * each.noise / scales[each.sources[kept], None]
        filters = np.pad(filters, ((0, 0), (0, node.lags - filters.shape[1])))
        weak[target] = (
            np.append([places[name] for name in node.sources], each.sources[kept]),
            np.vstack([np.tensordot(each.giving_way @ mean, node.spread, 1), filters]),
        )
    return tuple(weak)


def _prepared(network: Network, record: Record) -> tuple[np.ndarray, np.ndarray]:
    """The prepared series (channels, rows) with gaps and glitches filled, and where they were measured."""
    positions, transforms = network.clock.positions(record), list(network.transforms.values())
    series = np.array(
        [t.apply(x, positions) for t, x in zip(transforms, record.frame.to_numpy().T, strict=True)]
    )
    known = np.zeros(series.shape, bool)
    for place, transform in enumerate(transforms):
        if transform.differenced:
            series[place, [run.start for run in record.runs]] = np.nan
        if transform.masked.keys() & {"glitches", "jumps"}:
            series[place, find_spikes(series[place])] = np.nan
        known[place] = np.isfinite(series[place])
        series[place] = 0 if transform.set_aside else fill(series[place], transform.memory)[0]
    return series, known


def _candidates(
    node: NodeModel, own: np.ndarray, sources: np.ndarray, series: np.ndarray, rows: np.ndarray
) -> _Candidates:
    """``own`` has the series of the node's equation, and ``series`` those of the sources."""
    assert node.spread is not None
    lags, past = min(_LAGS, node.lags), Design(list(own), node.lags).matrix()[:, rows]
    errors = own[0, rows] - node.equation.coef.ravel() @ past
    noise, spread = float(errors.std()) + 1e-300, node.spread.reshape(len(node.spread), -1)
    columns = np.vstack([Design(list(series), lags).matrix()[:, rows], errors / noise])
    latents = spread @ past[: spread.shape[1]] / noise
    columns, latents = (each - each.mean(axis=1, keepdims=True) for each in (columns, latents))
    # Each direction of the posterior owes at most all its precision to these rows; the fit weighted them.
    values, vectors = np.linalg.eigh(latents @ latents.T)
    shared = latents @ columns.T
    giving_way = -(vectors / np.maximum(values, 1)) @ vectors.T @ shared
    gram = columns @ columns.T + shared.T @ giving_way
    priors = _priors(lags) / len(errors)
    return _Candidates(sources, gram[:-1, :-1], gram[:-1, -1], priors, giving_way[:, :-1], noise)


@cache
def _priors(lags: int) -> np.ndarray:
    matrices = [kernel.matrix(lags) for kernel in _KERNELS]
    return np.array([energy * each / np.trace(each) for each in matrices for energy in _ENERGIES])


def _learn(log_ratios: np.ndarray, unlisted: int) -> tuple[np.ndarray, float]:
    """By EM, the log weights of no link and of each prior; and the probability that there are weak links.

    The ``unlisted`` pairs count as having no link.
    """
    start = np.append(_NULL_PAIRS + unlisted, np.full(log_ratios.shape[1] - 1, 1 / (log_ratios.shape[1] - 1)))
    weights = start / start.sum()
    for _ in range(_EM_STEPS):
        weights = start + softmax(log_ratios + np.log(weights), axis=1).sum(axis=0)
        weights /= weights.sum()
    gain = logsumexp(log_ratios + np.log(weights), axis=1).sum() + unlisted * np.log(weights[0])
    return np.log(weights), float(expit(gain - _WEIGHTS_PRICE))
