"""The errors of a sensor placement."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from netid.plot import colors
from netid.plot.canvas import literal, new_axes, shown, tidy

if TYPE_CHECKING:
    from netid.analysis.place import Placement

_MOST_NAMES = 25


def placement(result: "Placement", ax: Axes | None = None) -> Axes:
    """Draw the held-out error against the number of sensors, with the name of each that is added.

    Parameters
    ----------
    result
        The result of ``netid.place``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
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
