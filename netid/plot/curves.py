"""The geometry of edges and labels, in the units of the page."""

import numpy as np

BEND = 0.16
"""Every edge bows to its own right by this share of its length, so that its reverse lies apart from it."""
_SIDES = np.array([[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, 1], [1, 1], [-1, -1]])


def along(start: np.ndarray, end: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Points at these shares of each edge's curve. Places are complex; the result is (edges, shares)."""
    start, chord = start[:, None], (end - start)[:, None]
    return start + chord * (shares - 2j * BEND * shares * (1 - shares))


def widths(weights: np.ndarray, thickest: float) -> np.ndarray:
    """Line widths that grow as the square root of the weight, up to ``thickest``."""
    weights = np.nan_to_num(weights, posinf=0.0).clip(0)
    return thickest * (0.18 + 0.82 * np.sqrt(weights / (weights.max(initial=0) or 1)))


def place_labels(
    points: np.ndarray,
    radii: np.ndarray,
    extents: np.ndarray,
    order: np.ndarray,
    ink: np.ndarray,
    room: np.ndarray,
) -> dict[int, np.ndarray]:
    """The offset from each node in ``order`` to the middle of its label.

    A label takes the side of its node where it covers least: other labels and nodes above all, then the
    points of ``ink``. ``extents`` are the labels' widths and heights, and ``room`` those of the page.
    """
    count = len(points)
    centers = np.concatenate([points, points[order]])
    halves = np.concatenate([np.column_stack([radii, radii]), np.zeros((len(order), 2))])
    middle = (points.min(0) + points.max(0)) / 2
    reach = _SIDES / np.hypot(*_SIDES.T)[:, None]
    for _ in range(3):
        for slot, node in enumerate(order, count):
            half, halves[slot] = extents[node] / 2, 0
            options = points[node] + reach * (radii[node] + 1.5) + _SIDES * half
            overlap = np.minimum(options[:, None] + half, centers + halves) - np.maximum(
                options[:, None] - half, centers - halves
            )
            near = ink[(np.abs(ink - points[node]) < 2 * half + radii[node] + 2).all(1)]
            crossed = (np.abs(near - options[:, None]) < half).all(2).sum(1)
            outside = (np.abs(options - middle) + half - room / 2).clip(0).sum(1)
            cost = (
                10 * overlap.clip(0).prod(2).sum(1) + 100 * outside + crossed + 0.1 * np.arange(len(options))
            )
            centers[slot], halves[slot] = options[cost.argmin()], half
    return {int(node): centers[slot] - points[node] for slot, node in enumerate(order, count)}
