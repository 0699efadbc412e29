"""``netid rolling``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.options import Fitting, Source, fits, reads
from netid.cli.outputs import FORMATS, check_outputs, deliver, write_outputs, writes
from netid.cli.terminal import say
from netid.errors import InputError


def _span(context: click.Context, option: click.Parameter, text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() else text


@click.command()
@reads
@click.option(
    "--window",
    metavar="SPAN",
    callback=_span,
    help="Rows, or a duration such as 30D.  [default: a fifth of the record]",
)
@click.option(
    "--stride",
    metavar="SPAN",
    callback=_span,
    help="From one window to the next.  [default: a quarter of one]",
)
@click.option(
    "--forgetting",
    type=float,
    metavar="F",
    help="In place of --window: follow the rows as a stream. 0.999 remembers about 1,000.",
)
@click.option(
    "--connectedness",
    metavar="OUT",
    multiple=True,
    type=click.Path(path_type=Path, readable=False),
    help="Write each window's total spillover, as .csv, .png, .svg or .pdf.",
)
@writes("A .csv of edges, a dynamic .gexf, or a .png, .svg or .pdf.  [default: FILE's stem + -rolling.gexf]")
@fits
def rolling(
    source: Source,
    window: int | str | None,
    stride: int | str | None,
    forgetting: float | None,
    connectedness: Sequence[Path],
    outputs: Sequence[Path],
    fitting: Fitting,
) -> None:
    """Find a graph for each window of time, to see edges come and go."""
    from netid.analysis.rolling import rolling
    from netid.output.timeline import ROLLING_FORMATS, write_rolling

    outputs = outputs or [Path(f"{source.stem}-rolling.gexf")]
    check_outputs(outputs, [*source.paths, *fitting.tables], ROLLING_FORMATS)
    check_outputs(connectedness, [*source.paths, *fitting.tables], FORMATS)
    if {path.resolve() for path in outputs} & {path.resolve() for path in connectedness}:
        raise InputError("-o and --connectedness name the same file. Give each its own.")
    record = source.read()
    if any(path.suffix.lower() == ".gexf" for path in outputs):
        from netid.output.gephi import check_names

        check_names(record.frame.columns)
    with fitting.keywords(record) as keywords:
        result = rolling(record, window, stride, forgetting=forgetting, **keywords)
    write_outputs(outputs, lambda path: write_rolling(result, path))
    deliver(
        connectedness, (), lambda: result.connectedness, lambda s: s.single_figure("connectedness", result)
    )
    say(result.summary())
