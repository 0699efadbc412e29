"""``write`` and ``load``. A format's library is imported only when that format is used."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from netid.errors import InputError
from netid.output.files import PathLike
from netid.plot.attributes import NodeTable

if TYPE_CHECKING:
    from netid.analysis.contrast import Contrast
    from netid.analysis.diagnose import Diagnosis
    from netid.analysis.rolling import Rolling
    from netid.analysis.video import Video
    from netid.network.result import Network


def write(
    network: "Network | Diagnosis | Contrast | Rolling | Video",
    path: PathLike,
    *,
    nodes: NodeTable = None,
    figure: str = "network",
) -> None:
    """Write a network to a file, in the format that the extension of ``path`` names.

    The file is replaced whole or not at all, and is never one that the network was read from.

    Parameters
    ----------
    network
        The result of ``infer``. Those of ``diagnose``, ``contrast``, ``rolling`` and ``video`` are written
        too, in the formats of their commands.
    path
        Ends in .graphml, .gexf, .csv (the edge table), .html (a report), .png, .svg, .pdf or .npz (a model).
    nodes
        A DataFrame, or the path of a table, with channel names and then any columns of attributes. Given
        ``x`` and ``y``, or ``latitude`` and ``longitude``, channels are drawn there. The edge table and the
        model file do not use it.
    figure
        What a .png, .svg or .pdf shows: "network" or "matrix".
    """
    from netid.network.result import Network
    from netid.output.network import write_network

    if isinstance(network, Network):
        write_network(network, path, nodes, figure)
    else:
        _write_analysis(network, path, has_options=nodes is not None or figure != "network")


def _write_analysis(result: object, path: PathLike, has_options: bool) -> None:
    from netid.analysis.contrast import Contrast
    from netid.analysis.diagnose import Diagnosis
    from netid.analysis.rolling import Rolling
    from netid.analysis.video import Video
    from netid.output.findings import write_contrast, write_diagnosis
    from netid.output.pixels import write_video
    from netid.output.timeline import write_rolling

    writers: dict[type, Callable[[Any, PathLike], None]] = {
        Diagnosis: write_diagnosis,
        Contrast: write_contrast,
        Rolling: write_rolling,
        Video: write_video,
    }
    if type(result) not in writers:
        raise InputError(
            "write takes the result of netid.infer, diagnose, contrast, rolling or video, then a path; "
            f"got {type(result).__name__}."
        )
    if has_options:
        raise InputError("nodes and figure are for the result of netid.infer. Leave them out.")
    writers[type(result)](result, path)


def load(path: PathLike) -> "Network":
    """Read a network from a model file.

    Parameters
    ----------
    path
        A .npz file from ``write`` or from ``netid infer -o model.npz``.

    Returns
    -------
    Network
        It predicts and exports as the original did. It holds no data, so its ``record`` is None.

    Raises
    ------
    InputError
        If the file is damaged, or was written by a newer netid that this one cannot read.
    """
    from netid.output.model import read_model

    return read_model(os.path.expanduser(path))
