"""The network as nodes and arrows."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from netid.plot import colors, curves
from netid.plot.attributes import NodeTable
from netid.plot.canvas import ems, literal, new_axes, room_of, shown
from netid.plot.scene import Scene, arrange

if TYPE_CHECKING:
    from netid.network.result import Network

MOST_LABELS = 150
_LABELS_WHEN_CROWDED = 40


def figure_size(channels: Sequence[Hashable]) -> tuple[float, float]:
    """Inches that leave room for every label."""
    width = float(np.clip(3.2 + np.sqrt(sum(max(2.25, len(shown(name)) / 8) for name in channels)), 7, 20))
    return width, 0.72 * width


def network(network: "Network", ax: Axes | None = None, *, nodes: NodeTable = None) -> Axes:
    """Draw the graph, with arrows as wide as their weight and coloured by their sign.

    A node's size shows the summed weight of its outgoing edges, and its colour its community. An unmeasured
    driver that some channels show before others is a white diamond with grey arrows. Past 150 channels,
    only the 40 strongest drivers are named.

    Parameters
    ----------
    network
        The result of ``infer``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    nodes
        A table of channel names that may say where each is drawn, as for ``netid.write``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    ax = new_axes(ax, figure_size(network.channels))
    scene = arrange(network, nodes)
    points = scene.nodes[["x", "y"]].to_numpy()
    labels = [shown(name) for name in scene.nodes["label"]]
    room = room_of(ax)
    spacing = np.sqrt(room.prod() / len(points))
    widths = np.array([ems(label) + 0.4 for label in labels])
    font = float(np.clip(spacing / max(9, widths.mean()), 7, 10.5))
    extents = font * np.column_stack([widths, np.full(len(widths), 1.2)])
    margin = np.minimum(np.array([0.5 * extents[:, 0].max(), 2 * font]) + spacing / 10, room / 4)
    # Points per data unit. Nodes and arrowheads are in data units, so they stay together on resizing.
    scale = float(((room - 2 * margin) / np.maximum(np.ptp(points, axis=0), 300)).min())
    radii = scene.nodes["size"].to_numpy() * np.clip(0.7 * scale, 0.07, 0.45)

    ink = _draw_edges(ax, scene, radii / scale, float(np.clip(6.5 * scale, 0.7, 4.2)), scale)
    _draw_nodes(ax, scene, radii / scale)
    order = np.argsort(-scene.nodes["strength_out"].to_numpy(), kind="stable")
    order = order if len(order) <= MOST_LABELS else order[:_LABELS_WHEN_CROWDED]
    offsets = curves.place_labels(points * scale, radii, extents, order, ink * scale, room - 12)
    backing = {"boxstyle": "round,pad=0.1", "facecolor": "white", "edgecolor": "none", "alpha": 0.8}
    style: dict[str, Any] = literal(*labels) | {
        "ha": "center",
        "va": "center",
        "size": font,
        "bbox": backing,
        "zorder": 4,
    }
    for node, offset in offsets.items():
        color = colors.MUTED if scene.nodes["set_aside"][node] else colors.INK
        x, y = points[node] + offset / scale
        ax.text(x, y, labels[node], color=color, **style).set_in_layout(False)
    covered = [points - radii[:, None] / scale, points + radii[:, None] / scale, ink]
    covered += [[points[i] + (offsets[i] + way * extents[i] / 2) / scale for i in offsets] for way in (-1, 1)]
    corners = np.concatenate(covered)
    low, high = corners.min(0) - 6 / scale, corners.max(0) + 6 / scale
    pad = np.maximum(room / scale - (high - low), 0) / 2
    ax.set(xlim=(low[0] - pad[0], high[0] + pad[0]), ylim=(low[1] - pad[1], high[1] + pad[1]), aspect="equal")
    ax.set_axis_off()
    if network.settings.volatility:
        ax.set_title("Whose turbulence passes to whom")
    _explain(ax, scene, min(font + 1, 9.5), room[0])
    return ax


