"""``netid forecast`` and ``place``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.options import Fitting, Source, check_outputs, fits, reads, writes
from netid.cli.terminal import say, say_table
from netid.cli.uses import (
    FORMATS,
    OUTPUT_HELP,
    count_option,
    deliver,
    fitted,
    model_and_record,
    named,
    names_option,
    say_head,
)
from netid.errors import InputError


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
    from netid.analysis.forecast import forecast
    from netid.analysis.names import places

    network, record = model_and_record(source, outputs, fitting, needs_data=True)
    assert record is not None
    channels = network.channels if network else list(record.frame.columns)
    chosen = [channels[i] for i in places(channels, named(show, channels), "--show")] if show else channels
    result = forecast(network or fitted(record, fitting), record, steps, level)
    table = result.table()
    deliver(outputs, result.notes, lambda: table, lambda sheets: sheets.forecast_figure(result, chosen))
    rows = table["channel"].isin(chosen) & (table["step"].isin([1, steps]) | (not outputs))
    say_table(table[rows], index=False, float_format="{:.6g}".format)


@click.command()
@reads
@click.option("--count", type=int, default=3, show_default=True, metavar="N", help="How many sensors.")
@click.option("--lags", type=int, metavar="N", help="How many earlier rows of a sensor to use.  [default: 4]")
@names_option("--keep", "Channels that must be sensors.")
@names_option("--among", "The only further channels that may be sensors.")
@names_option("--targets", "The channels to reconstruct.  [default: all]")
@writes("The error by count, as .csv or as a figure (.png, .svg, .pdf); may be repeated.")
@click.option(
    "--virtual",
    metavar="CSV",
    type=click.Path(path_type=Path, readable=False),
    help="Write the reconstructed channels here.",
)
@click.option(
    "--apply",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="With --virtual: reconstruct from this file, which needs only the sensors.",
)
def place(
    source: Source,
    count: int,
    lags: int | None,
    outputs: Sequence[Path],
    virtual: Path | None,
    apply: Path | None,
    **lists: Sequence[str],
) -> None:
    """Choose the few channels that best reconstruct the rest."""
    from netid.analysis.placement import place

    if apply and not virtual:
        raise InputError("--apply needs --virtual CSV, the file to write the reconstructed channels to.")
    if virtual and virtual.resolve() in map(Path.resolve, outputs):
        raise InputError(f"{virtual} is given to both --virtual and --output. Use two files.")
    inputs = [*source.paths, *([apply] if apply else [])]
    check_outputs(outputs, inputs, FORMATS)
    check_outputs([virtual] if virtual else [], inputs, [".csv"])
    record = source.read()
    options = {option: named(texts, list(record.frame.columns)) for option, texts in lists.items()}
    result = place(record, count, lags, **options)
    if virtual:
        general = {key: value for key, value in source.options.items() if key not in ("columns", "exclude")}
        rebuilt = result.predict(Source((apply,), general).read_all() if apply else record)
        deliver([virtual], (), lambda: rebuilt, None)
    deliver(
        outputs, result.notes, lambda: result.errors, lambda sheets: sheets.single_figure("placement", result)
    )
    say(f"Sensors: {', '.join(map(str, result.sensors))}\n\nHeld-out error, as a share of the variance:")
    say_table(result.errors.fillna({"sensor": "-"}).reset_index(), index=False, float_format="{:.1%}".format)
    if len(result.channel_errors):
        say("\nVirtual sensors, the worst first:")
        say_head(result.channel_errors.reset_index(), float_format="{:.1%}".format)
