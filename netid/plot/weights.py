"""The matrix of weights."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import FuncNorm, LinearSegmentedColormap, to_rgba
from matplotlib.patches import Patch, Rectangle

from netid.plot import colors
from netid.plot.canvas import ems, literal, new_axes, room_of, shown
from netid.plot.scene import numbered_edges, statistics, turning, unknown_pairs

if TYPE_CHECKING:
    from netid.network.result import Network

_UNKNOWN, _ASIDE = "#9a9a9a", "#e4e4e4"
_MOST_LABELS = 150
_MOST_CELLS = 500
_FONT = 10
_SIGNED = LinearSegmentedColormap.from_list(
    "signed",
    [
        (0, "#8a3a00"),
        (0.2, colors.NEGATIVE),
        (0.499, "#fbe3d0"),
        (0.501, "#d5e9f5"),
        (0.8, colors.POSITIVE),
        (1, "#003a5c"),
    ],
)
_UNSIGNED = LinearSegmentedColormap.from_list(
    "unsigned", [(0, "#f5e0ec"), (0.6, colors.EITHER), (1, "#7a2e58")]
)


def page(channels: Sequence[Hashable]) -> tuple[float, float]:
    """The side of the matrix, and the margin that its labels need, in inches."""
    if len(channels) > _MOST_LABELS:
        return 11.0, 0.5
    return max(4.0, 2 + 0.115 * len(channels)), 0.6 + _FONT / 72 * max(ems(shown(name)) for name in channels)


def matrix(network: "Network", ax: Axes | None = None) -> Axes:
    """Draw the signed weights as a matrix, with sources as rows and targets as columns.

    Channels are ordered by community, and a frame marks each community. Grey cells were not judged.
    Past 150 channels the names are left out, and past 500 a cell shows the strongest edge of a block.

    Parameters
    ----------
    network
        The result of ``infer``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    count = len(network)
    inches = sum(page(network.channels))
    ax = new_axes(ax, (inches + 1.3, inches + 0.4))
    table, edges = statistics(network), numbered_edges(network)
    table = table.assign(
        aside=table["set_aside"] != "", alone=table["community"] == 0, weak=-table["strength_out"]
    )
    table = table.sort_values(["aside", "alone", "community", "weak", "label"])
    block = -(-count // _MOST_CELLS)
    cell = np.argsort(table.index.to_numpy()) // block
    side = cell.max() + 1

    image = np.ones((side, side, 4))
    aside = cell[table.index[table["aside"]]]
    image[aside] = image[:, aside] = to_rgba(_ASIDE)
    unknown = np.nonzero(unknown_pairs(network))
    image[cell[unknown[0]], cell[unknown[1]]] = to_rgba(_UNKNOWN)
    weights = np.nan_to_num(edges["weight"].to_numpy(), posinf=0.0)
    top = weights.max(initial=0) or 1.0
    root = FuncNorm((lambda w: np.sign(w) * np.sqrt(np.abs(w)), lambda r: r * np.abs(r)), -top, top)
    scale = ScalarMappable(root, _SIGNED)
    turns = turning(network)
    if len(edges):
        shades = scale.to_rgba(np.maximum(weights, 1e-4 * top) * edges["sign"].to_numpy())
        shades[turns] = _UNSIGNED(np.sqrt(weights[turns].clip(0) / top))
        image[cell[edges["source"]][::-1], cell[edges["target"]][::-1]] = shades[::-1]
        bar = ax.figure.colorbar(
            scale,
            cax=ax.inset_axes((1.04, 0.2, 0.03, 0.6)),
            format="%.2g",
            ticks=top * np.array([-1, -0.25, 0, 0.25, 1]),
        )
        bar.set_label(
            f"weight, with the sign of the response{' in turbulence' * network.settings.volatility}"
        )
    borders = np.arange(side + 1) * block - 0.5
    ax.pcolormesh(borders, borders, image, rasterized=True, zorder=0)
    ax.set(xlim=borders[[0, -1]], ylim=borders[[-1, 0]], aspect="equal")
    ax.axline((0, 0), slope=1, color=colors.NEUTRAL, linewidth=0.6)

    start = -0.5
    for size in table["community"][~table["alone"]].value_counts(sort=False):
        ax.add_patch(Rectangle((start, start), size, size, fill=False, edgecolor=colors.INK, linewidth=0.8))
        start += size
    _label(ax, [shown(name) for name in table["label"]])
    keys = [Patch(color=_UNKNOWN, label="unknown: too little overlap")] if len(unknown[0]) else []
    keys += [Patch(color=_ASIDE, label="set aside")] if len(aside) else []
    keys += [Patch(color=colors.EITHER, label="nonlinear: either sign")] if turns.any() else []
    if keys:
        ax.legend(handles=keys, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, fontsize=9)
    if edges.empty:
        ax.text(0.5, 0.5, "No edges", transform=ax.transAxes, ha="center", backgroundcolor="white")
    return ax


def _label(ax: Axes, labels: list[str]) -> None:
    ax.set(xlabel="driven (target)", ylabel="driver (source)", xticks=[], yticks=[])
    if len(labels) <= _MOST_LABELS:
        height = room_of(ax).min()
        style: dict[str, Any] = literal(*labels) | {
            "size": float(np.clip(0.85 * height / (len(labels) + max(map(ems, labels))), 4, _FONT))
        }
        ax.set_xticks(range(len(labels)), labels, rotation=90, **style)
        ax.set_yticks(range(len(labels)), labels, **style)
        ax.tick_params(length=2)
        between = np.arange(len(labels) - 1) + 0.5
        for draw in (ax.hlines, ax.vlines):
            draw(between, -0.5, len(labels) - 0.5, color="#eeeeee", linewidth=0.5, zorder=0.5)
