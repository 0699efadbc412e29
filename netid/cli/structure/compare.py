"""``netid compare``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.names import listed
from netid.cli.options import Fitting, Source, fits_methods, reads
from netid.cli.outputs import check_outputs, write_outputs, writes
from netid.cli.terminal import say


@click.command()
@reads
@click.option(
    "--methods",
    "--method",
    metavar="NAMES",
    multiple=True,
    callback=listed,
    help="Any of pard, mkl, ss-glar, glar and, with --target, pem.  [default: all]",
)
@click.option("--target", metavar="NAME", help="Compare on this channel only.")
@click.option("--train", type=float, default=0.7, show_default=True, help="The share of the rows to fit on.")
@click.option("--steps", type=int, multiple=True, default=(1, 5), help="The k of COD_k; may be repeated.")
@writes("A .csv of each method's scores.")
@fits_methods
def compare(
    source: Source,
    methods: list[str] | None,
    target: str | None,
    train: float,
    steps: Sequence[int],
    outputs: Sequence[Path],
    fitting: Fitting,
) -> None:
    """Compare methods on held-out data.

    Each is fitted on the first part of the record, and scored on the rest.
    """
    from netid.analysis.compare import compare
    from netid.output import write_table

    check_outputs(outputs, source.paths, [".csv"])
    record = source.read()
    with fitting.keywords(record) as keywords:
        result = compare(record, methods, target, train=train, steps=steps, **keywords)
    write_outputs(outputs, lambda path: write_table(result.scores, path))
    say(result.summary())
