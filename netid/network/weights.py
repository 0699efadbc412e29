"""The weight of each edge. It depends on the source's model too, so it is found once all nodes are fitted."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from netid.nodes.geweke import HiddenSource
from netid.nodes.model import NodeModel

_LEAST = 1e-12  # an edge's weight is never 0, which stands for no edge
_JOINED = 12  # shocks that join in each of two passes: enough to show a few common factors
_RIDGE = 1e-6  # correlations are summed in single precision, and twins would make them singular

Links = Sequence[Mapping[int, np.ndarray]]
"""For each source, its filter in each target, itself first, in units of the shocks' deviations."""


def with_weights(
    nodes: Mapping[Hashable, NodeModel], correlation: np.ndarray, rows: int
) -> dict[Hashable, NodeModel]:
    """The nodes of a whole network, with Geweke's measure for each of their sources.

    ``correlation`` is that of their shocks, measured on ``rows`` rows.
    """
    places = {name: place for place, name in enumerate(nodes)}
    found = measures(links_of(nodes), correlation, rows)
    return {
        name: replace(node, weights=np.array([found[places[source], target] for source in node.sources]))
        for target, (name, node) in enumerate(nodes.items())
    }


def links_of(nodes: Mapping[Hashable, NodeModel]) -> Links:
    places = {name: place for place, name in enumerate(nodes)}
    deviations = [np.sqrt(node.noise_variance) or node.transforms[0].scale or 1.0 for node in nodes.values()]
    links = [{place: node.coef[0]} for place, node in enumerate(nodes.values())]
    for target, node in enumerate(nodes.values()):
        for source, taps in zip(map(places.__getitem__, node.parents), node.coef[1:], strict=True):
            links[source][target] = taps * (deviations[source] / deviations[target])
    return links


def measures(links: Links, correlation: np.ndarray, rows: int) -> dict[tuple[int, int], float]:
    """Geweke's measure by (source, target), a channel's own past included."""
    return {
        (source, target): max(measure, _LEAST)
        for source, (hidden, filters) in enumerate(hidden_sources(links, correlation, rows))
        for target, measure in zip(links[source], hidden.measures(filters).tolist(), strict=True)
    }


def hidden_sources(
    links: Links, correlation: np.ndarray, rows: int
) -> Iterator[tuple[HiddenSource, np.ndarray]]:
    """For each source, its Kalman filter and its filters as (targets, lags), without trailing zeros."""
    for outgoing in links:
        filters = np.zeros((len(outgoing), max(map(len, outgoing.values()))))
        for padded, taps in zip(filters, outgoing.values(), strict=True):
            padded[: len(taps)] = taps
        filters = filters[:, : np.flatnonzero(filters.any(axis=0)).max(initial=0) + 1]
        yield HiddenSource.of(filters, _precision(correlation, list(outgoing), max(rows, 1)), rows), filters


def _precision(correlation: np.ndarray, members: list[int], rows: int) -> np.ndarray:
    """The members' block of the inverse correlation matrix.

    The whole inverse would be mostly noise in a wide record. So only the shocks whose partial correlation
    with a member's is beyond chance take part; a second pass finds those that matter through the first.
    """
    chosen, count = members, len(members)
    chance = 2 * np.log(len(correlation) * count + 1) / rows
    for last in (False, False, True):
        ridge, across = _RIDGE + min((len(chosen) / rows) ** 2, 1), np.asarray(correlation[chosen], float)
        inverse = np.linalg.inv(across[:, chosen] + ridge * np.eye(len(chosen)))
        if last:
            break
        slopes = inverse @ across
        left = np.maximum(1 + ridge - np.sum(slopes * across, axis=0), ridge)
        partial = np.max(slopes[:count] ** 2 / inverse.diagonal()[:count, None], axis=0) / left
        partial[chosen] = 0
        found = np.flatnonzero(partial > chance)
        if not len(found):
            break
        chosen = chosen + found[np.argsort(-partial[found])[:_JOINED]].tolist()
    return inverse[:count, :count]
