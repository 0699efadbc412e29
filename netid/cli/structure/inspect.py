"""``netid inspect``."""

import click

from netid.cli.options import Source, reads
from netid.cli.terminal import say


@click.command()
@reads
def inspect(source: Source) -> None:
    """Show how files are read, and what is dropped or assumed."""
    from netid.records import describe

    say(describe(source.read_all()))
