"""``netid infer``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.options import Fitting, Source, fits_at_length, reads
from netid.cli.outputs import (
    NETWORK_FORMATS,
    check_network_outputs,
    figure_option,
    nodes_option,
    table_options,
    write_network,
    writes,
)
from netid.cli.terminal import say


@click.command()
@reads
@writes(f"A {NETWORK_FORMATS} file; may be repeated.  [default: FILE's stem + .graphml, here]")
@table_options
@nodes_option
@figure_option
@fits_at_length
def infer(
    source: Source,
    outputs: Sequence[Path],
    nodes: Path | None,
    figure: str,
    fitting: Fitting,
    **tables: Path | None,
) -> None:
    """Find the graph of a record, and write it.

    Several files, or those of a folder, are joined on time; - is standard input. An edge from A to B means
    that the past of A helps to predict B, given the past of B and of its other drivers.
    """
    from netid.plot.attributes import read_attributes

    outputs = outputs or [Path(f"{source.stem}.graphml")]
    inputs = [*source.paths, *fitting.tables, *([nodes] if nodes else [])]
    check_network_outputs(outputs, tables, inputs)
    record = source.read()
    attributes = read_attributes(nodes, list(record.frame.columns))
    if any(path.suffix.lower() in (".graphml", ".gexf") for path in outputs):
        from netid.output.gephi import check_names

        check_names(record.frame.columns, attributes)
    network = fitting.infer(record)
    say(network.summary())
    write_network(network, outputs, tables, nodes, figure)
