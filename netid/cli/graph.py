"""``netid infer``, ``inspect`` and ``export``."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from netid.cli.options import Fitting, Source, check_outputs, fits_at_length, reads, write_outputs, writes
from netid.cli.terminal import say

if TYPE_CHECKING:
    from netid.network.result import Network

_FORMATS = ".graphml, .gexf, .csv, .html, .png, .svg, .pdf or .npz"
_nodes = click.option(
    "--nodes",
    metavar="CSV",
    type=click.Path(path_type=Path),
    help="Channel names, then attributes; x and y, or latitude and longitude, place them.",
)
_figure = click.option(
    "--figure",
    type=click.Choice(["network", "matrix"]),
    default="network",
    help="What a .png, .svg or .pdf shows.",
)


@click.command()
@reads
@writes(f"A {_FORMATS} file; may be repeated.  [default: FILE's stem + .graphml, here]")
@_nodes
@_figure
@fits_at_length
def infer(source: Source, outputs: Sequence[Path], nodes: Path | None, figure: str, fitting: Fitting) -> None:
    """Find the graph of a record, and write it.

    Several files are joined on time. An edge from A to B means that the past of A helps to predict B,
    given the past of B and of its other drivers.
    """
    from netid.plot.attributes import read_attributes

    outputs = outputs or [Path(f"{source.paths[0].stem}.graphml")]
    check_outputs(outputs, [*source.paths, *fitting.tables, *([nodes] if nodes else [])])
    record = source.read()
    attributes = read_attributes(nodes, list(record.frame.columns))
    if any(path.suffix.lower() in (".graphml", ".gexf") for path in outputs):
        from netid.output.gephi import check_names

        check_names(record.frame.columns, attributes)
    network = fitting.infer(record)
    try:
        say(network.summary())
    finally:  # a reader that closes the pipe early, like `head`, must not cost the user the files
        _write(network, outputs, nodes, figure)


@click.command()
@reads
def inspect(source: Source) -> None:
    """Show how files are read, and what is dropped or assumed."""
    from netid.records import describe

    say(describe(source.read_all()))


@click.command()
@click.argument("model", type=click.Path(path_type=Path))
@writes(f"A {_FORMATS} file; may be repeated.  [default: MODEL's stem + .graphml, here]")
@_nodes
@_figure
def export(model: Path, outputs: Sequence[Path], nodes: Path | None, figure: str) -> None:
    """Write a saved model (.npz) in other formats."""
    from netid.output import load

    outputs = outputs or [Path(f"{model.stem}.graphml")]
    check_outputs(outputs, [model, *([nodes] if nodes else [])])
    _write(load(model), outputs, nodes, figure)


def _write(network: "Network", outputs: Sequence[Path], nodes: Path | None, figure: str) -> None:
    from netid.output import write

    write_outputs(outputs, lambda path: write(network, path, nodes=nodes, figure=figure))
