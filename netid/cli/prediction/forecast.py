"""``netid forecast``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.models import fitted, model_and_record
from netid.cli.names import named, names_option
from netid.cli.options import Fitting, Source, count_option, fits, reads
from netid.cli.outputs import OUTPUT_HELP, deliver, writes
from netid.cli.terminal import say_table


@click.command()
@reads
@count_option("--steps", 12, "How many rows to forecast.")
@click.option(
    "--level",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.9,
    show_default=True,
    metavar="SHARE",
    help="The probability that a value lies in its interval.",
)
@names_option("--show", "Print and draw only these channels.")
@writes(OUTPUT_HELP)
@fits
def forecast(
    source: Source, steps: int, level: float, show: Sequence[str], outputs: Sequence[Path], fitting: Fitting
) -> None:
    """Forecast every channel, with intervals.

    If a saved model (.npz) is among the files, it is used and nothing is fitted.
    """
    from netid.analysis.common.names import places
    from netid.analysis.forecast import forecast

    network, record = model_and_record(source, outputs, fitting, needs_data=True)
    assert record is not None
    channels = network.channels if network else list(record.frame.columns)
    chosen = [channels[i] for i in places(channels, named(show, channels), "--show")] if show else channels
    result = forecast(network or fitted(record, fitting), record, steps, level)
    table = result.table()
    deliver(outputs, result.notes, lambda: table, lambda sheets: sheets.forecast_figure(result, chosen))
    rows = table["channel"].isin(chosen) & (table["step"].isin([1, steps]) | (not outputs))
    say_table(table[rows], index=False, float_format="{:.6g}".format)
