"""``netid export``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.outputs import (
    NETWORK_FORMATS,
    check_outputs,
    figure_option,
    nodes_option,
    write_network,
    writes,
)


@click.command()
@click.argument("model", type=click.Path(path_type=Path))
@writes(f"A {NETWORK_FORMATS} file; may be repeated.  [default: MODEL's stem + .graphml, here]")
@nodes_option
@figure_option
def export(model: Path, outputs: Sequence[Path], nodes: Path | None, figure: str) -> None:
    """Write a saved model (.npz) in other formats."""
    from netid.output import load

    outputs = outputs or [Path(f"{model.stem}.graphml")]
    check_outputs(outputs, [model, *([nodes] if nodes else [])])
    write_network(load(model), outputs, nodes, figure)
