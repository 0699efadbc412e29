"""The errors of a backtest, step by step."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from netid.network.knowledge import only_match
from netid.plot import colors
from netid.plot.canvas import literal, new_axes, shown, tidy

if TYPE_CHECKING:
    from netid.analysis.forecast.backtest import Backtest

_TALLEST = 1.6  # of the main methods' errors; a rival far above them would squeeze the close ones together


def backtest(result: "Backtest", ax: Axes | None = None, *, channel: Hashable | None = None) -> Axes:
    """Draw each method's error at each step ahead.

    A rival that is far worse than netid and the autoregression runs off the top.

    Parameters
    ----------
    result
        The result of ``netid.backtest``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    channel
        The channel whose errors are drawn, in its own units. By default all channels are averaged, as
        multiples of the autoregression's error.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    names, errors, label = (
        result.errors.index.unique("channel"),
        result.relative,
        "error / the autoregression's",
    )
    title = f"{shown(names[0]) if len(names) == 1 else f'Mean of {len(names):,} channels'}; lower is better"
    if channel is not None:
        place = only_match(list(names), channel, "channel")
        errors = result.errors[result.errors.index.get_level_values("channel").isin([names[place]])]
        errors, title, label = errors.droplevel("channel"), shown(names[place]), "root mean square error"
    ax = new_axes(ax, (8, 4))
    for method, color in zip(errors, colors.LINES, strict=False):
        ax.plot(errors[method], ".-", color=color, linewidth=2.2 if method == "netid" else 1, label=method)
    ax.set_title(title, loc="left", **literal(title))
    ax.set(xlabel="steps ahead", ylabel=label)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    if (top := _TALLEST * errors[["netid", "autoregression"]].max().max()) < errors.max().max():
        ax.set_ylim(errors.min().min() - top / 50, top)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    tidy(ax)
    return ax
