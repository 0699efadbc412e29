"""Groups on a circle, with an arrow from each leader."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from netid.plot import colors
from netid.plot.canvas import literal, new_axes, shown
from netid.wording import counted

if TYPE_CHECKING:
    from netid.analysis.group_graph import GroupGraph


def group_graph(result: "GroupGraph", ax: Axes | None = None) -> Axes:
    """Draw each group as large as its number of members, and each edge as wide as its weight.

    Parameters
    ----------
    result
        The result of ``netid.group_graph``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    ax = new_axes(ax, (7, 6))
    counts = np.array([len(names) for names in result.members.values()])
    angles = np.pi - 2 * np.pi * np.arange(len(counts)) / len(counts)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    radii = min(18, 200 / len(counts)) * np.sqrt(0.2 + 0.8 * counts / counts.max())  # in points
    ax.scatter(
        points[:, 0],
        points[:, 1],
        (2 * radii) ** 2,
        [colors.community_color(k + 1) for k in range(len(counts))],
    )
    for (group, names), point, radius in zip(result.members.items(), points, radii, strict=True):
        label, side = f"{shown(group)} ({len(names)})", int(np.sign(point[0].round(1)))
        style = literal(label)
        style.update(ha=("center", "left", "right")[side], va="center")
        offset = tuple((radius + 8) * point)
        ax.annotate(label, tuple(point), offset, textcoords="offset points", **style)
    places, heaviest = {group: k for k, group in enumerate(result.members)}, result.edges["weight"].max()
    for source, target, weight in result.edges[["source", "target", "weight"]].to_numpy():
        start, end = places[source], places[target]
        arrow = FancyArrowPatch(
            tuple(points[start]),
            tuple(points[end]),
            arrowstyle="-|>",
            connectionstyle="arc3,rad=0.12",
            mutation_scale=18,
            shrinkA=radii[start] + 2,
            shrinkB=radii[end] + 2,
            linewidth=0.8 + 3 * np.sqrt(weight / (heaviest or 1)),
            color=colors.INK,
        )
        ax.add_patch(arrow)
    ax.set(xlim=(-1.6, 1.6), ylim=(-1.35, 1.35), aspect="equal")
    ax.set_title(f"Which group leads which: {counted(len(result.edges), 'edge')}", loc="left")
    ax.set_axis_off()
    return ax
