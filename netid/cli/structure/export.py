"""``netid export``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.outputs import (
    NETWORK_FORMATS,
    check_network_outputs,
    figure_option,
    nodes_option,
    table_options,
    write_network,
    writes,
)


@click.command()
@click.argument("model", type=click.Path(path_type=Path))
@writes(f"A {NETWORK_FORMATS} file; may be repeated.  [default: MODEL's stem + .graphml, here]")
@table_options
@nodes_option
@figure_option
def export(
    model: Path, outputs: Sequence[Path], nodes: Path | None, figure: str, **tables: Path | None
) -> None:
    """Write a saved model (.npz) in other formats."""
    from netid.output import load

    outputs = outputs or [Path(f"{model.stem}.graphml")]
    inputs = [model, *([nodes] if nodes else [])]
    check_network_outputs(outputs, tables, inputs)
    network = load(model)
    write_network(network, outputs, tables, nodes, figure)
