"""What every picture of a network shows: its nodes with their statistics and places, and its edges."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np
import pandas as pd

from netid.plot import colors, layout
from netid.plot.attributes import NodeTable, places, read_attributes
from netid.wording import as_text

if TYPE_CHECKING:
    from netid.network.result import Network

_UNIT = 150.0
"""The distance of neighbours, in the units of ``x``, ``y`` and ``size``."""


@dataclass(frozen=True)
class Scene:
    """A network made ready to draw. Nodes are numbered in the order of its channels."""

    nodes: pd.DataFrame
    """label, x, y, size, color, and the columns of :func:`statistics`."""
    edges: pd.DataFrame
    """The edge table, with node numbers as source and target."""
    attributes: pd.DataFrame
    """The user's columns."""


def arrange(network: "Network", nodes: NodeTable = None) -> Scene:
    """Lay a network out, where the ``nodes`` table puts its channels or else by its edges."""
    attributes = read_attributes(nodes, network.channels)
    table, edges = statistics(network), numbered_edges(network)
    given = places(attributes)
    if given is None:
        rank, graph = _undirected(table["label"], edges)
        name_width = float(np.clip(0.3 + 0.065 * table["label"].map(len).quantile(0.9), 0.7, 2.6))
        points = layout.positions(graph, table["community"].to_numpy()[np.argsort(rank)], name_width)[rank]
    else:
        points = _fit(given)
    table[["x", "y"]] = np.round(points * _UNIT, 3) + 0.0
    strength = table["strength_out"].to_numpy()
    table["size"] = np.round(10 + 22 * np.sqrt(strength / (strength.max() or 1)), 3)
    table["color"] = [
        colors.BLANK if reason else colors.community_color(community)
        for reason, community in zip(table["set_aside"], table["community"], strict=True)
    ]
    return Scene(table, edges, attributes)


def numbered_edges(network: "Network") -> pd.DataFrame:
    """The edge table with the channels' numbers in place of their names."""
    number = {name: index for index, name in enumerate(network.channels)}
    edges = network.edges.assign(alternatives=network.edges["alternatives"].map(as_text))
    return edges.assign(
        **{end: np.array([number[name] for name in edges[end]], int) for end in ("source", "target")}
    )


def unknown_pairs(network: "Network") -> np.ndarray:
    """``network.unknown`` as a mask, [source, target]."""
    used = np.array([not transform.set_aside for transform in network.transforms.values()])
    return ~network.judged & np.outer(used, used) & ~np.eye(len(used), dtype=bool)


def statistics(network: "Network") -> pd.DataFrame:
    """A row for each channel: label, strengths, community, predictability, and what is not known of it."""
    edges, count = numbered_edges(network), len(network)
    labels = pd.Series([str(name) for name in network.channels], dtype=object)
    reasons = [transform.set_aside or "" for transform in network.transforms.values()]
    fits = [network[name].diagnostics for name in network.channels]
    used = np.where([bool(reason) for reason in reasons], np.nan, 1.0)
    weights = np.nan_to_num(edges["weight"].to_numpy(), posinf=0.0).clip(0)
    rank, graph = _undirected(labels, edges)
    return pd.DataFrame(
        {
            "label": labels,
            "strength_out": np.bincount(edges["source"], weights, count).astype(float),
            "strength_in": np.bincount(edges["target"], weights, count).astype(float),
            "community": layout.communities(graph)[rank],
            "predictability": used * [fit.explained for fit in fits],
            "own_predictability": used * [fit.explained_by_own_past for fit in fits],
            "unknown_drivers": unknown_pairs(network).sum(0),
            "set_aside": pd.Series(reasons, dtype=object),
            "equals": pd.Series(
                [str(each.equals or "") for each in network.transforms.values()], dtype=object
            ),
        }
    )


def _undirected(labels: pd.Series, edges: pd.DataFrame) -> tuple[np.ndarray, nx.Graph]:
    """Each channel's rank by name, and the graph on those ranks, so that column order changes nothing."""
    rank = np.argsort(np.argsort(labels.to_numpy(), kind="stable"))
    graph = nx.empty_graph(len(labels))
    weights = np.nan_to_num(edges["weight"].to_numpy()).clip(1e-6, 1e3).round(6)
    ends = np.sort(rank[edges[["source", "target"]].to_numpy()], axis=1)
    for a, b, weight in sorted(zip(*ends.T.tolist(), weights.tolist(), strict=True)):
        graph.add_edge(a, b, weight=weight + graph.get_edge_data(a, b, {"weight": 0})["weight"])
    return rank, graph


def _fit(given: np.ndarray) -> np.ndarray:
    """Scale places evenly to the size of a layout; channels without one go in rows underneath."""
    placed = np.isfinite(given[:, 0])
    low, high = given[placed].min(0), given[placed].max(0)
    width = 1.5 * np.sqrt(len(given))
    points = (given - (low + high) / 2) * (width / ((high - low).max() or 1))
    # Sensors on one spot would hide each other and their edges, so they share a small ring around it.
    _, spot, counts = np.unique(points[placed], axis=0, return_inverse=True, return_counts=True)
    for shared in np.flatnonzero(counts > 1):
        members = np.flatnonzero(placed)[spot.ravel() == shared]
        angles = 2 * np.pi * np.arange(len(members)) / len(members)
        points[members] += 0.16 * np.sqrt(len(members)) * np.column_stack([np.cos(angles), np.sin(angles)])
    row, column = np.divmod(np.arange((~placed).sum()), int(width) + 1)
    points[~placed] = np.column_stack([column - width / 2, points[placed, 1].min() - 1 - row])
    return points
