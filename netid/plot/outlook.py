"""Figures of forecasts and of sensor placement."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from netid.network.knowledge import locate
from netid.plot import colors
from netid.plot.canvas import date_ticks, literal, new_axes, shown, tidy
from netid.plot.reading import time_axis
from netid.records import Record

if TYPE_CHECKING:
    from netid.analysis.forecast import Forecast
    from netid.analysis.placement import Placement

_MOST_NAMES = 25


def forecast(
    result: "Forecast",
    ax: Axes | None = None,
    *,
    channel: Hashable | None = None,
    actual: pd.DataFrame | None = None,
) -> Axes:
    """Draw one channel's recent past, its forecast and the interval; by default the first channel's.

    ``actual`` is a frame with what came to pass, if that is known.
    """
    (place,) = [0] if channel is None else locate(result.mean.columns, [channel], "channel")
    name, past = result.mean.columns[place], result.past.iloc[-max(4 * len(result.mean), 60) :, place]
    whole = pd.concat([past, result.mean.iloc[:, place]]).to_frame()
    times = time_axis(Record(whole, (slice(0, len(whole)),)))
    before, after = times[: len(past)], times[len(past) :]

    ax = new_axes(ax, (9, 3.6))
    if isinstance(times, pd.DatetimeIndex):
        date_ticks(ax, fewest=3, most=7)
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
    ax.set_title(shown(name), loc="left", **literal(shown(name)))
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, borderaxespad=0)
    tidy(ax)
    return ax


def placement(result: "Placement", ax: Axes | None = None) -> Axes:
    """Draw the held-out error against the number of sensors, with the name of each that is added."""
    errors = result.errors["error"]
    ax = new_axes(ax, (7, 4.2))
    ax.plot(errors.index, errors, "o-", color=colors.POSITIVE, markersize=4, clip_on=False)
    named = len(result.sensors) <= _MOST_NAMES
    for count, name in enumerate(map(shown, result.sensors) if named else (), 1):
        style = literal(name)
        style.update(rotation=35 if len(errors) <= 12 else 70, rotation_mode="anchor")
        ax.annotate(name, (count, errors[count]), (3, 6), textcoords="offset points", size=9, **style)
    ax.set(xlabel="sensors", ylabel="held-out error, as a share of the variance")
    ax.set(xlim=(0, 1.2 * len(result.sensors)), ylim=(0, 1.15 * np.nanmax(errors)))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    tidy(ax)
    return ax
