"""``netid placebo``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.options import Fitting, Source, fits, reads
from netid.cli.outputs import check_outputs, write_outputs, writes
from netid.cli.terminal import say


@click.command()
@reads
@writes("A .csv of the edges that cross.")
@fits
def placebo(source: Source, outputs: Sequence[Path], fitting: Fitting) -> None:
    """Check how many false edges a record invites, and how many links it shows.

    Half of the channels are shifted in time against the rest, by whole cycles. No edge between the
    halves can then be real. Links are then planted between the halves, to see how many come back.
    """
    from netid.analysis.placebo import placebo
    from netid.output import write_table

    check_outputs(outputs, [*source.paths, *fitting.tables], [".csv"])
    record = source.read()
    with fitting.keywords(record) as keywords:
        result = placebo(record, **keywords)
    write_outputs(outputs, lambda path: write_table(result.crossing, path))
    say(result.summary())
