"""``netid contrast``."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from netid.cli.models import check_records
from netid.cli.options import Fitting, Source, fits_questions, reads
from netid.cli.outputs import FINDING_HELP, write_finding, writes
from netid.cli.terminal import say
from netid.errors import InputError


@click.command()
@reads
@click.option("--split", metavar="TIME", help="Where the second period starts, if both are in one record.")
@writes(FINDING_HELP)
@fits_questions
def contrast(source: Source, split: str | None, outputs: Sequence[Path], fitting: Fitting) -> None:
    """Find the links that changed between two periods.

    Give two files, the earlier period first, or one record and --split.
    """
    from netid.analysis.contrast import contrast
    from netid.output.findings import FINDING_FORMATS

    if split is None and len(source.paths) != 2:
        raise InputError("contrast needs two periods. Give two files, or one record and --split TIME.")
    check_records(source, outputs, fitting, formats=FINDING_FORMATS)
    parts = [source] if split is not None else [replace(source, paths=(path,)) for path in source.paths]
    records = [part.read() for part in parts]
    with fitting.keywords(records[0]) as keywords:
        result = contrast(*records, split=split, **keywords)
    write_finding(result, outputs)
    say(result.summary())
