"""Which channel's own relation broke, and when."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import ScalarFormatter

from netid.plot import colors
from netid.plot.canvas import date_ticks, literal, new_axes, shown
from netid.plot.display import time_axis
from netid.records import Record

if TYPE_CHECKING:
    from netid.analysis.diagnose import Diagnosis

_CHANNELS, _COLUMNS = 20, 2000  # that a figure can show apart
_FULL = 100  # thresholds at which the colour is darkest


def diagnosis(result: "Diagnosis", ax: Axes | None = None) -> Axes:
    """Draw the scores of the first 20 channels of the ranking over time, with a mark at each onset.

    A cell is blank until its score passes the threshold.

    Parameters
    ----------
    result
        The result of ``netid.diagnose``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    ranking, ax = result.ranking.head(_CHANNELS), new_axes(ax, (10, 5.5))
    scores = result.scores.iloc[:, result.scores.columns.get_indexer(ranking["channel"])]
    times = time_axis(Record(scores, (slice(0, len(scores)),)))
    starts = np.arange(0, len(scores), -(-len(scores) // _COLUMNS))
    cells = np.ma.masked_less_equal(np.maximum.reduceat(scores.to_numpy(), starts).T / result.threshold, 1)
    mesh = ax.pcolormesh(
        times[np.append(starts, len(times) - 1)],
        np.arange(len(ranking) + 1) - 0.5,
        cells,
        norm=LogNorm(0.5, _FULL),
        cmap="Oranges",
        rasterized=True,
    )
    ax.figure.colorbar(mesh, ax=ax, label="score, in thresholds", format=ScalarFormatter())
    for place, onset in ranking["onset"].dropna().items():
        ax.plot(times[int((scores.index == onset).argmax())], place, "|", color=colors.INK, ms=10, mew=2)
    if isinstance(times, pd.DatetimeIndex):
        date_ticks(ax)
    names = [
        f"{shown(name)}{'' if status == 'normal' else f' ({status})'}"
        for name, status in zip(ranking["channel"], ranking["status"], strict=True)
    ]
    ax.set_yticks(range(len(names)), names, **literal(*names))
    ax.set_xlabel("A row is coloured where its channel is in alarm. A black bar marks its onset.")
    ax.set_ylim(len(names) - 0.5, -0.5)
    title = "No alarm" if result.root is None else f"The fault likeliest started in {shown(result.root)}"
    ax.set_title(title, loc="left", **literal(title))
    return ax
