"""The weight of each edge. It depends on the source's model too, so it is found once all nodes are fitted."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from netid.nodes.geweke import HiddenSource
from netid.nodes.model import NodeModel

_LEAST = 1e-12  # an edge's weight is never 0, which stands for no edge
_JOINED = 12  # shocks that join in each of two passes: enough to show a few common factors
_RIDGE = 1e-6  # correlations are summed in single precision, and twins would make them singular

Links = Sequence[Mapping[int, np.ndarray]]
"""For each source, its filter in each target, itself first, in units of the shocks' deviations."""
Twins = Mapping[tuple[int, int], tuple[int, ...]]
"""The alternatives of each (source, target) that has any."""


def with_weights(
    nodes: Mapping[Hashable, NodeModel], correlation: np.ndarray, rows: int
) -> dict[Hashable, NodeModel]:
    """The nodes of a whole network, with Geweke's measure for each of their sources.

    ``correlation`` is that of their shocks, measured on ``rows`` rows.
    """
    places = {name: place for place, name in enumerate(nodes)}
    found = measures(links_of(nodes), correlation, rows, twins_of(nodes.values(), places))
    return {
        name: replace(node, weights=np.array([found[places[source], target] for source in node.sources]))
        for target, (name, node) in enumerate(nodes.items())
    }


def links_of(nodes: Mapping[Hashable, NodeModel]) -> Links:
    """What a source adds through an unmeasured driver is part of its filter."""
    places = {name: place for place, name in enumerate(nodes)}
    deviations = [np.sqrt(node.noise_variance) or node.transforms[0].scale or 1.0 for node in nodes.values()]
    links = [{place: np.zeros(node.lags)} for place, node in enumerate(nodes.values())]
    for target, node in enumerate(nodes.values()):
        equation = node.equation
        for source, taps in zip(map(places.__getitem__, equation.sources), equation.coef, strict=True):
            links[source][target] = links[source].get(target, 0) + taps * (
                deviations[source] / deviations[target]
            )
    return links


def twins_of(nodes: Iterable[NodeModel], places: Mapping[Hashable, int]) -> Twins:
    return {
        (places[source], places[node.name]): tuple(places[other] for other in others)
        for node in nodes
        for source, others in node.alternatives.items()
    }


def measures(
    links: Links, correlation: np.ndarray, rows: int, twins: Twins | None = None
) -> dict[tuple[int, int], float]:
    """Geweke's measure by (source, target), a channel's own past included."""
    return {
        (source, target): max(measure, _LEAST)
        for source, targets, hidden, filters in hidden_sources(links, correlation, rows, twins or {})
        for target, measure in zip(targets, hidden.measures(filters).tolist(), strict=True)
    }


def hidden_sources(
    links: Links, correlation: np.ndarray, rows: int, twins: Twins
) -> Iterator[tuple[int, list[int], HiddenSource, np.ndarray]]:
    """A source, targets of it, the Kalman filter of what is hidden from those, and their filters on that.

    A source is hidden together with its alternatives, or one of them would take its place at no loss.
    """
    for source, outgoing in enumerate(links):
        groups = defaultdict[tuple[int, ...], list[int]](list)
        for target in outgoing:
            groups[source, *sorted(twins.get((source, target), ()))].append(target)
        for sources, targets in groups.items():
            members = list(dict.fromkeys([*sources, *(target for each in sources for target in links[each])]))
            place = {member: index for index, member in enumerate(members)}
            longest = max(len(taps) for each in sources for taps in links[each].values())
            filters = np.zeros((len(members), longest, len(sources)))
            for column, each in enumerate(sources):
                for target, taps in links[each].items():
                    filters[place[target], : len(taps), column] = taps
            used = np.flatnonzero(filters.any(axis=(0, 2))).max(initial=0) + 1
            flat = filters[:, :used].reshape(len(members), -1)
            hidden = HiddenSource.of(flat, _precision(correlation, members, max(rows, 1)), rows, len(sources))
            yield source, targets, hidden, flat[[place[target] for target in targets]]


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
