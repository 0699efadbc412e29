"""The flow field of a video."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from netid.plot import colors
from netid.plot.canvas import new_axes

if TYPE_CHECKING:
    from netid.analysis.video import Video

FIGURE_SIZE = (7.5, 6.5)
_MOST_ARROWS = 40  # along a side


def flow(result: "Video", ax: Axes | None = None) -> Axes:
    """Draw an arrow for each pixel's flow, over the share of its variance that the past predicts.

    Parameters
    ----------
    result
        The result of ``netid.video``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    ax = new_axes(ax, FIGURE_SIZE)
    explained = result.pixels["explained"].to_numpy().reshape(result.shape)
    image = ax.imshow(explained, cmap="Greys", vmin=0, vmax=1, alpha=0.25)
    ax.figure.colorbar(image, ax=ax, shrink=0.6, label="share of the variance that is predicted")
    skip = -(-max(result.shape) // _MOST_ARROWS)
    rows, columns = np.indices(result.shape)[:, ::skip, ::skip]
    down, right = np.moveaxis(result.flow[::skip, ::skip], 2, 0)
    longest = max(float(np.hypot(down, right).max()), 0.5)
    arrows = ax.quiver(
        columns,
        rows,
        right,
        down,
        angles="xy",
        scale_units="xy",
        scale=1.1 * longest / skip,
        pivot="middle",
        color=colors.POSITIVE,
    )
    unit = "pixel" if result.block == 1 else "block"
    ax.quiverkey(arrows, 0.97, 1.025, 1, f"1 {unit} a frame", labelpos="W")
    ax.set(xlabel=f"column ({unit}s)", ylabel=f"row ({unit}s)")
    ax.set_title("Flow", loc="left")
    return ax
