"""``netid forecast``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.models import model_and_record
from netid.cli.names import named, names_option
from netid.cli.options import Fitting, Source, count_option, fits_levels, level_option, reads
from netid.cli.outputs import FORMATS, OUTPUT_HELP, check_outputs, deliver, writes
from netid.cli.terminal import note, say, say_table


@click.command()
@reads
@count_option("--steps", None, "How many rows to forecast.  [default: 12, or those of the plan]")
@level_option
@click.option(
    "--plan",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="What you will set some channels to: a column for each, and a row for each step.",
)
@names_option("--show", "Print and draw only these channels.")
@writes(OUTPUT_HELP)
@fits_levels
def forecast(
    source: Source,
    steps: int | None,
    level: float,
    plan: Path | None,
    show: Sequence[str],
    outputs: Sequence[Path],
    fitting: Fitting,
) -> None:
    """Forecast every channel, with intervals.

    If a saved model (.npz) is among the files, it is used and nothing is fitted.
    """
    from netid.analysis.common.names import places
    from netid.analysis.forecast import forecast
    from netid.analysis.forecast.single import fit_for_forecast

    check_outputs(outputs, [plan] if plan else [], FORMATS)
    network, record = model_and_record(source, outputs, fitting, needs_data=True)
    assert record is not None
    channels = network.channels if network else list(record.frame.columns)
    chosen = [channels[i] for i in places(channels, named(show, channels), "--show")] if show else channels
    if network is None:
        with fitting.keywords(record) as keywords:
            network = fit_for_forecast(record, **keywords)
        for line in network.notes:
            note(line)
    result = forecast(network, record, steps, level, plan)
    table = result.table()
    deliver(outputs, result.notes, lambda: table, lambda sheets: sheets.forecast_figure(result, chosen))
    rows = table["channel"].isin(chosen) & (table["step"].isin([1, len(result.mean)]) | (not outputs))
    say(result.summary(chosen[0] if show else None))
    say_table(table[rows], index=False, float_format="{:.6g}".format)
