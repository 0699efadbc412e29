"""What every picture of a network shows: its nodes with their statistics and places, and its edges."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np
import pandas as pd

from netid.plot import colors, layout
from netid.plot.attributes import NodeTable, places, read_attributes
from netid.plot.display import turns
from netid.wording import as_text

if TYPE_CHECKING:
    from netid.network.result import Network

_UNIT = 150.0
"""The distance of neighbours, in the units of ``x``, ``y`` and ``size``."""
_DRIVER_SIZE = 24.0  # of an unmeasured driver, whose weights do not compare with those of edges


@dataclass(frozen=True)
class Scene:
    """A network made ready to draw. Nodes are numbered in the order of its channels, then its drivers."""

    nodes: pd.DataFrame
    """label, x, y, size, color, unmeasured, and the columns of :func:`statistics`."""
    edges: pd.DataFrame
    """The edge table, with node numbers as source and target, and :func:`turning` as ``turns``."""
    attributes: pd.DataFrame
    """The user's columns."""
    showings: pd.DataFrame
    """From each unmeasured driver to the channels that show it: source, target, lag and weight."""


def arrange(network: "Network", nodes: NodeTable = None, by_ties: bool = False) -> Scene:
    """Lay a network out where the ``nodes`` table puts its channels, or else by its edges or its ties."""
    attributes = read_attributes(nodes, network.channels)
    table, edges = statistics(network), numbered_edges(network).assign(turns=turning(network))
    strength = table["strength_out"].to_numpy()
    sizes = np.round(10 + 22 * np.sqrt(strength / (strength.max() or 1)), 3)
    table, showings = _with_drivers(table, network)
    attributes = attributes.reindex(table.index)
    given = places(attributes)
    if given is None:
        links = _numbered(network.ties, network) if by_ties else edges
        rank, graph = _undirected(
            table["label"], pd.concat([links[["source", "target", "weight"]], showings])
        )
        groups = layout.communities(graph) if by_ties else table["community"].to_numpy()[np.argsort(rank)]
        name_width = float(np.clip(0.3 + 0.065 * table["label"].map(len).quantile(0.9), 0.7, 2.6))
        points = layout.positions(graph, groups, name_width)[rank]
    else:
        points = _fit(given)
    table[["x", "y"]] = np.round(points * _UNIT, 3) + 0.0
    table["size"] = np.pad(sizes, (0, len(table) - len(sizes)), constant_values=_DRIVER_SIZE)
    table["color"] = [
        colors.BLANK if reason else colors.community_color(community)
        for reason, community in zip(table["set_aside"], table["community"], strict=True)
    ]
    table.loc[table["unmeasured"], "color"] = colors.BLANK
    return Scene(table, edges, attributes, showings)


def leading_drivers(network: "Network") -> list[str]:
    """The unmeasured drivers that are nodes: those that some channels show before others."""
    return list(dict.fromkeys(driver for driver, _, lag, _ in network.showings if lag))


def _with_drivers(channels: pd.DataFrame, network: "Network") -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of nodes with a row for each leading driver, and ``Scene.showings``."""
    rows, taken = channels.assign(unmeasured=False).to_dict("records"), set(channels["label"])
    number = {name: index for index, name in enumerate(network.channels)}
    blank = {"strength_in": 0.0, "community": 0, "unknown_drivers": 0, "set_aside": "", "equals": ""}
    links = []
    for name in leading_drivers(network):
        label = f"{name} (unmeasured)"
        while label in taken:
            label += "*"
        own = [(len(rows), number[row[1]], *row[2:]) for row in network.showings if row[0] == name]
        rows.append(
            blank | {"label": label, "strength_out": sum(link[3] for link in own), "unmeasured": True}
        )
        links += own
    kinds = {"source": int, "target": int, "lag": int, "weight": float}
    return pd.DataFrame(rows).astype(channels.dtypes), pd.DataFrame(links, columns=list(kinds)).astype(kinds)


def numbered_edges(network: "Network") -> pd.DataFrame:
    """The edge table with the channels' numbers in place of their names."""
    return _numbered(network.edges.assign(alternatives=network.edges["alternatives"].map(as_text)), network)


def _numbered(links: pd.DataFrame, network: "Network") -> pd.DataFrame:
    number = {name: index for index, name in enumerate(network.channels)}
    return links.assign(
        **{end: np.array([number[name] for name in links[end]], int) for end in ("source", "target")}
    )


def turning(network: "Network") -> np.ndarray:
    """A mask of the edges whose sign does not say what follows a rise, as that of a square does not."""
    rows = zip(*(network.edges[name] for name in ("source", "target", "lag", "sign")), strict=True)
    return np.array([turns(network[target], source, *timing) for source, target, *timing in rows], bool)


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
