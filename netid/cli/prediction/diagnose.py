"""``netid diagnose``."""

from collections.abc import Sequence
from pathlib import Path

import click

from netid.cli.models import fitted, is_model
from netid.cli.names import named, names_option
from netid.cli.options import Fitting, Source, fits_levels, reads, share_option
from netid.cli.outputs import FINDING_HELP, check_outputs, write_finding, writes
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
@click.option("--normal-since", metavar="TIME", help="Like --since, for the normal record.")
@click.option("--normal-until", metavar="TIME", help="Like --until, for the normal record.")
@share_option("--rate", 0.05, "The highest accepted chance of any alarm in data that is normal.")
@names_option("--ignore", "Channels that raise no alarm: names, or patterns such as 'set_*'.")
@writes(FINDING_HELP)
@fits_levels
def diagnose(
    source: Source,
    normal: Sequence[Path],
    normal_since: str | None,
    normal_until: str | None,
    rate: float,
    ignore: Sequence[str],
    outputs: Sequence[Path],
    fitting: Fitting,
) -> None:
    """Find when new data went wrong, and where that started.

    FILE is the new data, from which --since and --until select. The other options for reading apply to the
    normal record too. One file may hold both: end the normal part with --normal-until.
    """
    from netid.analysis.diagnose import diagnose
    from netid.output import load
    from netid.output.findings import FINDING_FORMATS

    check_outputs(outputs, [*source.paths, *normal, *fitting.tables], FINDING_FORMATS)
    if any(map(is_model, source.paths)):
        raise InputError("FILE is the new data. Give the saved model with --normal.")
    saved = any(map(is_model, normal))
    if saved and len(normal) > 1:
        raise InputError("Give --normal either one saved model or the files of a record.")
    if saved and fitting.options:
        raise InputError(f"--{next(iter(fitting.options))} has no effect on a saved model. Leave it out.")
    if saved and (normal_since or normal_until):
        raise InputError("--normal-since and --normal-until have no effect on a saved model. Leave them out.")
    record, reading = source.read_all(), source.options | {"since": normal_since, "until": normal_until}
    network = load(normal[0]) if saved else fitted(Source(tuple(normal), reading).read(), fitting)
    result = diagnose(network, record, rate, ignore=named(ignore, network.channels))
    table = result.table()
    write_finding(result, outputs)
    say(result.summary())
    say_head(table[table["status"] != "normal"])
