"""``netid group-graph``."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import click

from netid.cli.models import check_records
from netid.cli.names import read_names
from netid.cli.options import Fitting, Source, assignments, fits_questions, reads
from netid.cli.outputs import OUTPUT_HELP, deliver, writes
from netid.cli.terminal import say
from netid.errors import InputError
from netid.wording import did_you_mean, listing


@click.command("group-graph")
@reads
@click.option(
    "--groups",
    metavar="NAMES=GROUP",
    multiple=True,
    callback=assignments,
    help="Channels or patterns, and their group, such as 'temp*=rooms'; repeat it for each group.",
)
@click.option(
    "--nodes",
    metavar="CSV",
    type=click.Path(path_type=Path),
    help="Or a table of channel names and their attributes.",
)
@click.option(
    "--by", metavar="COLUMN", help="The column of --nodes that holds the groups.  [default: its only one]"
)
@writes(OUTPUT_HELP)
@fits_questions
def group_graph(
    source: Source,
    groups: dict[str, str] | None,
    nodes: Path | None,
    by: str | None,
    outputs: Sequence[Path],
    fitting: Fitting,
) -> None:
    """Find which group of channels leads which."""
    from netid.analysis.group_graph import group_graph

    if (groups is None) == (nodes is None) or (by and not nodes):
        raise InputError(
            "Give the groups in one way: with --groups NAMES=GROUP, or with --nodes CSV --by COLUMN."
        )
    check_records(source, outputs, fitting, [nodes] if nodes else [])
    record = source.read()
    channels = list(record.frame.columns)
    members: dict[Any, Any] = _column(nodes, by, channels) if nodes else {}
    for text, group in (groups or {}).items():
        members.setdefault(group, []).extend(read_names(text, set(map(str, channels))))
    with fitting.keywords(record) as keywords:
        result = group_graph(record, members, **keywords)
    deliver(
        outputs,
        result.notes,
        lambda: result.edges,
        lambda sheets: sheets.single_figure("group_graph", result, (7, 6)),
    )
    say(result.summary())


def _column(nodes: Path, by: str | None, channels: Sequence[Hashable]) -> dict[Hashable, Any]:
    from netid.plot.attributes import read_attributes

    table = read_attributes(nodes, channels)
    if not len(table.columns):
        raise InputError(f"{nodes} holds only names. Add a column with each channel's group.")
    if by is None and len(table.columns) > 1:
        raise InputError(
            f"{nodes} has the columns {listing(table.columns)}. Name that of the groups with --by."
        )
    if by is not None and by not in table.columns:
        raise InputError(f"{nodes} has no column {by!r}. {did_you_mean(by, table.columns)}")
    cells = table[by or table.columns[0]].astype("string").str.strip()
    return dict(zip(channels, cells, strict=True))
