"""``netid place``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.names import named, names_option
from netid.cli.options import Source, reads
from netid.cli.outputs import FORMATS, check_outputs, deliver, writes
from netid.cli.terminal import say, say_head, say_table
from netid.errors import InputError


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
    from netid.analysis.place import place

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
        chosen = ("columns", "exclude", "since", "until")
        general = {key: value for key, value in source.options.items() if key not in chosen}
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
