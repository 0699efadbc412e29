"""The response to a step, with its band."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from netid.plot import colors
from netid.plot.canvas import literal, new_axes, shown, tidy
from netid.plot.display import lag_axis

if TYPE_CHECKING:
    from netid.analysis.step_response import StepResponse


def step_response(result: "StepResponse", ax: Axes | None = None) -> Axes:
    """Draw the response and its band, with lines at the gain and at the time when 63 % of it is reached.

    Parameters
    ----------
    result
        The result of ``netid.step_response``.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    ax = new_axes(ax, (8, 4))
    pace, unit = lag_axis(result.step)
    times = pace * result.curve.index.to_numpy()
    ax.axhline(0, color=colors.MUTED, linewidth=0.6)
    ax.plot(times, result.curve, color=colors.POSITIVE, label="response")
    if result.lower.notna().any():
        label = f"{100 * result.level:.4g} % band"
        ax.fill_between(
            times, result.lower, result.upper, color=colors.POSITIVE, alpha=0.2, lw=0, label=label
        )
    if np.isfinite(result.gain) and result.gain:
        ax.axhline(result.gain, color=colors.MUTED, linestyle="--", lw=1, label=f"gain {result.gain:.3g}")
        reached = pace * (result.dead_time + result.time_constant)
        ax.axvline(reached, color=colors.MUTED, linestyle=":", lw=1, label="63 % of the gain")
    title, change = f"After {shown(result.source)} rises by 1", f"change in {shown(result.target)}"
    ax.set_title(title, loc="left", **literal(title))
    ax.set_ylabel(change, **literal(change))
    ax.set(xlabel=f"time since the step ({unit})", xlim=(0, times[-1]))
    ax.legend(frameon=False)
    tidy(ax)
    return ax
