"""From evidence to a verdict: the stretches in alarm, the order of blame, and the paths of spread."""

from collections.abc import Collection, Hashable

import networkx as nx
import numpy as np

from netid.analysis.diagnose.evidence import change_point
from netid.analysis.diagnose.views import ties
from netid.network.result import Network

_PAUSE = 32  # quiet rows that part two episodes; a weak fault's alarm flickers for about so long
_TELLING = 1 / 3  # of the limit: a single row of normal data seldom has more evidence
_INHERITED = 0.8  # of the log score that a child shares with its parent; the rest keeps children in order
_FEWEST_EARLIER = 50  # rows before a fault; their deviation is then known to about a tenth
_STRAYED = 2.0  # deviations, as a root mean square: a channel that stays as it was has about 1


def episodes(peaks: np.ndarray, limit: float) -> list[slice]:
    """The stretches of rows whose highest evidence passes the limit, the gravest first."""
    rows = np.flatnonzero(peaks > limit)
    groups = np.split(rows, np.flatnonzero(np.diff(rows) > _PAUSE) + 1) if len(rows) else []
    groups.sort(key=lambda group: -np.log(peaks[group] / limit).sum())
    return [slice(int(group[0]), int(group[-1]) + 1) for group in groups]


def early_evidence(scores: np.ndarray, limit: float, delay: int) -> np.ndarray:
    """Each channel's evidence in an episode (channels, rows), the first rows counting most.

    A large fault soon takes the whole plant to where no model holds, so who broke first says more than who
    broke most. This is a geometric mean of the evidence so far, with half of the weight on the first
    ``delay`` rows: the time that the alarm took. It is scaled to pass the limit for the channels that did.
    """
    so_far = np.maximum.accumulate(scores, axis=1)
    ages = delay + np.arange(scores.shape[1])
    mean = np.average(np.log(np.maximum(so_far / _TELLING, limit)), axis=1, weights=1 / (ages * (ages + 1.0)))
    return np.where(so_far[:, -1] > limit, np.exp(mean), so_far[:, -1])


def after_parents(network: Network, scores: np.ndarray, limit: float) -> np.ndarray:
    """The scores, each less the part that a broken parent accounts for, unless the two drive each other.

    A faulty sensor misleads its children's predictors, and a sudden fault reaches them within the row.
    """
    excess = dict(zip(network, np.log(np.maximum(scores / limit, 1)), strict=True))
    inherited = [
        min(max((excess[p] for p in node.parents if name not in network[p].parents), default=0), excess[name])
        for name, node in network.nodes.items()
    ]
    return scores * np.exp(-_INHERITED * np.array(inherited))


def carried_along(network: Network, levels: np.ndarray, broke: np.ndarray, onset: int) -> dict[int, int]:
    """The channels downstream of a broken one that left their earlier course, each with the row of that.

    A normal record that holds a step test has a wide range, within which a fault can move its followers far.
    ``levels`` is (channels, rows), and ends with the episode.
    """
    names, found = network.channels, {}
    reached = {
        name for place in np.flatnonzero(broke) for name in nx.descendants(network.graph, names[place])
    }
    for place in (place for place, name in enumerate(names) if name in reached):
        before, after = np.split(levels[place], [onset])
        if np.isfinite(before).sum() >= _FEWEST_EARLIER and np.isfinite(after).any() and np.nanstd(before):
            strayed = (after - np.nanmean(before)) / np.nanstd(before)
            if np.nanmean(strayed**2) > _STRAYED**2:
                found[place] = onset + change_point(strayed)
    return found


def paths(network: Network, root: Hashable, moved: Collection[Hashable]) -> dict[Hashable, tuple]:
    """The shortest way from the root to each moved channel, through moved channels.

    It runs along edges, ties, and from the parts of a total to the total.
    """
    names, graph = network.channels, nx.DiGraph(list(network.graph.edges))
    graph.add_nodes_from(names)
    for (name, transform), others in zip(network.transforms.items(), ties(network), strict=True):
        graph.add_edges_from((names[other], name) for other in others)
        graph.add_edges_from((part, name) for part in (transform.equals.parts if transform.equals else ()))
    found = nx.single_source_shortest_path(graph.subgraph([root, *moved]), root)
    return {name: tuple(path) for name, path in found.items()}
