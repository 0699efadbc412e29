"""The forecast of one channel."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.axes import Axes

from netid.network.knowledge import only_match
from netid.plot import colors
from netid.plot.canvas import date_ticks, literal, new_axes, shown, tidy
from netid.plot.display import time_axis
from netid.records import Record

if TYPE_CHECKING:
    from netid.analysis.forecast import Forecast


def forecast(
    result: "Forecast",
    ax: Axes | None = None,
    *,
    channel: Hashable | None = None,
    actual: pd.DataFrame | None = None,
) -> Axes:
    """Draw one channel's recent past, its forecast and the interval.

    Parameters
    ----------
    result
        The result of ``netid.forecast``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    channel
        A name, or a pattern that fits one channel. By default the first channel is drawn.
    actual
        A frame with what came to pass, if that is known.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    place = 0 if channel is None else only_match(result.mean.columns, channel, "channel")
    name, past = result.mean.columns[place], result.past.iloc[-max(4 * len(result.mean), 60) :, place]
    whole = pd.concat([past, result.mean.iloc[:, place]]).to_frame()
    times = time_axis(Record(whole, (slice(0, len(whole)),)))
    before, after = times[: len(past)], times[len(past) :]

    ax = new_axes(ax, (9, 3.6))
    if isinstance(times, pd.DatetimeIndex):
        date_ticks(ax, fewest=3, most=7)
    else:
        ax.set_xlabel("time")
    ax.plot(before, past, ".-", color=colors.MUTED, linewidth=0.8, markersize=2, label="measured")
    ax.axvline(before[-1], color=colors.NEUTRAL, linewidth=0.8, zorder=0)
    marker = "." if len(after) <= 30 else ""
    ax.plot(after, result.mean.iloc[:, place], color=colors.POSITIVE, marker=marker, label="forecast")
    band = ax.fill_between if len(after) > 1 else ax.vlines
    bounds = result.lower.iloc[:, place], result.upper.iloc[:, place]
    style = {"color": colors.POSITIVE, "alpha": 0.2, "linewidth": 0 if len(after) > 1 else 6}
    band(after, *bounds, label=f"{100 * result.level:.4g} % interval", **style)  # type: ignore[arg-type]
    if actual is not None:
        ax.plot(after, actual[name].reindex(result.mean.index), ".", color=colors.INK, ms=3, label="outcome")
    title = shown(name) + " (as planned)" * (name in result.planned)
    ax.set_title(title, loc="left", **literal(title))
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, borderaxespad=0)
    tidy(ax)
    return ax
