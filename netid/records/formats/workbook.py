"""A sheet of an .xlsx workbook to a table."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

import openpyxl

from netid.errors import InputError
from netid.records.layout.across import read_across
from netid.records.layout.body import collect, take_head
from netid.records.layout.shape import Row, find_layout
from netid.records.limits import check_limit
from netid.records.table import Options, Table
from netid.wording import did_you_mean, listing

_ROWS_OF_A_TABLE = 10  # a sheet with fewer is taken only if no other has more


def read_workbook(path: Path, source: str, options: Options) -> Table:
    """Return the first table of the chosen sheet, or of the first sheet that holds one."""
    with _sheets(path, source) as sheets:
        if options.sheet is not None and options.sheet not in sheets:
            hint = did_you_mean(options.sheet, list(sheets))
            raise InputError(f"--sheet: {source} has no sheet {options.sheet!r}. {hint}")
        tables: dict[str, Table] = {}
        faults = []
        for title in sheets if options.sheet is None else [options.sheet]:
            where = f"{source}, sheet {title!r}" if len(sheets) > 1 else source
            rows = _rows(sheets[title], where)
            head = take_head(rows, options.header) or [Row(1, [])]
            width = max(1, *(len(row.cells) for row in head))
            head = list(_padded(iter(head), width))
            if across := read_across(head, _padded(rows, width), where, options):
                tables[title] = across
                break
            try:
                layout = find_layout(head, where, options.header)
            except InputError as fault:
                faults.append(fault)
                continue
            columns, lines, notes = collect(chain(head[layout.start :], _padded(rows, width)), layout, where)
            tables[title] = Table(where, list(layout.names), columns, lines, notes=layout.notes + notes)
            if len(lines) >= _ROWS_OF_A_TABLE:
                break
    if not tables:
        raise faults[0]
    title = max(tables, key=lambda name: len(tables[name].columns[0]))
    if len(sheets) > 1 and options.sheet is None:
        others = listing(name for name in sheets if name != title)
        tables[title].notes.insert(0, f"Read sheet {title!r} and not {others} (--sheet).")
    return tables[title]


def sheet_cells(path: Path, source: str) -> list[list[str]]:
    """Return the rows of the first sheet as text."""
    with _sheets(path, source) as sheets:
        return [row.cells for row in _rows(next(iter(sheets.values())), source)]


@contextmanager
def _sheets(path: Path, source: str) -> Iterator[dict[str, Any]]:
    with path.open("rb") as stream, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it leaves out
        with _damage_reported(source):
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        if not (sheets := {sheet.title: sheet for sheet in book.worksheets}):
            raise InputError(f"{source} has no sheet of cells. Copy or export it again.")
        yield sheets


def _rows(sheet: Any, where: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # the size that a sheet declares is often wrong
    cells = 0
    with _damage_reported(where):
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells += len(values)
            check_limit("cells", cells, where)
            check_limit("rows", line, where)
            yield Row(line, [_text(value) for value in values])


@contextmanager
def _damage_reported(where: str) -> Iterator[None]:
    """openpyxl has no error of its own for a malformed workbook."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, SyntaxError) as error:
        raise InputError(f"{where} is a damaged workbook ({error}). Copy or export it again.") from None


def _padded(rows: Iterator[Row], width: int) -> Iterator[Row]:
    return (Row(row.line, row.cells + [""] * (width - len(row.cells))) for row in rows)


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ", "milliseconds")
    return "" if value is None else str(value)
