"""Communities and positions of a graph whose nodes are 0..n-1. Nothing here depends on chance."""

import networkx as nx
import numpy as np

_PIVOTS = 120
_ACROSS = 1.7
"""The length of an edge between communities; one within has length 1."""
_CURL = 0.8
"""Path lengths are raised to this power, so that a chain bends instead of running off the page."""
_SPACING = 0.9
_ROW = 0.55
_ASPECT = 1.45


def communities(graph: nx.Graph) -> np.ndarray:
    """Each node's Louvain community: 1 is the largest, and 0 holds the nodes without edges."""
    labels = np.zeros(len(graph), int)
    if graph.number_of_edges():
        found = nx.community.louvain_communities(graph, seed=0, threshold=1e-4)
        linked = sorted((sorted(group) for group in found if graph.degree[min(group)]), key=_largest_first)
        for label, group in enumerate(linked, 1):
            labels[group] = label
    return labels


def positions(graph: nx.Graph, labels: np.ndarray, name_width: float = 1.0) -> np.ndarray:
    """Coordinates of shape (n, 2), with neighbours about 1 apart and unconnected parts side by side.

    Nodes without edges are listed underneath, in columns ``name_width`` apart.
    """
    parts = sorted((sorted(part) for part in nx.connected_components(graph)), key=_largest_first)
    points = np.zeros((len(graph), 2))
    for part in parts:
        if len(part) > 1:
            local = {node: index for index, node in enumerate(part)}
            piece = nx.empty_graph(len(part))
            piece.add_weighted_edges_from(
                (local[a], local[b], 1 if labels[a] == labels[b] else _ACROSS) for a, b in graph.edges(part)
            )
            points[part] = _spread(_level(_stress(piece))) * [max(1, name_width) ** (2 / len(part)), 1]
    margin = (max(1.0, name_width), 1.0)
    sizes = np.array(
        [np.ptp(points[part], axis=0) + margin if part[1:] else (name_width, _ROW) for part in parts]
    )
    widths = np.maximum(np.sqrt(_ASPECT * sizes.prod(1).sum()) * np.linspace(0.8, 1.6, 9), sizes[:, 0].max())
    corners = min((_shelve(sizes, width) for width in widths), key=lambda tried: _page_width(tried, sizes))
    for part, corner, size in zip(parts, corners, sizes, strict=True):
        points[part] += corner + size / 2 * [1, -1] - _middle(points[part])
    return points - _middle(points)


def _middle(points: np.ndarray) -> np.ndarray:
    return (points.min(0) + points.max(0)) / 2


def _largest_first(group: list[int]) -> tuple[int, int]:
    return -len(group), group[0]


def _pivot_distances(graph: nx.Graph) -> tuple[list[int], np.ndarray]:
    """Nodes far from one another, and the path length from each to every node."""
    count = len(graph)
    pivots, distances = [0], np.zeros((min(count, _PIVOTS), count))
    nearest = np.full(count, np.inf)
    for row in distances:
        lengths = nx.single_source_dijkstra_path_length(graph, pivots[-1])
        row[list(lengths)] = list(lengths.values())
        nearest = np.minimum(nearest, row)
        pivots.append(int(nearest.argmax()))
    return pivots[:-1], distances**_CURL


def _stress(graph: nx.Graph) -> np.ndarray:
    """Points whose distances match path lengths, for the edges and for every node with every pivot."""
    count = len(graph)
    pivots, distances = _pivot_distances(graph)
    squares = distances**2
    squares = squares - squares.mean(0) - squares.mean(1, keepdims=True) + squares.mean()
    scales, axes = np.linalg.eigh(squares @ squares.T)
    start = squares.T @ axes[:, [-1, -2]] / np.maximum(scales[[-1, -2]], 1e-9 * scales[-1]) ** 0.25
    start *= np.where(start[pivots[0]] > 0, -1, 1)
    points = start[:, 0] + 1j * start[:, 1]
    # Nodes with equal neighbours start on one spot; the golden angle sends them different ways.
    points = points / points.std() * distances.mean() * 0.8 + 0.2 * np.exp(2.399963j * np.arange(count))

    ends = np.array(list(graph.edges(data="weight")))
    a, b = ends[:, 0].astype(int), ends[:, 1].astype(int)
    rows, moved = np.nonzero(distances)
    wanted = np.concatenate([distances[rows, moved], np.tile(ends[:, 2] ** _CURL, 2)])
    stands_for = np.concatenate([np.full(len(rows), np.sqrt(count / len(pivots))), np.ones(2 * len(a))])
    moved, anchor = np.concatenate([moved, a, b]), np.concatenate([np.array(pivots)[rows], b, a])
    weight = stands_for / wanted**2
    weight /= np.bincount(moved, weight)[moved]
    for _ in range(150 if count <= 500 else 50):
        gap = points[moved] - points[anchor]
        pull = gap * (weight * (wanted / np.maximum(np.abs(gap), 1e-9) - 1))
        step = 0.8 * (np.bincount(moved, pull.real) + 1j * np.bincount(moved, pull.imag))
        points = points + step
        if np.abs(step).max() < 2e-3:
            break
    return np.column_stack([points.real, points.imag])


def _level(points: np.ndarray) -> np.ndarray:
    """Turn the points so that their long side lies flat, and fill an oval with room for each."""
    points = points - points.mean(0)
    angle = np.angle(np.sum((points[:, 0] + 1j * points[:, 1]) ** 2)) / 2
    points = points @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    if len(points) < 4:
        return points
    # Path lengths crowd the middle and fling out the ends; move radii toward those of an even disc.
    points = points / np.maximum(points.std(0), 0.35 * points.std(0).max())
    radius = np.maximum(np.hypot(*points.T), 1e-9)
    even = np.sqrt(np.searchsorted(np.sort(radius), radius + 1e-6) / len(points))
    wanted = 0.7 * even + 0.3 * radius / radius.max()
    return points * (wanted / radius)[:, None] * [0.82, 0.54] * np.sqrt(len(points))


def _spread(points: np.ndarray) -> np.ndarray:
    """Push apart the points that are closer than the spacing."""
    for _ in range(40):
        a, b = _close_pairs(points)
        gap = points[a] - points[b]
        length = np.maximum(np.hypot(*gap.T), 1e-9)[:, None]
        if (length > 0.9 * _SPACING).all():
            break
        push = gap / length * (_SPACING - length) / 2
        np.add.at(points, a, push)
        np.subtract.at(points, b, push)
    return points


def _close_pairs(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(points[:, 0], kind="stable")
    x, y = points[order].T
    later = np.searchsorted(x, x + _SPACING) - np.arange(len(x)) - 1
    a = np.repeat(np.arange(len(x)), later)
    b = a + 1 + np.arange(len(a)) - np.repeat(np.cumsum(later) - later, later)
    close = (x[a] - x[b]) ** 2 + (y[a] - y[b]) ** 2 < _SPACING**2
    return order[a[close]], order[b[close]]


def _shelve(sizes: np.ndarray, width: float) -> np.ndarray:
    """The top left corners of boxes laid in rows. Single nodes, which are the lowest boxes, start a row."""
    corners = []
    left = top = height = 0.0
    for across, down in sizes.tolist():
        if left + across > width + 1e-9 or down == _ROW < height:
            left, top, height = 0.0, top - height, 0.0
        corners.append((left, top))
        left, height = left + across, max(height, down)
    return np.array(corners)


def _page_width(corners: np.ndarray, sizes: np.ndarray) -> float:
    across, down = (np.abs(corners) + sizes).max(0)
    return max(across, _ASPECT * down)
