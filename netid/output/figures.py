"""Figures as files. They are drawn without pyplot, so they need no display and leave no state behind."""

import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

import matplotlib
from matplotlib.figure import Figure

from netid.output.files import FIGURE_FORMATS, PathLike, atomic_write, check_output
from netid.plot import graph, weights
from netid.plot import node as node_plots
from netid.plot.attributes import NodeTable
from netid.plot.display import effects

if TYPE_CHECKING:
    from netid.network.result import Network
    from netid.nodes.model import NodeModel
    from netid.records import Record

_MOST_FILTERS = 9
_TEXT_AS_TEXT: Any = {"svg.fonttype": "none", "svg.hashsalt": "netid", "pdf.fonttype": 42}
_NO_GLYPH = re.compile(r"Glyph (\d+) ")
_OPTIONS: dict[str, Any] = {
    ".png": {"pil_kwargs": {"compress_level": 3}},
    ".svg": {"metadata": {"Date": None}},
    ".pdf": {"metadata": {"CreationDate": None}},
}


def network_figure(network: "Network", kind: str, nodes: NodeTable) -> Figure:
    if kind == "matrix":
        # Fixed margins: automatic layout would measure hundreds of labels several times over.
        side, margin = weights.page(network.channels)
        width, height = margin + 1.07 * side + 1.1, margin + side + 0.45
        figure = Figure((width, height))
        weights.matrix(
            network, figure.add_axes((margin / width, margin / height, side / width, side / height))
        )
    else:
        figure = Figure(graph.figure_size(network.channels))
        legend = 0.8 / figure.get_figheight()
        graph.network(network, figure.add_axes((0.01, legend, 0.98, 0.99 - legend)), nodes=nodes)
    return figure


def node_figure(node: "NodeModel", record: "Record", steps: int) -> Figure:
    """Predictions on top, then the strongest sources' filters and curves, and the residuals."""
    sources = [*node_plots.strongest_parents(node)[:_MOST_FILTERS], node.name]
    panels: list[Callable[..., Any]] = []
    for source in sources:
        panels.append(partial(node_plots.filters, sources=[source]))
        if effects(node, source):
            panels.append(partial(node_plots.curve, source=source))
    rows = 1 + (len(panels) + 2) // 2
    figure = Figure((12, 2.7 * rows), layout="constrained")
    grid = figure.add_gridspec(rows, 2)
    node_plots.predictions(node, record, figure.add_subplot(grid[0, :]), steps=steps)
    for cell, draw in enumerate([*panels, node_plots.residuals], 2):
        draw(node, ax=figure.add_subplot(grid[cell]))
    return figure


def save(figure: Figure, file: BinaryIO, suffix: str) -> None:
    """Save so that text stays text in SVG and PDF, and the same figure gives the same bytes."""
    dpi = min(150.0, 2200 / figure.get_figwidth())
    with warnings.catch_warnings(record=True) as caught, matplotlib.rc_context(_TEXT_AS_TEXT):
        warnings.filterwarnings("always", _NO_GLYPH.pattern)
        figure.savefig(file, format=suffix[1:], dpi=dpi, facecolor="white", **_OPTIONS[suffix])
    missing = set()
    for warning in caught:
        if found := _NO_GLYPH.match(str(warning.message)):
            missing.add(chr(int(found[1])))
        else:
            warnings.warn(warning.message, stacklevel=2)
    if missing and suffix != ".svg":
        warnings.warn(
            f"No installed font has {' '.join(sorted(missing)[:8])}, so the figure shows boxes for them. "
            "Install one that does, such as Noto Sans CJK, or write .svg or .html.",
            stacklevel=2,
        )


def write_figure(figure: Figure, path: PathLike) -> None:
    """Write a matplotlib figure as .png, .svg or .pdf, atomically."""
    path = check_output(path, formats=FIGURE_FORMATS)
    with atomic_write(path) as file:
        save(figure, file, path.suffix.lower())


def write_node(node: "NodeModel", record: "Record", path: PathLike, *, steps: int = 1) -> None:
    """Write a node's filters, curves, predictions of ``record`` and residuals as one .png, .svg or .pdf."""
    write_figure(node_figure(node, record, steps), check_output(path, record.sources, FIGURE_FORMATS))
