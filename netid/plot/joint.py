"""The order of a joint fit."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from netid.plot import colors
from netid.plot.canvas import new_axes, tidy
from netid.wording import counted

if TYPE_CHECKING:
    from netid.analysis.joint import Joint

FIGURE_SIZE = (7.0, 3.6)


def hankel(result: "Joint", ax: Axes | None = None) -> Axes:
    """Draw the leading Hankel singular values; those that count toward the order are coloured.

    Parameters
    ----------
    result
        The result of ``netid.joint``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    ax = new_axes(ax, FIGURE_SIZE)
    values = result.singular_values[: max(12, 2 * result.order)]
    states = np.arange(1, len(values) + 1)
    ax.bar(states, values, 0.6, color=np.where(states <= result.order, colors.POSITIVE, colors.NEUTRAL))
    ax.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    ax.set(xlabel="state", ylabel="Hankel singular value", xlim=(0.4, len(values) + 0.6), ylim=(0, None))
    ax.set_title(f"The outputs share about {counted(result.order, 'state')}", loc="left")
    tidy(ax)
    return ax
