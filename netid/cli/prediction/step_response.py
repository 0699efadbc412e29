"""``netid step-response``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from netid.cli.models import network_of
from netid.cli.options import Fitting, Source, count_option, fits_levels, level_option, reads
from netid.cli.outputs import OUTPUT_HELP, deliver, writes
from netid.cli.terminal import say


@click.command("step-response")
@reads
@click.option("--source", "raised", required=True, metavar="NAME", help="The channel that is raised by 1.")
@click.option("--target", required=True, metavar="NAME", help="The channel whose response is followed.")
@count_option("--steps", None, "How many rows the curve covers.  [default: until it has settled]")
@level_option
@writes(OUTPUT_HELP)
@fits_levels
def step_response(
    source: Source, raised: str, outputs: Sequence[Path], fitting: Fitting, **options: Any
) -> None:
    """Give the gain, dead time and time constant of one channel's response to another.

    FILE is a record or a saved model (.npz).
    """
    from netid.analysis.step_response import step_response

    result = step_response(network_of(source, outputs, fitting), raised, **options)
    deliver(outputs, result.notes, result.table, lambda sheets: sheets.single_figure("step_response", result))
    say(result.summary())
