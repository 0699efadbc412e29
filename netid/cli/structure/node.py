"""``netid node``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.options import Fitting, Source, fits_node, reads
from netid.cli.outputs import check_outputs, write_outputs, writes
from netid.cli.terminal import note, say


@click.command()
@reads
@click.option("--target", required=True, metavar="NAME", help="The channel to explain.")
@click.option(
    "--steps", type=click.IntRange(1), default=1, metavar="K", help="Score predictions K rows ahead."
)
@writes("The filters as .csv, or filters, predictions and residuals as .png, .svg or .pdf.")
@fits_node
def node(source: Source, target: str, steps: int, outputs: Sequence[Path], fitting: Fitting) -> None:
    """Find what drives one channel."""
    from netid.network.api import identify
    from netid.network.summary import describe_link
    from netid.output import FIGURE_FORMATS, write_table
    from netid.records import describe_lag

    check_outputs(outputs, [*source.paths, *fitting.tables], (".csv", *FIGURE_FORMATS))
    record = source.read()
    with fitting.keywords(record) as keywords:
        model = identify(record, target, **keywords)
    for line in model.notes:
        note(line)

    def write(path: Path) -> None:
        if path.suffix.lower() == ".csv":
            write_table(model.filters[list(model.sources)], path)
        else:
            from netid.output.figures import write_node

            write_node(model, record, path, steps=steps)

    write_outputs(outputs, write)

    links, fit = sorted(model.links(), key=lambda link: -link["weight"]), model.diagnostics
    cod = model.cod(record, steps)
    count = f"{len(links) or 'no'} parent{'' if len(links) == 1 else 's'}"
    say(f"{model.name} has {count} (delays up to {describe_lag(model.lags, record.step)}).")
    for link in links:
        say(f"  {describe_link(link, record.step, model.differenced)}")
    say(
        f"Its own past predicts {fit.explained_by_own_past:.1%} of its prepared series"
        + (f"; with its parents, {fit.explained:.1%}." if links else ".")
    )
    say(f"COD_{steps} on the rows that were fitted: {cod:.3f}")
