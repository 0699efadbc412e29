"""The weights of single links, a row for each: one test, or two periods."""

from collections.abc import Sequence
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from netid.analysis.common.addition import LEVEL
from netid.plot import colors
from netid.plot.canvas import literal, new_axes, shown, tidy

if TYPE_CHECKING:
    from netid.analysis.contrast import Contrast
    from netid.analysis.granger import Granger

_MOST_ROWS = 25
_TITLE_WIDTH = 70  # characters of a line


def figure_size(rows: int) -> tuple[float, float]:
    return 9.0, 2.0 + 0.25 * min(rows, _MOST_ROWS)


def granger(result: "Granger", ax: Axes | None = None) -> Axes:
    """Draw each target's weight, its interval, and the weight that could be detected.

    A target is coloured if its p-value is under .05.

    Parameters
    ----------
    result
        The result of ``netid.granger``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    ax = new_axes(ax, figure_size(len(result.table)))
    table = result.table.sort_values("p_value", kind="stable").head(_MOST_ROWS)
    rows, ink = (
        np.arange(len(table)),
        np.where(table["p_value"] < LEVEL, colors.POSITIVE, colors.MUTED).tolist(),
    )
    ax.hlines(rows, table["lower"], table["upper"], ink, label="95 % interval")
    ax.scatter(table["weight"], rows, c=ink, zorder=3, clip_on=False, label="weight")
    ax.scatter(table["detectable"], rows, 120, colors.NEGATIVE, marker="|", label="detectable weight")
    _finish(ax, [shown(name) for name in table["target"]], result.answer, len(result.table))
    return ax


def contrast(result: "Contrast", ax: Axes | None = None) -> Axes:
    """Draw each link's weight before and after, the likeliest changes first.

    A link is coloured if it changed.

    Parameters
    ----------
    result
        The result of ``netid.contrast``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    ax = new_axes(ax, figure_size(len(result.links)))
    table = result.links.head(_MOST_ROWS)
    rows, ink = np.arange(len(table)), np.where(table["change"] != "", colors.NEGATIVE, colors.MUTED).tolist()
    ax.hlines(rows, table["weight_before"], table["weight_after"], ink)
    ax.scatter(
        table["weight_before"],
        rows,
        60,
        colors.BLANK,
        edgecolors=ink,
        zorder=3,
        clip_on=False,
        label="before",
    )
    ax.scatter(table["weight_after"], rows, 25, ink, zorder=4, clip_on=False, label="after")
    ends = table[["source", "target", "change"]].to_numpy()
    labels = [
        f"{shown(source)} → {shown(target)}{f' ({change})' if change else ''}"
        for source, target, change in ends
    ]
    _finish(ax, labels, result.answer, len(result.links))
    return ax


def _finish(ax: Axes, labels: Sequence[str], answer: str, count: int) -> None:
    ax.set_yticks(range(len(labels)), labels, size=9, **literal(*labels))
    ax.tick_params(axis="y", length=0, pad=8)
    cut = f" (the first {len(labels)} of {count:,} rows)" * (count > len(labels))
    ax.set(xlim=(0, None), ylim=(max(len(labels), 1) - 0.4, -0.6), xlabel=f"weight{cut}")
    title = fill("".join(char if char.isprintable() else " " for char in answer), _TITLE_WIDTH)
    ax.set_title(title, loc="left", size=10, **literal(title.replace("\n", " ")))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    tidy(ax)
