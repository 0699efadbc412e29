"""``netid granger``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.models import check_records
from netid.cli.names import named
from netid.cli.options import Fitting, Source, fits_questions, reads
from netid.cli.outputs import OUTPUT_HELP, deliver, writes
from netid.cli.terminal import say, say_head


@click.command()
@reads
@click.option(
    "--source",
    "sources",
    metavar="NAMES",
    multiple=True,
    required=True,
    help="The channels whose past may help; tested together.",
)
@click.option(
    "--target", "targets", metavar="NAMES", multiple=True, required=True, help="The channels to predict."
)
@writes(OUTPUT_HELP)
@fits_questions
def granger(
    source: Source, sources: Sequence[str], targets: Sequence[str], outputs: Sequence[Path], fitting: Fitting
) -> None:
    """Test whether one channel helps to predict another.

    All other channels are given. NAMES are names, or patterns such as 'temp*'.
    """
    from netid.analysis.granger import granger

    check_records(source, outputs, fitting)
    record = source.read()
    channels = list(record.frame.columns)
    with fitting.keywords(record) as keywords:
        result = granger(record, named(sources, channels) or [], named(targets, channels) or [], **keywords)
    deliver(
        outputs,
        result.notes,
        lambda: result.table,
        lambda sheets: sheets.rows_figure("granger", result, len(result.table)),
    )
    say(result.summary())
    if len(result.table) > 1:
        say("")
        say_head(
            result.table.sort_values("p_value", kind="stable").loc[:, :"detectable"],
            float_format="{:.3g}".format,
        )
