"""``netid responses``, ``spillovers`` and ``spectra``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from netid.cli.options import Fitting, Source, check_outputs, fits, reads, writes
from netid.cli.terminal import say, say_table
from netid.cli.uses import (
    FORMATS,
    OUTPUT_HELP,
    count_option,
    deliver,
    is_model,
    named,
    names_option,
    network_of,
    say_head,
)
from netid.errors import InputError


@click.command()
@reads
@count_option("--steps", 20, "How many rows to follow a shock for.")
@names_option("--sources", "The channels to shock.  [default: all]")
@click.option(
    "--shock",
    type=click.Choice(["own", "unit", "generalized", "orthogonal"]),
    default="own",
    help="One deviation (default) or 1 in the source alone, or one deviation with the correlated shocks.",
)
@click.option("--cumulative", is_flag=True, help="Sum over the steps.")
@writes(OUTPUT_HELP)
@fits
def responses(
    source: Source, sources: Sequence[str], outputs: Sequence[Path], fitting: Fitting, **options: Any
) -> None:
    """Follow a shock to each channel through the network.

    FILE is a record or a saved model (.npz).
    """
    from netid.analysis.responses import responses

    network = network_of(source, outputs, fitting)
    result = responses(network, sources=named(sources, network.channels), **options)
    deliver(outputs, result.notes, result.table, lambda sheets: sheets.responses_figure(result))
    peaks = result.peaks()
    say("Peak responses; size is in the target's own shocks." if len(peaks) else "No other channel responds.")
    say_head(peaks)


@click.command()
@reads
@count_option("--horizon", 10, "How many rows ahead the forecast is.")
@click.option("--var", type=int, metavar="LAGS", help="Use a least-squares VAR of the data as given.")
@writes(OUTPUT_HELP)
@fits
def spillovers(
    source: Source, horizon: int, var: int | None, outputs: Sequence[Path], fitting: Fitting
) -> None:
    """Give the Diebold-Yilmaz spillover table.

    It splits the variance of each channel's forecast error by the channel whose shocks cause it. FILE is a
    record or a saved model (.npz).
    """
    from netid.analysis.spillovers import spillovers

    if var is None:
        result = spillovers(network_of(source, outputs, fitting), horizon)
    elif fitting.options or any(map(is_model, source.paths)):
        raise InputError("--var fits no network. Give it a record, and none of the options of `netid infer`.")
    else:
        check_outputs(outputs, source.paths, FORMATS)
        result = spillovers(source.read(), horizon, var)
    side = 4.5 + 0.2 * min(len(result.decomposition), 40)
    deliver(
        outputs,
        result.notes,
        result.table,
        lambda s: s.single_figure("spillovers", result, (side + 1.2, side)),
    )
    say(f"Total spillover at horizon {horizon}: {result.total:.1f} %")
    say(f"Correlated shocks alone give {result.contemporaneous:.1f} %.\n")
    if len(result.decomposition) <= 8:
        say_table(result.table(), float_format="{:.1f}".format)
    else:
        givers = result.directional.sort_values("to_others", ascending=False, kind="stable")
        say_head(givers.reset_index(), float_format="{:.1f}".format)


@click.command()
@reads
@count_option("--points", 128, "How many frequencies.", 8, 4096)
@writes(OUTPUT_HELP)
@fits
def spectra(source: Source, points: int, outputs: Sequence[Path], fitting: Fitting) -> None:
    """Give each edge's strength by frequency.

    FILE is a record or a saved model (.npz).
    """
    from netid.analysis.spectra import spectra

    result = spectra(network_of(source, outputs, fitting), points)
    deliver(outputs, (), result.table, lambda sheets: sheets.single_figure("spectra", result))
    bands = result.bands()
    say("Mean strength at periods above 16 samples, between, and below 4:" if len(bands) else "No edges.")
    say_head(bands, float_format="{:.3f}".format)
