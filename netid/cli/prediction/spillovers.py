"""``netid spillovers``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.models import is_model, network_of
from netid.cli.options import Fitting, Source, count_option, fits_levels, reads
from netid.cli.outputs import FORMATS, OUTPUT_HELP, check_outputs, deliver, writes
from netid.cli.terminal import say, say_head, say_table
from netid.errors import InputError


@click.command()
@reads
@count_option("--horizon", 10, "How many rows ahead the forecast is.")
@click.option("--var", type=int, metavar="LAGS", help="Use a least-squares VAR of the data as given.")
@click.option(
    "--shock",
    type=click.Choice(["generalized", "orthogonal"]),
    default="generalized",
    help="Correlated shocks (default), or the Cholesky form, which depends on the order of the columns.",
)
@writes(OUTPUT_HELP)
@fits_levels
def spillovers(
    source: Source, horizon: int, var: int | None, shock: str, outputs: Sequence[Path], fitting: Fitting
) -> None:
    """Give the Diebold-Yilmaz spillover table.

    It splits the variance of each channel's forecast error by the channel whose shocks cause it. FILE is a
    record or a saved model (.npz).
    """
    from netid.analysis.spillovers import spillovers

    if var is None:
        result = spillovers(network_of(source, outputs, fitting), horizon, shock=shock)
    elif fitting.options or any(map(is_model, source.paths)):
        raise InputError("--var fits no network. Give it a record, and none of the options of `netid infer`.")
    else:
        check_outputs(outputs, source.paths, FORMATS)
        result = spillovers(source.read(), horizon, var, shock)
    side = 4.5 + 0.2 * min(len(result.decomposition), 40)
    deliver(
        outputs,
        result.notes,
        result.table,
        lambda s: s.single_figure("spillovers", result, (side + 1.2, side)),
    )
    say(result.summary())
    say(f"Total spillover at horizon {horizon}: {result.total:.1f} %")
    say(f"Correlated shocks alone give {result.contemporaneous:.1f} %.\n")
    if len(result.decomposition) <= 8:
        say_table(result.table(), float_format="{:.1f}".format)
    else:
        givers = result.directional.sort_values("to_others", ascending=False, kind="stable")
        say_head(givers.reset_index(), float_format="{:.1f}".format)
