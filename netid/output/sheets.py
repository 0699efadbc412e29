"""The figures that the analyses write: one panel, or one for each of several channels."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

from netid import plot
from netid.plot.questions import links

if TYPE_CHECKING:
    from netid.analysis.forecast import Forecast
    from netid.analysis.responses import Responses

MOST_PANELS = 18


def forecast_figure(result: "Forecast", channels: Sequence[Hashable] | None = None) -> Figure:
    """A panel for each of the first 18 channels, or of those named, under one legend."""
    figure = _panels("forecast", result, "channel", channels or list(result.mean.columns))
    for ax in figure.axes:
        ax.legend().remove()
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    return figure


def responses_figure(result: "Responses") -> Figure:
    """A panel for each of the shocks that other channels feel most."""
    return _panels("responses", result, "source", result.by_reach()[:9])


def single_figure(kind: str, result: Any, size: tuple[float, float] = (9, 4.5)) -> Figure:
    """What the function of ``netid.plot`` with this name draws."""
    figure = Figure(size, layout="constrained")
    getattr(plot, kind)(result, figure.add_subplot())
    return figure


def rows_figure(kind: str, result: Any, rows: int) -> Figure:
    """A single figure that is as tall as its rows need."""
    return single_figure(kind, result, links.figure_size(rows))


def _panels(kind: str, result: Any, keyword: str, names: Sequence[Hashable]) -> Figure:
    count = min(len(names), MOST_PANELS)
    columns = min(-(-count // 3), 3)
    rows = -(-count // columns)
    figure = Figure((max(5.5 * columns, 8), 2.5 * rows + 0.6), layout="constrained")
    for cell, name in enumerate(names[:count], 1):
        getattr(plot, kind)(result, figure.add_subplot(rows, columns, cell), **{keyword: name})
    if count < len(names):
        figure.suptitle(f"The first {count} of {len(names):,} channels")
    return figure
