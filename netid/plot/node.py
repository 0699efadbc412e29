"""Figures of one channel's model."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from netid.errors import InputError
from netid.plot import colors
from netid.plot.canvas import date_ticks, ems, literal, new_axes, room_of, shown, tidy
from netid.plot.display import (
    BAND,
    LEVELS,
    WHITE,
    effects,
    lag_axis,
    lags_to_draw,
    measured,
    prepared_name,
    time_axis,
)
from netid.records import as_record, describe_lag
from netid.wording import counted

if TYPE_CHECKING:
    from netid.nodes.model import NodeModel

_MARKERS = "os^Dv<"


def filters(node: "NodeModel", ax: Axes | None = None, *, sources: Sequence[Hashable] | None = None) -> Axes:
    """Draw filters against delay, with 95 % credible bands where the method has a posterior.

    Filters are in the units of the prepared series, so those of unlike sources differ in scale. For a
    nonlinear link they are the linear part alone, and ``curve`` draws the rest.

    Parameters
    ----------
    node
        One channel's model, from ``identify`` or ``network[name]``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    sources
        The channels whose filters are drawn. By default they are the six strongest parents, or the
        channel's own past if it has none.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    ranked = strongest_parents(node)
    chosen = (
        ([sources] if isinstance(sources, str) else list(sources or ()))
        or ranked[: len(colors.LINES)]
        or [node.name]
    )
    for source in chosen:
        _check_source(node, source)
    ax = new_axes(ax, (7, 4))
    pace, unit = lag_axis(node.step)
    rows = [node.sources.index(source) for source in chosen]
    lags = lags_to_draw(node.coef[rows])
    ax.axhline(0, color=colors.MUTED, linewidth=0.6)
    lines = []
    for index, row in enumerate(rows):
        first, taps, std = node.taps(row)
        delays = pace * np.arange(first, lags + 1)
        response, color = taps[: len(delays)], colors.LINES[index % len(colors.LINES)]
        marker = _MARKERS[index % len(_MARKERS)] if lags <= 40 else ""
        lines += ax.plot(delays, response, color=color, marker=marker, markersize=3.5)
        if std is not None:
            low, high = response - BAND * std[: len(delays)], response + BAND * std[: len(delays)]
            ax.fill_between(delays, low, high, color=color, alpha=0.2, linewidth=0)
            ax.vlines(delays, low, high, color=color, alpha=0.35, linewidth=1)
    names = ["its own past" if source == node.name else shown(source) for source in chosen]
    bent = {source for part in node.curves for source in part.sources}
    notes = [" (linear part only)" * (source in bent) for source in chosen]
    title = f"{names[0]} → {shown(node.name)}{notes[0]}"
    if len(chosen) > 1:
        cut = (
            f" ({len(chosen)} strongest of {len(ranked)})"
            if not sources and len(ranked) > len(chosen)
            else ""
        )
        title = f"What drives {'the turbulence of ' * node.volatility}{shown(node.name)}{cut}"
        _legend(ax, lines, [name + note for name, note in zip(names, notes, strict=True)])
    _title(ax, title)
    ax.set(
        xlabel=f"delay ({unit})", ylabel="filter" if node.std is None else "filter, 95 % band", xlim=(0, None)
    )
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=pace >= 1, steps=[1, 2, 3, 5, 6, 10]))
    tidy(ax)
    return ax


