"""Edge weights for nodes that were fitted without the rest of their network.

Geweke's measure needs a model of each source, and of the channels that tell something of it. Here those
get a least-squares autoregression on each other, which serves the weights and nothing else.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from netid.network.unmeasured.components import unit_rows
from netid.network.weights import measures, twins_of
from netid.nodes.model import NodeModel
from netid.preparation.persistence import own_innovations
from netid.preparation.prepared import Prepared
from netid.preparation.standards import MIN_VALUES, MOST_ROWS
from netid.preparation.transform import Transform
from netid.regression.lags import Design
from netid.terms.term import STARTING_LAGS

_MOST_LAGS = 2 * STARTING_LAGS  # of the autoregression; more hardly change what is known of a source
_MOST_RELATED = 8  # channels beside the nodes' sources
_ROWS_PER_TAP = 5  # or least squares would find in noise what the hidden source was


def with_weights_alone(
    nodes: Sequence[NodeModel], prepared: Prepared, transforms: Sequence[Transform]
) -> list[NodeModel]:
    """The nodes with Geweke's measure for each source. ``transforms`` are every channel's final ones."""
    places = {name: place for place, name in enumerate(prepared.names)}
    named = [chain(node.sources, *node.alternatives.values()) for node in nodes]
    members = list(dict.fromkeys(places[name] for name in chain(*named)))
    measured = prepared.measured(members[0])
    stop = int(np.flatnonzero(measured).max()) + 1
    part = slice(max(stop - MOST_ROWS, 0), stop)
    series = np.array([_standardised(prepared, transforms, place)[part] for place in places.values()], float)
    lags = min(max(node.lags for node in nodes), _MOST_LAGS, max(series.shape[1] // MIN_VALUES, 1))
    members += _related(series, members, lags)
    series, usable = series[members], np.array([prepared.measured(place) for place in members])
    for run in prepared.runs:
        usable[:, run][:, :lags] = False
    usable = usable[:, part]
    usable[:, :lags] = False

    local = {prepared.names[place]: index for index, place in enumerate(members)}
    given = {local[node.name]: node for node in nodes}
    filters, shocks = [], np.zeros_like(series)
    order = min(lags, max(series.shape[1] // (_ROWS_PER_TAP * len(series)), 1))
    by_lag = tuple(range(lag, lag + 1) for lag in range(1, order + 1) for _ in series)
    past = Design([*series] * order, by_lag).matrix()  # so that each order is a leading block
    gram = past @ past.T
    for target, rows in enumerate(usable):
        if node := given.get(target):
            scales = np.array([[transform.scale] for transform in node.transforms])
            taps = dict(
                zip(map(local.__getitem__, node.sources), node.coef * scales / scales[0], strict=True)
            )
            spent = 0
        else:
            coef = _least_squares(past, gram, series[target], rows, len(series))
            taps, spent = dict(enumerate(coef)), coef.size
        error = series[target].copy()
        for source, link in taps.items():
            error[1:] -= np.convolve(series[source], link)[: len(error) - 1]
        error = (error - error[rows].sum() / max(rows.sum(), 1)) * rows
        shocks[target] = error / np.sqrt(max(rows.sum() - spent, 1))
        filters.append(taps)
    deviations = np.maximum(np.linalg.norm(shocks, axis=1), 1e-6)
    correlation = shocks @ shocks.T / np.outer(deviations, deviations)
    np.fill_diagonal(correlation, 1)
    links = [{source: taps[source]} for source, taps in enumerate(filters)]
    for target, taps in enumerate(filters):
        for source, link in taps.items():
            links[source][target] = link * deviations[source] / deviations[target]
    found = measures(links, correlation, series.shape[1], twins_of(nodes, local))
    return [
        replace(node, weights=np.array([found[local[source], target] for source in node.sources]))
        for target, node in given.items()
    ]


def _standardised(prepared: Prepared, transforms: Sequence[Transform], place: int) -> np.ndarray:
    """A channel as the node models see it: by its level, if its links run through that."""
    if prepared.transforms[place].differenced and not transforms[place].differenced:
        return prepared.levels[place] / prepared.levels[place].std()
    return prepared.values[place]


def _related(series: np.ndarray, members: list[int], lags: int) -> list[int]:
    """The other channels whose innovations are most correlated with a member's, at any lead or lag."""
    if len(members) == len(series):
        return []
    white = unit_rows([own_innovations(values) for values in series])
    rows, peaks = white.shape[1], np.zeros(len(series))
    for shift in range(-lags, lags + 1):
        peaks = np.maximum(peaks, np.abs(white @ np.roll(white[members], shift, axis=1).T).max(axis=1))
    peaks[members] = 0
    chance = np.sqrt(2 * np.log(len(series) * len(members) * (2 * lags + 1)) / rows)
    return [place for place in np.argsort(-peaks)[:_MOST_RELATED].tolist() if peaks[place] > chance]


def _least_squares(
    past: np.ndarray, gram: np.ndarray, target: np.ndarray, rows: np.ndarray, channels: int
) -> np.ndarray:
    """Least squares on ``rows``, of the order that AIC picks, as (channels, order)."""
    count, skipped = max(int(rows.sum()), 1), past[:, ~rows]
    factor = np.linalg.cholesky(gram - skipped @ skipped.T + 1e-8 * len(rows) * np.eye(len(gram)))
    parts = np.linalg.solve(factor, past @ (target * rows))
    sizes = np.arange(channels, len(gram) + 1, channels)
    left = np.maximum(target[rows] @ target[rows] - np.cumsum(parts**2)[sizes - 1], 1e-12 * count)
    size = sizes[np.argmin(count * np.log(left) + 2 * sizes)]
    return np.linalg.solve(factor[:size, :size].T, parts[:size]).reshape(-1, channels).T
