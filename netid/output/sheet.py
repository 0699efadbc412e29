"""One plot as a file."""

from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure

from netid.output.api import write_figure
from netid.output.files import PathLike


def write_plot(plot: Callable[..., Any], result: Any, size: tuple[float, float], path: PathLike) -> None:
    """Write ``plot(result, ax)``, on a figure of this size in inches, as .png, .svg or .pdf."""
    figure = Figure(size, layout="constrained")
    plot(result, figure.add_subplot())
    write_figure(figure, path)
