"""Figures of impulse responses, spillovers and spectra."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.ticker import MaxNLocator

from netid.errors import InputError
from netid.network.knowledge import only_match
from netid.plot import colors
from netid.plot.canvas import literal, new_axes, shown, tidy
from netid.plot.display import lag_axis

if TYPE_CHECKING:
    from netid.analysis.responses import Responses
    from netid.analysis.spectra import Spectra
    from netid.analysis.spillovers import Spillovers

_MOST_CHANNELS, _MOST_NUMBERS = 40, 16
_SHARES = LinearSegmentedColormap.from_list("shares", [colors.BLANK, colors.POSITIVE])


def responses(result: "Responses", ax: Axes | None = None, *, source: Hashable | None = None) -> Axes:
    """Draw a shock's own decay and the five largest responses to it, with their bands.

    Parameters
    ----------
    result
        The result of ``netid.responses``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    source
        The shocked channel. By default it is the one that is most widely felt.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    source = result.by_reach()[0] if source is None else source
    row = only_match(result.sources, source, "source")
    own = result.targets.index(source := result.sources[row])
    sizes = result.values[:, row] / np.where(result.deviations > 0, result.deviations, 1)
    peaks = np.abs(sizes).max(axis=0)
    others = [place for place in np.argsort(-peaks, kind="stable") if place != own and peaks[place] > 0][:5]

    ax = new_axes(ax, (8, 4))
    pace, unit = lag_axis(result.step)
    ax.axhline(0, color=colors.MUTED, linewidth=0.6)
    delays = pace * np.arange(len(sizes))
    lines = ax.plot(delays, sizes[:, own], "--", color=colors.MUTED, linewidth=1)
    for place, color in zip(others, colors.LINES, strict=False):
        lines += ax.plot(delays, sizes[:, place], color=color)
        bounds = (
            each[:, row, place] / (result.deviations[place] or 1) for each in (result.lower, result.upper)
        )
        ax.fill_between(delays, *bounds, color=color, alpha=0.15, linewidth=0)  # type: ignore[arg-type]
    _legend(ax, lines, ["itself", *(shown(result.targets[place]) for place in others)])
    title = f"After a shock to {shown(source)}"
    ax.set_title(title, loc="left", **literal(title))
    kind = "summed response" if result.cumulative else "response"
    ax.set(xlabel=f"delay ({unit})", ylabel=f"{kind}\n(s.d. of target's shocks)", xlim=(0, delays[-1]))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=pace >= 1))
    tidy(ax)
    return ax


def spillovers(result: "Spillovers", ax: Axes | None = None) -> Axes:
    """Draw the spillover table, with the sources as rows.

    Of more than 40 channels, those that give and take most are shown.

    Parameters
    ----------
    result
        The result of ``netid.spillovers``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    sums = result.directional
    busiest = np.argsort(-(sums["to_others"] + sums["from_others"]).to_numpy(), kind="stable")
    kept = np.sort(busiest[:_MOST_CHANNELS])
    shares, names = result.shares.to_numpy()[np.ix_(kept, kept)], [shown(n) for n in sums.index[kept]]
    side = 4.5 + 0.2 * len(kept)
    ax = new_axes(ax, (side + 1.2, side))
    across = np.ma.masked_array(shares, np.eye(len(kept), dtype=bool) | np.isnan(shares))
    norm = PowerNorm(0.5, 0, max(across.filled(0).max(), 1))
    image = ax.imshow(across, _SHARES.with_extremes(bad="#eeeeee"), norm, interpolation="none")
    ax.figure.colorbar(image, ax=ax, shrink=0.6, label="% of the target's forecast-error variance")
    for (row, column), share in np.ndenumerate(shares if len(kept) <= _MOST_NUMBERS else shares[:0]):
        color = colors.BLANK if row != column and norm(share) > 0.7 else colors.INK
        if np.isnan(share):
            ax.text(column, row, "?", ha="center", va="center", size=8, color=colors.INK)
        elif share >= 0.05:
            text = f"{share:.1f}" if share < 99.95 else "100"
            ax.text(column, row, text, ha="center", va="center", size=8, color=color)
    ax.set_xticks(range(len(names)), names, rotation=90, size=9, **literal(*names))
    ax.set_yticks(range(len(names)), names, size=9, **literal(*names))
    cut = f" ({len(kept)} of {len(sums):,} channels)" if len(kept) < len(sums) else ""
    title = f"Spillovers at horizon {result.horizon}: {result.total:.1f} % in total{cut}"
    ax.set(title=title, xlabel="to (target)", ylabel="from (source)")
    return ax


def spectra(
    result: "Spectra", ax: Axes | None = None, *, edges: Sequence[tuple[Hashable, Hashable]] | None = None
) -> Axes:
    """Draw the strength of some edges against the period of a wave.

    Parameters
    ----------
    result
        The result of ``netid.spectra``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    edges
        The (source, target) pairs to draw. By default they are the six strongest.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    present = list(result.strength.columns)
    for edge in edges or ():
        if tuple(edge) not in present:
            raise InputError(f"{edge!r} is not an edge. Give (source, target) pairs from network.edges.")
    chosen = [(source, target) for source, target in edges or present[: len(colors.LINES)]]
    ax = new_axes(ax, (10, 4.2))
    pace, unit = lag_axis(result.step)
    periods, lines = pace / result.strength.index.to_numpy(), []
    for index, edge in enumerate(chosen):
        lines += ax.plot(
            periods,
            result.strength.iloc[:, present.index(edge)],
            color=colors.LINES[index % len(colors.LINES)],
        )
    if chosen:
        _legend(ax, lines, [f"{shown(source)} → {shown(target)}" for source, target in chosen])
    ax.set(xscale="log", xlim=(periods[-1], periods[0]), ylim=(0, None), xlabel=f"period ({unit})")
    cut = f" ({len(chosen)} of {len(present):,} edges)" if len(chosen) < len(present) else ""
    ax.set(ylabel="strength", title=f"Strength by period{cut}" if present else "No edges")
    ax.xaxis.set_major_formatter("{x:,.10g}")
    tidy(ax)
    return ax


def _legend(ax: Axes, lines: list, names: list[str]) -> None:
    legend = ax.legend(
        lines, ["-"] * len(lines), loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **literal(name))
