"""``netid responses``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from netid.cli.models import network_of
from netid.cli.names import named, names_option
from netid.cli.options import Fitting, Source, count_option, fits_levels, level_option, reads
from netid.cli.outputs import OUTPUT_HELP, deliver, writes
from netid.cli.terminal import say, say_head


@click.command()
@reads
@count_option("--steps", 20, "How many rows to follow a shock for.")
@names_option("--sources", "The channels to shock.  [default: all]")
@click.option(
    "--shock",
    type=click.Choice(["own", "unit", "generalized", "orthogonal"]),
    default="own",
    help="One deviation (default) or 1 in the source alone, or one deviation with the correlated shocks.",
)
@click.option("--cumulative", is_flag=True, help="Sum over the steps.")
@level_option
@writes(OUTPUT_HELP)
@fits_levels
def responses(
    source: Source, sources: Sequence[str], outputs: Sequence[Path], fitting: Fitting, **options: Any
) -> None:
    """Follow a shock to each channel through the network.

    FILE is a record or a saved model (.npz).
    """
    from netid.analysis.responses import responses

    network = network_of(source, outputs, fitting)
    result = responses(network, sources=named(sources, network.channels), **options)
    deliver(outputs, result.notes, result.table, lambda sheets: sheets.responses_figure(result))
    peaks = result.peaks()
    say(
        result.summary()
        + ("\n\nPeaks (size is in standard deviations of the target's shocks):" if len(peaks) else "")
    )
    say_head(peaks)