def _draw_edges(ax: Axes, scene: Scene, radii: np.ndarray, thickest: float, scale: float) -> np.ndarray:
    """Draw arrows from rim to rim, the strongest on top, and return points along them, most on the heads."""
    showings = scene.showings.sort_values("lag", kind="stable").assign(sign=0, turns=False)
    edges = pd.concat([showings, scene.edges[showings.columns][::-1]])
    places = (scene.nodes["x"] + 1j * scene.nodes["y"]).to_numpy()
    source, target = edges["source"].to_numpy(), edges["target"].to_numpy()
    start, end = places[source], places[target]
    widths = np.append(
        np.where(showings["lag"], 0.6, 0.2) * thickest,
        curves.widths(scene.edges["weight"].to_numpy()[::-1], thickest),
    )
    speed = np.maximum(np.abs(end - start), 1e-9) * np.hypot(1, 2 * curves.BEND)
    head = (1.2 * thickest + 2.1 * widths) / scale
    tip = np.maximum(1 - (radii[target] + 1 / scale) / speed, 0.6)
    neck = np.maximum(tip - head / speed, 0.3)
    lines = curves.along(start, end, np.outer(neck + 0.15 * (tip - neck), np.linspace(0, 1, 16)))
    base, point = curves.along(start, end, np.column_stack([neck, tip])).T
    wing = 0.42j * head * np.exp(1j * np.angle(point - base))
    shades = list(map(colors.sign_color, edges["sign"], edges["turns"]))
    alpha = 1.0 if len(edges) <= 60 else 0.75
    dashes = ["-" if lag else ":" for lag in showings["lag"]] + ["-"] * len(scene.edges) or ["-"]
    ax.add_collection(
        LineCollection(
            list(_xy(lines)), linewidths=widths, colors=shades, linestyles=dashes, alpha=alpha, zorder=1
        )
    )
    heads = _xy(np.column_stack([point, base + wing, base - wing]))
    ax.add_collection(PolyCollection(list(heads), facecolors=shades, linewidths=0, zorder=2))
    return _xy(np.column_stack([lines, *[point, base, (point + base) / 2] * 3])[-2000:]).reshape(-1, 2)


def _draw_nodes(ax: Axes, scene: Scene, radii: np.ndarray) -> None:
    nodes = scene.nodes
    circle = np.exp(2j * np.pi * np.arange(40) / 40)
    diamond = circle / (np.abs(circle.real) + np.abs(circle.imag))
    shapes = np.where(nodes[["unmeasured"]], diamond, circle)
    rims = (nodes["x"] + 1j * nodes["y"]).to_numpy()[:, None] + radii[:, None] * shapes
    ax.add_collection(
        PolyCollection(
            list(_xy(rims)),
            facecolors=nodes["color"],
            edgecolors=colors.INK,
            linewidths=np.where(nodes["unknown_drivers"], 1.6, 0.6)
            * (1 if len(nodes) <= MOST_LABELS else 0.4),
            linestyles=[":" if count else "-" for count in nodes["unknown_drivers"]],
            zorder=3,
        )
    )


def _xy(places: np.ndarray) -> np.ndarray:
    return np.stack([places.real, places.imag], axis=-1)


def _explain(ax: Axes, scene: Scene, font: float, width: float) -> None:
    keys = [
        Line2D(
            [], [], color=colors.sign_color(sign), linewidth=2.5, label=f"a rise is followed by a {change}"
        )
        for sign, change in ((1, "rise"), (-1, "fall"))
        if len(scene.edges)
    ]
    if scene.edges["turns"].any():
        keys.append(
            Line2D([], [], color=colors.EITHER, linewidth=2.5, label="nonlinear: by a rise or a fall")
        )
    if scene.nodes["set_aside"].any():
        keys.append(
            Line2D([], [], ls="", marker="o", mfc=colors.BLANK, mec=colors.INK, mew=0.6, label="set aside")
        )
    if scene.nodes["unknown_drivers"].any():
        keys.append(Line2D([], [], ls=":", color=colors.INK, label="dotted rim: some drivers unknown"))
    if len(scene.showings):
        keys += [
            Line2D([], [], ls=":", color=colors.MUTED, label="shows an unmeasured driver first"),
            Line2D([], [], color=colors.MUTED, linewidth=2, label="follows it later"),
        ]
    title = "Arrows run from driver to driven. Width: weight. Size: influence. Fill: community."
    if scene.edges.empty:
        title = "No edges were found between channels; weak links are not ruled out."
    elif len(scene.nodes) > MOST_LABELS:
        title += f" The {_LABELS_WHEN_CROWDED} strongest drivers are named."
    font = min(font, width / (0.54 * len(title)))
    ax.legend(
        handles=keys or [Line2D([], [], ls="", label=" ")],
        title=title,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=4 if width > 75 * font else 2,
        frameon=False,
        fontsize=font,
        title_fontsize=font,
    )
