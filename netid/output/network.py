"""A network as a file. A format's library is imported only when that format is used."""

import os
from typing import BinaryIO

from netid.errors import InputError
from netid.network.result import Network
from netid.output.files import FIGURE_FORMATS, PathLike, atomic_write, check_output
from netid.output.table import table_bytes
from netid.plot.attributes import NodeTable
from netid.plot.scene import arrange

FIGURES = ("network", "matrix")


def write_network(network: Network, path: PathLike, nodes: NodeTable = None, figure: str = "network") -> None:
    """The arguments are those of ``netid.write``."""
    if figure not in FIGURES:
        raise InputError(f"figure must be one of {', '.join(FIGURES)}; got {figure!r}.")
    inputs: list[PathLike] = list(network.record.sources) if network.record else []
    if isinstance(nodes, str | os.PathLike):
        inputs.append(nodes)
    path = check_output(path, inputs)
    with atomic_write(path) as file:
        _write(network, path.suffix.lower(), file, nodes, figure)


def _write(network: Network, suffix: str, file: BinaryIO, nodes: NodeTable, figure: str) -> None:
    if suffix == ".csv":
        file.write(table_bytes(network.edges))
    elif suffix == ".npz":
        from netid.output.model import write_model

        write_model(network, file)
    elif suffix == ".html":
        from netid.output.report.network import network_page

        file.write(network_page(network, nodes))
    elif suffix in FIGURE_FORMATS:
        from netid.output.figures import network_figure, save

        save(network_figure(network, figure, nodes), file, suffix)
    else:
        from netid.output.gephi import write_gexf, write_graphml

        (write_gexf if suffix == ".gexf" else write_graphml)(arrange(network, nodes), file)