def curve(node: "NodeModel", source: Hashable, ax: Axes | None = None, *, which: int = 0) -> Axes:
    """Draw what a nonlinear source adds to the prediction at one lag, against the source's value.

    Both axes are in the units of the prepared series, counted from the source's usual value. A product is
    drawn with its other channel at its usual value, and one standard deviation below and above.

    Parameters
    ----------
    node
        One channel's model, from ``identify`` or ``network[name]``.
    source
        The parent whose curve is drawn.
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    which
        A source may have curves at several lags, or with several channels. 0 is the strongest.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    _check_source(node, source)
    if not (found := effects(node, source)):
        raise InputError(f"{source!r} acts on {node.name!r} linearly, so it has no curve; draw its filter.")
    if not isinstance(which, int | np.integer) or not 0 <= which < len(found):
        raise InputError(
            f"{source!r} has {counted(len(found), 'curve')}, counted from 0; got which={which!r}."
        )
    effect, ax = found[which], new_axes(ax, (7, 4))
    ax.axhline(0, color=colors.NEUTRAL, linewidth=0.6)
    lines = ax.plot(effect.x, effect.y.T, color=colors.INK)
    if effect.other is not None:
        for line, style in zip(lines, (":", "--", "-"), strict=True):
            line.set(linestyle=style)
        other = prepared_name(node, effect.other, shown(effect.other))
        _legend(ax, lines, [f"{other} {level}" for level in LEVELS])
    name = "its own past" if source == node.name else shown(source)
    among = f" (curve {which + 1} of {len(found)})" if found[1:] else ""
    _title(ax, f"{name} → {shown(node.name)}, {describe_lag(effect.lag, node.step)} later{among}")
    cause, result = (prepared_name(node, each, shown(each)) for each in (source, node.name))
    ax.set_xlabel(f"{cause}, from its usual value", **literal(cause))
    ax.set_ylabel(f"effect on\n{result}", **literal(result))
    tidy(ax)
    return ax


def strongest_parents(node: "NodeModel") -> list[Hashable]:
    return [link["source"] for link in sorted(node.links(), key=lambda link: -link["weight"])]


def predictions(
    node: "NodeModel", data: Any, ax: Axes | None = None, *, steps: int = 1, last: int | None = 300
) -> Axes:
    """Draw the last rows of a channel beside their prediction.

    Parameters
    ----------
    node
        One channel's model, from ``identify`` or ``network[name]``.
    data
        A record that holds the channel and its parents.
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    steps
        The channel's own values are used only up to this many rows earlier.
    last
        How many rows to draw, from the end. None draws all.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    if last is not None and last < 1:
        raise InputError(f"last must be at least 1, or None for all rows; got {last!r}.")
    record = as_record(data, all_fields=True)
    predicted = node.predict(record, steps).to_numpy()
    actual = measured(record, node.name, node.transforms[0])
    stop = np.flatnonzero(np.isfinite(actual)).max(initial=0) + 1
    rows = slice(max(stop - last, 0) if last else 0, stop)
    times = time_axis(record)[rows]
    breaks = [run.start - rows.start for run in record.runs if rows.start < run.start < rows.stop]

    ax = new_axes(ax, (9, 3.6))
    if isinstance(times, pd.DatetimeIndex):
        date_ticks(ax)
    else:
        ax.set_xlabel("row" if isinstance(times, pd.RangeIndex) or node.step is None else "time")
    x = np.insert(times.to_numpy(), breaks, times.to_numpy()[breaks])
    ax.plot(
        x, np.insert(actual[rows], breaks, np.nan), ".-", color=colors.MUTED, lw=0.7, ms=2.5, label="measured"
    )
    label = f"predicted {counted(steps, 'step')} ahead"
    ax.plot(x, np.insert(predicted[rows], breaks, np.nan), color=colors.POSITIVE, linewidth=1.2, label=label)
    title = shown(node.name) + (f", last {len(times):,} rows" if rows.start else "")
    ax.set_title(title, loc="left", **literal(title))
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, borderaxespad=0)
    tidy(ax)
    return ax


def residuals(node: "NodeModel", ax: Axes | None = None) -> Axes:
    """Draw the autocorrelation of the prediction errors, with the band that holds 95 % of pure noise's.

    Parameters
    ----------
    node
        One channel's model, from ``identify`` or ``network[name]``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    fit = node.diagnostics
    ax = new_axes(ax, (7, 3.6))
    title = f"{shown(node.name)} has no residuals to test"
    if fit.rows and len(fit.autocorrelation):
        limit, white = BAND / np.sqrt(fit.rows), fit.whiteness
        ax.axhspan(-limit, limit, color=colors.NEUTRAL, alpha=0.5, linewidth=0, label="95 % of white noise")
        ax.bar(np.arange(1, len(fit.autocorrelation) + 1), fit.autocorrelation, 0.5, color=colors.POSITIVE)
        ax.axhline(0, color=colors.MUTED, linewidth=0.6)
        reach = 1.4 * max(limit, np.nanmax(np.abs(fit.autocorrelation)))
        ax.set_ylim(-reach, reach)
        ax.legend(frameon=False, loc="upper right")
        chance = f"p = {white:.2g}" if white >= 0.001 else "p < 0.001"
        title = f"Residuals of {shown(node.name)} {'look' if white >= WHITE else 'are not'} white ({chance})"
    _title(ax, title)
    ax.set(xlabel="lag (samples)", ylabel="autocorrelation")
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    tidy(ax)
    return ax


def _check_source(node: "NodeModel", source: Hashable) -> None:
    if source not in node.sources:
        raise InputError(f"{source!r} does not drive {node.name!r}; choose among {list(node.sources)}.")


def _legend(ax: Axes, lines: Sequence[Line2D], names: Sequence[str]) -> None:
    """Labels are set afterwards because a legend may skip those that start with an underscore."""
    for text, name in zip(
        ax.legend(lines, ["-"] * len(lines), frameon=False).get_texts(), names, strict=True
    ):
        text.set(text=name, **literal(name))


def _title(ax: Axes, title: str) -> None:
    ax.set_title(title, size=float(np.clip(room_of(ax)[0] / ems(title), 7, 12)), **literal(title))
