"""Files, frames and arrays to records."""

import codecs
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from netid.errors import InputError
from netid.records.channels.joining import (
    chosen,
    join,
    little_overlap,
    named_apart,
    slower_channels,
    without_empty_rows,
)
from netid.records.channels.prices import closing_prices
from netid.records.channels.roles import table_blocks
from netid.records.channels.stacking import end_to_end
from netid.records.formats.files import read_table, tables_in
from netid.records.frames import frame_record, stack_runs
from netid.records.period import between
from netid.records.record import Record
from netid.records.steps import parse_step
from netid.records.table import Options
from netid.wording import first_few

Names = str | Iterable[str] | None


def read(
    *paths: str | os.PathLike[str],
    since: object = None,
    until: object = None,
    time: Names = None,
    run: str | None = None,
    step: object = None,
    dayfirst: bool | None = None,
    missing: str | float | Iterable[str | float] | None = None,
    columns: Names = None,
    exclude: Names = None,
    names: Names = None,
    timezone: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Record:
    """Read the series in one or more files, joined on time.

    Every option overrides a guess, and the record's `notes` say which guesses were made.

    Parameters
    ----------
    *paths : path
        Delimited text (also compressed), a workbook, JSON or Parquet; a folder of them; or "-" for
        standard input.
    since, until : str, date or number
        The first and last time to keep, such as "2024-03" or "2024-03-13 08:00".
        A month or a day counts whole.
    time : str or list of str
        The time column, or the columns of the date and the time of day. "none" takes the rows as they come.
    run : str
        The column that labels independent runs, or "none".
    step : str, number, Timedelta or DateOffset
        The time between rows: "15min", "1h", "1D", "1B" (trading days), "1W", "3 months", or a number.
    dayfirst : bool
        Whether 01/02/2024 is 1 February.
    missing : number, str or a list of them
        The codes, and further words, for a missing value. "none" keeps every number.
    columns, exclude : str or list of str
        The channels to keep and to leave out, as names or patterns such as "temp*".
    names : str or list of str
        The columns that name the series of a long table, or "none".
    timezone : str
        The zone of stamps that carry none, such as "Europe/Oslo"; the record is shown in it.
    header : int
        The line of column names, counted from 1; 0 if there is none.
    sheet : str
        The sheet of a workbook.
    delimiter, decimal, encoding : str
        The field separator ("tab" and "space" by name), the decimal mark, and the text encoding.

    Returns
    -------
    Record
        The channels on one time grid, with notes on what was dropped or assumed.

    Raises
    ------
    InputError
        If a file cannot be read without a guess that could be wrong. The message names the remedy.
    """
    if not paths:
        raise InputError("No file was given. Name at least one.")
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise InputError(
                f"read takes paths, one by one as in read(*paths); got {type(path).__name__}. "
                "Pass a DataFrame or an array straight to infer."
            )
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter or "", delimiter)
    options = Options(
        _words(time), run, _words(names), dayfirst, timezone, _words(missing), _words(columns),
        header, sheet, delimiter, decimal, encoding,
    )  # fmt: skip
    _check(options)
    grid_step = parse_step(step)
    sources = tuple(file for path in paths for file in tables_in(Path(path).expanduser()))
    if len({path.resolve() for path in sources}) < len(sources):
        raise InputError(f"A file is given twice in {', '.join(map(str, sources))}. Name each once.")
    files = {}
    noted: dict[str, list[str]] = defaultdict(list)
    for path in sources:
        table = read_table(path, options)
        files[path] = table_blocks(table, options)
        for note in table.notes:
            noted[note].append(path.name)
    notes = [f"{first_few(at, 3)}: {note}" if len(sources) > 1 else note for note, at in noted.items()]
    files = end_to_end(files, notes)
    blocks = without_empty_rows(chosen(named_apart(files), options.columns, _words(exclude)), notes)
    record = between(join(blocks, grid_step, timezone, notes), since, until)
    return replace(
        record,
        notes=record.notes + slower_channels(record) + little_overlap(record, blocks),
        sources=sources,
        columns_chosen=bool(options.columns),
    )


def as_record(data: Any, *, all_fields: bool = False) -> Record:
    """Return any accepted form of data as a record.

    `data` is a path or a list of paths, a Record, a pandas, polars, Arrow or xarray table, a 2-D array, or
    independent runs: a list of tables or arrays, or an array of runs x times x channels.
    Frames and arrays keep all their numeric columns and values. Price bars of several
    instruments become one channel each, unless `all_fields` is set or the user chose the columns.
    """
    if isinstance(data, np.ndarray) and data.ndim == 3:
        data = list(data)
    if isinstance(data, Record):
        record = data
    elif isinstance(data, str | os.PathLike):
        record = read(data)
    elif not isinstance(data, list | tuple):
        record = frame_record(data)
    elif not data:
        raise InputError("The data is an empty list. Pass paths, or frames or arrays that are runs.")
    elif all(isinstance(part, str | os.PathLike) for part in data):
        record = read(*data)
    elif isinstance(data[0], list | tuple) and all(np.isscalar(cell) for cell in data[0]):
        record = frame_record(data)
    else:
        parts = [p if isinstance(p, Record) else frame_record(p, f"Run {k}") for k, p in enumerate(data, 1)]
        record = stack_runs(parts)
    return record if all_fields or record.columns_chosen else closing_prices(record)


def _words(given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    return tuple(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


def _check(options: Options) -> None:
    for name in ("run", "timezone", "sheet", "delimiter", "encoding"):
        if not isinstance(given := getattr(options, name), str | None):
            raise InputError(f"{name} must be given as text, not {given!r}.")
    if options.dayfirst not in (None, True, False):
        raise InputError(f"dayfirst must be True or False, not {options.dayfirst!r}.")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be '.' or ',', not {options.decimal!r}.")
    mark = options.delimiter
    if mark is not None and (len(mark) != 1 or mark in '"\r\n' or not mark.isascii()):
        raise InputError(f"--delimiter must be one ASCII character, 'tab' or 'space', not {mark!r}.")
    if options.header is not None and not (isinstance(options.header, Integral) and options.header >= 0):
        raise InputError("--header must be a line number from 1, or 0 for no header.")
    try:
        "".encode(codecs.lookup(options.encoding or "utf-8").name)
    except LookupError:
        raise InputError(
            f"--encoding {options.encoding!r} is unknown. Try utf-8, cp1252 or shift_jis."
        ) from None
    try:
        if options.timezone is not None:
            ZoneInfo(options.timezone)
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"--timezone {options.timezone!r} is unknown. Write it like Europe/Oslo or UTC."
        ) from None
