"""``write`` and ``load``. A format's library is imported only when that format is used."""

import os
from typing import TYPE_CHECKING, BinaryIO

from netid.errors import InputError
from netid.output.files import FIGURE_FORMATS, PathLike, atomic_write, check_output
from netid.output.table import table_bytes
from netid.plot.attributes import NodeTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netid.analysis.rolling import Rolling
    from netid.analysis.video import Video
    from netid.network.result import Network
    from netid.nodes.model import NodeModel
    from netid.records import Record

FIGURES = ("network", "matrix")


def write(
    network: "Network | Rolling | Video", path: PathLike, *, nodes: NodeTable = None, figure: str = "network"
) -> None:
    """Write a network in the format that the extension of ``path`` names.

    The file is replaced whole or not at all, and is never one that the network was read from. The results
    of `netid.rolling` and `netid.video` are written too, in the formats of their commands.

    Parameters
    ----------
    path : path
        Ends in .graphml, .gexf, .csv (the edge table), .html (a report), .png, .svg, .pdf or .npz (a model).
    nodes : path of a CSV, or DataFrame, optional
        Channel names, then any columns of attributes. Given ``x`` and ``y``, or ``latitude`` and
        ``longitude``, channels are drawn there. The edge table and the model file do not use it.
    figure : "network" or "matrix"
        What a .png, .svg or .pdf shows.
    """
    from netid.network.result import Network

    if not isinstance(network, Network):
        return _write_analysis(network, path, has_options=nodes is not None or figure != "network")
    if figure not in FIGURES:
        raise InputError(f"figure must be one of {', '.join(FIGURES)}; got {figure!r}.")
    inputs: list[PathLike] = list(network.record.sources) if network.record else []
    if isinstance(nodes, str | os.PathLike):
        inputs.append(nodes)
    path = check_output(path, inputs)
    with atomic_write(path) as file:
        _write(network, path.suffix.lower(), file, nodes, figure)


def _write_analysis(result: object, path: PathLike, has_options: bool) -> None:
    from netid.analysis.rolling import Rolling
    from netid.analysis.video import Video
    from netid.output.pixels import write_video
    from netid.output.timeline import write_rolling

    if not isinstance(result, Rolling | Video):
        kind = type(result).__name__
        raise InputError(f"write takes the result of netid.infer, rolling or video, then a path; got {kind}.")
    if has_options:
        raise InputError("nodes and figure are for the result of netid.infer. Leave them out.")
    if isinstance(result, Rolling):
        write_rolling(result, path)
    else:
        write_video(result, path)


def _write(network: "Network", suffix: str, file: BinaryIO, nodes: NodeTable, figure: str) -> None:
    if suffix == ".csv":
        file.write(table_bytes(network.edges))
    elif suffix == ".npz":
        from netid.output.model import write_model

        write_model(network, file)
    elif suffix == ".html":
        from netid.output.report import write_report

        write_report(network, file, nodes)
    elif suffix in FIGURE_FORMATS:
        from netid.output.figures import network_figure, save

        save(network_figure(network, figure, nodes), file, suffix)
    else:
        from netid.output.gephi import write_gexf, write_graphml
        from netid.plot.scene import arrange

        (write_gexf if suffix == ".gexf" else write_graphml)(arrange(network, nodes), file)


def write_figure(figure: "Figure", path: PathLike) -> None:
    """Write a matplotlib figure as .png, .svg or .pdf, atomically."""
    from netid.output.figures import save

    path = check_output(path, formats=FIGURE_FORMATS)
    with atomic_write(path) as file:
        save(figure, file, path.suffix.lower())


def write_node(node: "NodeModel", record: "Record", path: PathLike, *, steps: int = 1) -> None:
    """Write a node's filters, its predictions of ``record`` and its residuals as one .png, .svg or .pdf."""
    from netid.output.figures import node_figure

    write_figure(node_figure(node, record, steps), check_output(path, record.sources, FIGURE_FORMATS))


def load(path: PathLike) -> "Network":
    """Read a model file. The network predicts and exports as it did, and has no ``record``."""
    from netid.output.model import read_model

    return read_model(os.path.expanduser(path))
