"""``netid joint``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from netid.cli.options import Fitting, Source, fit_options, reads
from netid.cli.outputs import FORMATS, check_outputs, deliver, writes
from netid.cli.terminal import say


@click.command()
@reads
@click.option(
    "--method",
    type=click.Choice(["hankel", "kernel"]),
    default="hankel",
    show_default=True,
    help="The nuclear norm of the Hankel matrix, or vector kernels.",
)
@click.option("--penalty", type=float, help="The weight of the nuclear norm.  [default: by cross-validation]")
@click.option(
    "--solver", type=click.Choice(["admm", "cvxpy"]), default="admm", help="Of the final Hankel fit."
)
@click.option("--raw/--no-raw", default=True, help="Only centre and scale (the default), or prepare in full.")
@writes("The filters as .csv, or the Hankel singular values as .png, .svg or .pdf.")
@fit_options(only=("lags", "inputs"))
def joint(source: Source, outputs: Sequence[Path], fitting: Fitting, **options: Any) -> None:
    """Fit channels that share their dynamics together, for short records.

    Every channel that --inputs does not name is an output. The result is a predictor, not a graph.
    """
    from netid.analysis.joint import joint

    check_outputs(outputs, source.paths, FORMATS)
    record = source.read()
    with fitting.keywords(record) as keywords:
        result = joint(record, **keywords, **options)

    def figure(sheets: Any) -> Any:
        from netid.plot.joint import FIGURE_SIZE

        return sheets.single_figure("hankel", result, FIGURE_SIZE)

    deliver(outputs, (), lambda: result.filters, figure)
    say(result.summary())
