"""Edges over time."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.patches import Patch

from netid.network.settings import whole_number
from netid.plot import colors
from netid.plot.canvas import date_ticks, literal, new_axes, shown, tidy
from netid.plot.display import time_axis

if TYPE_CHECKING:
    from netid.analysis.rolling import Rolling

_MOST_PAIRS = 30
_SHADES = LinearSegmentedColormap.from_list("weight", ["#d5e9f5", colors.POSITIVE, "#003a5c"]).with_extremes(
    under=colors.BLANK, bad=colors.NEUTRAL
)


def figure_size(result: "Rolling", pairs: int = _MOST_PAIRS) -> tuple[float, float]:
    return 9.0, max(3.0, 1.4 + 0.2 * min(len(result.changes), pairs))


def rolling(result: "Rolling", ax: Axes | None = None, *, pairs: int = _MOST_PAIRS) -> Axes:
    """Draw a row for each pair, shaded by its weight in each window, and white where it is no edge.

    A window is drawn at the time when it ends.

    Parameters
    ----------
    result
        The result of ``netid.rolling``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    pairs
        The most pairs to show. Those whose weight changes most come first.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    pairs = whole_number("pairs", pairs, 1, 500)
    ax = new_axes(ax, figure_size(result, pairs))
    chosen = result.changes["range"].nlargest(pairs).index
    times = time_axis(result.record)[result.slots]
    if len(chosen):
        weights = result.weights.iloc[:, result.weights.columns.get_indexer(chosen)].to_numpy().T
        mesh = ax.pcolormesh(
            times,
            np.arange(len(chosen) + 1) - 0.5,
            np.where(weights == 0, -1, weights),
            cmap=_SHADES,
            norm=PowerNorm(0.5, 0, np.nanmax(weights)),
            rasterized=True,
        )
        ax.figure.colorbar(
            mesh, ax=ax, label="weight", format="%.2g", shrink=min(1, 12 / len(chosen)), aspect=15
        )
        ax.hlines(np.arange(len(chosen) - 1) + 0.5, times[0], times[-1], color=colors.BLANK, linewidth=1.5)
        if np.isnan(weights).any():
            key = [Patch(color=colors.NEUTRAL, label="not judged")]
            ax.legend(handles=key, loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderaxespad=0)
    else:
        ax.text(0.5, 0.5, "No edges in any window", transform=ax.transAxes, ha="center")
    labels = [f"{shown(source)} → {shown(target)}" for source, target in chosen]
    ax.set_yticks(range(len(labels)), labels, size=9, **literal(*labels))
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(times[0], times[-1]), ylim=(max(len(chosen), 1) - 0.5, -0.5), xlabel="end of window")
    if isinstance(times, pd.DatetimeIndex):
        date_ticks(ax)
    cut = f": the {len(chosen)} of {len(result.changes):,} that change most" * (len(result.changes) > pairs)
    ax.set_title(f"Edges over time{cut}", loc="left")
    return ax


def connectedness(result: "Rolling", ax: Axes | None = None) -> Axes:
    """Draw the total spillover of each window, and the part that correlated shocks alone give.

    Parameters
    ----------
    result
        The result of ``netid.rolling``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    ax = new_axes(ax, (9, 4))
    times, index = time_axis(result.record)[result.slots[1:]], result.connectedness
    ax.plot(times, index["total"], ".-", color=colors.POSITIVE, label="total")
    ax.plot(times, index["contemporaneous"], "--", color=colors.MUTED, label="correlated shocks alone")
    ax.set(xlabel="end of window", ylabel="per cent of the forecast errors", ylim=(0, None))
    if isinstance(times, pd.DatetimeIndex):
        date_ticks(ax)
    ax.set_title("Connectedness over time", loc="left")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, borderaxespad=0)
    tidy(ax)
    return ax
