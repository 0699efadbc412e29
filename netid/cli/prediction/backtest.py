"""``netid backtest``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from netid.cli.models import model_and_record
from netid.cli.names import named, names_option
from netid.cli.options import Fitting, Source, count_option, fits, level_option, reads, share_option
from netid.cli.outputs import OUTPUT_HELP, deliver, writes
from netid.cli.terminal import say, say_head


@click.command()
@reads
@count_option("--steps", 12, "How many rows each forecast reaches.")
@count_option("--origins", 40, "The most origins to forecast from.", low=3)
@share_option("--train", 0.7, "The share of the rows that come before the first origin.")
@count_option("--fits", 4, "How often all methods are fitted.")
@level_option
@names_option("--targets", "The channels to score.  [default: all]")
@writes(OUTPUT_HELP)
@fits
def backtest(
    source: Source, targets: Sequence[str], outputs: Sequence[Path], fitting: Fitting, **options: Any
) -> None:
    """Score forecasts from past origins beside simple rivals.

    If a saved model (.npz) is among the files, it is tested on the rows after those that it was fitted to.
    """
    from netid.analysis.forecast.backtest import backtest

    network, record = model_and_record(source, outputs, fitting, needs_data=True)
    assert record is not None
    options["targets"] = named(targets, list(record.frame.columns))
    with fitting.keywords(record) as keywords:
        result = backtest(record, network, **options, **({} if network else keywords))
    deliver(outputs, result.notes, result.table, lambda sheets: sheets.single_figure("backtest", result))
    say(f"{result.summary()}\n\nErrors as a multiple of the autoregression's:")
    say_head(result.relative.rename_axis(columns=None).reset_index(), float_format="{:.3f}".format)
