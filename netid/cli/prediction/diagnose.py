"""``netid diagnose``."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from netid.cli.models import fitted, is_model
from netid.cli.names import named, names_option
from netid.cli.options import Fitting, Source, fits_levels, reads
from netid.cli.outputs import FORMATS, OUTPUT_HELP, check_outputs, deliver, writes
from netid.cli.terminal import say, say_head
from netid.errors import InputError


@click.command()
@reads
@click.option(
    "--normal",
    multiple=True,
    required=True,
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="A record of normal behaviour, or a model (.npz) of one; repeat it to join files.",
)
@click.option(
    "--rate",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.05,
    show_default=True,
    metavar="SHARE",
    help="The most that the chance may be of any alarm in normal data.",
)
@names_option("--ignore", "Channels that raise no alarm: names, or patterns such as 'set_*'.")
@writes(OUTPUT_HELP)
@fits_levels
def diagnose(
    source: Source,
    normal: Sequence[Path],
    rate: float,
    ignore: Sequence[str],
    outputs: Sequence[Path],
    fitting: Fitting,
) -> None:
    """Find when new data went wrong, and where that started.

    FILE is the new data. The options for reading apply to it and to the normal record.
    """
    from netid.analysis.diagnose import diagnose
    from netid.output import load

    check_outputs(outputs, [*source.paths, *normal, *fitting.tables], FORMATS)
    if any(map(is_model, source.paths)):
        raise InputError("FILE is the new data. Give the saved model with --normal.")
    saved = any(map(is_model, normal))
    if saved and len(normal) > 1:
        raise InputError("Give --normal either one saved model or the files of a record.")
    if saved and fitting.options:
        raise InputError(f"--{next(iter(fitting.options))} has no effect on a saved model. Leave it out.")
    record = source.read_all()
    network = load(normal[0]) if saved else fitted(replace(source, paths=tuple(normal)).read(), fitting)
    result = diagnose(network, record, rate, ignore=named(ignore, network.channels))
    table = result.table()
    deliver(outputs, result.notes, lambda: table, lambda s: s.single_figure("diagnosis", result, (10, 5.5)))
    say(result.summary())
    say_head(table[table["status"] != "normal"])
