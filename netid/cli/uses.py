"""What the commands that put a network to use share: a saved model or a fit, and their outputs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from netid.cli.options import Fitting, Source, check_outputs, write_outputs
from netid.cli.pairs import read_names
from netid.cli.terminal import note, say, say_table
from netid.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from netid.network.result import Network
    from netid.records import Record

FORMATS = (".csv", ".png", ".svg", ".pdf")
OUTPUT_HELP = "The whole table as .csv, or a figure as .png, .svg or .pdf; may be repeated."
_SHOWN = 20  # rows of a long table


def names_option(flag: str, text: str) -> Any:
    return click.option(flag, metavar="NAMES", multiple=True, help=text)


def count_option(flag: str, default: int, text: str, low: int = 1, high: int = 10_000) -> Any:
    return click.option(
        flag, type=click.IntRange(low, high), default=default, show_default=True, metavar="N", help=text
    )


def is_model(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def model_and_record(
    source: Source, outputs: Sequence[Path], fitting: Fitting, needs_data: bool
) -> tuple["Network | None", "Record | None"]:
    """The saved model among the files, if there is one, and the record in the others."""
    from netid.output import load

    check_outputs(outputs, [*source.paths, *fitting.tables], FORMATS)
    models = [path for path in source.paths if is_model(path)]
    source = replace(source, paths=tuple(path for path in source.paths if not is_model(path)))
    if not models:
        return None, source.read()
    if len(models) > 1:
        raise InputError(f"{len(models)} saved models were given. Give one.")
    if unused := [*fitting.options, *(() if needs_data else source.options)]:
        raise InputError(f"--{unused[0]} has no effect on the saved model {models[0]}. Leave it out.")
    if needs_data and not source.paths:
        raise InputError(f"{models[0]} holds no data. Name the record to go on from as well.")
    if source.paths and not needs_data:
        raise InputError(f"Give either the saved model {models[0]} or a record to fit, not both.")
    return load(models[0]), source.read_all() if needs_data else None


def network_of(source: Source, outputs: Sequence[Path], fitting: Fitting) -> "Network":
    network, record = model_and_record(source, outputs, fitting, needs_data=False)
    return network or fitted(record, fitting)


def fitted(record: Any, fitting: Fitting) -> "Network":
    network = fitting.infer(record)
    for line in network.notes:
        note(line)
    return network


def named(texts: Sequence[str], channels: Sequence[Any]) -> list[str] | None:
    return [name for text in texts for name in read_names(text, set(map(str, channels)))] or None


def deliver(outputs: Sequence[Path], notes: Sequence[str], table: Callable[[], Any], figure: Any) -> None:
    """``figure`` is handed the module ``output.sheets``, which loads matplotlib, only if one is wanted."""
    from netid.output import write_figure, write_table

    for line in notes:
        note(line)

    def write(path: Path) -> None:
        if path.suffix.lower() == ".csv":
            write_table(table(), path)
        else:
            from netid.output import sheets

            write_figure(figure(sheets), path)

    write_outputs(outputs, write)


def say_head(table: "pd.DataFrame", **options: Any) -> None:
    if len(table):
        say_table(table.head(_SHOWN), index=False, **options)
    if len(table) > _SHOWN:
        say(f"and {len(table) - _SHOWN:,} more")
