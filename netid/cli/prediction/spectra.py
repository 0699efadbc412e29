"""``netid spectra``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.models import network_of
from netid.cli.options import Fitting, Source, count_option, fits_levels, reads
from netid.cli.outputs import OUTPUT_HELP, deliver, writes
from netid.cli.terminal import say, say_head


@click.command()
@reads
@count_option("--points", 128, "How many frequencies.", 8, 4096)
@writes(OUTPUT_HELP)
@fits_levels
def spectra(source: Source, points: int, outputs: Sequence[Path], fitting: Fitting) -> None:
    """Give each edge's strength by frequency.

    FILE is a record or a saved model (.npz).
    """
    from netid.analysis.spectra import spectra

    result = spectra(network_of(source, outputs, fitting), points)
    deliver(outputs, result.notes, result.table, lambda sheets: sheets.single_figure("spectra", result))
    bands = result.bands()
    say("Mean strength at periods above 16 samples, between, and below 4:" if len(bands) else "No edges.")
    say_head(bands, float_format="{:.3f}".format)
