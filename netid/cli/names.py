"""Lists, channels and pairs of channels, as they are typed in an option or listed in a file."""

import csv
import os
import re
from collections.abc import Collection, Sequence
from typing import Any

import click

from netid.errors import InputError


def names_option(flag: str, text: str) -> Any:
    return click.option(flag, metavar="NAMES", multiple=True, help=text)


def split_list(text: str) -> list[str]:
    """Items between commas. One that holds a comma stands in double quotes, as in a CSV."""
    try:
        return [item for row in csv.reader([text], skipinitialspace=True) for item in row if item]
    except csv.Error as error:
        raise InputError(f"Cannot read {text!r} as a list; put commas between its items.") from error


def listed(context: click.Context, option: click.Parameter, values: Sequence[str]) -> list[str] | None:
    """A callback for an option that may be repeated, and may hold several items."""
    return [item for value in values for item in split_list(value)] or None


def named(texts: Sequence[str], channels: Sequence[Any]) -> list[str] | None:
    return [name for text in texts for name in read_names(text, set(map(str, channels)))] or None


def read_names(text: str, channels: Collection[str]) -> list[str]:
    """One channel's name, or a list of names."""
    return [text] if text in channels else split_list(text)


def read_pairs(text: str, channels: Collection[str], option: str) -> list[tuple[str, str]]:
    """``SOURCE,TARGET`` or ``SOURCE->TARGET``, or the path of a table of such pairs."""
    if os.path.isfile(text):
        return _read_table(text, channels, option)
    splits = [(text[: mark.start()], text[mark.end() :]) for mark in re.finditer(r"\s*(,|->)\s*", text)]
    pairs = [pair for pair in splits if all(name in channels for name in pair)] or splits
    if len(pairs) != 1:
        raise InputError(
            f"--{option} takes one SOURCE,TARGET, or a CSV file of pairs; {text!r} is neither. "
            "Repeat the option for more pairs."
        )
    return pairs


def _read_table(path: str, channels: Collection[str], option: str) -> list[tuple[str, str]]:
    """The columns headed source and target, or else the first two."""
    from netid.records import read_cells

    try:
        rows, _ = read_cells(path)
    except InputError as error:
        raise InputError(f"--{option}: {error}") from None
    if len(rows[0]) < 2:
        raise InputError(f"--{option}: {path} needs the columns source and target, with a comma between.")
    header = [cell.strip().lower() for cell in rows[0]]
    if {"source", "target"} <= set(header):
        rows = [[row[header.index("source")], row[header.index("target")]] for row in rows[1:]]
    elif header[:2] in (["from", "to"], ["driver", "driven"]) and rows[0][0] not in channels:
        rows = rows[1:]

    def name(cell: str) -> str:
        # netid's own edge table puts an apostrophe before a name that looks like a formula.
        return cell if cell in channels else cell.strip().removeprefix("'")

    return [(name(row[0]), name(row[1])) for row in rows if row[0] or row[1]]
